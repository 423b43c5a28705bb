"""A right learner that counts in a dictionary of its own, and so runs as plain Python."""

from collections import defaultdict

import pytest

import blackjack_edu as bj
from blackjack_edu.labs.heat_map import HeatMapLab
from blackjack_edu.labs.learning import LearningLab
from blackjack_edu.labs.race import RaceLab
from blackjack_edu.learners.choosing import epsilon_greedy
from blackjack_edu.lessons.sarsa.payout_lab import PayoutLab
from blackjack_edu.plots.learning import chart


def mine(game, memory, settings, hands, rng):
    q, counts = memory.q, defaultdict(int)
    for _ in range(hands):
        state, done = game.start(rng), False
        while not done:
            action = epsilon_greedy(game, q, state, 0.5, rng)
            next_state, reward, done = game.step(action, rng)
            counts[state, action] += 1
            target = reward + (0 if done else max(q[next_state]))
            q[state, action] += (target - q[state, action]) / counts[state, action]
            state = next_state


@pytest.mark.parametrize(
    ("make", "hands"),
    [
        (lambda: LearningLab(mine), lambda run: run.hands),
        (lambda: RaceLab([mine]), lambda sweep: sweep["hands"].sum()),
        (lambda: HeatMapLab(mine), lambda sweep: sweep["hands"].sum()),
        (lambda: PayoutLab({"mine": mine}), lambda paid: paid.agent.hands),
    ],
    ids=["learning", "race", "heat map", "payout"],
)
def test_a_lab_starts_it_on_few_hands_and_says_why(make, hands):
    bj.train(mine, hands=100)  # which prints the note, once
    lab = make()
    assert 0 < hands(lab.result) <= 20_000
    assert "To compile it, count in memory.visits" in lab.panel.notes.value


@pytest.mark.parametrize("game", [bj.Rules(), bj.Pig(10)])
def test_its_chart_shows_what_it_learned(game):
    run = bj.train(mine, game, 2000)
    assert not run.visits.any()
    shown = chart(run, "policy").description
    assert shown.count("a dot") < 30 and ("H at" in shown or ": roll" in shown)
