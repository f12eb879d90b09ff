"""Consensus on a complete graph, in which each agent's own state is as old as the others'."""

import numpy as np

GAIN = 0.1


class Consensus:
    def __init__(self, briefing):
        self.dt, self.offsets = briefing.dt, briefing.offsets
        self.peers = briefing.peer_offsets.shape[2]
        self.peer_offsets = briefing.peer_offsets.sum(axis=2)
        self.past = np.empty((briefing.longest_delay.max() + 1, *self.offsets.shape))
        self.runs, self.step = np.arange(briefing.runs), 0

    def command(self, own, inbox):
        self.past[self.step % len(self.past) if self.step else slice(None)] = own.pos - self.offsets
        sent = self.step - np.rint(inbox.age[:, 0, 0] / self.dt).astype(int)
        self.step += 1
        theirs = inbox.pos.sum(axis=2) - self.peer_offsets
        return GAIN * (theirs - self.peers * self.past[sent % len(self.past), self.runs])
