"""The nominal and the delay-augmented dataset of one set of rollouts."""

from swarmlag.formats.columns import read_columns
from swarmlag.formats.examples import DATASET, write_examples
from swarmlag.learn.dataset import assemble
from swarmlag.steps.job import Job
from swarmlag.steps.scenes import scenario_of


def run(job: Job) -> None:
    datasets = assemble(scenario_of(job), map(read_columns, job.inputs["rollouts"]))
    for path, dataset in zip(job.outputs, datasets, strict=True):
        write_examples(path, dataset, DATASET)
