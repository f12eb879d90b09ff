"""A job's recipe is all that its result depends on: its rule's inputs and params, and its code.

A finished job leaves its recipe in the study's folder, and runs again once that no longer matches.
Snakemake compares params too, but forgets them with .snakemake/.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from copy import copy
from pathlib import Path
from typing import Any

from snakemake.io import ancient, local

from swarmlag.errors import InputError, plain_errors
from swarmlag.home import PACKAGE
from swarmlag.pipeline import SCRATCH
from swarmlag.pipeline.code import Files, library_hash
from swarmlag.pipeline.warm import Server
from swarmlag.store.files import FORMAT_VERSION, VERSION_KEY, write_text

# The paths are variables so that moving the installation does not count as a change of code.
STEP = 'exec "$SWARMLAG_PYTHON" -P "$SWARMLAG_LAUNCH" {log:q} <<< {params.job:q}'
_LAUNCHER = PACKAGE / "pipeline" / "launch.py"
Recipe = dict[str, Any]


def _uses_conda(workflow: Any) -> bool:
    return any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)


def server_for(workflow: Any) -> Server | None:
    """Unless no job of this run could use one."""
    runs_jobs = workflow.is_main_process and not workflow.output_settings.dryrun
    usable = runs_jobs and not _uses_conda(workflow) and sys.platform == "linux"
    return Server(_LAUNCHER) if usable else None


class Recipes:
    def __init__(self, workflow: Any, rules: Any, root: str) -> None:
        self._rules, self._root, self._steps = rules, root, dict[str, str]()
        self.planned: dict[str, Recipe] = {}  # by job
        self._files: dict[str, dict[str, str]] = {}  # the user's that each job reads
        self._edited = max(file.stat().st_ctime_ns for file in PACKAGE.rglob("*.py"))
        self.folder, self._whole, self._prefix = Path(root), self, ""
        # Snakemake reruns a job that has an input newer than its outputs, and this one always is.
        self._started = f"{SCRATCH}/{Path(root).name}.recipe-changed"
        os.environ["SWARMLAG_PYTHON"] = "python" if _uses_conda(workflow) else sys.executable
        os.environ["SWARMLAG_LAUNCH"] = str(_LAUNCHER)

    def within(self, rules: Any, point: Any) -> "Recipes":
        """For the rules of a point of this sweep, whose jobs are planned along with ours."""
        recipes = copy(self)
        recipes._rules, recipes._steps, recipes._prefix = rules, {}, point.label
        return recipes

    def mark_start(self) -> None:
        write_text(Path(self._started), str(time.time_ns()))

    def _inside(self, files: Any) -> list[str]:
        """Paths from the study's folder, so that it can be moved."""
        files = [files] if isinstance(files, str) else files
        return [str(file).partition(f"{self._root}/")[2] for file in files]

    def _recipe(self, name: str, rule: str, wildcards: Any) -> Recipe:
        declared, step = getattr(self._rules, rule), self._steps[rule]
        inputs, params = (
            {k: v(wildcards) if callable(v) else v for k, v in items if k not in ("job", "caption")}
            for items in (declared.input.items(), declared.params.items())
        )
        inputs = {k: [f.format(**wildcards) for f in self._inside(v)] for k, v in inputs.items()}
        values = (item for v in params.values() for item in (v if type(v) is tuple else [v]))
        self._files[name] = {
            k: v for each in values if type(each) is Files for k, v in each.items()
        }
        code = library_hash(f"swarmlag.pipeline.steps.{step}")
        parts = {"wildcards": dict(wildcards), "params": params, "inputs": inputs}
        recipe = {VERSION_KEY: FORMAT_VERSION, "step": step, "code": code, **parts}
        return json.loads(json.dumps(recipe))  # as it will be read back

    @plain_errors(os._exit)  # Snakemake would add a traceback
    def plan(self, rule: str, wildcards: Any) -> str:
        """Work out a job's recipe, and return the job's name."""
        values = (value for _, value in sorted(wildcards.items()))
        name = "-".join(filter(None, [self._prefix, rule, *values])).replace("/", "")
        try:
            if name not in self.planned:
                self.planned[name] = self._recipe(name, rule, wildcards)
        except LookupError as error:
            raise InputError(f"The target needs the job {name}, which the study lacks.") from error
        return name

    def outputs(self, name: str) -> list[str]:
        """What a job has made by its present recipe, if anything."""
        try:
            made = json.loads((self._whole.folder / "recipes" / f"{name}.json").read_bytes())
            outputs = [file for files in made.pop("outputs").values() for file in files]
        except (OSError, ValueError, KeyError):
            return []
        return outputs if made == self.planned[name] else []

    def if_changed(self, rule: str) -> Callable[[Any], Any]:
        """An input that counts as new exactly when the job's recipe has changed."""

        def started(wildcards: Any) -> Any:
            file = local(self._started)
            return ancient(file) if self.outputs(self.plan(rule, wildcards)) else file

        return started

    def job(self, rule: str, step: str = "") -> Callable[..., str]:
        """A param that hands the job to its module in steps/, which is named as the rule is."""
        self._steps[rule] = step or rule

        def message(wildcards: Any, output: Any) -> str:
            name = self.plan(rule, wildcards)
            recipe = self.planned[name] | {
                "outputs": {k: self._inside(v) for k, v in output.items()}
            }
            planned = {"files": self._files[name], "library_edited": self._edited}
            return json.dumps(
                {"name": name, "folder": str(self._whole.folder), "recipe": recipe} | planned
            )

        return message
