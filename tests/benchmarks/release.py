"""Speed beside the first release, taken in turns. Name benchmarks to run only those.

The release comes from this repository's history, and runs in this environment.
"""

import json
import os
import shutil
import subprocess
import sys
from functools import cache

from tests.benchmarks.builds import fresh, timed
from tests.studies import ROOT

RELEASE = "61dbb03"
SWARMLAG = sys.executable, "-m", "swarmlag"
FLIGHTS = """
import json, sys, timeit
from swarmlag.api import load, simulate
scenario = load(json.loads(sys.argv[1]))
seconds = min(timeit.repeat(lambda: simulate(scenario, "follow"), number=1, repeat=4))
print(10 * scenario.study.runs * scenario.track.steps / seconds / 1e6)
"""


@cache
def versions():
    """Where each is imported from, ours first."""
    folder = fresh("release")
    files = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True)
    subprocess.run(["tar", "-x"], input=files.stdout, cwd=folder, check=True)
    return {"ours": str(ROOT / "workflow"), "theirs": str(folder / "workflow")}


def show(work, ours, theirs, unit, target):
    detail = f"{ours:.1f} against {theirs:.1f} {unit}"
    print(f"{work:<54}{ours / theirs:>6.2f}   target {target:<8}{detail}", flush=True)


def builds(folders, before, *arguments, turns=3):
    """The least time of each version's build."""
    times = {name: [] for name in folders}
    for turn in range(turns):
        for name, folder in folders.items():
            before(folder, turn)
            command = *SWARMLAG, "run", *arguments
            times[name].append(timed(folder, *command, PYTHONPATH=versions()[name])[0])
    return map(min, times.values())


def flights():
    """Ours flies the whole autopilot, and the release its plain lag."""
    study = {
        "mission": {"laps": 1, "side": 100, "speed": 4},
        "formation": {"frame": "world"},
        "link": {"model": "packet", "loss": 0.05, "burst": 3},
        "grid": {"n_uavs": [10], "d_sep": [6], "delay": [0.5]},
        "runs": 1000,
    }
    vehicles = {"ours": {"preset": "arducopter"}, "theirs": {"preset": "multirotor", "v_max": 10}}

    def rate(name):
        settings = json.dumps(study | {"vehicle": vehicles[name]})
        command = sys.executable, "-P", "-c", FLIGHTS, settings
        variables = os.environ | {"PYTHONPATH": versions()[name]}
        return float(subprocess.check_output(command, env=variables))

    rates = map(max, zip(*(map(rate, vehicles) for _ in range(2)), strict=True))
    show("follow with its filter on packet: speed", *rates, "million UAV-steps/s", ">= 2")


def example():
    """Each version's own, as `swarmlag init` writes it."""
    folders = {name: fresh(f"example-{name}") for name in versions()}
    for name, folder in folders.items():
        timed(folder, *SWARMLAG, "init", PYTHONPATH=versions()[name])

    def forget(folder, _):
        for made in ("results", "kernels", ".snakemake"):
            shutil.rmtree(folder / made, ignore_errors=True)

    def edit(folder, turn):
        text = (folder / "study.yaml").read_text()
        old, new = (f"loss: 0.0{5 + step}" for step in (turn, turn + 1))
        assert old in text
        (folder / "study.yaml").write_text(text.replace(old, new))

    show("The example, nothing compiled: time", *builds(folders, forget, "study.yaml"), "s", "<= 1")
    show("The example after an edit: time", *builds(folders, edit, "study.yaml"), "s", "<= 0.5")


def default():
    folders = {name: fresh(f"default-{name}") for name in versions()}
    show("The default study: time", *builds(folders, lambda *_: None, turns=1), "s", "<= 1")


if __name__ == "__main__":
    for benchmark in (flights, example, default):
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            benchmark()
