"""Every run of the grid, judged."""

from swarmlag.analysis.stability import CELL, judge
from swarmlag.formats.schemas import FLIGHTS
from swarmlag.formats.tables import read_tables
from swarmlag.steps import frames
from swarmlag.steps.job import Job


def run(job: Job) -> None:
    flights = read_tables(job.inputs["flights"], FLIGHTS)
    order = flights.assign(listed=flights.controller.factorize()[0])
    flights = flights.loc[order.sort_values(["listed", *CELL, "seed", "run"]).index]
    frames.write(job, "runs", judge(flights, job.study.criteria))
