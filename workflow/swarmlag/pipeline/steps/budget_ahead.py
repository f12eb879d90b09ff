"""One share of the runs that a budget is likely to need."""

from swarmlag.pipeline.job import Job
from swarmlag.pipeline.steps.search_budget import arguments
from swarmlag.search.ahead import fly_ahead
from swarmlag.search.budget import budget_strands, budget_trials


def run(job: Job) -> None:
    trials = budget_trials(*arguments(job))
    fly_ahead(trials, budget_strands(trials), **job.params["share"])
    trials.ledger.write(job.output("ledger"))
