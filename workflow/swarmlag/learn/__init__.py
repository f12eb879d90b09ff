"""Demonstrations, datasets, training and export. `VARIANTS` lists the policies."""

from typing import NamedTuple


class Variant(NamedTuple):
    dataset: str
    extra: bool = False  # trained for `training.extra_seeds` seeds at most
    clones_expert: bool = True  # False: it imitates the optimum, with a decaying learning rate


VARIANTS = {
    "nominal": Variant("disturbed_nominal"),
    "robust": Variant("disturbed_augmented"),
    "robust_plain": Variant("plain_augmented", extra=True),
    "preview": Variant("optimum", extra=True, clones_expert=False),
}
