"""Flies one run of a trial again, to say what failed first: for whom, when and where."""

from typing import Any

import numpy as np

from swarmlag.analysis.criteria import CRITERIA, failure_of
from swarmlag.search.trials import CONFIRMATION, Case, Trials
from swarmlag.sim.loop import Flight
from swarmlag.sim.recording import Recording, stride
from swarmlag.store.columns import Columns, concatenate, labelled
from swarmlag.world.inbox import LEADER

_NOBODY = -1


def _event(kind: str, a: int, b: int, time: float, where: Any) -> dict[str, Any]:
    place = {f"failure_{axis}": float(value) for axis, value in zip("xyz", where, strict=True)}
    pair = {"failure_uav_a": a, "failure_uav_b": b}
    return {"failure": kind, **pair, "failure_time": round(time, 6), **place}


def _describe(kind: str, time: float, flight: Flight, pos: Any, slots: Any) -> dict[str, Any]:
    if kind == "non_finite":
        lost = int(np.isfinite(pos).all(axis=1).argmin())
        return _event(kind, LEADER, lost, time, slots[lost])
    kind = "collision" if kind == "both" else kind
    a, b = flight.metrics.blamed()[CRITERIA[kind].measure]
    return _event(kind, a, b, time, (pos[a] + pos[b]) / 2 if kind == "collision" else pos[b])


def replay(trials: Trials, case: Case) -> tuple[dict[str, Any], Columns, Columns]:
    """The event, series and trajectory of the case's first run that failed; else of its first."""
    run, failure = trials.first_failure(case)
    scenario, batch, setup = trials.flight(case, range(run, run + 1), CONFIRMATION)
    flight, study = Flight(scenario, batch, setup), scenario.study
    recording, every = Recording(flight, batch), stride(flight.scenario.track.steps, batch.n_uavs)
    event = _event("none", _NOBODY, _NOBODY, np.nan, [np.nan] * 3)
    measures = []
    for step in flight.steps():
        awaited, kept = failure != "none" and event["failure"] == "none", step % every == 0
        so_far = flight.metrics.so_far() if awaited or kept else {}
        kind = str(failure_of(so_far, study.criteria)[0]) if awaited else "none"
        if kind != "none":
            event = _describe(kind, step * study.dt, flight, *recording.positions(step))
        if kind != "none" or kept:
            recording.keep(step)
            measures.append(so_far)
    series, trajectory = (labelled(table, delay=batch.delay[0]) for table in recording.tables())
    series["worst_so_far"] = np.full(len(measures), np.nan)
    if criterion := CRITERIA.get(event["failure"]):
        series["worst_so_far"] = concatenate(measures)[criterion.measure]
    return event, series, trajectory
