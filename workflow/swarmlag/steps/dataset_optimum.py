"""The dataset of `il_preview`."""

from swarmlag.formats.columns import concatenate, read_columns
from swarmlag.formats.examples import DATASET, write_examples
from swarmlag.learn.teacher import pairs_of
from swarmlag.steps.job import Job


def run(job: Job) -> None:
    rollouts = concatenate(map(read_columns, job.inputs["rollouts"]))
    write_examples(job.outputs[0], pairs_of(rollouts, job.study.training.pairs), DATASET)
