"""One figure, as PNG and PDF."""

from importlib import import_module

from swarmlag.formats.files import writing
from swarmlag.plots.style import save
from swarmlag.steps import frames
from swarmlag.steps.job import Job


def run(job: Job) -> None:
    module = import_module(f"swarmlag.plots.{job.params['figure']}")
    figure = module.draw(job.study, **frames.read_all(job))
    for path in job.outputs:
        with writing(path) as partial:
            save(figure, partial)
