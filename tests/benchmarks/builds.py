"""Whole builds and commands, as users call them. Name benchmarks to run only those.

Builds start with no results and, except in `spread`, no compiled kernels, in the folder that
BENCHMARK_DIR names, or else in a temporary one.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from swarmlag.control import PAPERS_FIVE
from tests.studies import write_study

BASE = Path(os.environ.get("BENCHMARK_DIR") or tempfile.mkdtemp())
SWARMLAG = str(Path(sys.executable).with_name("swarmlag"))


def timed(folder, *command, **variables):
    """Wall and CPU seconds."""
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")} | variables
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, cwd=folder, env=variables, check=True, capture_output=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def fresh(name):
    shutil.rmtree(BASE / name, ignore_errors=True)
    (BASE / name).mkdir(parents=True)
    return BASE / name


def longest_chain(study, jobs):
    recipes = {
        job["recipe"]: json.loads((study / "recipes" / f"{job['recipe']}.json").read_text())
        for job in jobs
    }
    outputs = ((job, recipes[job["recipe"]]["outputs"].values()) for job in jobs)
    maker = {path: job for job, named in outputs for paths in named for path in paths}

    @cache
    def chain(recipe, seconds):
        inputs = recipes[recipe]["inputs"]
        before = [maker[path] for paths in inputs.values() for path in paths if path in maker]
        return seconds + max((chain(job["recipe"], job["cpu_s"]) for job in before), default=0)

    return max(chain(job["recipe"], job["cpu_s"]) for job in jobs)


def cold_build(label, folder, *arguments):
    wall, cpu = timed(folder, SWARMLAG, "run", *arguments)
    (study,) = (folder / "results").iterdir()
    jobs = [json.loads(log.read_text().splitlines()[-1]) for log in study.glob("logs/*.log")]
    work = sum(job["cpu_s"] - job["start_up_s"] for job in jobs)
    largest = max(jobs, key=lambda job: job["peak_mb"])
    print(
        f"{label}: {wall:.0f} s, {cpu:.0f} CPU s in {len(jobs)} jobs; {cpu / wall:.2f} cores busy; "
        f"{1 - work / cpu:.1%} start-up and scheduling; longest chain "
        f"1/{cpu / longest_chain(study, jobs):.1f} of the CPU time; "
        f"at most {largest['peak_mb']} MB ({largest['recipe']})",
        flush=True,
    )


def least(label, folder, *command, before=lambda: None):
    seconds = min(before() or timed(folder, *command)[0] for _ in range(3))
    print(f"{label}: {seconds:.2f} s", flush=True)


def paper():
    folder = fresh("five")
    cold_build("The paper's five", folder, write_study(folder, {"controllers": list(PAPERS_FIVE)}))


def default():
    folder = fresh("default")
    cold_build("The default study", folder)
    least("swarmlag --help", folder, SWARMLAG, "--help")
    least("A build with nothing to do", folder, SWARMLAG, "run")
    for name in ("comparison", "stability_map", "formation_error"):
        figure = f"results/paper/figures/{name}.png"
        least(
            f"One figure, {name}", folder, SWARMLAG, "run", figure, before=(folder / figure).unlink
        )


def example():
    folder = fresh("example")
    timed(folder, SWARMLAG, "init")
    cold_build("The worked example", folder, "study.yaml")
    delays = np.random.default_rng(0).gamma(4, 20, 1_000_000)
    lines = (
        f"64 bytes from a: icmp_seq={(n + 1) % 65536} ttl=64 time={ms:.1f} ms"
        for n, ms in enumerate(delays)
    )
    (folder / "long.txt").write_text(
        "\n".join(["PING a (192.0.2.1) 56(84) bytes of data.", *lines])
    )
    least("Reading a million lines of ping", folder, SWARMLAG, "inspect", "long.txt")


def large():
    """Whole builds at the usual size, and with one thing ten times as large."""
    usual = {
        "controllers": ["ardpf_delay", "il_robust", "follow"],
        "grid": {"n_uavs": [10], "d_sep": [4], "delay": [0.3, 3]},
        "mission": {"shape": "eight", "side": 45, "laps": 2},
        "runs": 10,
        "training": {"seeds": 1, "epochs": 30},
        "budget": {"build": False},
    }
    changes = {
        "Usual size": {},
        "Ten times the laps": {"mission": usual["mission"] | {"laps": 20}},
        "100 runs a cell": {"runs": 100},
        "1,000 runs a cell": {"runs": 1000},
        "100 UAVs": {"grid": usual["grid"] | {"n_uavs": [100]}, "formation": {"shape": "grid"}},
    }
    for label, change in changes.items():
        folder = fresh("large")
        cold_build(label, folder, write_study(folder, usual | change))


def spread():
    """A budget and an envelope for 50 UAVs, each by itself, once the kernels are compiled."""
    study = {
        "name": "spread",
        "controllers": ["follow"],
        "mission": {"shape": "lawnmower", "side": 100, "rows": 3, "laps": 1, "speed": 4},
        "formation": {"shape": "grid", "frame": "world"},
        "vehicle": {"preset": "arducopter"},
        "link": {"model": "packet", "hears": 6},
        "criteria": {"e_max": 5, "d_coll": 1},
        "grid": {"n_uavs": [50], "d_sep": [10], "delay": [0.1]},
        "envelope": ["mission.speed"],
    }
    folder = fresh("spread")
    quick = write_study(folder, study | {"budget": {"reliability": 0.5}})
    timed(folder, SWARMLAG, "run", quick, "results/spread/budget.csv")
    for table in ("budget", "envelope"):
        shutil.rmtree(folder / "results")
        target = f"results/spread/{table}.csv"
        cold_build(f"The {table} of 50 UAVs", folder, write_study(folder, study), target)
        assert pd.read_csv(folder / target).status.item() in ("measured", "passes")


if __name__ == "__main__":
    for benchmark in (paper, default, example, large, spread):
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            benchmark()
