"""The two loops that solve any MDP: values go back from the end, and probability goes forward.

`worth[node]` is what arriving at a node adds to the reward for getting there. For a state that is
its discounted value. Chance's turns take no time, so they are neither counted nor discounted.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from blackjack_edu._engine.compiling import inlined
from blackjack_edu.games.finite.listing import Arrays

Array = NDArray[np.float64]
NEGLIGIBLE = 1e-18  # a probability
SETTLED = 1e-15  # a change, as a fraction of the largest value


class Player(NamedTuple):
    """It takes the best action with probability `greed`, and each with `probs[state, action]`."""

    probs: Array
    greed: float
    discount: float
    order: NDArray[np.int64]  # the states; or, in a game with no loops, all nodes in order of play


@inlined
def expected(game: Arrays, row: int, worth: Array) -> float:
    total = 0.0
    for i in range(np.uint64(game.first[row]), np.uint64(game.first[row + 1])):
        total += game.chance[i] * (game.reward[i] + worth[game.target[i]])
    return total


@inlined
def settle(game: Arrays, worth: Array) -> None:
    """Give each of chance's turns its worth. They may loop, so repeat until nothing changes."""
    change, size = 1.0, 0.0
    while change > SETTLED * size:
        change = 0.0
        for node in range(len(worth) - 3, game.n_states - 1, -1):
            value = expected(game, node + game.n_states * (game.n_actions - 1), worth)
            change, size = max(change, abs(value - worth[node])), max(size, abs(value))
            worth[node] = value


def back(game: Arrays, player: Player, worth: Array, q: Array, ordered: bool) -> int:
    """Fill each row of `worth` from the one before, which has one step fewer left to play.

    It stops when a row repeats the one before, and returns the last that it filled.
    """
    for k in range(1, len(worth)):
        new = worth[k]
        old = new if ordered else worth[k - 1]
        change = size = 0.0
        if not ordered:
            for node in range(game.n_states, len(new)):
                new[node] = old[node]
        for place in range(len(player.order) - 1, -1, -1):
            node = player.order[place]
            if node >= game.n_states:
                new[node] = expected(game, node + game.n_states * (game.n_actions - 1), new)
                continue
            best, value = -np.inf, 0.0
            for action in range(game.n_actions):
                row = node * game.n_actions + action
                if game.first[row] < game.first[row + 1]:
                    q[node, action] = here = expected(game, row, old)
                    best, value = max(best, here), value + player.probs[node, action] * here
            value = player.discount * (value + player.greed * best)
            change, size = max(change, abs(value - old[node])), max(size, abs(value))
            new[node] = value
        if not ordered:
            settle(game, new)
        if change <= SETTLED * size:
            return k
    return len(worth) - 1


@inlined
def pass_along(game: Arrays, row: int, share: float, discount: float, mass: Array) -> float:
    """Move a share of the probability along a row's outcomes, and return the reward it collects."""
    total = 0.0
    for i in range(np.uint64(game.first[row]), np.uint64(game.first[row + 1])):
        target, part = game.target[i], share * game.chance[i]
        mass[target] += part if discount == 1 or target >= game.n_states else part * discount
        total += part * game.reward[i]
    return total


def forward(
    game: Arrays, player: Player, mass: Array, steps: int, worth: Array, visits: Array, loss: Array
) -> float:
    """Play `steps` steps with every episode at once, and return the expected reward.

    `mass[0, node]` is the discounted probability of being there; two more rows are for working.
    If `worth` has rows, row t is for step t, and `loss[state, action]` gains what each action
    would lose against the best.
    """
    total, ordered = 0.0, len(player.order) > game.n_states
    offset = game.n_states * (game.n_actions - 1)
    now, after, q = mass[0], mass[0 if ordered else 1], mass[2]
    for t in range(steps):
        for node in player.order:
            share = now[node]
            if share == 0:
                continue
            now[node] = 0.0
            if share < NEGLIGIBLE:
                continue
            if node >= game.n_states:
                total += pass_along(game, node + offset, share, player.discount, after)
                continue
            visits[node] += share
            row = node * game.n_actions
            for action in range(game.n_actions):
                part = share * player.probs[node, action]
                if part > 0:
                    total += pass_along(game, row + action, part, player.discount, after)
            if len(worth):
                best = -np.inf
                for action in range(game.n_actions):
                    if game.first[row + action] < game.first[row + action + 1]:
                        q[action] = expected(game, row + action, worth[min(t, len(worth) - 1)])
                        best = max(best, q[action])
                for action in range(game.n_actions):
                    loss[node, action] += share * (best - q[action])
        chances_turn = not ordered
        while chances_turn:
            chances_turn = False
            for node in range(game.n_states, len(game.first) - 1 - offset):
                share, after[node] = after[node], 0.0
                if share >= NEGLIGIBLE:
                    total += pass_along(game, node + offset, share, player.discount, after)
                    chances_turn = True
        now, after = after, now
    if steps % 2 and not ordered:
        for node in range(len(now)):
            after[node], now[node] = now[node], 0.0
    return total
