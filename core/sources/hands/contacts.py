"""Add to any plan the contacts of its hands."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...contacts.contact import Contact, Effector
from ...errors import SurefootError, place
from ...goals.fingers import CloseFingers
from ...kinematics.arm import arm_length, arm_sides
from ...kinematics.flesh import flesh_of
from ...kinematics.hand import hand_of
from ...motion.character import SIDES
from ...motion.clip import Clip
from ...motion.rotations import length
from ...motion.signals import spells
from ...plan import MotionPlan
from ...request import Footprint, Hold, Request
from ...terrain.terrain import Terrain
from .holds import hold, shortfall
from .rails import hold_rails

_BETWEEN = 0.35  # s that a hand needs from one thing to another.
_DELETED = 0.15  # Leg lengths from a deleted marker within which no contact is made.
_IN_PLACE_OF = 0.7  # Leg lengths within which a marker takes the place of a contact.
_TOUCH = 0.6  # s for which a marker that stands alone is held.


def with_hands(plan: MotionPlan, terrain: Terrain, request: Request) -> MotionPlan:
    contacts, notes = [each for each in plan.contacts if each.is_palm], []
    if not (contacts or request.rails or request.holds or request.handprints):
        return plan
    terrain, surfaces = terrain.near(plan.root, 3 * plan.size), plan.surfaces
    if request.rails or request.holds or request.handprints:
        body = plan.granted(terrain)
    for wish in request.holds:
        new = hold(plan, body, terrain, request, wish, _sides_for(plan, wish, contacts))
        contacts = [*_outside(contacts, [new]), new]
        surfaces += tuple(each for each in wish.moving if each not in surfaces)
    if request.rails:
        free = _empty_handed(plan)
        grips = hold_rails(plan, body, terrain, request.rails, free, request.handprints)
        contacts += _outside(grips, contacts)
        if not grips and not request.handprints:
            notes.append(_no_rail(request, free))
    taken = {each.pin for each in contacts}
    for mark in sorted(request.handprints, key=lambda mark: mark.deleted):
        if mark.side not in arm_sides(plan.character) or (mark.name in taken and not mark.deleted):
            continue
        contacts = _marked(plan, body, terrain, contacts, mark)
    others = [each for each in plan.contacts if not each.is_palm]
    return replace(
        plan,
        contacts=tuple(sorted([*others, *contacts], key=lambda each: each.lands)),
        goals=(*plan.goals, CloseFingers()),
        surfaces=surfaces,
        notes=(*plan.notes, *notes),
    )


def _empty_handed(plan: MotionPlan) -> list[int]:
    character, flesh = plan.character, flesh_of(plan.character)
    return [
        side
        for arm, side in zip(character.arms, arm_sides(character), strict=True)
        if not np.isin(flesh.joints[flesh.carried], character.subtree(arm.hand)).any()
    ]


def _sides_for(plan: MotionPlan, wish: Hold, contacts: Sequence[Contact]) -> list[int]:
    """A hand that is empty, and holds nothing else then, is preferred."""
    sides = [side for side in arm_sides(plan.character) if wish.side in (None, side)]
    if not sides:
        which = "" if wish.side is None else f"{SIDES[wish.side]} "
        raise SurefootError(
            f'"{plan.character.name}" has no {which}arm to hold "{wish.name}" with. '
            "Name its bones in the bone mapping."
        )
    start, end = wish.span or (-np.inf, np.inf)
    busy = {each.side for each in contacts if each.lands < end and each.lifts > start}
    idle = [side for side in sides if side not in busy] or sides
    return [side for side in idle if side in _empty_handed(plan)] or idle


def _outside(contacts: Sequence[Contact], others: Sequence[Contact]) -> list[Contact]:
    """What is left of some contacts, before and after the others of the same hand."""
    for other in others:
        left = []
        for each in contacts:
            spans = [(-np.inf, other.lands - _BETWEEN), (other.lifts + _BETWEEN, np.inf)]
            for start, end in spans if each.effector == other.effector else [(-np.inf, np.inf)]:
                lands, lifts = max(each.lands, start), min(each.lifts, end)
                left += [replace(each, lands=lands, lifts=lifts)] * bool(
                    lifts - lands > _BETWEEN / 2
                )
        contacts = left
    return list(contacts)


def _no_rail(request: Request, free: Sequence[int]) -> str:
    assert request.rails
    side, name = request.rails.side, request.rails.name
    if not [each for each in free if side in (None, each)]:
        return "No rail is held: the character has no empty hand for it."
    where = "" if side is None else f" on the {SIDES[side]}"
    if name:
        return f'"{name}" is not held: it does not run within reach{where} of the route.'
    return f"No rail is held: none is within reach{where} on the route's stairs and ramps."


def _marked(
    plan: MotionPlan, body: Clip, terrain: Terrain, contacts: list[Contact], mark: Footprint
) -> list[Contact]:
    """With a marker obeyed. It shows where its contact is as the hand lands."""
    own = [each for each in contacts if each.side == mark.side and not each.pin]
    away = [length(each.at(np.array([each.lands]))[0][0] - mark.position) for each in own]
    is_near = min(away, default=np.inf) < (_DELETED if mark.deleted else _IN_PLACE_OF) * plan.size
    old = own[int(np.argmin(away))] if is_near else None
    if mark.deleted:
        return [each for each in contacts if each is not old]
    hand, clock = hand_of(plan.character, mark.side), np.arange(len(body)) / body.fps
    new = Contact(Effector.LEFT_PALM + mark.side, mark.position, mark.heading, 0, 0, mark.normal)
    palm, rotation = mark.position[None], new.rotation[None]
    if old and (old.surface is None or old.surface.parts):
        span, surface = (old.lands, old.lifts), old.surface
        if surface:
            turns, _ = surface.at(np.array([old.lands]))
            palm, rotation = (
                surface.from_world(palm[None], np.array([old.lands]))[0],
                turns[0].T @ rotation,
            )
    else:
        # The hand is on it while the shoulder comes up to it.
        distance = length(body.positions[:, hand.arm.upper] - mark.position)
        near = distance < max(arm_length(body, hand.arm)[0], 1.02 * distance.min())
        first, stop = next(each for each in spells(near) if each[1] > distance.argmin())
        old, surface = None, None
        span = clock[first], min(clock[stop - 1], clock[first] + _TOUCH)
    palm = hand.rested(terrain, palm, rotation, rotation[0, :, 2])
    lands = min(span[0] + mark.nudge, span[1] - 2 / body.fps)
    new = Contact.posed(new.effector, palm[0], rotation[0], lands, span[1])
    new = replace(new, surface=surface, pin=mark.name)
    if shortfall(plan, body, new).max(initial=0) > 0:
        raise SurefootError(
            f'The hand marker "{mark.name}" at {place(mark.position)} is out of this hand\'s reach '
            "from the route. Move it, or unpin it."
        )
    return [*_outside([each for each in contacts if each is not old], [new]), new]
