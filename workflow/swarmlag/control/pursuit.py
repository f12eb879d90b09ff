"""The law that flies a vehicle after a moving target."""

import math
from typing import NamedTuple

import numpy as np

from swarmlag.kernel import F32, bind, f32, inline, kernel, lanes_of, rows
from swarmlag.settings import Study
from swarmlag.world.geometry import X, Y, at, clip, minus, norm, plus, put, saturate
from swarmlag.world.inbox import Motion
from swarmlag.world.vehicles.base import UNLIMITED, Vehicle

_LEAD = 0.9  # how far ahead of a distant target to aim: 0 points straight at it
_BRAKING = 0.25  # share of the acceleration limit that an approach counts on
_HIGHEST_GAIN = 2.0  # 1/s, by default
_GAIN_TIMES_RESPONSE = 1.0  # by default; above this, a vehicle that is slower than believed rings
# ArduCopter turns a command that is far from its velocity into an acceleration in another
# direction. This many times `a_max` × `lag` away is enough for it to accelerate in full.
_REACH = 2.0


class Tuning(NamedTuple):
    gain: float  # 1/s
    lag: float  # s: as much of the vehicle's as is allowed for
    vertical_lag: float
    a_max: float
    a_vertical: float
    v_max: float
    climb: float
    descent: float
    reach: float  # m/s: the furthest that a level command is from the velocity; may be infinite


def gain_of(study: Study, vehicle: Vehicle) -> float:
    """`follow.gain`, or else the one that suits the vehicle."""
    suits = _GAIN_TIMES_RESPONSE / max(vehicle.response, _GAIN_TIMES_RESPONSE / _HIGHEST_GAIN)
    return study.follow.gain or suits


def tuning_of(study: Study, vehicle: Vehicle) -> Tuning:
    damping, v_max = study.follow.damping, vehicle.v_max
    level, up = vehicle.boost
    a_max = (vehicle.a_max or UNLIMITED) + level
    return Tuning(
        gain=min(gain_of(study, vehicle), 1 / study.dt),
        lag=damping * vehicle.response,
        vertical_lag=damping * vehicle.vertical_lag,
        a_max=a_max,
        a_vertical=(vehicle.a_vertical or UNLIMITED) + up,
        v_max=v_max,
        climb=vehicle.climb if vehicle.climb < v_max else UNLIMITED,
        descent=vehicle.descent if vehicle.descent < v_max else UNLIMITED,
        reach=_REACH * a_max * vehicle.lag if vehicle.shapes else math.inf,
    )


@inline
def _pull(gain: float, a_max: float, distance: float) -> float:
    """The gain, lowered so that the vehicle can still brake from the speed that it asks for."""
    return min(gain, math.sqrt(f32(2 * _BRAKING) * a_max / (distance + f32(1e-6))))


@kernel
def _pursue(
    tuning: F32, pos: F32, vel: F32, target_pos: F32, target_vel: F32, forward: F32, wish: F32
) -> None:
    gain, lag, vertical_lag, a_max, a_vertical, v_max, climb, descent, reach = rows(Tuning, tuning)
    for lane in lanes_of(wish):
        # The error that is left once the velocities agree.
        vx, vy, vz = minus(at(target_vel, lane), at(vel, lane))
        gap = minus(at(target_pos, lane), at(pos, lane))
        x, y, z = plus(gap, (lag * vx, lag * vy, vertical_lag * vz))
        pull, lift = _pull(gain, a_max, norm(x, y, f32(0))), _pull(gain, a_vertical, abs(z))
        vx, vy, vz = saturate(*at(forward, lane), v_max)
        x, y, z = vx + pull * x, vy + pull * y, clip(vz + lift * z, -descent, climb)
        lead = f32(_LEAD) * max(norm(x, y, z) / v_max - f32(1), f32(0))
        put(wish, lane, saturate(x + lead * vx, y + lead * vy, z + lead * vz, v_max))
    if reach < math.inf:
        for lane in lanes_of(wish):
            x, y, _ = minus(at(wish, lane), at(vel, lane))
            x, y, _ = saturate(x, y, f32(0), reach)
            wish[X, lane], wish[Y, lane] = vel[X, lane] + x, vel[Y, lane] + y


class Pursuit:
    def __init__(self, tuning: Tuning) -> None:
        self._pursue = bind(_pursue, np.array(tuning, np.float32))

    def __call__(self, state: Motion, target: Motion, forward: F32, wish: F32) -> None:
        """Set `wish` to the velocity that takes `state` to the target.

        `forward` is the command that would keep it there: the target's velocity, a lag later.
        """
        self._pursue(state.pos, state.vel, target.pos, target.vel, forward, wish)
