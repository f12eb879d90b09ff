"""A share of one controller's runs on the grid."""

from itertools import product

from swarmlag.formats.columns import concatenate, labelled, write_columns
from swarmlag.sim.loop import fly
from swarmlag.steps.crews import crews_of
from swarmlag.steps.job import Job
from swarmlag.steps.scenes import scenario_of
from swarmlag.world.batch import Batch


def run(job: Job) -> None:
    name, delays = job.params["controller"], job.params["delays"]
    scenario, (crew,) = scenario_of(job), crews_of(job, name)
    batches = (
        Batch.of(share["n_uavs"], product(share["d_sep"], delays), range(*share["runs"]))
        for share in job.params["shares"]
    )
    flights = concatenate(fly(scenario, batch, crew) for batch in batches)
    write_columns(job.outputs[0], labelled(flights, controller=name, seed=job.params["seed"]))
