"""SARSA(λ) with replacing traces (Singh and Sutton, 1996; Sutton and Barto, section 12.7)."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from blackjack_edu.games.game import Game
from blackjack_edu.learners.algorithm import Algorithm, Range
from blackjack_edu.learners.choosing import epsilon_greedy
from blackjack_edu.learners.memory import Memory
from blackjack_edu.learners.settings import Settings, exploration, step_size

SMALLEST_TRACE = 0.001  # a smaller one counts as 0


class Traces(NamedTuple):
    z: NDArray[np.float64]  # [state, action]: its share of the next TD error


def sarsa_lambda(
    game: Game, memory: Memory, settings: Settings, hands: int, rng: Generator, lam: float = 0.7
) -> None:
    """After each step, move every recently used Q by the TD error times its trace."""
    q, visits, z = memory.q, memory.visits, memory.own.z
    states, actions = memory.states, memory.actions  # they list the pairs that have a trace
    for hand in range(hands):
        epsilon = exploration(settings, memory.hands + hand)
        state = game.start(rng)
        action = epsilon_greedy(game, q, state, epsilon, rng)
        listed = 0
        for _ in range(game.max_steps):
            next_state, reward, done = game.step(action, rng)

            error = reward - q[state, action]
            if not done:
                next_action = epsilon_greedy(game, q, next_state, epsilon, rng)
                error += settings.gamma * q[next_state, next_action]

            if z[state, action] == 0:
                states[listed], actions[listed] = state, action
                listed += 1
            z[state, action] = 1.0
            visits[state, action] += 1

            for i in range(listed - 1, -1, -1):
                s, a = states[i], actions[i]
                q[s, a] += step_size(settings, visits[s, a]) * error * z[s, a]
                z[s, a] *= settings.gamma * lam
                if z[s, a] < SMALLEST_TRACE:  # the last pair in the list takes its place
                    listed -= 1
                    z[s, a], states[i], actions[i] = 0.0, states[listed], actions[listed]

            if done:
                break
            state, action = next_state, next_action

        for i in range(listed):  # the next episode starts with no traces
            z[states[i], actions[i]] = 0.0


ALGORITHM = Algorithm(
    sarsa_lambda,
    title="SARSA(λ)",
    formula="z(s, a) ← 1, then everywhere Q ← Q + α [ r + γ Q(s′, a′) − Q(s, a) ] z and z ← γ λ z",
    defaults={"epsilon": 0.1},
    looping_defaults={"alpha": "10/n"},  # a target of many steps holds more luck
    ranges={"lam": Range(0.0, 1.0, "Trace decay λ", "How much of a trace lasts. 0 is SARSA.")},
    memory=lambda game: Traces(np.zeros(game.allowed.shape)),
    work=lambda lam: 7 / (1.01 - lam),  # about as many steps as a trace lasts
)
