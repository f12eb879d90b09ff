"""One share of the runs that an envelope or a region is likely to need."""

from swarmlag.pipeline.job import Job
from swarmlag.pipeline.steps.search_envelope import trials_of
from swarmlag.search.ahead import fly_ahead
from swarmlag.search.envelope import envelope_strands, region_strands


def run(job: Job) -> None:
    trials, along = trials_of(job), job.params.get("along")
    strands = (
        region_strands(trials, *along) if along else envelope_strands(job.wildcards["setting"])
    )
    fly_ahead(trials, strands, **job.params["share"])
    trials.ledger.write(job.output("ledger"))
