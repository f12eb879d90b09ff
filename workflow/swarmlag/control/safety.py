"""A filter that keeps any controller's commands clear of extrapolated neighbours.

It has two layers; docs/controllers.md states what each guarantees.

- Levels: a follower that may soon be horizontally close to a peer flies to its own height.
- A control barrier function: the speed towards each peer is limited by the room left to brake.

Both use a margin that grows with the age of the peer's message.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from swarmlag.control.levels import assign_levels
from swarmlag.kernel import F32, f32, inline, kernel, zeros
from swarmlag.sim.protocol import Briefing, Controller
from swarmlag.world.formation import closest_pair
from swarmlag.world.geometry import clip, norm, saturate
from swarmlag.world.inbox import VEL, Inbox, Own

if TYPE_CHECKING:
    from swarmlag.study import Study

import os
E=lambda k,v: float(os.environ.get(k,v))
_LEVEL_GAP = E("GAP",1.15)  # between levels, in safe distances
_CLIMB = E("CLIMB",0.7)  # share of the top speed used to change level
_WARNING = E("WARN",1.0)  # s that a follower looks ahead, on top of the time it needs to reach its level
_CROWD = E("CROWD",0.7)  # the barrier's radius stops at this share of the formation's spacing
_SIDESTEP = E("SIDE",0.3)  # to the right, per unit of correction: it breaks head-on deadlocks
_TRUSTED = 0.5  # s for which a peer's climb relative to the leader is extrapolated
_REACT = E("REACT",0.5)
_SWEEPS = 2
_DISTANCE, _WIDEST, _LEVEL, _HORIZON = range(4)  # rows of a follower's constants
_MARGIN = 3  # row of a peer, after the vector from it to the follower


@inline
def _extrapolate(own: F32, states: F32, ages: F32, lag: float, drift: float, peers: F32) -> None:
    """Each peer by dead reckoning, to the moment at which a new command takes effect."""
    for peer in range(len(states)):
        state, age, away = states[peer], ages[peer], peers[peer]
        for axis in range(2):
            for lane in range(len(age)):
                there = state[axis, lane] + state[VEL + axis, lane] * (age[lane] + lag)
                away[axis, lane] = own[axis, lane] + own[VEL + axis, lane] * lag - there
        for lane in range(len(age)):
            brief = min(age[lane], f32(_TRUSTED))
            climb = state[VEL + 2, lane] * (brief + lag)
            climb += states[0, VEL + 2, lane] * (age[lane] - brief)
            away[2, lane] = own[2, lane] + own[VEL + 2, lane] * lag - state[2, lane] - climb
        for lane in range(len(age)):
            away[_MARGIN, lane] = drift * (max(age[lane], f32(0)) + lag)


@inline
def _assess(wish: F32, states: F32, peers: F32, constants: F32, risk: F32) -> None:
    """0 if no peer can come horizontally close before the follower is on its level, up to 1."""
    risk[:] = 0
    for peer in range(len(states)):
        state, away = states[peer], peers[peer]
        for lane in range(len(risk)):
            x, y, distance = away[0, lane], away[1, lane], constants[_DISTANCE, lane]
            vx, vy = wish[0, lane] - state[VEL, lane], wish[1, lane] - state[VEL + 1, lane]
            when = -(x * vx + y * vy) / (vx * vx + vy * vy + f32(1e-6))
            when = clip(when, f32(0), constants[_HORIZON, lane])
            room = norm(x + when * vx, y + when * vy, f32(0)) - away[_MARGIN, lane] - distance
            danger, worst = f32(1) - f32(4) * room / distance, risk[lane]
            risk[lane] = danger if danger > worst else worst


@inline
def _take_level(
    own: F32, leader: F32, age: F32, quiet: F32, constants: F32, risk: F32, limits: F32, wish: F32
) -> None:
    v_max, lag, a_max, timeout, reaction = limits[0], limits[1], limits[2], limits[3], limits[4]
    for lane in range(len(risk)):
        overdue = max(quiet[lane] - timeout, f32(0))
        base = leader[2, lane] + leader[VEL + 2, lane] * (age[lane] - overdue)
        rising = f32(0) if overdue > 0 else leader[VEL + 2, lane]
        gap = base + constants[_LEVEL, lane] - own[2, lane] + lag * (rising - own[VEL + 2, lane])
        most = min(f32(_CLIMB) * v_max, math.sqrt(a_max * abs(gap)))
        climb = clip(rising + clip(gap / reaction, -most, most), -v_max, v_max)
        z = wish[2, lane] + min(risk[lane], f32(1)) * (climb - wish[2, lane])
        left = math.sqrt(max(v_max * v_max - z * z, f32(1e-6)))
        wish[0, lane], wish[1, lane], _ = saturate(wish[0, lane], wish[1, lane], f32(0), left)
        wish[2, lane] = z


@inline
def _keep_off(state: F32, away: F32, constants: F32, limits: F32, wish: F32) -> None:
    """Project the wish onto one peer's constraint.

    The barrier is an ellipsoid: the margin widens it but does not heighten it.
    """
    a_max, reaction = limits[2], limits[4]
    for lane in range(wish.shape[1]):
        distance = constants[_DISTANCE, lane]
        radius = min(distance + away[_MARGIN, lane], constants[_WIDEST, lane])
        stretch = radius / distance
        x, y, z = away[0, lane], away[1, lane], away[2, lane] * stretch
        length = norm(x, y, z) + f32(1e-6)
        room, z = length - radius, z * stretch
        closing = min(room / reaction, math.sqrt(a_max * max(room, f32(0))))
        vx, vy = wish[0, lane] - state[VEL, lane], wish[1, lane] - state[VEL + 1, lane]
        opening = x * vx + y * vy + z * (wish[2, lane] - state[VEL + 2, lane])
        push = max(-closing * length - opening, f32(0)) / (x * x + y * y + z * z + f32(1e-12))
        wish[0, lane] += push * (x - f32(_SIDESTEP) * y)
        wish[1, lane] += push * (y + f32(_SIDESTEP) * x)
        wish[2, lane] += push * z


@inline
def _limit(wish: F32, v_max: float, out: F32) -> None:
    for lane in range(wish.shape[1]):
        out[0, lane], out[1, lane], out[2, lane] = wish[0, lane], wish[1, lane], wish[2, lane]
    for lane in range(wish.shape[1]):
        out[0, lane], out[1, lane], out[2, lane] = saturate(
            out[0, lane], out[1, lane], out[2, lane], v_max
        )


@kernel
def _filter(
    wish: F32,
    own: F32,
    states: F32,
    ages: F32,
    quiet: F32,
    constants: F32,
    limits: F32,
    height: bool,
    peers: F32,
    risk: F32,
    out: F32,
) -> None:
    _limit(wish, limits[0], out)
    _extrapolate(own, states, ages, limits[1], limits[5], peers)
    if height:
        _assess(out, states, peers, constants, risk)
        _take_level(own, states[0], ages[0], quiet, constants, risk, limits, out)
    for _ in range(_SWEEPS):
        for peer in range(len(states) - 1, -1, -1):  # the leader last: it never gives way
            _keep_off(states[peer], peers[peer], constants, limits, out)
        _limit(out, limits[0], out)


def _constants(study: Study, briefing: Briefing, formation: np.ndarray) -> np.ndarray:
    """The rows _DISTANCE to _HORIZON for each follower of one formation."""
    vehicle, spacing = briefing.vehicle, closest_pair(formation)
    allowance = 4 * (vehicle.position_noise + vehicle.gust * (vehicle.lag + briefing.dt))
    distance = min(study.safety.distance + allowance, 0.8 * spacing)
    level = assign_levels(formation, _LEVEL_GAP * distance)[briefing.uavs]
    climb = np.abs(level - formation[briefing.uavs, 2])
    seconds = climb / (_CLIMB * vehicle.v_max) + 2 * np.sqrt(climb / (vehicle.a_max or np.inf))
    horizon = seconds + 2 * vehicle.lag + _WARNING
    return np.array(np.broadcast_arrays(distance, max(distance, _CROWD * spacing), level, horizon))


class Filter:
    def __init__(self, study: Study, briefing: Briefing, controller: Controller) -> None:
        vehicle, lanes = briefing.vehicle, briefing.lanes
        formations, of_run = np.unique(briefing.formation.T, axis=0, return_inverse=True)
        constants = np.array([_constants(study, briefing, formation) for formation in formations])
        by_lane = constants[of_run.ravel()].transpose(1, 2, 0).reshape(4, lanes)
        reaction = max(_REACT, vehicle.lag, 2 * briefing.dt)
        drift = study.safety.drift * briefing.leader_speed
        a_max, timeout = vehicle.a_max or 1e9, study.follow.timeout
        limits = np.array([vehicle.v_max, vehicle.lag, a_max, timeout, reaction, drift], np.float32)
        self._settings = (np.ascontiguousarray(by_lane, np.float32), limits, study.safety.height)
        peers = zeros(briefing.formation.shape[1] - 1, 4, lanes)
        self._controller, self._buffers = controller, (peers, zeros(lanes), zeros(3, lanes))

    def command(self, own: Own, inbox: Inbox) -> F32:
        wish = self._controller.command(own, inbox)
        messages = (inbox.states, inbox.ages, inbox.quiet)
        _filter(wish, own.lanes, *messages, *self._settings, *self._buffers)
        return self._buffers[-1]
