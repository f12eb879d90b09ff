"""report.html: one page that needs no other file and no network, on the paper or on a mission."""

import hashlib
import json
from base64 import b64encode
from typing import Any, NamedTuple

import pandas as pd

from swarmlag.report import basis, listings, ranges, report_tables, sentences, verdict
from swarmlag.report.palette import DPI
from swarmlag.report.rendering import render
from swarmlag.report.replay import replays
from swarmlag.report.rivals import rivalries
from swarmlag.report.used_settings import used_settings
from swarmlag.report.wording import percent
from swarmlag.settings import Study
from swarmlag.world.links import LINKS
from swarmlag.world.scenario import Scenario

_LEGIBLE = 90  # pixels to a figure's inch, at which its smallest text is 10 pixels high
_DIGITS = 12  # of the fingerprint
_PNG_WIDTH = slice(16, 20)  # in its header


class Image(NamedTuple):
    data: str  # base 64
    least_width: int  # pixels; a narrower screen scrolls
    title: str
    caption: str


def _image(png: bytes, text: str) -> Image:
    title, caption = text.split(". ", 1)
    inches = int.from_bytes(png[_PNG_WIDTH]) / DPI
    return Image(b64encode(png).decode(), round(_LEGIBLE * inches), title, caption)


def _budgets(budget: pd.DataFrame | None, scenario: Scenario, notes: list[str]) -> dict[str, Any]:
    if budget is None:
        return {"cases": [], "first": None}
    study, cases = scenario.study, verdict.listed(budget, scenario, notes)
    return {
        "cases": cases,
        "first": verdict.first_page(budget, cases, study, notes),
        "limits": [verdict.heading(each, study) for each in verdict.judged(budget, study)],
        "standard": sentences.standard(study),
        "reliability": percent(study.budget.reliability),
    }


def _envelope(table: pd.DataFrame | None) -> dict[str, Any] | None:
    return None if table is None else {"about": ranges.ABOUT, "ranges": ranges.ranges(table)}


def _on_paper(tables: dict[str, pd.DataFrame], study: Study) -> dict[str, Any]:
    claims = tables["claims"]
    header, rows = listings.claimed(claims)
    noted = [[*row, note] for row, note in zip(rows, claims.note, strict=True)]
    return {
        "claims": listings.Listing([*header, "Note"], noted),
        "tally": sentences.tally(claims),
        "table4": report_tables.beside_paper(tables["table4"]),
        "rivalries": rivalries(tables["runs"], tables["summary"]),
        "boundaries": report_tables.boundaries(tables["boundary"]),
        "fits": report_tables.fits(tables["fit"]),
        "readings": report_tables.readings(study),
        "settings": json.dumps(study.model_dump(by_alias=True), indent=2, ensure_ascii=False),
    }


def _on_mission(scenario: Scenario, notes: list[str]) -> dict[str, Any]:
    return {
        "first_notes": verdict.first_notes(notes),
        "left_out": basis.left_out(scenario),
        "settings": used_settings(scenario),
    }


def page(
    scenario: Scenario,
    notes: list[str],
    images: dict[str, tuple[bytes, str]],
    provenance: dict[str, Any],
    tables: dict[str, pd.DataFrame],
) -> str:
    """On the paper if `tables` has its claims. `images` are PNG files, each with its caption."""
    study, summary, papers = scenario.study, tables["summary"], "claims" in tables
    return render(
        "paper.html" if papers else "mission.html",
        study=study,
        notes=notes,
        images={name: _image(*image) for name, image in images.items()},
        delay_means=LINKS[study.link.model].delay_means,
        pass_rate=percent(study.criteria.pass_rate),
        basis=basis.basis(scenario, notes, tables["route"], tables.get("vehicle")),
        controllers=listings.controllers(summary),
        about_controllers=listings.about_controllers(summary),
        envelope=_envelope(tables.get("envelope")),
        replay=replays(scenario, tables),
        provenance=provenance,
        fingerprint=hashlib.sha256(json.dumps(provenance).encode()).hexdigest()[:_DIGITS],
        **_budgets(tables.get("budget"), scenario, notes),
        **(_on_paper(tables, study) if papers else _on_mission(scenario, notes)),
    )
