"""Lay a walk over planned footholds, with the body carried along."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Contact, Foothold, stair_incline
from ..gait.walk import Walk
from ..kinematics.foot import FootTrack
from ..limits import check_samples
from ..motion.character import LEFT, RIGHT
from ..motion.pose import pelvis, turn
from ..motion.rotations import (
    about_z,
    angle_of,
    length,
    right_of,
    rotate,
    stacked,
    unwound,
    wrapped,
)
from ..motion.signals import ease, smooth
from ..plan import MotionPlan, midway, over_steps
from ..planning.schedule import schedule
from ..request import WORK_RATE

_FULL_VIGOUR = 0.65  # Share of the clip's step length from which the body swings in full.
_LEAST_VIGOUR, _HEEL_FIRST = 0.25, 0.5
_STANDING, _STRAIGHTENING = 0.995, 0.07  # leg lengths
_IDLE_SWAY, _IDLE_PERIOD = 0.006, 4.3  # Leg lengths and seconds: nobody stands quite still.
_SWAY = 0.45  # How far a slow, short step shifts the waist towards the standing foot.


def pace(walk: Walk, footholds: Sequence[Foothold]) -> MotionPlan:
    """The draft begins and ends with both feet on the ground."""
    headings = unwound(np.array([hold.heading for hold in footholds]))
    footholds = [replace(hold, heading=way) for hold, way in zip(footholds, headings, strict=True)]
    timed = schedule(walk, footholds)
    check_samples("This walk", int(timed.end * WORK_RATE), "Shorten its waits, or its route")
    footsteps, own = timed.footsteps, timed.own
    at, own_at = (np.array([step.position for step in steps]) for steps in (footholds, own))
    toe_out = [walk.habit(side)[2] for side in (LEFT, RIGHT)]
    heading = midway(headings - [toe_out[hold.side] for hold in footholds])
    advance = rotate(about_z(-heading), np.diff(at, axis=0))
    ratio = np.maximum(advance[:, 1], 0) / np.maximum(np.diff(own_at[:, 1]), 0.05 * walk.size)
    stairs = np.array([stair_incline(a, b) for a, b in pairwise(footholds)])
    standing = np.array([hold.pause > 0 for hold in footholds[1:]])
    vigour = (
        np.clip(ratio / _FULL_VIGOUR + ease(np.abs(stairs) / 0.2), _LEAST_VIGOUR, 1) * ~standing
    )

    clock = np.arange(int(timed.end * WORK_RATE) + 1) / WORK_RATE
    times = smooth(np.interp(clock, timed.when, timed.events), 0.05 * WORK_RATE)

    def track(values: Floats) -> Floats:
        return over_steps(footsteps, values, len(times), WORK_RATE)

    root, own_root, facing = track(midway(at)), track(midway(own_at)), track(heading)
    stride, swing = track(np.minimum(ratio, 1.3) * ~standing), np.clip(track(vigour), 0, 1)
    carry = about_z(facing)

    full, calmed = walk.play(times, WORK_RATE), None if np.allclose(swing, 1) else swing
    clip = full.copy() if calmed is None else walk.play(times, WORK_RATE, calmed)
    waist = pelvis(walk.character, full) - own_root
    # Shorter steps bob less: the waist stays nearer to the top of its arc.
    top = np.quantile(waist[:, 2], 0.97) * np.array([0, 0, 1.0])
    waist = top + (waist - top) * stacked(swing, stride, np.minimum(stride, 1))
    # One who stands straightens the knees, unless the walk itself is a crouch.
    upright = min(
        _STANDING * walk.size + walk.soles[LEFT].ankle[2], top[2] + _STRAIGHTENING * walk.size
    )
    waist[:, 2] += max(upright - top[2], 0) * (1 - swing) ** 2
    idle = _IDLE_SWAY * walk.size * np.sin(2 * np.pi * clock / _IDLE_PERIOD)
    sway = (_sway(footsteps, len(times)) + idle) * (1 - swing)
    placed = root + rotate(carry, waist) + sway[:, None] * right_of(facing)
    turn(clip, slice(None), carry, pelvis(walk.character, clip), placed)

    left, right = (
        _carried(FootTrack.read(full, leg, sole), facing, stride, swing)
        for leg, sole in zip(walk.character.legs, walk.soles, strict=True)
    )
    incline = angle_of(advance[:, 2], np.maximum(length(advance[:, :2]), 0.2 * walk.size))
    unlike = np.abs(np.log(np.maximum(ratio, 0.01))) / 0.35 + np.abs(incline) / 0.2
    return MotionPlan(
        character=walk.character,
        soles=walk.soles,
        size=walk.size,
        clip=clip,
        mix=walk.loop.mix(times, calmed) @ walk.loop.prepared,
        feet=(left, right),
        footsteps=tuple(footsteps),
        twists=np.zeros((2, len(times))),
        root=root,
        heading=facing,
        incline=track(incline),
        likeness=np.clip(track(1 - ease(unlike)), 0, 1),
        carried=root,
        belt=np.zeros(3),
        style=walk.style,
    )


def _sway(footsteps: list[Contact], frames: int) -> Floats:
    """How far to the right of the feet's middle the weight must go while each foot swings."""
    shift, clock = np.zeros(frames), np.arange(frames) / WORK_RATE
    for lifted, standing, landed in zip(footsteps, footsteps[1:], footsteps[2:], strict=False):
        apart = abs(float((standing.position - lifted.position) @ right_of(standing.heading)))
        first, last = np.searchsorted(clock, [lifted.lifts - 0.15, landed.lands - 0.1])
        shift[first:last] += _SWAY * apart / 2 * (1 if standing.side == RIGHT else -1)
    return smooth(shift, 0.12 * WORK_RATE)


def _carried(foot: FootTrack, facing: Floats, stride: Floats, swing: Floats) -> FootTrack:
    """A foot's swings, turned with the body and shrunk with its steps."""
    moves = np.diff(foot.ankle, axis=0, prepend=foot.ankle[:1])
    moves *= stacked(swing, stride, np.minimum(stride, 1))
    return replace(
        foot,
        ankle=np.cumsum(rotate(about_z(facing), moves), axis=0),
        heading=wrapped(foot.heading) * swing + facing,
        # Only a step that goes forward lands on its heel.
        pitch=foot.pitch * swing * np.where(foot.pitch > 0, ease(stride / _HEEL_FIRST), 1),
        bank=foot.bank * swing,
        bend=foot.bend * swing,
    )
