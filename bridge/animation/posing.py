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
    hips, lines = rig.bones[HIPS], {bone: rig.skeleton.lineage(bone) for bone in rig.bones}
    carry(source, performance, kinematics, [b for b in lines[hips][:-1] if _is_free(rig, b)])
    placed: set[int] = set()
    # The hips go first, since they may have to move a parent from which loose feet hang too.
    for bone in sorted(rig.bones, key=lambda bone: (hips not in lines[bone], len(lines[bone]))):
        joint = rig.bones.index(bone)
        kinematics.place(bone, clip.rotations[:, joint], None)
        miss = clip.positions[:, joint] - kinematics.world(bone)[:, :3, 3]
        unplaced = [up for up in lines[bone] if up not in placed]
        if np.abs(miss).max() > CLOSE and (movers := [up for up in unplaced if _is_free(rig, up)]):
            kinematics.place(movers[-1], None, kinematics.world(movers[-1])[:, :3, 3] + miss)
        placed.update(unplaced)


def _is_free(rig: Rig, bone: int) -> bool:
    """A connected bone's own location does nothing."""
    return not rig.armature.pose.bones[bone].bone.use_connect
