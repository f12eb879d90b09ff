"""A telemetry log as a measurement of the radio link from the vehicle to the ground."""

from dataclasses import dataclass, replace

import numpy as np

from swarmlag.errors import UNKNOWN_DELAY
from swarmlag.readers.flight_logs.log import LINK_FLIGHT, FlightLog, Packets
from swarmlag.readers.link_logs.probes import LATE_SHARE, LatencyLog
from swarmlag.readers.source import Floats, Ints, Mask

_PERIOD = 256  # of MAVLink's sequence numbers
_PAUSE = 0.5  # s between packets, in which the numbers may have gone all the way round
_SILENCE = 2.0  # s; two heartbeats missed is an outage, whatever the numbers say
_LOST = 60.0  # s of outage that stand for a vehicle that was never heard again
_RECENT = 200  # packets that give the rate before a pause
_IN_SEQUENCE = 0.25  # the least share of packets that follow their predecessor
_FEWEST_ROUND_TRIPS = 3
_INTERVAL = 0.05  # s between the samples that are replayed


@dataclass(frozen=True)
class Reception:
    """The whole log, reboots included."""

    packets: int
    missing: int  # by their sequence numbers
    missing_at_reboots: int  # of those; the numbers start again there, so they tell nothing
    longest_gap: float  # s
    longest_gap_running: float  # s, reboots aside

    @property
    def loss(self) -> float:
        return self.missing / (self.missing + self.packets)


@dataclass(frozen=True)
class MeasuredLink:
    reception: Reception
    part: str  # of the log that is replayed, in words
    jitter: Floats  # (sample,), s more than the fastest packet, every _INTERVAL; NaN where lost
    stamped: bool  # without the vehicle's stamps, jitter is unknown and given as zero
    round_trips: Floats  # s; empty if there are too few

    @property
    def seconds(self) -> float:
        return len(self.jitter) * _INTERVAL

    @property
    def loss(self) -> float:
        return float(np.isnan(self.jitter).mean())

    @property
    def longest_outage(self) -> float:
        heard = np.flatnonzero(~np.isnan(self.jitter))
        return float(np.diff(heard, prepend=-1, append=len(self.jitter)).max() - 1) * _INTERVAL

    def jitter_at(self, percent: float) -> float:
        return float(np.nanpercentile(self.jitter, percent))


def measure_link(log: FlightLog) -> MeasuredLink:
    packets = log.packets
    if packets is None:
        raise log.error(
            "it was written on board, so it tells nothing of the radio. For link.file, use the "
            "ground station's telemetry log (.tlog), or ping's output."
        )
    if len(packets.arrival) < 2 or np.mean(np.diff(packets.counter) == 1) < _IN_SEQUENCE:
        raise log.error(
            "the vehicle's packets are too few or not numbered in sequence, as when two links "
            "feed one log, so their loss cannot be told. Record one link to a log."
        )
    pauses, starts, ends = _pauses(packets)
    numbers = _numbers(packets, pauses, ends - starts)
    used, part = _good_part(packets)
    silent = ends - starts > _SILENCE
    jitter = _replay(packets, numbers, used, np.column_stack([starts, ends])[silent].ravel())
    if np.isnan(jitter).all():
        raise log.error("it ends before the link can be measured. Record a whole flight.")
    if packets.flying[-1] and (unheard := log.seconds - packets.arrival[-1]) > _SILENCE:
        jitter = np.append(jitter, np.full(round(min(unheard, _LOST) / _INTERVAL), np.nan))
    trips = packets.round_trips
    return MeasuredLink(
        reception=_reception(packets, numbers),
        part=part,
        jitter=jitter,
        stamped=len(packets.stamped) > 1,
        round_trips=trips if len(trips) >= _FEWEST_ROUND_TRIPS else trips[:0],
    )


def _pauses(packets: Packets) -> tuple[Ints, Floats, Floats]:
    """The packets before long gaps, and each gap's ends as sent: a queue's backlog is no gap."""
    pauses = np.flatnonzero(np.diff(packets.arrival) > _PAUSE)
    following = np.searchsorted(packets.stamped, pauses, "right")
    lateness = np.pad(packets.lateness, 1)
    starts = packets.arrival[pauses] - lateness[following]
    return pauses, starts, packets.arrival[pauses + 1] - lateness[following + 1]


def _numbers(packets: Packets, pauses: Ints, seconds: Floats) -> Ints:
    """Sequence numbers that never wrap. Within a pause, the rate before it tells the wraps."""
    steps = np.diff(packets.counter).astype(np.int64)
    overtaken = (steps >= _PERIOD * (1 - LATE_SHARE)) & ~packets.booting[:-1]
    overtaken[pauses[seconds > _PAUSE]] = False
    steps[overtaken] -= _PERIOD
    earlier = (pauses - _RECENT).clip(min=0)
    rate = (pauses - earlier) / (packets.arrival[pauses] - packets.arrival[earlier]).clip(_SILENCE)
    wraps = np.round((rate * seconds - steps[pauses]) / _PERIOD).clip(min=0).astype(np.int64)
    steps[pauses] += _PERIOD * wraps * ~packets.booting[pauses]
    return np.append(0, steps.cumsum())


def _reception(packets: Packets, numbers: Ints) -> Reception:
    gaps, booting = np.diff(packets.arrival), packets.booting[:-1]
    distinct = 1 + int(np.count_nonzero(np.diff(np.sort(numbers))))
    return Reception(
        packets=distinct,
        missing=int(np.ptp(numbers)) + 1 - distinct,
        missing_at_reboots=int((np.diff(numbers)[booting] - 1).clip(min=0).sum()),
        longest_gap=float(gaps.max()),
        longest_gap_running=float(gaps[~booting].max(initial=0)),
    )


def _good_part(packets: Packets) -> tuple[Mask, str]:
    """Time on the ground, beside the antenna, would flatter the link."""
    flying = packets.flying & ~packets.booting
    if np.diff(packets.arrival)[flying[:-1]].sum() >= LINK_FLIGHT:
        return flying, "in flight"
    return ~packets.booting, "on the ground"


def _replay(packets: Packets, numbers: Ints, used: Mask, silences: Floats) -> Floats:
    """The fate of the packet under way at each tick. Packets come in bursts; ticks do not."""
    marks, lateness = packets.stamped, packets.lateness
    if len(marks) < 2:
        marks, lateness = np.arange(len(numbers)), np.zeros(len(numbers))
    sent = np.maximum.accumulate(packets.arrival[marks] - lateness)
    spans = np.flatnonzero(np.diff(used[marks][:-1], prepend=False, append=False)).reshape(-1, 2)
    ticks = np.concatenate([[], *(np.arange(start, end, _INTERVAL) for start, end in sent[spans])])
    under_way = np.interp(ticks, sent, np.maximum.accumulate(numbers[marks])).round()
    arrived = np.isin(under_way.astype(np.int64), numbers, kind="table")
    arrived &= np.searchsorted(np.sort(silences), ticks) % 2 == 0
    return np.where(arrived, np.interp(ticks, sent, lateness), np.nan)


def as_latency_logs(logs: list[FlightLog]) -> list[LatencyLog]:
    """A link for each vehicle that flew. The shorter ones start again until the longest ends."""
    logs = [log for log in logs if log.flights] or logs
    links = list(map(as_latency_log, logs))
    if len(links) == 1:
        return links
    named = [(str(log.system), link) for log, link in zip(logs, links, strict=True)]
    notes = [f"System {name}: {note}" for name, link in named for note in link.warnings]
    count = max(len(link.delay) for link in links)
    sent = np.arange(count, dtype=np.float64) * _INTERVAL
    return [
        replace(link, delay=np.resize(link.delay, count), sent=sent, link=name, warnings=notes)
        for name, link in named
    ]


def as_latency_log(log: FlightLog) -> LatencyLog:
    """One-way delays for a `trace` link. Without round trips they are the jitter alone."""
    link = measure_link(log)
    notes = [*log.warnings, *reboot_notes(link.reception)]
    notes.append(
        f"Its {link.seconds:,.0f} s {link.part} are replayed: {link.loss:.2%} lost, and the "
        f"longest outage lasts {link.longest_outage:.2g} s."
    )
    if not link.stamped:
        notes.append("No packet carries the vehicle's clock, so the jitter is unknown.")
    if len(link.round_trips):
        fastest = link.round_trips.min() / 2
        notes.append(
            f"The fastest packet is taken to need {fastest * 1000:.0f} ms: half the shortest of "
            f"{len(link.round_trips):,} round trips, as if both ways were equally slow."
        )
    else:
        fastest = 0.0
        notes.append(
            f"It holds no round trips, so {UNKNOWN_DELAY}: only its loss, outages "
            "and jitter are flown. The budget is the most that its fastest packet may take. "
            "Measure that with ping, or have the ground station send TIMESYNC."
        )
    return LatencyLog(
        delay=link.jitter + fastest,
        sent=np.arange(len(link.jitter), dtype=np.float64) * _INTERVAL,
        round_trip=False,
        loss=link.loss,
        warnings=notes,
        format=log.format,
    )


def reboot_notes(reception: Reception) -> list[str]:
    if not reception.missing_at_reboots and reception.longest_gap == reception.longest_gap_running:
        return []
    running = reception.missing - reception.missing_at_reboots
    return [
        f"In all, {reception.loss:.2%} of its packets are missing and the longest gap lasts "
        f"{reception.longest_gap:.1f} s, but a reboot is no fault of the radio. Without "
        f"reboots, it is {running / (running + reception.packets):.2%} and "
        f"{reception.longest_gap_running:.1f} s."
    ]
