"""The range of one setting over which one controller and cell pass, or their region over two."""

from swarmlag.pipeline.job import Job
from swarmlag.pipeline.scenes import scenario_of
from swarmlag.pipeline.setups import setups_of
from swarmlag.search.envelope import envelope, region, trials_for
from swarmlag.search.ledger import Ledger
from swarmlag.search.trials import Trials
from swarmlag.store.columns import from_rows, labelled, write_columns


def trials_of(job: Job) -> Trials:
    setup, ledger = setups_of(job, job.wildcards["controller"])[0], Ledger(job.inputs["ledgers"])
    return trials_for(scenario_of(job), setup, **job.params["cell"], ledger=ledger)


def run(job: Job) -> None:
    name, cell, trials = job.wildcards["controller"], job.params["cell"], trials_of(job)
    if "region" in job.outputs:
        output, rows = job.output("region"), region(trials, *job.params["along"])
    else:
        output, rows = job.output("envelope"), [envelope(trials, job.wildcards["setting"])]
    write_columns(output, labelled(from_rows(rows), controller=name, **cell))
