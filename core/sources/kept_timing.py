"""Carry a finished shot onto the ground, frame for frame."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Contact
from ..contacts.detection import LONGEST_FLIGHT, find_contacts
from ..contacts.stances import Stances
from ..contacts.strikes import settled_start
from ..errors import SurefootError
from ..gait.clip_set import widened_mix
from ..gait.toe_heel import on_stairs
from ..goals.posture import KeepLevel, Lean, SteadyHead
from ..kinematics.foot import read_feet
from ..kinematics.sole import Sole, measure_soles
from ..limits import check_route
from ..motion.character import HIPS, LEFT, RIGHT, SIDES, Character, Leg
from ..motion.clip import Clip
from ..motion.pose import facing, knee_flexion, leg_length, pelvis
from ..motion.retime import selecting
from ..motion.rotations import UP, dot, forward_of, stacked
from ..motion.signals import arc_length, ease, smooth
from ..plan import MotionPlan
from ..planning.nearest import nearest_footsteps
from ..request import Clips, Request
from ..style import Style
from ..terrain.surface import Surface
from ..terrain.terrain import Terrain
from .locomotion import ROOT_LAG
from .pivots import twists

_FEWEST_FRAMES = 4  # As many as a cubic needs.
_AT_REST = np.radians(12)  # A limb this near to its rest pose's bend is in a calibration pose.
_TWISTED = np.radians(35)  # By which a leg may twist before the report says so.
_PELVIS_FOLLOWS = 0.5  # Share of the feet's move in plan that the pelvis makes with them.
_TRACK_LAG = 0.25  # s over which the root rounds off the pelvis's own track.

Placer = Callable[[Sequence[Contact], Sequence[Sole], Terrain, float], list[Contact]]
"""Puts a clip's own footfalls on the ground, for legs of that length."""


def keep_timing(
    character: Character,
    clips: Clips,
    terrain: Terrain,
    request: Request,
    place: Placer = nearest_footsteps,
) -> MotionPlan:
    source, style = clips.source.clip, request.style
    if len(source) < _FEWEST_FRAMES:
        raise SurefootError(
            f'The animation of "{character.name}" is only {len(source)} frames long. '
            f"Pick at least {_FEWEST_FRAMES}."
        )
    # A calibration pose at the start is no part of the motion; the first real pose holds instead.
    opening = settled_start(character, source) if _is_calibration(character, source[:1]) else 0
    shown = np.maximum(np.arange(len(source)), opening)
    clip = source[shown]
    terrain = terrain.near(clip.positions[:, HIPS], 2 * leg_length(character, clip))
    plan = fit_to_ground(
        character,
        clip,
        terrain,
        measure_soles(character, clip),
        style,
        request.first_frame,
        place=place,
    )
    held = (
        f"The clip opens on a calibration pose, so frame {request.first_frame + opening} is held."
    )
    mix = widened_mix(selecting(shown, len(source)), clips.source, clips.all)
    return replace(plan, mix=mix, notes=(*[held] * bool(opening), *plan.notes), keeps_time=True)


def fit_to_ground(
    character: Character,
    clip: Clip,
    terrain: Terrain,
    soles: tuple[Sole, Sole],
    style: Style = Style(),  # noqa: B008 (it is frozen)
    first_frame: int = 1,
    longest_flight: float = LONGEST_FLIGHT,
    place: Placer = nearest_footsteps,
) -> MotionPlan:
    """Each of the clip's own footfalls goes to the nearest sound foothold. The clip is used up."""
    fps, size, feet = clip.fps, leg_length(character, clip), read_feet(character, soles, clip)
    hips = pelvis(character, clip)
    check_route(f"{character.name}'s own route", arc_length(hips)[-1], size)
    found = find_contacts(feet, soles, hips, terrain, fps, size, longest_flight)
    footsteps = place(found.footfalls, soles, terrain, size)
    stances, own = (
        [Stances.of(steps, side, len(clip), fps) for side in (LEFT, RIGHT)]
        for steps in (footsteps, found.footfalls)
    )
    level = _between(stances)
    shift = (level - _between(own)) * [_PELVIS_FOLLOWS, _PELVIS_FOLLOWS, 1]
    clip.positions[:] += shift[:, None]
    root = stacked(*(smooth(hips[:, :2], _TRACK_LAG * fps) + shift[:, :2]).T, level[:, 2])
    turned = facing(character, clip)
    heading = smooth(turned, _TRACK_LAG * fps)

    # Only the climb that the scene adds calls for a lean, and only while the body goes forward.
    onward = dot(np.gradient(root, axis=0), forward_of(heading)) * fps
    added, ground = (np.gradient(track[:, 2]) * fps for track in (shift, level))
    climb = smooth(np.clip(added, np.minimum(ground, 0), np.maximum(ground, 0)), _TRACK_LAG * fps)
    incline = np.arctan(climb * onward / (onward**2 + (0.3 * size) ** 2))
    sides = zip(feet, stances, soles, strict=True)
    turns, cramps = np.array([twists(*side, turned, terrain, size) for side in sides]).swapaxes(
        0, 1
    )
    goals = (
        Lean(incline, style.lean),
        SteadyHead(shift, style.head_steadiness),
        KeepLevel(),
    )
    return MotionPlan(
        character=character,
        soles=soles,
        size=size,
        guide=clip,
        mix=selecting(np.arange(len(clip)), len(clip)),
        root=root,
        heading=heading,
        contacts=tuple(_on_belt(step, found.belt) for step in footsteps),
        feet=tuple(
            on_stairs(foot, footsteps, side, fps, style.roll) for side, foot in enumerate(feet)
        ),
        twists=turns,
        fidelity=1 - 0.9 * ease(np.abs(incline) / 0.3),
        acting=np.zeros(len(clip)),
        goals=goals,
        foot_lift=style.foot_lift,
        notes=tuple(_notes(cramps, found.belt, first_frame)),
    )


def _on_belt(step: Contact, belt: Floats) -> Contact:
    if not belt.any():
        return step
    along = belt - dot(step.normal, belt) / step.normal[2] * UP
    return replace(step, surface=Surface.gliding(along, step.lands, step.lifts))


def _is_calibration(character: Character, pose: Clip) -> bool:
    """Whether every knee and elbow is as straight as at rest, as in a T-pose or an A-pose."""
    limbs = [*character.legs, *(Leg(arm.upper, arm.forearm, arm.hand) for arm in character.arms)]
    bends = [knee_flexion(pose, limb) - knee_flexion(character.rest, limb) for limb in limbs]
    return bool(np.max(bends) < _AT_REST)


def _notes(cramps: Floats, belt: Floats, first_frame: int) -> Iterator[str]:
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
    return smooth((places[0] + places[1]) / 2, ROOT_LAG * feet[LEFT].fps)
