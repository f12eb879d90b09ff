"""The vehicle of a study that names `vehicle.log`.

Each setting comes from the first of: the study, the autopilot's parameters in the log, a fit to
the log's setpoints and velocities, and the preset.
"""

from pathlib import Path
from typing import Any

import numpy as np

from swarmlag.readers.flight_logs import read_flight_log
from swarmlag.readers.flight_logs.log import GENERIC_PRESET, OWN_PRESET, FlightLog
from swarmlag.readers.flight_logs.manoeuvres import find_manoeuvres
from swarmlag.readers.flight_logs.parameters import vehicle_settings
from swarmlag.study.vehicle_fit import remarks
from swarmlag.study.vehicle_fit.draft import Draft
from swarmlag.study.vehicle_fit.response import fit_response
from swarmlag.study.vehicle_fit.trial import LEVEL, UP, Trial
from swarmlag.world.vehicles import GAINS
from swarmlag.world.vehicles.base import Vehicle

_AXES = ("east", "north", "up")


def fit_vehicle(path: Path, stated: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The settings that the log adds to those `stated`, with two tables as columns; and notes."""
    log = read_flight_log(path, stated.get("uav"), "vehicle.uav")
    log.longest_flight()  # or the reason why it has none
    draft = Draft(stated, {"preset": _preset_for(log, stated.get("preset"))})
    untouched = Draft({}, dict(draft.found))
    stock = untouched.vehicle()
    _take_parameters(log, draft, stock)
    trial = _trial_of(log, stock)
    notes = fit_response(trial, draft) if trial else []
    commanded = trial is not None and not trial.planned and trial.varies(LEVEL)
    if stock.shapes and not commanded and draft.open("a_max", "jerk", "lag") == ["jerk", "lag"]:
        draft.found["lag"] = stock.lag  # rather than one from a jerk that it may not have
    values, presets = draft.values(), untouched.values()
    sources = {key: _source(key, draft, values[key] == presets.get(key)) for key in values}
    table = {
        "setting": [f"vehicle.{key}" for key in values],
        "value": list(values.values()),
        "preset": [presets[key] for key in values],
        "source": list(sources.values()),
    }
    series, scores = _compare(trial, draft.vehicle(), stock)
    told = {
        key: value for key, value in values.items() if key not in GAINS or value != presets[key]
    }
    origins = remarks.origins(stock.preset, told, sources)
    if stock.preset != (own := _preset_for(log, None)):
        notes.append(f"The preset {own} models this autopilot; {stock.preset} does not.")
    notes = [origins, *remarks.evidence(log, trial), *notes, *scores]
    return {"settings": draft.found, "table": table, "series": series}, log.warnings + notes


def _preset_for(log: FlightLog, stated: str | None) -> str:
    own = OWN_PRESET.get(log.autopilot or "", GENERIC_PRESET)
    if stated not in (None, own, GENERIC_PRESET):
        raise log.error(
            f"this is the log of {log.autopilot or 'an unknown autopilot'}, but vehicle.preset "
            f"is {stated}. Set the preset to {own}, or use a log of the vehicle that will fly."
        )
    return stated or own


def _take_parameters(log: FlightLog, draft: Draft, stock: Vehicle) -> None:
    readings = vehicle_settings(log)
    unused = ["jerk"] * ("lag" in draft.stated)  # which would override that lag
    if stock.autopilot is None:
        unused = ["jerk", "lag", *GAINS]
    for key in draft.open(*(key for key in readings if key not in unused)):
        draft.found[key], draft.sources[key] = readings[key]


def _trial_of(log: FlightLog, stock: Vehicle) -> Trial | None:
    """Commands if they vary. Else the autopilot's own targets, which show less."""
    options = [(log.commands, False), (log.targets if stock.autopilot else None, True)]
    found = ((find_manoeuvres(log, setpoints), planned) for setpoints, planned in options)
    trials = [Trial(manoeuvres, planned) for manoeuvres, planned in found if manoeuvres]
    return next((trial for axes in (LEVEL, UP) for trial in trials if trial.varies(axes)), None)


def _source(key: str, draft: Draft, as_preset: bool) -> str:
    if key in draft.stated:
        return remarks.STATED
    follows = not as_preset or (key == "lag" and not draft.open("a_max", "jerk"))
    return draft.sources.get(key, remarks.DERIVED if follows else remarks.ASSUMED)


def _compare(
    trial: Trial | None, vehicle: Vehicle, stock: Vehicle
) -> tuple[dict[str, Any], list[str]]:
    """The velocities of the log, the fit and the preset, and how far they are apart."""
    if trial is None:
        return {}, []
    fitted, preset = trial.fly(vehicle), trial.fly(stock)
    groups = [axes for axes in (LEVEL, UP) if trial.varies(axes)]
    shown = [axis for axes in groups for axis in axes]
    velocities = {"asked": trial.asked, "logged": trial.logged, "fitted": fitted, "preset": preset}
    series = {name: values[:, shown].T.ravel() for name, values in velocities.items()}
    for name in ("time", "stretch", "held_out"):
        series[name] = np.tile(getattr(trial, name), len(shown))
    series["axis"] = np.repeat([_AXES[axis] for axis in shown], len(trial.time))
    errors = {axes == UP: (trial.error(fitted, axes), trial.error(preset, axes)) for axes in groups}
    return series, remarks.scores(errors)
