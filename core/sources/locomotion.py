"""Lay a character's clips over planned footholds.

Each step is a blend of cycles that keep in step: the clip on the level, and its variants for
stairs, slopes and the spot. The weights are those at which the blend's own step is the planned one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..arrays import Floats, Mask
from ..contacts.contact import Contact, Foothold
from ..gait.clip_set import ClipSet
from ..gait.loop import Blend, Loop
from ..gait.stride import OUTWARD
from ..gait.variants import nominal_step
from ..kinematics.foot import FootTrack, read_feet
from ..limits import check_samples
from ..motion.character import HIPS
from ..motion.clip import Clip
from ..motion.retime import to_world
from ..motion.rotations import (
    UP,
    about_z,
    cross,
    dot,
    forward_of,
    length,
    product,
    right_of,
    rotate,
)
from ..motion.signals import ease, envelope, interpolate, smooth, window
from ..plan import MotionPlan
from ..planning.journey import Journey
from ..planning.schedule import Schedule
from ..request import Request

ROOT_LAG = 0.14  # s over which the body rounds off each change in its supports.
_ACTIVITIES = (
    "level_walk",
    "on_the_spot",
    "stair_ascent",
    "stair_descent",
    "ramp_ascent",
    "ramp_descent",
)
_FURTHEST = 1.2  # The most that a blend goes beyond its cycles. The solver gives the rest.
_NEGLIGIBLE = 0.02  # A weight that is not worth making a variant for.
_BLENDING = 0.07  # s over which weights, and the clock, are smoothed.
_MOMENTUM = 0.22  # s over which the body rounds off a stop: people take a second from a walk.
_TRANSFER = 0.15  # s from a landing until the weight is between the feet, at a stand.
_SETTLING = 0.7  # s in which the body goes from stepping to its idle, or back.
_PELVIS_LEADS = 0.65  # Share of a turn between the feet that the pelvis has made as one lands.
_SWAY = 0.45  # Share of the way to the standing foot that a slow step shifts the weight.
_ANTICIPATION = 0.15  # s before a foot lifts at which the weight leaves it.
_MISFIT = 0.15  # Leg lengths between a step and its blend's at which the blend says nothing.
_ARM_VARIATION = 0.09  # The standard deviation of the arms' swing from step to step, as a share.
_LONG_BEFORE = 10.0  # s. A stand at either end of the shot goes on beyond it.


@dataclass(frozen=True)
class _Steps:
    """Footholds on the clock of the shot. The weight changes feet at each of `knots` (n, 2)."""

    footholds: Sequence[Foothold]
    timed: Schedule
    overlap: Floats
    clock: Floats
    rate: float

    @property
    def pauses(self) -> Floats:
        return np.array([hold.pause for hold in self.footholds])

    @property
    def on_both(self) -> Floats:
        """The seconds after each landing until the other foot lifts, less any pause."""
        seconds = self.timed.seconds
        return self.overlap * np.where(
            self.overlap > 0, np.append(seconds[1:], seconds[-1]), seconds
        )

    def track(self, values: Floats, lag: float) -> Floats:
        """A smooth track that has each foothold's value as the weight comes onto it."""
        knots = self.timed.lands + np.where(self.pauses > 0, _TRANSFER, self.on_both / 2)
        knots = np.column_stack([knots, knots + np.maximum(self.pauses - _TRANSFER, 0)]).ravel()
        # The steps go on past both ends of the shot.
        rate = [
            (values[a] - values[b]) * (not self.pauses[1 if a == 0 else a])
            for a, b in ((0, 1), (-1, -2))
        ]
        beyond = [values[0] + rate[0], *np.repeat(values, 2, 0), values[-1] + rate[1]]
        knots = np.r_[knots[0] - self.timed.seconds[1], knots, knots[-1] + self.timed.seconds[-1]]
        margin = round(3 * lag * self.rate)
        clock = np.arange(-margin, len(self.clock) + margin) / self.rate
        track = interpolate(clock, np.maximum.accumulate(knots), np.array(beyond))
        return smooth(track, lag * self.rate)[margin:-margin]

    def contacts(self) -> tuple[Contact, ...]:
        lands = self.timed.lands.copy()
        lifts = (lands + self.pauses + self.on_both)[1:]
        lifts = np.append(lifts, lifts[-1] + self.timed.seconds[-1])
        lands[:2] -= _LONG_BEFORE * bool(self.pauses[1])
        lifts[-2:] += _LONG_BEFORE * bool(self.pauses[-1])
        return tuple(
            hold.held(*span) for hold, *span in zip(self.footholds, lands, lifts, strict=True)
        )


def locomotion(clips: ClipSet, journey: Journey, timed: Schedule, request: Request) -> MotionPlan:
    style, seed, rate = request.style, request.seed, request.work_rate
    check_samples("This walk", int(timed.end * rate), "Shorten its waits, or its route")
    character, footholds, size = clips.walk.character, journey.footholds, clips.walk.size
    running = np.array([hold.running for hold in footholds])
    weights = np.hstack(
        [
            _weights(clips, timed, runs) * share[:, None]
            for runs, share in enumerate([1 - running, running])
        ]
    )
    # Arms calm towards the pose on the spot, so that is always there.
    used = weights.any(0)
    used[1 :: len(_ACTIVITIES)] = used.reshape(2, -1).any(1)
    layers = [
        (_ACTIVITIES[at % len(_ACTIVITIES)], at >= len(_ACTIVITIES))
        for at in np.flatnonzero(used).tolist()
    ]
    weights, variants = weights[:, used], [clips.variant(*layer) for layer in layers]
    clock = np.arange(int(timed.end * rate) + 1) / rate
    steps = _Steps(footholds, timed, weights @ [each.overlap for each in variants], clock, rate)

    readings = {
        runs: clips.cycle(runs).loop.at(_cycle_times(clips, steps, runs))
        for runs in {runs for _, runs in layers}
    }
    stands, standing = _stands(clips, journey, steps, seed)
    blend = Blend(
        [*(each.loop for each in variants), *(loop for loop, _ in stands)],
        [*(readings[runs] for _, runs in layers), *(loop.at(times) for loop, times in stands)],
    )
    stepping = steps.track(weights, _BLENDING) * (1 - standing.sum(1))[:, None]
    shares = np.hstack([stepping, standing])
    local = blend.poses(shares, rate)
    noise = np.random.default_rng(seed).standard_normal(len(footholds))
    gain = style.arm_swing * (1 + _ARM_VARIATION * style.variation * steps.track(noise, ROOT_LAG))
    _swing_arms(clips, local, blend, shares, layers, gain)

    places = np.array([hold.position for hold in footholds])
    between = (places + np.vstack([2 * places[0] - places[1], places[:-1]])) / 2
    facing = np.unwrap([hold.facing for hold in footholds])
    facing[1:] -= (1 - _PELVIS_LEADS) * np.diff(facing)
    between[0] = between[1] - (places[min(2, len(places) - 1)] - places[0]) / 2 * (
        not steps.pauses[1]
    )
    root, heading, contacts = (
        steps.track(between, ROOT_LAG),
        steps.track(facing, ROOT_LAG),
        steps.contacts(),
    )
    is_varied = np.array([activity != "level_walk" and not runs for activity, runs in layers])
    sway = _sway(contacts, heading, clock, rate) * np.clip(1 - stepping[:, ~is_varied].sum(1), 0, 1)
    carry = about_z(heading)
    local.positions[:, HIPS] = (
        rotate(carry, local.positions[:, HIPS]) + root + sway[:, None] * right_of(heading)
    )
    local.rotations[:, HIPS] = product(carry, local.rotations[:, HIPS])
    guide = to_world(local, character.parents)

    misses = np.column_stack([timed.advance, timed.rise]) - weights @ [
        each.step for each in variants
    ]
    misfit = (length(misses) + np.array([hold.hurdle for hold in footholds]) / size) / _MISFIT
    plan = MotionPlan(
        character=character,
        soles=clips.walk.soles,
        size=size,
        guide=guide,
        mix=blend.mix(shares),
        root=root,
        heading=heading,
        contacts=contacts,
        feet=_rolled(read_feet(character, clips.walk.soles, guide), stepping, layers, style.roll),
        twists=np.zeros((2, len(clock))),
        fidelity=np.clip(steps.track(1 - ease(misfit), ROOT_LAG), 0, 1),
        acting=np.zeros(len(clock)),
        foot_lift=style.foot_lift,
        notes=tuple(journey.notes),
    )
    at_a_stand = 1 - stepping[:, [activity != "on_the_spot" for activity, _ in layers]].sum(1)
    return _over_contacts(plan, at_a_stand.clip(0, 1))


def _over_contacts(plan: MotionPlan, slow: Floats) -> MotionPlan:
    """With the guide moved on and up by what its planted feet miss their contacts by.

    Where the steps are `slow`, as in a stop or a turn, the body's momentum rounds them off.
    """
    rate = plan.guide.fps
    total, count = np.zeros((len(plan.guide), 3)), np.full(len(plan.guide), 1e-9)
    for side, (foot, sole) in enumerate(zip(plan.feet, plan.soles, strict=True)):
        stances = plan.stances(side)
        (position, _, normal), prints = stances.pose, foot.footprints(sole)
        # The guide's feet roll as if on the level, and a slope tips their ankles back.
        tipped = cross(cross(UP, normal), foot.ankle - prints)
        total += stances.planted[:, None] * (position + tipped - prints)
        count += stances.planted
    total, count = (gaussian_filter1d(each, ROOT_LAG * rate, 0) for each in (total, count))
    shift, right = total / count[:, None], right_of(plan.heading)
    shift = smooth(shift - dot(shift, right)[:, None] * right, ROOT_LAG * rate / 2)
    if slow.max() > _NEGLIGIBLE:
        hips, ahead = plan.guide.positions[:, HIPS] + shift, forward_of(plan.heading)
        lag = dot(smooth(hips, _MOMENTUM * rate) - hips, ahead)
        shift += (lag * ease(2 * envelope(slow, _MOMENTUM * rate)))[:, None] * ahead
    for track in (plan.guide.positions.swapaxes(0, 1), *(foot.ankle for foot in plan.feet)):
        track += shift
    return plan


def _weights(clips: ClipSet, timed: Schedule, runs: int) -> Floats:
    """For each step, the weight of each activity: (steps, activities)."""
    cycle = clips.cycle(bool(runs))
    level = clips.stride(bool(runs)).lengths.mean() / cycle.size
    weights = np.zeros((len(timed.rise), len(_ACTIVITIES)))
    left = timed.advance.copy()
    # The studies' people went forward. Others find their own way up, in the solver.
    for way in () if cycle.bearing else (0, 1):
        stair, ramp = (nominal_step(_ACTIVITIES[at + way], bool(runs)) for at in (2, 4))
        risers, slope = (
            np.sign(stair[1]) * np.array([timed.stairs, timed.rise - timed.stairs])
        ).clip(0)
        # A slope that is steeper than the studies' ramp is taken partly as stairs.
        beyond = (slope - timed.advance * abs(ramp[1]) / ramp[0]).clip(0)
        as_stairs = np.minimum(
            beyond / (abs(stair[1]) - stair[0] * abs(ramp[1]) / ramp[0]), slope / abs(stair[1])
        )
        weights[:, 2 + way] = risers / abs(stair[1]) + as_stairs
        weights[:, 4 + way] = (slope - as_stairs * abs(stair[1])) / abs(ramp[1]) * (not runs)
        left -= weights[:, 2 + way] * stair[0] + weights[:, 4 + way] * ramp[0]
    weights *= ease(weights / _NEGLIGIBLE - 1)
    weights[:, 0] = left.clip(0) / level
    weights /= np.maximum(weights.sum(1, keepdims=True) / _FURTHEST, 1)
    weights[:, 1] = 1 - weights.sum(1)
    return weights


def _cycle_times(clips: ClipSet, steps: _Steps, runs: bool) -> Floats:
    """On each frame, the time in a cycle whose feet land as the planned ones do."""
    cycle, timed, pauses = clips.cycle(runs), steps.timed, steps.pauses
    count = np.arange(len(pauses)) + (cycle.footfalls[0].side != steps.footholds[0].side)
    # In a pause the cycle waits half-way through its double support.
    resting = timed.lands + steps.on_both.clip(0) / 2
    when = np.column_stack([timed.lands, resting, resting + pauses]).ravel()
    reached = (count[:, None] + np.outer(steps.overlap.clip(0) / 2, [0, 1, 1])).ravel()
    when, reached = (
        np.append(when, when[-1] + timed.seconds[-1]),
        np.append(reached, reached[-1] + 1),
    )
    times = cycle.time_of(np.interp(steps.clock, when, reached))
    return smooth(times, _BLENDING * steps.rate / 2)


def _stands(
    clips: ClipSet, journey: Journey, steps: _Steps, seed: int
) -> tuple[list[tuple[Loop, Floats]], Floats]:
    """The loops that play in pauses, each with its times; and their weights, (frames, loops)."""
    shares, acts = (
        np.zeros((len(steps.clock), 2)),
        {at for v in journey.visits if v.act for at in (v.arrives, *v.later)},
    )
    for index in np.flatnonzero(steps.pauses).tolist():
        lands, last = steps.timed.lands[index], index == len(steps.pauses) - 1
        start = -np.inf if index == 1 else lands + _SETTLING * 0.6
        end = np.inf if last else lands + steps.pauses[index] - _SETTLING * 0.4
        shares[:, int(index in acts)] += window(steps.clock, start, end, _SETTLING)
    shares /= np.maximum(shares.sum(1, keepdims=True), 1)
    used: Mask = shares.any(0)
    loops = [(clips.upright if at else clips.idle).loop for at in np.flatnonzero(used)]
    # The golden ratio sets any two seeds well apart.
    return [(loop, steps.clock + 0.618 * seed * loop.period) for loop in loops], shares[:, used]


def _swing_arms(
    clips: ClipSet,
    local: Clip,
    blend: Blend,
    shares: Floats,
    layers: list[tuple[str, bool]],
    gain: Floats,
) -> None:
    """Scale the arms' swing in place, about their pose on the spot."""
    character, calmed = clips.walk.character, shares.copy()
    joints = [joint for arm in character.arms for joint in character.subtree(arm.upper)]
    for at, (_, runs) in enumerate(layers):
        moved = (1 - gain) * shares[:, at]
        calmed[:, at] -= moved
        calmed[:, layers.index(("on_the_spot", runs))] += moved
    if joints and (gain != 1).any():
        local.rotations[:, joints] = blend.poses(calmed, local.fps, joints).rotations


def _sway(contacts: Sequence[Contact], heading: Floats, clock: Floats, rate: float) -> Floats:
    """How far to the right of the feet's middle the weight must go while each foot swings."""
    shift = np.zeros(len(clock))
    for lifted, standing, landed in zip(contacts, contacts[1:], contacts[2:], strict=False):
        first, last = np.searchsorted(
            clock, np.subtract([lifted.lifts, landed.lands], _ANTICIPATION)
        )
        across = (standing.position - lifted.position) @ right_of(
            heading[min(first, len(clock) - 1)]
        )
        shift[first:last] += _SWAY * abs(across) / 2 * OUTWARD[standing.side]
    return smooth(shift, ROOT_LAG * rate)


def _rolled(
    feet: tuple[FootTrack, ...], weights: Floats, layers: list[tuple[str, bool]], roll: float
) -> tuple[FootTrack, ...]:
    """With the toes leading on stairs by the factor `roll`."""
    on_stairs = weights[:, [activity.startswith("stair") for activity, _ in layers]].sum(1)
    return tuple(
        replace(f, pitch=f.pitch * (1 + (roll - 1) * on_stairs.clip(0, 1) / 2)) for f in feet
    )
