"""Objects whose scale is animated. Each is taken at its usual size, and moves rigidly so."""

from collections.abc import Sequence

import bpy
import numpy as np

from ..core.arrays import Floats
from ..core.rigging.matrices import compose, invert, rotation_of
from ..core.terrain.resized import Resized
from ..core.terrain.terrain import Terrain
from .ground import Scenery
from .meshes import read_shown
from .scene import playing

_EVEN = 1e-4  # Share by which a size may change.


def changes_size(worlds: Floats) -> bool:
    """Whether an object's matrices (n, 4, 4) differ by more than a rigid motion."""
    squares = worlds[:, :3, :3].swapaxes(1, 2) @ worlds[:, :3, :3]
    return bool(np.ptp(squares, 0).max() > _EVEN * squares.max())


def read_resized(
    scenery: Scenery, parts: Sequence[int], frames: Floats, times: Floats, worlds: Floats
) -> tuple[Resized, Floats]:
    """The `parts` that one thing carries, whose matrices on `frames` are `worlds`; and their rigid
    motions from where they are as the shot opens."""
    objects = [scenery.objects[part] for part in parts]
    sizes = np.linalg.norm(worlds[:, :3, :3], axis=1)
    # After its last key it keeps its size, for the rest of the scene.
    shown = np.arange(max(bpy.context.scene.frame_end - int(frames[0]), 1)).clip(
        max=len(frames) - 1
    )
    taken = int(shown[np.abs(sizes[shown] - np.median(sizes[shown], 0)).sum(1).argmin()])
    largest = int(sizes.prod(1).argmax())
    # What is flat has no axes of its own to turn by.
    is_flat = sizes.min(1) <= _EVEN * sizes.max()
    with np.errstate(all="ignore"):
        poses = compose(
            rotation_of(worlds[np.where(is_flat, largest, range(len(frames)))]), worlds[:, :3, 3]
        )
        stretches = np.nan_to_num(poses[0] @ invert(poses) @ worlds @ invert(worlds[largest]))
        motions = np.nan_to_num(poses @ invert(poses[0]))
    with playing(objects) as at:
        depsgraph = at(frames[largest])
        meshes = [read_shown(obj, depsgraph, with_triangles=True) for obj in objects]
    names = scenery.terrain.names
    pieces = [
        Terrain(vertices, triangles, np.full(len(triangles), part), names)
        for part, (vertices, triangles) in zip(parts, meshes, strict=True)
    ]
    return Resized(pieces[0].joined(*pieces[1:]), times, stretches, taken), motions


def at_usual_sizes(terrain: Terrain, things: Sequence[Resized]) -> Terrain:
    parts = np.concatenate([each.shape.owners for each in things])
    rest = terrain.part(np.flatnonzero(~np.isin(terrain.owners, parts)))
    return rest.joined(*(each.at(each.taken) for each in things))
