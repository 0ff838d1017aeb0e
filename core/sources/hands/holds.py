"""A hand goes to a thing and stays on it, also as that moves."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, floor

import numpy as np

from ...arrays import Floats, Indices
from ...contacts.contact import Contact, Effector
from ...errors import SurefootError
from ...kinematics.arm import FULL_REACH, arm_length, lean_to_reach
from ...kinematics.hand import Hand, hand_of
from ...motion.character import SIDES
from ...motion.clip import Clip
from ...motion.rotations import UP, about_z, basis, cross, dot, forward_of, length, right_of, unit
from ...motion.signals import spells
from ...plan import MotionPlan
from ...request import Hold, Request
from ...terrain.terrain import Terrain

_EASY = np.array([0.05, 0.5, -0.7])  # Arm lengths from the shoulder: outward, ahead and up.
_SEEDS = np.reshape(np.meshgrid(*[np.linspace(-0.6, 0.6, 5)] * 3), (3, -1)).T  # The same, round it.
_TURNS = np.radians([0, 30, -30, 60, -60, 90, -90])  # Of the hand on its place, the best first.
_ON_EDGE = 0.35  # The cost of a place on an edge, in arm lengths from the easiest one.
_UPRIGHT = 0.4  # The same, of one on an upright face.
_PLACES_TRIED = 12  # The easiest ones, on which the whole hand is then laid.
_IN_REACH = 1.3  # Arm lengths within which a thing is held unasked, with a little lean.
_SHORTEST = 0.3  # s


def hold(
    plan: MotionPlan,
    body: Clip,
    terrain: Terrain,
    request: Request,
    wish: Hold,
    free: Sequence[int],
) -> Contact:
    """`body` is the guide with its goals granted. The nearer of the `free` hands is used."""
    clock, own = np.arange(len(body)) / body.fps, terrain.of_objects(wish.parts)
    seen = body if wish.surface is None else wish.surface.clip_from_world(body, clock)
    corners = own.vertices[own.triangles.ravel()] if wish.parts else wish.position[None]
    arms = [hand_of(plan.character, side).arm for side in free]
    shoulders = seen.positions[:, [arm.upper for arm in arms]]
    away = length(shoulders.clip(corners.min(0), corners.max(0)) - shoulders)
    away /= [arm_length(body, arm)[0] for arm in arms]
    near = max(spells(away.min(1) < _IN_REACH).tolist(), key=np.ptp, default=None)
    if wish.span is None and (near is None or np.ptp(near) < _SHORTEST * body.fps):
        raise _out_of_reach(wish, request, None, clock, near, "never comes within reach")
    start, end = wish.span or clock[[near[0], near[1] - 1]]  # type: ignore[index]
    if not len(frames := np.flatnonzero((clock >= start - 1e-6) & (clock <= end + 1e-6))):
        last = request.first_frame + floor(clock[-1] * request.fps)
        raise SurefootError(
            f'"{wish.name}" is to be held outside the shot, which has frames '
            f"{request.first_frame}-{last}. Hold it in those, or make a stop's wait longer."
        )
    # Between equals, it is the right hand.
    side = free[int((away[frames].mean(0) - 0.01 * np.array(free)).argmin())]
    hand, some = hand_of(plan.character, side), frames[:: 1 + len(frames) // 30]
    palm, rotation = _place(plan, seen, terrain, own, wish, hand, side, some)
    contact = Contact.posed(Effector.LEFT_PALM + side, palm, rotation, start, end)
    contact = replace(contact, surface=wish.surface)
    lacks = shortfall(plan, body, contact)
    if wish.span is None and len(reached := spells(lacks <= 0)):
        first, stop = max(reached.tolist(), key=np.ptp)
        return replace(contact, lands=clock[frames[first]], lifts=clock[frames[stop - 1]])
    if lacks.max() > 0:
        fault = f"is {lacks.max():.2f} m out of the {SIDES[side]} hand's reach"
        raise _out_of_reach(wish, request, frames[lacks.argmax()], clock, near, fault)
    return contact


def shortfall(plan: MotionPlan, body: Clip, contact: Contact) -> Floats:
    """On each of a palm's frames, how far out of reach it is, for all that the trunk can lean."""
    clock, hand = np.arange(len(body)) / body.fps, hand_of(plan.character, contact.side)
    frames = np.flatnonzero((clock >= contact.lands - 1e-6) & (clock <= contact.lifts + 1e-6))
    wrist, leant = hand.wrist(*contact.at(clock[frames])), body[frames]
    wishes = [(hand.arm, wrist, np.ones(len(frames)))]
    lean_to_reach(plan.character, leant, plan.heading[frames], wishes)
    away = length(wrist - leant.positions[:, hand.arm.upper])
    return away - FULL_REACH * arm_length(leant, hand.arm)


def facing_away(normal: Floats, onward: Floats) -> Floats:
    """The rotation of a palm on a surface. Its fingers point `onward`, or up if that is a wall."""
    onward = unit(onward * [1, 1, 0]) + 2 * (1 - np.abs(normal[..., 2:])) * UP
    onward -= dot(onward, normal)[..., None] * normal
    return basis(cross(onward, normal), onward)


def _place(
    plan: MotionPlan,
    seen: Clip,
    terrain: Terrain,
    own: Terrain,
    wish: Hold,
    hand: Hand,
    side: int,
    frames: Indices,
) -> tuple[Floats, Floats]:
    """The pose on the thing, in its own frame, that is easiest over some frames."""
    shoulders, arm = seen.positions[frames, hand.arm.upper], arm_length(seen, hand.arm)[0]
    if not wish.parts:
        return wish.position, facing_away(wish.normal, wish.position - shoulders.mean(0))
    axes = np.array(
        [(2 * side - 1) * right_of(plan.heading[frames]), forward_of(plan.heading[frames])]
    )
    if wish.surface:
        axes = np.einsum("fij,afi->afj", wish.surface.at(frames / seen.fps)[0], axes)
    easy = shoulders.mean(0) + arm * (_EASY[:2] @ axes.mean(1) + _EASY[2] * UP)
    corners = own.vertices[own.triangles.ravel()]
    low, high = corners.min(0), corners.max(0)
    # A small thing is taken by its middle.
    over = np.where(high - low < arm / 2, (low + high) / 2, easy.clip(low, high))
    over[2] = high[2] + arm / 8
    seeds = np.vstack([over, easy + arm * _SEEDS, over + arm * _SEEDS / 2])
    points, faces = own.closest(seeds)
    normals = unit(seeds - points)
    on_edge = np.abs(dot(normals, own.normals(faces))) < 0.95
    normals[on_edge & (normals[:, 2] > 0.6)] = UP
    strain = length(points[:, None] - shoulders).max(1) / arm
    cost = length(points - easy) / arm + 3 * (strain - 1).clip(0) + _ON_EDGE * on_edge
    cost += _UPRIGHT * (1 - normals[:, 2])
    hidden = dot(normals, unit(shoulders.mean(0) - points)) < 0
    near, trials = terrain.near(points, 2 * arm), list[tuple[float, int, Floats, Floats]]()
    for at in np.lexsort([cost, hidden])[:_PLACES_TRIED]:
        rotations = facing_away(normals[at], points[at] - shoulders.mean(0)) @ about_z(_TURNS)
        palms = hand.rested(own, np.tile(points[at], (len(_TURNS), 1)), rotations, normals[at])
        costs = cost[at] + np.abs(_TURNS) / 4 + hand.is_obstructed(near, palms, rotations)
        trials += [(each, len(trials) + i, palms[i], rotations[i]) for i, each in enumerate(costs)]
    return min(trials)[2:]


def _out_of_reach(
    wish: Hold, request: Request, at: int | None, clock: Floats, near: list[int] | None, fault: str
) -> SurefootError:
    frames = request.first_frame + clock * request.fps
    when = "" if at is None else f" on frame {round(frames[at])}"
    cure = "Add a stop beside it"
    if near and at is not None and not near[0] <= at < near[1]:
        cure = f"Hold it within frames {ceil(frames[near[0]])}-{floor(frames[near[1] - 1])}"
    return SurefootError(f'"{wish.name}" {fault}{when}. {cure}, or move it nearer.')
