"""Simulators: models that can start from any state, and give one outcome at a time."""

from collections.abc import Sequence
from random import Random
from typing import Any, Protocol

from blackjack_edu.games.cards import add_card
from blackjack_edu.games.mdp import MDP

CARDS = (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10)

State = tuple[int, int, bool]  # your total, the dealer's upcard, and whether your hand is soft


class Simulator(Protocol):
    def actions(self, state: Any) -> Sequence[Any]: ...

    def step(self, state: Any, action: Any, rng: Random) -> tuple[Any, float]:
        """The next state, which is None at the end, and the reward."""


class BlackjackSimulator:
    """The game of `Rules(naturals="plain")`."""

    def actions(self, state: State) -> Sequence[str]:
        return "stand", "hit"

    def step(self, state: State, action: str, rng: Random) -> tuple[State | None, float]:
        total, upcard, soft = state
        if action == "hit":
            total, soft = add_card(total, soft, rng.choice(CARDS))
            return (None, -1) if total > 21 else ((total, upcard, soft), 0)
        dealer, soft = add_card(0, False, upcard)
        while dealer < 17:
            dealer, soft = add_card(dealer, soft, rng.choice(CARDS))
        return None, 1 if dealer > 21 else (total > dealer) - (total < dealer)


def first_state(rng: Random) -> State:
    """The first state of a new hand."""
    total, soft = add_card(*add_card(0, False, rng.choice(CARDS)), rng.choice(CARDS))
    return total, rng.choice(CARDS), soft


class Sampled:
    """A simulator of an MDP in which every state has actions. It counts its `steps`."""

    def __init__(self, game: MDP) -> None:
        self._game, self.steps = game, 0

    def actions(self, state: Any) -> Sequence[Any]:
        return list(self._game.actions(state))

    def step(self, state: Any, action: Any, rng: Random) -> tuple[Any, float]:
        self.steps += 1
        outcomes = list(self._game.outcomes(state, action))
        ((_, next_state, reward),) = rng.choices(outcomes, [p for p, *_ in outcomes])
        return next_state, reward
