"""What `il_preview` tells the safety filter: its doubt, and where the route has the leader now.

Carried straight on from an old message, the leader would seem to overshoot every corner, and the
filter would climb away from it.
"""

import numpy as np

from swarmlag.control.doubt import ANY_WAY, doubt_drift, doubt_leader
from swarmlag.control.forecast import Pose, locate, mean_velocity
from swarmlag.control.il_preview.handover import STALE
from swarmlag.kernel import F32, aligned, bind, f32, kernel, lanes_of, zeros
from swarmlag.world.geometry import at, minus, plus, put, times
from swarmlag.world.inbox import LEADER, Advice, Inbox, Motion, Own

_CHORD = 0.5  # s of route over which the leader's velocity is taken


@kernel
def _choose(reach: F32, age: F32, ours: F32, doubt: F32) -> None:
    """`doubt` comes as `follow`'s. While that has a share of the command, the smaller counts."""
    for lane in lanes_of(reach):
        smaller = ours[ANY_WAY, lane] < doubt[ANY_WAY, lane]
        if (smaller | (age[lane] > f32(STALE))) & (reach[lane] > 0):
            put(doubt, lane, at(ours, lane))


@kernel
def _foresee(poses: F32, was: F32, went: F32, age: F32, reach: F32, pos: F32, vel: F32) -> None:
    """In place of a stale message, one as old that leads straight to where the route has it."""
    for lane in lanes_of(age):
        moving, sent = mean_velocity(poses, _CHORD, lane), at(was[LEADER], lane)
        routed = plus(sent, minus(at(poses[0], lane), times(age[lane], moving)))
        by_route = (age[lane] > f32(STALE)) & (reach[lane] > 0)
        put(vel, lane, moving if by_route else at(went[LEADER], lane))
        put(pos, lane, routed if by_route else sent)


class Adviser:
    def __init__(self, segments: F32, a_max: float, response: float) -> None:
        """`segments` are those of the controller's forecast."""
        lanes, self._vehicle = segments.shape[-1], (a_max, response)
        self._doubt, self._announced, self._message = zeros(3, lanes), zeros(lanes), Motion(lanes)
        self._poses = zeros(2, len(Pose._fields), lanes)
        ahead = aligned(np.tile([[0], [_CHORD]], lanes), np.float32)
        self._locate = bind(locate, segments, zeros(3, lanes), ahead, self._poses)

    def __call__(
        self, own: Own, inbox: Inbox, reference: Motion, reach: F32, advice: Advice
    ) -> None:
        """`reach` is the seconds of route in the leader's message."""
        age, message = inbox.age[LEADER], self._message
        doubt_drift(own.pos, own.vel, reference.pos, reference.vel, self._doubt)
        _choose(reach, age, self._doubt, advice.doubt)
        doubt_leader(reach, inbox.vel, inbox.age, *self._vehicle, self._announced, advice.doubt)
        self._locate(inbox.facing, age)
        _foresee(self._poses, inbox.pos, inbox.vel, age, reach, message.pos, message.vel)
        advice.foreseen = message
