"""What the rules ask of a study: its files, its shares of work and each flight's settings."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, reduce
from itertools import product
from pathlib import Path
from typing import Any

from swarmlag.control import FAILSAFE_MODULE, PAPERS_FIVE, SAFETY_MODULE, has_failsafe, kind_of
from swarmlag.errors import BEFORE_FLYING, InputError, plain_errors
from swarmlag.home import HOME
from swarmlag.learn import VARIANTS
from swarmlag.paper.readings import changed, readings
from swarmlag.pipeline import workload
from swarmlag.pipeline.code import Files, library_hash, script_files
from swarmlag.pipeline.inputs import read_for_plan
from swarmlag.pipeline.labels import label, number
from swarmlag.settings import Study
from swarmlag.study.budget_checks import check_budget
from swarmlag.study.dotted import pick
from swarmlag.study.resolve import resolve
from swarmlag.study.sweep import columns, load_swept
from swarmlag.study.written import laid_over, read_settings
from swarmlag.world.links import LINKS
from swarmlag.world.mission import DEFAULT_SPEED, timetable
from swarmlag.world.scenario import Scenario
from swarmlag.world.vehicles import PRESETS

_DEFAULT_STUDY = HOME / "config" / "config.yaml"
_SHOWCASE = {"n_uavs": 5, "d_sep": 5, "delay": 2}  # the cell of the paper's Figure 2
_PAPERS_SETUP = (
    "grid",
    "dt",
    "mission",
    "formation",
    "link.model",
    "vehicle",
    "wind",
    "criteria",
    "ardpf",
)


class Plan:
    """`branch` is the subfolder of a changed reading, whose `study` is not the scenario's."""

    def __init__(self, study: Study, scenario: Scenario, branch: str = "") -> None:
        self.study, self._scenario, self._branch = study, scenario, branch
        self.teacher = self  # the plan under which il_preview is trained
        self._steps = round(timetable(scenario.route)[0][-1] / study.dt)
        self.root, self._settings = f"results/{study.name}", study.model_dump(by_alias=True)
        self.stated = sorted(scenario.stated)  # the dotted keys that the user set
        self.spacings = {number(d_sep): d_sep for d_sep in study.grid.d_sep}
        cells = product(study.grid.n_uavs, study.grid.d_sep, study.grid.delay)
        self.cells = {f"n{n}_d{number(d)}_t{number(t)}": (n, d, t) for n, d, t in cells}
        self.showcase = {
            axis: min((abs(value - wanted), value) for value in self._settings["grid"][axis])[1]
            for axis, wanted in _SHOWCASE.items()
        }

    @cached_property
    def points(self) -> list["Point"]:
        """Of a sweep. They share il_preview's policies where these would come out the same."""
        points = [Point(columns(values), scenario) for values, scenario in self._scenario.points]
        teachers: dict[str, Plan] = {}
        for point in points:
            point.teacher = teachers.setdefault(repr(point.settings(["seed", "training"])), point)
        return points

    def path(self, file: str) -> str:
        return f"{self.root}/{self._branch}{file}"

    @cached_property
    def _branches(self) -> dict[str, "Plan"]:
        plans = {}
        for name, reading in readings(self.study).items():
            study, branch = changed(self.study, reading), f"sensitivity/{name}/"
            study.training.seeds = min(study.training.seeds, study.training.extra_seeds)
            flies = any(not key.startswith("criteria.") for key in reading.settings)
            plans[branch] = Plan(study, self._scenario, self._branch + branch * flies)
        return plans

    def under(self, wildcards: Mapping[str, str]) -> "Plan":
        """This plan, or that of the changed reading that a job's wildcards name."""
        return self._branches[wildcards["branch"]] if wildcards.get("branch") else self

    def settings(self, keys: Iterable[str], flying: Iterable[str] = ()) -> dict[str, Any]:
        """Those of `keys`, and all that flying these controllers adds to them."""
        keys, kinds = list(keys), [kind_of(name) for name in flying]
        filtered = [name for name in flying if name in self.study.safety.controllers]
        for kind in kinds:
            unused = {"preview", *["heading"] * (not kind.papers)}
            link = [f"link.{key}" for key in self._settings["link"] if key not in unused]
            keys += [*kind.settings, *[*link, "failsafe"] * kind.delayed]
        wrapped = filtered or any(has_failsafe(name, self.study) for name in flying)
        picked = pick(self._settings, keys + ["safety", "follow.timeout"] * bool(wrapped))
        if kinds:  # filtering another controller changes nothing here
            picked["safety"] = picked.get("safety", {}) | {"controllers": filtered}
        return picked

    def stated_vehicle(self) -> dict[str, Any]:
        """The vehicle's settings as a fit to its log starts from them."""
        return pick(self._settings, (k for k in self._scenario.stated if k.startswith("vehicle.")))

    def code(self, names: list[str], filtered: bool = True) -> tuple[str, Files]:
        """Hashes of what flying these controllers imports by name."""
        study = self.study
        modules = {PRESETS[study.vehicle.preset].module, *(kind_of(name).module for name in names)}
        modules |= {LINKS[study.link.model].module for name in names if kind_of(name).delayed}
        modules |= {
            SAFETY_MODULE for name in names if filtered and name in study.safety.controllers
        }
        modules |= {FAILSAFE_MODULE for name in names if has_failsafe(name, study)}
        scripts = (study.custom[name] for name in names if kind_of(name).users)
        return library_hash(*sorted(modules)), script_files(scripts)

    def budgeted(self, d_sep: str) -> float:
        """The spacing of a budget's job. A study that cannot have a budget is refused here."""
        self._scenario.once("fit for a budget", self._before_flying)
        return self.spacings[d_sep]

    def _before_flying(self) -> None:
        from swarmlag.search.causes import causes  # Numba

        check_budget(self._scenario)
        n_uavs, spacings = max(self.study.grid.n_uavs), self.study.grid.d_sep
        for d_sep in dict.fromkeys((min(spacings), max(spacings))):
            for cause in causes(self._scenario, n_uavs, d_sep, self.study.follow.gain):
                print(f"{BEFORE_FLYING}, {n_uavs} UAVs at {d_sep:g} m: {cause}", file=sys.stderr)

    def envelope(self, settings: int = 1) -> list[str]:
        """The study's, of which a target needs so many."""
        if len(self.study.envelope) < settings:
            raise InputError(
                f"This target needs {settings} or more settings under envelope, such as "
                "envelope: [mission.speed, grid.d_sep]."
            )
        return list(self.study.envelope)

    def enveloped(self, cell: str, settings: int = 1) -> dict[str, Any]:
        """The cell of an envelope's job, with the delay that is really flown."""
        self.envelope(settings)
        (n_uavs, d_sep, delay), link = self.cells[cell], LINKS[self.study.link.model]
        self.budgeted(number(d_sep))
        return {"n_uavs": n_uavs, "d_sep": d_sep, "delay": link.flown(delay, self.study.dt)}

    def seeds(self, name: str) -> range:
        policy, training = kind_of(name).policy, self.study.training
        if policy and VARIANTS[policy].extra:
            return range(min(training.seeds, training.extra_seeds))
        return range(training.seeds if policy else 1)

    def policies(self, names: list[str], seeds: Any = None, ending: str = "safetensors") -> Any:
        """Of these controllers: all, or those of `seeds` that they have."""
        files = {
            (self if VARIANTS[policy].clones_expert else self.teacher).path(
                f"policies/{policy}_seed{seed}.{ending}"
            ): None
            for name in names
            for seed in self.seeds(name)
            if (policy := kind_of(name).policy) and (seeds is None or seed in seeds)
        }
        return list(files)

    def losses(self, _: Any) -> list[str]:
        if not (files := self.policies(self.study.controllers, ending="losses.parquet")):
            raise InputError(f"{self.study.name} lists no learned controller, so it has no losses.")
        return files

    def grid_parts(self, name: str) -> list[list[workload.Share]]:
        """The jobs that fly one policy, or one controller that has none, over the grid."""
        flights = len(self.study.grid.delay) if kind_of(name).delayed else 1
        return workload.pack(self.study, name, self._steps, flights, cut_runs=True)

    def search_parts(self, name: str) -> list[list[workload.Share]]:
        flights = workload.PROBES * len(self.seeds(name)) * kind_of(name).delayed
        return workload.pack(self.study, name, self._steps, flights, cut_runs=False)

    def rounds(self, wildcards: Mapping[str, str], scouts: int) -> list[int]:
        """The jobs of each round ahead of a search. One that names no cell is of the first."""
        cell = self.cells.get(wildcards.get("cell", ""), next(iter(self.cells.values())))
        n_uavs = int(wildcards.get("n_uavs", cell[0]))
        return workload.rounds(self.study, wildcards["controller"], n_uavs, self._steps, scouts)

    def flights(self, names: Iterable[str]) -> list[str]:
        return [
            self.path(f"flights/{name}/seed{seed}_part{part}.parquet")
            for name in names
            for seed, part in product(self.seeds(name), range(len(self.grid_parts(name))))
        ]

    def flights_under(self, reading: str) -> Callable[[Any], list[str]]:
        """An input function, since only the target `sensitivity` needs these plans."""
        return lambda _: self._branches[f"sensitivity/{reading}/"].flights(PAPERS_FIVE)

    def each_reading(self, *keys: str) -> Callable[[Any], dict[str, Any]]:
        """Likewise a param: for each reading, what it changes, and these settings under it."""
        return lambda _: {
            name: [reading.change, self._branches[f"sensitivity/{name}/"].settings(keys)]
            for name, reading in readings(self.study).items()
        }

    @property
    def boundaries(self) -> list[str]:
        parts = {name: range(len(self.search_parts(name))) for name in self.study.controllers}
        return [self.path(f"boundaries/{n}/part{part}.parquet") for n in parts for part in parts[n]]

    def differences_from_paper(self) -> list[str]:
        """The settings in which this study's set-up is not the paper's."""
        papers = resolve({}).model_dump(by_alias=True)
        if self.study.mission.speed == DEFAULT_SPEED:
            papers["mission"]["speed"] = DEFAULT_SPEED
        keys: list[str] = []
        for key in _PAPERS_SETUP:
            keys += [f"{key}.{k}" for k in papers[key]] if type(papers.get(key)) is dict else [key]
        return [key for key in keys if pick(papers, [key]) != pick(self._settings, [key])]


class Point(Plan):
    """One point of a sweep: a whole study, in a subfolder named for its `values`."""

    def __init__(self, values: dict[str, Any], scenario: Scenario) -> None:
        self.values, self.label = values, ",".join(map(label, values.values()))
        self.delay_means = LINKS[scenario.study.link.model].delay_means
        super().__init__(scenario.study, scenario, f"sweep/{self.label}/")


def _unset(value: Any) -> Any:
    """Snakemake hands over `null` in `--config` as text."""
    if isinstance(value, Mapping):
        return {key: _unset(item) for key, item in value.items()}
    return None if value == "null" else value


@plain_errors(os._exit)
def plan_study(files: list[Path], config: Mapping[str, Any], imported: bool) -> Plan:
    """A study's files replace the default study, and `config` is laid over either.

    They are read again here, since Snakemake's reading of YAML takes 010 for 8.
    """
    settings, folder = reduce(laid_over, map(read_settings, files), dict[str, Any]()), Path()
    if files:
        folder = files[-1].parent
    elif not imported:  # a section that names a file starts afresh, or it would inherit a shape
        fresh = [
            key for key, value in config.items() if isinstance(value, dict) and "file" in value
        ]
        settings = {k: v for k, v in read_settings(_DEFAULT_STUDY).items() if k not in fresh}
    scenario = load_swept(laid_over(settings, _unset(config)), folder, read_for_plan)
    return Plan(scenario.study, scenario)
