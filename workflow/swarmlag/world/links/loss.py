"""Loss in bursts: a Gilbert–Elliott chain, which loses every message in its bad state only."""

import numpy as np

from swarmlag.errors import InputError
from swarmlag.kernel import F32, I32, U32, aligned, bind, f32, i32, kernel, lanes_of, u32
from swarmlag.world.draws import draw
from swarmlag.world.links.base import NOTHING, Links
from swarmlag.world.scenario import Scenario

_BITS = 30  # of a draw: a chance of 1 still fits a signed integer


def check_loss(scenario: Scenario) -> None:
    link = scenario.study.link
    if link.burst and link.burst * (1 - link.loss) < link.loss:
        least = link.loss / (1 - link.loss)
        raise InputError(f"link.loss of {link.loss:g} needs a link.burst of at least {least:.3g}.")


@kernel
def _lose(keys: U32, bad: I32, enter: int, stay: int, number: int, messages: F32) -> None:
    enter, stay = i32(enter), i32(stay)
    for peer in range(keys.shape[0]):
        for lane in lanes_of(keys):
            was, message = bad[peer, lane], messages[peer, lane]
            lost = i32(draw(keys[peer, lane], number) >> u32(32 - _BITS)) < (stay if was else enter)
            bad[peer, lane] = i32(lost) if message >= 0 else was
            messages[peer, lane] = f32(NOTHING) if lost else message


class Loss:
    """Each link has a chain of its own, which moves on with each message, whatever the step."""

    def __init__(self, links: Links) -> None:
        link = links.scenario.study.link
        bad = aligned(links.keys("burst") < link.loss * 2**32, np.int32)
        stay = 1 - 1 / link.burst if link.burst else link.loss
        enter = (1 - stay) * link.loss / (1 - link.loss)
        chances = round(enter * 2**_BITS), round(stay * 2**_BITS)
        self._lose = bind(_lose, links.keys("loss"), bad, *chances) if link.loss else None

    def strike(self, number: int, messages: F32) -> None:
        """Turn the lost ones of `messages` (peer, lane) into NOTHING. No `number` comes twice."""
        if self._lose:
            self._lose(number, messages)
