"""What a verdict rests on, in words: each fact marked as measured, stated or assumed."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from swarmlag.control import kind_of, knows
from swarmlag.errors import UNKNOWN_DELAY
from swarmlag.report.surroundings import fence_outlines, height_limits
from swarmlag.report.wording import counted, figures, percent, some
from swarmlag.world.mission import top_speed
from swarmlag.world.scenario import Scenario
from swarmlag.world.vehicles import PRESETS

MEASURED, STATED, ASSUMED = "measured", "stated", "assumed"

_VEHICLE = {  # each setting's words; one that is unset or 0 is left out
    "v_max": "top speed {:g} m/s",
    "climb": "climb {:g} m/s",
    "descent": "descent {:g} m/s",
    "a_max": "acceleration {:g} m/s²",
    "a_vertical": "vertical acceleration {:g} m/s²",
    "jerk": "jerk {:g} m/s³",
    "lag": "lag {:g} s",
    "tilt_lag": "lag of the tilt {:g} s",
    "gain_p": "velocity gain {:g}",
    "span": "{:g} m across",
}
_POSITIONING = {"gps": "GPS", "rtk": "RTK", "indoor": "indoor positioning", None: "a fix"}
_FROM_LOG = {"stated": STATED, "preset": ASSUMED, "derived": ASSUMED, "bounded": ASSUMED}
_MODELS = {
    "uniform": "each message is late by a random time, up to the delay, and none is lost",
    "constant": "each message is late by exactly the delay, and none is lost",
    "packet": "messages with a random delay",
}


class Fact(NamedTuple):
    text: str
    mark: str  # MEASURED, STATED or ASSUMED


def _set(scenario: Scenario, text: str, *keys: str) -> Fact:
    """Stated if the study sets one of these keys, and else a default."""
    return Fact(text, STATED if scenario.stated.intersection(keys) else ASSUMED)


def _mission(scenario: Scenario, route: pd.DataFrame) -> list[Fact]:
    study, mission = scenario.study, scenario.study.mission
    length = figures(np.hypot(route.x.diff(), route.y.diff()).sum())
    size = f"{length} m in {figures(route.time.max())} s"
    size += f", up to {figures(route.z.max())} m high" * bool(route.z.max() > 0)
    path = _set(scenario, f"a built-in {mission.shape} route: {size}", "mission.shape")
    if mission.file:
        mark = MEASURED if scenario.route.recorded else STATED
        path = Fact(f"{Path(mission.file).name}: {size}", mark)
    formation = study.formation
    shape = Path(formation.file).name if formation.file else f"the shape “{formation.shape}”"
    turning = "turns with the leader" if formation.frame == "heading" else "keeps its bearing"
    return [
        path,
        _set(scenario, f"slots from {shape}", "formation.file", "formation.shape"),
        _set(scenario, f"the formation {turning}", "formation.frame"),
    ]


def _speed(scenario: Scenario) -> list[Fact]:
    mission, written = scenario.study.mission, scenario.waypoints
    text, mark = f"the leader flies at up to {figures(top_speed(scenario.route))} m/s", ASSUMED
    if mission.speed or (written and not written.unset.any()):
        mark = MEASURED if scenario.route.recorded and not mission.speed else STATED
    elif written:
        text += ", with a default on legs that have no speed"
    limits = {"corners at {:g} m/s²": mission.acceleration, "turns at {:g} °/s": mission.turn_rate}
    facts = [Fact(words.format(value), STATED) for words, value in limits.items() if value]
    return [Fact(text, mark), *facts]


def _vehicle(scenario: Scenario, fitted: pd.DataFrame | None) -> list[Fact]:
    vehicle = scenario.study.vehicle
    sources = {} if fitted is None else dict(zip(fitted.setting, fitted.source, strict=True))
    facts = []
    for key, words in _VEHICLE.items():
        if value := getattr(vehicle, key):
            fact = _set(scenario, words.format(value), f"vehicle.{key}")
            source = sources.get(f"vehicle.{key}")
            facts.append(fact._replace(mark=_FROM_LOG.get(source, MEASURED)) if source else fact)
    if vehicle.setpoints == "acceleration":
        facts.append(Fact("acceleration setpoints are sent, and exceed those limits", STATED))
    fix = f"{_POSITIONING[vehicle.positioning]} good to {vehicle.position_noise:g} m"
    fix = fix if vehicle.position_noise else "exact positions"
    facts.append(_set(scenario, fix, "vehicle.position_noise"))
    model = f"the {vehicle.preset} model, checked against {PRESETS[vehicle.preset].checked}"
    return [_set(scenario, model, "vehicle.preset"), *facts]


def _log(scenario: Scenario, notes: Sequence[str]) -> list[Fact]:
    assert scenario.log is not None
    link, (sent, delay) = scenario.study.link, scenario.log[:, :2].T
    text = f"{Path(str(link.file)).name}: {figures(np.ptp(sent))} s of log"
    text += f", {figures(100 * np.isnan(delay).mean(), 2)}% of it lost"
    if any(UNKNOWN_DELAY in note for note in notes):
        return [Fact(text, MEASURED), Fact("the delay is unknown, and flown as none", ASSUMED)]
    usual, worst = (figures(1000 * value) for value in np.nanquantile(delay, [0.5, 1]))
    timing = Fact(f"one way takes {usual} ms as a median and {worst} ms at worst", MEASURED)
    halved = any("were halved" in note for note in notes)
    return [Fact(text, MEASURED), timing, *[Fact("both ways are equally slow", ASSUMED)] * halved]


def _outages(scenario: Scenario) -> list[Fact]:
    """Who hears whom, and what a follower does when it hears nothing."""
    study, link, facts = scenario.study, scenario.study.link, []
    if link.hears is not None:
        facts.append(Fact(f"each hears the leader and its {link.hears} nearest", STATED))
    if link.outages:
        longest = max(outage.seconds for outage in link.outages)
        facts.append(Fact(f"{counted(len(link.outages), 'outage')} of up to {longest:g} s", STATED))
    if action := study.failsafe.action:
        facts.append(
            Fact(f"followers {action} after {study.follow.timeout:g} s of silence", STATED)
        )
    return facts


def _link(scenario: Scenario, notes: Sequence[str]) -> list[Fact]:
    link = scenario.study.link
    if link.model == "trace":
        facts = _log(scenario, notes)
    elif link.model == "channel":
        bits = f" at {link.bitrate or 0:,.0f} bit/s" * bool(link.bitrate)
        facts = [_set(scenario, f"a model of one shared {link.radio} channel{bits}", "link.radio")]
    else:
        facts = [_set(scenario, _MODELS.get(link.model, link.model), "link.model")]
    facts += _outages(scenario)
    if link.model in ("uniform", "constant"):
        return facts
    burst = f", {link.burst or 0:g} in a row on average" * bool(link.burst)
    besides = " besides those that the channel drops" * (link.model == "channel")
    loss = f"{percent(link.loss)} of messages are lost{burst}{besides}"
    clocks = f"clocks are off by {link.clock_error:g} s" if link.clock_error else "clocks agree"
    words = {
        "rate": f"{link.rate:g} messages a second",
        "loss": loss * (link.model != "trace"),
        "relay": "relayed by a ground station" * link.relay,
        "jitter": f"the delay varies by {percent(link.jitter)}" * (link.model == "packet"),
        "range": f"a range of {link.range:g} m" if link.range else "unlimited range",
        "clock_error": clocks,
    }
    return facts + [_set(scenario, text, f"link.{key}") for key, text in words.items() if text]


def _wind(scenario: Scenario) -> list[Fact]:
    wind, gust = scenario.study.wind, scenario.study.vehicle.gust
    steadiness = "turbulent" if gust else "steady"
    facts = [_set(scenario, f"{wind.speed:g} m/s, {steadiness}", "wind.speed")]
    facts.append(_set(scenario, f"the wind is from {wind.origin:g}°", "wind.from"))
    gusts = f"gusts that cause a drift of {gust:g} m/s" if gust else "no gusts"
    facts = facts if wind.speed else [_set(scenario, "no wind", "wind.speed")]
    return [*facts, _set(scenario, gusts, "vehicle.gust")]


def _criteria(scenario: Scenario) -> list[Fact]:
    study, criteria = scenario.study, scenario.study.criteria
    words = {
        "e_max": "the formation error, the followers' mean distance from their slots, stays "
        "within {:g} m",
        "d_coll": "no two UAVs come closer than {:g} m",
        "e_worst": "no follower is more than {:g} m from its slot",
    }
    facts = [
        _set(scenario, text.format(limit), f"criteria.{key}")
        for key, text in words.items()
        if (limit := getattr(criteria, key)) is not None
    ]
    if study.vehicle.span:
        facts.append(_set(scenario, "no UAV flies in another's downwash", "vehicle.span"))
    for name, height in height_limits(scenario).items():
        if name == "ground":
            facts.append(Fact("no UAV touches level ground but to take off and land", ASSUMED))
        else:
            facts.append(Fact(f"the {name} is at {height:g} m", STATED))
    return facts + [Fact("no UAV crosses the geofence", STATED)] * bool(fence_outlines(scenario))


def _joined(facts: list[Fact]) -> list[Fact]:
    """One for each mark."""
    marks = (MEASURED, STATED, ASSUMED)
    texts = {mark: [fact.text for fact in facts if fact.mark == mark] for mark in marks}
    return [Fact("; ".join(texts[mark]), mark) for mark in marks if texts[mark]]


def basis(
    scenario: Scenario, notes: Sequence[str], route: pd.DataFrame, fitted: pd.DataFrame | None
) -> dict[str, list[Fact]]:
    """By topic. `fitted` is vehicle.csv, where the study has one."""
    study = scenario.study
    flown = [f"{kind_of(name).label} (knows: {knows(name, study)})" for name in study.controllers]
    topics = {
        "Mission": _mission(scenario, route),
        "Speed": _speed(scenario),
        "Vehicle": _vehicle(scenario, fitted),
        "Link": _link(scenario, notes),
        "Wind": _wind(scenario),
        "Controllers": [Fact(some(flown, 3), STATED)],
        "Pass criteria": _criteria(scenario),
    }
    return {topic: _joined(facts) for topic, facts in topics.items()}


def left_out(scenario: Scenario) -> list[str]:
    """What this study's simulation does not have, each as a sentence."""
    study, link = scenario.study, scenario.study.link
    vehicle, recorded = study.vehicle, scenario.route.recorded
    radio = "Interference, antennas and fading with distance"
    if link.model == "trace":
        radio = "Any radio conditions that the log did not meet, and the swarm's own traffic"
    elif link.model != "channel":
        radio += ", and a channel filled by the swarm's own traffic"
    sentences = {
        "Terrain, obstacles, other aircraft and people.": True,
        "Failures of motors, batteries, sensors or software, and jumps of the position fix.": True,
        f"{radio}.": True,
        "Differences between the vehicles, and the push of one's air on another.": True,
        "The vehicle's inertia: it takes any velocity at once.": not vehicle.lag,
        "Downwash.": not vehicle.span,
        "The ground: no height fails a flight.": not {"ground", "floor"}
        & height_limits(scenario).keys(),
        "Any way of flying the route but the recorded one.": recorded,
        "A leader that is blown off its path, or that waits for its followers.": not recorded,
        "The leader's announced route: a recorded flight needs mission.plan for one.": recorded
        and scenario.plan is None
        and any(kind_of(name).preview for name in study.controllers),
        "A leader that leaves the route that it announces.": not recorded
        and any(kind_of(name).preview for name in study.controllers),
    }
    return [text for text, missing in sentences.items() if missing]
