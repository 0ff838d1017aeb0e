"""Bones that are keyed to keep beside a limb from which they do not hang.

Game rigs have IK targets and prop bones under the root, and exports bake copied chains to keys.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...core.arrays import Floats
from ...core.motion.clip import Clip
from ...core.motion.pose import leg_length
from ...core.motion.retime import mixed
from ...core.motion.rotations import length
from ...core.rigging.matrices import compose, invert, rigid, rotation_of
from ..rig import Rig
from .channels import Channels
from .dependencies import bone_in, bones_are_plain, upstream_bones
from .kinematics import CLOSE, OBJECT, Kinematics

_LOOKS = 40  # Samples of the clip from which it is told what a bone follows.
# In leg lengths.
_NEAR = 0.01  # Less than this is no travel, and no distance.
_FIXED = 0.005  # Less unsteadiness comes of two bones taking different ways between their keys.
_LEVER = 0.15  # At which a turn is felt.
_FAR = 0.05  # Unsteadiness that is as bad as a leg's length of distance.
_STEADIER = 0.5  # A follower moves less than this much beside its joint as beside its parent.


@dataclass(frozen=True)
class Follower:
    """`within` (samples, 4, 4) is the bone's world matrix in the rigid frame of its `joint`."""

    joint: int
    within: Floats


def find_followers(rig: Rig, channels: Channels, stage: Floats, clip: Clip) -> dict[int, Follower]:
    """By bone, parents first."""
    if not (bones := _candidates(rig, channels, stage)):
        return {}
    some, size = slice(None, None, 1 + len(clip) // _LOOKS), leg_length(rig.character, clip)
    looked, whole = (
        Kinematics(rig, channels.cut(some), stage[some]),
        Kinematics(rig, channels, stage),
    )
    into_joints = invert(compose(clip.rotations[some], clip.positions[some]))
    followers = {}
    for bone in bones:
        own, parent = rigid(looked.worlds([bone, rig.skeleton.parents[bone]])).swapaxes(0, 1)
        within = into_joints @ own[:, None]
        spread = _spread(within, size)
        joint = int((spread + _FAR * length(within[..., :3, 3]).mean(0)).argmin())
        if spread[joint] + CLOSE < _STEADIER * _spread(invert(parent) @ own, size):
            frame = compose(clip.rotations[:, joint], clip.positions[:, joint])
            within = invert(frame) @ whole.world(bone)
            if spread[joint] < _FIXED * size:
                within[:] = np.median(within[some], 0)
            followers[bone] = Follower(joint, within)
    return followers


def mixed_followers(
    own: dict[int, Follower], others: list[tuple[dict[int, Follower], int]], mix: csr_array
) -> dict[int, Follower]:
    """Retimed by a mix of their own clip and then the `others`, each given with its length."""

    def within(bone: int, theirs: dict[int, Follower], count: int) -> Floats:
        if bone in theirs and theirs[bone].joint == own[bone].joint:
            return theirs[bone].within
        return np.tile(np.median(own[bone].within, 0), (count, 1, 1))

    return {
        bone: Follower(
            each.joint,
            mixed(mix, np.concatenate([each.within, *(within(bone, *other) for other in others)])),
        )
        for bone, each in own.items()
    }


def place_followers(kinematics: Kinematics, followers: dict[int, Follower], clip: Clip) -> None:
    """Key each one beside its joint in `clip`. The followers must be timed as that is."""
    for bone, follower in followers.items():
        joint = follower.joint
        world = compose(clip.rotations[:, joint], clip.positions[:, joint]) @ follower.within
        kinematics.place(bone, rotation_of(world), None)
        if np.abs(kinematics.world(bone)[:, :3, 3] - world[:, :3, 3]).max() > CLOSE:
            kinematics.place(bone, None, world[:, :3, 3])


def _candidates(rig: Rig, channels: Channels, stage: Floats) -> list[int]:
    """Bones that travel within their parent, or that turn where some other limb's joint does."""
    skeleton, joints = rig.skeleton, list(rig.bones)
    upright = {OBJECT} | {up for joint in joints for up in skeleton.lineage(joint)}
    near = _NEAR * rig.leg_length / float(length(stage[len(stage) // 2, :3, 1]))
    moving, travelling = set(), set()
    for (path, _), track in channels.tracks.items():
        if len(track) > 1 and (bone := skeleton.index.get(bone_in(path), OBJECT)) not in upright:
            moving.add(bone)
            if path.endswith("].location") and np.ptp(track) > near:
                travelling.add(bone)
    if turning := list(moving - travelling):
        heads = rig.rest[:, :3, 3]
        for row, joint in np.argwhere(length(heads[turning, None] - heads[joints]) < near).tolist():
            above = [up for up in skeleton.lineage(turning[row]) if up in joints]
            if above[-1:] != [joints[joint]]:
                travelling.add(turning[row])
    if not travelling:
        return []
    controls = upstream_bones(rig)
    free = [
        bone
        for bone in travelling
        if skeleton.names[bone] not in controls and bones_are_plain(rig, channels.tracks, [bone])
    ]
    return sorted(free, key=lambda bone: (len(skeleton.lineage(bone)), bone))


def _spread(matrices: Floats, size: float) -> Floats:
    """How far rigid matrices (samples, ..., 4, 4) stray from their mean, in metres."""
    lever = np.array([*3 * [_LEVER * size], 1])
    return np.sqrt((matrices[..., :3, :] * lever).var(0).sum((-2, -1)))
