"""The link between vehicles, as `swarmlag fly` notes it in its telemetry log.

The notes are DEBUG_VECT messages on GPS time. The rest of such a log crossed only the wire to the
autopilot, which says nothing of the radio.
"""

from pathlib import Path

import numpy as np
from pymavlink.dialects.v20 import ardupilotmega as mavlink

from swarmlag.errors import InputError
from swarmlag.readers.flight_logs.log import LINK_FLIGHT
from swarmlag.readers.flight_logs.tlog_file import TlogFile
from swarmlag.readers.link_logs.probes import LatencyLog
from swarmlag.readers.source import Floats

ARRIVAL = b"swarm.rx"  # at the time of sending; x is the sender, y the delay, z the interval, s
TICK = b"swarm.tick"  # at each step; x is 1 in the air
_LONGEST = 86_400.0  # s: a longer log has met a wrong clock


def _link(uav: int, rows: np.ndarray, start: float, end: float, notes: list[str]) -> LatencyLog:
    """A message was due every interval, so those that are missing were lost."""
    heard, interval = rows["time_usec"] / 1e6 - start, float(rows["z"][0])
    edges = np.concatenate([[-interval], heard, [end - start - rows["y"][-1]]])
    missing = (np.round(np.diff(edges) / interval).astype(int) - 1).clip(min=0)
    gaps = zip(edges, edges[1:], missing, strict=False)
    lost: Floats = np.concatenate([np.linspace(a, b, n + 2)[1:-1] for a, b, n in gaps])
    sent, delay = np.append(heard, lost).clip(min=0), np.append(rows["y"], lost * np.nan)
    order = sent.argsort(kind="stable")
    loss, name = len(lost) / len(sent), "log of swarmlag fly"
    return LatencyLog(delay[order], sent[order], False, loss, notes, name, link=f"UAV {uav}")


def swarm_links(path: Path) -> list[LatencyLog]:
    """A link from each UAV that was heard; none unless `swarmlag fly` wrote the log."""
    file = TlogFile(path)
    if not len(file.arrival):
        return []
    rows = file.read("DEBUG_VECT", file.component == mavlink.MAV_COMP_ID_LOG)[1]
    ticks, arrivals = rows[rows["name"] == TICK], rows[rows["name"] == ARRIVAL]
    if not len(ticks):
        return []
    times, flying = ticks["time_usec"] / 1e6, ticks["time_usec"][ticks["x"] > 0] / 1e6
    flew = len(flying) and np.ptp(flying) >= LINK_FLIGHT  # the ground would flatter the link
    sent = arrivals["time_usec"] / 1e6
    start, end = (flying[0], flying[-1]) if flew else (sent.min(initial=times[-1]), times[-1])
    arrivals = arrivals[(start <= sent) & (sent <= end)]
    if not len(arrivals) or end - start > _LONGEST:
        raise InputError(
            f"{path}: no other vehicle was heard on a steady clock, so it tells nothing of the "
            "link. Use the log of a follower that heard its leader."
        )
    notes = [
        f"The {end - start:,.0f} s {'in flight' if flew else 'on the ground'} are replayed, as "
        "this vehicle heard the others. Delays include the round trip to its autopilot."
    ]
    senders = np.unique(arrivals["x"])
    return [_link(int(uav), arrivals[arrivals["x"] == uav], start, end, notes) for uav in senders]
