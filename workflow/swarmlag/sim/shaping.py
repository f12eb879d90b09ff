"""From the velocity that a controller wishes for to the command that its vehicle is sent."""

import math

from swarmlag.kernel import F32, f32, inline, kernel
from swarmlag.world.geometry import Z, at, clip, minus, norm, put, saturate
from swarmlag.world.inbox import Own
from swarmlag.world.vehicles.base import Vehicle

Limits = tuple[float, float, float, float]  # the last four arguments of `_extra`
_EASING = 0.7  # 2 would leave the jerk limit no time to spare for taking an acceleration back


@kernel
def _limit(wish: F32, v_max: float, climb: float, descent: float, command: F32) -> None:
    for lane in range(wish.shape[1]):
        x, y, z = saturate(*at(wish, lane), f32(v_max))
        put(command, lane, (x, y, z))
    if min(climb, descent) < v_max:
        for lane in range(wish.shape[1]):
            command[Z, lane] = clip(command[Z, lane], -f32(descent), f32(climb))


@kernel
def _ramp(target: F32, v_max: float, change: float, vertical: float, command: F32) -> None:
    """Height comes first, up to its own limit, and the rest of `change` is horizontal."""
    for lane in range(target.shape[1]):
        (x, y, z), (a, b, c) = at(target, lane), at(command, lane)
        z = clip(z - c, -f32(vertical), f32(vertical))
        x, y, _ = saturate(x - a, y - b, f32(0), math.sqrt(f32(change * change) - z * z))
        put(command, lane, saturate(a + x, b + y, c + z, f32(v_max)))


def shape(wish: F32, command: F32, vehicle: Vehicle, dt: float) -> None:
    """Move `command` to the wish, within the speed limits (Eq. 17). It overwrites `wish`.

    A step in a command can flip a real quadrotor, so the command ramps at the acceleration limit.
    An autopilot that shapes commands itself is sent no ramp, which would only slow it twice.
    """
    speeds = (vehicle.v_max, vehicle.climb, vehicle.descent)
    if vehicle.a_vertical is None or vehicle.shapes:
        _limit(wish, *speeds, command)
    elif dt > 0:
        _limit(wish, *speeds, wish)
        change = dt * (vehicle.a_max or math.inf)
        _ramp(wish, vehicle.v_max, change, dt * vehicle.a_vertical, command)


@inline
def _extra(gap: float, limit: float, lag: float, jerk: float, most: float) -> float:
    """Past its own `limit`, as much acceleration as the vehicle can undo before `gap` is closed."""
    beyond = max(gap - limit * lag, f32(0))
    return min(math.sqrt(limit * limit + f32(_EASING) * jerk * beyond) - limit, most)


@kernel
def _boost(command: F32, vel: F32, level: Limits, vertical: Limits, boost: F32) -> None:
    for lane in range(command.shape[1]):
        x, y, z = minus(at(command, lane), at(vel, lane))
        gap = norm(x, y, f32(0))
        share = _extra(gap, *level) / max(gap, f32(1e-6))
        put(boost, lane, (share * x, share * y, math.copysign(_extra(abs(z), *vertical), z)))


def boost(own: Own, vehicle: Vehicle) -> None:
    """Set the acceleration setpoint that goes with a command far from the velocity, if one does.

    It is worked out from the measured velocity. One from differenced commands oscillates.
    """
    if any(vehicle.boost) and vehicle.autopilot:
        (level, up), jerk = vehicle.boost, vehicle.autopilot.vertical_jerk
        sideways = f32(vehicle.a_max), f32(vehicle.lag), f32(vehicle.jerk), f32(level)
        upright = f32(vehicle.a_vertical), f32(vehicle.vertical_lag), f32(jerk), f32(up)
        _boost(own.command, own.vel, sideways, upright, own.boost)
