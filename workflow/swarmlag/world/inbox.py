"""All that a controller is given: its own state and the messages that have arrived.

Kernels use the fields, whose last axis is the lane. The properties are read-only views of the
same memory, shaped (run, follower, ...), for controllers in plain NumPy.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

POS, VEL, COMMAND = 0, 3, 6  # first rows of the vectors in a state
HEADING, COS, SIN, TURN = range(4)  # rows of Inbox.yaw
KNOTS = 8  # of an announced route; more would not fit in 128 bytes
KNOT_TIME, KNOT_POS, KNOT_HEADING = 0, 1, 4  # fields of a knot


def peers_of(uavs: NDArray[Any], n_uavs: int) -> NDArray[Any]:
    """The UAV behind each peer of each of `uavs`: (follower, peer)."""
    peer = np.arange(n_uavs - 1)
    return peer + (peer >= uavs[:, None])


def by_run(lanes: NDArray[Any], runs: int) -> NDArray[Any]:
    """View (..., lane) as (run, follower, ...)."""
    view = np.moveaxis(lanes.reshape(*lanes.shape[:-1], -1, runs), (-1, -2), (0, 1))
    view.flags.writeable = False
    return view


@dataclass(frozen=True)
class Own:
    """What each follower senses of itself."""

    lanes: NDArray[np.float32]  # (9, lane)
    runs: int

    @cached_property
    def pos(self) -> NDArray[np.float32]:
        """(run, follower, xyz), m."""
        return by_run(self.lanes[POS:VEL], self.runs)

    @cached_property
    def vel(self) -> NDArray[np.float32]:
        """(run, follower, xyz), m/s."""
        return by_run(self.lanes[VEL:COMMAND], self.runs)

    @cached_property
    def command(self) -> NDArray[np.float32]:
        """The last velocity command, after saturation: v[k] of Eq. 17."""
        return by_run(self.lanes[COMMAND:], self.runs)


@dataclass(frozen=True)
class Listening:
    """Which parts of the traffic a controller is handed. The draws do not depend on it."""

    peers: bool = True  # other followers as well as the leader
    velocity: bool = True
    freshest: bool = True  # a message older than the one held is dropped
    instant_heading: bool = False  # the paper's reading of Eq. 11
    preview: float = 0.0  # s of announced route


@dataclass(frozen=True)
class Inbox:
    """The message that each follower holds from each peer: every UAV but itself, leader first."""

    states: NDArray[np.float32]  # (peer, 3 or 6, lane): position, then velocity
    ages: NDArray[np.float32]  # (peer, lane), s: the receiver's clock less the send time
    yaw: NDArray[np.float32]  # (4, lane): the formation's heading, its cosine, sine and rate
    quiet: NDArray[np.float32]  # (lane,), s since anything arrived from the leader
    route: NDArray[np.float32]  # (knot, 5, lane): time, xyz and heading since sending; 0 s: unused
    runs: int

    @classmethod
    def empty(cls, n_uavs: int, lanes: int, runs: int, listening: Listening) -> "Inbox":
        peers = n_uavs - 1 if listening.peers else 1
        states = (peers, 6 if listening.velocity else 3)
        shapes = (states, (peers,), (4,), (), (KNOTS, 5))
        a, b, c, d, e = (np.zeros((*shape, lanes), np.float32) for shape in shapes)
        return cls(a, b, c, d, e, runs)

    @cached_property
    def pos(self) -> NDArray[np.float32]:
        """(run, follower, peer, xyz), m, when the message was sent (Eq. 9)."""
        return by_run(self.states[:, POS:VEL], self.runs)

    @cached_property
    def vel(self) -> NDArray[np.float32]:
        """(run, follower, peer, xyz), m/s."""
        return by_run(self.states[:, VEL:], self.runs)

    @cached_property
    def age(self) -> NDArray[np.float32]:
        """(run, follower, peer), s."""
        return by_run(self.ages, self.runs)

    @cached_property
    def heading(self) -> NDArray[np.float32]:
        """(run, follower), rad anticlockwise from +x, from the leader's message."""
        return by_run(self.yaw[HEADING], self.runs)

    @cached_property
    def silence(self) -> NDArray[np.float32]:
        """(run, follower), s since anything arrived from the leader."""
        return by_run(self.quiet, self.runs)
