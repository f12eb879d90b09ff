"""The link models. `LINKS` lists them; each is imported only when it is flown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Model:
    """What the workflow knows of a link model without importing it."""

    module: str  # has build(links: Links) -> Link
    delay_means: str  # what the swept `delay` is
    settings: tuple[str, ...] = ()  # the keys under `link` that it reads
    floors: bool = False  # delays are rounded down to steps (Eq. 8)


_RADIO = ("rate", "range", "clock_error")
LINKS = {
    "uniform": Model("swarmlag.world.links.uniform", "upper bound of the delay", floors=True),
    "constant": Model("swarmlag.world.links.constant", "delay", floors=True),
    "packet": Model(
        "swarmlag.world.links.packet",
        "mean delay",
        (*_RADIO, "distribution", "jitter", "loss", "burst"),
    ),
    "trace": Model("swarmlag.world.links.trace", "delay added to the log", _RADIO),
}
