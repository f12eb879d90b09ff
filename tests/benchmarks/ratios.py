"""Speed beside peers, as ratios in one run on one core. Name benchmarks to run only those."""

import os
import sys
import tempfile
import time
from functools import partial

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from swarmlag.api import Message, Pilot
from swarmlag.control.setup import setup_of
from swarmlag.learn.pairs import table_of
from swarmlag.learn.training import Schedule, train
from swarmlag.sim.loop import fly
from swarmlag.store.policy import Policy
from swarmlag.study.resolve import resolve
from swarmlag.world.batch import Batch
from swarmlag.world.scenario import Scenario
from tests.evidence import ns3
from tests.studies import ROOT

RNG = np.random.default_rng(0)


def best(*works, repeats=5):
    """The least time of each work, taken in turns after a warm-up."""
    times = np.empty((repeats + 1, len(works)))
    for turn, index in np.ndindex(times.shape):
        start = time.perf_counter()
        works[index]()
        times[turn, index] = time.perf_counter() - start
    return times[1:].min(axis=0)


def show(work, ratio, target, detail=""):
    print(f"{work:<62}{ratio:>8.2f}   target {target:<7}{detail}", flush=True)


def scenario_of(log=None, laps=1, **settings):
    study = resolve({"mission": {"laps": laps}, **settings})
    if log is not None:
        study.link.model = "trace"
    return Scenario(study, log=log)


def flight(scenario, name="ardpf_delay", n_uavs=10, runs=1000, delay=2.0, policy=None):
    batch = Batch.of(n_uavs, [(5.0, delay)], range(runs))
    return lambda: fly(scenario, batch, setup_of(name, scenario.study, policy))


def on_arducopter(**link):
    settings = {
        "mission": {"laps": 1, "side": 100, "speed": 4},
        "formation": {"frame": "world"},
        "vehicle": {"preset": "arducopter"},
        "link": {"model": "packet", "loss": 0.05, "burst": 3} | link,
    }
    return Scenario(resolve(settings))


def jax():
    from tests.benchmarks.jax_peer import fly_on_jax

    scenario = scenario_of()
    for runs, target in ((1000, ">= 3.5"), (10, "")):
        ours = flight(scenario, runs=runs)
        theirs = partial(fly_on_jax, scenario, 10, 5.0, 2.0, runs)
        peer, us = best(theirs, ours, repeats=3)
        np.testing.assert_allclose(theirs()[0].mean(), ours()["e_form_mean"].mean(), rtol=0.01)
        rates = 10 * runs * scenario.track.steps / 1e6 / np.array([us, peer])
        detail = "{:.1f} against {:.1f} million UAV-steps/s".format(*rates)
        show(f"Delayed ARD-PF, 10 UAVs, {runs} runs: speed over JAX", peer / us, target, detail)


def policy():
    scenario = scenario_of()
    shapes = {
        "w1": (64, 15),
        "w2": (64, 64),
        "w3": (3, 64),
        "b1": 64,
        "b2": 64,
        "b3": 3,
        "mean": 15,
    }
    t = {name: RNG.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    settings = {"observation": vars(scenario.study.observation), "label": "acceleration"}
    trained = Policy(t | {"scale": np.ones(15, np.float32)}, settings)
    for runs in (56, 60, 210, 1000):
        x, h1, h2, y = (RNG.normal(size=(rows, 9 * runs)).astype("f") for rows in (15, 64, 64, 3))

        def products(x=x, h1=h1, h2=h2, y=y):
            for _ in range(scenario.track.steps):
                np.dot(t["w3"], np.dot(t["w2"], np.dot(t["w1"], x, h1), h2), y)

        bare, us = best(products, flight(scenario, "il_robust", runs=runs, policy=trained))
        detail = f"{1e9 * us / (9 * runs * scenario.track.steps):.0f} ns a follower-step"
        show(f"Policy, {9 * runs} followers: time over its products", us / bare, "<= 1.5", detail)


def training():
    x, y = (RNG.normal(size=(rows, 120_000)).astype(np.float32) for rows in (15, 3))
    dataset = table_of(x, y, np.arange(120_000) >= 108_000)
    schedule = Schedule(epochs=5, batch_size=256, learning_rate=1e-3)

    def stock():
        nn, data = torch.nn, torch.utils.data
        layers = nn.Linear(15, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 3)
        model = nn.Sequential(*layers)
        adam = torch.optim.Adam(model.parameters(), schedule.learning_rate)
        pairs = data.TensorDataset(*(torch.tensor(v.T[:108_000].copy()) for v in (x, y)))
        for _ in range(schedule.epochs):
            for inputs, labels in data.DataLoader(pairs, schedule.batch_size, shuffle=True):
                adam.zero_grad()
                nn.functional.mse_loss(model(inputs), labels).backward()
                adam.step()

    peer, us = best(stock, lambda: train(dataset, schedule, (0, 0)), repeats=2)
    detail = f"{1e6 * us / (schedule.epochs * 422):.0f} µs a step"
    show("Training: speed over a stock DataLoader loop", peer / us, ">= 5", detail)


def links():
    delays = np.where(RNG.random(6000) < 0.05, np.nan, RNG.gamma(4, 0.05, 6000))
    log = np.column_stack([np.arange(6000) / 10, delays, np.zeros(6000)])
    packet = {"model": "packet", "loss": 0.1, "burst": 5}
    uniform, *others = best(
        flight(scenario_of()),
        flight(scenario_of(link=packet), delay=1.0),
        flight(scenario_of(log), delay=1.0),
        flight(scenario_of(), "follow"),
    )
    names = ("packet link", "trace link", "follow with its filter")
    for name, other, target in zip(names, others, (">= 0.5", ">= 0.5", ">= 0.25"), strict=True):
        show(f"{name}: speed over ARD-PF on uniform", uniform / other, target)
    real = on_arducopter()
    (seconds,) = best(flight(real, "follow", delay=0.5))
    rate = 1e4 * real.track.steps / seconds
    ratio = rate * uniform / (1e4 * scenario_of().track.steps)
    show("The same on packet and arducopter", ratio, "", f"{rate / 1e6:.1f} million UAV-steps/s")


def channel():
    """Both in CPU seconds for one simulated second of one swarm."""
    if not ns3.installed():
        return print(ns3.MISSING)
    with tempfile.TemporaryDirectory() as folder:
        simulate = ns3.compiled(folder)
        for n_uavs, rate, runs in ((20, 10, 300), (20, 20, 300), (100, 5, 12), (100, 10, 12)):
            scenario = scenario_of(link={"model": "channel", "rate": rate, "payload": 124})
            (us,) = best(flight(scenario, "follow", n_uavs, runs, delay=0.0), repeats=2)
            us /= runs * scenario.track.steps * scenario.study.dt
            peer = min(simulate(1, n_uavs, rate, 124, 200 / n_uavs)["cpu_per_second"] for _ in "ab")
            work = f"follow on Wi-Fi, {n_uavs} UAVs at {rate} Hz: speed over ns-3"
            show(work, peer / us, ">= 300", f"{1e3 * us:.3g} against {1e3 * peer:.3g} ms a second")


def scaling():
    usual, large, few, long = best(
        flight(scenario_of()),
        flight(scenario_of(), n_uavs=100, runs=10),
        flight(scenario_of(), runs=100),
        flight(scenario_of(laps=10), runs=100),
    )
    per_pair = (large / (10 * 100 * 99)) / (usual / (1000 * 10 * 9))
    show("Cost of a pair per step: 100 UAVs over 10", per_pair, "<= 1")
    near = on_arducopter(hears=6)
    small, big = best(flight(near, "follow", 16, 128, 0.2), flight(near, "follow", 256, 8, 0.2))
    show("Cost of a UAV that hears six: 256 UAVs over 16", big / small, "<= 2")
    show("Ten times the runs: time", usual / few, "<= 11")
    show("Ten times the laps: time", long / few, "<= 11")


def calls():
    entry = f"{ROOT / 'data/example/controller.py'}:Spring"
    scenario = scenario_of(controllers=[entry])
    for runs in (10, 1000):
        ours, theirs = best(flight(scenario, runs=runs), flight(scenario, "Spring", runs=runs))
        show(f"The example's NumPy controller, {runs} runs: speed over ARD-PF", ours / theirs, "")
    for n_uavs in (5, 100):
        pilot = Pilot(scenario, "follow", uav=1, n_uavs=n_uavs, d_sep=5)
        slots = scenario.offsets(n_uavs, 5)
        inbox = [Message(uav, 0.0, slots[uav], np.zeros(3)) for uav in range(n_uavs) if uav != 1]
        (seconds,) = best(partial(pilot.step, 0.0, slots[1], np.zeros(3), inbox), repeats=200)
        show(f"Pilot.step, follow, {n_uavs} UAVs all heard: microseconds", 1e6 * seconds, "")


if __name__ == "__main__":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # JAX would take every core
    torch.set_num_threads(1)
    threadpool_limits(1)
    for benchmark in (jax, policy, training, links, channel, scaling, calls):
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            benchmark()
