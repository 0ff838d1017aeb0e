"""Carry a finished shot onto the ground, frame for frame."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Floats
from ..contacts.detection import find_contacts
from ..contacts.stances import Stances
from ..contacts.strikes import settled_start
from ..errors import SurefootError
from ..kinematics.foot import FootTrack
from ..kinematics.sole import measure_soles
from ..limits import check_route
from ..motion.character import LEFT, RIGHT, SIDES, Character, Leg
from ..motion.clip import Clip
from ..motion.pose import facing, knee_flexion, leg_length, pelvis
from ..motion.retime import selecting
from ..motion.rotations import dot, forward_of, stacked
from ..motion.signals import arc_length, ease, smooth
from ..plan import WAIST_LAG, MotionPlan
from ..planning.nearest import nearest_footsteps
from ..request import Request
from ..solve.pivots import twists
from ..terrain.terrain import Terrain

_FEWEST_FRAMES = 4
_AT_REST, _TWISTED = np.radians([12, 35])
_WAIST_FOLLOWS = 0.5  # Share of the feet's move in plan that the waist makes with them.


def keep_timing(
    character: Character, source: Clip, terrain: Terrain, request: Request
) -> MotionPlan:
    if len(source) < _FEWEST_FRAMES:
        raise SurefootError(
            f'The animation of "{character.name}" is only {len(source)} frames long. '
            f"Pick at least {_FEWEST_FRAMES}."
        )
    # A calibration pose at the start is no part of the motion; the first real pose holds instead.
    opening = settled_start(character, source) if _is_calibration(character, source[:1]) else 0
    shown = np.maximum(np.arange(len(source)), opening)
    clip, fps = source[shown], source.fps
    size, soles = leg_length(character, clip), measure_soles(character, clip)
    left, right = (FootTrack.read(clip, *each) for each in zip(character.legs, soles, strict=True))
    waist = pelvis(character, clip)
    check_route(f"{character.name}'s own route", arc_length(waist)[-1], size)
    contacts = find_contacts((left, right), soles, waist, terrain, fps, size)
    footsteps = nearest_footsteps(contacts.footfalls, soles, terrain, size)

    stances, own = (
        [Stances.of(steps, side, len(clip), fps) for side in (LEFT, RIGHT)]
        for steps in (footsteps, contacts.footfalls)
    )
    level, own_level = _between(stances), _between(own)
    shift = (level - own_level) * [_WAIST_FOLLOWS, _WAIST_FOLLOWS, 1]
    clip.positions[:] += shift[:, None]
    root = stacked(*(smooth(waist[:, :2], 0.25 * fps) + shift[:, :2]).T, level[:, 2])
    hips = facing(character, clip)
    heading = smooth(hips, 0.25 * fps)
    # Only the climb that the scene adds calls for a lean, and only while the body goes forward.
    onward = dot(np.gradient(root, axis=0), forward_of(heading)) * fps
    added, ground = (np.gradient(track[:, 2]) * fps for track in (shift, level))
    climb = smooth(np.clip(added, np.minimum(ground, 0), np.maximum(ground, 0)), 0.25 * fps)
    incline = np.arctan(climb * onward / (onward**2 + (0.3 * size) ** 2))
    sides = zip((left, right), stances, soles, strict=True)
    turns, cramps = np.array([twists(*side, hips, terrain, size) for side in sides]).swapaxes(0, 1)
    return MotionPlan(
        character=character,
        soles=soles,
        size=size,
        clip=clip,
        mix=selecting(shown, len(source)),
        feet=(left, right),
        footsteps=tuple(footsteps),
        twists=turns,
        root=root,
        heading=heading,
        incline=incline,
        likeness=1 - 0.9 * ease(np.abs(incline) / 0.3),
        carried=shift,
        belt=contacts.belt,
        style=request.style,
        is_timed=True,
        notes=tuple(_notes(opening, cramps, contacts.belt, request.first_frame)),
    )


def _is_calibration(character: Character, pose: Clip) -> bool:
    """Whether every knee and elbow is as straight as at rest, as in a T-pose or an A-pose."""
    limbs = [*character.legs, *(Leg(arm.upper, arm.forearm, arm.hand) for arm in character.arms)]
    bends = [knee_flexion(pose, limb) - knee_flexion(character.rest, limb) for limb in limbs]
    return bool(np.max(bends) < _AT_REST)


def _notes(opening: int, cramps: Floats, belt: Floats, first_frame: int) -> Iterator[str]:
    if opening:
        yield f"The clip opens on a calibration pose, so frame {first_frame + opening} is held."
    if belt.any():
        yield (
            "The clip stays on the spot, so its planted feet glide as on a treadmill. "
            "Leave out kept timing to walk it along."
        )
    for side, cramp in zip(SIDES, np.abs(cramps), strict=True):
        if cramp.max() > _TWISTED:
            yield (
                f"The {side} foot has no room to pivot on frame {first_frame + cramp.argmax()}, so "
                f"its leg twists by {np.degrees(cramp.max()):.0f} degrees. Move the character."
            )


def _between(feet: Sequence[Stances]) -> Floats:
    """A smooth track midway between where the feet are planted."""
    places = [foot.bridge(foot.held("position")) for foot in feet]
    return smooth((places[0] + places[1]) / 2, WAIST_LAG * feet[LEFT].fps)
