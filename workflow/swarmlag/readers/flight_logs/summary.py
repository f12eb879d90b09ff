"""What `swarmlag inspect` reports about a flight log: what it holds, and what it can serve as."""

from typing import Any

import numpy as np

from swarmlag.errors import InputError
from swarmlag.readers.flight_logs.link import measure_link, reboot_notes
from swarmlag.readers.flight_logs.log import FlightLog
from swarmlag.readers.flight_logs.manoeuvres import find_manoeuvres
from swarmlag.readers.flight_logs.parameters import vehicle_settings
from swarmlag.readers.flight_logs.route import as_mission
from swarmlag.readers.flight_logs.swarm_link import swarm_links
from swarmlag.readers.link_logs.probes import LatencyLog

Info = dict[str, Any]
Rows = list[tuple[str, str]]

DECIMALS = 6  # of the figures that `inspect --json` gives


def summarise(logs: list[FlightLog]) -> Info:
    """Ready for JSON. Further vehicles of a telemetry log are under `others`."""
    first, *others = map(_summary, logs)
    return first | {"others": others}


def _summary(log: FlightLog) -> Info:
    flown = [flight.motion for flight in log.flights]
    info: Info = {
        "kind": "flight_log",
        "format": log.format,
        "system": log.system,
        "autopilot": log.autopilot,
        "firmware": log.firmware,
        "duration_s": log.seconds,
        "reboots": len(log.reboots),
        "flights": len(flown),
        "airborne_s": sum(flight.seconds for flight in log.flights),
        "top_speed_m_s": max((np.hypot(*each.vel.T[:2]).max() for each in flown), default=0),
        "top_height_m": max((each.pos[:, 2].max() for each in flown), default=0),
        "parameters": len(log.parameters),
        "serves_as": [],
        "cannot_serve_as": {},
    }
    warnings = list(log.warnings)
    for setting, (key, use) in _USES.items():
        try:
            info[key] = use(log, warnings)
            info["serves_as"].append(setting)
        except InputError as error:
            info["cannot_serve_as"][setting] = str(error).removeprefix(f"{log.path}: ")
    return _rounded(info) | {"warnings": list(dict.fromkeys(warnings))}


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    return round(float(value), DECIMALS) if isinstance(value, float) else value


def _mission(log: FlightLog, warnings: list[str]) -> Info:
    mission = as_mission(log)
    warnings += mission.warnings
    return {"duration_s": log.longest_flight().seconds, "length_m": mission.route.length}


def _vehicle(log: FlightLog, warnings: list[str]) -> Info:
    log.longest_flight()
    settings = {key: reading.value for key, reading in vehicle_settings(log).items()}
    commands, targets = (
        sum(manoeuvre.seconds for manoeuvre in find_manoeuvres(log, setpoints))
        for setpoints in (log.commands, log.targets)
    )
    if not (settings or commands or targets):
        raise log.error(
            "it holds neither the autopilot's limits nor velocity commands, "
            "so the preset's values would all be kept."
        )
    return {"settings": settings, "commands_s": commands, "targets_s": targets}


def _heard(link: LatencyLog) -> Info:
    median, p99 = np.nanpercentile(link.delay, [50, 99]) * 1000
    return _rounded({"from": link.link, "loss": link.loss, "median_ms": median, "p99_ms": p99})


def _link(log: FlightLog, warnings: list[str]) -> Info:
    if log.packets is not None and (links := swarm_links(log.path)):
        warnings += links[0].warnings
        return {"heard": [_heard(each) for each in links]}
    link = measure_link(log)
    warnings += reboot_notes(link.reception)
    trips = link.round_trips
    return {
        "packets": link.reception.packets,
        "loss": link.reception.loss,
        "longest_gap_s": link.reception.longest_gap,
        "replayed": link.part,
        "replayed_s": link.seconds,
        "replayed_loss": link.loss,
        "longest_outage_s": link.longest_outage,
        "jitter_median_ms": link.jitter_at(50) * 1000 if link.stamped else None,
        "jitter_p99_ms": link.jitter_at(99) * 1000 if link.stamped else None,
        "round_trips": len(trips),
        "round_trip_median_ms": float(np.median(trips)) * 1000 if len(trips) else None,
    }


_USES = {
    "mission.file": ("as_mission", _mission),
    "vehicle.log": ("as_vehicle", _vehicle),
    "link.file": ("as_link", _link),
}


def describe(info: Info) -> str:
    """The summary as plain text."""
    rows = [row for vehicle in (info, *info["others"]) for row in _rows(vehicle)]
    lines = [f"  {label:<14}{text}" for label, text in rows]
    return "\n".join([f"{info['file']}: flight log ({info['format']})", *lines])


def _rows(info: Info) -> Rows:
    name = info["firmware"] or info["autopilot"] or "an unknown autopilot"
    flights = "{flights}, for {airborne_s:,.0f} s, up to {top_height_m:.1f} m and "
    flights += "{top_speed_m_s:.1f} m/s"
    rows = [
        ("vehicle", name if info["system"] is None else f"{name}, system id {info['system']}"),
        (
            "holds",
            "{duration_s:,.0f} s; parameters: {parameters:,}; reboots: {reboots}".format(**info),
        ),
        ("flights", flights.format(**info) if info["flights"] else "none"),
    ]
    for setting, (key, _) in _USES.items():
        first, *rest = _USE_LINES[key](info[key]) if key in info else [None]
        rows.append(
            (setting, f"yes: {first}" if first else f"no: {info['cannot_serve_as'][setting]}")
        )
        rows += [("", line) for line in rest]
    return rows + [("note", warning) for warning in info["warnings"]]


def _mission_lines(use: Info) -> list[str]:
    return ["a flight of {duration_s:,.0f} s and {length_m:,.0f} m".format(**use)]


def _vehicle_lines(use: Info) -> list[str]:
    settings = ", ".join(f"{key} {value:g}" for key, value in use["settings"].items())
    response = "no velocity commands, so no response can be fitted"
    if use["commands_s"]:
        response = f"{use['commands_s']:,.0f} s of velocity commands to fit the response to"
    elif use["targets_s"]:
        response = "no velocity commands, only its own targets, which say little about the lag"
    return [f"its parameters give {settings or 'no limits'}", response]


def _link_lines(use: Info) -> list[str]:
    if "heard" in use:  # by `swarmlag fly`
        line = (
            "from {from}: {loss:.2%} lost, delay median {median_ms:,.0f} ms, p99 {p99_ms:,.0f} ms"
        )
        return [line.format(**each) for each in use["heard"]]
    jitter = "jitter: median {jitter_median_ms:,.0f} ms, p99 {jitter_p99_ms:,.0f} ms"
    delay = "delay: {round_trips:,} round trips, median {round_trip_median_ms:,.0f} ms"
    lines = [
        "{packets:,} packets, {loss:.2%} missing, longest gap {longest_gap_s:.1f} s",
        "{replayed_s:,.0f} s {replayed} are replayed: {replayed_loss:.2%} lost, "
        "longest outage {longest_outage_s:.1f} s",
        "jitter: unknown" if use["jitter_p99_ms"] is None else jitter,
        delay if use["round_trips"] else "delay: unknown, since it holds no round trips",
    ]
    return [line.format(**use) for line in lines]


_USE_LINES = {"as_mission": _mission_lines, "as_vehicle": _vehicle_lines, "as_link": _link_lines}
