"""Edits during a run, clashing names, jobs that hang or die, and disks without locks."""

import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from swarmlag.errors import InputError
from swarmlag.home import PACKAGE
from swarmlag.kernel import cache
from swarmlag.pipeline import locks
from swarmlag.pipeline.code import Files, unchanged
from tests.studies import build, write_study
from tests.workflow.conftest import OWN
from tests.workflow.projects import RUNS, wait_until


def test_a_file_that_is_edited_under_its_job_and_restored_leaves_no_result(small):
    (small / "gains.py").write_text(
        "import pathlib\nfile = pathlib.Path('controller.py')\ntext = file.read_text()\n"
        "file.write_text('edited')\nfile.write_text(text)\nK = 1\n"
    )
    finished = build(small, "study.yaml", RUNS)
    assert "controller.py was changed while the study ran" in finished.stderr
    assert not list(small.glob("results/small/*/*Spring*.json"))
    assert not list(small.glob("results/small/flights/Spring/*"))


@pytest.mark.parametrize("change", [lambda path: path.write_text("b"), lambda path: path.unlink()])
def test_a_job_refuses_a_file_that_was_changed_after_planning(tmp_path, change):
    (path := tmp_path / "route.csv").write_text("a")
    planned = Files.of([path])
    with unchanged(planned):
        pass
    change(path)
    with pytest.raises(InputError, match="was changed while"), unchanged(planned):
        pytest.fail("The job started.")


def test_a_folder_belongs_to_its_study_for_as_long_as_that_file_exists(small):
    write_study(small, OWN | {"runs": 3}, "other.yaml")
    before = (small / "results/small/settings.yaml").read_bytes()
    finished = build(small, "other.yaml", RUNS)
    assert "holds the results of study.yaml, and other.yaml has the same name" in finished.stderr
    assert finished.returncode == 1
    assert (small / "results/small/settings.yaml").read_bytes() == before
    write_study(small, OWN, "copy.yaml")
    assert "Nothing to be done" in build(small, "copy.yaml", RUNS).stderr
    (small / "study.yaml").unlink()
    assert build(small, "other.yaml", RUNS, "--dry-run").returncode == 0


def test_sigterm_ends_a_controller_that_hangs_and_ignores_signals(small):
    (small / "gains.py").write_text(
        "import os, signal, time\nfor number in (2, 15): signal.signal(number, signal.SIG_IGN)\n"
        "open('pid.new', 'w').write(str(os.getpid())); os.rename('pid.new', 'pid'); time.sleep(600)"
    )
    command = [sys.executable, "-m", "swarmlag", "run", "study.yaml", RUNS]
    with subprocess.Popen(command, cwd=small, stderr=subprocess.PIPE, text=True) as run:
        wait_until(lambda: (small / "pid").exists() or run.poll() is not None)
        job = psutil.Process(int((small / "pid").read_text()))
        run.terminate()
        assert "Stopped" in run.communicate(timeout=120)[1]
    assert run.returncode == 128 + signal.SIGTERM
    with suppress(psutil.NoSuchProcess):
        assert job.status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("death", "message"),
    [
        (
            "os.kill(os.getpid(), 9)",
            "evaluate-Spring-0-0 was killed, most likely for lack of memory",
        ),
        ("os.abort()", "evaluate-Spring-0-0 crashed"),
    ],
)
def test_a_job_that_dies_without_a_word_gets_a_plain_message(small, death, message):
    (small / "gains.py").write_text(f"import os\n{death}")
    finished = build(small, "study.yaml", RUNS)
    assert finished.returncode == 1
    assert message in finished.stderr.splitlines()[-1] and "Error in rule" not in finished.stderr


@pytest.mark.parametrize(("first", "flock"), [("claim", True), ("join", True), ("claim", False)])
def test_a_run_waits_for_the_process_that_it_names_even_without_flock(tmp_path, first, flock):
    def start(call):
        code = f"""
import errno, fcntl, pathlib
from swarmlag.pipeline import locks
def unsupported(*_): raise OSError(errno.ENOSYS, "no locks")
fcntl.flock = fcntl.flock if {flock} else unsupported
locks.{call}(pathlib.Path())
print("held", flush=True)
input()"""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, text=True, **pipes)

    with start(first) as holder:
        assert holder.stdout.readline() == "held\n"
        with start("claim") as waiter:
            said = waiter.stdout.readline()
            holder.kill()
            holder.wait()
            assert said.startswith(locks.WAITING) and f"process {holder.pid}" in said
            assert waiter.communicate("\n", timeout=120)[0] == "held\n"


def test_unlike_processors_keep_their_kernels_apart(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(cache, "_processor", cache._processor.__wrapped__)
    folders = set()
    for name, features in (("a", "+avx2"), ("a", "-avx2"), ("b", "+avx2"), ("a", "+avx2")):
        monkeypatch.setattr(cache, "get_host_cpu_name", lambda name=name: name)
        monkeypatch.setattr(cache, "get_host_cpu_features", lambda features=features: features)
        folders.add(cache.cache_folder.__wrapped__("swarmlag.sim.metrics"))
    assert len(folders) == 3


def test_a_kernels_cache_covers_a_module_that_is_imported_whole():
    assert (PACKAGE / "pipeline/workload.py").read_bytes() in cache._sources(
        "swarmlag.pipeline.plan"
    )
