"""How the leader is accelerating, from its successive messages, and where that takes a slot.

This is added to a `Forecast`, which is of steady motion. Only the leader's reports are
differenced, never a follower's own commands, so no feedback loop runs through here.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmlag.control.forecast import Pose
from swarmlag.kernel import F32, aligned, bind, f32, inline, kernel, lanes_of, rows, zeros
from swarmlag.sim.protocol import Briefing
from swarmlag.world.geometry import X, Y, Z, clip, rotate
from swarmlag.world.inbox import LEADER, Inbox
from swarmlag.world.vehicles.base import GRAVITY

# Time constants with which noise is taken out of the differences, s. Noise in a command that ramps
# would use up the ramp, so it needs more.
_SMOOTHING, _SMOOTHING_FOR_RAMPS = 0.05, 0.2
_LASTS = 2.0  # s: the longest that an acceleration is taken to go on
_TURN_LASTS = 0.7  # s: the same for a change in the rate of turn
_JUMP, _TURN_JUMP = GRAVITY, 1.0  # m/s² and rad/s²: a faster change is a jump, with no sequel
_STILL = 1e-3  # m/s: a slower leader has no course
_TINY = 1e-9
_TURN = 3  # the row after x, y and z


class _Tuning(NamedTuple):
    dt: float
    smoothing: float  # s
    speed: float  # m/s: the leader's top speeds
    climb: float
    descent: float


class _Push(NamedTuple):
    """An acceleration, or for how long it goes on: (lane,) for each part of the motion."""

    along: F32  # the leader's course
    left: F32
    up: F32
    turn: F32


class _Memory(NamedTuple):
    """Each is (4, lane)."""

    rates: F32  # in the last message: its velocity, and its rate of turn
    changes: F32  # of those, in a second
    push: F32  # the same as a `_Push`
    lasts: F32  # s, a `_Push`
    others: F32  # `_Others`


class _Others(NamedTuple):
    age: F32  # of the message at the last step
    interval: F32  # s between its sending and that of a new one; 0 without a new one
    cos: F32  # of the leader's course
    sin: F32


@inline
def _difference(
    new: F32, old: F32, interval: F32, smoothing: float, jump: float, change: F32
) -> None:
    for lane in lanes_of(new):
        seconds, before, step = interval[lane], change[lane], new[lane] - old[lane]
        after = (step + smoothing * before) / (seconds + smoothing)
        after = after if abs(step) < jump * seconds else f32(0)
        change[lane], old[lane] = after if seconds > 0 else before, new[lane]


@inline
def _lasts(rate: float, change: float, top: float, longest: float) -> float:
    """Seconds until the rate has come to zero or grown to `top`."""
    room = top - abs(rate) if rate * change > 0 else abs(rate)
    return clip(room / (abs(change) + f32(_TINY)), f32(0), longest)


@inline
def _observe(vel: F32, turn: F32, age: F32, tuning: _Tuning, known: _Memory) -> None:
    push, lasts = rows(_Push, known.push), rows(_Push, known.lasts)
    last, rates, changes = rows(_Others, known.others), known.rates, known.changes
    for lane in lanes_of(turn):
        seconds = last.age[lane] + tuning.dt - age[lane]
        last.interval[lane] = seconds if seconds > f32(0.5) * tuning.dt else f32(0)
        last.age[lane] = age[lane]
    for row in range(len(rates)):
        new, jump = (turn, f32(_TURN_JUMP)) if row == _TURN else (vel[row], f32(_JUMP))
        _difference(new, rates[row], last.interval, tuning.smoothing, jump, changes[row])
    for lane in lanes_of(turn):
        vx, vy = rates[X, lane], rates[Y, lane]
        speed = math.sqrt(vx * vx + vy * vy)
        cos, sin = vx / (speed + f32(_STILL)), vy / (speed + f32(_STILL))
        along, left = rotate(changes[X, lane], changes[Y, lane], cos, -sin)
        last.cos[lane], last.sin[lane], push.along[lane], push.left[lane] = cos, sin, along, left
        lasts.along[lane] = _lasts(speed, along, tuning.speed, f32(_LASTS))
        lasts.left[lane] = min(speed / (abs(left) + f32(_TINY)), f32(_LASTS))  # up to 45° of turn
        push.up[lane], push.turn[lane] = up, turning = changes[Z, lane], changes[_TURN, lane]
        top = tuning.climb if up > 0 else tuning.descent
        lasts.up[lane] = _lasts(rates[Z, lane], up, top, f32(_LASTS))
        lasts.turn[lane] = _lasts(rates[_TURN, lane], turning, f32(math.inf), f32(_TURN_LASTS))


@inline
def _gained(change: F32, lasts: F32, lane: int, time: float) -> float:
    """The distance or angle that an acceleration adds by `time`."""
    spent = min(time, lasts[lane])
    return change[lane] * spent * (time - f32(0.5) * spent)


@kernel
def _bend(
    tuning: F32,
    memory: F32,
    offsets: F32,
    ahead: F32,
    vel: F32,
    turn: F32,
    ages: F32,
    now: F32,
    poses: F32,
) -> None:
    known = rows(_Memory, memory)
    _observe(vel[LEADER], turn, ages[LEADER], rows(_Tuning, tuning), known)
    push, lasts = rows(_Push, known.push), rows(_Push, known.lasts)
    last = rows(_Others, known.others)
    for index in range(len(ahead)):
        pose = rows(Pose, poses[index])
        for lane in lanes_of(now):
            time = now[lane] + ahead[index, lane]
            along = _gained(push.along, lasts.along, lane, time)
            left = _gained(push.left, lasts.left, lane, time)
            east, north = rotate(along, left, last.cos[lane], last.sin[lane])
            # The angle is small, so the slot moves along its tangent.
            angle = _gained(push.turn, lasts.turn, lane, time)
            x, y = rotate(offsets[X, lane], offsets[Y, lane], pose.cos[lane], pose.sin[lane])
            pose.x[lane] = pose.x[lane] + east - angle * y
            pose.y[lane] = pose.y[lane] + north + angle * x
            pose.z[lane] += _gained(push.up, lasts.up, lane, time)


class Trend:
    """An acceleration is taken to go on for a while, but not past a stop or a top speed."""

    def __init__(self, briefing: Briefing, ahead: F32) -> None:
        """`ahead` is that of the forecast."""
        vehicle = briefing.vehicle
        smoothing = _SMOOTHING if vehicle.shapes else _SMOOTHING_FOR_RAMPS
        tops = briefing.leader_speed, vehicle.climb, vehicle.descent
        tuning = np.array(_Tuning(briefing.dt, smoothing, *tops), np.float32)
        memory = zeros(len(_Memory._fields), len(_Push._fields), briefing.lanes)
        _Others(*_Memory(*memory).others).age[:] = -math.inf  # one message shows no change
        self._bend = bind(_bend, tuning, memory, briefing.lane_offsets, aligned(ahead))

    def bend(self, inbox: Inbox, now: F32, poses: F32) -> None:
        """Call it at every step, with what the forecast was given and has returned."""
        self._bend(inbox.vel, inbox.turn, inbox.age, now, poses)
