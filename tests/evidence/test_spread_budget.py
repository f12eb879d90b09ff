"""A budget that the workflow spreads over many jobs is the one that Python gives."""

import pandas as pd
import pytest

from swarmlag import api
from tests.studies import write_study
from tests.workflow.projects import jobs_run
from tests.workflow.test_spread import LARGE

pytestmark = pytest.mark.evidence


def test_the_budget_of_fifty_uavs_is_the_same_from_many_jobs_as_from_one_call(tmp_path):
    mission = {"side": 5, "laps": 1}
    write_study(tmp_path, LARGE | {"mission": mission, "grid": LARGE["grid"] | {"n_uavs": [50]}})
    target = "results/large/budget.csv"
    assert len(jobs_run(tmp_path, target)) > 50
    called = api.budget(api.load(tmp_path / "study.yaml"), "follow")
    (tmp_path / "called.csv").write_text(called.to_csv(index=False))
    called, built = pd.read_csv(tmp_path / "called.csv"), pd.read_csv(tmp_path / target)
    pd.testing.assert_frame_equal(built[called.columns], called, check_dtype=False)
