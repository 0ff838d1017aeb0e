"""Choose the stretch of a clip that best bears repeating."""

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..contacts.strikes import Step
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.pose import facing, leg_length, pelvis
from ..motion.retime import sampling, selecting
from ..motion.rotations import about_z, length, rotate
from ..motion.signals import interpolate

_TIE = 1e-3  # Laps of one cycle differ only by rounding; the first is taken.
MOST_STRIDES = 3  # In a cycle: enough that a capture does not visibly repeat.
_LONGEST_CYCLE = 5.0  # s
_LONGEST_GAP = 0.13  # s. Cycles often stop a frame short of their first pose.


def best_loop(character: Character, clip: Clip, steps: list[Step], strides: int) -> list[Step]:
    """Up to so many `strides` that are straight, typical and clean, and end as they began."""
    walked = [step for step in steps if step.forward]
    if len(walked) < 2:
        return []
    usual_length = np.quantile([step.length for step in walked], 0.65)
    usual_time = np.median([s.stop - s.start for s in walked if s.length >= 0.8 * usual_length])
    frames = np.array([step.start for step in steps] + [steps[-1].stop]) * clip.fps
    poses = interpolate(frames, np.arange(len(clip)), _shapes(character, clip))
    headings = np.interp(frames, np.arange(len(clip)), facing(character, clip))
    lengths = np.array([step.length for step in steps]) / usual_length
    times = np.diff(frames) / clip.fps / usual_time

    shake = np.cumsum(np.pad(length(np.diff(clip.positions, 3, axis=0)).mean(1) + 1e-9, (2, 1)))
    shakes = np.diff(np.interp(frames, np.arange(len(clip)), shake)) / np.diff(frames) + 1e-9

    best, least = [], np.inf
    for count in range(2, 2 * strides + 1, 2):
        for first in range(len(steps) - count + 1):
            last = first + count
            if not all(step.forward for step in steps[first:last]):
                continue
            seam = length(poses[first] - poses[last]).mean()
            turning = np.ptp(headings[first : last + 1 : 2])
            odd = np.abs(np.log([lengths[first:last], times[first:last]])).max(1).sum()
            glitches = np.log(shakes[first:last].mean() / shakes.mean())
            cost = 10 * seam / np.sqrt(count / 2) + turning + odd + glitches
            if cost < least - _TIE:
                best, least = steps[first:last], cost
    return best


def repeated(character: Character, clip: Clip) -> csr_array | None:
    """The mix that plays a short, cyclic clip three times over. None for any other clip."""
    count = len(clip)
    if not 4 <= count <= _LONGEST_CYCLE * clip.fps:
        return None
    shapes = _shapes(character, clip)
    speed = length(np.diff(shapes, axis=0)).mean()
    gap = length(shapes[-1] - shapes[0]).mean() / max(speed, 1e-9)
    if gap > _LONGEST_GAP * clip.fps:
        return None
    period = count - 1 + gap
    laps, within = np.divmod(np.arange(int(3 * period)), period)
    closing = np.clip(within - (count - 1), 0, None) / max(gap, 1e-9)
    ends = selecting(np.array([0, count - 1]), count)
    # A cycle that closes exactly carries its travel into the next lap; for other channels that
    # is nothing. One that stops short is blended back to its first pose.
    carry = laps if gap < 0.5 else -closing
    return csr_array(sampling(within, count) + csr_array(np.outer(carry, [-1, 1])) @ ends)


def _shapes(character: Character, clip: Clip) -> Floats:
    """Joint positions round the pelvis, in its own heading, in leg lengths."""
    around = clip.positions - pelvis(character, clip)[:, None]
    return rotate(about_z(-facing(character, clip))[:, None], around) / leg_length(character, clip)
