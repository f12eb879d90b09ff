"""A share of one controller's runs on the grid."""

from itertools import product

from swarmlag.control import kind_of
from swarmlag.pipeline.job import Job
from swarmlag.pipeline.scenes import scenario_of
from swarmlag.pipeline.setups import setups_of
from swarmlag.sim.loop import compile_controller, fly
from swarmlag.store.columns import concatenate, labelled, write_columns
from swarmlag.world.batch import Batch


def run(job: Job) -> None:
    name, delays = job.wildcards["controller"], job.params["delays"]
    scenario, (setup,) = scenario_of(job), setups_of(job, name)
    batches = [
        Batch.of(share["n_uavs"], product(share["d_sep"], delays), range(*share["runs"]))
        for share in job.params["shares"]
    ]
    if not kind_of(name).users:
        compile_controller(scenario, batches[0], setup)
    flights = concatenate(fly(scenario, batch, setup) for batch in batches)
    seed = int(job.wildcards["seed"])
    write_columns(job.output("flights"), labelled(flights, controller=name, seed=seed))
