import shutil

import pytest
from filelock import FileLock

from tests.workflow.projects import RUNS, SMALL, start_project, succeed

OWN = SMALL | {
    "controllers": ["ardpf_delay", "controller.py:Spring"],
    "mission": {"file": "route.csv"},
}


@pytest.fixture
def small(tmp_path, tmp_path_factory):
    """A project of two controllers, one a user's, on a route from a file, built up to its runs."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if base.name.startswith("popen-") else base) / "small"
    with FileLock(f"{folder}.lock"):
        if not (folder / RUNS).exists():
            start_project(folder, OWN)
            script = folder / "controller.py"
            script.write_text("from gains import K\n" + script.read_text().replace("1.5", "K"))
            (folder / "gains.py").write_text("K = 1.5\n")
            succeed(folder, RUNS)
    return shutil.copytree(folder, tmp_path / "My Drive" / "été")


@pytest.fixture
def tiny(tmp_path, built):
    """A project with the whole default target built."""
    return shutil.copytree(built.parents[1], tmp_path / "tiny")
