"""What lesson 05 and its lab's scenarios say. The slow tests use seeds that the lesson doesn't."""

import functools
import random
from collections import defaultdict

import gymnasium
import matplotlib.pyplot as plt
import numpy as np
import pytest

import blackjack_edu as bj
from blackjack_edu.labs.learning import LearningLab
from blackjack_edu.learners.choosing import best_value, random_action
from blackjack_edu.learners.settings import exploration
from tests.lessons.definitions import defined_in, examples_in

BEST = bj.solve()
TWO_BUSTS_TIE = bj.Rules(naturals="plain", both_bust_ties=True)
# The defaults of Michael Livanos's "Blackjack! For QLearning".
ARTICLE = {
    "alpha": 0.2,
    "gamma": 0.5,
    "epsilon": 0.995,
    "epsilon_decay": 0.9995,
    "epsilon_min": 0.01,
    "hands": 100_000,
    "view": bj.View(soft=False),
}
SETTINGS = [
    "| 12 | −0.55 |",
    "slide α up to 0.2",
    "a few more bets in 10,000 hands",
    "about 75 minutes",
    "With α = 0.2 the values",
    "the decay to 0.99999 and the minimum to 0.01",
    "a decay of 0.99",
    "best after 1,000 hands",
    "After 1,000, the total",
    "With α = 0.2 the learner",
    "has played only 1,000",
    "move only a tenth",
    "explores once in a hundred moves",
    "Learning about one policy",
]
CREDITED = ["from 0.995 to 0.01", "+0.0067 †", "about −0.01 †", "about −0.43 †"]


@functools.cache
def runs(**settings):
    return [bj.train("q_learning", seed=seed, **settings) for seed in range(100, 115)]


def regret(after=None, **settings):
    """The median regret at the end, or after so many hands."""
    found = runs(**settings)
    return np.median(
        [np.interp(after or r.hands, r.history.hands, r.history.regret) for r in found]
    )


def test_the_best_play_loses_431_bets_in_10_000_hands(says):
    says("the best play itself loses {} bets", -10_000 * BEST.ev)


def test_the_update_worked_by_hand_and_the_sizes_that_are_quoted(says, prose):
    says("is worth 0 + 0.45. Call")
    says("+0.45 drops to {}", 0.45 + 0.1 * (-1 - 0.45))
    says("γ = {}, ε = {}) lose", *map(bj.defaults("q_learning").get, ["gamma", "epsilon"]))
    says("With only {} totals", np.isfinite(BEST.q[:, 10, 0, 0]).sum())
    says("It is about {} lines long", round(prose.lines("choose", "learn"), -1))
    tens = sum(bj.Hand([rank]).total == 10 for rank in range(1, 14))
    says("the same column {}, from {} of the hands", tens, 1 / tens)
    assert "max(0.05, 1 - 2 * episode / episodes)" in prose.code
    says("to 0.05 before {} of the episodes", (1 - 0.05) / 2)
    chances = [p for p, *_ in gymnasium.make("FrozenLake-v1").unwrapped.P[9][0]]
    says("and {} slip sideways", 1 - chances[1])


def test_soft_17_is_always_hit_and_hard_17_never():
    for upcard in range(1, 11):
        assert (BEST.policy(17, upcard, True), BEST.policy(17, upcard)) == (bj.HIT, bj.STAND)


def test_with_no_discount_a_hit_on_a_low_total_is_worth_exactly_nothing():
    run = bj.train("q_learning", gamma=0)
    assert (run.q[4:12, 1:, 0, bj.HIT] == 0).all()
    assert all(run.policy(total, 7) == bj.HIT for total in range(4, 12))
    low = sum(m.cost for m in run.mistakes if m.total <= 11)
    assert low < run.regret / 10


def test_the_stubborn_learner_hardly_tried_the_right_move():
    run = bj.train("q_learning", epsilon=0)
    worst = run.mistakes[0]
    assert run.visits[worst.total, worst.upcard, worst.kind, worst.best] <= 3


@pytest.mark.slow
def test_the_plain_learner_learns_blackjack_and_frozen_lake():
    lesson = defined_in("05", rules=bj.Rules())

    def plain_regret(name, seed, *settings):
        env = gymnasium.make(name)
        env.reset(seed=seed)
        lesson["random"], q = random.Random(seed), defaultdict(lambda: [0.0] * env.action_space.n)
        totals = lesson["learn"](env, q, *settings)
        return bj.evaluate(bj.greedy(q, env), env).regret, np.mean(totals[-1000:])

    for seed in range(100, 103):
        assert plain_regret("blackjack_edu/Blackjack-v0", seed, 50_000, 0.02, 1)[0] < 0.03
    regrets, late = np.transpose(
        [plain_regret("FrozenLake-v1", seed, 5000, 0.1, 0.99) for seed in range(100, 105)]
    )
    assert np.median(regrets) < 0.03 and 0.35 < late.mean() < 0.6


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_the_solutions_slider_retrains_and_a_large_step_is_best_on_the_cliff():
    plt.switch_backend("agg")
    names = defined_in("05", "solutions")
    names.update(random=random.Random(0), defaultdict=defaultdict, gymnasium=gymnasium, np=np)
    for example in examples_in("05"):
        exec(example, names)
    (slider, _), scores = names["show"].widget.children, {}
    for alpha in 0.05, 1:
        slider.value = alpha
        scores[alpha] = int(plt.gca().get_title().split()[-1])
    plt.close("all")
    assert scores[0.05] < scores[1] == -13


@pytest.mark.slow
def test_q_learning_beats_monte_carlo_and_only_it_gains_from_more_exploring():
    race = {"hands": 1_000_000, "seeds": range(100, 108), "epsilon": [0.1, 0.5]}
    little, much = bj.sweep("monte_carlo", **race).summary()["mean"]
    assert regret(epsilon=0.5) < regret(epsilon=0.1) < little < much / 2


def flat(run):
    """Whether the last nine tenths of the training brought little."""
    late = run.history.regret[run.history.hands >= run.hands / 10]
    return np.median(late[-10:]) > 0.6 * np.median(late[:10])


def missed(run, total, upcard):
    return abs(1 - run.q[total, upcard, 0, bj.STAND] / BEST.q[total, upcard, 0, bj.STAND])


def rarely_tried(run):
    return np.median([run.visits[m.total, m.upcard, m.kind, m.best] for m in run.mistakes]) < 20


POINTS = {
    "Only the reward": lambda run: set(run.q[4:, 1:, 0, bj.HIT].ravel()) == {0, -1},
    "A big step never settles": lambda run: flat(run) and run.regret > 0.015,
    "A tiny step is slow": lambda run: missed(run, 20, 10) < 0.1 and missed(run, 5, 7) > 0.9,
    "A short-sighted agent": lambda run: abs(run.q[4:12, 1:, 0, bj.HIT]).max() < 0.05,
    "Never exploring": lambda run: run.regret > 0.02 and rarely_tried(run),
    "Blind to the dealer": lambda run: flat(run) and run.regret > 0.025,
    "Livanos's settings": lambda run: run.regret > 0.015,
}


@pytest.mark.parametrize(
    "seeds", [range(1), pytest.param(range(1, 10), marks=pytest.mark.slow)], ids=["first", "more"]
)
def test_each_scenario_makes_its_point(seeds):
    lab = LearningLab()
    for name in lab.scenarios:
        lab.play(name)
        for seed in seeds:
            lab.set(seed=seed)
            assert POINTS[name](lab.result), (name, seed)


@pytest.mark.slow
def test_the_usual_settings_lose_a_few_bets_in_10_000_and_seed_0_is_lucky():
    assert 0.0001 < regret() < 0.0006
    assert np.argmin([bj.train("q_learning", seed=seed).regret for seed in range(10)]) == 0


@pytest.mark.slow
def test_the_future_alone_makes_regret_worse_and_an_average_alone_cuts_it_to_a_tenth(says):
    simplest = regret(hands=200_000, alpha=1, gamma=0)
    assert regret(hands=200_000, alpha=1) > 1.4 * simplest
    share = regret(hands=200_000, gamma=0) / simplest
    assert 0.07 < share < 0.13
    says("cuts it to {}.", round(share, 1))
    assert regret(gamma=0) > 0.003 > regret(after=200_000)


@pytest.mark.slow
def test_a_large_step_stalls_a_small_one_crawls_and_a_shrinking_one_beats_both():
    assert regret(alpha=0.2) > 0.8 * regret(alpha=0.2, after=50_000)
    assert regret(alpha=0.2) > 5 * regret(alpha=0.01) > 25 * regret()
    assert regret(alpha=0.0001) > regret(alpha=0.01)


@pytest.mark.slow
def test_a_mild_discount_is_harmless_and_a_heavy_one_costs():
    assert regret(gamma=0.9) < regret() + 0.0003
    assert regret(gamma=0) > regret(gamma=0.5) > 4 * regret()


@pytest.mark.slow
def test_pure_exploring_learns_as_well_as_any_and_loses_most_as_it_does():
    assert regret(epsilon=0) > regret(epsilon=0.01) > regret(epsilon=0.1) > regret(epsilon=1)
    assert regret(epsilon=1) < 1.5 * regret()
    won = [np.median([run.winnings for run in runs(epsilon=e)]) for e in (1, 0, 0.01)]
    assert won == sorted(won)
    assert regret(alpha=0.2, epsilon=0) == pytest.approx(regret(alpha=0.2), rel=0.3)


@pytest.mark.slow
def test_a_slow_decay_learns_cheaply_and_a_fast_one_stops_before_most_states_are_tried():
    slow = {"epsilon": 1, "epsilon_decay": 0.99999, "epsilon_min": 0.01}
    assert regret(**slow) < 0.002
    assert max(run.winnings / run.hands for run in runs(**slow)) > -0.1
    early = bj.train("q_learning", hands=460, epsilon=1, epsilon_decay=0.99)  # ε is now 0.01
    tried_both = (early.visits[:, :, :2] > 0).all(axis=-1).sum()
    assert tried_both < 280 / 2


@pytest.mark.slow
def test_a_small_table_learns_sooner_and_a_full_one_learns_more():
    total, upcard, rank = bj.View(None, False), bj.View("value", False), bj.View("rank")
    others = [regret(after=1000, view=upcard), regret(after=1000), regret(after=1000, view=rank)]
    assert regret(after=1000, view=total) < min(others)
    assert others[2] > others[1]
    assert regret(view=total) > regret(view=upcard) > 10 * max(regret(), regret(view=rank))
    assert all(regret(after=n, view=rank) > regret(after=n) for n in (10_000, 100_000))
    assert 0 < regret(view=rank) - regret() < 0.001


@pytest.mark.slow
def test_a_head_start_helps_only_at_the_start():
    starts = {"zero": None, "obvious": bj.obvious_moves(bj.Rules())}
    early, late = (
        {
            name: np.median(
                [
                    bj.train("q_learning", hands=n, seed=s, initial_q=q).regret
                    for s in range(100, 140)
                ]
            )
            for name, q in starts.items()
        }
        for n in (300, 100_000)
    )
    assert early["obvious"] < 0.85 * early["zero"]
    assert late["obvious"] == pytest.approx(late["zero"], abs=0.001)


def ties_go_to_hit(game, memory, settings, hands, rng):
    q = memory.q
    for hand in range(hands):
        state, done = game.start(rng), False
        while not done:
            action = int(q[state, bj.HIT] >= q[state, bj.STAND])
            if rng.random() < exploration(settings, memory.hands + hand):
                action = random_action(game, state, rng)
            next_state, reward, done = game.step(action, rng)
            q[state, action] = reward + (0 if done else settings.gamma * best_value(q, next_state))
            state = next_state


@pytest.mark.slow
@pytest.mark.parametrize("gamma", [0, 0.5])
def test_formulas_1_and_2_sink_below_minus_04_when_ties_go_to_hit(gamma, says):
    evs = []
    for seed in range(15):
        run = bj.train(ties_go_to_hit, TWO_BUSTS_TIE, seed=seed, **ARTICLE | {"gamma": gamma})
        hitting = bj.greedy(run.q + np.array([0, 1e-12]), TWO_BUSTS_TIE)
        evs.append(bj.evaluate(hitting, TWO_BUSTS_TIE).ev)
    assert -0.5 < np.median(evs) < -0.4
    says("between {} and {} ‡", -0.5, -0.4)
    says("with an ev below {}", -0.4)


@pytest.mark.slow
def test_in_the_articles_game_its_settings_lose_a_little_and_the_lessons_win():
    def ev(**settings):
        return np.median([run.ev for run in runs(rules=TWO_BUSTS_TIE, **settings)])

    assert -0.03 < ev(**ARTICLE) < 0 < ev(hands=100_000)
    assert -0.03 < ev(**ARTICLE | {"gamma": 1}) < 0
    assert ev(**ARTICLE | {"alpha": 1}) < -0.06
