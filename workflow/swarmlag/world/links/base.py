"""What a link model is given, and what it must provide."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from swarmlag.kernel import F32, F64, I32, U32, aligned, kernel, scattered, u32
from swarmlag.world.batch import Batch
from swarmlag.world.fleet import Fleet
from swarmlag.world.inbox import Listening
from swarmlag.world.scenario import Scenario
from swarmlag.world.topology import peers_of

NOTHING = -1


@dataclass(frozen=True)
class Links:
    """The directed links that followers listen to, (peer, lane). All UAVs send, heard or not."""

    scenario: Scenario
    batch: Batch
    fleet: Fleet
    listening: Listening

    @property
    def peers(self) -> int:
        return self.listening.count(self.batch.n_uavs)

    @property
    def senders(self) -> I32:
        """The UAV behind each peer of each follower: (peer, follower)."""
        peers = peers_of(self.scenario, self.batch.n_uavs, self.listening.nearest)
        return peers.T[: self.peers].astype(np.int32, order="C")

    @cached_property
    def sources(self) -> I32:
        """Each link's sender as `uav * runs + run`."""
        sources = np.add.outer(self.senders * len(self.batch), np.arange(len(self.batch)))
        return aligned(sources.reshape(self.peers, -1), np.int32)

    def keys(self, purpose: str) -> U32:
        ids = self.senders * self.batch.n_uavs + np.arange(1, self.batch.n_uavs)
        keys = self.batch.keys(self.scenario.study.seed, purpose, ids)
        return aligned(keys.reshape(self.peers, -1))

    def shares(self, purpose: str) -> F64:
        """A draw between 0 and 1 for each UAV and run, in the order of `sources`."""
        keys = self.batch.keys(self.scenario.study.seed, purpose, np.arange(self.batch.n_uavs))
        return (keys.ravel() + 0.5) / 2**32

    def per_link(self, by_run: ArrayLike) -> F32:
        """Repeat a value per run for each link."""
        return aligned(
            np.tile(self.batch.per_lane(np.asarray(by_run)), (self.peers, 1)), np.float32
        )


@kernel
def spread(by_source: F32, sources: I32, by_link: F32) -> None:
    """Give each link its sender's value."""
    for peer in range(len(by_link)):
        for lane in scattered(by_link):
            by_link[peer, lane] = by_source[u32(sources[peer, lane])]


class Link(Protocol):
    longest: I32  # (run,): no message is handed over more steps after it was sent
    waited: F32  # (lane,): steps since the leader's message that was just handed over arrived

    def deliver(self, step: int) -> F32:
        """For each link, the age of the freshest message new since the last step, or NOTHING.

        It is in steps, and whole unless the message was sent between two.
        """
        ...
