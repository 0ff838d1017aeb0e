"""Things whose scale is animated, where they do not have the size that they were taken at."""

from collections.abc import Iterator

import numpy as np

from ..performance import Performance
from ..report import Problem
from ..terrain.scene import Scene

_REACH = 0.15  # Leg lengths round a joint: the flesh, or the sole under an ankle.


def check_sizes(
    performance: Performance, scene: Scene, size: float, first_frame: int
) -> Iterator[Problem]:
    clip = performance.clip
    for thing in scene.resized:
        joints, part = clip.positions, thing.shape.owners[0]
        for surface in [each for each in scene.surfaces if part in each.parts][-1:]:
            joints = surface.from_world(joints, np.arange(len(clip)) / clip.fps)
        if (frame := thing.first_met(joints, clip.fps, _REACH * size)) is not None:
            message = f'"{thing.shape.name_of(0)}" changes size under or against the character'
            yield Problem(first_frame + frame, message)
