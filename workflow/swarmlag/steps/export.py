"""One policy as ONNX."""

from swarmlag.formats.files import writing
from swarmlag.formats.policy import read_policy
from swarmlag.learn.export import to_onnx
from swarmlag.steps.job import Job


def run(job: Job) -> None:
    model = to_onnx(read_policy(job.input("policy")))
    with writing(job.outputs[0]) as partial:
        partial.write_bytes(model)
