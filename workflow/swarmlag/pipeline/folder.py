"""What a run itself writes into a study's folder: its provenance, and what is out of date."""

import atexit
import gc
import json
import os
import platform
import sys
import threading
from collections.abc import Iterable
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from swarmlag.errors import FOLDER, InputError, plain_errors
from swarmlag.pipeline import OUTDATED, locks, warm
from swarmlag.pipeline.code import Files, script_files
from swarmlag.pipeline.plan import Plan
from swarmlag.pipeline.recipe import Recipes
from swarmlag.pipeline.stopping import end_jobs_when_stopped
from swarmlag.settings import Study
from swarmlag.store.files import FORMAT_VERSION, VERSION_KEY, write_text
from swarmlag.study.sweep import in_common
from swarmlag.study.user_files import files_of

_LIST, _OWNER = "outdated.txt", ".study"
_NOT_RESULTS = {"recipes", "logs", "benchmarks", "settings.yaml", "provenance.json", _LIST}
_PACKAGES = (
    *("swarmlag", "snakemake", "numpy", "scipy", "numba", "pandas", "pyarrow", "pandera", "torch"),
    *("clarabel", "safetensors", "onnx", "matplotlib", "seaborn", "pymap3d"),
)


@cache
def _version(package: str) -> str:
    return next((found.version for found in metadata.distributions(name=package)), "not installed")


def provenance(study: Study, points: Iterable[Study] = ()) -> dict[str, Any]:
    """What the results were made from. Each job's log has the versions that it ran on.

    A sweep's settings are those that its points have in common, so that they still make that sweep.
    """
    studies, files = list(points) or [study], Files()
    for each in studies:
        files.update(Files.of(files_of(each).values()) | script_files(each.custom.values()))
    settings = in_common([each.model_dump(by_alias=True) for each in studies])
    return {
        VERSION_KEY: FORMAT_VERSION,
        "packages": {"python": platform.python_version()} | {p: _version(p) for p in _PACKAGES},
        "inputs": dict(files),
        "settings": settings | {"sweep": study.sweep},
    }


class Folder:
    @plain_errors(os._exit)
    def __init__(
        self, path: Path, workflow: Any, recipes: Recipes, plan: Plan, source: str | None
    ) -> None:
        """Takes the folder over before Snakemake looks at it. A dry run only looks.

        `source` is the study's file, "" for the default study, and None in a module.
        """
        self.path = recipes.folder = path
        self._workflow, self._recipes, self._plan, self._source = workflow, recipes, plan, source
        self._complete = source is not None  # Snakemake calls no hook of a module
        if not workflow.is_main_process:
            return
        if not workflow.output_settings.dryrun:
            locks.claim(path)
            atexit.register(gc.freeze)  # or Python would spend half a second on its last collection
            atexit.register(self._finish)  # the hooks miss an idle run, and an interrupted one
        self._check_owner()
        recipes.mark_start()

    def _holds(self, name: str, text: str) -> bool:
        return (self.path / name).is_file() and (self.path / name).read_bytes() == text.encode()

    @cached_property
    def _provenance(self) -> dict[str, Any]:
        return provenance(self._plan.study, [point.study for point in self._plan.points])

    def _settings(self) -> str:
        return yaml.safe_dump(self._provenance["settings"], sort_keys=False, allow_unicode=True)

    def _check_owner(self) -> None:
        """The folder belongs to the study file that filled it, for as long as that file exists."""
        if self._source is None or not (self.path / _OWNER).is_file():
            return
        owner = os.fsdecode((self.path / _OWNER).read_bytes())
        if owner == self._source or not Path(owner).exists():
            return
        if not self._holds("settings.yaml", self._settings()):
            theirs, ours = (name or "the default study" for name in (owner, self._source))
            raise InputError(
                f"{self.path} holds the results of {theirs}, and {ours} has the same name. "
                f"Give it a name of its own, or delete {self.path}."
            )
        self._source = None  # the same study under another file name, which changes no result

    def start(self, server: warm.Server | None) -> None:
        self._complete = False
        self._record()
        end_jobs_when_stopped()
        if server and self._workflow.local_exec:
            server.open()

    def succeed(self) -> None:
        self._complete = True
        for thread in threading.enumerate():  # Snakemake's scheduler leaves some, a second long
            if isinstance(thread, threading.Timer):
                thread.cancel()

    @plain_errors(os._exit)
    def _record(self) -> None:
        """A new provenance vouches for none of the results already there."""
        if self._source is not None and not self._holds(_OWNER, self._source):
            write_text(self.path / _OWNER, self._source)
        record = json.dumps(self._provenance, indent=1) + "\n"
        for name, text in {"settings.yaml": self._settings(), "provenance.json": record}.items():
            if not self._holds(name, text):
                files = (file.relative_to(self.path) for file in self.path.rglob("[!.]*.*"))
                self._list(str(file) for file in files if _NOT_RESULTS.isdisjoint(file.parts))
                write_text(self.path / name, text)

    def _list(self, names: Iterable[str]) -> list[str]:
        if outdated := sorted(name for name in names if (self.path / name).is_file()):
            write_text(self.path / _LIST, "".join(f"{name}\n" for name in outdated))
        else:
            (self.path / _LIST).unlink(missing_ok=True)
        return outdated

    def _current(self) -> set[str]:
        """The files that were made by their present recipes, from files that are current too."""
        recipes = self._recipes
        makers = {file: name for name in recipes.planned for file in recipes.outputs(name)}

        @cache
        def date(file: str) -> float:
            """Not a number if the file is out of date."""
            if file not in makers or not (self.path / file).exists():
                return float("nan")
            made = (self.path / file).stat().st_mtime
            inputs = (
                f for files in recipes.planned[makers[file]]["inputs"].values() for f in files
            )
            return made if self._complete or all(date(f) <= made for f in inputs) else float("nan")

        return {file for file in makers if date(file) > 0}

    @plain_errors(os._exit)
    def _finish(self) -> None:
        """Say which results are outdated, and give the answer if it was asked for."""
        if self._workflow.execution_settings is None or not self._recipes.planned:
            return  # a graph or a report was asked for, or planning failed
        self._record()
        current, listed = self._current(), self.path / _LIST
        names = listed.read_text("utf-8", "replace").splitlines() if listed.is_file() else []
        if outdated := self._list(set(names) - current):
            print(f"{OUTDATED}: {len(outdated)} of the files; see {listed}", file=sys.stderr)
        if "answer.txt" in current:
            answer = (self.path / "answer.txt").read_text("utf-8", "replace")
            print(f"{FOLDER}{self.path.absolute()}\n{answer}", file=sys.stderr, flush=True)
