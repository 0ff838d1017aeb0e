"""Whether a performance runs into anybody else."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..motion.character import HIPS
from ..motion.signals import spells
from ..performance import Performance
from ..planning.crowd.tracks import Cylinder, Trajectory
from ..planning.crowd.traffic import Traffic
from ..report import Problem

_TOUCHING = 0.65  # Share of their clearance at which two trunks meet.


def check_company(
    performance: Performance, tracks: Sequence[Trajectory], size: float, first_frame: int
) -> list[Problem]:
    body = Cylinder.usual("", size)
    times, points = _hips(performance, first_frame)
    traffic = Traffic(tracks).near(body, points, 0)
    gaps = traffic.gaps(body, points, times)
    return [
        Problem(
            first_frame + int(first + gap[first:stop].argmin()),
            f'The body runs into "{track.body.name}"',
        )
        for track, gap in zip(traffic.tracks, gaps, strict=True)
        for first, stop in spells(gap < _TOUCHING)
    ]


def track_of(performance: Performance, body: Cylinder, first_frame: int) -> Trajectory:
    return Trajectory.through(body, *_hips(performance, first_frame))


def _hips(performance: Performance, first_frame: int) -> tuple[Floats, Floats]:
    """The scene's seconds, and the points on the ground under the hips."""
    clip = performance.clip
    points = np.column_stack([clip.positions[:, HIPS, :2], performance.root[:, 2]])
    return (first_frame + np.arange(len(clip))) / clip.fps, points
