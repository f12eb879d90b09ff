"""The paper's link: every link draws a new delay at every step (Eq. 7, 22, 27)."""

import numpy as np

from swarmlag.kernel import F32, U32, aligned, bind, f32, i32, kernel, lanes_of, zeros
from swarmlag.world.draws import draw
from swarmlag.world.links.base import Links
from swarmlag.world.timing import steps_within


@kernel
def _draw_delays(keys: U32, choices: U32, ages: F32, step: int) -> None:
    for peer in range(keys.shape[0]):
        for lane in lanes_of(keys):
            bits = np.uint64(draw(keys[peer, lane], step))
            ages[peer, lane] = f32(i32((bits * np.uint64(choices[lane])) >> np.uint64(32)))


class Uniform:
    def __init__(self, links: Links) -> None:
        self.longest = steps_within(links.batch.delay, links.scenario.study.dt)
        choices, keys = links.batch.per_lane(self.longest + 1), links.keys("delay")
        self.waited, self._ages = zeros(len(choices)), zeros(*keys.shape)
        self._draw = bind(_draw_delays, keys, aligned(choices, np.uint32), self._ages)

    def deliver(self, step: int) -> F32:
        self._draw(step)
        return self._ages


build = Uniform
