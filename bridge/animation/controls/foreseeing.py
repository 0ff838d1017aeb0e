"""Tell what a retimed rig does from what its clips do, which are far fewer frames to play."""

import numpy as np
from scipy.sparse import csr_array

from ....core.arrays import Floats
from ....core.motion.retime import mixed
from ....core.rigging.matrices import invert
from ...memory import remembered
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
    frames: slice,
) -> Floats | None:
    """Roughly, the bones' world matrices (frames, bones, 4, 4) on some of the kinematics' frames.

    Its channels are the source's by `mix`, but for the object and the `roots`, which carry all the
    rest.
    """
    samples, count = np.unique(mix.indices), mix.shape[0]
    if source.keep_timing or source.acting or len(samples) > _WORTH * count:
        return None

    def play() -> Floats:
        whole = joined(source.channels, [each.channels for each in source.others])
        pose = player.perform(whole.cut(samples), source.first_frame, [*bones, *roots[-1:]]).pose
        return invert(pose[:, -1:]) @ pose[:, :-1] if roots else pose

    # The clips are kept with it, so that no others can take their ids.
    clips = [each.clip for each in (source, *source.others)]
    key = samples.tobytes(), bones, [*map(id, clips)]
    pose, _ = remembered("character", "foreseen", lambda: key, lambda: (play(), clips))
    carrier = np.broadcast_to(kinematics.world(roots[-1] if roots else OBJECT), (count, 4, 4))
    return carrier[frames, None] @ np.ascontiguousarray(mixed(mix[frames][:, samples], pose))
