"""The smallest changes to a failing study that were flown and pass."""

import json
import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from swarmlag.control import kind_of
from swarmlag.control.pursuit import gain_of
from swarmlag.control.safety import filter as _filter  # noqa: F401 (a change may add it)
from swarmlag.search.ahead import Strand
from swarmlag.search.axis import Axis, search_one
from swarmlag.search.trials import Case, Trials
from swarmlag.settings.control import Safety
from swarmlag.world.links import LINKS
from swarmlag.world.mission import top_speed
from swarmlag.world.vehicles import describe

SPACING = "grid.d_sep"
_STEP = 0.1  # of the study's own value
_SLOWEST, _GENTLEST, _LEAST, _MOST = 0.15, 0.1, 0.25, 4.0  # factors up to which a value is tried
_FASTEST_TURN = 90.0  # °/s: a heading that jumps is first slowed to this
_SWITCH = math.log(2)  # the size of a change that is no number, beside a doubling
_TRIES = 3  # values past the nearest that looked good, should it not be confirmed
_OFFERED = 3  # single changes
_TOGETHER = 3  # changes, where no single one is enough

Change = tuple[float, Case]  # its size, and the settings


def axis_of(setting: str, own: float, factor: float) -> Axis:
    return Axis(setting, own, own * factor, float(f"{own * _STEP:.1g}"))


def speed_axis(trials: Trials) -> Axis:
    return axis_of("mission.speed", float(f"{top_speed(trials.scenario.route):.3g}"), _SLOWEST)


def spacing_axes(trials: Trials) -> list[Axis]:
    return [axis_of(SPACING, trials.cell[SPACING], factor) for factor in (_MOST, _LEAST)]


def _axes(trials: Trials) -> Iterator[Axis]:
    scenario, kind = trials.scenario, kind_of(trials.setup.name)
    study, track = scenario.study, scenario.track
    yield speed_axis(trials)
    yield from spacing_axes(trials)
    if turn := np.degrees(np.abs(np.diff(track.heading)).max()) / study.dt:
        own = study.mission.turn_rate or float(f"{min(turn, _FASTEST_TURN):.2g}")
        yield axis_of("mission.turn_rate", own, _GENTLEST)
    if study.mission.acceleration:
        yield axis_of("mission.acceleration", study.mission.acceleration, _LEAST)
    gains = {"follow": lambda: float(f"{gain_of(study, describe(study)):.2g}")}
    gains["ardupilot_follow"] = lambda: study.ardupilot_follow.gain
    for section in gains.keys() & kind.settings:
        yield from (axis_of(f"{section}.gain", gains[section](), f) for f in (_LEAST, _MOST))
    if "rate" in getattr(LINKS.get(trials.setup.link), "settings", ()):
        slowest = max(_GENTLEST, 2 / study.follow.timeout / study.link.rate)
        yield from (axis_of("link.rate", study.link.rate, f) for f in (min(slowest, 1), _MOST))


def _switches(trials: Trials) -> Iterator[Case]:
    study, name = trials.scenario.study, trials.setup.name
    if study.formation.frame == "heading":
        yield {"formation.frame": "world"}
    if name not in study.safety.controllers:
        yield {"safety.controllers": sorted({*Safety().controllers, name})}
    elif study.safety.height:
        yield {"safety.height": False}


def _edge(trials: Trials, base: Case, axis: Axis) -> float:
    """How far along the axis a first look finds no failure; NaN if nowhere."""
    return search_one(axis, {0: True}, lambda v: not trials.glance(base | {axis.setting: v}))[1]


def _confirmed(trials: Trials, base: Case, axis: Axis, edge: float) -> float:
    """The first value from that distance on that passes at the budget's confidence; or NaN."""
    distances = {min(edge + axis.step * (2**turn - 1), axis.length) for turn in range(_TRIES)}
    values = (float(f"{axis.value(distance):.3g}") for distance in sorted(distances))
    return next((v for v in values if trials.shown(base | {axis.setting: v})), math.nan)


def _size(axis: Axis, value: float) -> float:
    return abs(math.log(value / axis.start))


def nearest(trials: Trials, base: Case, axes: list[Axis], most: int = 1) -> list[Change]:
    """Up to `most` single changes along these axes that pass on top of `base`, smallest first."""
    edges = [(axis, edge) for axis in axes if not math.isnan(edge := _edge(trials, base, axis))]
    found: list[Change] = []
    for axis, edge in sorted(edges, key=lambda each: _size(each[0], each[0].value(each[1]))):
        if len(found) < most and not math.isnan(value := _confirmed(trials, base, axis, edge)):
            found.append((_size(axis, value), {axis.setting: value}))
    return sorted(found, key=lambda change: change[0])


def _switched(trials: Trials, case: Case) -> bool:
    return trials.glance(case) and trials.shown(case)


def change_strands(trials: Trials, base: Case) -> list[Strand]:
    """Each single change by itself."""
    along = [partial(nearest, base=base, axes=[axis]) for axis in _axes(trials)]
    return [*along, *(partial(_switched, case=base | switch) for switch in _switches(trials))]


def _single(trials: Trials, base: Case, most: int) -> list[Case]:
    found = nearest(trials, base, [a for a in _axes(trials) if a.setting not in base], most)
    for switch in _switches(trials):
        if _switched(trials, base | switch):
            found.append((_SWITCH, switch))
    return [case for _, case in sorted(found, key=lambda change: change[0])[:most]]


def _most_helpful(trials: Trials, base: Case) -> Case:
    """Of the switches, and of each value halved or doubled."""
    halved = (
        {axis.setting: float(f"{np.clip(axis.end, axis.start / 2, 2 * axis.start):.3g}")}
        for axis in _axes(trials)
    )
    cases = [case for case in (*_switches(trials), *halved) if not case.keys() & base.keys()]
    return min(cases, key=lambda case: trials.shortfall(base | case))


def _line(setting: str, value: Any) -> str:
    value = [value] if setting == SPACING else value
    return f"{setting}: {json.dumps(value)}"


def changes(trials: Trials, base: Case) -> list[list[str]]:
    """Ways to make `base` pass, each as lines to add to the study. Any one way is enough."""
    ways, made = _single(trials, base, _OFFERED), dict[str, Any]()
    while not ways and len(made) + 1 < _TOGETHER:
        made |= _most_helpful(trials, base | made)
        ways = [made | last for last in _single(trials, base | made, 1)]
    return [[_line(*setting) for setting in way.items()] for way in ways]
