"""Lesson 08: the names that its notebooks import."""

from blackjack_edu.draw.svg import row
from blackjack_edu.experiments.table import Table
from blackjack_edu.lessons.roulette.bets import payouts, standard_bets
from blackjack_edu.lessons.roulette.figures import by_spins, fates
from blackjack_edu.lessons.roulette.leaving_lab import LeavingLab, averages, q_vector, verdict
from blackjack_edu.lessons.roulette.system_lab import SystemLab, prospects
from blackjack_edu.lessons.roulette.systems import Night, flat, martingale, paroli
from blackjack_edu.lessons.roulette.wheel_lab import RoulettePlayer, WheelLab, table
from blackjack_edu.plots.source import source
