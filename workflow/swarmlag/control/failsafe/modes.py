"""Each follower's mode, and the velocity that it asks for in place of its controller's."""

import math
from typing import NamedTuple

import numpy as np

from swarmlag.control.failsafe.detour import Aisle, waypoint
from swarmlag.control.forecast import trusted_age
from swarmlag.kernel import F32, F64, I32, clear, f32, inline, kernel, lanes_of, rows
from swarmlag.world.geometry import X, Y, Z, clip, norm, rotate
from swarmlag.world.inbox import LEADER

FOLLOWING, REJOINING, HOLDING, RETURNING, LANDING = range(5)  # the last two are for good
_BACK = 0.3  # spacings from its slot, or from home, within which a follower is back
TOUCHDOWN = 0.5  # m/s: the least rate of descent to real ground, whose height is never exact
_AIRBORNE = 0.5  # m above the ground


class Rules(NamedTuple):
    """What is the same for every follower."""

    dt: float
    timeout: float  # s of the leader's silence after which the action starts
    notice: float  # s of everyone's silence after which a follower steps out of their level
    action: float  # the mode that it then takes
    gain: float  # 1/s
    lag: float  # s
    a_max: float
    v_max: float
    climb: float
    descent: float
    homeward: float  # m/s
    ground: float  # m; -inf if the mission has none
    level_ground: float  # m at which it lands on such a mission


class Step(NamedTuple):
    """A row for each constant of a follower's step out of the formation's level."""

    rise: F32  # m; negative for a step down, 0 for none
    seconds: F32


class State(NamedTuple):
    mode: F32
    quiet: F32  # s for which it has heard nobody
    newest: F32  # age of the freshest message from another follower, at the last step
    stepping: F32  # s since it began to step out
    home_x: F32
    home_y: F32
    home_z: F32


class Orders(NamedTuple):
    """What replaces the command. Each of the last four is 1 where it applies, else 0."""

    x: F32
    y: F32
    z: F32
    guarded_level: F32  # x and y replace the controller's, under the safety filter
    guarded_height: F32
    level: F32  # they replace the filter's too, which has only stale messages to go by
    height: F32


@inline
def _untroubled(silence: F32, rules: Rules, state: State, lane: int) -> bool:
    heard = (silence[lane] <= rules.timeout) & (state.quiet[lane] <= rules.notice)
    return heard & (state.mode[lane] == FOLLOWING)


@inline
def _listen(ages: F32, silence: F32, rules: Rules, state: State, newest: F32) -> bool:
    """Count how long no news has come from anyone. Says if any follower may need orders."""
    newest[:], dt, troubled = np.inf, rules.dt, 0
    for peer in range(LEADER + 1, len(ages)):
        for lane in lanes_of(silence):
            newest[lane] = min(newest[lane], ages[peer, lane])
    for lane in lanes_of(silence):
        news = (newest[lane] < state.newest[lane] + dt / 2) | (silence[lane] < f32(dt))
        state.quiet[lane] = f32(0) if news else state.quiet[lane] + f32(dt)
        state.newest[lane], calm = newest[lane], _untroubled(silence, rules, state, lane)
        state.stepping[lane] = f32(0) if calm else state.stepping[lane]
        troubled += not calm
    return troubled > 0


@inline
def _speed(distance: float, rules: Rules) -> float:
    """From which the vehicle can still brake gently."""
    return min(rules.gain * distance, math.sqrt(rules.a_max * distance))


@inline
def _towards(x: float, y: float, top: float, rules: Rules) -> tuple[float, float]:
    distance = math.hypot(x, y) + 1e-9
    scale = min(_speed(distance, rules), top) / distance
    return x * scale, y * scale


@inline
def _to_height(gap: float, rules: Rules) -> float:
    return clip(math.copysign(_speed(abs(gap), rules), gap), -rules.descent, rules.climb)


@inline
def _rejoin(
    own: tuple[F32, F32],
    leader: tuple[F32, F32, F32, F32],
    slots: F32,
    uav: int,
    aisle: Aisle,
    lane: int,
    rules: Rules,
    orders: Orders,
) -> bool:
    """Order a detour where one is needed. Returns whether the follower is back."""
    (pos, vel), (was, went, age, facing), lag = own, leader, rules.lag
    vx, vy, cos, sin = went[X, lane], went[Y, lane], facing[X, lane], facing[Y, lane]
    east = pos[X, lane] + lag * vel[X, lane] - was[X, lane] - (age[lane] + lag) * vx
    north = pos[Y, lane] + lag * vel[Y, lane] - was[Y, lane] - (age[lane] + lag) * vy
    x, y = rotate(f32(east), f32(north), cos, -sin)
    needed, to_x, to_y = waypoint(x, y, slots, uav, aisle, lane)
    if needed:
        forward, left = _towards(
            to_x - x, to_y - y, max(rules.v_max - math.hypot(vx, vy), 0), rules
        )
        east, north = rotate(f32(forward), f32(left), cos, sin)
        orders.x[lane], orders.y[lane], orders.guarded_level[lane] = vx + east, vy + north, 1
    return not needed and norm(to_x - x, to_y - y, f32(0)) < _BACK * aisle.spacing[lane]


@inline
def _step_out(z: float, slot_z: float, rising: float, rise: float, rules: Rules) -> float:
    """The rate of climb. A follower that the filter has lifted stays on that side."""
    side = z - slot_z if abs(z - slot_z) > abs(rise) / 2 else rise
    return rising + _to_height(slot_z + math.copysign(max(abs(rise), abs(side)), side) - z, rules)


@inline
def _descend(z: float, home_z: float, rules: Rules) -> float:
    if rules.ground > -math.inf:
        return min(_to_height(rules.ground - z, rules), -min(TOUCHDOWN, rules.descent))
    if rules.action == RETURNING:
        return _to_height(home_z - z, rules)
    return min(_to_height(rules.level_ground - z, rules), 0.0)


@kernel
def decide(
    formations: F32,
    uavs: I32,
    aisles: F32,
    steps: F32,
    states: F32,
    orders_: F32,
    rules_: F64,
    pos: F32,
    vel: F32,
    positions: F32,
    went: F32,
    ages: F32,
    facing: F32,
    silence: F32,
) -> bool:
    """Fill in the `Orders`, and return whether there are any.

    `formations` are the slots as (run, xyz, uav), and `uavs` says which of them each lane is.
    """
    aisle, step, rules = rows(Aisle, aisles), rows(Step, steps), rows(Rules, rules_)
    state, orders = rows(State, states), rows(Orders, orders_)
    own, was = (pos, vel), positions[LEADER]
    if not _listen(ages, silence, rules, state, orders.x):
        return False
    clear(orders_)
    for lane in range(len(silence)):
        if _untroubled(silence, rules, state, lane):
            continue
        silent, cut_off = silence[lane] > rules.timeout, state.quiet[lane] > rules.notice
        mode = state.mode[lane]
        if mode < RETURNING:
            mode = rules.action if silent else min(mode, REJOINING)
        slots, age = formations[lane % len(formations)], ages[LEADER]
        if mode == REJOINING and _rejoin(
            own, (was, went, age, facing), slots, uavs[lane], aisle, lane, rules, orders
        ):
            mode = FOLLOWING
        if mode >= HOLDING:
            orders.guarded_level[lane] = orders.guarded_height[lane] = 1
            orders.level[lane] = orders.height[lane] = cut_off

        z = pos[Z, lane] + rules.lag * vel[Z, lane]
        leaving = (cut_off and len(ages) > 1) or mode == RETURNING
        state.stepping[lane] = state.stepping[lane] + rules.dt if leaving else 0
        aloft = pos[Z, lane] > rules.ground + _AIRBORNE
        if mode == LANDING:
            orders.z[lane], orders.height[lane] = _descend(z, state.home_z[lane], rules), 1
        elif leaving and aloft and state.stepping[lane] <= step.seconds[lane]:
            flown = trusted_age(age[lane], silence[lane], f32(rules.timeout))
            slot_z = was[Z, lane] + went[Z, lane] * flown + slots[Z, uavs[lane]]
            rising = 0.0 if silent else went[Z, lane]
            rate = _step_out(z, slot_z + rules.lag * rising, rising, step.rise[lane], rules)
            orders.z[lane], orders.height[lane] = rate, 1
        elif mode == RETURNING:
            x = state.home_x[lane] - pos[X, lane] - rules.lag * vel[X, lane]
            y = state.home_y[lane] - pos[Y, lane] - rules.lag * vel[Y, lane]
            orders.x[lane], orders.y[lane] = _towards(x, y, rules.homeward, rules)
            mode = LANDING if math.hypot(x, y) < _BACK * aisle.spacing[lane] else mode
        state.mode[lane] = mode
    return True


@kernel
def obey(orders_: F32, guarded: bool, wish: F32) -> None:
    """Put the orders that go under the filter, or those that go over it, into `wish`."""
    orders = rows(Orders, orders_)
    level = orders.guarded_level if guarded else orders.level
    height = orders.guarded_height if guarded else orders.height
    for lane in lanes_of(level):
        if level[lane]:
            wish[X, lane], wish[Y, lane] = orders.x[lane], orders.y[lane]
        if height[lane]:
            wish[Z, lane] = orders.z[lane]
