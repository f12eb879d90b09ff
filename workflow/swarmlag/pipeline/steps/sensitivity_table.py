"""The paper's five controllers under each changed reading."""

import pandas as pd

from swarmlag.analysis.stability import judge
from swarmlag.control import knows
from swarmlag.paper.table4 import against_robust
from swarmlag.pipeline import frames
from swarmlag.pipeline.job import Job
from swarmlag.store.schemas import FLIGHTS
from swarmlag.store.tables import read_tables
from swarmlag.study.dotted import only


def run(job: Job) -> None:
    tables = []
    for name, (change, settings) in job.params["readings"].items():
        study = only(settings)
        runs = judge(read_tables(job.inputs[name], FLIGHTS), study.criteria)
        table = against_robust(runs, study.grid.delay, study.criteria)
        known = [knows(each, study) for each in table.controller]
        tables.append(table.assign(reading=name, change=change, knows=known))
    frames.write(job, "sensitivity", pd.concat(tables))
