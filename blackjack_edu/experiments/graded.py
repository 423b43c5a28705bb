"""A Gymnasium wrapper that grades anyone's agent exactly, while it learns in its own loop."""

import contextlib
import dataclasses
import random
import sys
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import RecordConstructorArgs

from blackjack_edu.draw.axes import Axis
from blackjack_edu.draw.curves import Line, plot
from blackjack_edu.draw.svg import Svg, column, row, text_width
from blackjack_edu.exact.results import Evaluation, Mistakes
from blackjack_edu.experiments.history import History, PolicySnapshot
from blackjack_edu.games.arguments import MAX_HANDS, whole
from blackjack_edu.games.base import TablePolicy
from blackjack_edu.games.game import as_rules
from blackjack_edu.games.observing import observer
from blackjack_edu.games.views import USUAL_VIEW

FIRST_GRADE = 100  # steps
STEPS_PER_QUESTION = 40  # later, the agent takes this many steps for each state it is asked about


class Graded(gymnasium.Wrapper[Any, Any, Any, Any], RecordConstructorArgs):
    """`env`, unchanged, with the exact grade of `policy` as the episodes go by.

    policy: a function from an observation to the action that the agent now thinks best, such as
        `lambda obs: q[obs].argmax()`. A dictionary or array of actions will do too.
    every: episodes between grades. By default they are frequent at first, and then rarer.

    `regret`, `ev`, `mistakes` and `policy` describe the agent as it is now, and `history` has the
    earlier grades. In a notebook, the wrapper shows the curve and the policy.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], policy: Any, every: int | None = None) -> None:
        if not isinstance(env, gymnasium.Env):
            raise TypeError(f"env must be one environment, as from gymnasium.make, not {env!r}.")
        if isinstance(policy, TablePolicy):
            raise TypeError(
                "That policy is a fixed table, so it can't follow the agent as it learns. "
                "Give a function, such as lambda obs: q[obs].argmax()."
            )
        RecordConstructorArgs.__init__(self, policy=policy, every=every, _disable_deepcopy=True)
        gymnasium.Wrapper.__init__(self, env)
        self._transforms: list[Any] = []
        while isinstance(env, gymnasium.ObservationWrapper) and not _remembers(env):
            self._transforms.insert(0, env.observation)
            env = env.env
        self.rules = as_rules(env)
        if reason := self.rules.ungraded(USUAL_VIEW):
            raise ValueError(reason)
        observer(policy, self.rules)  # refuse one of the wrong shape now
        self._policy, self._snapshots = policy, list[PolicySnapshot]()
        self._every = None if every is None else whole("every", every, 1, MAX_HANDS)
        self.episodes, self.steps, self.winnings = 0, 0, 0.0
        self._due = self._every or FIRST_GRADE

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        self.steps += 1
        self.winnings += result[1]  # type: ignore[operator]
        if result[2] or result[3]:
            self.episodes += 1
        return result

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        """Grades are taken here, when the agent has learned from the last episode."""
        if (self.episodes if self._every else self.steps) >= self._due:
            self._snapshots.append(self._snapshot(1 if self._snapshots else 2))
            steps, questions = self.steps, len(self.rules.state_names)
            wait = max(min(steps // 2, STEPS_PER_QUESTION * questions), steps // 10)
            self._due = self.episodes + self._every if self._every else steps + wait
        return self.env.reset(seed=seed, options=options)

    def _snapshot(self, times: int = 2) -> PolicySnapshot:
        """The agent now. It is asked each question `times` times, to see whether it is random."""
        asked = observer(self._policy, self.rules)
        changes: dict[str, Any] = {"times": times, "transforms": self._transforms}
        with _generators_kept():
            policy = self.rules.policy_from_user(
                dataclasses.replace(asked, in_play=True, **changes)
            )
        return PolicySnapshot.of_policy(policy, self.episodes, self.steps, float(self.winnings))

    @property
    def history(self) -> History:
        """Each grade so far, and the agent now."""
        earlier = (snapshot for snapshot in self._snapshots if snapshot.hands < self.episodes)
        return History([*earlier, self._snapshot()])

    @property
    def policy(self) -> Any:
        return self._snapshot().policy

    @property
    def evaluation(self) -> Evaluation:
        return self._snapshot().evaluation

    @property
    def ev(self) -> float:
        return self._snapshot().ev

    @property
    def regret(self) -> float:
        return self._snapshot().regret

    @property
    def mistakes(self) -> Mistakes:
        return self.evaluation.mistakes

    def __repr__(self) -> str:
        now, rules = self._snapshot(), self.rules
        return (
            f"Your agent on {rules!r}, {self.episodes:,} {rules.unit}{now.policy.unvisited_note}\n"
            f"Exact ev{rules.grade_note} {now.ev:+.5f}, regret {now.regret:.5f}"
        )

    def _repr_svg_(self) -> Svg:
        history, rules = self.history, self.rules
        now = history[-1]
        title = f"Regret{rules.grade_note} {now.regret:.5f} after {now.hands:,} {rules.unit}"
        picture: Any = rules.picture(now.policy, f"Its policy now{now.policy.unvisited_note}")
        beside = picture and picture.width <= 560 and picture.height >= 200
        size = 560, 240
        if beside:
            width = max(min(824 - picture.width, 480), text_width(title, 13))
            size = round(width), min(round(picture.height), 360)
        curve = plot(
            Line(history.hands, history.regret),
            x=Axis(f"{rules.unit} played", log=len(history) > 1),
            y=Axis(f"regret, in {rules.reward_unit} {rules.per_episode}", 0),
            title=title,
            alt=f"{title}. At the first grade it was {history.regret[0]:.5f}.",
            size=size,
        )
        return (row if beside else column)(curve, picture) if picture else curve


def _remembers(wrapper: gymnasium.ObservationWrapper[Any, Any, Any]) -> bool:
    """Whether it does more than write each observation in another way."""
    own_step = type(wrapper).step is not gymnasium.ObservationWrapper.step
    return own_step or hasattr(wrapper, "update_running_mean")


@contextlib.contextmanager
def _generators_kept() -> Iterator[None]:
    """A policy may draw random numbers, and those must not be taken from the agent's."""
    torch = sys.modules.get("torch")
    states = np.random.get_state(), random.getstate()
    try:
        with torch.random.fork_rng(devices=[]) if torch else contextlib.nullcontext():
            yield
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])
