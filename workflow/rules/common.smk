# What the rules share. docs/workflow.md explains how to read a rule.
import os

import yaml

from swarmlag.control import KNOWS_SETTINGS as KNOWS, kind_of
from swarmlag.home import HOME, PACKAGE
from swarmlag.learn import VARIANTS
from swarmlag.paper.readings import readings
from swarmlag.pipeline.code import Files, hashes, library_hash
from swarmlag.pipeline.folder import Folder, provenance
from swarmlag.pipeline.inputs import fingerprint
from swarmlag.pipeline.plan import plan_study
from swarmlag.pipeline.recipe import STEP, Recipes, server_for
from swarmlag.pipeline.report_kinds import has_papers_five, report_kind
from swarmlag.pipeline.rounds import Rounds
from swarmlag.store import table_file
from swarmlag.study.dotted import only
from swarmlag.study.user_files import INPUTS, files_of, scene_of

IMPORTED = __name__ is not None  # Snakemake sets it in a module only
server = None if IMPORTED else server_for(workflow)
STUDY_FILES = [] if IMPORTED else [Path(file) for file in workflow.configfiles]
POINT = IMPORTED and config.get("point")  # its plan, where a sweep imports this workflow
OVERRIDES = config if IMPORTED else workflow.config_settings.config
plan = POINT or plan_study(STUDY_FILES, OVERRIDES, IMPORTED)
SOURCE = None if IMPORTED else os.path.relpath(STUDY_FILES[-1].resolve()) if STUDY_FILES else ""
study, result = plan.study, plan.path
recipes = config["recipes"].within(rules, plan) if POINT else Recipes(workflow, rules, plan.root)
if_changed, job = recipes.if_changed, recipes.job

# Settings, as whole sections or dotted keys; a minus leaves one out. A new section that affects
# flights is one more word in FLIGHT. `link` and each controller's own come with `flying=`.
GEOMETRY = ("dt", "mission", "formation", "vehicle.preset")
FLIGHT = (*GEOMETRY, "seed", "start_jitter", "vehicle", "wind", "airspace")
LIMITS = ("criteria", "-criteria.pass_rate")  # all that decides whether one run passes
VERDICT = ("criteria", "airspace", "vehicle.span", "mission.file")  # what the answer says of that

# What was read from the user's files, by the kinds in study/user_files.py.
SCENE = {kind: result(f"inputs/{kind}.parquet") for kind in scene_of(study)}
LAYOUT = {kind: file for kind, file in SCENE.items() if kind != "link"}
NOTES = [result(f"inputs/{kind}.txt") for kind in files_of(study)]
SHARES_CHANNEL, CHANNEL_NOTES = study.link.model == "channel", result("channel/notes.txt")
NOTES += [CHANNEL_NOTES] * SHARES_CHANNEL

TABLE4 = hashes(HOME / "data" / "table4.csv")
REPORT = report_kind(study)
BUDGETED = [name for name in study.controllers if kind_of(name).delayed] or study.controllers
ANSWERS = ["summary", *["budget"] * study.budget.build, *REPORT.in_answer]
ANSWERS += ["envelope"] * bool(study.envelope)
FIGURES = yaml.safe_load((HOME / "workflow" / "rules" / "figures.yaml").read_bytes())
WANTED = {  # the figures that not every study's default target has
    **dict.fromkeys(REPORT.not_drawn, False),
    "losses": plan.policies(study.controllers),
    "preview": "il_preview" in study.controllers and (study.link.preview or not study.mission.file),
    "budget": study.budget.build,
    "link": SHARES_CHANNEL,
    "vehicle_fit": study.vehicle.log,
    "envelope": study.envelope,
    "envelope_region": study.envelope[1:],
    "sensitivity": False,
}
DRAWN = [name for name in FIGURES if WANTED.get(name, True)]
SHOWN = [name for name in DRAWN if name not in REPORT.not_shown]
if POINT:  # the tables that the sweep stacks
    PLOTTED = [table for name in DRAWN for table in FIGURES[name]["tables"]]
    TABLES = [t for t in (*ANSWERS, *PLOTTED, "boundary") if table_file(t).endswith(".csv")]
    config["offers"].append({"tables": ["runs", "stability", *TABLES], "notes": NOTES})


wildcard_constraints:
    branch=r"(sensitivity/\w+/)?",  # the study itself, or one changed reading of the paper
    controller=r"\w+",
    kind="|".join(kind for kind in INPUTS if kind != "vehicle"),
    policy="|".join(VARIANTS),
    source="disturbed|plain",
    seed=r"\d+",
    part=r"\d+",
    round=r"\d+",
    n_uavs=r"\d+",


def path(name):
    return result(table_file(name))


def paths(*names):
    return {name: path(name) for name in names}


def shown(file, category="Tables"):
    """An output that `snakemake --report` includes, under its rule's caption."""
    labels = {"name": Path(file).stem}
    return report(file, caption="../report/caption.rst", category=category, labels=labels)


def reads(*keys, flying=()):
    """These settings, and those of the controllers that the job flies."""
    return lambda w: plan.under(w).settings(keys, [name.format(**w) for name in flying])


def code(*flying):
    """A hash of these controllers' code, with their vehicle's, link's and filter's."""
    return lambda w: plan.code([name.format(**w) for name in flying])


def needs(minutes, mem_mb=1200):
    """A larger study outgrows its first request to a cluster, so each retry asks for more."""
    runtime = lambda _, attempt: minutes * attempt**3
    return {"runtime": runtime, "mem_mb": lambda _, attempt: mem_mb * attempt**2}
