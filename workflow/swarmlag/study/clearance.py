"""Whether a study may be flown on real vehicles, and within which budget."""

import csv
import hashlib
import json
import math
from pathlib import Path
from typing import Any

from swarmlag.control import kind_of
from swarmlag.control.setup import heard_by
from swarmlag.errors import InputError
from swarmlag.onboard.bridge.orders import FIX_RATES
from swarmlag.readers.flight_logs.log import GENERIC_PRESET, OWN_PRESET
from swarmlag.settings import Study
from swarmlag.study.load import load
from swarmlag.study.user_files import INPUTS, Contents, files_of, read_file
from swarmlag.study.written import nested, read_settings
from swarmlag.world.scenario import Scenario

_PRESETS = (*OWN_PRESET.values(), GENERIC_PRESET)
_PASSING = ("measured", "above_range")
_PATHS = ("custom", *(each.settings[0] for each in INPUTS.values()))
_ANYWAY = "For a first test without one, state a limit of your own with --max-age."


def _provenance(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / "provenance.json").read_bytes())
        return {"settings": dict(record["settings"]), "inputs": set(record["inputs"].values())}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load_to_fly(path: Path, results: Path | None) -> tuple[Scenario, Path]:
    """The scenario, and its results' folder. The link's log is not needed, so it is not read."""

    def folder(name: str) -> Path:
        near = Path("results", name), path.parent / "results" / name
        return results or next((each for each in near if each.is_dir()), near[0])

    def read(kind: str, study: Study) -> Contents:
        if kind == "link":
            return {}, []
        made = _provenance(folder(study.name)) if kind == "vehicle" else {}
        if made and _hash(files_of(study)[kind]) in made["inputs"]:  # fitting again takes long
            stated = study.vehicle.model_fields_set
            fitted = {k: v for k, v in made["settings"]["vehicle"].items() if k not in stated}
            return {"settings": fitted}, []
        return read_file(kind, study)

    if (settings := nested(read_settings(path))).get("sweep"):
        raise InputError("The study has a sweep. Write the values to fly in its place.")
    scenario = load(settings, path.parent, read, real_link=True)
    return scenario, folder(scenario.study.name)


def check_flyable(scenario: Scenario, controller: str, n_uavs: int, d_sep: float) -> None:
    """Refuse a study that assumed something which no real flight has."""
    study = scenario.study
    if study.vehicle.preset not in _PRESETS or study.vehicle.positioning == "indoor":
        raise InputError(
            f"The study flew vehicle.preset {study.vehicle.preset} with positioning "
            f"{study.vehicle.positioning}, but this flies {', '.join(_PRESETS)} by GPS."
        )
    if not kind_of(controller).delayed or heard_by(controller, study).instant_heading:
        raise InputError(
            f"{controller} was simulated with knowledge that no radio gives. Choose another "
            "controller, or a link.model other than uniform."
        )
    if not scenario.route.on_ground:
        raise InputError(
            "The study's mission does not start on the ground, so the followers would not know "
            "where the ground is. Give mission.file the leader's real mission, with its take-off."
        )
    if scenario.standing(n_uavs, d_sep).depth:
        raise InputError(
            "The formation has slots below its leader, which the study started in the air. "
            "A real leader stands on the ground: make the lowest UAV the leader."
        )
    if study.link.rate > FIX_RATES[1]:
        raise InputError(
            f"link.rate is {study.link.rate:g}, but at most {FIX_RATES[1]:g} is flown."
        )


def _flat(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        if (key := prefix + name) not in _PATHS:
            flat |= _flat(value, f"{key}.") if isinstance(value, dict) else {key: value}
    return flat


def _change(study: Study, folder: Path) -> str:
    """What differs from the study that made these results. Files count by their contents."""
    if not (made := _provenance(folder)):
        return "it has no provenance.json"
    then, now = _flat(made["settings"]), _flat(json.loads(study.model_dump_json(by_alias=True)))
    for key in sorted(then.keys() | now.keys()):
        if then.get(key) != now.get(key):
            return f"{key} was {then.get(key)}, and is now {now.get(key)}"
    for file in (*files_of(study).values(), *map(Path, study.custom.values())):
        if _hash(file) not in made["inputs"]:
            return f"{file} has changed"
    outdated = folder / "outdated.txt"
    stale = outdated.is_file() and "budget.csv" in outdated.read_text().splitlines()
    return "its last run did not finish" * stale


def allowed_age(study: Study, folder: Path, controller: str, n_uavs: int, d_sep: float) -> float:
    """The mean age of messages at the budget, s. Unlike the delay, a vehicle can measure it."""
    path = folder / "budget.csv"
    if not path.is_file():
        raise InputError(
            f"The study has no budget: there is no {path}. Run the study, or name its results "
            f"with --results. {_ANYWAY}"
        )
    if change := _change(study, folder):
        raise InputError(f"{path} is not this study's budget: {change}. Run the study again.")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [
                row
                for row in csv.DictReader(file)
                if (row["controller"], int(row["n_uavs"])) == (controller, n_uavs)
                and math.isclose(float(row["d_sep"]), d_sep)
            ]
        status = rows[0]["status"] if rows else "missing"
        if status in _PASSING and 0 <= (age := float(rows[0]["age_mean"])) < math.inf:
            return age
    except (ValueError, KeyError, TypeError, csv.Error):
        raise InputError(f"{path} is damaged. Delete it, and run the study again.") from None
    raise InputError(
        f"{controller} has no passing budget for {n_uavs} UAVs at {d_sep:g} m: in {path} it is "
        f"{status}. The study's report says what to change."
    )
