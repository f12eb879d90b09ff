"""The whole workflow, on a user's controller whose delay margin is known exactly."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.evidence.consensus import GAIN
from tests.studies import build, write_study

STUDY = {
    "name": "consensus",
    "controllers": [f"{Path(__file__).with_name('consensus.py')}:Consensus"],
    "grid": {"n_uavs": [3, 5, 8], "d_sep": [3, 6], "delay": [1, 2, 4]},
    "runs": 2,
    "mission": {"side": 3, "speed": 0.01, "laps": 1},
    "formation": {"frame": "world"},
    "link": {"model": "constant"},
    "vehicle": {"v_max": 100},
}


def levin_may(n_uavs, dt=0.1):
    """x[n+1] = x[n] - q·x[n-m] is stable exactly when q < 2·cos(mπ/(2m+1)); here q = k·N·dt."""
    steps = np.arange(1000)
    return dt * steps[GAIN * n_uavs * dt < 2 * np.cos(steps * np.pi / (2 * steps + 1))].max()


def test_the_search_finds_the_levin_may_limit_and_the_fit_its_exponents(tmp_path):
    finished = build(tmp_path, write_study(tmp_path, STUDY), "results/consensus/fit.csv")
    assert finished.returncode == 0, finished.stderr
    boundary = pd.read_csv(tmp_path / "results/consensus/boundary.csv")
    boundary["known"] = boundary.n_uavs.map(levin_may)
    fit = pd.read_csv(tmp_path / "results/consensus/fit.csv").set_index("method").loc["refined"]
    print(boundary[["n_uavs", "d_sep", "tau_max", "known"]], fit[["k0", "alpha", "beta"]], sep="\n")
    assert boundary.tau_max.tolist() == pytest.approx(boundary.known.tolist(), rel=0.05, abs=0.101)
    assert (fit.alpha, fit.beta) == pytest.approx((1, 0), abs=0.1)
    assert fit.k0 == pytest.approx(GAIN, rel=0.15)
