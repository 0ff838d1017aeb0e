"""A skinned mannequin."""

from collections import defaultdict

import bpy
import numpy as np
from bpy.types import Object

from .body import Tube, body_parts
from .paint import paint
from .skeleton import BONES, add_armature


def add_character(
    name: str = "Walker", *, skin: bool = True, toes: bool = True, root: bool = True
) -> Object:
    """An armature 1.76 m tall that stands at the origin and faces +Y. Its skin is its child."""
    armature = add_armature(name, toes=toes, root=root)
    if skin:
        _add_skin(armature)
    return armature


def _add_skin(armature: Object) -> None:
    vertices: list[list[float]] = []
    faces: list[list[int]] = []
    paints: list[str] = []
    groups: dict[str, list[tuple[list[int], float]]] = defaultdict(list)
    for part in body_parts():
        index = len(vertices) + np.arange(part.rings[..., 0].size).reshape(part.rings.shape[:2])
        vertices += part.rings.reshape(-1, 3).tolist()
        faces += _faces(index)
        paints += _face_paints(part)
        for bone, weights in part.weights.items():
            owner = bone if bone in armature.data.bones else str(BONES[bone].parent)
            groups[owner] += [(r, w) for r, w in zip(index.tolist(), weights, strict=True) if w]

    mesh = bpy.data.meshes.new(f"{armature.name} Skin")
    mesh.from_pydata(vertices, [], faces, shade_flat=False)
    mesh.set_sharp_from_angle(angle=np.radians(65))
    names, slots = np.unique(paints, return_inverse=True)
    for paint_name in names:
        mesh.materials.append(paint(str(paint_name)))
    mesh.polygons.foreach_set("material_index", slots)

    skin = bpy.data.objects.new(mesh.name, mesh)
    bpy.context.scene.collection.objects.link(skin)
    skin.parent = armature
    skin.modifiers.new("Armature", "ARMATURE").object = armature
    for bone, rings in groups.items():
        group = skin.vertex_groups.new(name=bone)
        for ring, weight in rings:
            group.add(ring, weight, "ADD")


def _faces(index: np.ndarray) -> list[list[int]]:
    """Quads between the rings, then a cap on each end."""
    turned = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], turned[:-1], turned[1:], index[1:]], -1)
    return [*quads.reshape(-1, 4).tolist(), index[0, ::-1].tolist(), index[-1].tolist()]


def _face_paints(part: Tube) -> list[str]:
    return [*part.paints.ravel(), part.paints[0, 0], part.paints[-1, 0]]
