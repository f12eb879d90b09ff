"""`follow` as it was first released, as a user's controller: the baseline for today's.

It extrapolates from the leader's velocity alone, has a gain of 2, and ramps its commands.
"""

import numpy as np


def within(vectors, limit):
    return vectors * limit / np.maximum(np.linalg.norm(vectors, axis=0), limit)


class FirstFollow:
    """Its arrays are transposed: (xyz, follower, run)."""

    def __init__(self, briefing):
        self._dt, self._vehicle, self._offsets = briefing.dt, briefing.vehicle, briefing.offsets.T

    def _slot(self, inbox, later):
        (forward, left, up), age = self._offsets, inbox.age.T[0] + later
        heading = inbox.heading.T + np.clip(inbox.turn.T * age, -np.pi / 4, np.pi / 4)
        offset = (forward + 1j * left) * np.exp(1j * heading)
        return inbox.pos.T[:, 0] + inbox.vel.T[:, 0] * age + [offset.real, offset.imag, up]

    def command(self, own, inbox):
        vehicle, slot = self._vehicle, self._slot(inbox, 0)
        moving = (self._slot(inbox, self._dt) - slot) / self._dt
        gap = slot - own.pos.T + vehicle.lag * (moving - own.vel.T)
        gain = np.minimum(2, np.sqrt(vehicle.a_max / (np.linalg.norm(gap, axis=0) + 1e-6)))
        moving = within(moving, vehicle.v_max)
        wish = moving + gain * gap
        lead = 0.9 * np.maximum(np.linalg.norm(wish, axis=0) / vehicle.v_max - 1, 0)
        change = within(wish + lead * moving, vehicle.v_max) - own.command.T
        most = vehicle.a_max * self._dt
        change[2] = np.clip(change[2], -0.8 * most, 0.8 * most)
        change[:2] = within(change[:2], np.sqrt(most**2 - change[2] ** 2))
        return own.command + change.T
