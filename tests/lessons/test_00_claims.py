"""What lesson 00 says and no cell prints."""

import numpy as np
import pytest

import blackjack_edu as bj
from blackjack_edu.lessons.start_here.figures import overtaking

SETTINGS = [
    "13 Long games",
    "stay ahead of it for 10,000 hands",
    "Play about ten hands",
    "line of the grid is a tenth",
]


@pytest.fixture(scope="module")
def runs():
    return [bj.train("q_learning", seed=seed) for seed in range(5)]


def settled_after(run, total, upcard):
    """The last number of hands at which the run played this hard total wrongly."""
    right = bj.solve().policy(total, upcard)
    return max((s.hands for s in run.history if s.policy(total, upcard) != right), default=0)


def test_hitting_16_against_a_king_is_right_by_too_little_to_feel(says):
    stand, hit = bj.solve().q[16, 10, 0]
    says("standing loses {} of your bet and hitting loses {}", -stand, -hit)
    spread = np.sqrt(1 - stand**2)  # standing on 16 wins or loses one bet
    assert (spread / (hit - stand)) ** 2 > 10_000
    says("play this hand {} and not feel", 10_000)


def test_it_stops_hitting_20_long_before_the_staircase_settles(runs):
    for run in runs:
        twenty = max(settled_after(run, 20, upcard) for upcard in range(1, 11))
        stairs = max(settled_after(run, t, up) for t in range(12, 17) for up in range(1, 11))
        assert 10 * twenty < stairs


def test_the_lessons_run_stands_on_13_against_5_and_hits_16_against_10(runs):
    assert (runs[0].policy(13, 5), runs[0].policy(16, 10)) == (bj.STAND, bj.HIT)


def test_seed_0_misses_one_cell_and_most_seeds_a_few(runs):
    missed = [len(run.mistakes) for run in runs]
    assert missed[0] == 1
    assert 2 <= np.median(missed) <= 5


def test_the_two_hints_hold_the_program_off_for_ten_thousand_hands(runs):
    def hinted(total, upcard, soft):
        return total < (18 if soft else 13 if 2 <= upcard <= 6 else 17)

    dealer = bj.evaluate(lambda total, upcard, soft: total < 17).regret
    for run in runs:
        regret = np.interp(10_000, run.history.hands, run.history.regret)
        assert bj.evaluate(hinted).regret < regret < dealer


def test_the_overtaking_picture_names_the_moment_or_says_that_there_is_none(runs):
    run = runs[0]
    assert "hasn't overtaken you" in overtaking(run, 0).alt
    assert "after about 100 hands" in overtaking(run, 0.9).alt
    hands = int(overtaking(run, 0.01).alt.split("about ")[1].split()[0].replace(",", ""))
    assert run.history.regret[run.history.hands > 1.05 * hands].max() < 0.01
    assert run.history.regret[run.history.hands < 0.95 * hands][-1] >= 0.01
