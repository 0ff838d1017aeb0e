"""Linked data that could not be loaded. Blender shows nothing in its place."""

import bpy
from bpy.types import ID, LayerCollection, Scene, ViewLayer

from ..core.errors import SurefootError

# What can give a scene its shape or its motion. A missing material changes no footstep.
_SHAPING = ("objects", "collections", "meshes", "curves", "armatures", "actions", "node_groups")


def check_libraries(scene: Scene, layer: ViewLayer | None = None) -> None:
    """Refuse a scene in which something that is shown is missing, or needs what is missing."""
    blocks = [b for name in _SHAPING for b in getattr(bpy.data, name)] if bpy.data.libraries else []
    if not (missing := [block for block in blocks if block.is_missing]):
        return
    layer, shaping = layer or bpy.context.view_layer, set(blocks)
    shown = {obj for obj in scene.objects if obj.visible_get(view_layer=layer)}
    users, branches = bpy.data.user_map(), _shown_collections(layer.layer_collection)
    for block in missing:
        reached, edge = {block}, {block}
        while edge := {user for each in edge for user in users[each] & shaping} - reached:
            reached |= edge
        if block in branches or reached & shown:
            raise SurefootError(
                f'"{block.name}" is missing from the library "{block.library.filepath}", so the '
                "scene is not whole. Restore or relocate that file, or delete what uses it."
            )


def _shown_collections(branch: LayerCollection) -> set[ID]:
    if branch.exclude or branch.hide_viewport or branch.collection.hide_viewport:
        return set()
    return {branch.collection}.union(*map(_shown_collections, branch.children))
