"""A finished shot that is slowed on each flight, so that it takes a tread a step.

Elsewhere it keeps its own steps. On a flight they are planned anew along its own route, from its
own cycle, and whatever it does above the hips is stretched over them.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..contacts.contact import Contact, stair_rise
from ..gait.clip_set import ClipSet
from ..goals.posture import KeepLevel, Lean, SteadyHead, incline_of
from ..motion.acting import Acting
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.retime import remix, sampling, to_local
from ..motion.rotations import forward_of
from ..motion.signals import arc_length, ease, envelope, smooth, spells, widened
from ..plan import MotionPlan
from ..planning.footsteps import plan_footholds
from ..planning.journey import Journey
from ..planning.route import lay_route
from ..planning.schedule import schedule
from ..planning.stepper import Pace
from ..request import WORK_RATE, Clips, Footprint, Request
from ..terrain.terrain import Terrain
from .kept_timing import keep_timing
from .locomotion import locomotion
from .route import stepper_of
from .splice import Excerpt, spliced

_RISER = 0.08  # Leg lengths. A lesser rise is a sill, which any stride takes.
_ONWARD = 0.25  # Leg lengths that a step must go ahead to be part of a walk.
_LONGEST_STEP = 1.2  # s. In a longer one the performer has stopped, and that is kept.
_SLOWING = 0.3  # s over which the acting changes its speed.
_ACTED = np.radians(15)  # From every pose of the cycle. At twice this a limb is wholly acted.


def retime(character: Character, clips: Clips, terrain: Terrain, request: Request) -> MotionPlan:
    source, style = clips.source.clip, request.style
    frames = np.arange(int((len(source) - 1) * WORK_RATE / source.fps + 1e-6) + 1)
    at = sampling(frames * source.fps / WORK_RATE, len(source))
    resampled = Clips.of(remix(at, source, character.parents, WORK_RATE))
    kept = keep_timing(character, resampled, terrain, request)
    kept = replace(kept, mix=csr_array(kept.mix @ at))
    stretches, since, clip_set = list[Excerpt](), None, None
    for first, last in _flights(kept):
        clip_set = clip_set or ClipSet.of(character, resampled, style.stance_width)
        if slowed := _slowed(kept, first, last, clip_set, terrain, request):
            stretches += [Excerpt(kept, since, kept.footsteps[first]), slowed]
            since = kept.footsteps[last]
    if not stretches:
        return keep_timing(character, clips, terrain, request)
    plan = spliced([*stretches, Excerpt(kept, since, None)])
    lean, head = Lean(incline_of(plan), style.lean), SteadyHead(plan.root, style.head_steadiness)
    added = round((len(plan.guide) - len(kept.guide)) * request.fps / WORK_RATE)
    note = f"Taking the stairs a tread at a time has made the shot {added} frames longer."
    return replace(plan, goals=(lean, head, KeepLevel()), notes=(*plan.notes, note))


def _flights(plan: MotionPlan) -> Iterator[tuple[int, int]]:
    """The footsteps before and after each stretch in which stairs are walked."""
    steps, fps = plan.footsteps, plan.guide.fps

    def is_stride(a: Contact, b: Contact) -> bool:
        onward = float((b.position - a.position) @ forward_of(plan.heading[int(b.lands * fps)]))
        return (
            a.side != b.side and b.lands - a.lands < _LONGEST_STEP and onward > _ONWARD * plan.size
        )

    # The steps at either end of the shot may be cut short, so they stay.
    inner = list(pairwise(steps[1:-1]))
    walked = np.array([is_stride(*pair) for pair in inner], bool)
    climbed = np.array([abs(stair_rise(*pair)) > _RISER * plan.size for pair in inner], bool)
    for first, stop in (
        spells(widened(climbed, 1) & walked) if inner else np.empty((0, 2), int)
    ).tolist():
        if climbed[first:stop].any():
            yield first + 1, stop + 1


def _slowed(
    kept: MotionPlan, first: int, last: int, clips: ClipSet, terrain: Terrain, request: Request
) -> Excerpt | None:
    """New steps from one of the shot's footsteps to another, if it takes too few there."""
    steps, stepper = kept.footsteps, stepper_of(clips)
    start, end = steps[first - 1].lands, steps[min(last + 2, len(steps) - 1)].lifts
    line = kept.root[int(start * WORK_RATE) : int(end * WORK_RATE) + 1]
    near = terrain.near(line, 2 * kept.size)
    route = lay_route(near, line, line[0, 2], stepper.bulk, stepper.runs)
    pins = [
        Footprint(f"{at}", steps[at].side, steps[at].position, steps[at].heading)
        for at in (first, last)
    ]
    pace = Pace(np.ones(1), np.array([stepper.runs]), np.ones(1))
    footholds = plan_footholds(stepper, route, near, pace, request.treads_per_step, footprints=pins)
    pinned = [at for at, hold in enumerate(footholds[:-1]) if hold.pin and at]
    if len(pinned) < 2 or pinned[1] - pinned[0] <= last - first:
        return None
    timed = schedule(stepper, footholds)
    plan = locomotion(clips, Journey(footholds, [], []), timed, request)
    stretch = Excerpt(plan, *(plan.contacts[at] for at in pinned))

    own, theirs = stretch.frames, Excerpt(kept, steps[first], steps[last]).frames
    frames = np.arange(len(plan.guide), dtype=float)
    # Each frame acts as the shot did at the same place on the route.
    along, before = (arc_length(each.root) for each in (plan, kept))
    places = np.interp(along, along[list(own)], before[list(theirs)])
    delays = np.interp(places, before, np.arange(len(before))) - frames.clip(*own)
    warp = frames + smooth(delays, _SLOWING * WORK_RATE)
    at = sampling(np.maximum.accumulate(warp), len(kept.guide))
    acted = to_local(
        remix(at, kept.guide, kept.character.parents, WORK_RATE), kept.character.parents
    )
    acting = Acting(
        frames / WORK_RATE, acted, acted, _walking(kept.character, acted, clips.walk.loop.local)
    )
    guide = acting.over(kept.character, plan.guide)
    return replace(stretch, plan=replace(plan, guide=guide, mix=csr_array(at @ kept.mix)))


def _walking(character: Character, acted: Clip, cycle: Clip) -> Floats:
    """For each frame and joint, 1 where it only does what it does in the cycle, (frames, joints).

    There it swings with the new steps. The head is always the performer's.
    """
    traces = np.einsum("fjab,gjab->fgj", acted.rotations, cycle.rotations[::4], optimize=True)
    apart = np.arccos(((traces.max(1) - 1) / 2).clip(-1, 1))
    walking = np.zeros(apart.shape)
    for chain in (list(character.spine), *(character.subtree(arm.upper) for arm in character.arms)):
        acts = ease(apart[:, chain].max(1, initial=0) / _ACTED - 1)
        walking[:, chain] = 1 - envelope(acts, _SLOWING / 2 * WORK_RATE).clip(0, 1)[:, None]
    return walking
