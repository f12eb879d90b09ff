"""Each feature through Python and through the command: at its usual size, and at ten times that.

Kernels are compiled first. Name features to time only those.
"""

import shutil
import sys
import time

from swarmlag import api
from swarmlag.study.written import laid_over
from tests.benchmarks.builds import SWARMLAG, fresh, timed
from tests.studies import write_study

USUAL = {
    "controllers": ["follow"],
    "mission": {"shape": "lawnmower", "side": 60, "speed": 3, "laps": 1},
    "formation": {"shape": "grid", "frame": "world"},
    "vehicle": {"preset": "arducopter"},
    "link": {"model": "packet", "loss": 0.02},
    "criteria": {"e_max": 6, "d_coll": 1},
    "grid": {"n_uavs": [6], "d_sep": [10], "delay": [0.1, 0.4]},
    "search": {"max_delay": 2},
    "budget": {"build": False},
    "runs": 30,
}
NEAR = {"link": {"hears": 4}}
FEATURES = {
    "arducopter": {},
    "px4": {"vehicle": {"preset": "px4"}},
    "setpoints": {"vehicle": {"setpoints": "acceleration"}},
    "wind": {"wind": {"speed": 5, "from": 270}},
    "airspace": {"airspace": {"floor": -20, "ceiling": 120}},
    "ardupilot_follow": {"controllers": ["ardupilot_follow"]},
    "wifi": {"link": {"model": "channel", "radio": "wifi", "rate": 5}},
    "relay": {"link": {"model": "channel", "radio": "espnow", "rate": 2, "relay": True}},
    "hears": NEAR,
    "failsafe": {"link": {"outages": [{"uav": 0, "seconds": 8}]}, "failsafe": {"action": "hold"}},
    "sweep": {"sweep": {"link.loss": [0, 0.1, 0.3]}},
    "budget": NEAR | {"budget": {"build": True, "reliability": 0.9}},
    "envelope": NEAR | {"budget": {"reliability": 0.9}, "envelope": ["mission.speed"]},
}
SIZES = {
    "usual": {},
    "60 UAVs": {"grid": {"n_uavs": [60]}},
    "10 laps": {"mission": {"laps": 10}},
}


def through_python(settings):
    """Seconds to load and fly it; an envelope has no call."""
    if "envelope" in settings:
        return float("nan")
    call, start = api.budget if settings["budget"]["build"] else api.simulate, time.perf_counter()
    call(api.load(settings), settings["controllers"][0])
    return time.perf_counter() - start


def through_command(folder, settings):
    shutil.rmtree(folder / "results", ignore_errors=True)
    return timed(folder, SWARMLAG, "run", write_study(folder, settings))[0]


if __name__ == "__main__":
    folder = fresh("features")
    through_command(folder, USUAL)
    print(f"{'Seconds: Python, command':<26}", *(f"{size:>16}" for size in SIZES))
    for name in sys.argv[1:] or FEATURES:
        study = laid_over(USUAL, FEATURES[name])
        through_python(study)
        sized = [laid_over(study, size) for size in SIZES.values()]
        cells = (f"{through_python(s):9.2f}{through_command(folder, s):7.1f}" for s in sized)
        print(f"{name:<26}", *cells, flush=True)
