"""Pose a body over its feet, in a seat's frame. Every frame at once."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ...kinematics.foot import FootTrack
from ...kinematics.spine import bend_spine, turn_head
from ...kinematics.two_bone import solve_leg, swivel
from ...motion.clip import Clip
from ...motion.pose import pelvis, turn
from ...motion.rotations import about_x, about_z, right_of, rotate
from .sitter import Sitter

_HIP_HINGE = 0.8  # Share of a forward lean that is made at the hips; the back makes the rest.
_SLOUCH = np.radians(10)  # A seated pelvis rolls back by this much, and the back rounds to match.
_GAZE = 0.6  # Share of a lean that the head takes back.
_STIFF = 0.25  # A spine that leans the trunk by less than this share of its bend is left alone.
_KNEES_FOLLOW = 0.6  # Share of the feet's turn-out.


def bowed(
    body: Sitter,
    clip: Clip,
    lean: Floats,
    recline: Floats,
    slouch: Floats,
    breath: Floats | float = 0.0,
) -> Clip:
    """Tip the trunk forward by `lean` and back by `recline`. `slouch` runs from 0 to 1.

    The head stays level but for part of the lean. `breath` straightens the back by that angle.
    """
    character, clip = body.character, clip.copy()
    curl = ((1 - _HIP_HINGE) * lean + _SLOUCH * slouch) * (body.suppleness > _STIFF)
    tilt = lean - recline - curl
    bend = curl / max(body.suppleness, _STIFF) - breath
    turn(clip, slice(None), about_x(-tilt), pelvis(character, clip))
    bend_spine(character, clip, np.outer(bend, [-1, 0, 0]))
    carried = tilt + bend * (body.suppleness > 0)
    turn_head(character, clip, about_x(carried - (1 - _GAZE) * lean))
    return clip


def posed(
    body: Sitter,
    trunk: Clip,
    hips: Floats,
    feet: Sequence[FootTrack],
    squared: Floats | float = 1.0,
) -> Clip:
    """Carry `trunk` to `hips` (frames, 3). The knees point over the toes as far as `squared`."""
    clip = trunk.copy()
    clip.positions[:] += (hips - pelvis(body.character, trunk))[:, None]
    still = np.zeros(len(clip))
    for leg, sole, hinge, foot in zip(
        body.character.legs, body.soles, body.knees, feet, strict=True
    ):
        solve_leg(clip, leg, sole, foot.pose(), hinge, still)
        line = clip.positions[:, leg.foot] - clip.positions[:, leg.thigh]
        axis = right_of(_KNEES_FOLLOW * foot.heading)
        swivel(clip, (leg.thigh, leg.shin, leg.foot), hinge, np.cross(axis, line), squared)
    return clip


def floor_feet(body: Sitter, middles: Floats, headings: Floats, frames: int) -> list[FootTrack]:
    """Both feet flat and still, with the soles' middles at `middles` (2, 3)."""
    flat = np.zeros(frames)
    return [
        FootTrack(
            np.tile(middle + rotate(about_z(heading), sole.ankle), (frames, 1)),
            flat + heading,
            flat,
            flat,
            flat,
        )
        for sole, middle, heading in zip(body.soles, middles, headings, strict=True)
    ]
