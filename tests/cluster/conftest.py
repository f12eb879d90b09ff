import pytest

from tests.workflow.projects import EVERYTHING, start_project, succeed


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """The results of an unbroken, local run of EVERYTHING."""
    folder = start_project(tmp_path_factory.mktemp("plain"), EVERYTHING)
    succeed(folder)
    return folder / "results" / "all"
