"""`follow` as it was first released, in plain NumPy: the baseline that today's is measured by.

It extrapolates from the leader's velocity alone, has a gain of 2, and ramps its commands.
"""

import numpy as np


def within(vectors, limit):
    return vectors * limit / np.maximum(np.linalg.norm(vectors, axis=0), limit)


class FirstFollow:
    def __init__(self, briefing):
        self._dt, self._vehicle, self._offsets = (
            briefing.dt,
            briefing.vehicle,
            briefing.lane_offsets,
        )

    def _slot(self, inbox, age):
        forward, left, up = self._offsets
        heading = inbox.heading + np.clip(inbox.turn * age, -np.pi / 4, np.pi / 4)
        offset = (forward + 1j * left) * np.exp(1j * heading)
        return inbox.pos[0] + inbox.vel[0] * age + [offset.real, offset.imag, up]

    def command(self, own, inbox):
        vehicle, slot = self._vehicle, self._slot(inbox, inbox.age[0])
        moving = (self._slot(inbox, inbox.age[0] + self._dt) - slot) / self._dt
        gap = slot - own.pos + vehicle.lag * (moving - own.vel)
        gain = np.minimum(2, np.sqrt(vehicle.a_max / (np.linalg.norm(gap, axis=0) + 1e-6)))
        moving = within(moving, vehicle.v_max)
        wish = moving + gain * gap
        lead = 0.9 * np.maximum(np.linalg.norm(wish, axis=0) / vehicle.v_max - 1, 0)
        change, most = (
            within(wish + lead * moving, vehicle.v_max) - own.command,
            vehicle.a_max * self._dt,
        )
        change[2] = np.clip(change[2], -0.8 * most, 0.8 * most)
        change[:2] = within(change[:2], np.sqrt(most**2 - change[2] ** 2))
        return (own.command + change).astype(np.float32)
