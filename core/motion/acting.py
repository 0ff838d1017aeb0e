"""Acting that is laid over a gait, at times of its own."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from .character import HIPS, Character
from .clip import Clip
from .retime import to_local, to_world
from .rotations import inverse, orthonormal, product
from .signals import interpolate


@dataclass(frozen=True)
class Acting:
    """At each of `times` the acting turns the pose `base` into `acted`.

    Both hold each joint within its parent, and `base` may be one frame. `kept` (times, joints) is
    the share of the gait's own motion that shows through: 0 where the acting replaces it.
    """

    times: Floats
    base: Clip
    acted: Clip
    kept: Floats

    def over(self, character: Character, gait: Clip) -> Clip:
        """The hips and the legs stay the gait's."""
        legs = {joint for leg in character.legs for joint in character.subtree(leg.thigh)}
        joints = [j for j in range(len(character.joints)) if j != HIPS and j not in legs]
        clock, local = np.arange(len(gait)) / gait.fps, to_local(gait, character.parents)

        def now(track: Floats) -> Floats:
            return interpolate(clock, self.times[: len(track)], track[:, joints])

        kept, base = now(self.kept)[..., None], now(self.base.rotations)
        shown = orthonormal(base + kept[..., None] * (local.rotations[:, joints] - base))
        change = product(inverse(orthonormal(base)), orthonormal(now(self.acted.rotations)))
        local.rotations[:, joints] = product(shown, change)
        moved = local.positions[:, joints] - now(self.base.positions)
        local.positions[:, joints] = now(self.acted.positions) + kept * moved
        return to_world(local, character.parents)
