"""The lines that the overlay draws. They are saved, and undone, with the armature."""

from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import uuid4

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, Indices
from ...core.motion.character import HIPS, Character
from ...core.motion.rotations import rotate
from ...core.report import Report
from ..scene import metres_per_unit
from ..tags import TRAILS

if TYPE_CHECKING:
    from ...core.performance import Performance

_LINES = 7


@dataclass(frozen=True)
class Trails:
    """In the scene's units, with a point for each frame.

    `feet` is (side, heel or toe, frames, 3), and `states` (side, frames). `doubtful` lists steps.
    """

    route: Floats
    waist: Floats
    head: Floats
    feet: Floats
    states: Indices
    doubtful: list[int]


def store_trails(
    armature: Object, character: Character, performance: "Performance", report: Report
) -> None:
    from ...core.gait.toe_heel import states  # It loads scipy, and the overlay must not.

    clip = performance.clip
    lines = [performance.root, clip.positions[:, HIPS], clip.positions[:, character.top]]
    for leg, sole in zip(character.legs, performance.soles, strict=True):
        heel = leg.foot, sole.mount, [0, sole.heel, 0] - sole.ankle
        toe = leg.toe or leg.foot, sole.toe_mount, [0, sole.tip, 0] - sole.ball
        for joint, mount, offset in (heel, toe):
            lines.append(
                clip.positions[:, joint] + rotate(clip.rotations[:, joint], offset @ mount)
            )
    armature[TRAILS] = {
        "stamp": uuid4().hex,
        "points": (np.ravel(lines) / metres_per_unit()).astype(np.float32),
        "states": states(performance.footsteps, len(clip), clip.fps).T.astype(np.int32).ravel(),
        "doubtful": sorted({p.step for p in report.problems if p.step is not None}),
    }


def trails_stamp(armature: Object) -> str:
    """Changes whenever the trails do. It is empty if there are none."""
    return armature.get(TRAILS, {}).get("stamp", "")


def read_trails(armature: Object) -> Trails:
    stored = armature[TRAILS]
    lines = np.array(stored["points"], np.float32).reshape(_LINES, -1, 3)
    states = np.array(stored["states"]).reshape(2, -1)
    feet = lines[3:].reshape(2, 2, -1, 3)
    return Trails(lines[0], lines[1], lines[2], feet, states, list(stored["doubtful"]))
