"""All that planning needs to know of who will take the steps, and how they are asked to."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..gait.stride import OUTWARD, Footing, Stride
from ..kinematics.sole import Sole
from ..motion.rotations import about_z, rotate
from ..motion.signals import ease, smooth
from ..presets import read_preset
from .bulk import Bulk
from .route import Route

_GAIT_CHANGE = 0.9  # Leg lengths: a blur so wide spreads a change of gait over a stride or two.
_INTO_A_RUN = 1.4  # Leg lengths from a stand at which a runner has left the ground.
_SIDE_ON = np.radians(80)  # From the way, at which the steps are wholly side steps.
_CRAMPED = 0.75  # Share of a free side step that is taken in a gap.


@dataclass(frozen=True)
class Stepper:
    """With no path, the route sets out from `origin`, facing `heading`, for at least `distance`.

    `size` is the leg's length. One who `runs` does so unless asked not to.
    """

    soles: tuple[Sole, Sole]
    size: float
    stance: Footing
    walk: Stride
    run: Stride | None
    runs: bool
    origin: Floats
    heading: float
    distance: float
    bulk: Bulk

    def stride(self, runs: bool) -> Stride:
        return self.run if runs and self.run else self.walk

    def body_over(self, foot: Foothold) -> Floats:
        """Where the body would stand, were the other foot brought beside this one."""
        return foot.position - about_z(foot.facing) @ self.stance.offsets[foot.side]


@dataclass(frozen=True)
class Pace:
    """How a line is to be covered, in stretches that end at the shares `ends` of its length.

    A stretch's speed is shared evenly between stride and cadence. `stretch` scales strides alone.
    """

    ends: Floats
    runs: Floats
    speeds: Floats
    stretch: float = 1.0


@dataclass(frozen=True)
class Strides:
    """A `Stride` at each station of a route: what is by side is (2, stations, ...).

    `offsets` are in the world. `from_stand` is the leg lengths to the nearest stand.
    `turned` and `twist` are as a `Foothold` has them.
    """

    lengths: Floats
    seconds: Floats
    offsets: Floats
    toe_out: Floats
    facing: Floats
    running: Floats
    tempo: Floats
    from_stand: Floats
    turned: Floats
    twist: Floats

    @classmethod
    def along(
        cls, route: Route, stepper: Stepper, pace: Pace, stands: list[int], scrambles: list[int]
    ) -> "Strides":
        """Nobody runs at the stations of `stands`, or of `scrambles` up or down a high step."""
        station, per_leg = np.arange(len(route.points)), stepper.size / route.spacing
        from_stand, from_walk = (
            np.abs(station[:, None] - marks).min(1, initial=10**9) / per_leg
            for marks in (stands, stands + scrambles * bool(pace.runs.any()))
        )
        shares = (station - route.start) / max(route.end - route.start, 1)
        asked = np.column_stack([pace.runs, pace.speeds])[np.searchsorted(pace.ends[:-1], shares)]
        running, speed = (
            smooth(each, _GAIT_CHANGE * per_leg) if np.ptp(each) else each for each in asked.T
        )
        tight = np.maximum(route.stoop, np.abs(route.turn + route.twist) / _SIDE_ON)
        running = running.clip(0, 1) * ease(from_walk / _INTO_A_RUN) * (1 - ease(4 * tight))
        walk, run, moving = stepper.stride(False), stepper.stride(True), ease(from_stand)
        # The feet draw apart over the last stride before a stand, and together after it.
        weights = np.array([1 - moving, moving * (1 - running), moving * running])
        footings = stepper.stance, walk.footing, run.footing
        offsets = np.einsum("gn,gsx->snx", weights, [each.offsets for each in footings])
        facing = route.headings - (walk.bearing + running * (run.bearing - walk.bearing))
        # A step grows beyond a walk's only once it has a flight, or it would be a lunge.
        lengths = walk.lengths[:, None] + np.outer(
            run.lengths - walk.lengths, ease(2 * running - 1)
        )
        lengths = lengths * np.sqrt(speed) * pace.stretch
        if tight.any():
            lengths, offsets = _in_tight_places(stepper, route, tight, lengths, offsets)
            facing = facing + route.turn
        return cls(
            lengths=lengths,
            seconds=walk.seconds.mean() + running * (run.seconds - walk.seconds).mean(),
            offsets=rotate(about_z(facing), offsets),
            toe_out=np.transpose([each.toe_out for each in footings]) @ weights,
            facing=facing,
            running=running,
            tempo=np.sqrt(speed),
            from_stand=from_stand,
            turned=route.turn,
            twist=route.twist,
        )


def _in_tight_places(
    stepper: Stepper, route: Route, tight: Floats, lengths: Floats, offsets: Floats
) -> tuple[Floats, Floats]:
    """Steps are shorter. Side on, the feet open and close, and never cross."""
    moves, sole = read_preset("moves"), stepper.soles[0]
    lengths = lengths * (1 - (1 - moves["duck"]["speed"]) * ease(1.5 * tight))
    side_step = _CRAMPED * (moves["sidestep"]["open"] - moves["sidestep"]["closed"]) / 2
    sidling = ease(np.abs(route.turn) / _SIDE_ON * 1.5 - 0.3)
    lengths = lengths + sidling * np.minimum(side_step * stepper.size - lengths, 0)
    closed = 2 * sole.half_width + moves["sidestep"]["closed"] * stepper.size / 2
    apart = (closed + lengths.mean(0) * np.abs(np.sin(route.turn))) / 2
    offsets = offsets * (1 - sidling[:, None] * [0, 1, 0])
    across = OUTWARD[:, None] * offsets[..., 0]
    offsets[..., 0] += OUTWARD[:, None] * (apart - across).clip(0) * ease(4 * np.abs(route.turn))
    return lengths, offsets
