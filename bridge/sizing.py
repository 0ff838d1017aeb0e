"""Captures arrive in any unit. Bring one to the size of its scene."""

from collections.abc import Iterable
from contextlib import suppress
from math import inf, isclose

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector

from ..core.errors import SurefootError
from ..core.motion.character import Character
from .ground import read_ground

_UNITS = {
    "millimetres": 0.001,
    "centimetres": 0.01,
    "inches": 0.0254,
    "the CMU library's units": 0.0254 / 0.45,
}
_PEOPLE = (1.3, 2.2)  # m. Narrow enough that no height fits two units.
_TALLEST_GUEST = 3.0  # m. Past this, a character from another file than the ground's is doubted.
_TALLEST_GIANT = 12.0  # m. The same for one that an artist placed in the scene.
_STEP = 0.1  # The height of a stair, in body heights.


def fit_to_scene(
    armature: Object, character: Character, height: float | None, *, is_guest: bool
) -> tuple[str, ...]:
    """Scale a character to `height` metres, or by its evident unit. Returns notes for the report.

    A guest came from another file than the ground.
    """
    actual = standing_height(character)
    if height is not None:
        if not 0 < height < inf:
            raise SurefootError(f"The height is {height:g}, and must be more than 0 metres.")
        factor, reason = height / actual, ""
    elif unit := _evident_unit(armature.name, actual, is_guest):
        factor, reason = _UNITS[unit], f"read as {unit} and "
    else:
        return ()
    root = _root_of(armature)
    roots = {root, *(_root_of(obj) for obj in bpy.data.objects if obj.find_armature() == armature)}
    pivot = None if is_guest else root.matrix_world.to_translation()
    scale_objects(roots, factor, armature.name, pivot)
    return (f'"{armature.name}" was {reason}scaled by {factor:.4g}, to {actual * factor:.2f} m.',)


def standing_height(character: Character) -> float:
    """Metres from sole to crown in the rest pose, whichever way up that lies."""
    joints, rotations = character.rest.positions[0], character.rest.rotations[0]
    top = joints[character.top]
    up = top - joints[[leg.foot for leg in character.legs]].mean(0)
    if character.skin is not None:
        points = character.skin.pose(character.rest)[0]
    else:
        points = np.vstack([joints, joints + np.einsum("jab,jb->ja", rotations, character.tails)])
    return float(np.ptp(points @ up) / np.linalg.norm(up))


def scale_objects(
    objects: Iterable[Object], factor: float, name: str, pivot: Vector | None = None
) -> None:
    """Scale under a new empty, which unlike the objects' own scale also scales their travel."""
    if isclose(factor, 1.0, rel_tol=1e-6):
        return
    holder = bpy.data.objects.new(f"{name} Scale", None)
    holder.location, holder.scale = pivot or Vector(), (factor, factor, factor)
    bpy.context.scene.collection.objects.link(holder)
    for obj in objects:
        if obj.parent is None:
            obj.parent = holder
            obj.matrix_parent_inverse = Matrix.Translation(-holder.location)
    bpy.context.view_layer.update()


def _evident_unit(name: str, height: float, is_guest: bool) -> str | None:
    if height <= (_TALLEST_GUEST if is_guest else _TALLEST_GIANT):
        return None
    unit = next((u for u, size in _UNITS.items() if _PEOPLE[0] < height * size < _PEOPLE[1]), None)
    extent = np.zeros(3)
    with suppress(SurefootError):  # A loop on a course of its own needs no ground.
        extent = np.ptp(read_ground().terrain.vertices, axis=0)
    ground_is_as_large = extent[2] > _STEP * height and extent[:2].max() > 2 * height
    if unit and not ground_is_as_large:
        return unit
    if not unit and ground_is_as_large and not is_guest:
        return None
    raise SurefootError(
        f'"{name}" is {height:.1f} m tall, and its unit is unclear. '
        "Say how tall it is in this scene with --height METRES."
    )


def _root_of(obj: Object) -> Object:
    return _root_of(obj.parent) if obj.parent else obj
