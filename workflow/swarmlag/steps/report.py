"""The report."""

import json
from pathlib import Path

from swarmlag.formats.files import reading, write_text
from swarmlag.plots.report import page
from swarmlag.steps import frames
from swarmlag.steps.answer import notes_of
from swarmlag.steps.job import Job


def _png(path: Path) -> bytes:
    with reading(path):
        data = path.read_bytes()
        if not data.startswith(b"\x89PNG") or b"IEND" not in data[-12:]:
            raise ValueError("not a whole PNG file")
        return data


def run(job: Job) -> None:
    images = {path.stem: _png(path) for path in job.inputs["figures"]}
    with reading(job.input("provenance")):
        provenance = json.loads(job.input("provenance").read_bytes())
    html = page(job.study, notes_of(job), images, provenance, frames.read_all(job))
    write_text(job.outputs[0], html)
