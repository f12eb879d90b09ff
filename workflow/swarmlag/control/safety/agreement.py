"""What the filter works out before take-off, from the formation, the vehicle and the airspace."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from swarmlag.control.safety.heights import passing_heights
from swarmlag.kernel import F32, F64
from swarmlag.settings.control import Safety
from swarmlag.sim.protocol import Briefing
from swarmlag.world.downwash import WAKE_DEPTH, WAKE_RADIUS
from swarmlag.world.formation import closest_pair
from swarmlag.world.geometry import X, Y, Z
from swarmlag.world.vehicles.base import UNLIMITED

TRUSTED = 0.5  # s: an older message says little of where exactly a peer is now
CLIMB = 0.6  # share of the top speed that a change of height may take
_SINK = 0.15  # share of it at which a follower comes back to its slot's height
_SIGMAS = 3  # standard deviations of noise and gust that a distance allows for
_SIGMAS_UP = 2  # and a height above a neighbour, which has the wake's depth to spare
_TIGHTEST = 0.8  # share of a pair's distance in the formation that the barrier may fill
_CROWD = 0.5  # and that old messages may widen it to
_LEVEL_GAP = 1.15  # between passing heights, in heights of the barrier
_FLAT = 0.1  # slots within this share of the barrier's height are a level formation
_SAFELY_APART = 2  # times the distance to keep: such slots are trusted to stay apart
_QUICKEST = 0.5  # s in which the room to a neighbour may be used up


class Limits(NamedTuple):
    """What is the same for every follower."""

    dt: float
    v_max: float
    a_max: float
    lag: float  # s until a command takes effect
    reaction: float  # s in which a gap may be used up
    drift: float  # m/s at which a neighbour may stray from its course
    jostle: float  # m/s at which gusts alone may make a pair close in
    leader_speed: float
    release: float  # m a step, by which a passing height is given up
    timeout: float  # s of silence after which followers hold
    ground: float
    lowest: float  # m: the floor, with room for the error in height
    highest: float


class Follower(NamedTuple):
    """A row for each constant of a follower."""

    distance: F32  # m that it keeps from a neighbour at its own height
    height: F32  # and from one directly above or below
    passing: F32  # m within which it would rather pass at another height
    allowance: F32  # m of that which are for noise, and so do not alarm a steady pair
    patience: F32  # s of age past which it does not swerve for a fellow follower
    widest: F32  # m to which old messages may raise `distance`
    slot_z: F32
    way: F32  # 1 if it passes neighbours above them, -1 below


class Pair(NamedTuple):
    """A row for each constant of a follower and one of its peers."""

    forward: F32  # m from the peer's slot to the follower's
    left: F32
    apart: F32  # the horizontal length of that
    slack: F32  # m by which the slots are outside the barrier
    clearance: F32  # m from its slot's height at which the follower passes this peer
    notice: F32  # s that it takes to get there
    exposed: F32  # s: with older messages, a corner of the leader's could close the gap unseen


def limits_of(safety: Safety, timeout: float, briefing: Briefing) -> Limits:
    vehicle, airspace = briefing.vehicle, briefing.airspace
    unsure = _SIGMAS * (vehicle.noise_up + vehicle.gust * vehicle.response)
    return Limits(
        dt=briefing.dt,
        v_max=vehicle.v_max,
        a_max=vehicle.a_max or UNLIMITED,
        lag=vehicle.response,
        reaction=max(_QUICKEST, vehicle.response, 2 * briefing.dt),
        drift=safety.drift * vehicle.v_max,
        jostle=_SIGMAS * math.sqrt(2) * vehicle.gust,
        leader_speed=briefing.leader_speed,
        release=min(_SINK * vehicle.v_max, vehicle.descent) * briefing.dt,
        timeout=timeout,
        ground=airspace.ground,
        lowest=airspace.floor + unsure + (safety.distance or 0) / 2,
        highest=airspace.ceiling - unsure - (safety.distance or 0) / 2,
    )


def _barrier(safety: Safety, briefing: Briefing, formation: F64) -> tuple[float, float]:
    """Its radius and half its height. Both leave every pair of slots outside it."""
    vehicle, spacing, wanted = briefing.vehicle, closest_pair(formation), safety.distance or 0
    blown = vehicle.gust * (vehicle.response + briefing.dt)
    radius = wanted + _SIGMAS * (vehicle.noise_apart + blown)
    radius = min(radius, (wanted + spacing) / 2, _TIGHTEST * spacing)
    height = max(wanted, WAKE_DEPTH * vehicle.span) + _SIGMAS_UP * (vehicle.noise_apart_up + blown)
    x, y, z = (formation[:, None] - formation).T
    spare = 1 - (x**2 + y**2) * (_TIGHTEST / radius) ** 2
    above = (spare > 1e-6) & (z > 0)
    most = (_TIGHTEST * z[above] / np.sqrt(spare[above])).min(initial=np.inf)
    return radius, min(height, most)


def passing_gap(safety: Safety, briefing: Briefing, formation: F64) -> float:
    """The height by which one UAV passes another, m; 0 unless the formation is level."""
    height = _barrier(safety, briefing, formation)[1]
    level = safety.height and np.ptp(formation[:, Z]) < _FLAT * height
    return _LEVEL_GAP * height if level else 0.0


def plan(safety: Safety, limits: Limits, briefing: Briefing, formation: F64) -> tuple[F64, F64]:
    """For one formation: `Follower` as (row, follower), and `Pair` as (peer, row, follower)."""
    vehicle, uavs, peers = briefing.vehicle, briefing.uavs, briefing.peers.T
    radius, height = _barrier(safety, briefing, formation)
    gap, (low, high) = passing_gap(safety, briefing, formation), briefing.airspace.cruise
    room = np.array([limits.highest - high, low - limits.lowest])
    # In a formation that is hardly wider than a wake, any change of height leads through one, and
    # a swerve on an old message leads into a third UAV.
    wake = WAKE_RADIUS * vehicle.span
    roomy = closest_pair(formation) >= _SAFELY_APART * wake
    way, clearance = passing_heights(formation, *(room / gap if gap and roomy else (0, 0)))
    clearance = gap * clearance[uavs, peers]
    rate = np.minimum(np.where(way[uavs] > 0, vehicle.climb, vehicle.descent), CLIMB * limits.v_max)
    notice = np.maximum(clearance / rate, np.sqrt(2 * clearance / limits.a_max)) + limits.lag
    between = formation[uavs] - formation[peers]
    slack = np.linalg.norm(between * [1, 1, radius / height], axis=-1) - radius
    forward, left = between[..., X], between[..., Y]
    apart, wanted = np.hypot(forward, left), safety.distance or 0
    exposed = (apart - wanted) / limits.leader_speed - limits.lag / 2
    exposed[apart >= _SAFELY_APART * wanted] = np.inf
    widest = max(radius, _CROWD * closest_pair(formation))
    passing, patience = max(radius, wake), np.inf if roomy else TRUSTED
    rows = (
        radius,
        height,
        passing,
        passing - min(max(wanted, wake), passing),
        patience,
        widest,
        formation[uavs, Z],
        way[uavs],
    )
    follower = Follower(*np.broadcast_arrays(*rows))
    pair = Pair._make((forward, left, apart, slack, clearance, notice, exposed))
    return np.array(follower), np.stack(pair, axis=1)
