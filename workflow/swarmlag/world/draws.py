"""Random draws as a pure function of a key and a step, so that no generator has a state."""

import math

import numpy as np

from swarmlag.kernel import F32, U32, f32, i32, inline, kernel, lanes_of, u32
from swarmlag.world.batch import Batch


@inline
def _hash(x: int) -> int:
    """Chris Wellons's lowbias32 constants."""
    x = u32(u32(x ^ u32(x >> u32(16))) * u32(0x7FEB352D))
    x = u32(u32(x ^ u32(x >> u32(15))) * u32(0x846CA68B))
    return u32(x ^ u32(x >> u32(16)))


@inline
def draw(key: int, step: int) -> int:
    """32 random bits."""
    return _hash(u32(key + _hash(u32(step + 1))))


@kernel
def _drift(step: int, keys: U32, value: F32, keep: float, kick: float) -> None:
    keep, kick = f32(keep), f32(kick / 147.8)  # the standard deviation of four bytes' sum
    for axis in range(3):
        for lane in lanes_of(keys):
            bits = draw(keys[axis, lane], step)
            halves = u32((bits & 0x00FF00FF) + ((bits >> 8) & 0x00FF00FF))
            total = i32(i32(halves & 0xFFFF) + i32(halves >> 16) - 510)
            value[axis, lane] = keep * value[axis, lane] + kick * f32(total)


class RandomDrift:
    """A stationary Ornstein–Uhlenbeck offset on three axes, for each of `uavs` and run."""

    def __init__(
        self, batch: Batch, seed: int, purpose: str, uavs: range, spread: float, steps: float
    ) -> None:
        """`spread` is its standard deviation and `steps` its time constant."""
        ids = np.add.outer(np.arange(3), 3 * np.array(uavs))
        self._keys = batch.keys(seed, purpose, ids).reshape(3, -1)
        self._keep = math.exp(-1 / steps)
        self._kick = spread * math.sqrt(1 - self._keep**2)
        self.value = (spread * batch.normal(seed, purpose, ids)).reshape(3, -1).astype(np.float32)

    def advance(self, step: int) -> None:
        _drift(step, self._keys, self.value, self._keep, self._kick)
