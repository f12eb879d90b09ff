"""The package in a clean environment, away from the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.studies import ROOT
from tests.workflow.projects import copy_checkout

pytestmark = pytest.mark.cluster


def call(*command, **options):
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def wheel(source):
    """By way of the source distribution, so that this too must be complete."""
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", source.parent, source)
    return next(source.parent.glob("*.whl"))


def git_url(source):
    git = ("git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org")
    for arguments in (["init"], ["add", "."], ["commit", "--message", "test"]):
        call(*git, *arguments)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize(
    ("package", "place"), [(wheel, "My Drive/été"), (git_url, "plain")], ids=["wheel", "git"]
)
def test_init_then_run_works_from_an_installed_package(tmp_path, package, place):
    source, folder = tmp_path / "source", tmp_path / place
    copy_checkout(source)
    clean = {"env": {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}}
    call(sys.executable, "-m", "venv", folder / "venv", **clean)
    pip = (folder / "venv/bin/python", "-m", "pip", "install")
    call(*pip, "--constraint", ROOT / "constraints.txt", package(source), **clean)
    shutil.rmtree(source)
    swarmlag, inside = folder / "venv/bin/swarmlag", {"cwd": folder, **clean}
    call(swarmlag, "init", **inside)
    answer = call(swarmlag, "run", "study.yaml", **inside)
    assert answer == (folder / "results/example/answer.txt").read_text()
    assert (folder / "results/example/report.html").is_file()
    planned = call(swarmlag, "run", "--profile", "slurm", "--dry-run", **inside)
    assert "results/paper/report.html" in planned
    shutil.rmtree(folder / "venv")  # over a gigabyte
