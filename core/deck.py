"""A shot that takes place on one moving thing, such as a ship, is made in that thing's frame."""

from dataclasses import replace

import numpy as np

from .arrays import Floats
from .contacts.contact import Effector
from .goals.balance import Balance
from .goals.look_at import LookAt
from .motion.character import Character
from .pipeline import Source
from .plan import Goal, MotionPlan
from .request import Clips, Request
from .revisions.locks import Locks
from .sources.carrying import turned
from .terrain.ground import bearer_of
from .terrain.scene import Scene
from .terrain.surface import Surface
from .terrain.terrain import Terrain


def deck_under(scene: Scene, places: Floats, reach: float) -> Surface | None:
    """The mover under the first of `places`, if none of them is on ground that stands still.

    Each may be sunk by `reach`. A thing that jumps is a conveyor's, and no deck.
    """
    if not scene.movers:
        return None
    bearers = [bearer_of(scene, place, 0.0, reach) for place in places]
    is_ashore = np.isfinite(scene.still.height(places, places[:, 2] + reach))
    is_ashore &= [bearer is None for bearer in bearers]
    deck = bearers[0]
    return deck if deck and deck.flow is deck and not is_ashore.any() else None


def locks_aboard(locks: Locks, deck: Surface) -> Locks:
    """A record's contacts and footholds are in the deck's frame already."""
    clock, back, record = np.arange(len(locks.clip)) / locks.clip.fps, deck.undone, locks.record
    record = replace(
        record, root=back.track(record.root, clock), heading=turned(record.heading, back, clock)
    )
    return replace(locks, clip=deck.clip_from_world(locks.clip, clock), record=record)


def aboard(request: Request, deck: Surface) -> Request:
    """What moves in the request, as it is seen from the deck."""

    def seen(goal: Goal) -> Goal:
        if not isinstance(goal, LookAt):
            return goal
        points = np.array([np.interp(deck.times, goal.times, axis) for axis in goal.points.T]).T
        return replace(goal, times=deck.times, points=deck.undone.track(points, deck.times))

    def held(surface: Surface | None) -> Surface | None:
        relative = deck.undone @ (surface or Surface.still())
        return relative if relative.moves else None

    holds = tuple(
        replace(
            each, surface=held(each.surface), moving=tuple(filter(None, map(held, each.moving)))
        )
        for each in request.holds
    )
    goals = (*map(seen, request.goals), Balance(deck))
    return replace(request, holds=holds, goals=goals)


def staying_aboard(
    source: Source,
    deck: Surface | None,
    until: float,
    character: Character,
    clips: Clips,
    terrain: Terrain,
    request: Request,
) -> MotionPlan:
    """The source's plan. If it would end on something that goes on without it, its last stop lasts
    `until` that second."""
    plan = source(character, clips, terrain, request)
    end = (len(plan.guide) - 1) / plan.guide.fps
    seats = [c for c in plan.contacts if c.effector == Effector.SEAT and c.lifts >= end]
    ground = deck or [*plan.footsteps, *seats][-1].surface
    later = np.arange(end, until, 1 / request.fps)
    if not (ground and ground.parts and len(later) > 1):
        return plan
    if not Surface(later, *ground.at(later)).moves:
        return plan
    if request.stops and not (last := request.stops[-1]).play:
        wait = (request.wait if last.wait is None else last.wait) + until - end + 0.5 / request.fps
        stops = (*request.stops[:-1], replace(last, wait=wait))
        return source(character, clips, terrain, replace(request, stops=stops))
    note = (
        f'"{terrain.names[ground.parts[0]]}" moves on after the result ends. To keep the character '
        "on board, end at a stop, or parent it to that."
    )
    return replace(plan, notes=(*plan.notes, note))
