"""Any of the body, or of what it carries, inside the scene."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Indices
from ..contacts.contact import Effector
from ..kinematics.flesh import Flesh, Part, flesh_of
from ..motion.character import ADULT_LEG, Character
from ..motion.clip import Clip
from ..motion.rotations import length
from ..performance import Performance
from ..report import Problem
from ..terrain.scene import Scene
from ..terrain.terrain import Terrain
from ..terrain.walls import steep

_BRUSH = 0.01 / ADULT_LEG  # Leg lengths by which skin may enter a thing, as clothes would give.
_CUSHION = 0.03 / ADULT_LEG  # The same, while a seat bears the body.
_NEAR_A_SEAT = 0.7  # s before and after that.
_RATE = 30  # Looks a second at most. No limb passes right through a thing in less.
_ONE_PASSAGE = 2.0  # s within which one part in one object is listed once.
_NAMES = ("The body", "The head", "An arm", "A hand", "A leg", "A foot")


def check_skin(
    character: Character, performance: Performance, scene: Scene, size: float, lenience: float
) -> list[Problem]:
    """The deepest moment of each passage of a part through an object."""
    every = max(round(performance.clip.fps / _RATE), 1)
    clip, flesh = performance.clip[::every], flesh_of(character)
    times = np.arange(len(clip)) * every / clip.fps
    allowed = np.full(len(clip), _BRUSH * size * lenience)
    for contact in performance.contacts:
        if contact.effector == Effector.SEAT:
            seated = (times > contact.lands - _NEAR_A_SEAT) & (times < contact.lifts + _NEAR_A_SEAT)
            allowed[seated] = np.maximum(allowed[seated], _CUSHION * size)
    worst: dict[tuple[str, str, int], tuple[float, int]] = {}
    for terrain, surface in scene.pieces():
        seen = clip if surface is None else surface.clip_from_world(clip, times)
        began: dict[tuple[str, str], int] = {}
        hits = sorted(zip(*_inside(flesh, seen, terrain, allowed), strict=True))
        for frame, patch, triangle, depth in hits:
            part = "Something carried" if flesh.carried[patch] else _NAMES[flesh.parts[patch]]
            pair = part, terrain.name_of(triangle)
            if times[frame] - times[began.setdefault(pair, frame)] > _ONE_PASSAGE:
                began[pair] = frame
            key = *pair, began[pair]
            worst[key] = max(worst.get(key, (0.0, 0)), (depth, int(frame) * every))
    return [*_seats_that_leave(performance, scene, size)] + [
        Problem(frame, f'{part} passes through "{name}", by {1000 * depth:.0f} mm or more')
        for (part, name, _), (depth, frame) in worst.items()
    ]


def _seats_that_leave(performance: Performance, scene: Scene, size: float) -> Iterator[Problem]:
    fps, end = performance.clip.fps, len(performance.clip) / performance.clip.fps
    for seat in (each for each in performance.sittings if not each.surface):
        times = np.arange(seat.lands, min(seat.lifts, end), 1 / _RATE)
        for surface, piece in scene.movers.items() if len(times) else ():
            point = surface.frozen(seat.lands).undone.put(seat.position)
            away = length(surface.track(point, times) - seat.position) > _CUSHION * size
            if away.any() and len(piece.within(point[None], np.array([_CUSHION * size]))[0]):
                frame = int(times[away.argmax()] * fps)
                yield Problem(frame, f'"{piece.name_of(0)}" moves from under its sitter')


def _inside(
    flesh: Flesh, clip: Clip, terrain: Terrain, allowed: Floats
) -> tuple[Indices, Indices, Indices, Floats]:
    """Where a point is more than `allowed` (frames,) past a surface, from its patch's centre.

    Gives the frame, the patch, the triangle and the depth. Feet are meant to be on the ground,
    so they are tried only against what is steep.
    """
    centres, radii = flesh.centres(clip), (flesh.radii - allowed[:, None]).ravel()
    sphere, triangle, _ = terrain.within(centres.reshape(-1, 3), radii)
    is_foot = flesh.parts[sphere % len(flesh.radii)] == Part.FOOT
    met = np.unique(sphere[~is_foot | steep(terrain, triangle)])
    frame, patch = np.divmod(met, len(flesh.radii))
    if not len(met):
        return frame, patch, met, np.empty(0)
    count, points = flesh.coordinates.shape[1], flesh.points(clip, frame, patch).reshape(-1, 3)
    crossed = terrain.crossings(np.repeat(centres[frame, patch], count, 0), points)
    past = np.flatnonzero(crossed >= 0)
    # A point that is only just inside one face may be far behind another.
    depths = terrain.distances(points[past], crossed[past])
    point, _, nearer = terrain.within(points[past], depths)
    np.minimum.at(depths, point, nearer)
    row = past // count
    deep = depths > allowed[frame[row]]
    return frame[row[deep]], patch[row[deep]], crossed[past[deep]], depths[deep]
