"""What one UAV tells the others, and its 124 bytes on the air."""

import struct
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmlag.world.announcement import from_counts, to_counts
from swarmlag.world.inbox import KNOTS

# Sender, time, position, velocity, heading, turn rate, the route's three units, and its knots.
_PACKET = struct.Struct(f"<Bd3f3f2f3b{KNOTS * 5}h")


@dataclass(frozen=True)
class Message:
    sender: int  # 0 is the leader
    time: float  # s, by the sender's clock
    pos: Any  # xyz, m
    vel: Any  # xyz, m/s
    heading: float = 0.0  # of the formation, rad anticlockwise from +x; read from the leader only
    turn: float = 0.0  # its rate, rad/s
    route: NDArray[np.float32] = field(default_factory=lambda: np.zeros((KNOTS, 5), np.float32))

    def pack(self) -> bytes:
        counts, units = to_counts(self.route)
        state = (*self.pos, *self.vel, self.heading, self.turn)
        return _PACKET.pack(
            self.sender, self.time, *state, *np.log2(units).astype(int), *counts.flat
        )

    @classmethod
    def unpack(cls, packet: bytes) -> "Message":
        sender, time, *fields = _PACKET.unpack(packet)
        route = from_counts(np.reshape(fields[11:], (KNOTS, 5)), np.exp2(fields[8:11]))
        return cls(sender, time, fields[:3], fields[3:6], fields[6], fields[7], route)
