"""What the loop asks of a controller."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from swarmlag.kernel import aligned
from swarmlag.store.policy import Policy
from swarmlag.world.airspace import Airspace
from swarmlag.world.inbox import Inbox, Listening, Own
from swarmlag.world.vehicles.base import Vehicle


def by_run(lanes: NDArray[Any], runs: int) -> NDArray[Any]:
    """A read-only view of (..., lane) as (run, follower, ...), which is how users see arrays."""
    view = np.moveaxis(lanes.reshape(*lanes.shape[:-1], -1, runs), (-1, -2), (0, 1))
    view.flags.writeable = False
    return view


@dataclass(frozen=True)
class Briefing:
    """What followers are told before take-off."""

    dt: float
    vehicle: Vehicle
    leader_speed: float  # its top speed, m/s
    formation: NDArray[np.float64]  # (xyz, uav, run), m: every UAV's offset, leader first
    uavs: NDArray[np.int64]  # (follower,): which UAVs this controller flies
    hears: NDArray[np.int64]  # (every follower, peer): whom it hears, leader first
    longest_delay: NDArray[np.int32]  # (run,), steps
    airspace: Airspace

    @property
    def peers(self) -> NDArray[np.int64]:
        """The UAV behind each entry of the inbox: (follower, peer)."""
        return self.hears[self.uavs - 1]

    @property
    def runs(self) -> int:
        return self.formation.shape[2]

    @property
    def lanes(self) -> int:
        return len(self.uavs) * self.runs

    @property
    def lane_offsets(self) -> NDArray[np.float32]:
        """d_i as (xyz, lane)."""
        return aligned(self.formation[:, self.uavs].reshape(3, -1), np.float32)

    @property
    def offsets(self) -> NDArray[np.float32]:
        """d_i as (run, follower, xyz): x forward, y left, z up."""
        return by_run(self.lane_offsets, self.runs)

    @property
    def peer_offsets(self) -> NDArray[np.float64]:
        """The offset of each peer in the inbox: (run, follower, peer, xyz)."""
        return self.formation.T[:, self.peers]


class Controller(Protocol):
    def command(self, own: Own, inbox: Inbox) -> NDArray[np.float32]:
        """The velocity wanted for the next step, (xyz, lane), which the caller may overwrite."""
        ...


@dataclass(frozen=True)
class ControllerSetup:
    """A controller before it has a batch to fly."""

    build: Callable[[Briefing], Controller]
    listening: Listening
    link: str  # the name of a link model, or radio.PERFECT
    vehicle: Vehicle | None = None  # as the controller believes it to be; None: as it is flown
    name: str = ""  # with `policy`, enough to set it up again for other settings
    policy: Policy | type | None = None
