"""The lab for every tabular learner, the student's own included, on any game."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from blackjack_edu.draw.svg import Svg, column, figures, fitted, format_number, row, text
from blackjack_edu.exact.solver import solve
from blackjack_edu.experiments.agents import algorithm_of, defaults
from blackjack_edu.experiments.history import History
from blackjack_edu.experiments.train import Run, train, training
from blackjack_edu.games.base import AnyRules
from blackjack_edu.games.game import USUAL_RULES, as_rules
from blackjack_edu.games.policy import obvious_moves
from blackjack_edu.games.views import USUAL_VIEW, View
from blackjack_edu.labs.calls import Call, standing_for
from blackjack_edu.labs.controls import (
    HISTORY,
    Button,
    Choice,
    Control,
    Scenario,
    Seed,
    Slider,
    Switch,
    Values,
    log_steps,
    steps,
)
from blackjack_edu.labs.lab import Lab
from blackjack_edu.labs.learners import (
    UNCOMPILED_HANDS,
    learner_menu,
    length_slider,
    own_controls,
    own_settings,
    slow_agent,
)
from blackjack_edu.learners.algorithm import Learner
from blackjack_edu.plots import learning as plots

WIDTH, CHART_WIDTH, CHART_HEIGHT = 840, 520, 320


class LearningLab(Lab):
    """Train `learner`, a tabular learner's name or your own function, as its controls move.

    `rules` is blackjack's, a `bj.MDP` or a Gymnasium environment. `controls` and `buttons` choose
    which to show, and any other keyword sets a control's default. `lab.result` is the run on
    screen, and `lab.pinned` the one that it is compared with.
    """

    title = "Learning lab"

    def __init__(
        self,
        learner: str | Learner = "q_learning",
        rules: Any = USUAL_RULES,
        *,
        controls: Iterable[str] | None = None,
        buttons: Iterable[str] | None = None,
        **options: Any,
    ) -> None:
        self.rules = as_rules(rules)
        self._game, self._length = standing_for(self.rules, rules), self.rules.length_name
        self.pinned: Run | None = None
        self._pinned_recipe: dict[str, Any] = {}
        self._head_start = False

        usual = defaults(learner, self.rules)
        if self.rules.has_long_episodes:  # a tenth, so that it follows a slider
            usual[self._length] = max(usual[self._length] // 10, 10)
        self.controls = controls_for(learner, self.rules, usual, options)
        offered = buttons_for(self.rules)
        chosen = list(offered if buttons is None else buttons)
        if not set(chosen) <= set(offered):
            raise ValueError(f"buttons must be among {list(offered)}, not {chosen}.")
        self.buttons = {button: offered[button] for button in chosen}
        if learner == "q_learning" and self.rules == USUAL_RULES:
            self.scenarios = SCENARIOS
        values = usual | options
        settings = {name: values[name] for name in usual if name != self._length}
        if slow_agent([learner], self.rules, **settings):
            values[self._length] = min(values[self._length], UNCOMPILED_HANDS)
        shown = worth_showing(self.controls, learner) if controls is None else controls
        super().__init__(controls=shown, **values)

    def _begin(self, name: str) -> Iterator[None]:
        self._head_start = False
        if not name:  # a pin outlasts a change of scenario, so that two can be compared
            self.pinned = None
        return super()._begin(name)

    def _training(self, v: Values, length: int) -> Call:
        """The call to `train`. Of the usual settings, it gives only those that have changed."""
        usual = defaults(v.learner, self.rules) | {"view": USUAL_VIEW}
        settings: dict[str, Any] = {"view": View(v.upcard, v.soft)} if self.rules.has_views else {}
        settings |= usual_settings(v)
        changed = {name: value for name, value in settings.items() if value != usual[name]}
        changed |= own_settings(v.learner, v)
        if self._head_start:
            changed["initial_q"] = Call(obvious_moves, self.rules)
        basics = {self._length: length, "seed": v.seed}
        return Call(train, v.learner, self._game, **basics, **changed).by(training)

    def compute(self, v: Values) -> Call:
        return self._training(v, vars(v)[self._length])

    def act(self, name: str, result: Run, v: Values) -> Call:
        if name not in buttons_for(self.rules):
            return super().act(name, result, v)
        if name == "pin":
            self.pinned = result if self.pinned is None else None
            self._pinned_recipe = self._recipe(result, v)
            return self.line
        if name == "more":
            length = vars(v)[self._length]
            return self.line.method("more", length).by(lambda *_: result.continuing(length))
        self._head_start = name == "obvious"
        return self._training(v, 0)

    def code(self, result: Run, v: Values) -> Call:
        at = _moment(result, v)
        return (
            self.line.attribute("history").item(at) if at < len(result.history) - 1 else self.line
        )

    def draw(self, result: Run, v: Values) -> list[Svg]:
        if result.hands < vars(v)[self._length]:  # unfinished, so a rough curve soon is best
            result = replace(result, history=History(result.history[::-10][::-1]))
        at = _moment(result, v)
        views = [v.view, "prob"] if plots.keeps_prob(result) else [v.view]
        room = (CHART_WIDTH + 4) // len(views)
        tables = [
            plots.chart(result, view, at=at, unlike=None if i else self.pinned, width=room)
            for i, view in enumerate(views)
        ]
        left = row(*tables, gap=8)
        if not self.rules.has_chart:
            left = fitted(left, CHART_WIDTH, CHART_HEIGHT)
        formula = formula_in_use(v)
        if formula and self.panel.controls.keys() & {"formula", "learner", "alpha", "gamma"}:
            left = column(Svg(text(2, 15, formula, size=14), room, 20, formula), left, gap=4)
        # The chart keeps its room whatever its size, so that the curves hold still beside it.
        left = Svg(left.body, max(left.width, CHART_WIDTH), max(left.height, 300), left.alt)
        size = WIDTH - 14 - round(left.width), round(left.height)
        return [left, self._curves(result, at, vars(v)[self._length], *size)]

    def _curves(self, run: Run, at: int, until: int, width: int, height: int) -> Svg:
        beneath = width < 200
        width = 400 if beneath else width
        runs = ({} if self.pinned is None else {plots.PINNED: self.pinned}) | {"this run": run}
        if self.rules.ungraded(run.view):
            curves, recent = plots.return_curves, plots.recent_returns(run)[at]
            scores = [("mean return, while exploring", format_number(recent) if run.hands else "–")]
        else:
            curves, then = plots.regret_curves, plots.graded(run)[at]
            digits = 5 if then.regret < 10 else 2
            scores = [("exact ev", format_number(then.ev, digits - 1))]
            scores += [("regret", f"{then.regret:,.{digits}f}")]
            if self.pinned is not None:
                regret = plots.graded(self.pinned)[-1].regret
                scores += [("pinned regret", f"{regret:,.{5 if regret < 10 else 2}f}")]
        scores = scores[-(width // 102) :]  # the ev gives way, if there is room for only two
        headline = figures(*scores, width=min(153 * len(scores), width))
        schedule = bool(self.panel.controls.keys() & {"epsilon", "epsilon_decay", "explore"})
        tall = 170 if beneath else height - 44 - 106 * schedule
        parts = [column(headline, curves(runs, at=at, until=until, size=(width, tall)), gap=4)]
        if schedule:
            size = width, 214 if beneath else 104
            parts.append(plots.epsilon_curve(run, at=at, until=until, size=size))
        return row(*parts) if beneath else column(*parts, gap=2)

    def caption(self, result: Run, v: Values) -> str:
        mine, words = self._recipe(result, v), []
        if mine["head start"] == "on":
            words.append("It starts from the obvious moves, until you press Clear.")
        if result.hands == 0:
            words.append("Press Train more to let it play.")
        if plots.keeps_prob(result):
            words.append("The ev and the regret are for Q's best moves, not for the Prob table's.")
        if self.pinned is not None:
            changed = [f"{k} {was}" for k, was in self._pinned_recipe.items() if mine.get(k) != was]
            had = f"The pinned run had {', '.join(changed)}."
            words.append(had if changed else "Pinned. Now change something.")
        if self.rules.quickly_graded_on != self.rules:
            words.append(
                "It plays from a shoe, but for speed is graded here on an endless deck. "
                "The run's own .regret is for the shoe."
            )
        if reason := self.rules.ungraded(result.view):
            words.append(reason)
        elif self.rules.has_long_episodes and (least := _unavoidable(self.rules)) >= 5e-6:
            words.append(f"Not seeing how many steps are left costs {least:.5f} of the regret.")
        return " ".join([*words, result.agent.slow_note]).strip()

    def _recipe(self, run: Run, v: Values) -> dict[str, Any]:
        """All that decides a run, in words."""
        first, extensions = self.line, 0
        while first.function is not train:
            first, extensions = first.arguments[0], extensions + 1
        return {
            "learner": self.controls["learner"].words(v.learner),
            **{name: vars(v)[name] for name in ("upcard", "soft") if name in self.controls},
            **run.settings,
            self.rules.unit: f"{run.hands:,}",
            "seed": run.seed,
            "head start": "on" if "initial_q" in first.settings else "off",
            # Only a student's function can tell that it was stopped and called again.
            **({"Train more presses": extensions} if callable(v.learner) else {}),
        }


def _moment(run: Run, v: Values) -> int:
    """The snapshot that the History slider asks for."""
    return round(float(v.history - 1) / 99 * (len(run.history) - 1))


def _unavoidable(rules: Any) -> float:
    solution: Any = solve(rules)
    return float(solution.unavoidable)


# Each of Q-learning's four formulas is the last one with α or γ held still.
_PARTIAL: dict[int, tuple[str, dict[str, float]]] = {
    1: ("Q(s, a) ← r", {"alpha": 1.0, "gamma": 0.0}),
    2: ("Q(s, a) ← r + γ max Q(s′, a′)", {"alpha": 1.0}),
    3: ("Q(s, a) ← Q(s, a) + α [ r + max Q(s′, a′) − Q(s, a) ]", {"gamma": 1.0}),
}


def held(v: Values) -> dict[str, float]:
    """The settings that the chosen formula leaves no choice about."""
    number = getattr(v, "formula", 4) if v.learner == "q_learning" else 4
    return _PARTIAL[number][1] if number in _PARTIAL else {}


def formula_in_use(v: Values) -> str:
    """The update in use. A student's function is its own description."""
    return _PARTIAL[v.formula][0] if held(v) else algorithm_of(v.learner).formula


def _has_visits(learner: str | Learner) -> bool:
    """Whether first visit or every visit is a choice."""
    return "first_visit" in algorithm_of(learner).defaults


def usual_settings(v: Values) -> dict[str, Any]:
    """The usual settings that `train` is given, when the controls have these values."""
    chosen = {"alpha": v.alpha, "gamma": v.gamma, "epsilon": 0.0} | held(v)
    if v.explore:
        chosen |= {"epsilon": v.epsilon, "epsilon_decay": v.epsilon_decay}
        chosen |= {"epsilon_min": v.epsilon_min} if v.epsilon_decay < 1 else {}
    return chosen | ({"first_visit": v.first_visit} if _has_visits(v.learner) else {})


def controls_for(
    learner: str | Learner, rules: AnyRules, usual: dict[str, Any], given: dict[str, Any]
) -> dict[str, Control]:
    """Every control that this learner and this game have a use for."""
    menu, views = learner_menu(learner), plots.views_of(rules)
    controls = {n: c for n, c in CONTROLS.items() if rules.has_views or n not in FOR_VIEWS}
    tip = "How long it trains. Train more adds as much again."
    controls |= length_slider(rules, usual[rules.length_name], 100_000_000, tip)
    controls |= {"seed": Seed(), "learner": menu}
    looks: dict[str, Control] = {
        "view": Choice(
            "Show",
            {title: view for view, title in views.items() if view != "prob"},
            "gap" if "gap" in views and rules.n_actions == 2 else "policy",
            tip="What the chart's colours mean. Hover over a cell for its values.",
            view_only=True,
        ),
        "history": HISTORY,
    }
    if learner == "prob_table":
        controls["epsilon"] = replace(controls["epsilon"], **PROB_TABLE)
    if rules.has_long_episodes:
        controls["gamma"] = replace(controls["gamma"], **LONG_GAME)
        schedules = dict.fromkeys(a for a in ("1/n", usual["alpha"]) if isinstance(a, str))
        alphas: dict[str, Any] = {"stops": [*schedules, *log_steps(0.0001, 1)]}
        controls["alpha"] = replace(controls["alpha"], **alphas)
    learners = [value for _, value in menu.choices()]
    return controls | own_controls(learners, given, [*controls, *looks]) | looks


def worth_showing(controls: dict[str, Control], learner: str | Learner) -> list[str]:
    applies = {
        "formula": learner == "q_learning",
        "first_visit": _has_visits(learner) and not callable(learner),
        "learner": learner != "prob_table",
        "explore": learner != "prob_table",
    }
    if not applies["learner"]:  # with no menu, other learners' own settings never apply
        applies |= {name: False for name, control in controls.items() if control.hides}
    return [name for name in controls if applies.get(name, True)]


def buttons_for(rules: AnyRules) -> dict[str, Button]:
    return {n: b for n, b in BUTTONS.items() if rules.has_views or n not in FOR_VIEWS}


#: These suppose a state of a total and an upcard.
FOR_VIEWS = "formula", "upcard", "soft", "obvious"

CONTROLS: dict[str, Control] = {
    "alpha": Slider(
        "Step size α",
        ["1/n", *log_steps(0.0001, 1)],
        "1/n",
        tip="How far each update moves a value. 1/n makes it the average of all its targets.",
        when=lambda v: "alpha" not in held(v),
    ),
    "gamma": Slider(
        "Discount γ",
        steps(0, 1, 0.05),
        1.0,
        tip="What a reward one step later is worth, against the same reward now.",
        when=lambda v: "gamma" not in held(v),
    ),
    "formula": Choice(
        "Formula",
        {
            "1: the reward": 1,
            "2: and the future": 2,
            "3: and a step size": 3,
            "4: and a discount": 4,
        },
        4,
        tip="Q-learning's update, one idea at a time.",
        when=lambda v: v.learner == "q_learning",
    ),
    "first_visit": Switch(
        "First visit only",
        True,
        tip="Learn from a state only once, if an episode comes back to it.",
        when=lambda v: _has_visits(v.learner) and not getattr(v, "soft", False),
    ),
    "epsilon": Slider(
        "Exploring ε",
        [0.0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, *steps(0.1, 1, 0.1)],
        0.5,
        tip="The probability of a random move, in the first episode.",
        when=lambda v: v.explore,
    ),
    "epsilon_decay": Slider(
        "ε decay",
        [*(round(1 - rate, 6) for rate in reversed(log_steps(1e-6, 0.01))), 1.0],
        1.0,
        tip="ε is multiplied by this after every episode. At 1 it never falls.",
        when=lambda v: v.explore and v.epsilon > 0,
    ),
    "epsilon_min": Slider(
        "ε minimum",
        [0.0, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, *steps(0.1, 0.9, 0.1), 0.95, 0.99, 0.999, 1.0],
        0.0,
        tip="ε stops falling here.",
        when=lambda v: v.explore and v.epsilon > 0 and v.epsilon_decay < 1,
    ),
    "explore": Switch("Explore", True, tip="Off, it always makes the move that looks best so far."),
    "upcard": Choice(
        "State",
        {"total only": None, "total, upcard value": "value", "total, upcard rank": "rank"},
        "value",
        tip="What the learner sees. By rank, a ten, jack, queen and king are four different cards.",
    ),
    "soft": Switch("Sees soft hands", True, tip="Whether it knows that an ace is counting as 11."),
}

# What changes in the Prob table's ε, and in γ for a game whose episodes may be long.
PROB_TABLE: dict[str, Any] = {
    "label": "Prob table's ε",
    "stops": [*steps(0, 0.9, 0.1), 0.95, 0.99, 0.999, 1.0],
    "tip": "After an episode, the best move's probability grows by 1 − ε. At 1 it is fixed.",
}
LONG_GAME: dict[str, Any] = {"stops": [*steps(0, 0.9, 0.1), 0.95, 0.98, 0.99, 0.995, 0.999, 1.0]}

BUTTONS = {
    "more": Button("Train more", tip="Continue from this table, for the same number of hands."),
    "clear": Button("Clear", tip="Empty the table."),
    "obvious": Button("Head start", tip="Start from the obvious moves: hit to 11, stand on 21."),
    "pin": Button("Pin", tip="Keep this run, to compare the next with. Press again to remove it."),
}

SCENARIOS = {
    "Only the reward": Scenario(
        "No hit is ever rewarded, and each cell remembers only its last hand.",
        formula=1,
        view="hit",
    ),
    "A big step never settles": Scenario(
        "Each value follows its last few hands, so the regret stops falling.", alpha=0.2
    ),
    "A tiny step is slow": Scenario(
        "Only the commonest hands have got near their true values.", alpha=0.0001, view="stand"
    ),
    "A short-sighted agent": Scenario(
        "A hit pays only later, so its value on low totals is almost 0.",
        gamma=0.1,
        view="hit",
    ),
    "Never exploring": Scenario(
        "A move that starts unluckily is never tried again.", explore=False, view="mistakes"
    ),
    "Blind to the dealer": Scenario(
        "It learns quickly, then stops: one move must serve every upcard.",
        upcard=None,
        soft=False,
        view="mistakes",
    ),
    "Livanos's settings": Scenario(
        "Michael Livanos's defaults. Pin this, then find the one change that helps most.",
        alpha=0.2,
        gamma=0.5,
        epsilon=0.995,
        epsilon_decay=0.9995,
        epsilon_min=0.01,
        hands=100_000,
        soft=False,
    ),
}
