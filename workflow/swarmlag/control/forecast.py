"""Where a follower believes its slot to be, now and later, from the leader's message alone.

The message becomes a few segments, in each of which the leader moves and turns at a steady rate:
one per announced knot, and a last one that goes straight on for ever.
"""

import math

from swarmlag.kernel import F32, f32, inline, kernel, zeros
from swarmlag.world.geometry import clip, cos_sin, rotate
from swarmlag.world.inbox import COS, KNOT_POS, KNOT_TIME, SIN, TURN, VEL, Inbox

_START, _SPAN, _RATE = 0, 1, 2  # rows of a segment; the rate is of x, y, z and the heading
_BLIND_TURN = math.pi / 4  # a turn under way is assumed to go on for at most this angle
FACING = 3  # rows of a pose: the slot from the message's position, then the heading's cos and sin


@kernel
def _cut(states: F32, yaw: F32, route: F32, segments: F32, last: F32) -> None:
    lanes, turn, onward = yaw.shape[1], segments[0], segments[-1]
    last[:] = 0
    for axis in range(3):
        for lane in range(lanes):
            onward[_RATE + axis, lane] = states[0, VEL + axis, lane]
    for index in range(len(segments) - 2):
        knot, segment = route[index], segments[index + 1]
        for lane in range(lanes):
            start, span = last[KNOT_TIME, lane], knot[KNOT_TIME, lane] - last[KNOT_TIME, lane]
            segment[_START, lane], segment[_SPAN, lane] = start, max(span, f32(0))
            last[KNOT_TIME, lane] = start + max(span, f32(0))
        for axis in range(4):
            here, before, rate = knot[KNOT_POS + axis], last[KNOT_POS + axis], onward[_RATE + axis]
            for lane in range(lanes):
                span, old, new, kept = segment[_SPAN, lane], before[lane], here[lane], rate[lane]
                rate[lane] = (new - old) / span if span > 0 else kept
                before[lane] = new if span > 0 else old
            for lane in range(lanes):
                segment[_RATE + axis, lane] = rate[lane]
    for lane in range(lanes):
        rate, announced = yaw[TURN, lane], last[KNOT_TIME, lane]
        onward[_START, lane], onward[_SPAN, lane], onward[_RATE + 3, lane] = announced, math.inf, 0
        turn[_RATE + 3, lane] = f32(0) if announced > 0 else rate
        turn[_SPAN, lane] = f32(_BLIND_TURN) / (abs(rate) + f32(1e-9))


@inline
def _locate(segments: F32, yaw: F32, offsets: F32, time: F32, pose: F32) -> None:
    pose[:] = 0
    for index in range(len(segments)):
        segment = segments[index]
        for lane in range(len(time)):
            pose[4, lane] = clip(time[lane] - segment[_START, lane], f32(0), segment[_SPAN, lane])
        for axis in range(4):
            for lane in range(len(time)):
                pose[axis, lane] += pose[4, lane] * segment[_RATE + axis, lane]
    for lane in range(len(time)):
        cos, sin = cos_sin(pose[3, lane])
        pose[3, lane], pose[4, lane] = rotate(cos, sin, yaw[COS, lane], yaw[SIN, lane])
    for lane in range(len(time)):
        x, y = rotate(
            offsets[0, lane], offsets[1, lane], pose[FACING, lane], pose[FACING + 1, lane]
        )
        pose[0, lane] += x
        pose[1, lane] += y
        pose[2, lane] += offsets[2, lane]


@kernel
def _forecast(
    segments: F32, yaw: F32, offsets: F32, now: F32, ahead: F32, time: F32, poses: F32
) -> None:
    for index in range(len(ahead)):
        for lane in range(len(now)):
            time[lane] = now[lane] + ahead[index, lane]
        _locate(segments, yaw, offsets, time, poses[index])


class Forecast:
    def __init__(self, offsets: F32, ahead: F32, knots: int) -> None:
        """Offsets are (xyz, lane); `ahead` is (time, lane), s. Only `knots` knots are read."""
        lanes = offsets.shape[1]
        self._offsets, self._ahead = offsets, ahead
        self._segments, self._last = zeros(knots + 2, _RATE + 4, lanes), zeros(5, lanes)
        self._time, self._poses = zeros(lanes), zeros(len(ahead), 5, lanes)

    def __call__(self, inbox: Inbox, now: F32) -> F32:
        """Poses (time, 5, lane) at `ahead` past `now`, which counts from the message's sending."""
        yaw, segments = inbox.yaw, self._segments
        _cut(inbox.states, yaw, inbox.route, segments, self._last)
        _forecast(segments, yaw, self._offsets, now, self._ahead, self._time, self._poses)
        return self._poses
