"""What the Snakefile calls: the study, and each rule's input files."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from swarmlag import locks
from swarmlag.errors import ERROR, FOLDER, InputError
from swarmlag.home import HOME, PACKAGE
from swarmlag.inputs import load
from swarmlag.plan import provenance
from swarmlag.plan.recipe import write_if_changed
from swarmlag.plan.results import Results
from swarmlag.resolve import read_settings
from swarmlag.world.mission import timetable

DEFAULT_STUDY = HOME / "config" / "config.yaml"
# The paths are variables so that moving the installation does not count as a change of code.
STEP = '"$SWARMLAG_PYTHON" -P "$SWARMLAG_LAUNCH" {input.recipe:q} {log:q} {output:q}'


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Snakemake would wrap the message in a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"{ERROR}{error}", file=sys.stderr, flush=True)
        os._exit(1)


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in over.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both else value
    return merged


class Plan:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        """A study's file replaces the default study; `--config` is laid over either."""
        files = [Path(file) for file in workflow.configfiles]
        imported = workflow.modifier.is_module
        with _plain_errors():
            if not files and not imported:
                config = _merged(read_settings(DEFAULT_STUDY), config)
                files = [DEFAULT_STUDY]
            scenario = load(config, files[-1].parent if files and not imported else Path())
        study = scenario.study
        self.results = Results(study, round(timetable(scenario.route)[0][-1] / study.dt))
        self.root = f"results/{study.name}"
        # An importing workflow may put a prefix before all our paths.
        self._folder = Path(workflow.modifier.path_modifier.modify(self.root))
        self._workflow, self._recorded, self._announced = workflow, False, False
        if workflow.is_main_process:
            with _plain_errors():
                locks.claim(self._folder)
        conda = any(m.name == "CONDA" for m in workflow.deployment_settings.deployment_method)
        os.environ["SWARMLAG_PYTHON"] = "python" if conda else sys.executable
        os.environ["SWARMLAG_LAUNCH"] = str(PACKAGE / "steps" / "launch.py")

    def _write(self, path: str, text: str) -> None:
        """Only the run's main process writes; a cluster job finds what that wrote."""
        if not self._workflow.is_main_process:
            return
        with _plain_errors():
            files = {path: text} | ({} if self._recorded else provenance.files(self.results.study))
            for name, contents in files.items():
                write_if_changed(self._folder / name, contents)
                # Snakemake may have listed the folder already.
                self._workflow.iocache.exists_local[str(self._folder / name)] = True
            self._recorded = True

    def job(self, rule: str, step: str | None = None, **fixed: str) -> Callable[[Any], dict]:
        """A rule's input function: its recipe, then the files that the recipe names."""

        def inputs(wildcards: Any) -> dict[str, Any]:
            values = {**fixed, **dict(wildcards.items())}
            reading = values.pop("branch", "").removeprefix("sensitivity/").rstrip("/")
            owner = self.results.variants[reading] if reading else self.results
            recipe = getattr(owner, rule)(**values)
            parts = [reading, rule, *(value for _, value in sorted(values.items()))]
            path = f"recipes/{'-'.join(filter(None, parts))}.json"
            self._write(path, recipe.text(step or rule))
            files = dict.fromkeys(file for files in recipe.inputs.values() for file in files)
            return {"recipe": f"{self.root}/{path}", "files": self.paths(files)}

        return inputs

    def paths(self, files: Any) -> list[str]:
        return [f"{self.root}/{file}" for file in files]

    def default_target(self, _: Any) -> list[str]:
        if not self._announced and self._workflow.is_main_process:
            print(f"{FOLDER}{self._folder}", file=sys.stderr, flush=True)
        self._announced = True
        return self.paths(self.results.default_target())

    def print_answer(self) -> None:
        answer = self._folder / "answer.txt"
        if self._announced and answer.is_file():
            print(answer.read_text(encoding="utf-8"), file=sys.stderr, flush=True)
