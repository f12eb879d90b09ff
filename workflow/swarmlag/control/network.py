"""A policy's forward pass on lanes (Eq. 25)."""

import numpy as np

from swarmlag.formats.policy import Policy
from swarmlag.kernel import F32, blas_kernel, f32, inline, zeros

# BLAS sums in an order that depends on the shape of the product. With one shape, a lane's
# result does not depend on the size of its batch.
TILE = 64


@inline
def _relu(value: float) -> float:
    return f32(0) if value < 0 else value


@inline
def _read_out(hidden: F32, bias: F32, weights: F32, y: F32) -> None:
    """The last activation and layer in one pass: for three outputs, BLAS would mostly copy."""
    y[:] = 0
    for unit in range(len(hidden)):
        shift, a, b, c = bias[unit], weights[0, unit], weights[1, unit], weights[2, unit]
        for lane in range(TILE):
            value = _relu(hidden[unit, lane] + shift)
            y[0, lane] += a * value
            y[1, lane] += b * value
            y[2, lane] += c * value


@blas_kernel
def _forward(x: F32, y: F32, scaling: F32, w1: F32, w2: F32, w3: F32, b: F32, work: F32) -> None:
    inputs, width = len(x), len(w2)
    tile, first = work[:inputs], work[inputs : inputs + width]
    second, last = work[inputs + width : inputs + 2 * width], work[inputs + 2 * width :]
    for start in range(0, x.shape[1], TILE):
        count = min(TILE, x.shape[1] - start)
        for row in range(inputs):
            source, mean, gain = x[row, start:], scaling[0, row], scaling[1, row]
            for lane in range(count):
                tile[row, lane] = (source[lane] - mean) * gain
        np.dot(w1, tile, first)
        for unit in range(width):
            shift = b[unit]
            for lane in range(TILE):
                first[unit, lane] = _relu(first[unit, lane] + shift)
        np.dot(w2, first, second)
        _read_out(second, b[width:], w3, last)
        for row in range(3):
            target, bias = y[row, start:], b[2 * width + row]
            for lane in range(count):
                target[lane] = last[row, lane] + bias


class Network:
    def __init__(self, policy: Policy, lanes: int) -> None:
        t = policy.tensors
        scaling = np.stack([t["mean"], 1 / t["scale"]])
        biases = np.concatenate([t["b1"], t["b2"], t["b3"]])
        work = zeros(len(t["mean"]) + len(biases), TILE)
        self._arguments = (scaling, t["w1"], t["w2"], t["w3"], biases, work)
        self._y = zeros(len(t["b3"]), lanes)

    def __call__(self, x: F32) -> F32:
        """From (input, lane) to (output, lane), in a buffer that the next call reuses."""
        _forward(x, self._y, *self._arguments)
        return self._y
