"""Tables that are only their parts, one after another. Each input is named for its table."""

import pandas as pd

from swarmlag.formats.columns import concatenate, read_columns
from swarmlag.steps import frames
from swarmlag.steps.job import Job


def run(job: Job) -> None:
    for name, parts in job.inputs.items():
        frames.write(job, name, pd.DataFrame(concatenate(map(read_columns, parts))))
