"""A mesh as arrays."""

import numpy as np
from bpy.types import Mesh

from ..core.arrays import Floats, Indices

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
