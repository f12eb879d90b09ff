"""A multirotor under an autopilot that is sent velocity commands.

The autopilot may first shape a command into a reference velocity of limited jerk. A PID loop
tracks the reference by asking for a thrust, counted here as an acceleration. That thrust is
limited, arrives late, and works against the drag of the air.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from swarmlag.kernel import F32, bind, clear, f32, inline, kernel, lanes_of, rows, zeros
from swarmlag.world.geometry import Vector, X, Y, Z, at, clip, minus, plus, put, rotate, times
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
    change: F32  # of the slope, in this substep
    granted: F32  # of the thrust that the loop asks for
    refused: F32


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
def _confine(vector: Vector, limits: F32, taller: float) -> Vector:
    """To a cylinder: autopilots limit horizontal and vertical motion separately."""
    (x, y, z), radius, height = vector, limits[X], limits[Z] * taller
    scale = radius / max(math.sqrt(x * x + y * y), radius)
    return x * scale, y * scale, clip(z, -height, height)


@inline
def _hold_course(command: Vector, slope: Vector, most: float) -> Vector:
    """Far from its commanded velocity, ArduCopter corrects the direction before the speed."""
    (x, y, _), (ax, ay, az) = command, slope
    speed = math.sqrt(x * x + y * y) + f32(1e-9)
    x, y = x / speed, y / speed
    along, across = ax * x + ay * y, ay * x - ax * y
    sideways = clip(across, -f32(_SIDEWAYS) * most, f32(_SIDEWAYS) * most)
    left = math.sqrt(most * most - sideways * sideways)
    east, north = rotate(clip(along, -left, left), sideways, x, y)
    return (east, north, az) if abs(along) > abs(across) else slope


@inline
def _shape(command: F32, boost: F32, now: _State, constants: _Constants, step: float) -> None:
    """Bend the reference towards the command, within the limits of acceleration and jerk.

    An acceleration setpoint comes on top of the first limit.
    """
    per_lag, up, down = constants.per_lag, constants.speed_max[Z], constants.speed_min[Z]
    for lane in lanes_of(command):
        asked, reference, slope = at(command, lane), at(now.reference, lane), at(now.slope, lane)
        x, y, z = minus(asked, plus(reference, times(step, slope)))
        wanted = x * per_lag[X], y * per_lag[Y], z * per_lag[Z]
        wanted = _hold_course(asked, wanted, constants.slope_max[X])
        beyond = reference[Z] / (up if reference[Z] > 0 else down)
        haste = f32(_OVERSPEED) * beyond if beyond > f32(_MARGIN) else f32(1)
        change = plus(_confine(wanted, constants.slope_max, haste), minus(at(boost, lane), slope))
        put(now.change, lane, _confine(change, constants.change_max, haste))


@inline
def _ask(now: _State, constants: _Constants, step: float, axis: int, lane: int) -> float:
    """The thrust that the loop asks for halfway through the substep."""
    p, d = constants.proportional[axis], constants.derivative[axis]
    position = constants.position[axis]
    slope = now.slope[axis, lane] + f32(0.5) * now.change[axis, lane]
    gap, growth = now.reference[axis, lane] - now.vel[axis, lane], slope - now.accel[axis, lane]
    error = gap + f32(0.5) * step * growth + position * now.behind[axis, lane]
    return slope + p * error + now.integral[axis, lane] + d * (growth + position * gap)


@inline
def _drag(turbulence: F32, now: _State, constants: _Constants, lane: int) -> Vector:
    """The acceleration that the air causes."""
    wind = constants.wind[X], constants.wind[Y], constants.wind[Z]
    x, y, z = minus(plus(wind, at(turbulence, lane)), at(now.vel, lane))
    drag = constants.drag[X] + constants.body_drag[X] * math.sqrt(x * x + y * y)
    # A climb takes more throttle, which at the same tilt also pushes harder sideways.
    throttle = -drag * z * f32(1 / GRAVITY)
    x, y = drag * x + throttle * now.thrust[X, lane], drag * y + throttle * now.thrust[Y, lane]
    return x, y, constants.drag[Z] * z


@inline
def _steer(turbulence: F32, now: _State, constants: _Constants, step: float) -> None:
    """At full tilt the reference stops running away from the vehicle, though it may still brake."""
    for lane in lanes_of(turbulence):
        asked = (
            _ask(now, constants, step, X, lane),
            _ask(now, constants, step, Y, lane),
            _ask(now, constants, step, Z, lane),
        )
        granted = _confine(asked, constants.thrust_max, f32(1))
        x, y, _ = refused = minus(asked, granted)
        (vx, vy, _), (ax, ay, _) = at(now.reference, lane), at(now.slope, lane)
        undone = step if (x * ax + y * ay > 0) & (x * vx + y * vy > 0) else f32(0)
        put(now.accel, lane, _drag(turbulence, now, constants, lane))
        now.reference[X, lane], now.reference[Y, lane] = vx - undone * ax, vy - undone * ay
        put(now.granted, lane, granted)
        put(now.refused, lane, refused)


@inline
def _integrate(now: _State, constants: _Constants, step: float, weight: float) -> None:
    """`now.accel` comes as that of the air alone."""
    half = f32(0.5) * step
    for axis in range(3):
        share, gain = constants.thrust_share[axis], constants.integral[axis]
        position = constants.position[axis]
        unwinding = f32(_UNWINDING) / constants.proportional[axis]
        for lane in lanes_of(now.vel):
            i = axis, lane
            thrust, slope, change = now.thrust[i], now.slope[i], now.change[i]
            more = share * (now.granted[i] - thrust)
            accel = now.accel[i] + (thrust + f32(0.5) * more)
            mean_vel, vel = now.vel[i] + half * accel, now.vel[i] + step * accel
            reference = now.reference[i] + (step * slope + half * change)
            gap = reference - vel - unwinding * now.refused[i]
            behind = now.behind[i] + step * gap
            now.thrust[i], now.accel[i], now.vel[i] = thrust + more, accel, vel
            now.reference[i], now.slope[i], now.behind[i] = reference, slope + change, behind
            now.mean_vel[i] += weight * mean_vel
            now.integral[i] += step * gain * (gap + position * behind)


@kernel
def _fly(
    state: F32,
    table: F32,
    shapes: bool,
    dt: float,
    parts: int,
    command: F32,
    boost: F32,
    turbulence: F32,
) -> None:
    now, constants, step = rows(_State, state), rows(_Constants, table), f32(dt / parts)
    clear(now.mean_vel)
    for _ in range(parts):
        if shapes:
            _shape(command, boost, now, constants, step)
        else:
            for lane in lanes_of(command):
                put(now.reference, lane, at(command, lane))
        _steer(turbulence, now, constants, step)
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
        constants = (_tabulate(vehicle, autopilot, dt / parts), autopilot.shapes, dt, parts)
        self._hover = zeros(len(_State._fields), 3, 1)
        hover, level, wind = _State(*self._hover), autopilot.horizontal, math.hypot(*vehicle.wind)
        if wind:  # it leans into the wind
            lean = min(wind * (level.drag + autopilot.body_drag * wind), level.thrust)
            hover.thrust[[X, Y], 0] = -lean / wind * np.array(vehicle.wind)
            hover.integral[:] = hover.thrust
        self._state = zeros(len(_State._fields), 3, lanes)
        self._state[:] = self._hover
        self._now, self._fly = _State(*self._state), bind(_fly, self._state, *constants)

    def advance(self, command: F32, boost: F32, turbulence: F32) -> tuple[F32, F32]:
        self._fly(command, boost, turbulence)
        return self._now.mean_vel, self._now.vel

    def halt(self, lanes: Any) -> None:
        self._state[..., lanes] = self._hover


build = Piloted
