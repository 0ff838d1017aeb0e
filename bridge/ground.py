"""What the viewport shows, as triangles."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import bpy
import numpy as np
from bpy.types import Collection, Object

from ..core.arrays import Floats, Indices
from ..core.errors import SurefootError
from ..core.limits import check_triangles
from ..core.request import Stop
from ..core.rigging.shell import shell
from ..core.terrain.terrain import Terrain
from .meshes import HAS_SURFACE, read_mesh, read_vertices
from .rig import Cast
from .scene import is_cutter, to_world
from .tags import LIVE_HELPER, is_footprint

_LEAST_HEIGHT = 1.0  # Leg lengths of the walker, for another character as an obstacle.
_MOST_VERTICES = 5000  # Of one mesh of another character, that are looked at.


@dataclass(frozen=True)
class Scenery:
    """The terrain, and the objects that its `owners` index.

    `bystanders` are the other characters: each one's armature, or the object that instances it,
    with points on its skin. Only `with_bystanders` puts them into the terrain.
    """

    terrain: Terrain
    objects: tuple[Object, ...]
    bystanders: tuple[tuple[Object, Floats], ...] = ()

    def with_bystanders(self, size: float, starts: Floats) -> "Scenery":
        """As obstacles to one whose legs are `size` long, and who may set off from `starts` (n, 3).

        Whoever stands right there is a spare copy, or takes the same path in turn, and is left out.
        """
        objects, ground = list(self.objects), self.terrain
        vertices, triangles, owners = [ground.vertices], [ground.triangles], [ground.owners]
        count = len(ground.vertices)
        for obj, points in self.bystanders:
            corners, faces = shell(points, _LEAST_HEIGHT * size)
            low, high = corners.min(0) - [0, 0, size], corners.max(0)
            if ((low < starts) & (starts < high)).all(1).any():
                continue
            vertices.append(corners)
            triangles.append(faces + count)
            owners.append(np.full(len(faces), len(objects)))
            objects.append(obj)
            count += len(corners)
        if len(vertices) == 1:
            return self
        names = tuple(obj.name for obj in objects)
        terrain = Terrain(np.vstack(vertices), np.vstack(triangles), np.concatenate(owners), names)
        return replace(self, terrain=terrain, objects=tuple(objects))

    def stop_at(self, target: Object) -> Stop:
        """A stop at the middle of an object's base, or at its origin if it has no shape."""
        family = {target, *target.children_recursive, Cast().wearer(target)}
        parts = tuple(index for index, obj in enumerate(self.objects) if obj in family)
        shown = target.evaluated_get(bpy.context.evaluated_depsgraph_get())
        local = np.array(shown.bound_box) if target.type in HAS_SURFACE else np.zeros((1, 3))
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


def read_ground(
    collection: Collection | None = None,
    ignore: Object | None = None,
    walker: Object | None = None,
    company: Sequence[Object] = (),
) -> Scenery:
    """Every visible surface that is not part of a character, or only those in `collection`.

    Nothing that moves with `walker` counts, even as a bystander. Those in its `company` are
    characters, whatever their bones.
    """
    shapes, objects, bystanders = _visible_shapes(collection, ignore, Cast(walker, company))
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
    return Scenery(terrain, objects, bystanders)


def _visible_shapes(
    collection: Collection | None, ignore: Object | None, cast: Cast
) -> tuple[list[_Shape], tuple[Object, ...], tuple[tuple[Object, Floats], ...]]:
    chosen = set(collection.all_objects) if collection else None

    @cache
    def counts(obj: Object) -> bool:
        if obj == ignore or _is_hidden(obj) or is_footprint(obj) or LIVE_HELPER in obj:
            return False
        if cast.is_widget(obj) or (cast.walker and cast.wearer(obj) == cast.walker):
            return False
        return obj in chosen if chosen is not None else not is_cutter(obj)

    shapes: dict[int, _Shape] = {}
    owners: dict[Object, int] = {}
    people: dict[tuple[Object, Object, tuple[int, ...]], list[Floats]] = {}
    # Curves and text that have a surface come round again here, as instances of a mesh.
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        shown = instance.object
        if shown.type != "MESH" or not instance.show_self:
            continue
        owner = (instance.parent if instance.is_instance else shown).original
        if not counts(owner) or not (mesh := shown.data).polygons:
            continue
        if wearer := cast.wearer(owner):
            people.setdefault((wearer, wearer, ()), []).append(_skin_points(instance))
        elif instance.is_instance and (wearer := cast.wearer(shown.original)):
            if not cast.is_widget(shown.original):
                which = owner, wearer, instance.persistent_id[1:]
                people.setdefault(which, []).append(_skin_points(instance))
        else:
            key = mesh.as_pointer()
            if key not in shapes:
                shapes[key] = _Shape(*read_mesh(mesh))
            shapes[key].matrices.append(np.array(instance.matrix_world))
            shapes[key].owners.append(owners.setdefault(owner, len(owners)))
    skins = ((obj, np.vstack(points)) for (obj, _, _), points in people.items())
    bystanders = tuple((obj, points) for obj, points in skins if np.isfinite(points.sum()))
    return list(shapes.values()), tuple(owners), bystanders


def _skin_points(instance: bpy.types.DepsgraphObjectInstance) -> Floats:
    vertices = read_vertices(instance.object.data)
    return to_world(vertices[:: 1 + len(vertices) // _MOST_VERTICES], instance.matrix_world)


def _is_hidden(obj: Object) -> bool:
    """Objects under a collection's closed eye are still evaluated. A background scene has none."""
    return not obj.visible_get() and obj.name in bpy.context.scene.objects
