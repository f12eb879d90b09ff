"""The budget of one controller and formation, and the run that fails just past it."""

from swarmlag.pipeline.job import Job
from swarmlag.pipeline.scenes import scenario_of
from swarmlag.pipeline.setups import setups_of
from swarmlag.search.budget import find_budget
from swarmlag.search.ledger import Ledger
from swarmlag.sim.protocol import ControllerSetup
from swarmlag.store.columns import from_rows, labelled, write_columns
from swarmlag.world.scenario import Scenario


def arguments(job: Job) -> tuple[Scenario, ControllerSetup, int, float, Ledger]:
    setup, n_uavs = setups_of(job, job.wildcards["controller"])[0], int(job.wildcards["n_uavs"])
    return scenario_of(job), setup, n_uavs, job.params["d_sep"], Ledger(job.inputs["ledgers"])


def run(job: Job) -> None:
    scenario, setup, n_uavs, d_sep, ledger = arguments(job)
    row, series, trajectory = find_budget(scenario, setup, n_uavs, d_sep, ledger)
    labels = {"controller": job.wildcards["controller"], "n_uavs": n_uavs, "d_sep": d_sep}
    write_columns(job.output("budget"), from_rows([labels | row]))
    write_columns(job.output("failure_series"), labelled(series, **labels, seed=0))
    write_columns(job.output("failure_trajectories"), labelled(trajectory, **labels))
