"""The jobs that fly ahead of a search, as its rules name them. search/ahead.py has their work."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from swarmlag.pipeline.plan import Plan


@dataclass(frozen=True)
class Rounds:
    plan: Plan
    search: str  # the path of the search's results, with their wildcards but no ending
    scouts: int  # the jobs of round 0

    @property
    def output(self) -> str:
        return f"{self.search}.ahead/round{{round}}_part{{part}}.parquet"

    def ledgers(self, wildcards: Mapping[str, str]) -> list[str]:
        """Of the rounds before a job's own. The search itself comes after them all."""
        rounds = self.plan.rounds(wildcards, self.scouts)
        return [
            self.output.format_map({**wildcards, "round": index, "part": part})
            for index, parts in enumerate(rounds[: int(wildcards.get("round", len(rounds)))])
            for part in range(parts)
        ]

    def share(self, wildcards: Mapping[str, str]) -> dict[str, Any]:
        index = int(wildcards["round"])
        parts = self.plan.rounds(wildcards, self.scouts)[index]
        return {"part": int(wildcards["part"]), "parts": parts, "only_scouts": index == 0}
