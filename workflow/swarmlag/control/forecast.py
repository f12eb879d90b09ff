"""Where a follower believes its slot to be, now and later, from the leader's message alone.

The message becomes a few segments, in each of which the leader moves and turns at a steady rate:
one per announced knot, and a last one that goes straight on for ever.
"""

import math
from typing import NamedTuple

from swarmlag.kernel import F32, clear, f32, inline, kernel, rows, zeros
from swarmlag.world.geometry import X, Y, at, clip, cos_sin, rotate
from swarmlag.world.inbox import KNOT_FIELDS, KNOT_POS, KNOT_TIME, LEADER, Inbox

BLIND_TURN = math.pi / 4  # a turn under way is assumed to go on for at most this angle
_RATES = 2  # the first of a segment's rates


class Segment(NamedTuple):
    start: F32  # s after the message was sent
    span: F32  # s
    vx: F32
    vy: F32
    vz: F32
    turn: F32


class Pose(NamedTuple):
    """The slot, from the position in the leader's message, and the formation's heading."""

    x: F32
    y: F32
    z: F32
    cos: F32
    sin: F32


@inline
def trusted_age(age: float, silence: float, timeout: float) -> float:
    """How far to extrapolate the leader's message. It stops counting on silence, which holds."""
    return max(age - max(silence - timeout, f32(0)), f32(0))


@kernel
def _cut(vel: F32, turn: F32, route: F32, segments: F32, last: F32) -> None:
    lanes, blind, onward = len(turn), rows(Segment, segments[0]), rows(Segment, segments[-1])
    rates = segments[-1, _RATES:]
    clear(last)
    for axis in range(3):
        for lane in range(lanes):
            rates[axis, lane] = vel[LEADER, axis, lane]
    for index in range(len(segments) - 2):
        knot, segment = route[index], rows(Segment, segments[index + 1])
        for lane in range(lanes):
            start, span = last[KNOT_TIME, lane], knot[KNOT_TIME, lane] - last[KNOT_TIME, lane]
            segment.start[lane], segment.span[lane] = start, max(span, f32(0))
            last[KNOT_TIME, lane] = start + max(span, f32(0))
        for axis in range(len(rates)):
            here, before, rate = knot[KNOT_POS + axis], last[KNOT_POS + axis], rates[axis]
            for lane in range(lanes):
                span, old, new, kept = segment.span[lane], before[lane], here[lane], rate[lane]
                rate[lane] = (new - old) / span if span > 0 else kept
                before[lane] = new if span > 0 else old
            for lane in range(lanes):
                segments[index + 1, _RATES + axis, lane] = rate[lane]
    for lane in range(lanes):
        announced = last[KNOT_TIME, lane]
        onward.start[lane], onward.span[lane], onward.turn[lane] = announced, math.inf, 0
        blind.turn[lane] = f32(0) if announced > 0 else turn[lane]
        blind.span[lane] = f32(BLIND_TURN) / (abs(turn[lane]) + f32(1e-9))


@inline
def _locate(segments: F32, facing: F32, offsets: F32, now: F32, ahead: F32, sums: F32) -> None:
    clear(sums)
    pose = rows(Pose, sums)
    turned = pose.cos  # this row is free until the end
    for index in range(len(segments)):
        segment = rows(Segment, segments[index])
        for lane in range(len(now)):
            spent = clip(now[lane] + ahead[lane] - segment.start[lane], f32(0), segment.span[lane])
            pose.x[lane] += spent * segment.vx[lane]
            pose.y[lane] += spent * segment.vy[lane]
            pose.z[lane] += spent * segment.vz[lane]
            turned[lane] += spent * segment.turn[lane]
    for lane in range(len(now)):
        cos, sin = cos_sin(turned[lane])
        pose.cos[lane], pose.sin[lane] = rotate(cos, sin, facing[X, lane], facing[Y, lane])
    for lane in range(len(now)):
        forward, left, up = at(offsets, lane)
        x, y = rotate(forward, left, pose.cos[lane], pose.sin[lane])
        pose.x[lane] += x
        pose.y[lane] += y
        pose.z[lane] += up


@kernel
def _forecast(segments: F32, facing: F32, offsets: F32, now: F32, ahead: F32, poses: F32) -> None:
    for index in range(len(ahead)):
        _locate(segments, facing, offsets, now, ahead[index], poses[index])


class Forecast:
    def __init__(self, offsets: F32, ahead: F32, knots: int) -> None:
        """Offsets are (xyz, lane); `ahead` is (time, lane), s. Only `knots` knots are read."""
        lanes = offsets.shape[1]
        self._offsets, self._ahead = offsets, ahead
        self._segments = zeros(knots + 2, len(Segment._fields), lanes)
        self._last = zeros(KNOT_FIELDS, lanes)
        self._poses = zeros(len(ahead), len(Pose._fields), lanes)

    def __call__(self, inbox: Inbox, now: F32) -> F32:
        """A `Pose` at each of `ahead` past `now`, which counts from the message's sending."""
        segments = self._segments
        _cut(inbox.vel, inbox.turn, inbox.route, segments, self._last)
        _forecast(segments, inbox.facing, self._offsets, now, self._ahead, self._poses)
        return self._poses
