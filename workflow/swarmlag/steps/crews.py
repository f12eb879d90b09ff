"""The controllers of a job."""

from swarmlag.control.crew import crew_of
from swarmlag.formats.policy import read_policy
from swarmlag.sim.protocol import Crew
from swarmlag.steps.job import Job


def crews_of(job: Job, name: str) -> list[Crew]:
    """One for each policy that the job was given, or the only one."""
    policies = [read_policy(path) for path in job.inputs.get(f"policies.{name}", [])]
    return [crew_of(name, job.study, policy) for policy in policies] or [crew_of(name, job.study)]
