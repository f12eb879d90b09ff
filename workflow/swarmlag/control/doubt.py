"""How far a follower may stray before it could climb out of the way.

The safety filter judges by old messages, and a real vehicle takes seconds to change its height.
The controller knows sooner that it cannot keep up, and says so in `Advice.doubt`: its rows are a
displacement in x and y, and a further distance in any direction.
"""

from swarmlag.kernel import F32, f32, kernel, lanes_of
from swarmlag.world.geometry import at, minus, norm, plus, put, times
from swarmlag.world.inbox import LEADER

ANY_WAY = 2
_AHEAD = 1.5  # s for which a drift from the target is taken to go on
_WORSE = 1.6  # and a factor on where that ends, since the target may go on accelerating
_VEERS = 0.35  # share of that by which it may end elsewhere


@kernel
def doubt_drift(pos: F32, vel: F32, target_pos: F32, target_vel: F32, doubt: F32) -> None:
    for lane in lanes_of(doubt):
        drift = times(f32(_AHEAD), minus(at(vel, lane), at(target_vel, lane)))
        x, y, _ = times(f32(_WORSE), plus(minus(at(pos, lane), at(target_pos, lane)), drift))
        put(doubt, lane, (x, y, f32(_VEERS) * norm(x, y, f32(0))))


@kernel
def doubt_leader(
    reach: F32, vel: F32, age: F32, a_max: float, lag: float, announced: F32, doubt: F32
) -> None:
    """Raise it where the leader has left its route, and may be turning any way unseen.

    `reach` is the seconds of route in its message, and `announced` the most so far.
    """
    for lane in lanes_of(reach):
        late, speed = age[LEADER, lane] + f32(lag), norm(*at(vel[LEADER], lane))
        unseen = late * min(f32(a_max) * late, f32(2) * speed)
        announced[lane] = max(announced[lane], reach[lane])
        withdrawn = (announced[lane] > 0) & (reach[lane] == 0)
        doubt[ANY_WAY, lane] = max(doubt[ANY_WAY, lane], unseen if withdrawn else f32(0))
