"""The paper's learned controllers: a cloned policy on the observation of Eq. 20."""

from swarmlag.control.acceleration import accelerate
from swarmlag.control.network import Network
from swarmlag.control.observation import Observer, turn_frame
from swarmlag.kernel import F32
from swarmlag.sim.protocol import Briefing
from swarmlag.store.policy import Policy
from swarmlag.world.inbox import Inbox, Own


class Imitation:
    def __init__(self, study: object, briefing: Briefing, policy: Policy) -> None:
        self._observe = Observer(policy.settings["observation"], briefing)
        self._network = Network(policy, briefing.lanes)
        self._accelerates, self._dt = policy.settings["label"] == "acceleration", briefing.dt

    def command(self, own: Own, inbox: Inbox) -> F32:
        output = self._network(self._observe(own, inbox))
        if self._observe.turns:
            turn_frame(output, inbox.facing, 1.0)
        if self._accelerates:
            accelerate(self._dt, output, own.command)
        return output


build = Imitation
