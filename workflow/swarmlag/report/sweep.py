"""A sweep's points side by side. Each point's own report says the rest."""

from typing import Any, NamedTuple

import pandas as pd

from swarmlag.control import kind_of
from swarmlag.report.listings import Listing
from swarmlag.report.rendering import render
from swarmlag.report.terminal import captioned
from swarmlag.report.wording import BLANK, figures, formation_name, interval

_NO_BUDGET = {
    "link_fails": "none: this link fails",
    "fails_without_delay": "none: even a perfect link fails",
    "undecided": "none: undecided",
}


class Point(NamedTuple):
    values: dict[str, Any]  # of the swept settings
    delay_means: str
    page: str  # its report, from the study's folder
    summary: pd.DataFrame
    budget: pd.DataFrame | None = None


class Part(NamedTuple):
    title: str
    about: str
    listing: Listing


def _shown(values: Any) -> list[str]:
    return ["unset" if pd.isna(v) else f"{v:g}" if isinstance(v, float) else str(v) for v in values]


def _estimate(row: Any, name: str, scale: float = 1) -> str:
    value, low, high = (scale * row[name + end] for end in ("", "_low", "_high"))
    return BLANK if pd.isna(value) else f"{figures(value)} ({interval(low, high)})"


def _errors(points: list[Point]) -> Part:
    rows = [
        [
            *_shown(point.values.values()),
            kind_of(row.controller).label,
            row.knows,
            _estimate(row, "e_form_mean"),
            f"{row.collisions}/{row.runs}",
        ]
        for point in points
        for _, row in point.summary.iterrows()
    ]
    about = (
        "Error is the followers' mean distance from their slots over the whole grid, with its 95% "
        "interval. Collided counts runs."
    )
    header = [*points[0].values, "Controller", "Knows", "Error (m)", "Collided"]
    return Part("Errors", about, Listing(header, rows))


def _differences(paired: pd.DataFrame, swept: list[str]) -> Part:
    rows = [
        [
            *_shown(row[swept]),
            kind_of(row.controller).label,
            "itself at the first point" if row.rival_point == "first" else kind_of(row.rival).label,
            _estimate(row, "error_difference"),
            _estimate(row, "pass_difference", 100),
        ]
        for _, row in paired.iterrows()
    ]
    about = (
        "Each row is the controller's figure minus its rival's, run by run on the same random "
        "draws, with a 95% interval. An interval that includes 0 shows no difference."
    )
    header = [*swept, "Controller", "Rival", "Error (m)", "Runs that pass (%)"]
    return Part("Differences", about, Listing(header, rows))


def _budget(case: Any, delay_means: str) -> str:
    if case.status in _NO_BUDGET:
        return _NO_BUDGET[case.status]
    if not kind_of(case.controller).delayed:
        return "passes, without the radio"
    return f"{'at least ' * (case.status == 'above_range')}{case.delay_budget:g} s ({delay_means})"


def _budgets(points: list[Point]) -> Part:
    rows = [
        [
            *_shown(point.values.values()),
            kind_of(case.controller).label,
            formation_name(case.n_uavs, case.d_sep),
            _budget(case, point.delay_means),
        ]
        for point in points
        if point.budget is not None
        for case in point.budget.itertuples()
    ]
    about = (
        "A budget is the largest delay at which flights were shown to pass. Each has its own 95% "
        "confidence, so confirm the one that you choose with another seed. A point's own report "
        "states its criteria, its assumptions and what fails first."
    )
    header = [*points[0].values, "Controller", "Formation", "Budget"]
    return Part("Budgets", about, Listing(header, rows))


def overview(points: list[Point], paired: pd.DataFrame | None = None) -> list[Part]:
    """The budgets come last."""
    differences = [] if paired is None else [_differences(paired, list(points[0].values))]
    return [p for p in (_errors(points), *differences, _budgets(points)) if p.listing.rows]


def overview_text(name: str, notes: list[str], parts: list[Part]) -> str:
    blocks = [captioned(f"{part.title}. {part.about}", part.listing) for part in parts]
    files = f"results/{name}/report.html links the report of each point. The tables are beside it."
    return "\n\n".join([*map(captioned, notes), *blocks, files]) + "\n"


def overview_page(name: str, notes: list[str], parts: list[Part], points: list[Point]) -> str:
    links = {
        point.page: ", ".join(
            map(" = ".join, zip(point.values, _shown(point.values.values()), strict=True))
        )
        for point in points
    }
    return render("sweep.html", name=name, notes=notes, parts=parts[::-1], links=links)
