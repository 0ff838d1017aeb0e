"""What the viewport shows, as triangles."""

from dataclasses import dataclass, field
from functools import cache

import bpy
import numpy as np
from bpy.types import Collection, Object

from ..core.arrays import Floats, Indices
from ..core.errors import SurefootError
from ..core.limits import check_triangles
from ..core.request import Stop
from ..core.terrain.terrain import Terrain
from .editing.footprints import is_footprint
from .meshes import read_mesh
from .rig import belongs_to_character
from .scene import to_world

_HAS_SURFACE = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


@dataclass(frozen=True)
class Scenery:
    """The terrain, and the objects that its `owners` index."""

    terrain: Terrain
    objects: tuple[Object, ...]

    def stop_at(self, target: Object) -> Stop:
        """A stop at the middle of an object's base, or at its origin if it has no shape."""
        family = {target, *target.children_recursive}
        parts = tuple(index for index, obj in enumerate(self.objects) if obj in family)
        shown = target.evaluated_get(bpy.context.evaluated_depsgraph_get())
        local = np.array(shown.bound_box) if target.type in _HAS_SURFACE else np.zeros((1, 3))
        corners = to_world(local, shown.matrix_world)
        if not np.isfinite(corners).all():
            raise SurefootError(f'"{target.name}" is at a place that is not a number. Move it.')
        return Stop(target.name, np.append(corners[:, :2].mean(0), corners[:, 2].min()), parts)


@dataclass
class _Shape:
    """One mesh, and every place where it is shown."""

    vertices: Floats
    triangles: Indices
    matrices: list[Floats] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)


def read_ground(collection: Collection | None = None, ignore: Object | None = None) -> Scenery:
    """Every visible surface that is not part of a character, or only those in `collection`."""
    shapes, objects = _visible_shapes(collection, ignore)
    if not shapes:
        where = f'The collection "{collection.name}"' if collection else "The scene"
        raise SurefootError(f"{where} has no visible mesh to walk on. Add or unhide the ground.")
    check_triangles(sum(len(shape.triangles) * len(shape.matrices) for shape in shapes))
    vertices, triangles, owners, count = [], [], [], 0
    for shape in shapes:
        copies = to_world(shape.vertices, np.array(shape.matrices))
        if not np.isfinite(copies).all():
            name = objects[shape.owners[0]].name
            raise SurefootError(f'"{name}" has vertices that are not numbers. Mend or hide it.')
        firsts = count + len(shape.vertices) * np.arange(len(copies))
        vertices.append(copies.reshape(-1, 3))
        triangles.append((shape.triangles + firsts[:, None, None]).reshape(-1, 3))
        owners.append(np.repeat(shape.owners, len(shape.triangles)))
        count += len(vertices[-1])
    names = tuple(obj.name for obj in objects)
    terrain = Terrain(
        np.concatenate(vertices), np.concatenate(triangles), np.concatenate(owners), names
    )
    return Scenery(terrain, objects)


def _visible_shapes(
    collection: Collection | None, ignore: Object | None
) -> tuple[list[_Shape], tuple[Object, ...]]:
    chosen = set(collection.all_objects) if collection else None

    @cache
    def is_ground(obj: Object) -> bool:
        if obj == ignore or _is_hidden(obj) or is_footprint(obj) or belongs_to_character(obj):
            return False
        return obj in chosen if chosen is not None else not _is_cutter(obj)

    shapes: dict[int, _Shape] = {}
    owners: dict[Object, int] = {}
    # Curves and text that have a surface come round again here, as instances of a mesh.
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        shown = instance.object
        if shown.type != "MESH" or not instance.show_self:
            continue
        owner = (instance.parent if instance.is_instance else shown).original
        mesh = shown.data
        if not mesh.polygons or not is_ground(owner):
            continue
        key = mesh.as_pointer()
        if key not in shapes:
            shapes[key] = _Shape(*read_mesh(mesh))
        shapes[key].matrices.append(np.array(instance.matrix_world))
        shapes[key].owners.append(owners.setdefault(owner, len(owners)))
    return list(shapes.values()), tuple(owners)


def _is_hidden(obj: Object) -> bool:
    """Objects under a collection's closed eye are still evaluated. A background scene has none."""
    return not obj.visible_get() and obj.name in bpy.context.scene.objects


def _is_cutter(obj: Object) -> bool:
    """Boolean cutters and the like: drawn as an outline, and never rendered."""
    return obj.display_type in {"WIRE", "BOUNDS"} and obj.hide_render
