"""n-step SARSA (Sutton and Barto, section 7.2)."""

from numpy.random import Generator

from blackjack_edu.games.game import Game
from blackjack_edu.learners.algorithm import Algorithm, Range
from blackjack_edu.learners.choosing import epsilon_greedy
from blackjack_edu.learners.memory import Memory
from blackjack_edu.learners.settings import Settings, exploration, step_size


def n_step_sarsa(
    game: Game, memory: Memory, settings: Settings, hands: int, rng: Generator, n: int = 4
) -> None:
    """Move each Q towards the next n rewards, plus the value of the action taken after them."""
    q, visits = memory.q, memory.visits
    states, actions, rewards = memory.states, memory.actions, memory.rewards
    for hand in range(hands):
        epsilon = exploration(settings, memory.hands + hand)
        state = game.start(rng)
        action = epsilon_greedy(game, q, state, epsilon, rng)
        end, done = game.max_steps, False
        for t in range(game.max_steps + n - 1):
            if t < end:
                states[t], actions[t] = state, action
                state, rewards[t], done = game.step(action, rng)
                if done:
                    end = t + 1
                else:
                    action = epsilon_greedy(game, q, state, epsilon, rng)

            tau = t - n + 1  # the step whose value is updated now
            if tau >= 0:
                g = 0.0 if done else q[state, action]
                for i in range(min(t, end - 1), tau - 1, -1):
                    g = rewards[i] + settings.gamma * g
                s, a = states[tau], actions[tau]
                visits[s, a] += 1
                q[s, a] += step_size(settings, visits[s, a]) * (g - q[s, a])
            if tau == end - 1:
                break


ALGORITHM = Algorithm(
    n_step_sarsa,
    title="n-step SARSA",
    formula="Q(s, a) ← Q(s, a) + α [ r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ Q(sₙ, aₙ) − Q(s, a) ]",
    defaults={"epsilon": 0.1},
    looping_defaults={"alpha": "10/n"},  # a target of many steps holds more luck
    ranges={"n": Range(1, 1000, "Steps n", "How many real rewards each target uses. 1 is SARSA.")},
    work=lambda n: n,
)
