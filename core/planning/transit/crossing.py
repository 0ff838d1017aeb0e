"""When each place on a way can be passed, as the scene's movers come and go."""

from collections.abc import Container, Mapping

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...arrays import Floats, Indices
from ...motion.rotations import UP, length
from ...terrain.scene import Scene
from ...terrain.surface import Surface
from ..bulk import Bulk
from .shuttles import LOOKS, SAME_POSE

RADIUS = 0.34  # Leg lengths round the body's axis that must be free: the arms, and a little.
_MARGIN = 0.4  # s. Nobody shaves past a door that is still moving, or jumps for a lift.
_IN_STEP = 0.1  # s. The same, for a door that one walks along with.


def obstructions(
    scene: Scene,
    places: Floats,
    floors: list[Surface | None],
    planned: Mapping[Surface, float],
    clock: Floats,
    bulk: Bulk,
    revolving: Container[Surface],
) -> Indices:
    """For each time and place on the ground, the mover that bars it, counted from 1; else 0.

    The way was `planned` with some movers as they are at their times. A place needs its own of
    `floors` to be there, and the rest to be so too, or well clear. One keeps closer to the wings of
    a `revolving` door.
    """
    radius, barred = RADIUS * bulk.size, np.zeros((len(clock), len(places)), int)
    heights = np.linspace(1.05 * radius, bulk.height - radius, 4)
    spheres = (places[:, None] + heights[:, None] * UP).reshape(-1, 3)
    for number, (surface, piece) in enumerate(scene.movers.items(), 1):
        box = scene.corners(surface)
        corners = surface.to_world(box[None], clock)
        is_away = np.ones(len(clock), bool)
        if surface in planned:
            strays = length(corners - surface.frozen(planned[surface]).put(box)).max(1)
            is_away = strays > SAME_POSE * bulk.size
        is_near = (corners.max(1) > spheres.min(0) - radius).all(1)
        is_near &= (corners.min(1) < spheres.max(0) + radius).all(1)
        # Each pose is tried once, however long it is held.
        looks = np.flatnonzero(is_away & is_near)
        poses = corners[looks].reshape(len(looks), 24).round(3)
        _, once, again = np.unique(poses, axis=0, return_index=True, return_inverse=True)
        local = surface.from_world(spheres[None], clock[looks[once]])
        pose, sphere = np.nonzero(((local > box[0] - radius) & (local < box[-1] + radius)).all(2))
        met = piece.within(local[pose, sphere], np.full(len(pose), radius))[0]
        hits = np.zeros((len(once), len(places)), bool)
        hits[pose[met], sphere[met] // len(heights)] = True
        own = np.zeros(barred.shape, bool)
        own[looks] = hits[again.ravel()]
        own[np.ix_(is_away, np.array([floor is surface for floor in floors], bool))] = True
        margin = _IN_STEP if surface in revolving else _MARGIN
        barred[maximum_filter1d(own, 2 * round(margin * LOOKS) + 1, 0)] = number
    return barred


def met_at(barred: Indices, times: Floats, delays: Floats) -> Indices:
    """What bars each place, (delays, places), for one who is there so much after `times`."""
    looks = np.rint((times + delays[:, None]) * LOOKS).astype(int).clip(0, len(barred) - 1)
    return barred[looks, np.arange(len(times))]
