"""Step through one episode of any policy, and see what each move costs."""

from typing import Any, NamedTuple

import numpy as np

from blackjack_edu.draw.axes import Axis, rounded
from blackjack_edu.draw.bars import Bar, bars
from blackjack_edu.draw.colours import GREEN, GREY, RED
from blackjack_edu.draw.svg import Svg, column, figures, fitted
from blackjack_edu.exact.mdp import values_along
from blackjack_edu.exact.solver import solve
from blackjack_edu.games.arguments import seed_of
from blackjack_edu.games.finite.rules import Listed
from blackjack_edu.games.game import as_rules, make_game
from blackjack_edu.games.grid_world import GridWorld
from blackjack_edu.games.tabulate import as_policy
from blackjack_edu.games.views import USUAL_VIEW
from blackjack_edu.labs.calls import Call, standing_for
from blackjack_edu.labs.controls import Button, Choice, Seed, Values, yours
from blackjack_edu.labs.lab import Lab

MOST_BARS, MOST_ROWS = 7, 12


class Move(NamedTuple):
    state: Any
    action: Any
    reward: float
    values: dict[Any, float]  # of each action that was open, given best play afterwards
    cost: float  # the best action's value minus the chosen one's


class Episode(NamedTuple):
    """An episode's moves. Their costs, discounted as rewards are, average to the regret."""

    policy: Any
    moves: list[Move]
    cut: bool  # by the step limit
    at: int = 0  # the move on screen

    def showing(self, at: int) -> "Episode":
        return self._replace(at=at)

    def next_mistake(self) -> int | None:
        return next((t for t, move in enumerate(self.moves) if t > self.at and move.cost), None)

    def __repr__(self) -> str:
        return f"<Episode of {len(self.moves):,} moves>\n{self.moves[self.at]}"


def _listed(game: Any) -> Listed:
    rules = as_rules(game)
    if reason := rules.ungraded(USUAL_VIEW):
        raise TypeError(reason)
    return Listed.require(rules, "Blackjack has TableLab. This lab")


def play_episode(policy: Any, game: Any, seed: int | None = 0) -> Episode:
    """Let a policy play one episode. With None for a policy, every move is random."""
    rules = _listed(game)
    if policy is None:
        policy = rules.policy_from_table(rules.allowed / rules.allowed.sum(axis=1, keepdims=True))
    policy, table = as_policy(policy, rules), make_game(rules)
    luck, choices = np.random.default_rng(seed_of(seed)).spawn(2)
    state, done = table.start(luck), False
    played: list[tuple[int, int, float]] = []
    while not done and len(played) < rules.max_steps:
        action = int(choices.choice(rules.n_actions, p=np.nan_to_num(policy.probs[state])))
        next_state, reward, done = table.step(action, luck)
        played.append((int(state), action, float(reward)))
        state = next_state
    moves = []
    exact = values_along(rules, [state for state, *_ in played])
    for (state, action, reward), q in zip(played, exact.tolist(), strict=True):
        values = {rules.actions[a]: q[a] for a in np.flatnonzero(rules.allowed[state]).tolist()}
        best = max(values.values())
        cost = best - q[action] if best - q[action] > 1e-10 * max(abs(best), 1e-3) else 0.0
        moves.append(Move(rules.states[state], rules.actions[action], reward, values, cost))
    return Episode(policy, moves, not done)


class EpisodeLab(Lab):
    """`EpisodeLab(run.policy)`, `EpisodeLab(my_policy, game)`, or `EpisodeLab(game=game)`.

    `lab.result.moves` lists each state, action, reward and cost.
    """

    title = "One episode, move by move"
    controls = {
        "policy": Choice(
            "Policy", {"best play": "best", "at random": "random"}, "best", yours, tip="Who plays."
        ),
        "seed": Seed(tip="Each seed gives another episode."),
    }
    buttons = {
        "back": Button("Back", tip="Go back a move.", key="b", when=lambda e: e.at > 0),
        "step": Button(
            "Next move", tip="Go on a move.", key="n", when=lambda e: e.at < len(e.moves) - 1
        ),
        "mistake": Button(
            "Next mistake",
            tip="Go to the next move that has a cost.",
            key="m",
            when=lambda e: e.next_mistake() is not None,
        ),
        "finish": Button(
            "Finish", tip="Go to the last move.", key="f", when=lambda e: e.at < len(e.moves) - 1
        ),
    }

    def __init__(self, policy: Any = None, game: Any = None, **options: Any) -> None:
        if game is None:
            named = isinstance(policy, str | None)
            game = GridWorld(slip=0.2) if named else getattr(policy, "rules", None)
        if game is None:
            raise TypeError("Say which game this policy plays: EpisodeLab(my_policy, game).")
        self.rules = _listed(game)
        self._game = standing_for(self.rules, game)
        options.setdefault("policy", "best" if policy is None else policy)
        super().__init__(**options)

    def compute(self, v: Values) -> Call:
        policy = v.policy
        if isinstance(policy, str):
            policy = Call(solve, self._game).attribute("policy") if policy == "best" else None
        elif hasattr(policy, "policy"):
            policy = Call(getattr, policy, "policy")
        return Call(play_episode, policy, self._game, seed=v.seed)

    def act(self, name: str, result: Episode, v: Values) -> Call:
        places = {"back": result.at - 1, "step": result.at + 1, "finish": len(result.moves) - 1}
        at = (places | {"mistake": result.next_mistake()}).get(name)
        if at is None:
            return super().act(name, result, v)
        return self.compute(v).giving(result).method("showing", at)

    def draw(self, result: Episode, v: Values) -> list[Svg]:
        rules, so_far = self.rules, result.moves[: result.at + 1]
        move, layout = so_far[-1], rules.layout
        probs, title = result.policy.probs, "Its policy. It is at the outline"
        if layout.rows or layout.points is None:
            probs, title = np.zeros(probs.shape), "Its moves so far"
            for made in so_far[0 if layout.rows else -MOST_ROWS :]:
                taken = np.arange(rules.n_actions) == rules.actions.index(made.action)
                probs[rules.states.index(made.state)] = taken
        here = np.arange(len(probs)) == rules.states.index(move.state)
        weights = rules.discount ** np.arange(len(so_far))
        discounted = "discounted " * (rules.discount < 1)
        scores = figures(
            ("move", f"{len(so_far):,} of {len(result.moves):,}"),
            (f"{discounted}return", rounded(weights @ [made.reward for made in so_far], 4)),
            (f"{discounted}cost so far", rounded(weights @ [made.cost for made in so_far], 4)),
            width=380,
        )
        ranked = sorted(move.values, key=lambda a: (a != move.action, -move.values[a]))
        items = [
            Bar(self._words(action) + " (taken)", value, RED if move.cost else GREEN)
            if action == move.action
            else Bar(self._words(action), value, GREY)
            for action, value in move.values.items()
            if action in ranked[:MOST_BARS]
        ]
        axis = Axis("exact value, with best play afterwards")
        values = bars(items, title="What each action is worth here", axis=axis, width=380)
        picture = fitted(layout.policy(probs, title, marked=here), 440, 340)
        return [picture, column(scores, values, gap=14)]

    def _words(self, action: Any) -> str:
        return self.rules.layout.words[self.rules.actions.index(action)]

    def caption(self, result: Episode, v: Values) -> str:
        move, labels = result.moves[result.at], self.rules.layout.labels
        states = [labels[self.rules.states.index(m.state)] for m in result.moves[result.at :][:2]]
        ending = "the step limit ends the episode" if result.cut else "the episode ends"
        best = self._words(max(move.values, key=move.values.__getitem__))
        return (
            f"In state {states[0]} it chooses {self._words(move.action)}. The reward is "
            f"{rounded(move.reward, 4)}, and "
            f"{f'the next state is {states[1]}' if len(states) > 1 else ending}. "
        ) + (
            f"✗ That costs {rounded(move.cost)}: {best} is best."
            if move.cost
            else "✓ No action is better."
        )
