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
from swarmlag.kernel import F32, F64, aligned, bind, f32, kernel, lanes_of, rows, zeros
from swarmlag.settings import Study
from swarmlag.sim.protocol import Briefing, Controller
from swarmlag.world.geometry import at, put, saturate
from swarmlag.world.inbox import LEADER, Advice, Inbox, Own

_SWEEPS = 3  # over the neighbours' bounds, at most


@kernel
def _hide_lift(
    followers: F32,
    limits: F64,
    heights: F32,
    shown_pos: F32,
    shown_vel: F32,
    pos: F32,
    vel: F32,
    was: F32,
    went: F32,
    ages: F32,
    silence: F32,
) -> None:
    """Show a lifted follower's controller its slot's height, or it would fight the filter."""
    height, leader = rows(Height, heights), (was[LEADER], went[LEADER], ages[LEADER])
    find_slot(leader, silence, rows(Follower, followers), rows(Limits, limits), height)
    for lane in lanes_of(silence):
        (x, y, z), (vx, vy, vz), lifted = at(pos, lane), at(vel, lane), height.lift[lane] > 0
        slot, rising = height.slot[lane], height.rising[lane]
        put(shown_pos, lane, (x, y, slot if lifted else z))
        put(shown_vel, lane, (vx, vy, rising if lifted else vz))


@kernel
def _filter(
    followers: F32,
    pairs: F32,
    constants: F64,
    passes: bool,
    heights: F32,
    sightings: F32,
    trends: F32,
    bounds: F32,
    doubt: F32,
    pos: F32,
    vel: F32,
    was: F32,
    went: F32,
    ages: F32,
    facing: F32,
    turn: F32,
    leader_was: F32,
    leader_went: F32,
    wish: F32,
) -> None:
    """`leader_was` and `leader_went` are as the controller foresees them."""
    height, seen, trend = rows(Height, heights), rows(Seen, sightings), rows(Trend, trends)
    follower, limits, own = rows(Follower, followers), rows(Limits, constants), (pos, vel)
    lift, v_max = height.lift, f32(limits.v_max)
    leader = (was[LEADER], went[LEADER], ages[LEADER])
    follow_trend(leader, facing, turn, limits, trend)
    for lane in lanes_of(lift):
        put(wish, lane, saturate(*at(wish, lane), v_max))
        lift[lane] -= f32(limits.release)  # coming back slowly costs little, and does not chatter
    for index in range(len(ages)):
        sent = (leader_was, leader_went) if index == LEADER else (was[index], went[index])
        peer, pair = (sent[0], sent[1], ages[index]), rows(Pair, pairs[index])
        see(own, peer, leader, trend, pair, limits, seen)
        bound, follows = rows(Bound, bounds[index]), index != LEADER
        bound_by(sent[1], ages[index], seen, follower, trend, follows, limits, bound)
        if passes and index == LEADER:
            pass_leader(own, peer, seen, follower, pair, limits, lift)
        elif passes:
            pass_follower(wish, peer, seen, follower, pair, limits, lift)
        if passes and limits.lag > 0:
            pass_in_doubt(doubt, trend, follows, follower, pair, lift)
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
        passes, constants = bool(Follower(*followers).way.any()), np.array(limits, float)
        followers = aligned(followers.reshape(-1, lanes))
        pairs = aligned(pairs.reshape(len(pairs), -1, lanes))
        heights, seen, trend = (zeros(len(each._fields), lanes) for each in (Height, Seen, Trend))
        work = heights, seen, trend, zeros(len(pairs), len(Bound._fields), lanes)
        self._controller, self._shown, self._advice = controller, Own(lanes), Advice(lanes)
        self._shown.advice = self._advice
        shown = self._shown.pos, self._shown.vel
        self._hide_lift = bind(_hide_lift, followers, constants, heights, *shown)
        self._filter = bind(_filter, followers, pairs, constants, passes, *work, self._advice.doubt)

    def command(self, own: Own, inbox: Inbox) -> F32:
        known = own.pos, own.vel, inbox.pos, inbox.vel, inbox.age
        self._shown.command = own.command
        self._hide_lift(*known, inbox.silence)
        wish, told = self._controller.command(self._shown, inbox), self._advice.foreseen
        leader = (told.pos, told.vel) if told else (inbox.pos[LEADER], inbox.vel[LEADER])
        self._filter(*known, inbox.facing, inbox.turn, *leader, wish)
        return wish
