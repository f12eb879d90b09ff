"""The settings of the controllers, and of their training."""

from typing import Literal

from swarmlag import limits
from swarmlag.settings.fields import Count, Names, NonNegative, Positive, Section, setting


class ArdPf(Section):
    k_att: Positive = setting(2, "Attractive gain (Eq. 16).")
    k_rep: NonNegative = setting(2, "Repulsive gain.")
    epsilon: Positive = setting(0.01, "Smoothing of the repulsion.")


class Follow(Section):
    gain: Positive | None = setting(
        None,
        "Speed towards the slot per metre of error, 1/s. Unset: 2, or less on a slow vehicle.",
    )
    damping: NonNegative = setting(
        1, "Share of `vehicle.lag` plus `vehicle.tilt_lag` that is compensated.", le=2
    )
    timeout: Positive = setting(3, "Silence from the leader after which the failsafe acts, s.")


class Failsafe(Section):
    action: Literal["hold", "land", "return"] | None = setting(
        None,
        "After `follow.timeout` without the leader. Unset: `follow` and `il_preview` hold, and "
        "other controllers are left to themselves.",
    )


class ArduPilotFollow(Section):
    gain: Positive = setting(0.1, "Speed towards the slot per metre of error, 1/s: `FOLL_POS_P`.")


class Safety(Section):
    controllers: Names = setting(["follow", "il_preview"], "Controllers wrapped by the filter.")
    distance: Positive | None = setting(
        None, "Separation that the filter keeps before any margin, m. Unset: it follows `d_coll`."
    )
    drift: NonNegative = setting(
        0.5, "Speed at which the margin grows with a message's age, as a share of `v_max`."
    )
    height: bool = setting(True, "Whether the filter may separate UAVs by height.")


class Demonstrations(Section):
    push: NonNegative = setting(3, "Standard deviation of the push on the expert's target, m.")
    push_time: Positive = setting(10, "Its time constant, s.")
    delayed: bool = setting(False, "Whether the expert itself flies on delayed messages.")
    label: Literal["acceleration", "velocity"] = setting(
        "acceleration", "What a policy imitates: u (Eq. 26) or the velocity (Eq. 15)."
    )


class Observation(Section):
    history: Count = setting(3, "H of Eq. 19.", le=16)
    frame: Literal["heading", "world"] = setting("heading", "Frame of Eq. 20 and of the output.")
    delay: Literal["per_entry", "one_shift"] = setting(
        "per_entry", "Each entry keeps its own step's delay (Eq. 27), or all share one (Eq. 23)."
    )
    own_position: Literal["delayed", "fresh"] = setting(
        "delayed", "Whether the follower's own position in Eq. 19 is as old as the leader's."
    )


class Training(Section):
    seeds: Count = setting(10, "Policies trained per variant.", le=100)
    extra_seeds: Count = setting(
        3, "At most this many for `il_preview`, plain demonstrations and `sensitivity`."
    )
    epochs: Count = setting(150, "Passes over the dataset.", le=100_000)
    batch_size: Count = setting(256, "Pairs per step of Adam.")
    learning_rate: Positive = setting(1e-3, "Of Adam.", le=1)
    pairs: Count = setting(
        120_000, "Size of each dataset; a tenth is for validation.", ge=100, le=limits.PAIRS
    )
