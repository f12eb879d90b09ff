"""All that a controller is given: its own state and the messages that have arrived."""

from dataclasses import dataclass

from swarmlag.kernel import F32, zeros

LEADER = 0  # as a UAV, and as every follower's first peer
KNOTS = 8  # of an announced route; more would not fit in 128 bytes
KNOT_TIME, KNOT_POS, KNOT_HEADING, KNOT_FIELDS = 0, 1, 4, 5  # a knot is time, xyz and heading


class Motion:
    """Where something is and how it moves, in each lane."""

    def __init__(self, lanes: int) -> None:
        self.pos = zeros(3, lanes)  # (xyz, lane), m
        self.vel = zeros(3, lanes)  # (xyz, lane), m/s


class Advice:
    """What a controller tells the safety filter around it."""

    def __init__(self, lanes: int) -> None:
        self.doubt = zeros(3, lanes)  # m: see control/doubt.py
        self.foreseen: Motion | None = None  # in place of the leader's message


class Own(Motion):
    """What each follower senses of itself."""

    def __init__(self, lanes: int) -> None:
        super().__init__(lanes)
        self.command = zeros(3, lanes)  # (xyz, lane), m/s: the last one, within limits (Eq. 17)
        self.boost = zeros(3, lanes)  # (xyz, lane), m/s²: the acceleration setpoint sent with it
        self.advice: Advice | None = None  # for a controller to fill in, if a filter wraps it


@dataclass(frozen=True)
class Listening:
    """Which parts of the traffic a controller is handed. The draws do not depend on it."""

    peers: bool = True  # other followers as well as the leader
    nearest: int | None = None  # only so many of those, the nearest in the formation
    velocity: bool = True
    freshest: bool = True  # a message older than the one held is dropped
    instant_heading: bool = False  # the paper's reading of Eq. 11
    preview: float = 0.0  # s of announced route

    def count(self, n_uavs: int) -> int:
        """Of the peers in an inbox."""
        nearest = n_uavs if self.nearest is None else self.nearest
        return 1 + min(nearest, n_uavs - 2) * self.peers


class Inbox:
    """The message that each follower holds from each of its peers, the leader first."""

    def __init__(self, n_uavs: int, lanes: int, listening: Listening) -> None:
        peers = listening.count(n_uavs)
        self.pos: F32 = zeros(peers, 3, lanes)  # (peer, xyz, lane), m, when it was sent (Eq. 9)
        self.vel = zeros(peers * listening.velocity, 3, lanes)  # (peer, xyz, lane), m/s
        self.age = zeros(peers, lanes)  # s: the receiver's clock less the send time
        self.silence = zeros(lanes)  # s since anything arrived from the leader
        self.heading = zeros(lanes)  # of the formation, rad anticlockwise from +x
        self.facing = zeros(2, lanes)  # (xy, lane): the heading's cosine and sine
        self.turn = zeros(lanes)  # the heading's rate, rad/s
        self.route = zeros(KNOTS, KNOT_FIELDS, lanes)  # changes since sending; at 0 s: unused
