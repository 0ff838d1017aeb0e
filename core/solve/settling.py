"""The last millimetres: the skin itself rests on the ground, and rolls without slipping.

Rounded heels, the crease behind the toes and bumps in the ground all differ a little from the
rigid sole that the steps were made for.
"""

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats
from ..contacts.clearance import LEAVING, OVER_LEVEL, clearances, slips
from ..contacts.stances import Stances
from ..kinematics.sole import Sole
from ..motion.retime import sampling
from ..motion.signals import interpolate, smooth, spells
from ..terrain.ground import Ground

_BEARING = 0.001  # Leg lengths. Points this near to the lowest one bear weight with it.
_NEAR = 0.1  # Leg lengths. A planted sole that seems higher is on something thin, such as a rung.


def settling(points: Floats, sole: Sole, stances: Stances, ground: Ground, size: float) -> Floats:
    """How far to move the ankle on each frame, (frames, 3), when the sole's skin is at `points`."""
    fps = stances.fps
    gaps = clearances(points, sole, ground, stances.ceiling(size))
    lowest = gaps.min(1)
    offset = np.zeros((len(points), 3), order="F")
    offset[:, 2] = np.where(stances.planted & (lowest < _NEAR * size), -lowest, 0)
    # A foot that tips over an edge bears on no point of its own, and already turns about that edge.
    on_edge = stances.held("edge") < (sole.ball[1] if sole.toes_bend else sole.tip)
    moves = slips(stances.relative(points), gaps, _BEARING * size)
    slipped = np.zeros((len(points), 2), order="F")
    slipped[1:] = np.cumsum(moves * ~on_edge[1:, None], axis=0)
    borne = (gaps < lowest[:, None] + 3 * _BEARING * size).sum(1)
    for first, stop in spells(stances.planted):
        offset[first:stop, :2] = slipped[first + borne[first:stop].argmax()] - slipped[first:stop]
    offset = stances.bridge(offset)

    least = size * np.minimum(OVER_LEVEL, LEAVING * stances.aloft)
    short = np.maximum(least - lowest - offset[:, 2], 0) * ~stances.planted
    rounded = smooth(maximum_filter1d(short, 2 * round(0.03 * fps) + 1), 0.02 * fps)
    offset[:, 2] += np.maximum(short, rounded * np.minimum(stances.aloft / 0.1, 1))
    return offset


def touching_up(
    points: Floats, sole: Sole, stances: Stances, frames: Floats, ground: Ground, size: float
) -> Floats:
    """How far to raise the ankle in a clip that was resampled at `frames` of a settled one."""
    tracks = np.column_stack([stances.aloft, stances.ceiling(size)])
    aloft, ceiling = interpolate(frames, np.arange(len(tracks)), tracks).T
    lowest = clearances(points, sole, ground, ceiling).min(1)
    short = size * np.minimum(OVER_LEVEL / 2, 2 * LEAVING * aloft) - lowest
    return np.where((aloft == 0) & (lowest < _NEAR * size), short, np.maximum(short, 0))


def back_on_its_surface(stances: Stances, frames: Floats) -> Floats:
    """How far a foot that was resampled at `frames` is from where its moving contact has it."""
    offset = np.zeros((len(frames), 3))
    for index, contact in enumerate(stances.contacts):
        if contact.surface and len(
            own := np.flatnonzero(stances.planted & (stances.last == index))
        ):
            # A cubic reads two frames on either side.
            within = (frames >= own[0] + 1) & (frames < own[-1] - 1)
            sampled = sampling(frames[within], len(stances.last)) @ stances.pose[0]
            exact = contact.surface.track(contact.position, frames[within] / stances.fps)
            offset[within] = exact - sampled
    return offset
