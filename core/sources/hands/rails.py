"""A hand goes along a rail: ahead of the body, with a new grip for each stride of a climb.

Each grip is a contact whose surface stays a while, and then glides on to where the next begins.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...contacts.contact import Contact, Effector
from ...kinematics.arm import EASY_REACH, arm_length
from ...kinematics.hand import Hand, hand_of
from ...motion.character import tempo_of
from ...motion.clip import Clip
from ...motion.rotations import (
    UP,
    about,
    about_z,
    basis,
    cross,
    heading_of,
    length,
    orthonormal,
    unit,
)
from ...motion.signals import arc_length, ease, interpolate, smooth, spells
from ...plan import MotionPlan
from ...planning.rails import LOOKS, Rail, find_rails
from ...request import Footprint, Rails
from ...terrain.surface import Surface
from ...terrain.terrain import Terrain

_TURNS_OUT = np.radians([42, 28, 14, 0])  # Of the fingers from the rail, as far as a wall allows.
_ELBOW = 1.45  # Leg lengths over the way.
_FOREARM = 0.35  # Leg lengths from it to the palm.
_EASY_WRIST = np.radians(45)  # By which it bends back.
_MOST_ROLL = np.radians(40)  # Of the hand round the rail.
_FROM_ENDS = 0.07  # Leg lengths at either end of a rail that the palm keeps off.
_AHEAD = 0.36  # Leg lengths along the rail by which the hand leads its shoulder, if it reaches.
_LEAST_LEAD = 0.1  # The same, under which the wrist would bend too far back.
_OFFSETS = np.linspace(-0.25, 0.55, 33)  # The leads that are tried.
_GRIPPED = 0.42  # Share of a climbing stride for which the hand stays where it is.
_PULLED = 0.5  # Leg lengths that the body may go meanwhile.
_CLIMBING = 0.25  # The sine of a rail's slope from which one pulls on it.
_STRAINED = 0.24  # Leg lengths beyond an arm's that a shoulder and a slight lean make up.
_SHORTEST_HOLD = 0.7  # s. For less, nobody bothers.
_HOP = 0.3  # s in which a hand leaves the rail for a marker beside it.
_ON_THE_RAIL = 0.1  # Leg lengths from it within which a marker is a grip on it.
_THIS_GRIP = 0.25  # Leg lengths within which a deleted marker stands for a grip.


@dataclass(frozen=True)
class _Track:
    """The palm's poses on a rail, at distances `along` it."""

    along: Floats
    palms: Floats
    rotations: Floats

    def at(self, along: Floats) -> tuple[Floats, Floats]:
        rotations = orthonormal(interpolate(along, self.along, self.rotations))
        return interpolate(along, self.along, self.palms), rotations


def hold_rails(
    plan: MotionPlan,
    body: Clip,
    terrain: Terrain,
    wanted: Rails,
    free: Sequence[int],
    marks: Sequence[Footprint],
) -> list[Contact]:
    """`body` is the guide with its goals granted. Only the hands on the `free` sides are used."""
    size, travel = plan.size, arc_length(plan.root)
    stations = np.arange(0, travel[-1], LOOKS * size)
    if len(stations) < 2 or not (sides := [s for s in free if wanted.side in (None, s)]):
        return []
    looks, contacts = interpolate(stations, travel, plan.root), list[Contact]()
    headings = heading_of(np.gradient(smooth(looks, 0.3 / LOOKS), axis=0))
    wanted = replace(wanted, side=sides[0] if len(sides) == 1 else None)
    for rail in find_rails(terrain, looks, headings, size, wanted):
        hand = hand_of(plan.character, rail.side)
        track = _track(hand, rail, terrain, looks[rail.looks, 2])
        # Beyond either end, the rail is taken to run on.
        beside = np.interp(travel, stations[rail.looks], track.along)
        beside += travel - travel.clip(*stations[rail.looks][[0, -1]])
        along, strain = _within_reach(plan, body, hand, track, beside)
        holds = ((strain - 1) * arm_length(body, hand.arm) < _STRAINED * size) & (plan.acting == 0)
        holds &= (along - beside > _LEAST_LEAD * size) & (along - beside < _OFFSETS[-1] * size)
        # A body that has turned away from the way, as it does at a stop, lets go.
        holds &= np.cos(plan.heading - np.interp(travel, stations, np.unwrap(headings))) > 0.6
        for first, stop in spells(holds).tolist():
            if stop - first > _SHORTEST_HOLD * tempo_of(size) * body.fps:
                own = [mark for mark in marks if mark.side == rail.side]
                contacts += _grips(plan, rail.side, track, along, slice(first, stop), own)
    return contacts


def _track(hand: Hand, rail: Rail, terrain: Terrain, ground: Floats) -> _Track:
    along = np.append(0, np.cumsum(length(np.diff(rail.points, axis=0))))
    onward = unit(np.gradient(smooth(rail.points, 1.5), axis=0))
    flat = basis(cross(onward, UP), onward)
    # Where the forearm comes down to a rail that climbs, the hand rolls over it to spare the wrist.
    over = (rail.points[:, 2] - ground) / hand.size + _AHEAD * onward[:, 2]
    bend = np.arcsin(np.clip((_ELBOW - over) / _FOREARM, 0, 1)) + np.arcsin(onward[:, 2])
    roll = np.clip(1.5 * (np.median(bend) - _EASY_WRIST), 0, _MOST_ROLL)
    flat = about((2 * rail.side - 1) * roll * onward) @ flat
    trials: list[tuple[float, int, _Track]] = []
    for angle in _TURNS_OUT:
        rotations = flat @ about_z((1 - 2 * rail.side) * angle)
        palms = hand.rested(terrain, rail.points, rotations)
        palms[:, 2] = np.maximum(palms[:, 2], smooth(palms[:, 2], 1.0))
        blocked = hand.is_obstructed(terrain, palms, rotations).mean()
        trials.append((max(blocked, 0.1), len(trials), _Track(along, palms, rotations)))
    return min(trials)[2]


def _within_reach(
    plan: MotionPlan, body: Clip, hand: Hand, track: _Track, beside: Floats
) -> tuple[Floats, Floats]:
    """Where the hand likes to be on each frame, and the share of its arm that this takes."""
    ends = track.along[0] + _FROM_ENDS * plan.size, track.along[-1] - _FROM_ENDS * plan.size
    wrists, arm = hand.wrist(track.palms, track.rotations), arm_length(body, hand.arm)
    shoulder = smooth(body.positions[:, hand.arm.upper], 0.2 * body.fps)

    def strain(along: Floats) -> Floats:
        at = interpolate(along.ravel(), track.along, wrists).reshape(*along.shape, 3)
        return length(at - shoulder) / arm

    tried = (beside + plan.size * _OFFSETS[:, None]).clip(*ends)
    # A climber's hand is at its furthest as it takes hold, so there it leaves room for that.
    misfit = ((strain(tried) - EASY_REACH + 0.06).clip(0) / 0.04) ** 2
    misfit += ((_OFFSETS[:, None] - _AHEAD) / 0.12) ** 2
    weights = np.exp(misfit.min(0) - misfit)
    lead = smooth(_OFFSETS @ weights / weights.sum(0), 0.3 * body.fps).clip(1.5 * _LEAST_LEAD)
    along = smooth((beside + plan.size * lead).clip(*ends), 0.1 * body.fps)
    return along, strain(along)


def _grips(
    plan: MotionPlan,
    side: int,
    track: _Track,
    along: Floats,
    frames: slice,
    marks: Sequence[Footprint],
) -> Iterator[Contact]:
    """A hand reaches on with the opposite foot, and takes hold as that lands."""
    fps, size, clock = plan.guide.fps, plan.size, np.arange(len(along)) / plan.guide.fps
    start, end, gap = *clock[frames][[0, -1]], _SHORTEST_HOLD * tempo_of(size)
    steps = [step.lands for step in plan.footsteps if step.side != side]
    lands = np.array([start, *(when for when in steps if start + gap < when < end - gap), end])
    slopes = np.interp(
        np.interp(lands, clock, along), track.along, np.gradient(track.palms[:, 2], track.along)
    )
    # With no step for so long, one is being carried, and the rail goes along.
    spans = np.diff(lands, append=end)
    stays = _GRIPPED * spans * (slopes > _CLIMBING) * (spans < 4 * gap)
    # A body that is not yet climbing would leave the hand behind.
    stays *= (
        np.interp(lands + stays, clock, along) - np.interp(lands, clock, along) < _PULLED * size
    )
    places = np.interp(lands + stays / 2, clock, along)
    shifts, names, is_off = np.zeros(len(lands)), [""] * len(lands), np.zeros(len(lands), bool)
    for mark in marks:
        away = length(track.at(places[:-1])[0] - mark.position) / size
        grip, on_rail = int(away.argmin()), length(track.palms - mark.position) / size
        if mark.deleted:
            is_off[grip] |= away[grip] < _THIS_GRIP and not names[grip]
        elif on_rail.min() < _ON_THE_RAIL and away[grip] < 1 and not names[grip]:
            fine = track.along[on_rail.argmin()] + np.linspace(-2, 2, 81) * LOOKS * size
            best = fine[length(track.at(fine)[0] - mark.position).argmin()]
            shifts[grip], names[grip], is_off[grip] = best - places[grip], mark.name, False
            lands[grip] += np.clip(mark.nudge, -gap / 3, gap / 3)
        elif away[grip] < _AHEAD:
            is_off[grip] = not names[grip]
    for grip in np.flatnonzero(~is_off[:-1]).tolist():
        span, stay = lands[grip : grip + 2], stays[grip]
        times = np.arange(int((span[0] - gap) * fps), (span[1] + gap) * fps) / fps
        share = (times - span[0] - stay) / (np.ptp(span) - stay)
        # The hand keeps the body's own pace, on a clock that stops for each grip.
        eased = ease(share) if stay else share
        marks_ = span + stays[grip : grip + 2] / 2
        moved = np.interp(marks_[0] + eased * np.ptp(marks_), clock, along)
        moved += shifts[grip] + ease(share) * (shifts[grip + 1] - shifts[grip])
        palms, rotations = track.at(moved)
        at = int(np.abs(times - span[0]).argmin())
        turns = rotations @ rotations[at].T
        glide = Surface(times, turns, palms - turns @ palms[at])
        lifts = span[0] + max(stay, np.ptp(span) - 2 * _HOP) if is_off[grip + 1] else span[1]
        contact = Contact.posed(Effector.LEFT_PALM + side, palms[at], rotations[at], span[0], lifts)
        yield replace(contact, surface=glide, pin=names[grip])
