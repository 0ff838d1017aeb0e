"""Find a walk's steps from where the feet are beside the pelvis.

That works for in-place cycles and for tilted capture floors, where heights and speeds do not.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ..arrays import Floats
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.pose import facing, leg_length, pelvis
from ..motion.rotations import about_z, dot, forward_of, heading_of, length, rotate
from ..motion.signals import smooth

_LEAST_STEP = 0.12  # Leg lengths by which one foot must lead.
_DOWN = 0.09  # Leg lengths over its planted height from which an ankle may be landing.
_BOTH_FEET = 0.04  # Share of a step. With less double support than this, it may be a run.
_SINKING = 0.035  # Leg lengths by which a runner is lower in mid-stance.
_QUICK = 0.44  # s for a step. Walks take over 0.47, and captured runs under 0.41.
_FLIGHT = 0.12  # Leg lengths by which both feet are up at once. Bouncy walks reach 0.08.
_LONGEST_STRIDE = 1.5  # s, in a limp.
_PLANTED = 0.4  # Share of the walking speed at which a foot going backward counts as planted.
_OVERLAP = (0.14, 0.45)  # The least and the most of a walk's step that is spent on both feet.
_RUNNING_STANCE = (0.4, 0.92)  # The least and the most of a run's step that is on the ground.
_TOUCHING = 0.03  # Leg lengths over its lowest within which a runner's sole is down.
_MOSTLY = 0.6  # Share of a clip's travel that must go one way, if that is not forward.
_ASKEW = np.radians(30)  # A clip that goes this nearly along an axis of the body goes along it.


@dataclass(frozen=True)
class Step:
    """From one passing of the feet to the next, in seconds.

    The foot on `side` swings ahead by `length` and strikes, and then the other one lifts.
    """

    side: int
    start: float
    strike: float
    lift: float
    stop: float
    length: float
    forward: bool


def settled_start(character: Character, clip: Clip) -> int:
    """The first frame after any calibration poses, which the clip leaves in a leap."""
    opening = int(0.15 * clip.fps) + 1
    if len(clip) < 3 * opening:
        return 0
    moves = length(np.diff(clip.positions[: 20 * opening], axis=0)).mean(1)
    usual = max(np.quantile(moves[opening:], 0.9), 0.5 * leg_length(character, clip) / clip.fps)
    leaps = np.flatnonzero(moves[:opening] > 3 * usual)
    return int(leaps[-1]) + 1 if len(leaps) else 0


def find_bearing(character: Character, clip: Clip) -> float:
    """The way that a clip goes, anticlockwise from the way that it faces."""
    ankles = clip.positions[:, [leg.foot for leg in character.legs]]
    pushes = -np.diff(ankles - pelvis(character, clip)[:, None], axis=0)
    lower = pushes[np.arange(len(pushes)), ankles[1:, :, 2].argmin(1)]
    travel = np.diff(pelvis(character, clip), axis=0)
    travels = length(travel[:, :2]).sum() > _MOSTLY * length(lower[:, :2]).sum()
    moves = rotate(about_z(-facing(character, clip)[1:]), travel if travels else lower)[:, :2]
    bearing = float(heading_of(moves.sum(0)))
    square = np.pi / 2 * round(bearing / (np.pi / 2))
    if length(moves.sum(0)) < _MOSTLY * length(moves).sum() * travels:
        return 0.0
    return square if abs(bearing - square) < _ASKEW else bearing


def find_steps(character: Character, clip: Clip, bearing: float) -> list[Step]:
    """Ahead is towards `bearing`."""
    size, hips = leg_length(character, clip), pelvis(character, clip)
    forward = forward_of(smooth(facing(character, clip), 0.25 * clip.fps) + bearing)
    ankles = np.stack([clip.positions[:, leg.foot] for leg in character.legs])
    balls = np.stack([clip.positions[:, leg.toe or leg.foot] for leg in character.legs])
    heels, toes = (smooth(dot(at - hips, forward).T, 0.015 * clip.fps).T for at in (ankles, balls))
    lead = _even(heels[0] - heels[1], clip.fps, _LEAST_STEP * size)

    steps = []
    for start, stop in pairwise(_passings(lead, _LEAST_STEP * size)):
        first, last = int(start) + 1, int(stop) + 1
        side = int(lead[first:last].sum() < 0)
        ahead, behind = heels[side, first - 1 : last + 1], toes[1 - side, first - 1 : last + 1]
        speed = _PLANTED * (behind[0] - behind.min()) / max(int(behind.argmin()), 1)
        # A foot may reach out while it is still high; it cannot strike until it has come down.
        height = ankles[side, first - 1 : last + 1, 2] - ankles[side, last, 2]
        down = _coming_down(height[: 3 * len(height) // 4], _DOWN * size)
        strike = first - 1 + max(_turning_point(ahead, speed), down)
        lift = last - _turning_point(-behind[::-1], speed)
        travel = dot(hips[last] - hips[first - 1], forward[first])
        raised = ankles[side, first, 2] - ankles[1 - side, first, 2]
        onward = travel > 0 if abs(travel) > _LEAST_STEP * size else raised > 0
        times = start / clip.fps, strike / clip.fps, lift / clip.fps, stop / clip.fps
        steps.append(Step(side, *times, np.abs(lead[first:last]).max(), bool(onward)))
    return steps


def is_run(character: Character, clip: Clip, steps: list[Step]) -> bool:
    """A run has no double support, and two of three more signs. Cartoon walks can have any one.

    A runner sinks onto the standing leg, where a walker vaults over it; steps quickly; and flies.
    """
    start, strike, lift, stop = np.array([(s.start, s.strike, s.lift, s.stop) for s in steps]).T
    size, clock = leg_length(character, clip), np.arange(len(clip)) / clip.fps
    passing, apart = np.interp([start, (start + stop) / 2], clock, pelvis(character, clip)[:, 2])
    ends = [joint for leg in character.legs for joint in (leg.foot, leg.toe or leg.foot)]
    heights = clip.positions[(clock >= start[0]) & (clock <= stop[-1])][:, ends, 2]
    signs = (
        (apart - passing).mean() > _SINKING * size,
        (stop - start).mean() < _QUICK,
        (heights - heights.min(0)).min(1).max() > _FLIGHT * size,
    )
    return bool(((lift - strike) / (stop - start)).mean() < _BOTH_FEET and np.sum(signs) >= 2)


def stance_spans(
    steps: list[Step], heights: Floats | None, fps: float
) -> list[tuple[int, tuple[float, float]]]:
    """For a loop of steps, each foot's side and its seconds on the ground, from the loop's start.

    A runner's foot goes on backward in the air, so a run needs the soles' `heights` (2, frames),
    in leg lengths, over two laps.
    """
    period = steps[-1].stop - steps[0].start
    strikes, lifts, stops = np.array([(s.strike, s.lift, s.stop) for s in steps]).T - steps[0].start
    step = period / len(steps)
    if heights is None:
        both, middles = (
            np.clip(lifts - strikes, *np.multiply(_OVERLAP, step)),
            (strikes + lifts) / 2,
        )
        leaves = np.append(middles + both / 2, middles[0] + both[0] / 2 + period)[1:]
        spans = zip(middles - both / 2, leaves, strict=True)
        return [(each.side, span) for each, span in zip(steps, spans, strict=True)]
    found = []
    for each, passing in zip(steps, stops, strict=True):
        frames = np.arange(round((passing - step / 2) * fps), round((passing + step * 0.7) * fps))
        own = heights[each.side, frames]
        down = frames[own < own.min() + _TOUCHING] / fps
        half = np.clip(np.ptp(down), *np.multiply(_RUNNING_STANCE, step)) / 2
        middle = (down[0] + down[-1]) / 2
        found.append((each.side, (middle - half, middle + half)))
    return found


def _even(lead: Floats, fps: float, least: float) -> Floats:
    """In a limp one foot may only draw level with the other, so its lead is taken from its mean."""
    span = int(_LONGEST_STRIDE * fps) | 1
    usual = smooth(maximum_filter1d(lead, span) + minimum_filter1d(lead, span), span / 4) / 2
    is_limp = len(_passings(lead - usual, least)) > 2 * len(_passings(lead, least)) + 2
    return lead - usual if is_limp else lead


def _passings(lead: Floats, least: float) -> list[float]:
    """The fractional frames at which the lead changes feet, shuffles aside."""
    clear = np.flatnonzero(np.abs(lead) > least)
    crossings = np.flatnonzero(np.diff(lead > 0))
    changes = clear[1:][np.diff(lead[clear] > 0)]
    if len(clear):
        changes = np.concatenate([clear[:1], changes, [len(lead)]])
    before = np.searchsorted(crossings, changes) - 1
    frames = np.unique(crossings[before[before >= 0]])
    return list(frames + lead[frames] / (lead[frames] - lead[frames + 1]))


def _coming_down(height: Floats, level: float) -> float:
    """The last moment at which a track is above `level`."""
    high = np.flatnonzero(height[:-1] > level)
    if not len(high):
        return 0.0
    at = int(high[-1])
    return at + float(np.clip((height[at] - level) / max(height[at] - height[at + 1], 1e-12), 0, 1))


def _turning_point(track: Floats, speed: float) -> float:
    """The moment after a track's peak at which it first falls at `speed` a frame."""
    peak = int(track.argmax())
    falls = -np.diff(track)[max(peak - 1, 0) : peak + max(len(track) // 5, 2)]
    fast = np.flatnonzero(falls[1:] >= speed)
    if not len(fast):
        return float(peak)
    at = int(fast[0])
    share = (speed - falls[at]) / max(falls[at + 1] - falls[at], 1e-12)
    return max(peak - 1, 0) + 0.5 + at + float(np.clip(share, 0, 1))
