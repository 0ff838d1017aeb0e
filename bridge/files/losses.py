"""What the scene has and a format cannot hold, for the report to name."""

from collections.abc import Iterator

import bpy
from bpy.types import Object

from .contents import Contents, curves_of
from .ledger import listed
from .shapes import has_moving_modifier

FBX, GLTF, USD, BVH = "FBX", "glTF", "USD", "BVH"
_ALL = (FBX, GLTF, USD)
_OBJECT_TYPES = {
    "hair curves, point clouds or volumes": (("CURVES", "POINTCLOUD", "VOLUME"), (FBX, GLTF)),
    "Grease Pencil": (("GPENCIL", "GREASEPENCIL"), _ALL),
    "speakers or light probes": (("SPEAKER", "LIGHT_PROBE"), _ALL),
}
_LENS = ("lens", "dof.focus_distance")  # All that FBX keys on a camera.


def losses(kind: str, contents: Contents) -> list[str]:
    if kind == BVH:
        others = [obj.name for obj in contents.objects if obj != contents.armature]
        return [loss(BVH, "objects besides the character's skeleton", others)] if others else []
    return [
        loss(kind, what, names)
        for what, kinds, names in _found(contents)
        if names and kind in kinds
    ]


def loss(kind: str, what: str, names: list[str]) -> str:
    return f"A result in {kind} holds no {what}: {listed(names)}. A .blend result keeps everything."


def _found(contents: Contents) -> Iterator[tuple[str, tuple[str, ...], list[str]]]:
    """What, the formats that lack it, and the names of those that have it."""
    scene, objects = bpy.context.scene, contents.objects
    for what, (types, kinds) in _OBJECT_TYPES.items():
        yield what, kinds, [obj.name for obj in objects if obj.type in types]
    yield "curves", (FBX, GLTF), [obj.name for obj in objects if _is_line(obj)]
    lights = [obj for obj in objects if obj.type == "LIGHT"]
    yield "area lights", (GLTF,), [obj.name for obj in lights if obj.data.type == "AREA"]
    yield "timeline markers", _ALL, [marker.name for marker in scene.timeline_markers]

    moving = [obj.name for obj in objects if has_moving_modifier(obj)]
    yield "motion from modifiers other than Armature", (FBX, GLTF), moving
    yield "keyed visibility", (FBX, GLTF), [obj.name for obj in objects if _keys(obj, "hide_")]
    yield "keyed custom properties", _ALL, [obj.name for obj in objects if _keys(obj, '["')]
    yield "keyed light settings", (FBX, GLTF), [obj.name for obj in lights if curves_of(obj.data)]
    cameras = [obj for obj in objects if obj.type == "CAMERA"]
    yield "keyed lenses", (GLTF,), [obj.name for obj in cameras if _keys(obj.data, _LENS)]

    materials = {slot.material for obj in objects for slot in obj.material_slots} - {None}
    trees = {each.name: each.node_tree for each in sorted(materials, key=lambda each: each.name)}
    yield "keyed materials", _ALL, [name for name, tree in trees.items() if curves_of(tree)]
    procedural = [name for name, tree in trees.items() if _textures(tree) - {"IMAGE", "COORD"}]
    yield "procedural textures", _ALL, procedural
    has_sky = scene.world and _textures(scene.world.node_tree)
    yield "world", (FBX, GLTF), [scene.world.name] if has_sky else []


def _is_line(obj: Object) -> bool:
    if obj.type != "CURVE":
        return False
    curve = obj.data
    return curve.dimensions == "3D" and not (
        curve.bevel_depth or curve.extrude or curve.bevel_object
    )


def _keys(block: bpy.types.ID, start: str | tuple[str, ...]) -> bool:
    return any(curve.data_path.startswith(start) for curve in curves_of(block))


def _textures(tree: bpy.types.NodeTree | None) -> set[str]:
    used = (link.from_node.type for link in tree.links) if tree else ()
    return {kind.removeprefix("TEX_") for kind in used if kind.startswith("TEX_")}
