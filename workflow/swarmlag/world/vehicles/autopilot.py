"""A multirotor under an autopilot that is sent velocity commands.

The autopilot may first shape a command into a reference velocity of limited jerk. A PID loop
tracks the reference by asking for a thrust, counted here as an acceleration. That thrust is
limited, arrives late, and works against the drag of the air.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from swarmlag.kernel import F32, f32, inline, kernel, rows, zeros
from swarmlag.world.geometry import X, Y, Z, at, clip, minus, put
from swarmlag.world.vehicles.base import GRAVITY, Autopilot, Vehicle

_LONGEST_SUBSTEP = 0.05  # s
_SUBSTEPS_IN_LAG = 4  # at the least
_SPARE_THRUST = 1.25  # the least thrust, in acceleration limits
# ArduCopter obeys a command past its rate of climb or descent, and multiplies its vertical limits
# there by this, times the speed in such rates. Our commands stay within them; a log's may not.
_OVERSPEED, _MARGIN = 2.0, 1.001
_SIDEWAYS = math.sqrt(0.5)  # of the acceleration limit: what a change of direction may claim
_UNWINDING = 2.0  # how fast thrust that is refused empties the integrators (Rundqwist, 1990)


class _State(NamedTuple):
    """Each is (xyz, lane)."""

    vel: F32
    mean_vel: F32  # over the step
    accel: F32
    thrust: F32  # m/s², beyond what carries the weight
    reference: F32  # the velocity that the loop tracks
    slope: F32  # the reference's acceleration
    behind: F32  # m by which the vehicle trails the reference
    integral: F32  # m/s²
    haste: F32  # factor on the limits of the shaping; 1 but in height
    change: F32  # of the slope, in this substep
    asked: F32  # the thrust that the loop wants
    granted: F32  # the same, within the limit


class _Constants(NamedTuple):
    """Each is (xyz,). A limit's x is that of the whole horizontal vector."""

    proportional: F32
    integral: F32
    derivative: F32
    position: F32
    thrust_share: F32  # of the way to the granted thrust, in a substep
    thrust_max: F32
    drag: F32
    body_drag: F32
    wind: F32
    per_lag: F32  # 1/s, of the shaping
    speed_min: F32  # past these, the shaping hastens
    speed_max: F32
    slope_max: F32
    change_max: F32


@inline
def _confine(vectors: F32, limits: F32, taller: F32) -> None:
    """To a cylinder: autopilots limit horizontal and vertical motion separately."""
    radius, usual = limits[X], limits[Z]
    for lane in range(vectors.shape[1]):
        (x, y, z), height = at(vectors, lane), usual * taller[lane]
        scale = radius / max(math.sqrt(x * x + y * y), radius)
        put(vectors, lane, (x * scale, y * scale, clip(z, -height, height)))


@inline
def _hold_course(command: F32, slope: F32, most: float) -> None:
    """Far from its commanded velocity, ArduCopter corrects the direction before the speed."""
    for lane in range(command.shape[1]):
        (x, y, _), (ax, ay, _) = at(command, lane), at(slope, lane)
        speed = math.sqrt(x * x + y * y) + f32(1e-9)
        x, y = x / speed, y / speed
        along, across = ax * x + ay * y, ay * x - ax * y
        sideways = clip(across, -f32(_SIDEWAYS) * most, f32(_SIDEWAYS) * most)
        left = math.sqrt(most * most - sideways * sideways)
        forward, mostly_along = clip(along, -left, left), abs(along) > abs(across)
        slope[X, lane] = forward * x - sideways * y if mostly_along else ax
        slope[Y, lane] = forward * y + sideways * x if mostly_along else ay


@inline
def _shape(command: F32, boost: F32, now: _State, constants: _Constants, step: float) -> None:
    """Bend the reference towards the command, within the limits of acceleration and jerk.

    An acceleration setpoint comes on top of the first limit.
    """
    for axis in range(3):
        per_lag = constants.per_lag[axis]
        for lane in range(command.shape[1]):
            at_end = now.reference[axis, lane] + step * now.slope[axis, lane]
            now.change[axis, lane] = (command[axis, lane] - at_end) * per_lag
    _hold_course(command, now.change, constants.slope_max[X])
    up, down = constants.speed_max[Z], constants.speed_min[Z]
    for lane in range(command.shape[1]):
        beyond = max(now.reference[Z, lane] / up, now.reference[Z, lane] / down)
        now.haste[Z, lane] = f32(_OVERSPEED) * beyond if beyond > f32(_MARGIN) else f32(1)
    _confine(now.change, constants.slope_max, now.haste[Z])
    for axis in range(3):
        for lane in range(command.shape[1]):
            now.change[axis, lane] += boost[axis, lane] - now.slope[axis, lane]
    _confine(now.change, constants.change_max, now.haste[Z])


@inline
def _steer(now: _State, constants: _Constants, step: float) -> None:
    """The thrust that the loop asks for halfway through the substep, and what it is granted."""
    for axis in range(3):
        p, d = constants.proportional[axis], constants.derivative[axis]
        position, asked, granted = constants.position[axis], now.asked[axis], now.granted[axis]
        for lane in range(len(asked)):
            slope = now.slope[axis, lane] + f32(0.5) * now.change[axis, lane]
            gap = now.reference[axis, lane] - now.vel[axis, lane]
            growth = slope - now.accel[axis, lane]
            error = gap + f32(0.5) * step * growth + position * now.behind[axis, lane]
            asked[lane] = (
                slope + p * error + now.integral[axis, lane] + d * (growth + position * gap)
            )
        for lane in range(len(asked)):
            granted[lane] = asked[lane]
    _confine(now.granted, constants.thrust_max, now.haste[X])


@inline
def _wait(now: _State, step: float) -> None:
    """At full tilt the reference stops running away from the vehicle, though it may still brake."""
    for lane in range(now.vel.shape[1]):
        x, y, _ = minus(at(now.asked, lane), at(now.granted, lane))
        (vx, vy, _), (ax, ay, _) = at(now.reference, lane), at(now.slope, lane)
        undone = step if (x * ax + y * ay > 0) & (x * vx + y * vy > 0) else f32(0)
        now.reference[X, lane], now.reference[Y, lane] = vx - undone * ax, vy - undone * ay


@inline
def _meet_air(turbulence: F32, now: _State, constants: _Constants) -> None:
    """Set the acceleration to what the air causes."""
    air, level, upright = now.accel, constants.drag[X], constants.drag[Z]
    body = constants.body_drag[X]
    for axis in range(3):
        wind = constants.wind[axis]
        for lane in range(air.shape[1]):
            air[axis, lane] = wind + turbulence[axis, lane] - now.vel[axis, lane]
    for lane in range(air.shape[1]):
        x, y, z = at(air, lane)
        drag = level + body * math.sqrt(x * x + y * y)
        # A climb takes more throttle, which at the same tilt also pushes harder sideways.
        throttle = -drag * z * f32(1 / GRAVITY)
        x, y = drag * x + throttle * now.thrust[X, lane], drag * y + throttle * now.thrust[Y, lane]
        put(air, lane, (x, y, upright * z))


@inline
def _integrate(now: _State, constants: _Constants, step: float, weight: float) -> None:
    """In short loops, because the compiler vectorises none that writes to many arrays."""
    half = f32(0.5) * step
    for axis in range(3):
        vel, accel, thrust = now.vel[axis], now.accel[axis], now.thrust[axis]
        reference, slope, change = now.reference[axis], now.slope[axis], now.change[axis]
        behind, asked, granted = now.behind[axis], now.asked[axis], now.granted[axis]
        share, gain = constants.thrust_share[axis], constants.integral[axis]
        position = constants.position[axis]
        unwinding = f32(_UNWINDING) / constants.proportional[axis]
        for lane in range(len(vel)):
            more = share * (granted[lane] - thrust[lane])
            accel[lane] += thrust[lane] + f32(0.5) * more
            thrust[lane] += more
        for lane in range(len(vel)):
            now.mean_vel[axis, lane] += weight * (vel[lane] + half * accel[lane])
            vel[lane] += step * accel[lane]
        for lane in range(len(vel)):
            reference[lane] += step * slope[lane] + half * change[lane]
            slope[lane] += change[lane]
        for lane in range(len(vel)):
            gap = reference[lane] - vel[lane] - unwinding * (asked[lane] - granted[lane])
            behind[lane] += step * gap
            now.integral[axis, lane] += step * gain * (gap + position * behind[lane])


@kernel
def _fly(
    command: F32,
    boost: F32,
    turbulence: F32,
    state: F32,
    table: F32,
    shapes: bool,
    dt: float,
    parts: int,
) -> None:
    now, constants, step = rows(_State, state), rows(_Constants, table), f32(dt / parts)
    for axis in range(3):
        for lane in range(command.shape[1]):
            now.mean_vel[axis, lane] = 0
        if not shapes:
            for lane in range(command.shape[1]):
                now.reference[axis, lane] = command[axis, lane]
    for _ in range(parts):
        if shapes:
            _shape(command, boost, now, constants, step)
        _steer(now, constants, step)
        if shapes:
            _wait(now, step)
        _meet_air(turbulence, now, constants)
        _integrate(now, constants, step, f32(1 / parts))


def _retuned(vehicle: Vehicle, stock: Autopilot) -> Autopilot:
    """The preset's autopilot, changed as far as it takes to honour the vehicle's settings."""
    level, upright = replace(stock.horizontal, thrust_lag=vehicle.tilt_lag), stock.vertical
    if not stock.shapes:  # then the lag is the loop's own
        faster = 1 / (vehicle.lag * level.proportional)
        level = replace(level, proportional=1 / vehicle.lag, integral=level.integral * faster)
    thrust = max(level.thrust, _SPARE_THRUST * (vehicle.a_max or 0))
    throttle = max(upright.thrust, _SPARE_THRUST * (vehicle.a_vertical or 0))
    drag = vehicle.v_max * (level.drag + stock.body_drag * vehicle.v_max)
    sleeker = min(thrust / drag, 1)  # so that it reaches `v_max` in still air
    return replace(
        stock,
        horizontal=replace(level, thrust=thrust, drag=level.drag * sleeker),
        vertical=replace(upright, thrust=throttle),
        body_drag=stock.body_drag * sleeker,
    )


def _tabulate(vehicle: Vehicle, autopilot: Autopilot, step: float) -> F32:
    table = zeros(len(_Constants._fields), 3)
    constants = _Constants(*table)
    for axes, loop in (([X, Y], autopilot.horizontal), ([Z], autopilot.vertical)):
        for name in ("proportional", "integral", "derivative", "position", "drag"):
            getattr(constants, name)[axes] = getattr(loop, name)
        constants.thrust_share[axes] = 1 - math.exp(-step / loop.thrust_lag)
        constants.thrust_max[axes] = loop.thrust
    constants.body_drag[:], constants.wind[[X, Y]] = autopilot.body_drag, vehicle.wind
    if vehicle.a_max and vehicle.a_vertical and vehicle.jerk:
        constants.per_lag[:] = 1 / np.array([vehicle.lag, vehicle.lag, vehicle.vertical_lag])
        constants.speed_min[Z], constants.speed_max[Z] = -vehicle.descent, vehicle.climb
        constants.slope_max[[X, Z]] = vehicle.a_max, vehicle.a_vertical
        constants.change_max[[X, Z]] = step * vehicle.jerk, step * autopilot.vertical_jerk
    return table


class Piloted:
    def __init__(self, vehicle: Vehicle, dt: float, lanes: int) -> None:
        assert vehicle.autopilot
        autopilot = _retuned(vehicle, vehicle.autopilot)
        longest = min(_LONGEST_SUBSTEP, vehicle.lag / _SUBSTEPS_IN_LAG, vehicle.tilt_lag / 2)
        parts = math.ceil(round(dt / longest, 6))
        self._constants = (_tabulate(vehicle, autopilot, dt / parts), autopilot.shapes, dt, parts)
        self._hover = zeros(len(_State._fields), 3, 1)
        hover, level, wind = _State(*self._hover), autopilot.horizontal, math.hypot(*vehicle.wind)
        hover.haste[:] = 1
        if wind:  # it leans into the wind
            lean = min(wind * (level.drag + autopilot.body_drag * wind), level.thrust)
            hover.thrust[[X, Y], 0] = -lean / wind * np.array(vehicle.wind)
            hover.integral[:] = hover.thrust
        self._state = zeros(len(_State._fields), 3, lanes)
        self._state[:] = self._hover
        self._now = _State(*self._state)

    def advance(self, command: F32, boost: F32, turbulence: F32) -> tuple[F32, F32]:
        _fly(command, boost, turbulence, self._state, *self._constants)
        return self._now.mean_vel, self._now.vel

    def halt(self, lanes: Any) -> None:
        self._state[..., lanes] = self._hover


build = Piloted
