import pytest

from tests.studies import ROOT
from tests.workflow.projects import (
    EVERYTHING,
    assert_same_tables,
    jobs_run,
    start_project,
    succeed,
)

pytestmark = pytest.mark.cluster
CONDA = ("--sdm", "conda", "--conda-prefix", ROOT / ".cluster" / "envs")


def test_conda_environments_give_the_tables_of_the_plain_run(tmp_path, plain):
    succeed(start_project(tmp_path, EVERYTHING), *CONDA)
    results = tmp_path / "results" / "all"
    assert_same_tables(results, plain, rtol=1e-4)
    assert jobs_run(tmp_path, *CONDA) == set()
    assert all(str(CONDA[-1]) in log.read_text() for log in results.glob("logs/*"))
