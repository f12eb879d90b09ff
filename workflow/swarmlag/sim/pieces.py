"""How many runs are flown at once. That decides speed and memory, and never a result."""

from collections.abc import Iterator

import numpy as np

from swarmlag.kernel import BLOCK, padded
from swarmlag.sim.protocol import ControllerSetup
from swarmlag.world.batch import Batch
from swarmlag.world.fleet import Fleet
from swarmlag.world.radio import Radio
from swarmlag.world.scenario import Scenario

_LINKS_AT_ONCE = 14_000  # more would not stay in the processor's cache
_LANES_AT_ONCE = 2048
_MOST_LINKS = 200_000  # up to which whole blocks of runs are worth more than that
_FILLER = 0.25  # the most runs that are flown only to fill a block, as a share
_BYTES_AT_ONCE = 200_000_000  # of messages in flight


def pieces(scenario: Scenario, batch: Batch, setup: ControllerSetup) -> Iterator[Batch]:
    """The batch in pieces of about equal size that fly fastest."""
    followers = batch.n_uavs - 1
    links = followers * setup.listening.count(batch.n_uavs)
    slowest = batch[[batch.delay.argmax()]]
    link = Radio(scenario, slowest, Fleet(scenario, slowest), setup.listening, setup.link).link
    backlog = (int(link.longest[0]) + 1) * (4 * links + 36 * batch.n_uavs)  # bytes a run
    cached = min(_LINKS_AT_ONCE // links, _LANES_AT_ONCE // followers)
    most = min(max(cached // BLOCK, 1) * BLOCK, _MOST_LINKS // links, _BYTES_AT_ONCE // backlog)
    most = max(most, 1)
    alike = [batch]
    if scenario.standing(batch.n_uavs, batch.d_sep.max()).depth:  # each spacing has its own track
        ends = np.flatnonzero(np.diff(batch.d_sep)) + 1
        alike = [batch[rows] for rows in np.split(np.arange(len(batch)), ends)]
    for each in alike:
        even = -(-len(each) // -(-len(each) // most))
        yield from each.split(min(padded(even), most))


def filled(piece: Batch) -> Batch:
    """With its last run repeated up to a whole block, so that every row starts on a cache line."""
    runs = len(piece)
    worth_it = padded(runs) <= (1 + _FILLER) * runs
    return piece[np.arange(padded(runs)).clip(max=runs - 1)] if worth_it else piece
