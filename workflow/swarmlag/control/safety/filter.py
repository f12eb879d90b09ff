"""Wraps a controller, and keeps its commands clear of neighbours and inside the airspace.

docs/safety.md says what it guarantees. A formation that keeps its shape is left alone.
"""

import numpy as np

from swarmlag.control.safety.agreement import Follower, Limits, Pair, limits_of, plan
from swarmlag.control.safety.barrier import Bound, bound_by, keep_off
from swarmlag.control.safety.neighbours import Seen, Trend, follow_trend, see
from swarmlag.control.safety.vertical import (
    Height,
    climb,
    find_slot,
    keep_inside,
    pass_follower,
    pass_in_doubt,
    pass_leader,
)
from swarmlag.kernel import F32, f32, kernel, rows, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing, Controller
from swarmlag.world.geometry import at, put, saturate
from swarmlag.world.inbox import LEADER, Inbox, Own

_SWEEPS = 3  # over the neighbours' bounds, at most


@kernel
def _hide_lift(
    own: tuple[F32, F32],
    heard: tuple[F32, F32, F32],
    silence: F32,
    followers: F32,
    limits: Limits,
    heights: F32,
    shown: tuple[F32, F32],
) -> None:
    """Show a lifted follower's controller its slot's height, or it would fight the filter."""
    height, (was, went, ages) = rows(Height, heights), heard
    leader = (was[LEADER], went[LEADER], ages[LEADER])
    find_slot(leader, silence, rows(Follower, followers), limits, height)
    for true, hidden, told in ((own[0], height.slot, shown[0]), (own[1], height.rising, shown[1])):
        for lane in range(len(silence)):
            x, y, z = at(true, lane)
            put(told, lane, (x, y, hidden[lane] if height.lift[lane] > 0 else z))


@kernel
def _filter(
    wish: F32,
    doubt: F32,
    foreseen: tuple[F32, F32],
    own: tuple[F32, F32],
    heard: tuple[F32, F32, F32],
    heading: tuple[F32, F32],
    plans: tuple[F32, F32],
    limits: Limits,
    passes: bool,
    work: tuple[F32, F32],
    trends: F32,
    bounds: F32,
) -> None:
    (was, went, ages), (followers, pairs) = heard, plans
    height, seen, trend = rows(Height, work[0]), rows(Seen, work[1]), rows(Trend, trends)
    follower, lift, v_max = rows(Follower, followers), height.lift, f32(limits.v_max)
    leader = (was[LEADER], went[LEADER], ages[LEADER])
    follow_trend(leader, heading, limits, trend)
    for lane in range(len(lift)):
        put(wish, lane, saturate(*at(wish, lane), v_max))
        lift[lane] -= f32(limits.release)  # coming back slowly costs little, and does not chatter
    for index in range(len(ages)):
        sent = foreseen if index == LEADER else (was[index], went[index])
        peer, pair = (sent[0], sent[1], ages[index]), rows(Pair, pairs[index])
        see(own, peer, leader, trend, pair, limits, seen)
        bound, follows = rows(Bound, bounds[index]), index != LEADER
        bound_by(sent[1], ages[index], seen, follower, trend.change, follows, limits, bound)
        if passes and index == LEADER:
            pass_leader(own, peer, seen, follower, pair, limits, lift)
        elif passes:
            pass_follower(wish, peer, seen, follower, pair, limits, lift)
        if passes and limits.lag > 0:
            pass_in_doubt(doubt, trend.facing, follows, follower, pair, lift)
    if passes:
        climb(own, follower.way, height, limits, wish)
    for _ in range(_SWEEPS):
        moved = False
        for index in range(len(ages) - 1, -1, -1):  # the leader last: it never gives way
            moved |= keep_off(rows(Bound, bounds[index]), ages[index], v_max, wish)
        if not moved:
            break
    if limits.lowest > -np.inf or limits.highest < np.inf:
        keep_inside(own, height, limits, wish)


class Filter:
    def __init__(self, study: Study, briefing: Briefing, controller: Controller) -> None:
        lanes, limits = briefing.lanes, limits_of(study.safety, study.follow.timeout, briefing)
        formations, of_run = np.unique(briefing.formation.T, axis=0, return_inverse=True)
        plans = zip(*(plan(study.safety, limits, briefing, f) for f in formations), strict=True)
        followers, pairs = (
            np.stack(each, axis=-1).astype(np.float32).take(of_run.ravel(), axis=-1)
            for each in plans
        )
        self._plans = (followers.reshape(-1, lanes), pairs.reshape(len(pairs), -1, lanes))
        self._passes = bool(Follower(*followers).way.any())
        self._heights = zeros(len(Height._fields), lanes)
        self._work = (self._heights, zeros(len(Seen._fields), lanes))
        self._trends = zeros(len(Trend._fields), 3, lanes)
        self._bounds = zeros(len(pairs), len(Bound._fields), lanes)
        self._controller, self._limits, self._shown = controller, limits, Own(lanes)

    def command(self, own: Own, inbox: Inbox) -> F32:
        shown, limits, plans = self._shown, self._limits, self._plans
        state, heard = (own.pos, own.vel), (inbox.pos, inbox.vel, inbox.age)
        shown.command[:] = own.command
        told = (shown.pos, shown.vel)
        _hide_lift(state, heard, inbox.silence, plans[0], limits, self._heights, told)
        wish, heading = self._controller.command(shown, inbox), (inbox.facing, inbox.turn)
        work = (self._work, self._trends, self._bounds)
        known = shown.foreseen
        leader = (known.pos, known.vel) if known else (inbox.pos[LEADER], inbox.vel[LEADER])
        _filter(
            wish, shown.doubt, leader, state, heard, heading, plans, limits, self._passes, *work
        )
        return wish
