"""Delayed ARD-PF on VMAS, vectorised over runs and UAVs, with the metrics that we keep."""

import torch
import vmas
from vmas.simulator.core import Agent, World
from vmas.simulator.scenario import BaseScenario


class Swarm(BaseScenario):
    """With unit mass, no drag and a top speed, VMAS integrates a force as Eq. 17–18 do."""

    def make_world(self, batch_dim, device, *, followers, dt, v_max):
        world = World(batch_dim, device, dt=dt, drag=0)
        for index in range(followers):
            world.add_agent(Agent(f"uav{index}", collide=False, max_speed=v_max, u_range=1e6))
        return world

    def reset_world_at(self, env_index=None):
        self.nothing = torch.zeros(self.world.batch_dim, 1)

    def observation(self, agent):
        return agent.state.pos

    def reward(self, agent):
        return self.nothing


@torch.inference_mode()
def fly_on_vmas(scenario, n_uavs, d_sep, delay, runs):
    """Each run's mean e_form and least distance."""
    study, track, gains = scenario.study, scenario.track, scenario.study.ardpf
    settings = {"followers": n_uavs - 1, "dt": study.dt, "v_max": study.vehicle.v_max}
    env = vmas.make_env(Swarm(), runs, seed=0, **settings)
    slots = torch.tensor(track.slots(scenario.offsets(n_uavs, d_sep))[..., :2], dtype=torch.float32)
    for agent, slot in zip(env.agents, slots[0, 1:], strict=True):
        agent.set_pos(slot + study.start_jitter * torch.randn(runs, 2), batch_index=None)
    depth = round(delay / study.dt) + 1
    past = slots[0].repeat(depth, runs, 1, 1)
    senders = torch.arange(runs)[:, None, None] * n_uavs + torch.arange(n_uavs)
    others = (1 - torch.eye(n_uavs))[1:, :, None]
    first, second = torch.triu_indices(n_uavs, n_uavs, 1)
    error, d_min = torch.zeros(runs), torch.full((runs,), torch.inf)
    own = torch.stack([agent.state.pos for agent in env.agents], dim=1)
    for step in range(track.steps):
        now = past[step % depth]
        now[:, 0], now[:, 1:] = slots[step, 0], own
        error += (own - slots[step, 1:]).norm(dim=-1).mean(dim=1)
        d_min = torch.minimum(d_min, (now[:, first] - now[:, second]).norm(dim=-1).amin(dim=1))
        sent = (step - torch.randint(depth, (runs, n_uavs - 1, n_uavs))) % depth
        seen = past.view(-1, 2).index_select(0, (sent * runs * n_uavs + senders).view(-1))
        seen = seen.view(runs, n_uavs - 1, n_uavs, 2)
        away = own[:, :, None] - seen
        push = others / (away.norm(dim=-1, keepdim=True) ** 3 + gains.epsilon)
        target = seen[:, :, 0] + slots[step, 1:] - slots[step, 0]
        u = gains.k_att * (target - own) + gains.k_rep * (away * push).sum(dim=2)
        own = torch.stack(env.step(list(u.unbind(dim=1)))[0], dim=1)
    return (error / track.steps).numpy(), d_min.numpy()
