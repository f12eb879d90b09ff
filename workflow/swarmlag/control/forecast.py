"""Where a follower believes its slot to be, now and later, from the leader's message alone.

The message becomes a few segments, in each of which the leader moves and turns at a steady rate:
one per announced knot, and a last one that goes straight on for ever.
"""

import math
from typing import NamedTuple

from swarmlag.kernel import F32, aligned, bind, clear, f32, inline, kernel, lanes_of, rows, zeros
from swarmlag.world.geometry import (
    Vector,
    X,
    Y,
    at,
    clip,
    cos_sin,
    minus,
    plus,
    put,
    rotate,
    times,
    yawed,
)
from swarmlag.world.inbox import KNOT_FIELDS, KNOT_POS, KNOT_TIME, KNOTS, LEADER, Inbox

BLIND_TURN = math.pi / 4  # a turn under way is assumed to go on for at most this angle
_RATES = 2  # the first of a segment's rates
_TURNED = 3  # the row of a pose that holds an angle until its cosine is known


class Segment(NamedTuple):
    start: F32  # s after the message was sent
    span: F32  # s; of the last segment, only the turn ends then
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


@inline
def _cut_knot(knot: F32, rates: F32, last: F32, segment: F32) -> None:
    """From the `last` knot to this one. An unused knot has no span, and keeps the `rates`."""
    start, spans = rows(Segment, segment)[:_RATES]
    for lane in lanes_of(knot):
        before = last[KNOT_TIME, lane]
        span = max(knot[KNOT_TIME, lane] - before, f32(0))
        start[lane], spans[lane], last[KNOT_TIME, lane] = before, span, before + span
    for axis in range(len(rates)):
        here, there, rate = knot[KNOT_POS + axis], last[KNOT_POS + axis], rates[axis]
        for lane in lanes_of(knot):
            span, old, new, kept = spans[lane], there[lane], here[lane], rate[lane]
            rate[lane] = segment[_RATES + axis, lane] = (new - old) / span if span > 0 else kept
            there[lane] = new if span > 0 else old


@kernel
def _cut(segments: F32, last: F32, vel: F32, turn: F32, route: F32) -> None:
    onward, rates = rows(Segment, segments[-1]), segments[-1, _RATES:]
    for lane in lanes_of(turn):
        put(rates, lane, at(vel[LEADER], lane))
    if len(segments) > 1:
        clear(last)
    for index in range(len(segments) - 1):
        _cut_knot(route[index], rates, last, segments[index])
    for lane in lanes_of(turn):
        onward.start[lane] = announced = last[KNOT_TIME, lane]
        onward.turn[lane] = f32(0) if announced > 0 else turn[lane]
        onward.span[lane] = f32(BLIND_TURN) / (abs(turn[lane]) + f32(1e-9))


@inline
def _along_route(segments: F32, time: float, lane: int) -> tuple[Vector, float]:
    """How far the announced segments have taken the leader by then, and by what angle it turned."""
    moved, turned = (f32(0), f32(0), f32(0)), f32(0)
    for index in range(KNOTS):
        segment = rows(Segment, segments[index])
        spent = clip(time - segment.start[lane], f32(0), segment.span[lane])
        moved = plus(moved, times(spent, (segment.vx[lane], segment.vy[lane], segment.vz[lane])))
        turned += spent * segment.turn[lane]
    return moved, turned


@kernel
def locate(segments: F32, offsets: F32, ahead: F32, poses: F32, facing: F32, now: F32) -> None:
    """A `Pose` at each of `ahead` past `now`, which counts from the message's sending."""
    onward, rates, routed = rows(Segment, segments[-1]), segments[-1, _RATES:], len(segments) > 1
    for index in range(len(ahead)):
        sums, pose = poses[index], rows(Pose, poses[index])
        if routed:
            for lane in lanes_of(now):
                moved, turned = _along_route(segments, now[lane] + ahead[index, lane], lane)
                put(sums, lane, moved)
                sums[_TURNED, lane] = turned
        for lane in lanes_of(now):
            time = now[lane] + ahead[index, lane]
            moved = times(max(time - onward.start[lane], f32(0)), at(rates, lane))
            turned = clip(time, f32(0), onward.span[lane]) * onward.turn[lane]
            if routed:
                moved, turned = plus(at(sums, lane), moved), sums[_TURNED, lane] + turned
            cos, sin = rotate(*cos_sin(turned), facing[X, lane], facing[Y, lane])
            put(sums, lane, plus(moved, yawed(at(offsets, lane), cos, sin)))
            pose.cos[lane], pose.sin[lane] = cos, sin


@inline
def mean_velocity(poses: F32, chord: float, lane: int) -> Vector:
    """Between the first two poses, which are `chord` seconds apart."""
    return times(f32(1 / chord), minus(at(poses[1], lane), at(poses[0], lane)))


class Forecast:
    def __init__(self, offsets: F32, ahead: F32, routed: bool = True) -> None:
        """Offsets are (xyz, lane); `ahead` is (time, lane), s. The route is read if `routed`."""
        lanes = offsets.shape[1]
        self.segments = zeros(KNOTS * routed + 1, len(Segment._fields), lanes)
        self.poses = zeros(len(ahead), len(Pose._fields), lanes)
        self._cut = bind(_cut, self.segments, zeros(KNOT_FIELDS, lanes))
        self._locate = bind(locate, self.segments, offsets, aligned(ahead), self.poses)

    def __call__(self, inbox: Inbox, now: F32) -> F32:
        """Update `poses`, as `locate` does."""
        self._cut(inbox.vel, inbox.turn, inbox.route)
        self._locate(inbox.facing, now)
        return self.poses
