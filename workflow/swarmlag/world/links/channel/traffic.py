"""Every UAV's messages on one channel, in each run of a batch."""

from functools import cached_property

import numpy as np

from swarmlag.errors import InputError
from swarmlag.kernel import kernel, rows
from swarmlag.settings.world import Link
from swarmlag.world.batch import Batch
from swarmlag.world.inbox import LEADER, Listening
from swarmlag.world.links.channel.contention import busy_period
from swarmlag.world.links.channel.radios import RADIOS, Contention, Timing
from swarmlag.world.links.channel.stations import (
    DELIVERED,
    GROUND_QUEUE,
    I64,
    JITTER,
    LOST,
    NEVER,
    TALLIES,
    Frames,
    Messages,
    Rules,
    Run,
    Stations,
)
from swarmlag.world.links.channel.turns import take_turn
from swarmlag.world.message import packet_size, parts_read

SECOND = 10**9  # the kernels' times are in nanoseconds
_ROUNDED = 0.02  # by this share, `link.bitrate` may miss one of the radio's
_WARM_UP = 4  # lifetimes of a message for which the radios have been on before the flight


def timing_of(link: Link) -> Timing:
    radio = RADIOS[link.radio]
    if (link.payload or 0) > radio.largest:
        raise InputError(
            f"link.payload is {link.payload} bytes, but {link.radio} carries at most "
            f"{radio.largest} in a message."
        )
    for bitrate in radio.bitrates:
        if abs((link.bitrate or bitrate) / bitrate - 1) <= _ROUNDED:
            return radio.timing(bitrate)
    choices = ", ".join(f"{bitrate:.0f}" for bitrate in sorted(radio.bitrates))
    raise InputError(f"link.bitrate is {link.bitrate:g}, but {link.radio} has {choices} bit/s.")


class Offer:
    """What a swarm asks of its channel. Times are in seconds."""

    def __init__(self, link: Link, n_uavs: int, listening: Listening) -> None:
        self.sharing, frame = timing_of(link)
        leaders, followers = (
            link.payload or packet_size(parts_read(listening, uav)) + RADIOS[link.radio].wrapping
            for uav in (LEADER, LEADER + 1)
        )
        self.sizes = [leaders, *[followers] * (n_uavs - 1)]  # bytes
        self.frames = [frame(leaders), *[frame(followers)] * (n_uavs - 1)]
        self.rate, self.hops = link.rate, 1 + link.relay

    @property
    def load(self) -> float:
        """The share of the channel's time that the messages would take."""
        return self.rate * self._round

    @cached_property
    def _round(self) -> float:
        """In which everyone sends one message."""
        return self.hops * sum(frame.airtime for frame in self.frames)

    @cached_property
    def lifetime(self) -> float:
        """Of a waiting message. With turns, it is what the last in a full buffer would wait."""
        sharing = self.sharing
        if isinstance(sharing, Contention):
            return sharing.lifetime
        draining = self.hops * sum(frame.following for frame in self.frames) / min(self.sizes)
        return max(sharing.buffer * draining, self._round) + sharing.window + sharing.silence

    @property
    def slowest(self) -> float:
        """No message takes longer."""
        sharing, sending = self.sharing, max(frame.airtime + frame.tail for frame in self.frames)
        if isinstance(sharing, Contention):
            sending += 2 * sharing.pause + sharing.backoffs * sharing.slot
        return self.hops * (self.lifetime + sending)


@kernel
def _advance(
    until: int, rules: Rules, frames: I64, stations: I64, ground: I64, delivered: I64, tally: I64
) -> None:
    """List what arrives by `until`. All but `frames` have the run as their first axis."""
    costs = rows(Frames, frames)
    for index in range(len(tally)):
        lists = rows(Messages, ground[index]), rows(Messages, delivered[index])
        run = Run(rows(Stations, stations[index]), *lists, tally[index])
        run.tally[DELIVERED], going = 0, True
        while going:
            if rules.backoffs:  # only contention has them
                going = busy_period(run, rules, costs, until)
            else:
                going = take_turn(run, rules, costs, until)


class Traffic:
    """It starts warm: the radios were switched on some time before 0 s."""

    def __init__(self, offer: Offer, batch: Batch, seed: int, stride: float) -> None:
        """`stride` is the most seconds by which one call will advance."""
        sharing, runs, uavs = offer.sharing, len(batch), batch.n_uavs
        times = sharing._asdict() | {"period": 1 / offer.rate, "lifetime": offer.lifetime}
        rules = Rules(*(round(times.get(name, 0) * SECOND) for name in Rules._fields))
        rules = rules._replace(uavs=uavs, backoffs=int(times.get("backoffs", 0)))
        frames = np.ceil(np.array(offer.frames).T * SECOND).astype(np.int64, order="C")

        count = uavs + offer.hops - 1
        stations = np.zeros((runs, len(Stations._fields), count), np.int64)
        fields = Stations(*stations.swapaxes(0, 1))
        fields.key[:] = batch.keys(seed, "channel", np.arange(count)).T
        fields.ready[:] = batch.keys(seed, "phase", np.arange(count)).T / 2**32 * rules.period
        fields.ready[:, uavs:] = NEVER
        ground = np.zeros((runs, len(Messages._fields), GROUND_QUEUE * (offer.hops - 1)), np.int64)
        # A message that follows another at once can arrive with it.
        window = stride + max(frame.airtime + frame.tail for frame in offer.frames)
        made = uavs * (offer.rate * (stride + offer.slowest) / (1 - JITTER) + 1)
        most = min(window / min(frame.following for frame in offer.frames), made)
        self.delivered = np.zeros((runs, len(Messages._fields), int(most) + 2), np.int64)
        self.tally = np.zeros((runs, TALLIES), np.int64)

        self._state = rules, frames, stations, ground, self.delivered, self.tally
        self.origin = round(_WARM_UP * offer.lifetime * SECOND)  # the kernels' time at 0 s
        self.advance(0.0)
        self.tally[:, LOST] = 0

    def advance(self, seconds: float) -> int:
        """List in `delivered` what arrives up to this time, and return it in the kernels' time."""
        until = self.origin + round(seconds * SECOND)
        _advance(until, *self._state)
        return until

    def arrivals(self, run: int) -> Messages:
        """Those of the last call."""
        return Messages(*self.delivered[run, :, : self.tally[run, DELIVERED]])
