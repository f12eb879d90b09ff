"""Listen, then send: 802.11 broadcast among stations that all hear each other equally well."""

from swarmlag.kernel import inline
from swarmlag.world.links.channel.stations import (
    FREE,
    NEVER,
    Frames,
    Rules,
    Run,
    carry,
    chance,
    expire,
    head,
    lose,
)

_DEAF = 4_000  # ns that a radio needs to notice another's preamble: two that start within collide


@inline
def _first_start(run: Run, rules: Rules) -> int:
    """A station sends when its back-off ends or, if that is over, a pause after it is ready."""
    stations, counting, first = run.stations, run.tally[FREE] + rules.pause, NEVER
    for station in range(len(stations.ready)):
        ready, backoff = stations.ready[station], stations.backoff[station]
        counted = counting + backoff * rules.slot
        start = counted if (backoff > 0) & (ready <= counted) else max(counted, ready + rules.pause)
        stations.start[station], first = start, min(first, start)
    return first


@inline
def busy_period(run: Run, rules: Rules, frames: Frames, until: int) -> bool:
    """Play out the next time that the channel is busy, unless it ends after `until`."""
    stations, first = run.stations, _first_start(run, rules)
    senders, end = 0, first
    for station in range(len(stations.ready)):
        if stations.start[station] < first + _DEAF:
            senders += 1
            end = max(end, stations.start[station] + frames.airtime[head(run, rules, station)[0]])
    if end > until:
        return False
    idle_slots = (first - run.tally[FREE] - rules.pause) // rules.slot
    for station in range(len(stations.ready)):
        backoff = max(stations.backoff[station] - idle_slots, 0)
        if stations.start[station] < first + _DEAF:
            if senders == 1:
                carry(run, rules, station, end)
            else:
                lose(run, rules, station)
            backoff = chance(run, station, rules.backoffs)
        elif first < stations.ready[station] <= end and backoff == 0:  # it found the channel busy
            backoff = chance(run, station, rules.backoffs)
        stations.backoff[station] = backoff
        expire(run, rules, station, end)
    run.tally[FREE] = end
    return True
