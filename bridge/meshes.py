"""A mesh as arrays."""

import numpy as np
from bpy.types import Depsgraph, Mesh, Object

from ..core.arrays import Floats, Indices
from .scene import to_world

HAS_SURFACE = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


def read_mesh(mesh: Mesh) -> tuple[Floats, Indices]:
    """Its vertices (n, 3) and its triangles (m, 3)."""
    # These are stored as plain arrays. `vertices.co` and the like are fetched one by one.
    corner_vertices = np.empty(len(mesh.loops), np.int32)
    corners = np.empty((len(mesh.loop_triangles), 3), np.uint32)
    if len(corners):
        mesh.attributes[".corner_vert"].data.foreach_get("value", corner_vertices)
        mesh.loop_triangles.foreach_get("loops", corners.ravel())
    return read_vertices(mesh), corner_vertices[corners]


def read_vertices(mesh: Mesh) -> Floats:
    vertices = np.empty((len(mesh.vertices), 3), np.float32)
    if len(vertices):
        mesh.attributes["position"].data.foreach_get("vector", vertices.ravel())
    return vertices


def read_shown(
    obj: Object, depsgraph: Depsgraph, with_triangles: bool = False
) -> tuple[Floats, Indices]:
    """All that an object shows, in the world."""
    vertices, triangles, count = [np.empty((0, 3))], [np.empty((0, 3), int)], 0
    for instance in depsgraph.object_instances:
        shown = instance.object
        owner = (instance.parent if instance.is_instance else shown).original
        if owner == obj and shown.type == "MESH" and instance.show_self:
            vertices.append(to_world(read_vertices(shown.data), instance.matrix_world))
            triangles += [read_mesh(shown.data)[1] + count] if with_triangles else []
            count += len(vertices[-1])
    return np.vstack(vertices), np.vstack(triangles)
