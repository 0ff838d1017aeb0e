"""Things that move, and how a character fares on them, with none of the product's code."""

from dataclasses import dataclass
from itertools import groupby

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree

import surefoot
from support.playback import joint_tracks
from support.replays import replay
from surefoot import demo

from .playback import TOUCH, _soles, _stepping, _world_vertices

FPS = 30
_UP = Vector((0, 0, 1))


def key(obj, keys, path="location"):
    """`keys` gives the value at each of some seconds."""
    for second, value in keys.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=1 + second * FPS)
    bpy.context.scene.frame_set(1)
    return obj


def drive(obj, path, index, expression):
    obj.driver_add(path, index).driver.expression = expression
    bpy.context.scene.frame_set(1)


def add_lift(heights, name="Lift"):
    """Its floor is 1.6 m square, from y = 3. The ground floor ends there."""
    demo.add_box((-3, -2, -0.2), (3, 2.99, 0), "Floor")
    lift = demo.add_box((-0.8, 3, -0.1), (0.8, 4.6, 0), name)
    return key(lift, {second: (0, 0, height) for second, height in heights.items()})


@dataclass(frozen=True)
class Fared:
    """The deepest `sink` and the longest `slide`, in metres, and the share of frames `airborne`.

    `on` names what is under the lower foot on each frame, and `hips` is where they are then.
    """

    sink: float
    slide: float
    airborne: float
    on: list[str]
    hips: np.ndarray

    def assert_sound(self):
        assert self.sink < 0.003
        assert self.slide < 0.005
        assert self.airborne == 0
        assert np.linalg.norm(np.diff(self.hips, 2, axis=0), axis=1).max() * FPS**2 < 12


def fared(armature, report):
    (skin,) = [obj for obj in bpy.context.scene.objects if obj.find_armature() == armature]
    soles, sink, slides, airborne, on, hips = _soles(skin), 0.0, [[0.0], [0.0]], [], [], []
    held = [{}, {}]
    for _ in _stepping(range(report.frame_start, report.frame_end + 1)):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        shown = skin.evaluated_get(depsgraph)
        points = _world_vertices(shown.data, shown.matrix_world)
        names, corners, owners = _triangles(depsgraph, skin)
        tree = BVHTree.FromPolygons(
            corners.reshape(-1, 3).tolist(), np.arange(corners.size // 3).reshape(-1, 3).tolist()
        )
        sink = max(sink, *(_depth(tree, point) for point in points[::3].tolist()))
        under = ""
        for side, sole in enumerate(soles):
            # A point that bears weight keeps its place on the triangle that it touched.
            moved = [
                np.linalg.norm((points[at] - weights @ corners[face])[:2])
                for at, (face, weights) in held[side].items()
            ]
            held[side] = {}
            for at in sole:
                hit, _, face, _ = tree.ray_cast(Vector(points[at]) + TOUCH * _UP, -_UP, 2 * TOUCH)
                if hit:
                    spans = np.vstack([corners[face].T, np.ones(3)])
                    held[side][at] = face, np.linalg.lstsq(spans, [*hit, 1], rcond=None)[0]
                    under = names[owners[face]]
            if moved and held[side]:
                slides[side][-1] += min(moved) * (min(moved) < 0.3)  # More is a loop's jump.
            else:
                slides[side].append(0.0)
        airborne.append(not under)
        on.append(under)
        hips.append(armature.matrix_world @ armature.pose.bones["hips"].head)
    return Fared(sink, max(map(max, slides)), np.mean(airborne), on, np.array(hips))


def _triangles(depsgraph, skin):
    names, corners = [], []
    for instance in depsgraph.object_instances:
        obj = instance.object
        if obj.type == "MESH" and obj.original != skin and instance.show_self and obj.visible_get:
            faces = [each.vertices[:] for each in obj.data.loop_triangles]
            if faces and "Footprint" not in obj.name:
                names.append(obj.name.split(".")[0])
                corners.append(_world_vertices(obj.data, instance.matrix_world)[faces])
    return names, np.vstack(corners), np.repeat(range(len(names)), list(map(len, corners)))


def _depth(tree, point):
    _, normal, _, distance = tree.ray_cast(point, _UP)
    return min(distance, tree.find_nearest(point)[3]) if normal and normal.z > 0 else 0.0


def baked(walker, **options):
    report = surefoot.bake(walker, **options)
    assert not report.problems
    result = fared(walker, report)
    result.assert_sound()
    return result


def passed_over(result):
    return [name for name, _ in groupby(result.on) if name]


def simulated(walker, folder, **options):
    """The export must replay as the bake."""
    report = surefoot.bake(walker, physics=True, export_sim=folder, **options)
    assert not report.problems
    result = fared(walker, report)
    assert result.sink < 0.005
    assert result.slide < 0.015
    frames = range(report.frame_start, report.frame_end + 1)
    ankles = joint_tracks(walker, ["foot.L", "foot.R"], frames)
    assert replay(folder, ["left_foot", "right_foot"]) == pytest.approx(ankles, abs=1e-3)
    return result, report.physics
