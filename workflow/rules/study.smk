# One study, or one point of a sweep: its targets, and all its rules.

TARGETS = [
    result("answer.txt"),
    result("report.html"),
    path("claims"),
    [path("paired")] * (len(study.controllers) > 1),
    expand(result("figures/{name}.{kind}"), name=DRAWN, kind=["png", "pdf"]),
    plan.policies(study.controllers, ending="onnx"),
]


rule sensitivity:
    """Change one reading of the paper at a time."""
    input:
        result("figures/sensitivity.png"),


include: "inputs.smk"
include: "learn.smk"
include: "evaluate.smk"
include: "boundaries.smk"
include: "envelope.smk"
include: "radio.smk"
include: "paper.smk"
include: "report.smk"
