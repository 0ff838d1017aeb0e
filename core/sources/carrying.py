"""Carry what was made on a stage into the world, as that stage moves."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Contact
from ..goals.balance import Balance
from ..motion.rotations import forward_of, heading_of, orthonormal, rotate, wrapped
from ..motion.signals import ease, smooth
from ..performance import Performance
from ..plan import MotionPlan
from ..planning.transit.trip import Mount
from ..terrain.scene import Scene
from ..terrain.surface import Surface
from .seat_rides import seat_rides, with_rides

Performed = TypeVar("Performed", bound=Performance)

_TRANSFER = 0.22  # s over which the body takes up the speed of what it steps onto.


def off_the_stage(
    plan: MotionPlan, mounts: Sequence[Mount], lands: Floats, scene: Scene
) -> MotionPlan:
    """A plan in the world, from one on a stage that is on each of `mounts` from when it `lands`."""
    if not any(mount.bearer or mount.perch for mount in mounts):
        return replace(plan, surfaces=(*scene.surfaces, *plan.surfaces))
    rides = seat_rides(plan, mounts, lands)
    mounts, lands = with_rides(mounts, lands, rides)
    changes = [next(own) for _, own in groupby(range(len(lands)), lambda at: id(mounts[at]))]
    clock = np.arange(len(plan.guide)) / plan.guide.fps
    since = np.abs(clock[:, None] - lands[changes[1:]]).min(1, initial=np.inf)
    near = ease(2 - since / (2 * _TRANSFER))
    carrier = _carrier([mounts[at].motion for at in changes], lands[changes], clock, near)
    # Goals know nothing of being carried, so they are granted first.
    # A step on or off makes up for its own change of speed.
    plan = replace(plan, goals=(*plan.goals, Balance(carrier, 1 - near)))
    plan = replace(plan, guide=plan.granted(scene.still), goals=())

    def mount_at(time: float) -> Mount:
        return mounts[max(int(lands.searchsorted(time + 1e-6)) - 1, 0)]

    held = [(each, mount_at(each.lands)) for each in plan.contacts]
    for ride in rides:
        held, plan = ride.contacts(held, scene, plan.size), ride.with_feet_hanging(plan)
    contacts = tuple(sorted((_carried_contact(*each) for each in held), key=lambda c: c.lands))
    chairs = (_in_the_world(each, mount_at(each.times[0])) for each in plan.surfaces)
    plan = _carried_plan(plan, carrier)
    return replace(plan, contacts=contacts, surfaces=(*scene.surfaces, *chairs))


def _carrier(motions: Sequence[Surface], times: Floats, clock: Floats, near: Floats) -> Surface:
    """The motion of a body that changes to each of `motions` at its own of `times`.

    It is rounded off on the frames that are `near` a change.
    """
    turns, shifts = motions[0].at(clock)
    for motion, time in zip(motions[1:], times[1:], strict=True):
        turns[clock >= time], shifts[clock >= time] = motion.at(clock[clock >= time])
    turns, shifts = (
        each + ((smooth(each, _TRANSFER / (clock[1] - clock[0])) - each).T * near).T
        for each in (turns, shifts)
    )
    return Surface(clock, orthonormal(turns), shifts)


def _carried_plan(plan: MotionPlan, carrier: Surface) -> MotionPlan:
    """All but its contacts, which go with their own surfaces, and its goals."""
    clock = np.arange(len(plan.guide)) / plan.guide.fps
    feet = tuple(
        replace(f, ankle=carrier.track(f.ankle, clock), heading=turned(f.heading, carrier, clock))
        for f in plan.feet
    )
    return replace(
        plan,
        guide=carrier.clip_to_world(plan.guide, clock),
        root=carrier.track(plan.root, clock),
        heading=turned(plan.heading, carrier, clock),
        feet=feet,
    )


def _in_the_world(surface: Surface, mount: Mount) -> Surface:
    return replace(mount.placed @ surface @ mount.placed.undone, parts=surface.parts)


def _carried_contact(contact: Contact, mount: Mount) -> Contact:
    own, placed = contact.surface and _in_the_world(contact.surface, mount), mount.placed
    onward = mount.bearer and mount.bearer.flow.since(mount.time)
    return replace(
        contact,
        position=placed.put(contact.position),
        heading=float(turned(np.array([contact.heading]), placed, placed.times)[0]),
        normal=placed.rotations[0] @ contact.normal,
        surface=onward @ own if onward and own else onward or own,
    )


def carried_performance(performance: Performed, deck: Surface) -> Performed:
    """Its contacts stay in the deck's frame, which is the world's as the shot opens."""
    clock = np.arange(len(performance.clip)) / performance.clip.fps
    return replace(
        performance,
        clip=deck.clip_to_world(performance.clip, clock),
        root=deck.track(performance.root, clock),
        heading=turned(performance.heading, deck, clock),
    )


def turned(headings: Floats, carrier: Surface, clock: Floats) -> Floats:
    now = heading_of(rotate(carrier.at(clock)[0], forward_of(headings)))
    return headings + np.unwrap(wrapped(now - headings))
