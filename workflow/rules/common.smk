from swarmlag.formats import TABLES
from swarmlag.learn import VARIANTS
from swarmlag.plan.workflow import STEP, Plan
from swarmlag.plots import FIGURES

plan = Plan(workflow, config)
ROOT = plan.root
BRANCH = ROOT + "/{branch}"  # the study itself, or one of the variants of `sensitivity`


wildcard_constraints:
    branch=r"(sensitivity/\w+/)?",
    controller=r"\w+",
    kind="mission|formation|link",
    policy="|".join(VARIANTS),
    source="disturbed|plain",
    seed=r"\d+",
    part=r"\d+",
    n_uavs=r"\d+",


def path(name):
    return f"{ROOT}/{TABLES[name][0]}"


def table(name):
    """A table that `snakemake --report` includes."""
    return report(
        path(name), caption="../report/table.rst", category="Tables", labels={"table": name}
    )
