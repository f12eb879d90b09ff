"""The nominal (Eq. 21) and the delay-augmented (Eq. 22–24) pairs, from the same rollouts."""

from collections.abc import Iterator

import numpy as np

from swarmlag.control.acceleration import accelerate
from swarmlag.control.ardpf import ArdPf
from swarmlag.control.observation import Observer, turn_frame
from swarmlag.control.setup import link_of, listening_of
from swarmlag.kernel import F32
from swarmlag.learn.demonstrations import TRAINING, VALIDATION, Cell, batch_of, groups, states_of
from swarmlag.learn.pairs import shares, table_of, validation_size
from swarmlag.sim.briefing import brief
from swarmlag.sim.shaping import Shaping
from swarmlag.store.columns import Columns, concatenate
from swarmlag.world.batch import Batch
from swarmlag.world.fleet import Fleet
from swarmlag.world.inbox import Listening
from swarmlag.world.radio import PERFECT, Radio
from swarmlag.world.scenario import Scenario


def replay(scenario: Scenario, batch: Batch, states: F32) -> Iterator[list[F32]]:
    """At each step, the nominal and the delayed observation above its label: (field, lane).

    Recorded states (step, state, uav * run) go through the radio and the observer of a flight.
    The label is the expert's action on undelayed states, without the push.
    """
    study, runs = scenario.study, len(batch)
    fleet = Fleet(scenario, batch)
    own = fleet.own
    hears = listening_of("il_robust", study)
    radios = (
        Radio(scenario, batch, fleet, Listening(), PERFECT),
        Radio(scenario, batch, fleet, hears, link_of("il_robust", study)),
    )
    briefings = [brief(scenario, batch, radio.link.longest) for radio in radios]
    observers = [Observer(vars(study.observation), briefing) for briefing in briefings]
    expert, shaping = ArdPf(study, briefings[0]), Shaping(briefings[0].vehicle, own)
    for step, (pos, vel) in enumerate(zip(*np.hsplit(states, 2), strict=True)):
        fleet.leader.pos[:], own.pos[:] = pos[:, :runs], pos[:, runs:]
        fleet.leader.vel[:], own.command[:] = vel[:, :runs], vel[:, runs:]
        inboxes = [radio.exchange(step) for radio in radios]
        seen = [observe(own, inbox) for observe, inbox in zip(observers, inboxes, strict=True)]
        label = expert.acceleration(own, inboxes[0])
        if study.demonstrations.label == "velocity":
            accelerate(study.dt, label, own.command)
            shaping.send(label, study.dt)
            label = own.command
        pairs = [np.concatenate([observation, label]) for observation in seen]
        if observers[0].turns:
            for pair, inbox in zip(pairs, inboxes, strict=True):
                turn_frame(pair[-3:], inbox.facing, -1.0)
        yield pairs


def _sample(
    scenario: Scenario, cells: list[Cell], rollouts: list[Columns], run: int, counts: list[int]
) -> list[Columns]:
    """`counts` pairs from one run of each cell, for each of the two sets."""
    batch = batch_of(cells, run)
    states = np.stack([states_of(rollout, run, batch.n_uavs) for rollout in rollouts], axis=-1)
    followers, size = batch.n_uavs - 1, len(states) * (batch.n_uavs - 1)
    keys = batch.keys(scenario.study.seed, "pairs", 0)
    picks = [
        np.random.default_rng(key).choice(size, count, replace=count > size)
        for key, count in zip(keys, counts, strict=True)
    ]
    order = np.argsort(np.concatenate(picks), kind="stable")
    cell = np.repeat(np.arange(len(cells)), counts)[order]
    step, follower = np.divmod(np.concatenate(picks)[order], followers)
    lanes = np.split(follower * len(cells) + cell, np.searchsorted(step, range(1, len(states))))
    replayed = replay(scenario, batch, states.reshape(*states.shape[:2], -1))
    taken = [[pair[:, at] for pair in pairs] for pairs, at in zip(replayed, lanes, strict=True)]
    origin = {
        "n_uavs": np.full(len(cell), batch.n_uavs),
        "d_sep": batch.d_sep[cell],
        "delay": batch.delay[cell],
        "step": step,
        "uav": follower + 1,
    }
    sets = (np.concatenate(parts, axis=1) for parts in zip(*taken, strict=True))
    return [origin | table_of(pairs[:-3], pairs[-3:], run == VALIDATION) for pairs in sets]


def assemble(scenario: Scenario, rollouts: Iterator[Columns]) -> list[Columns]:
    """The nominal and the augmented set, from the grid's rollouts in order."""
    grouped, pairs = list(groups(scenario)), scenario.study.training.pairs
    cells, held_out = sum(map(len, grouped)), validation_size(pairs)
    counts = {TRAINING: shares(pairs - held_out, cells), VALIDATION: shares(held_out, cells)}
    parts = []
    for group in grouped:
        loaded = [next(rollouts) for _ in group]
        for run, count in counts.items():
            parts.append(_sample(scenario, group, loaded, run, [next(count) for _ in group]))
    return [concatenate(dataset) for dataset in zip(*parts, strict=True)]
