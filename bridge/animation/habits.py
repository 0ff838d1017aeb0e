"""How a source typically holds a rig, whatever is playing on it now."""

from collections.abc import Sequence

import numpy as np
from bpy.types import PoseBone

from ..rig import Posture
from .source import Source


def posture_of(source: Source) -> Posture:
    tracks = source.channels.tracks

    def value(bone: PoseBone, name: str) -> Sequence[float]:
        path, values = bone.path_from_id(name), list(getattr(bone, name))
        for index in range(len(values)):
            if (track := tracks.get((path, index))) is not None:
                # A character that pops in from nothing is still of its full size.
                values[index] = _typical(track) if name == "scale" else track.sum() / len(track)
        return values

    sizes = np.einsum("fij,fij->f", source.stage[:, :3, :3], source.stage[:, :3, :3]).round(12)
    stage = source.stage[(sizes == _typical(sizes)).argmax()]
    followers = {bone: (each.joint, each.within.mean(0)) for bone, each in source.followers.items()}
    return Posture(stage, value, followers)


def _typical(track: np.ndarray) -> float:
    return float(track[0] if len(track) == 1 else np.sort(track)[len(track) // 2])
