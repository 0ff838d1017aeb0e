"""Any kind of curve is a path."""

import bpy
import numpy as np
import pytest

from surefoot import SurefootError, demo
from surefoot.bridge.curves import read_path

CORNER = [(0, 0, 0), (0, 2, 0), (1, 2, 1)]


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize("bevel", [0, 0.1])
def test_a_path_is_its_centre_line_in_the_world(bevel, hidden):
    curve = demo.add_path(CORNER, lift=0)
    curve.location.x, curve.data.bevel_depth = 5, bevel
    bpy.context.view_layer.update()
    curve.hide_viewport = hidden
    assert read_path(curve).points == pytest.approx(np.add(CORNER, (5, 0, 0)))
    assert len(bpy.data.curves) == len(bpy.data.objects) == 1


@pytest.mark.parametrize("kind", ["bezier", "nurbs"])
def test_a_closed_curve_is_walked_once_round(kind):
    getattr(bpy.ops.curve, f"primitive_{kind}_circle_add")(radius=2)
    points = read_path(bpy.context.object).points
    assert points[0] == pytest.approx(points[-1])
    assert np.ptp(np.unwrap(np.arctan2(points[:, 1], points[:, 0]))) == pytest.approx(2 * np.pi)
    assert np.ptp(np.linalg.norm(points, axis=1)) < 0.1


def test_a_hook_moves_the_path():
    curve = demo.add_path(CORNER, lift=0)
    hook = curve.modifiers.new("Hook", "HOOK")
    hook.object = demo.add_goal((0, 0, 0))
    hook.vertex_indices_set([2])
    hook.object.location.x = 3
    assert read_path(curve).points[-1] == pytest.approx((4, 2, 1))


def test_the_newer_curves_object_is_a_path_too(scene):
    strands = bpy.data.hair_curves.new("Strand")
    strands.add_curves([3])
    strands.points.foreach_set("position", np.ravel(CORNER).astype(float))
    curve = bpy.data.objects.new("Strand", strands)
    scene.collection.objects.link(curve)
    assert read_path(curve).points == pytest.approx(np.array(CORNER))


def test_each_useless_path_has_its_own_message():
    empty, broken = demo.add_path(CORNER), demo.add_path(CORNER)
    empty.data.splines.clear()
    broken.data.splines.new("POLY").points.add(1)
    for curve, message in [
        (empty, "is empty"),
        (demo.add_path(CORNER[:1]), "is empty"),
        (broken, "2 separate lines"),
        (demo.add_path([(0, 0, 0), (0, 0, 2)]), "goes nowhere"),
        (demo.add_floor(), "not a curve"),
    ]:
        with pytest.raises(SurefootError, match=f'"{curve.name}".*{message}'):
            read_path(curve)
