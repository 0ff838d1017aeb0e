"""A cycle as it would be on stairs, on a slope or on the spot.

The legs take the curves that gait studies measured, plus a share of how the clip differs from their
curves on the level. Everything above the hips stays the artist's.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..arrays import Floats
from ..kinematics.foot import FootTrack, read_feet
from ..kinematics.joint_limits import STRAIGHT_KNEE
from ..kinematics.spine import lean, tilt_pelvis
from ..kinematics.two_bone import knee_axis, solve_leg
from ..motion.character import LEFT, RIGHT, Leg
from ..motion.clip import Clip
from ..motion.pose import knee_flexion, limb_vectors, pelvis, shoulders
from ..motion.retime import sampling, to_local, to_world
from ..motion.rotations import angle_of, length, stacked
from ..presets import read_preset
from .cycle import Cycle
from .loop import Loop
from .stride import OUTWARD
from .support import Support

_OWN_SHARE = 0.2  # Of the clip's character. More takes stylised walks outside people's range.
_MOST_OWN = np.radians(25)  # Differences from the studies beyond this count for no more.
_CROUCHED = np.radians(35)  # A walk whose knees never come straighter stands bent too.
# The share of the clip's swing that the trunk and the arms keep, as the pace is slower.
_SWING = {"stair_ascent": 0.7, "stair_descent": 0.5, "level_walk": 0.35, "on_the_spot": 0.0}
_RUNNING_SWING = 0.6  # The least share, in a run.
_RUNNING_OVERLAP = -0.15  # Of a step: a stair runner is only just off the ground.
_FOREFOOT = np.radians(-18)  # A stair runner's heel stays up.
_SITTING_BACK = 0.6  # Share of a runner's lean that is given up on the way down.
_MARCH = np.radians([38.0, -14.0, 2.5])  # A step on the spot: knee, toes, and the hip's drop.
_OVER_THE_ARCH = np.radians(2.5)  # One who stands has the hips this far ahead of the ankles.
_OBLIQUITY = 0.6  # Share of the measured: that study's flight ended after two steps.


@dataclass(frozen=True)
class Curves:
    """One activity of presets/gait.toml. `angles` (samples, 4) are in radians."""

    advance: float
    rise: float
    toe_off: float
    angles: Floats

    def at(self, phase: Floats) -> Floats:
        """The thigh, the knee, the foot's pitch and the pelvis's obliquity: (4, frames)."""
        count = len(self.angles)
        return (sampling(phase * count, count, loops=True) @ self.angles).T


@dataclass(frozen=True)
class Variant:
    """It keeps its cycle's landings. `overlap` is as a cycle's, and `step` is (advance, rise)."""

    loop: Loop
    overlap: float
    step: Floats


@cache
def curves_of(activity: str) -> Curves:
    if activity == "on_the_spot":
        toe_off = curves_of("level_walk").toe_off
        phase = np.linspace(0, 1, 24, endpoint=False)
        lifted = np.sin(np.pi * np.clip((phase - toe_off) / (1 - toe_off), 0, 1)) ** 2
        knee, pitch, drop = np.outer(_MARCH, lifted)
        angles = stacked(knee / 2 - _OVER_THE_ARCH, knee, pitch, np.roll(drop, 12) - drop)
        return Curves(0.0, 0.0, toe_off, angles)
    table = read_preset("gait")[activity]
    angles = np.radians([table[name] for name in ("thigh", "knee", "pitch", "obliquity")])
    return Curves(table["advance"], table["rise"], table["toe_off"], angles.T)


def nominal_step(activity: str, runs: bool) -> Floats:
    """The advance and the rise, in leg lengths. A runner goes as far in stance, and then flies."""
    curves = curves_of(activity)
    further = 2 * curves.toe_off / (1 + _RUNNING_OVERLAP) if runs else 1
    return further * np.array([curves.advance, curves.rise])


def vary(cycle: Cycle, activity: str, runs: bool) -> Variant:
    """A variant that `runs` has a flight, whatever its cycle has."""
    character, curves, step = cycle.character, curves_of(activity), nominal_step(activity, runs)
    overlap = _RUNNING_OVERLAP if runs else 2 * curves.toe_off - 1
    calm = cycle.loop.calmed(max(_SWING.get(activity, 1.0), runs * _RUNNING_SWING))
    own, clip = (to_world(loop.local, character.parents) for loop in (cycle.loop, calm))
    feet, is_ramp = read_feet(character, cycle.soles, own), activity.startswith("ramp")
    phases = np.array([_phase(cycle, side, overlap, curves.toe_off) for side in (LEFT, RIGHT)])
    *measured, obliquities = np.stack([curves.at(phase) for phase in phases], 1)
    angles = np.array(measured)
    bent = (
        standing_bend(cycle) - STRAIGHT_KNEE * step.any() + runs * _MARCH[0] / 2 * (not step.any())
    )
    angles[:2] += np.array([bent / 2, bent])[:, None, None]
    if step.any() and not cycle.runs:
        for side, leg in enumerate(character.legs):
            differences = _character_of(cycle, own, leg, feet[side], side)
            # On stairs nobody lands on a heel, whatever they do on the level.
            angles[: 2 + is_ramp, side] += _OWN_SHARE * differences[: 2 + is_ramp]
    angles[2] = np.minimum(angles[2], _FOREFOOT if runs else np.inf)
    if cycle.runs and step[1] < 0:
        _, ahead, up = (shoulders(character, clip) - pelvis(character, clip)).mean(0)
        level = np.zeros(len(clip))
        lean(character, clip, level - _SITTING_BACK * max(np.arctan2(ahead, up), 0), level)
    tilt = _OBLIQUITY * (obliquities[LEFT] - obliquities[RIGHT]) / 2
    tilt_pelvis(character, clip, np.outer(tilt, [0, 1, 0]))
    clip.positions[:] -= pelvis(character, clip)[:, None]

    hips = np.array([clip.positions[:, leg.thigh] for leg in character.legs])
    limbs = np.array([[length(limb) for limb in limb_vectors(clip, leg)] for leg in character.legs])
    prints = _steps_ahead(cycle, phases, overlap) * complex(*step) * cycle.size
    slope = np.arctan2(step[1], step[0]) * is_ramp
    bases = prints - hips @ [0, 1, 1j]
    support = Support(limbs[:, 0], limbs[:, 1], cycle.soles, phases, curves.toe_off, bases, slope)
    angles = support.fitted(angles)
    # Half to the thigh, so that the ankle stays where it was.
    angles[:2] += np.multiply.outer([0.5, 1], (STRAIGHT_KNEE - angles[1]).clip(0))

    footing, level, to_ankle = cycle.stride.footing, np.zeros(len(clip)), support.to_ankle(angles)
    for side, (leg, sole) in enumerate(zip(character.legs, cycle.soles, strict=True)):
        # A sidestep's feet are far apart, and on the spot they are not.
        across = OUTWARD[side] * sole.half_width if cycle.bearing else footing.offsets[side, 0]
        aside = across - hips[side, :, 0]
        seen = to_ankle[side] * np.sqrt(np.maximum(1 - (aside / np.abs(to_ankle[side])) ** 2, 0.5))
        ankle = hips[side] + stacked(aside, seen.real, seen.imag)
        foot = FootTrack(ankle, level + footing.toe_out[side], angles[2, side], level, level)
        solve_leg(clip, leg, sole, foot.pose(), knee_axis(own, leg, sole), level)
    clip.positions[:] += support.pelvis(angles, clip.fps)[:, None]
    return Variant(replace(calm, local=to_local(clip, character.parents)), overlap, step)


def standing_bend(cycle: Cycle) -> float:
    clip = to_world(cycle.loop.local, cycle.character.parents)
    straightest = min(knee_flexion(clip, leg).min() for leg in cycle.character.legs)
    return STRAIGHT_KNEE + (straightest > _CROUCHED and not cycle.runs) * straightest / 2


def _phase(cycle: Cycle, side: int, overlap: float, toe_off: float) -> Floats:
    """On each frame of the loop, the strides that one foot has made since its first landing."""
    strides = np.arange(-2, len(cycle.footfalls) // 2 + 2)[:, None]
    lands = 2 * strides + (cycle.footfalls[0].side != side)
    knots = cycle.time_of((lands + np.array([0, 1 + overlap])).ravel())
    clock = np.arange(len(cycle.loop.local)) / cycle.loop.local.fps
    return np.interp(clock, knots, (strides + np.array([0, toe_off])).ravel())


def _character_of(cycle: Cycle, clip: Clip, leg: Leg, foot: FootTrack, side: int) -> Floats:
    """How the clip's thigh, knee and foot differ from the studies' on the level, (3, frames)."""
    level, thigh = curves_of("level_walk"), limb_vectors(clip, leg)[0]
    own = np.array([angle_of(thigh[:, 1], -thigh[:, 2]), knee_flexion(clip, leg), foot.pitch])
    differences = own - level.at(_phase(cycle, side, cycle.overlap, level.toe_off))[:3]
    return _MOST_OWN * np.tanh((differences - differences.mean(1, keepdims=True)) / _MOST_OWN)


def _steps_ahead(cycle: Cycle, phases: Floats, overlap: float) -> Floats:
    """How far each foot's last print is ahead of a root that goes evenly from step to step."""
    local, steps = cycle.loop.local, np.arange(-2, len(cycle.footfalls) + 3)
    root = np.interp(
        np.arange(len(local)) / local.fps, cycle.time_of(steps + overlap / 2), steps - 0.5
    )
    return 2 * np.floor(phases) + (np.array([[LEFT], [RIGHT]]) != cycle.footfalls[0].side) - root
