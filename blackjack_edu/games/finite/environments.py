"""Gymnasium environments as games, and any MDP as a Gymnasium environment."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import gymnasium
import numpy as np
from gymnasium.envs import toy_text
from gymnasium.spaces import Discrete, MultiDiscrete, Tuple
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, TimeLimit
from numpy.typing import NDArray

from blackjack_edu.games.base import AnyRules, Stored
from blackjack_edu.games.finite import checking
from blackjack_edu.games.finite.listing import MAX_OUTCOMES, MAX_STATES
from blackjack_edu.games.finite.names import Names
from blackjack_edu.games.finite.rules import (
    LOOPING_SETTINGS,
    USUAL_STEPS,
    Finite,
    Listed,
    Look,
    listed,
)
from blackjack_edu.games.mdp import MDP, Outcome
from blackjack_edu.games.rules import Rules
from blackjack_edu.games.views import USUAL_VIEW, View

_HARMLESS = {OrderEnforcing, PassiveEnvChecker, TimeLimit}


class MDPEnv(gymnasium.Env[Any, Any]):
    """An MDP. Observation i is `states[i]`, and action j is `actions[j]`.

    `info["action_mask"]` says which actions are allowed. Any other counts as the first that is.
    """

    def __init__(self, game: MDP | Listed) -> None:
        self.rules = game if isinstance(game, Listed) else listed(game)
        self.states, self.actions = self.rules.states, self.rules.actions
        self.game = self.rules.new_game(USUAL_VIEW, False)
        self.observation_space = Discrete(len(self.states))
        self.action_space = Discrete(len(self.actions))
        self.state, self.steps_left = 0, 0

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.state, self.steps_left = self.game.start(self.np_random), self.game.max_steps
        return self.state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.steps_left:
            raise gymnasium.error.ResetNeeded("No episode is in play. Call env.reset() first.")
        if not self.action_space.contains(action):
            raise ValueError(f"action must be a place in {self.actions}, from 0, not {action!r}.")
        allowed = self.action_masks()
        played = int(action if allowed[action] else allowed.argmax())
        self.state, reward, done = self.game.step(played, self.np_random)
        self.steps_left = 0 if done else self.steps_left - 1
        info = self._info() | ({} if played == action else {"illegal_action": True})
        return self.state, reward, done, not (done or self.steps_left), info

    def action_masks(self) -> NDArray[np.bool_]:
        return self.game.allowed[self.state].copy()

    def _info(self) -> dict[str, Any]:
        return {"state": self.states[self.state], "action_mask": self.action_masks().astype("i1")}


class _Table(MDP):
    """An environment's table `P`, read as an MDP."""

    def __init__(self, table: Any, starts: dict[Any, float], actions: Names, limit: int | None):
        self.table, self.first, self.choices, self.max_steps = table, starts, actions, limit

    def starts(self) -> list[tuple[float, Any]]:
        return [(probability, state) for state, probability in self.first.items()]

    def actions(self, state: Any) -> list[Any]:
        return list(self.choices)

    def outcomes(self, state: Any, action: Any) -> list[Outcome]:
        return [(p, None if done else s, r) for p, s, r, done in self.table[state][action]]


def rules_of(env: gymnasium.Env[Any, Any]) -> AnyRules:
    """The rules that an environment really plays by. A copy is tried, so `env` isn't changed."""
    states, actions = _values(env.observation_space), _values(env.action_space)
    if not (states and actions and len(states) * len(actions) <= MAX_OUTCOMES):
        raise TypeError(
            f"This environment has observations {env.observation_space} and actions "
            f"{env.action_space}. Each must be Discrete, MultiDiscrete or a Tuple of Discrete, "
            f"with at most {MAX_STATES:,} values. Sort continuous observations into bins with a "
            "wrapper, such as gymnasium.wrappers.DiscretizeObservation, or write a bj.MDP."
        )
    look, limit, base = _look(env), _limit(env), env.unwrapped
    known = _known(base, limit)
    try:
        if isinstance(known, Listed):
            limit = known.max_steps
        elif isinstance(getattr(known, "max_spins", None), int):
            limit = known.max_spins  # type: ignore[union-attr]
        if known is not None:
            if not set(map(type, _wrappers(env))) <= _HARMLESS:
                checking.same_as_unwrapped(checking.copy_of(env), actions, limit)
            return known
        if not hasattr(base, "P"):
            raise checking.Untrue("it has no table P")
        trial = checking.copy_of(env)
        table = _Table(base.P, checking.starts_of(trial), actions, limit)
        checking.same_as_table(trial, table, states)
        return replace(listed(table, look, filter(checking.has(table.table), states)), source=None)
    except checking.Untrue as reason:
        steps = limit or USUAL_STEPS
        return Unlisted(states, actions, look, steps, str(reason), checking.copy_of(env))


def _known(base: Any, limit: int | None) -> AnyRules | None:
    """The rules of an environment that has no table, but that this package can solve."""
    rules: Any = getattr(base, "rules", None)
    if type(base) is MDPEnv:
        numbers = Names(range(len(rules.states))), Names(range(len(rules.actions)))
        names = {"labels": tuple(rules.layout.labels), "words": tuple(rules.layout.words)}
        look, steps = (
            Look(rules.look.title, **names),
            min(rules.max_steps, limit or rules.max_steps),
        )
        return Listed(*numbers, look, steps, rules.arrays, rules.discount)
    if type(base).__module__ == "blackjack_edu.games.environments":
        if hasattr(rules, "max_spins") and limit:
            return base.rules.replace(max_spins=min(limit, base.rules.max_spins))
    elif type(base) is toy_text.BlackjackEnv and (base.sab or not base.natural):
        rules = Rules(naturals="win" if base.sab else "plain")
    elif type(base) is toy_text.BlackjackEnv:
        rules = None
    else:
        return None
    return rules if (limit or 100) >= 20 else None  # no hand lasts longer


def _values(space: Any) -> Names | None:
    """Every value in a space, or None if there are too many."""
    if isinstance(space, Discrete):
        first = int(space.start)
        return Names(range(first, first + int(space.n))) if space.n <= MAX_STATES else None
    if not isinstance(space, Tuple | MultiDiscrete):
        return None
    parts = [_values(space[i]) or () for i in range(len(space))]
    return Names(itertools.product(*parts)) if math.prod(map(len, parts)) <= MAX_STATES else None


def _wrappers(env: Any) -> list[Any]:
    return [env, *_wrappers(env.env)] if isinstance(env, gymnasium.Wrapper) else []


def _limit(env: Any) -> int | None:
    limits = (w._max_episode_steps for w in _wrappers(env) if isinstance(w, TimeLimit))
    return min(limits, default=None)


def _look(env: Any) -> Look:
    base = env.unwrapped
    look = Look(env.spec.id if env.spec else type(base).__name__)
    if (env.observation_space, env.action_space) != (base.observation_space, base.action_space):
        return look
    if isinstance(base, toy_text.FrozenLakeEnv):
        rows = tuple(row.tobytes().decode() for row in np.asarray(base.desc))
        return replace(look, rows=rows, words=("left", "down", "right", "up"))
    if isinstance(base, toy_text.CliffWalkingEnv):
        rows = (*["." * 12] * 3, "S" + "C" * 10 + "G")
        return replace(look, rows=rows, words=("up", "right", "down", "left"))
    if isinstance(base, toy_text.TaxiEnv):
        places = "red", "green", "yellow", "blue", "the taxi"
        labels = tuple(
            f"{state} (taxi at {row},{column}, passenger in {places[at]}, going to {places[to]})"
            for state in range(500)
            for row, column, at, to in [base.decode(state)]
        )
        words = "south", "north", "east", "west", "pick up", "drop off"
        return replace(look, words=words, labels=labels)
    return look


@dataclass(frozen=True, eq=False, repr=False)
class Unlisted(Finite):
    """An environment that can only be played, and so is neither compiled nor graded."""

    reason: str
    env: Any = None  # a file doesn't keep it

    stored_as = "environment"
    default_episodes, simulated_episodes, duel_steps = 5000, 2000, 20_000

    def ungraded(self, view: View) -> str:
        return (
            f"{self!r} is played uncompiled and has no exact grade, because {self.reason}. "
            "Measure a policy with bj.simulate, or write the game as a bj.MDP."
        )

    @property
    def loops(self) -> bool:
        return True  # for all that is known

    def settings_for(self, learner: str) -> dict[str, Any]:
        return LOOPING_SETTINGS

    def net_settings_for(self, net: str) -> dict[str, Any]:
        return {"hands": 2000, "gamma": 0.99, "seats": 16} if net in ("value_net", "deep") else {}

    def new_game(self, view: View, practice: bool) -> "EnvGame":
        totals = [("place", "i8"), ("age", "i8"), ("rounds", "i8"), ("steps", "i8")]
        table = np.zeros(1, np.dtype((np.record, [*totals, ("winnings", "f8")])))[0]
        n_states, n_actions = self.allowed.shape
        return EnvGame(table, self, _Copies(), self.allowed, n_states, n_actions, self.max_steps)

    def stored(self, game: Any = None) -> Stored:
        header, arrays = super().stored()
        header["rules"]["reason"] = self.reason
        return header, arrays

    @classmethod
    def restored(cls, header: dict[str, Any], arrays: dict[str, Any]) -> Self:
        return cls(*cls._restored(header, arrays), str(header["rules"]["reason"]))


class _Copies(list[Any]):
    def __deepcopy__(self, memo: Any) -> "_Copies":
        return _Copies(map(checking.copy_of, self))


class EnvGame(NamedTuple):
    """An environment behind the game interface. Each table plays a copy of its own."""

    table: Any
    rules: Unlisted
    copies: _Copies
    allowed: NDArray[np.bool_]
    n_states: int
    n_actions: int
    max_steps: int

    @property
    def uncompiled(self) -> bool:
        return True

    def start(self, rng: Any) -> int:
        if self.rules.env is None:
            raise ValueError(f"A saved run doesn't keep {self.rules!r}. Pass the environment.")
        if not self.table.place:
            self.copies.append(checking.copy_of(self.rules.env))
            self.table.place = len(self.copies)
        self.table.rounds, self.table.age = self.table.rounds + 1, 0
        env = self.copies[self.table.place - 1]
        return self._number(env.reset(seed=int(rng.random() * 2**53))[0])

    def step(self, action: int, rng: Any) -> tuple[int, float, bool]:
        table, env = self.table, self.copies[self.table.place - 1]
        observation, reward, done, cut, _ = env.step(self.rules.actions[action])
        table.steps, table.age = table.steps + 1, table.age + 1
        table.winnings += reward
        # A learner's loop stops only at max_steps, so an earlier cut must count as the end.
        done = bool(done or (cut and table.age < self.max_steps))
        return 0 if done else self._number(observation), float(reward), done

    def _number(self, observation: Any) -> int:
        try:
            return self.rules.states.index(observation)
        except ValueError:
            raise ValueError(
                f"{self.rules!r} gave the observation {observation!r}, which isn't in its "
                "observation_space."
            ) from None
