"""The gradient check: the backward pass, compared with finite differences."""

from collections.abc import Callable

import numpy as np

from blackjack_edu.nets.activations import Array


def numerical_gradient(loss: Callable[[], float], params: Array, nudge: float = 1e-6) -> Array:
    """Change each number in `params` a little each way, and see how `loss()` changes."""
    if params.dtype != np.float64:
        raise ValueError(
            f"So small a change is lost in {params.dtype}. Check gradients in np.float64."
        )
    gradient = np.zeros(params.shape)
    for index in np.ndindex(params.shape):
        kept = params[index]
        try:
            params[index] = kept + nudge
            above = loss()
            params[index] = kept - nudge
            gradient[index] = (above - loss()) / (2 * nudge)
        finally:
            params[index] = kept
    return gradient
