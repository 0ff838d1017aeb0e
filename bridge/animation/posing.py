"""Key a plain rig's own bones so that its joints land on a clip."""

import numpy as np

from ...core.motion.character import HIPS
from ...core.performance import Performance
from ..rig import Rig
from .kinematics import CLOSE, Kinematics
from .source import Source
from .travel import carry


def pose_bones(source: Source, performance: Performance, kinematics: Kinematics) -> None:
    """Change the kinematics' channels in place."""
    rig, clip = kinematics.rig, performance.clip
    hips, lineage = rig.bones[HIPS], rig.skeleton.lineage
    carry(source, performance, kinematics, [b for b in lineage(hips)[:-1] if _is_free(rig, b)])
    placed: set[int] = set()
    # The hips go first, since they may have to move a parent from which loose feet hang too.
    for bone in sorted(rig.bones, key=lambda bone: (hips not in lineage(bone), len(lineage(bone)))):
        joint = rig.bones.index(bone)
        kinematics.place(bone, clip.rotations[:, joint], None)
        miss = clip.positions[:, joint] - kinematics.world(bone)[:, :3, 3]
        movers = [up for up in lineage(bone) if up not in placed and _is_free(rig, up)]
        if movers and np.abs(miss).max() > CLOSE:
            kinematics.place(movers[-1], None, kinematics.world(movers[-1])[:, :3, 3] + miss)
        placed.update(lineage(bone))


def _is_free(rig: Rig, bone: int) -> bool:
    """A connected bone's own location does nothing."""
    return not rig.armature.pose.bones[bone].bone.use_connect
