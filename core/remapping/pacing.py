"""Lay a walk over planned footholds: when each step falls, and the body carried along."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..gait.foot import FootTrack
from ..gait.footstep import Foothold, Footstep
from ..gait.walk import Walk
from ..motion.character import ADULT_LEG, LEFT, RIGHT
from ..motion.pose import pelvis, turn
from ..motion.rotations import about_z, length, right_of, rotate, wrapped
from ..motion.signals import ease, smooth
from ..request import WORK_RATE
from .draft import Draft, midway, over_steps
from .toe_heel import stair_incline

# An adult's seconds for a step on a 17 cm riser, and the least slowing of the clip: up, then down.
_STAIR_STEP, _STAIR_SLOWING = (0.68, 0.58), (1.12, 1.0)
_USUAL_RISER = 0.2  # leg lengths
_FULL_VIGOUR = 0.65  # Share of the clip's step length from which the body swings in full.
_LEAST_VIGOUR = 0.25
_SWAY = 0.45  # How far a slow, short step shifts the waist towards the standing foot.


def pace(walk: Walk, footholds: Sequence[Foothold]) -> Draft:
    """The draft begins and ends with both feet on the ground."""
    first = int(walk.footfalls[0].side != footholds[0].side)
    own = [walk.footfall(first + index) for index in range(len(footholds))]
    at, own_at = (np.array([step.position for step in steps]) for steps in (footholds, own))
    toe_out = [walk.habit(side)[2] for side in (LEFT, RIGHT)]
    heading = midway(np.unwrap([hold.heading - toe_out[hold.side] for hold in footholds]))
    advance = rotate(about_z(-heading), np.diff(at, axis=0))
    ratio = np.maximum(advance[:, 1], 0) / np.maximum(np.diff(own_at[:, 1]), 0.05 * walk.size)
    stairs = np.array([stair_incline(a, b) for a, b in pairwise(footholds)])
    standing = np.array([hold.pause > 0 for hold in footholds[1:]])
    vigour = (
        np.clip(ratio / _FULL_VIGOUR + ease(np.abs(stairs) / 0.2), _LEAST_VIGOUR, 1) * ~standing
    )

    footsteps, times = _schedule(walk, footholds, own, np.diff(at[:, 2]) * (stairs != 0))

    def track(values: Floats) -> Floats:
        return over_steps(footsteps, values, len(times), WORK_RATE)

    root, own_root, facing = track(midway(at)), track(midway(own_at)), track(heading)
    stride, swing = track(np.minimum(ratio, 1.3) * ~standing), np.clip(track(vigour), 0, 1)
    carry = about_z(facing)

    full, clip = walk.play(times, WORK_RATE), walk.play(times, WORK_RATE, swing)
    waist = pelvis(walk.character, full) - own_root
    # Shorter steps bob less: the waist stays nearer to the top of its arc.
    top = np.quantile(waist[:, 2], 0.97) * np.array([0, 0, 1.0])
    waist = top + (waist - top) * np.column_stack([swing, stride, np.minimum(stride, 1)])
    sway = _sway(footsteps, len(times)) * (1 - swing)
    centre = pelvis(walk.character, clip)
    turn(clip, slice(None), carry, centre)
    placed = root + rotate(carry, waist) + sway[:, None] * right_of(facing)
    clip.positions[:] += (placed - centre)[:, None]

    left, right = (
        _carried(FootTrack.read(full, leg, sole), facing, stride, swing)
        for leg, sole in zip(walk.character.legs, walk.soles, strict=True)
    )
    incline = np.arctan2(advance[:, 2], np.maximum(length(advance[:, :2]), 0.2 * walk.size))
    unlike = np.abs(np.log(np.maximum(ratio, 0.01))) / 0.35 + np.abs(incline) / 0.2
    return Draft(
        character=walk.character,
        soles=walk.soles,
        size=walk.size,
        clip=clip,
        mix=walk.loop.mix(times, swing) @ walk.loop.prepared,
        feet=(left, right),
        footsteps=tuple(footsteps),
        root=root,
        heading=facing,
        incline=track(incline),
        likeness=np.clip(track(1 - ease(unlike)), 0, 1),
        carried=root,
        belt=np.zeros(3),
        style=walk.style,
    )


def _schedule(
    walk: Walk, footholds: Sequence[Foothold], own: list[Footstep], rises: Floats
) -> tuple[list[Footstep], Floats]:
    """The footholds with their times, and the walk's own time on each frame."""
    lands, lifts = np.array([(step.lands, step.lifts) for step in own]).T
    usual = walk.loop.period / len(walk.footfalls)
    hurdles = np.array([hold.hurdle for hold in footholds[1:]])
    # The foot that lands has swung past the other one, so it has climbed two steps' worth.
    climbs = (rises + np.append(rises[:1], rises[:-1])) / 2 / (_USUAL_RISER * walk.size)
    efforts = np.maximum(np.abs(climbs), np.abs(rises) / (_USUAL_RISER * walk.size) * 0.75)
    efforts = np.maximum(efforts, 1.5 * hurdles / (_USUAL_RISER * walk.size))
    down = ((climbs < 0) & (hurdles < 0.05 * walk.size)).astype(int)
    on_stairs = np.take(_STAIR_STEP, down) * np.sqrt(walk.size / ADULT_LEG) / usual
    slowing = 1 + (np.maximum(on_stairs, np.take(_STAIR_SLOWING, down)) - 1) * ease(efforts / 0.8)
    slowing *= np.maximum(efforts, 1) ** 0.3
    padded = np.pad(slowing, 1, "edge")
    slowing = np.maximum(slowing, (padded[:-2] + 2 * slowing + padded[2:]) / 4)

    slowing /= np.sqrt(walk.style.speed)

    # Events alternate: a foot lands, and then the other one lifts.
    events = np.column_stack([lands[1:], lifts[:-1]]).ravel()
    pauses = np.array([hold.pause for hold in footholds[1:]])
    gaps = np.diff(events) * np.repeat(slowing, 2)[1:]
    gaps[::2] += pauses
    when = np.append(0, np.cumsum(gaps))
    # Open in the middle of a double support, or standing; and end likewise.
    when -= 0 if pauses[0] else when[1] / 2
    end = when[-1] if pauses[-1] else (when[-2] + when[-1]) / 2
    clock = np.arange(int(end * WORK_RATE) + 1) / WORK_RATE
    times = smooth(np.interp(clock, when, events), 0.05 * WORK_RATE)

    # The feet that stand at either end do so for as long as they would in the clip.
    landing = np.append(when[0] - (lands[1] - lands[0]), when[::2])
    lifting = np.append(when[1::2], when[-1] + (lifts[-1] - lifts[-2]))
    landing[:2] -= 10 * bool(pauses[0])
    lifting[-2:] += 10 * bool(pauses[-1])
    timed = zip(footholds, landing, lifting, strict=True)
    return [Footstep.on(*each) for each in timed], times


def _sway(footsteps: list[Footstep], frames: int) -> Floats:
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
    moves *= np.column_stack([swing, stride, np.minimum(stride, 1)])
    return replace(
        foot,
        ankle=np.cumsum(rotate(about_z(facing), moves), axis=0),
        heading=wrapped(foot.heading) * swing + facing,
        pitch=foot.pitch * swing,
        bank=foot.bank * swing,
        bend=foot.bend * swing,
    )
