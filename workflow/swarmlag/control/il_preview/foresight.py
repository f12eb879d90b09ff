"""Where the announced route has the leader now, for the safety filter.

Carried straight on from an old message, the leader would seem to overshoot every corner, and the
filter would climb away from it.
"""

import numpy as np
from numpy.typing import NDArray

from swarmlag.control.forecast import Forecast
from swarmlag.kernel import F32, f32, kernel, zeros
from swarmlag.world.inbox import KNOTS, LEADER, Inbox, Motion

_CHORD = 0.5  # s of route over which the leader's velocity is taken


@kernel
def _foresee(
    poses: F32, was: F32, went: F32, age: F32, by_route: NDArray[np.bool_], pos: F32, vel: F32
) -> None:
    for axis in range(3):
        now, later, sent, speed = poses[0, axis], poses[1, axis], was[axis], went[axis]
        for lane in range(len(age)):
            moving, routed = (later[lane] - now[lane]) * f32(1 / _CHORD), by_route[lane]
            vel[axis, lane] = moving if routed else speed[lane]
            pos[axis, lane] = sent[lane] + (now[lane] - moving * age[lane] if routed else f32(0))


class Foresight:
    def __init__(self, lanes: int) -> None:
        ahead = np.tile(np.array([[0], [_CHORD]], np.float32), lanes)
        self._forecast = Forecast(zeros(3, lanes), ahead, KNOTS)
        self._message = Motion(lanes)

    def __call__(self, inbox: Inbox, by_route: NDArray[np.bool_]) -> Motion:
        """A message of the same age that would lead there in a straight line.

        It is the real one in the lanes that are not to go `by_route`.
        """
        message, age = self._message, inbox.age[LEADER]
        sent = inbox.pos[LEADER], inbox.vel[LEADER], age
        _foresee(self._forecast(inbox, age), *sent, by_route, message.pos, message.vel)
        return message
