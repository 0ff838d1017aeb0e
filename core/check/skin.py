"""Any of the body, or of what it carries, inside the scene."""

import numpy as np

from ..contacts.contact import Effector
from ..kinematics.flesh import Flesh
from ..motion.character import ADULT_LEG, Character
from ..performance import Performance
from ..report import Problem
from ..terrain.scene import Scene

_BRUSH = 0.01 / ADULT_LEG  # Leg lengths by which skin may enter a thing, as clothes would give.
_CUSHION = 0.03 / ADULT_LEG  # The same, while a seat bears the body.
_NEAR_A_SEAT = 0.7  # s before and after that.
_RATE = 30  # Looks a second at most. No limb passes right through a thing in less.
_ONE_PASSAGE = 2.0  # s


def check_skin(
    character: Character, performance: Performance, scene: Scene, size: float, lenience: float
) -> list[Problem]:
    """The deepest moment of each passage of a part through an object."""
    every = max(round(performance.clip.fps / _RATE), 1)
    clip, flesh = performance.clip[::every], Flesh.of(character, size)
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
        hits = sorted(zip(*flesh.inside(seen, terrain, allowed), strict=True))
        for frame, patch, triangle, depth in hits:
            pair = flesh.names[patch], terrain.name_of(triangle)
            if times[frame] - times[began.setdefault(pair, frame)] > _ONE_PASSAGE:
                began[pair] = frame
            key = *pair, began[pair]
            worst[key] = max(worst.get(key, (0.0, 0)), (depth, int(frame) * every))
    return [
        Problem(frame, f'{part} passes through "{name}", by {1000 * depth:.0f} mm or more')
        for (part, name, _), (depth, frame) in worst.items()
    ]
