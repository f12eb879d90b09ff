"""Carries every UAV's messages over a link into the followers' inboxes."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from swarmlag.kernel import F32, I32, f32, i32, inline, kernel
from swarmlag.world.batch import Batch
from swarmlag.world.coverage import Coverage
from swarmlag.world.fleet import Fleet
from swarmlag.world.history import fetch, keep, padded, ring_of
from swarmlag.world.inbox import LEADER, Inbox, Listening
from swarmlag.world.leader_messages import LeaderMessages
from swarmlag.world.links import LINKS
from swarmlag.world.links.base import NOTHING, Link, Links
from swarmlag.world.scenario import Scenario
from swarmlag.world.timing import steps_covering

PERFECT = "perfect"  # no delay, loss or error, whatever the study's link


@kernel
def _broadcast(step: int, leader_pos: F32, leader_vel: F32, pos: F32, vel: F32, sent: F32) -> None:
    """Keep this step's states in the ring `sent`."""
    now, runs = sent[step % len(sent)], leader_pos.shape[1]
    keep(leader_pos, leader_vel, now[:runs])
    keep(pos, vel, now[runs:])


@inline
def replaces(new_age: float, held_age: float, freshest: bool) -> bool:
    """Whether an arriving message takes the place of the one that is held."""
    return (new_age <= held_age) | (not freshest)


@kernel
def _receive(
    step: int,
    arriving: F32,
    waited: F32,
    freshest: bool,
    between: bool,
    sources: I32,
    held: F32,
    lookups: I32,
    shares: F32,
    skew: F32,
    sent: F32,
    dt: float,
    pos: F32,
    vel: F32,
    ages: F32,
    silence: F32,
) -> None:
    """Eq. 9. `arriving` and `held` are ages in steps; `lookups` and `shares` are scratch."""
    slots, stride, size = i32(len(sent)), i32(sent[0].size), i32(sent.size)
    now, dt, lanes, places, later = i32(step % slots), f32(dt), len(silence), lookups[0], lookups[1]
    width = i32(sent[0, 0].size)
    for lane in range(lanes):
        silence[lane] = waited[lane] * dt if arriving[LEADER, lane] >= 0 else silence[lane] + dt
    for peer in range(len(arriving)):
        for lane in range(lanes):
            new, old = arriving[peer, lane], held[peer, lane] + f32(1)
            taken = (new >= 0) & replaces(new, old, freshest)
            held[peer, lane] = age = new if taken else old
            ages[peer, lane] = age * dt
            slot = i32(now - i32(np.ceil(new))) if taken else now
            slot = i32(slot + slots) if slot < 0 else slot
            places[lane] = i32(i32(slot * stride) + i32(sources[peer, lane] * width))
            shares[lane] = np.ceil(new) - new if taken else f32(NOTHING)
        for lane in range(lanes if between else 0):
            then = i32(places[lane] + stride)
            later[lane] = then if then < size else i32(then - size)
        for lane in range(lanes if len(skew) else 0):
            ages[peer, lane] += skew[peer, lane]
        velocity = vel[peer] if len(vel) else pos[peer]  # if not sent, it is not written
        fetch(sent, places, later, shares, between, pos[peer], velocity)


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
        self._leader = LeaderMessages(scenario, listening, between)

        first = np.minimum(steps_covering(batch.delay, study.dt), self.link.longest)
        held = links.per_link(first)
        self.held: F32 = held[LEADER]  # (lane,): true age in steps of the leader's message
        clocks = batch.normal(study.seed, "clock", np.arange(batch.n_uavs)).ravel()
        skew = (0 if perfect else study.link.clock_error) * (clocks[runs:] - clocks[links.sources])
        senders = runs * (batch.n_uavs if listening.peers else 1)
        sent = ring_of(
            self.link.longest.max() + 2,
            np.hstack([fleet.leader.pos, fleet.own.pos])[:, :senders],
            listening.velocity,
        )
        inbox.pos[:] = sent[0, links.sources, 0, :3].swapaxes(1, 2)

        scratch = np.zeros((2, padded(lanes)), np.int32), np.full(padded(lanes), NOTHING, f32)

        # The kernels' arguments, gathered once: a step of a small batch takes microseconds.
        self._sending = fleet.leader.pos, fleet.leader.vel, fleet.own.pos, fleet.own.vel, sent
        self._receiving = (
            *(listening.freshest, between, links.sources, held, *scratch),
            *(
                skew.astype(f32)[: len(skew) * bool(skew.any())],
                sent,
                study.dt,
                inbox.pos,
                inbox.vel,
                inbox.age,
                inbox.silence,
            ),
        )

    def exchange(self, step: int) -> Inbox:
        """Send this step's messages and deliver those that arrive."""
        _broadcast(step, *self._sending)
        arriving = self.link.deliver(step)
        if self._coverage is not None:
            arriving = self._coverage.heard(step, arriving)
        _receive(step, arriving, self.link.waited, *self._receiving)
        self._leader.hear(step, self.held, self.inbox)
        return self.inbox
