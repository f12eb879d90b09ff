"""The fits of Eq. 28."""

from swarmlag.analysis.scaling import fits
from swarmlag.formats.schemas import FIT
from swarmlag.steps import frames
from swarmlag.steps.job import Job
from swarmlag.steps.scenes import scenario_of
from swarmlag.world.mission import top_speed


def run(job: Job) -> None:
    tables, speed = frames.read_all(job), top_speed(scenario_of(job).route)
    table = fits(tables["stability"], tables["boundary"], speed)
    frames.write(job, "fit", table.reindex(columns=[c for c in FIT.columns if c != "knows"]))
