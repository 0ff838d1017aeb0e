"""Tell what a retimed rig does from what its clips do, which are far fewer frames to play."""

import numpy as np
from scipy.sparse import csr_array

from ....core.arrays import Floats
from ....core.motion.retime import mixed
from ....core.rigging.matrices import invert
from ..joining import joined
from ..kinematics import OBJECT, Kinematics
from ..playback import Player
from ..source import Source

_WORTH = 0.5  # The most samples that are played, as a share of the frames that they stand for.


def foreseen(
    player: Player,
    source: Source,
    mix: csr_array,
    kinematics: Kinematics,
    roots: list[int],
    bones: list[int],
) -> Floats | None:
    """Roughly, the bones' world matrices (frames, bones, 4, 4) under the kinematics' channels.

    Those are the source's by `mix`, but for the object and the `roots`, which carry all the rest.
    """
    samples = np.unique(mix.indices)
    if source.keep_timing or source.acting or len(samples) > _WORTH * mix.shape[0]:
        return None
    clips = joined(source.channels, [each.channels for each in source.others])
    pose = player.perform(clips.cut(samples), source.first_frame, [*bones, *roots[-1:]]).pose
    if roots:
        pose = invert(pose[:, -1:]) @ pose[:, :-1]
    carrier = kinematics.world(roots[-1] if roots else OBJECT)
    return carrier[:, None] @ np.ascontiguousarray(mixed(mix[:, samples], pose))
