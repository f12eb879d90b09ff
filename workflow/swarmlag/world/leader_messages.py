"""What only the leader's messages hold: the formation's heading, and the route ahead."""

from typing import NamedTuple

import numpy as np

from swarmlag.kernel import F32, bind, f32, i32, kernel, lanes_of, rows, scattered, u32
from swarmlag.world.announcement import strides
from swarmlag.world.announcer import route_table
from swarmlag.world.geometry import X, Y, cos_sin, rotate
from swarmlag.world.inbox import KNOT_FIELDS, KNOT_TIME, KNOTS, Inbox, Listening
from swarmlag.world.scenario import Scenario


class Yaw(NamedTuple):
    """The formation's heading as the leader sends it at each step."""

    heading: F32  # rad, within ±π
    cos: F32
    sin: F32
    turn: F32  # rad/s


def yaw_table(scenario: Scenario) -> F32:
    """The rows of a `Yaw`."""

    def table() -> F32:
        track = scenario.track
        cos, sin = np.cos(track.heading), np.sin(track.heading)
        return np.array([np.arctan2(sin, cos), cos, sin, track.turn(scenario.study.dt)], f32)

    return scenario.once("yaw", table)


@kernel
def _hear_heading(
    held: F32, between: bool, dt: float, table: F32, heading: F32, facing: F32, turn: F32, step: int
) -> None:
    """`held` is each message's age in steps. One sent `between` steps has turned on a little."""
    yaw = rows(Yaw, table)
    for lane in scattered(held):
        sent = u32(max(i32(step) - i32(np.ceil(held[lane])), i32(0)))
        heading[lane], turn[lane] = yaw.heading[sent], yaw.turn[sent]
        facing[X, lane], facing[Y, lane] = yaw.cos[sent], yaw.sin[sent]
    if between:
        for lane in lanes_of(held):
            angle = turn[lane] * f32(dt) * (np.ceil(held[lane]) - held[lane])
            cos, sin = cos_sin(angle)
            heading[lane] += angle
            facing[X, lane], facing[Y, lane] = rotate(facing[X, lane], facing[Y, lane], cos, sin)


@kernel
def _know_heading(table: F32, heading: F32, facing: F32, turn: F32, step: int) -> None:
    yaw = rows(Yaw, table)
    if step and yaw.heading[step] == heading[0] and yaw.turn[step] == turn[0] == 0:
        return  # the inbox has it from the last step
    now = yaw.heading[step], yaw.turn[step], yaw.cos[step], yaw.sin[step]
    for lane in lanes_of(heading):
        heading[lane], turn[lane], facing[X, lane], facing[Y, lane] = now


@kernel
def _hear_route(held: F32, routes: F32, start: int, strides: F32, route: F32, step: int) -> None:
    """Knots count from the sending, so a message sent between steps has them a little nearer."""
    for lane in range(len(held)):
        sent, share = step - i32(np.ceil(held[lane])), np.ceil(held[lane]) - held[lane]
        announced = routes[u32(min(max(start + sent, 0), len(routes) - 1))]
        for knot in range(KNOTS):
            for field in range(KNOT_FIELDS):
                route[knot, field, lane] = announced[knot, field]
        if share > 0 and sent >= 0:
            for knot in range(KNOTS):
                if announced[knot, KNOT_TIME] > 0:
                    for field in range(KNOT_FIELDS):
                        route[knot, field, lane] -= share * strides[sent, field]


class LeaderMessages:
    """They follow from the leader's track, so they are looked up by the time of sending."""

    def __init__(
        self, scenario: Scenario, listening: Listening, between: bool, held: F32, inbox: Inbox
    ) -> None:
        """`held` is each message's age in steps, and `between` whether that can be a fraction."""
        table, dt = yaw_table(scenario), scenario.study.dt
        yaw = table, inbox.heading, inbox.facing, inbox.turn
        self._turns, self._route = bool(np.ptp(table, axis=1).any()), None
        if listening.instant_heading:
            self._heading = bind(_know_heading, *yaw)
        else:
            self._heading = bind(_hear_heading, held, between, dt, *yaw)
        if listening.preview:
            flown = scenario.once("strides", lambda: strides(scenario.track, dt))
            routes = route_table(scenario, listening.preview)
            self._route = bind(_hear_route, held, *routes, flown, inbox.route)

    def hear(self, step: int) -> None:
        """Fill the inbox from the message that each lane holds."""
        if self._turns or not step:  # a fixed heading is filled in once
            self._heading(step)
        if self._route:
            self._route(step)
