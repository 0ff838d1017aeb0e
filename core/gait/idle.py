"""How a character stands: by the artist's own idle, or alive in the pose of its walk."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..contacts.strikes import settled_start
from ..kinematics.foot import FootTrack, read_feet
from ..kinematics.sole import Sole
from ..kinematics.spine import bend_neck, bend_spine, tilt_pelvis
from ..kinematics.two_bone import knee_axis, limb_span, pelvis_drop, solve_leg
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.pose import facing, pelvis, turn
from ..motion.retime import selecting, to_local, to_world
from ..motion.rotations import about_z, length, stacked, wrapped
from ..presets import read_preset
from .cycle import Cycle
from .loop import Loop
from .stride import OUTWARD, Footing
from .variants import standing_bend

BREATH = np.radians(0.9)  # By which the back straightens as the chest fills.
BREATH_PERIOD = 3.5  # s, at rest.
_PERIOD = 4 * BREATH_PERIOD  # In which the weight goes to the other leg and back.
_RATE = 8.0  # Frames a second: enough for so slow a motion.
_HIP_DROP = np.radians(5)  # On the side of the free leg.
_SHIFTING = 4.0  # How much quicker than a sine the weight changes legs.
_DRIFT = 0.006  # Leg lengths to and fro: nobody stands quite still.
_WANDER = np.radians([1.5, 0, 4.0])  # Of the head, as a nod and a turn.
_AHEAD = 0.04  # Leg lengths from the ankles to the hips.


@dataclass(frozen=True)
class Idle:
    """A `loop` that faces +Y, with the origin on the floor midway between its feet."""

    loop: Loop
    footing: Footing


def read_idle(character: Character, soles: tuple[Sole, Sole], source: Clip) -> Idle:
    frames = np.arange(settled_start(character, source), len(source))
    clip, footing, _ = centred(character, soles, source[frames], slice(None))
    local, period = to_local(clip, character.parents), max(len(clip) - 1, 1) / clip.fps
    return Idle(Loop.cut(local, selecting(frames, len(source)), 0, period), footing)


def centred(
    character: Character, soles: tuple[Sole, Sole], clip: Clip, frames: slice
) -> tuple[Clip, Footing, float]:
    """The clip, moved so that on some `frames` it stands at the origin and faces +Y.

    Also where its feet then are, and the way that it faced.
    """
    heading = float(np.median(facing(character, clip[frames])))
    feet = list(zip(read_feet(character, soles, clip[frames]), soles, strict=True))
    prints = np.array([np.median(foot.footprints(sole), 0) for foot, sole in feet])
    toe_out = wrapped(np.array([np.median(foot.heading) for foot, _ in feet]) - heading)
    middle, moved = np.append(prints[:, :2].mean(0), prints[:, 2].min()), clip.copy()
    turn(moved, slice(None), about_z(-heading), middle, np.zeros(3))
    return moved, Footing((prints - middle) @ about_z(heading) * [1, 1, 0], toe_out), heading


def usual_footing(cycle: Cycle) -> Footing:
    """A stand is as wide as people's, or as the hips, and one foot is a little ahead."""
    stand, legs = read_preset("moves")["stand"], cycle.character.legs
    hips = length(np.subtract(*cycle.character.rest.positions[0, [leg.thigh for leg in legs]]))
    least = cycle.soles[0].half_width + 0.05 * cycle.size
    across = max(stand["width"] * cycle.size / 2, hips / 2, least)
    offsets = OUTWARD[:, None] * np.array([across, stand["stagger"] * cycle.size / 2, 0], float)
    toe_out = cycle.stride.footing.toe_out * (not cycle.bearing)
    return Footing(offsets, (toe_out - OUTWARD * np.radians(stand["toes_apart"]) / 2) / 2)


def standing(cycle: Cycle, footing: Footing, alive: bool) -> Idle:
    """In the cycle's mean pose. One who is `alive` breathes, and rests on each leg in turn."""
    character, size, mean = cycle.character, cycle.size, cycle.loop.calmed(0)
    count = round(_PERIOD * _RATE) if alive else 1
    clip = to_world(mean.local[:1], character.parents)[np.zeros(count, int)]

    def wave(laps: int, delay: float = 0.0) -> Floats:
        return alive * np.sin(2 * np.pi * laps * np.arange(count) / count + delay)

    right, none = np.tanh(_SHIFTING * wave(1, 0.5)), np.zeros(count)
    tilt_pelvis(character, clip, np.outer(right, [0, -_HIP_DROP, 0]))
    # The shoulders slope against the hips.
    bend_spine(character, clip, stacked(BREATH * wave(4), _HIP_DROP / 4 * right, none))
    bend_neck(character, clip, _WANDER * stacked(wave(3, 1), none, wave(2) * wave(1, 2)))
    feet = [
        FootTrack(none[:, None] + place + about_z(way) @ sole.ankle, none + way, none, none, none)
        for place, way, sole in zip(footing.offsets, footing.toe_out, cycle.soles, strict=True)
    ]
    shift = read_preset("moves")["stand"]["shift"] * right + _DRIFT * wave(5) / 2
    hips = (feet[0].ankle + feet[1].ankle) / 2
    hips += size * stacked(shift, _AHEAD + _DRIFT * wave(3), none + 1)
    clip.positions[:] += (hips - pelvis(character, clip))[:, None]
    bend = standing_bend(cycle)
    drops = [
        pelvis_drop(clip.positions[:, leg.thigh], foot.ankle, limb_span(clip, leg, bend))
        for leg, foot in zip(character.legs, feet, strict=True)
    ]
    clip.positions[..., 2] -= np.max(drops, 0)[:, None]
    own = to_world(cycle.loop.local, character.parents)
    for leg, sole, foot in zip(character.legs, cycle.soles, feet, strict=True):
        solve_leg(clip, leg, sole, foot.pose(), knee_axis(own, leg, sole), none)
    local = to_local(Clip(_RATE, clip.positions, clip.rotations), character.parents)
    return Idle(Loop(local, csr_array(mean.mix[np.zeros(count, int)])), footing)
