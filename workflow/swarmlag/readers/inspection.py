"""What `swarmlag inspect` reports about a mission, a formation, a latency file or a flight log."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from swarmlag.errors import InputError
from swarmlag.readers.flight_logs import is_flight_log, read_vehicles, summary
from swarmlag.readers.formations import FormationFile, read_formation
from swarmlag.readers.formations.crazyswarm import is_crazyswarm
from swarmlag.readers.holes import find_holes, holes_in_words
from swarmlag.readers.link_logs import read_latency
from swarmlag.readers.link_logs.ping import read_ping
from swarmlag.readers.link_logs.ping_lines import program_of
from swarmlag.readers.link_logs.probes import LatencyLog
from swarmlag.readers.missions import is_xml, read_mission
from swarmlag.readers.missions.ground_station import is_plan, is_wpl
from swarmlag.readers.missions.mission_file import MissionFile
from swarmlag.readers.source import WHAT_IS_READ, Floats, Source, load
from swarmlag.world.autopilots import AUTOPILOTS
from swarmlag.world.waypoints import Waypoints

Info = dict[str, Any]

_MOST_SHOWN = 20  # skipped items or links on the terminal; the JSON has them all
_PERCENTILES = {"min": 0, "median": 50, "p95": 95, "p99": 99, "max": 100}
# The line that each key of the JSON gives on the terminal: its label and its text.
_LINES = {
    "frame": ("frame", "{frame}"),
    "waypoints": ("waypoints", "{waypoints:,} ({points_flown:,} points as flown)"),
    "length_m": ("length", "{length_m:,.2f} m, horizontally from home"),
    "altitude_m": ("altitude", "{altitude_m} m"),
    "speed_m_s": ("speed", "{speed_m_s} m/s"),
    "default_speed_m_s": ("default", "{default_speed_m_s:g} m/s where none is set, on {autopilot}"),
    "hold_s": ("holds", "{hold_s:g} s"),
    "fence_in": ("fence", "{fence_in} to stay in, {fence_out} to stay out of"),
    "recorded": ("replayed", "as flown, in {duration_s:,.1f} s"),
    "uavs": ("UAVs", "{uavs}, led by {leader}"),
    "closest_m": ("closest", "{closest_m:.3f} m apart"),
    "extent_m": ("extent", "{extent_m[0]:g} by {extent_m[1]:g} by {extent_m[2]:g} m"),
    "column": ("column", "{column}"),
    "unit": ("unit", "{unit}; {way}"),
    "link": ("link", "{link}"),
    "samples": ("samples", "{samples:,} answered"),
    "loss": ("loss", "{loss:.2%} of {probes:,}, at most {longest_loss:,} in a row"),
    "interval_s": ("sent", "every {interval_s:.3g} s on average, for {duration_s:,.1f} s"),
    "holes": ("holes", "{holes}"),
    "min_ms": ("delay, ms", ", ".join(f"{key} {{{key}_ms:,.2f}}" for key in _PERCENTILES)),
    "max_ms": ("", "as measured, not halved"),
}
_UNSTATED = {"speed_m_s": "not given", "loss": "unknown", "interval_s": "unknown"}
_WAYS = {True: "round trips", False: "one way", None: "not stated whether one way or round trips"}


def inspect_file(path: Path, column: str | None = None, unit: str | None = None) -> Info:
    """What was read, ready for JSON. The kind of file is told from its content."""
    if is_flight_log(path):
        return {"file": str(path), **summary.summarise(read_vehicles(path))}
    source = load(path)
    if is_crazyswarm(source):
        info = _formation(read_formation(path))
    elif is_plan(source) or is_wpl(source) or is_xml(source):
        info = _mission(read_mission(path))
    elif column is not None or unit is not None:
        info = _latency(read_latency(path, column, unit))
    else:
        info = _latency(read_ping(source)) if program_of(source) else _table(source)
    return {"file": str(path), **info}


def _table(source: Source) -> Info:
    from swarmlag.readers.delimited.table import named, read_table  # imports pandas
    from swarmlag.readers.formations.offset_table import has_follow_parameters
    from swarmlag.readers.link_logs.latency_table import delay_columns, has_probes, read_delays
    from swarmlag.readers.missions.waypoint_table import has_positions, names_hold

    table = read_table(source)
    if has_follow_parameters(table):
        return _formation(read_formation(source.path))
    delays = delay_columns(table)
    # Beside positions, a plain "delay" in seconds is a wait at a waypoint.
    waits = all(names_hold(c) and c.unit in (None, "s", "min") for c in delays)
    if has_positions(table) and (not delays or (waits and not has_probes(table))):
        info = _mission(read_mission(source.path))
        with suppress(InputError):
            info["as_formation"] = _formation(read_formation(source.path))
        return info
    try:
        return _latency(read_delays(table, None, None))
    except InputError as error:
        if delays:
            raise
        raise source.error(
            f"its columns, {named(table.columns)}, do not say what it holds. {WHAT_IS_READ} If "
            "it is a link's log, name the delays with --column and --unit, or link.column and "
            "link.unit in a study."
        ) from error


def _round(value: Any) -> float:
    return round(float(value), summary.DECIMALS)


def _mission(mission: MissionFile) -> Info:
    route = mission.route
    speeds = route.speed[1:][~np.isnan(route.speed[1:])]
    travel = np.linalg.norm(np.diff(route.pos, axis=0), axis=1) / route.speed[1:]
    return {
        "kind": "mission",
        "format": mission.format,
        "frame": mission.frame,
        "waypoints": mission.waypoints,
        "points_flown": len(route.pos),
        "length_m": _round(route.length),
        "altitude_m": [_round(route.pos[:, 2].min()), _round(route.pos[:, 2].max())],
        "speed_m_s": [_round(speeds.min()), _round(speeds.max())] if len(speeds) else None,
        "hold_s": _round(route.hold.sum()),
        **({"duration_s": _round(route.hold.sum() + travel.sum())} if route.recorded else {}),
        "recorded": route.recorded,
        "skipped": mission.skipped,
        "warnings": mission.warnings,
        **_autopilot_and_fence(route),
    }


def _autopilot_and_fence(route: Waypoints) -> Info:
    info: Info = {}
    if route.autopilot and route.unset.any():
        autopilot = AUTOPILOTS[route.autopilot]
        info |= {"autopilot": autopilot.label, "default_speed_m_s": autopilot.speed}
    if included := list(dict(route.fence[:, :2].tolist()).values()):
        info |= {"fence_in": included.count(1), "fence_out": included.count(0)}
    return info


def _formation(formation: FormationFile) -> Info:
    return {
        "kind": "formation",
        "format": formation.format,
        "frame": f"{formation.axes}, from the leader",
        "uavs": len(formation.offsets),
        "leader": formation.ids[0],
        "closest_m": _round(formation.closest),
        "extent_m": [_round(span) for span in np.ptp(formation.offsets, axis=0)],
        "warnings": formation.warnings,
    }


def _latency(logs: list[LatencyLog]) -> Info:
    """With several links, each is under `links`, and the other keys sum them up."""
    first, delay = logs[0], np.concatenate([log.delay for log in logs])
    end = max((log.sent[-1] for log in logs if log.sent is not None), default=0.0)
    links = [_link(log, end) for log in logs]
    worst = max(links, key=lambda link: (link["longest_hole_s"] or 0, link["longest_loss"] or 0))
    info = {"kind": "latency", "format": first.format, "column": first.column, "unit": first.unit}
    whole = {**info, "round_trip": first.round_trip, **worst, "warnings": first.warnings}
    if len(logs) == 1:
        return whole
    names = [{"link": log.link, **link} for log, link in zip(logs, links, strict=True)]
    return {**whole, **_delays(delay, first.loss is not None), "links": names}


def _delays(delay: Floats, loss_known: bool) -> Info:
    answers = delay[~np.isnan(delay)] * 1000
    return {
        "probes": len(delay),
        "samples": len(answers),
        "loss": (len(delay) - len(answers)) / len(delay) if loss_known else None,
        **{
            f"{key}_ms": _round(np.percentile(answers, level)) if len(answers) else None
            for key, level in _PERCENTILES.items()
        },
    }


def _link(log: LatencyLog, end: float) -> Info:
    answered = np.flatnonzero(~np.isnan(log.delay))
    longest = int(np.diff(answered, prepend=-1, append=len(log.delay)).max()) - 1
    info = _delays(log.delay, log.loss is not None)
    info["longest_loss"] = None if log.loss is None else longest
    if log.sent is None or len(log.sent) < 2:
        return info | dict.fromkeys(("interval_s", "duration_s", "holes", "longest_hole_s"))
    holes, span = find_holes(log.sent, end), np.ptp(log.sent)
    return info | {
        "interval_s": _round(span / (len(log.sent) - 1)),
        "duration_s": _round(span),
        "holes": holes.round(summary.DECIMALS).tolist(),
        "longest_hole_s": _round(holes[:, 1].max(initial=0)),
    }


def describe(info: Info) -> str:
    """The result of `inspect_file` as plain text."""
    if info["kind"] == "flight_log":
        return summary.describe(info)
    links = info.get("links", [])
    rows = _rows({key: info[key] for key in info if not links or key not in links[0]})
    for link in links[:_MOST_SHOWN]:
        rows += _rows(link)
    if (more := len(links) - _MOST_SHOWN) > 0:
        rows.append(("link", f"and {more:,} more, which --json shows"))
    skipped = (info["skipped"] or ["nothing"]) if "skipped" in info else []
    if (more := len(skipped) - _MOST_SHOWN) > 0:
        skipped = [*skipped[:_MOST_SHOWN], f"and {more:,} more"]
    rows += [("skipped", text) for text in skipped] + [("warning", w) for w in info["warnings"]]
    lines = [f"{info['file']}: {info['kind']} ({info['format']})"]
    lines += [f"  {label:<12}{text}" for label, text in rows if text]
    if "as_formation" in info:
        lines.append(describe({**info["as_formation"], "file": "It can also be read as"}))
    return "\n".join(lines)


def _rows(info: Info) -> list[tuple[str, str | None]]:
    words = info | {key: _span(info[key]) for key in ("altitude_m", "speed_m_s") if info.get(key)}
    words["way"] = _WAYS[info.get("round_trip")]
    words["holes"] = holes_in_words(np.array(info["holes"])) if info.get("holes") else "none"
    return [
        (label, _UNSTATED.get(key) if info[key] is None else template.format(**words))
        for key, (label, template) in _LINES.items()
        if key in info and info[key] is not False
    ]


def _span(ends: list[float]) -> str:
    return " to ".join(dict.fromkeys(f"{round(end, 2):g}" for end in ends))
