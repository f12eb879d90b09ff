"""The settings of what is flown: mission, formation, link, vehicle and air."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from swarmlag.settings.fields import (
    Count,
    NonNegative,
    Positive,
    Real,
    Section,
    Whole,
    listed,
    setting,
)


class Mission(Section):
    shape: Literal["square", "circle", "eight", "lawnmower"] | None = setting(
        None, "A built-in route; `square` unless a file is given."
    )
    file: str | None = setting(
        None,
        "A waypoint CSV, KML, GPX, a QGroundControl plan, a `QGC WPL 110` file or a flight log.",
    )
    plan: str | None = setting(
        None,
        "The mission that the recorded flight in `file` flew. Without it, that leader announces no "
        "route to `il_preview`.",
    )
    uav: Count | None = setting(None, "The leader's system id, in a `.tlog` of several vehicles.")
    side: Positive = setting(
        30, "Side of the square or lawnmower; diameter of a circle or lobe, m."
    )
    rows: Count = setting(4, "Passes of the lawnmower.", ge=2, le=1000)
    laps: Count | None = setting(
        None, "Laps: 5 of a shape, 1 of a file. In a file with an endless jump, laps of that loop."
    )
    speed: Positive | None = setting(
        None,
        "Leader speed, m/s. Replaces a file's speeds; a recorded flight is "
        "scaled to this top speed. "
        "Unset: the file's, else its autopilot's, else 0.8.",
    )
    turn_rate: Positive | None = setting(
        None, "Fastest turn of the heading, °/s. Unset: 20, or at once for the exact leader."
    )
    acceleration: Positive | None = setting(
        None,
        "The leader's level acceleration in starts, stops and corners, m/s². Unset: its "
        "autopilot's, or no limit for the exact leader.",
        ge=0.05,
    )


class Formation(Section):
    shape: Literal["v", "line", "column", "grid", "ring"] | None = setting(
        None, "A built-in formation; `v` unless a file is given."
    )
    file: str | None = setting(
        None, "Offsets in a CSV, a Crazyswarm YAML, or `FOLL_OFS` parameters."
    )
    leader: str | None = setting(None, "Id of the leader in the file. Unset: the first entry.")
    half_angle: Positive = setting(45, "Angle between an arm of the V and its tail line, °.", le=90)
    frame: Literal["heading", "world"] = setting(
        "heading", "Whether offsets turn with the leader or stay fixed."
    )


class Outage(Section):
    uav: Whole | None = Field(None, ge=0)  # 0 is the leader; unset, a follower by chance
    at: NonNegative | None = None  # s into the flight; unset, by chance
    seconds: NonNegative


class Link(Section):
    model: str = setting(
        "uniform",
        "`delay` is the upper bound for `uniform`, the delay for `constant`, the mean for "
        "`packet`, and added to the log for `trace` and to the radio's own for `channel`.",
    )
    heading: Literal["instant", "message"] | None = setting(
        None, "How the paper's controllers learn the heading: `instant` on `uniform` only."
    )
    preview: NonNegative = setting(
        60, "Route that the leader announces to `il_preview`, s.", le=600
    )
    rate: Positive = setting(
        10, "`packet`, `trace`, `channel`: messages a second from each UAV.", le=1000
    )
    range: Positive | None = setting(
        None, "`packet`, `trace`, `channel`: messages sent further are lost, m."
    )
    clock_error: NonNegative = setting(
        0, "`packet`, `trace`, `channel`: standard deviation of each clock's offset, s."
    )
    distribution: Literal["gamma", "lognormal", "uniform"] = setting(
        "gamma", "`packet`: distribution of the delay."
    )
    jitter: NonNegative = setting(
        0.3, "`packet`: the delay's standard deviation over its mean.", le=2
    )
    reorder: bool = setting(False, "`packet`: whether a message may overtake an earlier one.")
    loss: NonNegative = setting(
        0, "`packet`, `channel`: share of messages lost on each link.", lt=1
    )
    burst: Positive | None = setting(
        None,
        "Mean number of those lost in a row. Unset: losses are independent.",
        ge=1,
    )
    radio: Literal["wifi", "espnow", "sik", "lora", "crazyradio"] = setting(
        "wifi", "`channel`: the radio that all UAVs share."
    )
    bitrate: Positive | None = setting(
        None, "`channel`: bit/s on the air. Unset: the radio's default."
    )
    payload: Count | None = setting(
        None, "`channel`: bytes in every message. Unset: what `swarmlag fly` sends."
    )
    relay: bool = setting(False, "`channel`, `trace`: two hops, through a ground station.")
    hears: Whole | None = setting(
        None, "Followers that each one hears besides the leader: the nearest. Unset: all.", ge=0
    )
    outages: Annotated[list[Outage], BeforeValidator(listed)] = setting(
        [],
        "Radios that neither send nor receive, as `{uav: 0, at: 30, seconds: 10}`. Left out, `uav` "
        "is any follower and `at` any time.",
        max_length=1000,
    )
    file: str | None = setting(
        None, "`trace`: ping or fping output, a CSV of delays, or a `.tlog`."
    )
    column: str | None = setting(None, "`trace`: the CSV's delay column, where it is ambiguous.")
    unit: Literal["s", "ms", "us"] | None = setting(
        None, "`trace`: its unit, where none is stated."
    )
    round_trip: bool | None = setting(
        None, "`trace`: halve the delays. Unset: only for ping, or a column named as round trips."
    )
    interval: Positive | None = setting(
        None, "`trace`: seconds between samples, for a log that does not say."
    )


class Vehicle(Section):
    preset: str = setting(
        "paper", "Fills in the other keys: `paper`, `multirotor`, `arducopter`, `px4`, `crazyflie`."
    )
    log: str | None = setting(
        None, "A flight log, whose parameters and fitted response replace the preset's values."
    )
    uav: Count | None = setting(None, "The vehicle's system id, in a `.tlog` of several vehicles.")
    v_max: Positive = setting(1, "Top speed, m/s (Eq. 6).")
    climb: Positive | None = setting(None, "Fastest climb, m/s, if below `v_max`.")
    descent: Positive | None = setting(None, "Fastest descent, m/s, if below `v_max`.")
    lag: NonNegative = setting(0, "Time constant with which velocity follows its command, s.")
    a_max: Positive | None = setting(None, "Acceleration limit, m/s².")
    a_vertical: Positive | None = setting(None, "Acceleration limit in height, m/s².")
    jerk: Positive | None = setting(None, "`arducopter`: limit of the horizontal jerk, m/s³.")
    setpoints: Literal["velocity", "acceleration"] = setting(
        "velocity", "`arducopter`: `acceleration` also sends one, past `a_max` and `a_vertical`."
    )
    tilt_lag: Positive | None = setting(
        None, "Autopilots: time constant of the tilt, s. Unset: the preset's.", ge=0.02, le=1
    )
    gain_p: Positive | None = setting(None, "`arducopter`: `PSC_VELXY_P`. Unset: stock.", le=10)
    gain_i: NonNegative | None = setting(None, "`arducopter`: `PSC_VELXY_I`. Unset: stock.", le=10)
    gain_d: NonNegative | None = setting(None, "`arducopter`: `PSC_VELXY_D`. Unset: stock.", le=1)
    gain_pos: Positive | None = setting(None, "`arducopter`: `PSC_POSXY_P`. Unset: stock.", le=10)
    positioning: Literal["gps", "rtk", "indoor"] | None = setting(
        None, "How each UAV knows its position. Unset: the preset's, unless the next key is set."
    )
    position_noise: NonNegative = setting(
        0, "Standard deviation of the position fix per axis, m. Unset: that of `positioning`."
    )
    gust: NonNegative = setting(
        0, "Standard deviation of the drift that gusts cause per axis, m/s. 0 also steadies `wind`."
    )
    span: NonNegative = setting(
        0,
        "Distance between opposite motors, m, for downwash. A preset's is cut to `d_coll`.",
    )


class Wind(Section):
    model_config = Section.model_config | {"serialize_by_alias": True}

    speed: NonNegative = setting(0, "Mean speed of the wind, m/s. Turbulence grows with it.", le=50)
    origin: NonNegative = setting(
        270, "Where it blows from, ° clockwise from north.", le=360, alias="from"
    )


class Airspace(Section):
    floor: Real | None = setting(
        None,
        "Least height, m, but to take off and land. Unset: the ground, if the route has one.",
    )
    ceiling: Real | None = setting(None, "Greatest height, m.")
