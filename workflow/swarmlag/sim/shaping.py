"""From the velocity that a controller wishes for to the command that its vehicle is sent."""

import math
from typing import NamedTuple

import numpy as np

from swarmlag.kernel import F32, bind, f32, inline, kernel, lanes_of, rows, zeros
from swarmlag.world.geometry import at, clip, minus, norm, put, saturate
from swarmlag.world.inbox import Own
from swarmlag.world.vehicles.base import Vehicle

_EASING = 0.7  # 2 would leave the jerk limit no time to spare for taking an acceleration back


@kernel
def _limit(v_max: float, climb: float, descent: float, command: F32, wish: F32) -> None:
    for lane in lanes_of(wish):
        x, y, z = saturate(*at(wish, lane), f32(v_max))
        limited = min(climb, descent) < v_max
        put(command, lane, (x, y, clip(z, -f32(descent), f32(climb)) if limited else z))


@kernel
def _ramp(v_max: float, command: F32, change: float, vertical: float, target: F32) -> None:
    """Height comes first, up to its own limit, and the rest of `change` is horizontal."""
    for lane in lanes_of(target):
        (x, y, z), (a, b, c) = at(target, lane), at(command, lane)
        z = clip(z - c, -f32(vertical), f32(vertical))
        x, y, _ = saturate(x - a, y - b, f32(0), math.sqrt(f32(change * change) - z * z))
        put(command, lane, saturate(a + x, b + y, c + z, f32(v_max)))


class _Limits(NamedTuple):
    """Of the vehicle's own shaping, level or in height."""

    acceleration: float
    lag: float
    jerk: float
    boost: float  # the most that a setpoint adds


@inline
def _extra(gap: float, limits: _Limits) -> float:
    """Past its own limit, as much acceleration as the vehicle can undo before `gap` is closed."""
    own = limits.acceleration
    beyond = max(gap - own * limits.lag, f32(0))
    return min(math.sqrt(own * own + f32(_EASING) * limits.jerk * beyond) - own, limits.boost)


@kernel
def _boost(command: F32, vel: F32, limits: F32, boost: F32) -> None:
    level, vertical = rows(_Limits, limits[0]), rows(_Limits, limits[1])
    for lane in lanes_of(command):
        x, y, z = minus(at(command, lane), at(vel, lane))
        gap = norm(x, y, f32(0))
        share = _extra(gap, level) / max(gap, f32(1e-6))
        put(boost, lane, (share * x, share * y, math.copysign(_extra(abs(z), vertical), z)))


class Shaping:
    """A step in a command can flip a real quadrotor, so commands ramp at the acceleration limit.

    An autopilot that shapes commands itself is sent no ramp, which would only slow it twice. It
    may be sent an acceleration setpoint with a command that is far from its velocity. That is
    worked out from the measured velocity, since one from differenced commands oscillates.
    """

    def __init__(self, vehicle: Vehicle, own: Own) -> None:
        self._ramps = vehicle.a_vertical is not None and not vehicle.shapes
        self._rates = vehicle.a_max or math.inf, vehicle.a_vertical or math.inf
        self._target = zeros(*own.command.shape) if self._ramps else own.command
        self._limit = bind(_limit, vehicle.v_max, vehicle.climb, vehicle.descent, self._target)
        self._ramp, self._boost = bind(_ramp, vehicle.v_max, own.command), None
        if any(vehicle.boost) and vehicle.autopilot:
            (level, up), jerk = vehicle.boost, vehicle.autopilot.vertical_jerk
            sideways = vehicle.a_max, vehicle.lag, vehicle.jerk, level
            upright = vehicle.a_vertical, vehicle.vertical_lag, jerk, up
            limits = np.array([sideways, upright], np.float32)
            self._boost = bind(_boost, own.command, own.vel, limits, own.boost)

    def send(self, wish: F32, dt: float) -> None:
        """Move `own.command` to the wish, within the speed limits (Eq. 17), and set `own.boost`."""
        self._limit(wish)
        if self._ramps and dt > 0:
            self._ramp(dt * self._rates[0], dt * self._rates[1], self._target)
        if self._boost:
            self._boost()
