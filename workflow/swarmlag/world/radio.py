"""Carries every UAV's messages over a link into the followers' inboxes."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from swarmlag.kernel import (
    F32,
    I32,
    aligned,
    bind,
    f32,
    i32,
    inline,
    kernel,
    lanes_of,
    padded,
    zeros,
)
from swarmlag.world.batch import Batch
from swarmlag.world.coverage import Coverage
from swarmlag.world.fleet import Fleet
from swarmlag.world.history import fetch, keep, ring_of
from swarmlag.world.inbox import LEADER, Inbox, Listening
from swarmlag.world.leader_messages import LeaderMessages
from swarmlag.world.links import LINKS
from swarmlag.world.links.base import NOTHING, Link, Links
from swarmlag.world.scenario import Scenario
from swarmlag.world.timing import steps_covering

PERFECT = "perfect"  # no delay, loss or error, whatever the study's link


@kernel
def _broadcast(leader_pos: F32, leader_vel: F32, pos: F32, vel: F32, sent: F32, step: int) -> None:
    """Keep this step's states in the ring `sent`."""
    runs, slots = leader_pos.shape[1], len(sent) - 1
    for slot in range(step % slots, len(sent), slots):
        keep(leader_pos, leader_vel, sent[slot, :runs])
        keep(pos, vel, sent[slot, runs:])


@inline
def replaces(new_age: float, held_age: float, freshest: bool) -> bool:
    """Whether an arriving message takes the place of the one that is held."""
    return (new_age <= held_age) | (not freshest)


@kernel
def _receive(
    freshest: bool,
    between: bool,
    dt: float,
    sent: F32,
    sources: I32,
    skew: F32,
    held: F32,
    places: I32,
    shares: F32,
    pos: F32,
    vel: F32,
    ages: F32,
    silence: F32,
    step: int,
    arriving: F32,
    waited: F32,
) -> None:
    """Eq. 9. `arriving` and `held` are ages in steps; `places` and `shares` are scratch."""
    slots, stride, width = i32(len(sent) - 1), i32(sent[0].size), i32(sent[0, 0].size)
    now, dt = i32(step % slots), f32(dt)
    for lane in lanes_of(silence):
        silence[lane] = waited[lane] * dt if arriving[LEADER, lane] >= 0 else silence[lane] + dt
    for peer in range(len(arriving)):
        for lane in lanes_of(silence):
            new, old = arriving[peer, lane], held[peer, lane] + f32(1)
            taken, whole = (new >= 0) & replaces(new, old, freshest), np.ceil(new)
            held[peer, lane] = age = new if taken else old
            ages[peer, lane] = age * dt + skew[peer, lane] if len(skew) else age * dt
            slot = i32(now - i32(whole)) if taken else now
            slot = i32(slot + slots) if slot < 0 else slot
            places[lane] = i32(i32(slot * stride) + i32(sources[peer, lane] * width))
            shares[lane] = whole - new if taken else f32(NOTHING)
        velocity = vel[peer] if len(vel) else pos[peer]  # if not sent, it is not written
        fetch(sent, places, shares, between, pos[peer], velocity)


def _skew(links: Links) -> F32:
    """Each receiver's clock less its sender's, s. No rows if the clocks agree."""
    study, batch = links.scenario.study, links.batch
    if not study.link.clock_error:
        return zeros(0, links.sources.shape[1])
    clocks = batch.normal(study.seed, "clock", np.arange(batch.n_uavs)).ravel()
    return aligned(study.link.clock_error * (clocks[len(batch) :] - clocks[links.sources]), f32)


class Radio:
    """Before step 0, every UAV sent its first position, at rest."""

    def __init__(
        self, scenario: Scenario, batch: Batch, fleet: Fleet, listening: Listening, model: str
    ) -> None:
        study, runs, lanes = scenario.study, len(batch), fleet.pos.shape[1]
        if perfect := model == PERFECT:
            batch, model = replace(batch, delay=np.zeros(runs)), "constant"
        self.inbox = inbox = Inbox(batch.n_uavs, lanes, listening)
        links = Links(scenario, batch, fleet, listening)
        self.link: Link = import_module(LINKS[model].module).build(links)
        patchy = not perfect and (study.link.range or study.link.outages)
        self._coverage = Coverage(links, self.link.longest.max()) if patchy else None
        between = not LINKS[model].floors

        first = np.minimum(steps_covering(batch.delay, study.dt), self.link.longest)
        held = links.per_link(first)
        self.held: F32 = held[LEADER]  # (lane,): true age in steps of the leader's message
        skew = zeros(0, lanes) if perfect else _skew(links)
        senders = runs * (batch.n_uavs if listening.peers else 1)
        start = np.hstack([fleet.leader.pos, fleet.own.pos])[:, :senders]
        sent = ring_of(self.link.longest.max() + 2, start, listening.velocity)
        inbox.pos[:] = start.take(links.sources, axis=1).swapaxes(0, 1)

        places, shares = zeros(padded(lanes), dtype=i32), zeros(padded(lanes))
        shares[:] = NOTHING
        rules, leader, own = (listening.freshest, between, study.dt), fleet.leader, fleet.own
        kept = sent, links.sources, skew, held, places, shares
        self._broadcast = bind(_broadcast, leader.pos, leader.vel, own.pos, own.vel, sent)
        received = inbox.pos, inbox.vel, inbox.age, inbox.silence
        self._receive = bind(_receive, *rules, *kept, *received)
        self._leader = LeaderMessages(scenario, listening, between, self.held, inbox)

    def exchange(self, step: int) -> Inbox:
        """Send this step's messages and deliver those that arrive."""
        self._broadcast(step)
        arriving = self.link.deliver(step)
        if self._coverage is not None:
            arriving = self._coverage.heard(step, arriving)
        self._receive(step, arriving, self.link.waited)
        self._leader.hear(step)
        return self.inbox
