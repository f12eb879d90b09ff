"""The points that the paper leaves open, how we read each, and the changes that test it.

The report, the target `sensitivity` and the table in docs/paper.md all come from here.
"""

import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from swarmlag.settings import Study

POINTS: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


class Reading(NamedTuple):
    change: str
    settings: dict[str, Any]  # by dotted key


def readings(study: Study) -> dict[str, Reading]:
    """By name, the study itself and each change of one point's first setting."""
    v_max, other = study.vehicle.v_max, "message" if study.link.heading == "instant" else "instant"
    worked_out = {"v_max": v_max, "half of v_max": v_max / 2, "the other": other}
    found = {"default": Reading("As in this study", {})}
    for point in POINTS.values():
        for name, change in point.get("changes", {}).items():
            key, value = change.get("set", point["settings"][0]), change["to"]
            value = worked_out.get(value, value)
            found[name] = Reading(change["label"].format(value), {key: value})
    return found


def changed(study: Study, reading: Reading) -> Study:
    study = study.model_copy(deep=True)
    for key, value in reading.settings.items():
        section, _, leaf = key.rpartition(".")
        setattr(getattr(study, section) if section else study, leaf, value)
    return study
