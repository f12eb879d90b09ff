"""The queues on a channel, for the kernels that share it out. Times are whole nanoseconds.

A UAV makes messages at intervals near its period, so the oldest that waits says all about its
queue. A relaying ground station is one more station, after the UAVs, with a list of what it heard.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlag.kernel import inline, u32
from swarmlag.world.draws import draw

I64 = NDArray[np.int64]
NEVER = 2**62
JITTER = 0.1  # share of the period by which an interval may differ, so that phases drift
GROUND_QUEUE = 512  # messages
_SHARE_BITS = 16  # of a draw that sets an interval


class Rules(NamedTuple):
    """What does not change. A field that one way of sharing does not use is 0."""

    uavs: int
    period: int
    lifetime: int  # a message that has waited longer is dropped
    slot: int
    pause: int
    backoffs: int
    window: int
    silence: int


class Frames(NamedTuple):
    """The fields of `radios.Frame` for each UAV's messages: (uav,)."""

    airtime: I64
    following: I64
    tail: I64
    idle: I64


class Stations(NamedTuple):
    """Of one run: (station,)."""

    ready: I64  # since when its next message waits, or will; NEVER if it has none
    backoff: I64  # idle slots that it has yet to count
    start: I64  # when it would send if nobody else did
    key: I64
    draws: I64  # so far


class Messages(NamedTuple):
    """A list of messages that have arrived: (message,)."""

    sender: I64
    made: I64
    arrived: I64


# The places in a run's `tally`.
FREE = 0  # when the channel is next free
DELIVERED, LOST = 1, 2  # messages: since the last call, and ever
QUEUED, FORWARDED = 3, 4  # messages that have entered and left the ground station's queue
OPENED, OWNER, PASSED, SENT, LAST = range(5, 10)  # for taking turns
TALLIES = 10


class Run(NamedTuple):
    stations: Stations
    ground: Messages  # a ring
    delivered: Messages
    tally: I64


@inline
def chance(run: Run, station: int, choices: int) -> int:
    """A whole number below `choices`, from the station's own stream."""
    stations = run.stations
    stations.draws[station] += 1
    bits = np.int64(draw(u32(stations.key[station]), stations.draws[station]))
    return int(bits * choices >> 32)


@inline
def head(run: Run, rules: Rules, station: int) -> tuple[int, int]:
    """Who made the station's next message, and when."""
    if station < rules.uavs:
        return station, run.stations.ready[station]
    place = run.tally[FORWARDED] % GROUND_QUEUE
    return run.ground.sender[place], run.ground.made[place]


@inline
def pop(run: Run, rules: Rules, station: int) -> None:
    """Go on to the station's next message."""
    ready, tally = run.stations.ready, run.tally
    if station < rules.uavs:
        share = (chance(run, station, 2**_SHARE_BITS) + 0.5) * 0.5**_SHARE_BITS
        ready[station] += int(rules.period * (1 + JITTER * (2 * share - 1)))
    else:
        tally[FORWARDED] += 1
        waiting = tally[FORWARDED] < tally[QUEUED]
        ready[station] = run.ground.arrived[tally[FORWARDED] % GROUND_QUEUE] if waiting else NEVER


@inline
def lose(run: Run, rules: Rules, station: int) -> None:
    run.tally[LOST] += 1
    pop(run, rules, station)


@inline
def expire(run: Run, rules: Rules, station: int, now: int) -> None:
    while run.stations.ready[station] < now - rules.lifetime:
        lose(run, rules, station)


@inline
def _note(messages: Messages, place: int, sender: int, made: int, arrived: int) -> None:
    messages.sender[place], messages.made[place], messages.arrived[place] = sender, made, arrived


@inline
def carry(run: Run, rules: Rules, station: int, arrived: int) -> None:
    """The station's next message gets through: to the ground station if one has yet to relay it."""
    ready, tally, (sender, made) = run.stations.ready, run.tally, head(run, rules, station)
    if len(ready) == rules.uavs or station == rules.uavs:
        if tally[DELIVERED] < len(run.delivered.sender):  # while warming up, nobody listens
            _note(run.delivered, tally[DELIVERED], sender, made, arrived)
            tally[DELIVERED] += 1
    elif tally[QUEUED] - tally[FORWARDED] < GROUND_QUEUE:
        _note(run.ground, tally[QUEUED] % GROUND_QUEUE, sender, made, arrived)
        tally[QUEUED] += 1
        ready[rules.uavs] = min(ready[rules.uavs], arrived)
    else:
        tally[LOST] += 1
    pop(run, rules, station)
