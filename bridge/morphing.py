"""Objects that move within themselves: a rigged door, instanced steps, a cloth or a sea.

Each is cut into its islands. Those that keep their shape move like any object.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import bpy
import numpy as np
from bpy.types import NodeTree, Object

from ..core.rigging.islands import rigid_motions, strays
from ..core.rigging.matrices import invert, move
from ..core.rigging.surface import islands
from ..core.terrain.scene import Scene
from ..core.terrain.terrain import Terrain
from .meshes import read_shown
from .movers import Clock, in_metres, may_move, surfaces_of
from .rig.attachments import pointers
from .scene import frame_rate, playing

_SELF_MOVING = {"OCEAN", "WAVE", "CLOTH", "SOFT_BODY", "MESH_CACHE", "MESH_SEQUENCE_CACHE"}
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}
_PROBES = (
    0,
    0.03,
    0.07,
    0.13,
    0.23,
    0.37,
    0.61,
    1,
)  # Shares of the time: uneven, to miss no cycle.
_MOST_ISLANDS = 400  # That are followed one by one. More are leaves or debris.
_MOST_POINTS = 20_000_000  # Vertices over all frames, likewise.


def with_morphing(scene: Scene, objects: tuple[Object, ...], clock: Clock) -> Scene:
    """`objects` are those that the terrain's owners index."""
    is_timed = cache(_is_timed)
    for part, obj in enumerate(objects):
        if obj.type != "ARMATURE" and _may_morph(obj, is_timed):
            scene = _cut_up(scene, part, obj, clock)
    return scene


def _may_morph(obj: Object, is_timed: Callable[[NodeTree], bool]) -> bool:
    if obj.instance_collection and any(map(may_move, obj.instance_collection.all_objects)):
        return True
    keys = getattr(obj.data, "shape_keys", None)
    if not obj.modifiers:
        return bool(keys and keys.animation_data)
    targets = (getattr(user, name) for user, name in pointers(obj))
    return bool(
        (keys and keys.animation_data)
        or obj.animation_data
        or any(each.type in _SELF_MOVING for each in obj.modifiers)
        or any(each.type == "NODES" and is_timed(each.node_group) for each in obj.modifiers)
        or any(isinstance(each, Object) and may_move(each) for each in targets)
    )


def _is_timed(tree: NodeTree | None) -> bool:
    return tree is not None and (
        bool(tree.animation_data)
        or any(
            node.bl_idname in _TIMED_NODES or _is_timed(getattr(node, "node_tree", None))
            for node in tree.nodes
        )
    )


def _cut_up(scene: Scene, part: int, obj: Object, clock: Clock) -> Scene:
    frames = clock.first_frame + np.arange(clock.seconds * frame_rate(bpy.context.scene))
    with playing([obj]) as at:
        vertices, triangles = read_shown(obj, at(frames[0]), with_triangles=True)
        tracks, bodies = [], []
        for frame in frames[np.multiply(_PROBES, len(frames) - 1).astype(int)].tolist():
            depsgraph = at(frame)
            tracks.append(read_shown(obj, depsgraph)[0])
            bodies.append(in_metres(np.array(obj.evaluated_get(depsgraph).matrix_world)))
        if not len(triangles) or any(len(each) != len(vertices) for each in tracks):
            return replace(scene, unsteady=(*scene.unsteady, part))
        is_moved = strays(move(invert(np.array(bodies))[:, None], np.array(tracks)))
        if not is_moved.any():
            return scene
        numbers = np.unique(
            islands(vertices, triangles, np.zeros(len(vertices), int)), return_inverse=True
        )[1]
        bends = np.ones(len(vertices), bool)
        if numbers.max() < _MOST_ISLANDS and len(frames) * len(vertices) < _MOST_POINTS:
            bends = rigid_motions(np.array(tracks), numbers)[1]
        is_rigid = np.isin(numbers, numbers[is_moved]) & ~bends
        if is_rigid.any():
            tracks = [read_shown(obj, at(frame))[0] for frame in frames.tolist()]
            tracks = [each if len(each) == len(vertices) else vertices for each in tracks]
    # The object keeps what moves only with it. What bends, and each island, becomes a new part.
    first, owners = len(scene.terrain.names), np.full(len(triangles), part)
    owners[(is_moved & bends)[triangles].any(1)] = first
    pieces, own = np.unique(numbers[is_rigid], return_inverse=True)
    carried = is_rigid[triangles[:, 0]]
    owners[carried] = first + 1 + pieces.searchsorted(numbers[triangles[carried, 0]])
    rest = scene.terrain.part(np.flatnonzero(scene.terrain.owners != part))
    names = (*rest.names, *[obj.name] * (1 + len(pieces)))
    terrain = replace(rest, names=names).joined(Terrain(vertices, triangles, owners, names))
    surfaces = tuple(
        replace(each, parts=(*each.parts, first)) if part in each.parts else each
        for each in scene.surfaces
    )
    if is_rigid.any():
        motions = rigid_motions(np.array(tracks)[:, is_rigid], own)[0]
        parts = [[first + 1 + number] for number in range(len(pieces))]
        surfaces += surfaces_of(terrain, clock.times(frames), motions, parts).surfaces
    return Scene(terrain, surfaces, (*scene.unsteady, first), scene.resized)
