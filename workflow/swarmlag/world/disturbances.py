"""Gusts, turbulence and the errors of position fixes.

Each is drawn at fixed times and joined by straight lines, so a run meets the same curve at every
`dt`. Drawn at every step instead, an error would change ever faster as `dt` shrinks, and a
controller that chases it would spend the vehicle's acceleration on nothing.
"""

import math
from collections.abc import Iterator
from itertools import count, repeat

import numpy as np

from swarmlag.kernel import F32, f32, inline, kernel, lanes_of, zeros
from swarmlag.settings import Study
from swarmlag.world.batch import Batch
from swarmlag.world.draws import RandomDrift
from swarmlag.world.geometry import Vector, Z, at, minus, plus, put, times
from swarmlag.world.vehicles import TURBULENCE, describe
from swarmlag.world.vehicles.positioning import positioning_of

_GUST_SECONDS = 2.0  # time constant of gusts and of turbulence
_GUST_SPACING = 0.5  # s between draws
_NOISE_SPACING = 1.0


@inline
def along(ends: F32, share: float, lane: int) -> Vector:
    """A lane's value, this share of the way between the ends of a `Curve`."""
    if not ends.shape[2]:
        return f32(0), f32(0), f32(0)
    start = at(ends[0], lane)
    return plus(start, times(f32(share), minus(at(ends[1], lane), start)))


@kernel
def _evaluate(ends: F32, share: float, value: F32) -> None:
    for lane in lanes_of(value):
        put(value, lane, along(ends, share, lane))


class Curve:
    """A value (xyz, lane) that runs through `points`, which are `spacing` seconds apart."""

    def __init__(self, points: Iterator[F32], spacing: float) -> None:
        self._points, self._spacing, self._index = points, spacing, 0
        first = next(points)
        self.ends, self._value = zeros(2, *first.shape), zeros(*first.shape)
        self.ends[:] = first, next(points)

    def share(self, time: float) -> float:
        """Of the way between the `ends`, which it moves on. Times must not decrease."""
        place = time / self._spacing
        while place > self._index + 1:
            self.ends[0] = self.ends[1]
            self.ends[1] = next(self._points)
            self._index += 1
        return place - self._index

    def at(self, time: float) -> F32:
        """The array is reused."""
        _evaluate(self.ends, self.share(time), self._value)
        return self._value


NOUGHT = Curve(repeat(zeros(3, 0)), math.inf)  # which `along` takes for zero in every lane


def _points(drift: RandomDrift, spread: Vector, keep: float) -> Iterator[F32]:
    """Of a drift of unit variance, scaled so that the lines between them have this `spread`."""
    scale = np.array(spread, np.float32)[:, None] * f32(math.sqrt(3 / (2 + keep)))
    for index in count():
        yield scale * drift.value
        drift.advance(index)


def _in_the_air(study: Study, batch: Batch, name: str, uavs: range, spread: Vector) -> Curve:
    steps = _GUST_SECONDS / _GUST_SPACING
    drift = RandomDrift(batch, study.seed, name, uavs, 1.0, steps)
    return Curve(_points(drift, spread, math.exp(-1 / steps)), _GUST_SPACING)


def gusts(study: Study, batch: Batch) -> Curve | None:
    """A drift that is added to each follower's velocity, m/s."""
    gust = study.vehicle.gust
    return (
        _in_the_air(study, batch, "gust", range(1, batch.n_uavs), (gust, gust, gust))
        if gust
        else None
    )


def wobble(study: Study, batch: Batch) -> Curve | None:
    """What is added to the velocity that the leader reports, m/s: as much as a follower drifts.

    Followers difference that velocity, and would be flattered by a perfectly smooth one.
    """
    gust = describe(study).gust
    return _in_the_air(study, batch, "wobble", range(1), (gust, gust, gust)) if gust else None


def turbulence(study: Study, batch: Batch) -> Curve | None:
    """The wind at each follower less its mean, m/s. A `gust` of 0 makes the wind steady."""
    east, north, up = (share * study.wind.speed for share in TURBULENCE)
    blows = study.wind.speed and study.vehicle.gust
    return (
        _in_the_air(study, batch, "turbulence", range(1, batch.n_uavs), (east, north, up))
        if blows
        else None
    )


def fix_errors(study: Study, batch: Batch) -> Curve | None:
    """Each UAV's fix less its true position, m. The leader's runs come before the lanes."""
    noise, kind = study.vehicle.position_noise, positioning_of(study.vehicle.positioning)
    if not noise:
        return None
    steps = kind.seconds / _NOISE_SPACING
    keep, common = math.exp(-1 / steps), noise * math.sqrt(kind.shared)
    own = RandomDrift(batch, study.seed, "noise", range(batch.n_uavs), 1.0, steps)
    shared = RandomDrift(batch, study.seed, "shared noise", range(1), 1.0, steps)
    if kind.barometer:
        own.value[Z] = 0
    parts = _points(own, kind.own(noise), keep), _points(shared, (common, common, 0), keep)
    sums = (each + np.tile(every, batch.n_uavs) for each, every in zip(*parts, strict=True))
    return Curve(sums, _NOISE_SPACING)
