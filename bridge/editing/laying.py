"""Lay a performance's footsteps on the scene as objects, and clear them away."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import bpy
import numpy as np
from bpy.types import Collection, Mesh, Object
from mathutils import Matrix, Vector

from ...core.motion.character import SIDES
from ..scene import metres_per_unit
from ..tags import HAND, NUDGE, OWNER, PINNED, PLAN, SIDE, STEP, TRAILS
from .footprints import Edits, footprints, read_footprints, remember

if TYPE_CHECKING:
    from ...core.contacts.contact import Contact
    from ...core.performance import Performance

_COLOURS = ((0.05, 0.3, 0.9, 1.0), (0.9, 0.62, 0.05, 1.0))
_RAISED = 0.03  # Half lengths of the sole, so that the ground does not show through.
# A right shoe's print, anticlockwise from the heel, in half widths and half lengths.
_OUTER = ((0, -1), (0.5, -0.93), (0.72, -0.75), (0.75, -0.4), (0.85, -0.05), (1, 0.3), (0.95, 0.55))
_TOES = ((0.6, 0.85), (0.1, 1), (-0.4, 0.98), (-0.85, 0.75))
_INNER = ((-1, 0.4), (-0.8, 0.1), (-0.5, -0.25), (-0.7, -0.7), (-0.5, -0.93))
# A right hand's, likewise, from the wrist. Its size is in those of the sole.
_FINGERS = (
    (0.6, -0.7),
    (0.9, -0.1),
    (0.85, 0.9),
    (0.3, 1.25),
    (-0.4, 1.25),
    (-0.8, 0.9),
    (-0.85, 0.1),
)
_THUMB = ((-1.5, 0.45), (-1.75, 0.25), (-1.1, -0.4), (-0.6, -0.7))
_HAND_SIZE = (0.9, 0.65)


def lay_footprints(
    armature: Object, performance: "Performance", edits: Edits, hand_edits: Edits
) -> None:
    sizes = [(sole.half_width, sole.half_length) for sole in performance.soles]
    _lay(armature, performance.footsteps, edits, False, sizes)
    palms = [each for each in performance.contacts if each.is_palm]
    _lay(armature, palms, hand_edits, True, np.multiply(sizes, _HAND_SIZE).tolist())


def _lay(
    armature: Object,
    contacts: Sequence["Contact"],
    edits: Edits,
    hands: bool,
    sizes: Sequence[Sequence[float]],
) -> None:
    """Objects are reused where they can be, so that the artist's selection stays."""
    before = footprints(armature, hands)
    names = {footprint.name for footprint in edits.pinned}
    pinned = {obj.name: obj for obj in before if obj.name in names}
    spare = [[o for o in before if o.name not in names and o[SIDE] == side] for side in SIDES]
    meshes = [
        _mesh(side, width, long, hands) for side, (width, long) in enumerate(sizes) if contacts
    ]
    old_meshes, laid = {obj.data for obj in before}, []
    for obj in pinned.values():
        obj[PINNED] = True
    for step in contacts:
        free = spare[step.side]
        obj = pinned.pop(step.pin, None) or (
            free.pop(0) if free else _add(armature, step.side, meshes[step.side], hands)
        )
        obj.data, obj.matrix_world = meshes[step.side], _matrix(step)
        laid.append(obj)
    laid += pinned.values()  # Those that this kind of bake had no use for stay as they are.
    bpy.data.batch_remove([*spare[0], *spare[1]])
    bpy.data.batch_remove([mesh for mesh in {*old_meshes, *meshes} if not mesh.users])
    _number(armature, laid)
    remember(armature, hands, laid=read_footprints(laid), deleted=edits.deleted)


def clear_plan(armature: Object) -> None:
    """Remove a character's footprints, with all edits to them, and its trails."""
    objects = footprints(armature) + footprints(armature, hands=True)
    meshes = {obj.data for obj in objects}
    bpy.data.batch_remove(objects)
    empty = [each for each in _collections(armature) if not each.objects and not each.children]
    bpy.data.batch_remove([*empty, *(mesh for mesh in meshes if not mesh.users)])
    for key in (PLAN, TRAILS):
        armature.pop(key, None)


def step_name(character: str) -> str:
    """How the names of a character's footprints and markers begin. One holds only 63 bytes."""
    return f"{character.encode()[:48].decode(errors='ignore')} Step"


def _number(armature: Object, laid: list[Object]) -> None:
    stem = step_name(armature.name)
    if laid and HAND in laid[0]:
        stem = stem.removesuffix("Step") + "Hand"
    names = [f"{stem} {at:02}.{obj[SIDE][0].upper()}" for at, obj in enumerate(laid, 1)]
    renamed = [(obj, name) for obj, name in zip(laid, names, strict=True) if obj.name != name]
    for at, (obj, _) in enumerate(renamed):  # First free the names that others are about to take.
        obj.name = f"{stem} {at}~"
    for obj, name in renamed:
        obj.name = name
    for step, obj in enumerate(laid):
        obj[STEP] = step


def _add(armature: Object, side: int, mesh: Mesh, is_hand: bool) -> Object:
    obj = bpy.data.objects.new("Step", mesh)
    obj.hide_render, obj.lock_scale, obj.lock_rotation = True, [True] * 3, (True, True, False)
    if is_hand:
        obj[HAND], obj.lock_rotation, obj.show_in_front = True, [False] * 3, True
    obj.color = _COLOURS[side]
    obj[OWNER], obj[SIDE], obj[PINNED], obj[NUDGE] = armature, SIDES[side], False, 0.0
    obj.id_properties_ui(PINNED).update(
        description="Keep this footprint where it is. Moving, turning or nudging it pins it"
    )
    obj.id_properties_ui(NUDGE).update(
        description="Land this much later, or earlier",
        subtype="TIME_ABSOLUTE",
        soft_min=-0.25,
        soft_max=0.5,
        step=1,
        precision=2,
    )
    _collection(armature).objects.link(obj)
    return obj


def _collections(armature: Object) -> list[Collection]:
    children = bpy.context.scene.collection.children_recursive
    return [each for each in children if each.get(OWNER) == armature]


def _collection(armature: Object) -> Collection:
    if found := _collections(armature):
        return found[0]
    collection = bpy.data.collections.new(f"{armature.name} Footprints")
    collection[OWNER], collection.hide_render = armature, True
    bpy.context.scene.collection.children.link(collection)
    return collection


def _matrix(step: "Contact") -> Matrix:
    """Lying on the ground, and pointing along the heading when seen from above."""
    if step.is_palm:
        palm, rotation = (each[0] for each in step.at(np.array([step.lands])))
        return Matrix.LocRotScale(Vector(palm / metres_per_unit()), Matrix(rotation), None)
    up, ahead = Vector(step.normal), Matrix.Rotation(step.heading, 3, "Z").col[1].copy()
    ahead.z = -ahead.dot(up) / up.z
    axes = Matrix([ahead.cross(up).normalized(), ahead.normalized(), up]).transposed()
    return Matrix.LocRotScale(Vector(step.position / metres_per_unit()), axes, None)


def _mesh(side: int, half_width: float, half_length: float, is_hand: bool) -> Mesh:
    outward, outline = 2 * side - 1, (*_FINGERS, *_THUMB) if is_hand else (*_OUTER, *_TOES, *_INNER)
    size = np.array([outward * half_width, half_length, half_length])
    points = np.array([(*point, _RAISED) for point in outline]) * size
    name = f"Footprint {SIDES[side].title()}"
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata((points / metres_per_unit()).tolist(), [], [range(len(points))[::outward]])
    if name not in bpy.data.materials:
        bpy.data.materials.new(name).diffuse_color = _COLOURS[side]
    mesh.materials.append(bpy.data.materials[name])
    return mesh
