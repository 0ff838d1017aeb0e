"""What sitting needs to know of a character: its flesh, its weight and its hinges."""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Indices
from ...gait.clip_set import ClipSet
from ...kinematics.flesh import skin_or_tubes
from ...kinematics.sole import Sole
from ...kinematics.spine import bend_spine
from ...kinematics.two_bone import knee_axis
from ...motion.character import Character, Skin
from ...motion.clip import Clip
from ...motion.pose import pelvis, shoulders
from ...motion.retime import to_world
from ...motion.rotations import angle_of


@dataclass(frozen=True)
class Sitter:
    """`skin` covers trunk, thighs and shins; the indices pick its parts. `arms` have their own.

    `standing` is one frame that faces +Y. A bend of the spine leans the whole trunk by `suppleness`
    times as much.
    """

    character: Character
    soles: tuple[Sole, Sole]
    toe_out: Floats
    size: float
    standing: Clip
    knees: tuple[Floats, ...]
    suppleness: float
    skin: Skin
    rump: Indices
    thighs: Indices
    shins: Indices
    back: Indices
    arms: tuple[Skin, ...]

    @classmethod
    def of(cls, clips: ClipSet) -> "Sitter":
        walk = clips.walk
        character, size = walk.character, walk.size
        standing = to_world(clips.upright.loop.local, character.parents)
        whole = skin_or_tubes(character, size).flesh
        owners = whole.owners()
        arms = [np.isin(owners, character.subtree(arm.upper)) for arm in character.arms]
        feet = [np.isin(owners, character.subtree(leg.foot)) for leg in character.legs]
        kept = ~np.any(arms + feet, axis=0)
        skin, owners = whole[kept], owners[kept]
        offsets = (skin.pose(standing)[0] - pelvis(character, standing)) / size
        thighs = np.isin(owners, [leg.thigh for leg in character.legs])
        shins = np.isin(owners, [leg.shin for leg in character.legs])
        rump = ~shins & (offsets[:, 2] < 0.1) & (~thighs | (offsets[:, 2] > -0.12))
        return cls(
            character=character,
            soles=walk.soles,
            toe_out=clips.upright.footing.toe_out,
            size=size,
            standing=standing,
            knees=tuple(
                knee_axis(standing, *each) for each in zip(character.legs, walk.soles, strict=True)
            ),
            suppleness=_suppleness(character, standing),
            skin=skin,
            rump=np.flatnonzero(rump),
            thighs=np.flatnonzero(thighs & ~rump),
            shins=np.flatnonzero(shins),
            back=np.flatnonzero(~thighs & ~shins & (offsets[:, 2] > 0.2)),
            arms=tuple(whole[arm] for arm in arms),
        )


def trunk_lean(character: Character, clip: Clip) -> Floats:
    """The angle from upright towards +Y, (frames,)."""
    trunk = shoulders(character, clip) - pelvis(character, clip)
    return angle_of(trunk[:, 1], trunk[:, 2])


def _suppleness(character: Character, standing: Clip) -> float:
    bent, angle = standing.copy(), 0.1
    bend_spine(character, bent, np.array([[angle, 0, 0]]))
    return float((trunk_lean(character, standing) - trunk_lean(character, bent))[0]) / angle
