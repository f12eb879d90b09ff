"""The paper's expert: an attractive–repulsive potential field (Eq. 10–13, as Eq. 16–17)."""

import math

from swarmlag.control.acceleration import accelerate
from swarmlag.kernel import F32, bind, f32, inline, kernel, lanes_of, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing
from swarmlag.world.geometry import Vector, X, Y, at, dot, minus, plus, put, times, yawed
from swarmlag.world.inbox import LEADER, Inbox, Own


@inline
def _push(own: Vector, peer: Vector, k_rep: float, eps: float) -> Vector:
    away = minus(own, peer)
    squared = dot(away, away)
    return times(f32(k_rep) / (squared * math.sqrt(squared) + f32(eps)), away)


@kernel
def _field(
    offsets: F32, k_att: float, k_rep: float, eps: float, u: F32, pos: F32, peers: F32, facing: F32
) -> None:
    """Eq. 16, on delayed positions as in Eq. 11–12. The leader repels too."""
    for lane in lanes_of(pos):
        own, offset = at(pos, lane), yawed(at(offsets, lane), facing[X, lane], facing[Y, lane])
        pull = times(f32(k_att), plus(minus(at(peers[LEADER], lane), own), offset))
        put(u, lane, plus(pull, _push(own, at(peers[LEADER], lane), k_rep, eps)))
    for index in range(LEADER + 1, len(peers)):
        for lane in lanes_of(pos):
            push = _push(at(pos, lane), at(peers[index], lane), k_rep, eps)
            put(u, lane, plus(at(u, lane), push))


class ArdPf:
    def __init__(self, study: Study, briefing: Briefing, policy: None = None) -> None:
        gains = (study.ardpf.k_att, study.ardpf.k_rep, study.ardpf.epsilon)
        self._u = zeros(3, briefing.lanes)
        self._field = bind(_field, briefing.lane_offsets, *gains, self._u)
        self._accelerate = bind(accelerate, briefing.dt, self._u)

    def acceleration(self, own: Own, inbox: Inbox) -> F32:
        self._field(own.pos, inbox.pos, inbox.facing)
        return self._u

    def command(self, own: Own, inbox: Inbox) -> F32:
        self.acceleration(own, inbox)
        self._accelerate(own.command)
        return self._u


build = ArdPf
