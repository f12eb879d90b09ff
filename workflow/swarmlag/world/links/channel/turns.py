"""Taking turns: stations send in a fixed order, and never collide.

Without windows, each UAV sends one message a round, and a ground station all that it holds. With
them, as on SiK, the stations open a window in turn. Whoever has sent all it has yields the rest to
the next, and cannot send again before a new window opens.
"""

from swarmlag.kernel import inline
from swarmlag.world.links.channel.stations import (
    FREE,
    LAST,
    OPENED,
    OWNER,
    PASSED,
    SENT,
    Frames,
    Rules,
    Run,
    carry,
    expire,
    head,
)


@inline
def _open_round(run: Run, rules: Rules) -> None:
    tally = run.tally
    if rules.window:
        tally[FREE] = max(tally[FREE], tally[OPENED] + rules.window) + rules.silence
        tally[OWNER] = (tally[OWNER] + 1) % len(run.stations.ready)
    tally[OPENED], tally[PASSED], tally[SENT] = tally[FREE], 0, 0


@inline
def take_turn(run: Run, rules: Rules, frames: Frames, until: int) -> bool:
    """Send one message or pass the turn on, unless that takes until after `until`.

    In the tally, the round OPENED with its OWNER, and PASSED stations have had their turn. The
    present one has SENT messages, of which the LAST reached its receivers at that time.
    """
    tally, count = run.tally, len(run.stations.ready)
    if tally[PASSED] == count or 0 < rules.window <= tally[FREE] - tally[OPENED]:
        _open_round(run, rules)
    now, station = tally[FREE], (tally[OWNER] + tally[PASSED]) % count
    if now > until:
        return False
    expire(run, rules, station, now)
    may_send = tally[SENT] == 0 or rules.window > 0 or station == rules.uavs
    if may_send and run.stations.ready[station] <= now:
        sender = head(run, rules, station)[0]
        end = now + (frames.following[sender] if tally[SENT] else frames.airtime[sender])
        arrived = max(end + frames.tail[sender], now + frames.airtime[sender], tally[LAST])
        if arrived > until:
            return False
        carry(run, rules, station, arrived)
        tally[FREE], tally[LAST], tally[SENT] = end, arrived, tally[SENT] + 1
    else:
        if tally[SENT] == 0:
            tally[FREE] += frames.idle[min(station, rules.uavs - 1)]
        tally[PASSED], tally[SENT] = tally[PASSED] + 1, 0
    return True
