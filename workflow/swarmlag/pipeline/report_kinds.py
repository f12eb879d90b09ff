"""Which report a study gets, and what that adds to its answer, its page and its figures."""

from typing import NamedTuple

from swarmlag.control import PAPERS_FIVE
from swarmlag.settings import Study

_PAPERS_TABLES = ("runs", "boundary", "fit", "table4", "claims")
_PAPERS_FIGURES = ("trajectories", "offset", "scaling_law", "comparison")


class ReportKind(NamedTuple):
    about_paper: bool
    in_answer: tuple[str, ...] = ()  # tables
    on_page: tuple[str, ...] = ()
    not_shown: tuple[str, ...] = ()  # figures
    not_drawn: tuple[str, ...] = ()  # unless they are asked for by their path


PAPERS_WORLD = ReportKind(about_paper=True, on_page=_PAPERS_TABLES)
REPRODUCTION = PAPERS_WORLD._replace(in_answer=("claims",))
BUILT_IN_MISSION = ReportKind(about_paper=False, not_shown=(*_PAPERS_FIGURES, "losses"))
OWN_FILES = BUILT_IN_MISSION._replace(not_drawn=_PAPERS_FIGURES)


def has_papers_five(study: Study) -> bool:
    return set(PAPERS_FIVE) <= set(study.controllers)


def report_kind(study: Study) -> ReportKind:
    if study.mission.file or study.link.file or study.vehicle.log:
        return OWN_FILES
    if has_papers_five(study):
        return REPRODUCTION
    if study.vehicle.preset == "paper" and study.link.model == "uniform" and not study.budget.build:
        return PAPERS_WORLD
    return BUILT_IN_MISSION
