"""Followers on the firmware in GUIDED, each stepped by a `Pilot`, behind a flown leader."""

import math
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from swarmlag.api import Message, Pilot
from swarmlag.control.setup import setup_of
from swarmlag.sim.loop import Flight, brief
from swarmlag.world.announcer import Announcer
from swarmlag.world.batch import Batch
from swarmlag.world.course import headings
from swarmlag.world.disturbances import fix_errors
from swarmlag.world.inbox import LEADER
from swarmlag.world.track import Track
from tests.evidence.firmware.copter import TICK, Copter

_WAITING_HEIGHT = 0.3  # m at which followers wait for the leader; the simulator has them at 0
_LATEST = 4  # times the mean delay: no message of the link is older on arrival
_TOUCHING = 0.05  # m above the ground
_SETTLING = 8.0  # s in that hover


class Air:
    """Carries packets with the delays and losses that the simulator draws for the same run."""

    def __init__(self, scenario, setup, batch):
        self._link = Flight(scenario, batch, setup).radio.link
        self._announcer = Announcer(scenario) if setup.listening.preview else None
        self._routes = []  # the leader's, at each tick
        self._peers = brief(scenario, batch, self._link.longest).peers
        self._said = []  # (tick, uav, field): position, velocity, heading and turn rate

    def _packet(self, sender, moment):
        """UAVs send between ticks. Before the start, each sent its first state."""
        first, then = (self._said[max(near(moment), 0)][sender] for near in (math.floor, math.ceil))
        # A route holds for the tick at which it was made, and none is announced before the start.
        if sender == LEADER and self._announcer and moment >= 0:
            tick = math.floor(moment)
            return Message(
                sender, tick * TICK, first[:3], first[3:6], *first[6:], self._routes[tick]
            ).pack()
        state = first + (moment % 1) * (then - first)
        return Message(sender, moment * TICK, state[:3], state[3:6], *state[6:]).pack()

    def exchange(self, tick, states):
        """The packets that reach each follower."""
        self._said.append(states)
        if self._announcer:
            self._routes.append(
                self._announcer.route(
                    states[LEADER, :3], states[LEADER, 3:6], TICK, states[LEADER, 6]
                )
            )
        return [
            [
                self._packet(peer, tick - age)
                for peer, age in zip(peers, ages, strict=False)
                if age >= 0
            ]
            for peers, ages in zip(
                self._peers.tolist(), self._link.deliver(tick).T.tolist(), strict=True
            )
        ]


@dataclass(frozen=True)
class Swarm:
    """What truly happened, at every tick of the leader's flight."""

    track: Track  # the leader's
    pos: np.ndarray  # (tick, follower, xyz)
    errors: np.ndarray  # (tick, follower), m from the slot

    @property
    def peak(self):
        return self.errors.mean(axis=1).max()

    @property
    def closest(self):
        return min(
            pdist(np.vstack(now)).min() for now in zip(self.track.pos, self.pos, strict=True)
        )

    def fault(self, criteria):
        """The first of the study's criteria that the flight misses, if any."""
        cruising = ~(self.track.takeoff | self.track.landing)
        missed = {
            "e_max": self.peak > criteria.e_max,
            "e_worst": self.errors.max() > (criteria.e_worst or 2 * criteria.e_max),
            "d_coll": self.closest < criteria.d_coll,
            "ground": self.pos[cruising, :, 2].min() < _TOUCHING,
        }
        return next((name for name in missed if missed[name]), None)


def fly_swarm(scenario, controller, leader, delay, run, policy=None):
    """The firmware's simulator has a perfect GPS, so the errors of this run's fixes are added."""
    study = scenario.study
    assert study.dt == TICK
    n_uavs, d_sep = study.grid.n_uavs[0], study.grid.d_sep[0]
    heading = headings(scenario.route, leader.believed_vel, TICK, study.mission.turn_rate)
    heading *= study.formation.frame == "heading"
    track = Track(leader.pos, leader.vel, heading, on_ground=True)
    slots = track.slots(scenario.offsets(n_uavs, d_sep))[:, 1:]
    turn = np.diff(heading, prepend=heading[0]) / TICK
    leading = np.column_stack([leader.believed_pos, leader.believed_vel, heading, turn])

    batch = Batch.of(n_uavs, [(d_sep, delay)], range(run, run + 1))
    air, errors = (
        Air(scenario, setup_of(controller, study, policy), batch),
        fix_errors(study, batch),
    )
    swarm = {
        "n_uavs": n_uavs,
        "d_sep": d_sep,
        "max_age": max(study.follow.timeout, _LATEST * delay),
    }
    pilots = [
        Pilot(scenario, controller, uav=uav, policy=policy, **swarm) for uav in range(1, n_uavs)
    ]
    with ExitStack() as stack:
        copters, ground, flown = [stack.enter_context(Copter()) for _ in pilots], [], []
        for copter in copters:
            copter.boot()
            ground.append(copter.pos)
            copter.take_off(_WAITING_HEIGHT, _SETTLING)
        for tick in range(len(leading)):
            flown.append(slots[0] + [copter.pos for copter in copters] - ground)
            states = np.zeros((n_uavs, leading.shape[1]))
            states[LEADER], states[1:, :6] = (
                leading[tick],
                [np.ravel(c.estimate()) for c in copters],
            )
            states[1:, :3] += slots[0]
            states[:, :3] += errors.at(tick * TICK).T if errors else 0
            inboxes = air.exchange(tick, states)
            for pilot, copter, own, packets in zip(
                pilots, copters, states[1:], inboxes, strict=True
            ):
                velocity = pilot.step(tick * TICK, own[:3], own[3:6], packets)
                copter.command(velocity, pilot.acceleration)
                copter.advance()
    return Swarm(track, np.array(flown), np.linalg.norm(flown - slots, axis=-1))
