"""Our cached files: damage is noticed and named, and none of them is a pickle."""

import re

import numpy as np
import pandas as pd
import pytest
from pandera.pandas import Column, DataFrameSchema

from swarmlag.errors import InputError
from swarmlag.home import PACKAGE
from swarmlag.pipeline import inputs
from swarmlag.store import schemas
from swarmlag.store.files import writing
from swarmlag.store.objects import read_object, write_object
from swarmlag.store.policy import read_policy
from swarmlag.store.tables import read_table, write_table
from swarmlag.study.resolve import resolve
from swarmlag.study.user_files import read_file
from swarmlag.world.waypoints import Waypoints
from tests.workflow.projects import start_project

READERS = {
    "runs.parquet": lambda path: read_table(path, schemas.RUNS),
    "stability.csv": lambda path: read_table(path, schemas.STABILITY),
    "policies/robust_seed0.safetensors": read_policy,
}
DAMAGE = {
    "empty": lambda data: b"",
    "halved": lambda data: data[: len(data) // 2],
    "first line only": lambda data: data[: data.find(b"\n", 0, len(data) // 2) + 1],
    "cut at a line's end": lambda data: data[: data.rfind(b"\n", 0, -1) + 1],
    "zeros inside": lambda data: data[:300] + bytes(200) + data[500:],
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", READERS)
def test_a_damaged_file_is_named(built, tmp_path, name, damage):
    READERS[name](built / name)
    path = tmp_path / name.replace("/", "-")
    path.write_bytes(DAMAGE[damage]((built / name).read_bytes()))
    with pytest.raises(InputError, match=re.escape(f"{path} is damaged")):
        READERS[name](path)


def test_text_in_a_table_comes_back_as_written_and_a_blank_number_as_missing(tmp_path):
    schema = DataFrameSchema(
        {"name": Column(str), "size": Column(float, nullable=True)}, coerce=True
    )
    table = pd.DataFrame({"name": ["", "NA", "None", "007"], "size": [np.nan, np.inf, 0.1, 7]})
    write_table(tmp_path / "table.csv", table, schema)
    pd.testing.assert_frame_equal(read_table(tmp_path / "table.csv", schema), table)


def test_a_table_of_a_later_format_is_refused(built, tmp_path):
    path = tmp_path / "stability.csv"
    path.write_text((built / path.name).read_text().replace(",1\n", ",2\n"))
    with pytest.raises(InputError, match="format version 2"):
        read_table(path, schemas.STABILITY)


def test_a_write_that_fails_keeps_the_old_file_and_leaves_no_other(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(InputError, match=r"table\.csv: No space"), writing(path) as partial:
        partial.write_text("ne")
        raise OSError(28, "full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_what_a_reader_returns_is_stored_whole(tmp_path):
    route = Waypoints(np.eye(3) / 3, np.array([np.nan, 1, 2]), np.zeros(3), smooth=True)
    stored = {"route": route, "more": [np.array([True]), np.zeros((0, 2), int), "été", None]}
    write_object(tmp_path / "a.parquet", stored)
    assert repr(read_object(tmp_path / "a.parquet")) == repr(stored)


def test_a_large_file_is_parsed_once_for_all_plans_and_its_job(tmp_path, monkeypatch):
    monkeypatch.chdir(start_project(tmp_path, {}))
    study, parsed = resolve({"mission": {"file": "route.csv"}}), []
    monkeypatch.setattr(inputs, "_QUICK_BYTES", 0)
    monkeypatch.setattr(inputs, "read_file", lambda *given: parsed.append(1) or read_file(*given))
    first, again = (inputs.read_for_plan("mission", study) for _ in range(2))
    job = inputs.read_once("mission", study, inputs.fingerprint("mission", study))
    assert repr(first) == repr(again) == repr(job) and len(parsed) == 1
    study.mission.laps = 2
    assert len(inputs.read_for_plan("mission", study)[0]["waypoints"].pos) == 8


def test_the_library_unpickles_nothing():
    loads = re.compile(r"import \w*pickle|_pickle|torch\.load|np\.load\(|joblib|shelve|marshal")
    assert [path for path in PACKAGE.rglob("*.py") if loads.search(path.read_text())] == []
