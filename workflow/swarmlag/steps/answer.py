"""The last lines on the terminal."""

from swarmlag.formats.files import reading, write_text
from swarmlag.plots.terminal import answer
from swarmlag.steps import frames
from swarmlag.steps.job import Job


def notes_of(job: Job) -> list[str]:
    """What the readers had to say about the user's files."""
    notes = []
    for path in job.inputs["notes"]:
        with reading(path):
            notes += path.read_text(encoding="utf-8").splitlines()
    return notes


def run(job: Job) -> None:
    write_text(job.outputs[0], answer(job.study, notes_of(job), **frames.read_all(job)))
