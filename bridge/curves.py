"""A drawn curve as a polyline."""

import bpy
import numpy as np
from bpy.types import Curves, Mesh, Object

from ..core.arrays import Floats
from ..core.errors import SurefootError
from ..core.request import Path
from .scene import to_world

CURVE_TYPES = {"CURVE", "CURVES"}
_SHORTEST = 0.01  # m in plan


def read_path(curve: Object) -> Path:
    """The curve's centre line as the viewport shows it. A closed curve is walked once round."""
    if curve.type not in CURVE_TYPES:
        raise SurefootError(f'The path "{curve.name}" is not a curve. Pick a curve object.')
    shown = curve.evaluated_get(bpy.context.evaluated_depsgraph_get())
    lines = _strands(shown.data) if curve.type == "CURVES" else _splines(shown)
    lines = [line for line in lines if len(line) > 1]
    if not lines:
        raise SurefootError(f'The path "{curve.name}" is empty. Draw at least two points.')
    if len(lines) > 1:
        raise SurefootError(
            f'The path "{curve.name}" is {len(lines)} separate lines. Join them, or keep one.'
        )
    points = to_world(lines[0], shown.matrix_world)
    if not np.isfinite(points).all():
        raise SurefootError(f'The path "{curve.name}" has a point that is not a number. Redraw it.')
    if not np.ptp(points[:, :2], axis=0).max() > _SHORTEST:
        raise SurefootError(
            f'The path "{curve.name}" goes nowhere when seen from above. Draw it along the ground.'
        )
    return Path(curve.name, points)


def _strands(curves: Curves) -> list[Floats]:
    points = np.empty((len(curves.points), 3), np.float32)
    curves.points.foreach_get("position", points.ravel())
    return np.split(points, [strand.first_point_index for strand in curves.curves][1:])


def _splines(shown: Object) -> list[Floats]:
    mesh = shown.to_mesh()
    try:
        if mesh and mesh.edges and not mesh.polygons:
            return _chains(mesh)
    finally:
        shown.to_mesh_clear()
    return _centre_lines(shown.original)


def _centre_lines(curve: Object) -> list[Floats]:
    """Blender meshes a bevelled or filled curve as a surface, so mesh a bare copy instead."""
    data = curve.data.copy()
    data.dimensions, data.bevel_object, data.bevel_depth, data.extrude = "3D", None, 0.0, 0.0
    data.bevel_mode = "ROUND"
    bare = bpy.data.objects.new(curve.name, data)
    try:
        mesh = bare.to_mesh()
        return _chains(mesh) if mesh else []
    finally:
        bpy.data.batch_remove([bare, data])


def _chains(mesh: Mesh) -> list[Floats]:
    """A meshed curve has each spline's vertices in order, with an edge from each to the next."""
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    edges = {tuple(sorted(edge.vertices)) for edge in mesh.edges}
    breaks = [index for index in range(1, len(points)) if (index - 1, index) not in edges]
    return [
        points[[*chain, chain[0]] if len(chain) > 2 and (chain[0], chain[-1]) in edges else chain]
        for chain in np.split(np.arange(len(points)), breaks)
    ]
