"""The shots that are timed. Each builds a scene, and returns its options with objects by name."""

from math import ceil, sqrt
from typing import Any

import bmesh
import bpy
import numpy as np
from bpy.types import Object

import surefoot
from surefoot import demo
from surefoot.bridge.animation.actions import all_curves
from surefoot.demo.gait import STRIDE

Options = dict[str, Any]
FPS, STRIDE_FRAMES = 30, 33


def path(steps: int) -> Options:
    return {"path": demo.add_path(_flight(steps).route).name}


def goal(steps: int) -> Options:
    return {"goal": demo.add_goal(_flight(steps).route[-1]).name}


def sit(steps: int) -> Options:
    return {"sit": demo.add_chair(_flight(steps, landing=3.0).route[-1] - [0, 0.2, 0]).name}


def live(steps: int) -> Options:
    return path(steps) | {"live": True}


def physics(steps: int) -> Options:
    return path(steps) | {"physics": True}


def thin(steps: int) -> Options:
    return path(steps) | {"thin": 0.005}


def run(steps: int) -> Options:
    """From an idle, into a run, and to a stand."""
    options, walker = goal(steps), bpy.data.objects["Walker"]
    walk, clips = walker.animation_data.action, (demo.add_idle(walker), demo.add_run(walker))
    walker.animation_data.action, walk.use_fake_user = walk, True
    for clip in clips:
        clip.use_fake_user = True
    return options | {"idle": clips[0].name, "run": clips[1].name, "gait": "run"}


def rails(steps: int) -> Options:
    way = _flight(steps)
    rail = demo.add_path(np.add(way.route, [0.45, 0, 0]), lift=0.95)
    rail.name, rail.data.bevel_depth = "Rail", 0.02
    return {"path": demo.add_path(way.route).name, "rails": True}


def table(metres: int) -> Options:
    """A chair that must be pulled out."""
    _walker()
    demo.add_floor(reach=metres + 3)
    demo.add_box((-0.4, metres + 0.05, 0.71), (1.4, metres + 0.85, 0.75), "Table")
    return {"sit": demo.add_chair((0.5, metres, 0), facing=0).name, "move_chairs": True}


def hold(metres: int) -> Options:
    knob = demo.add_box((0.3, metres + 0.3, 1.0), (0.36, metres + 0.36, 1.06), "Knob")
    return far_stop(metres) | {"hold": knob.name, "wait": 3}


def crowd(people: int) -> Options:
    """Pairs who meet head on. The `cast` gives each one's goal."""
    walker, cast = _walker(), {}
    demo.add_floor(reach=people + 8)
    (skin,) = walker.children
    for number in range(people):
        copy, worn = walker.copy(), skin.copy()
        worn.parent = worn.modifiers["Armature"].object = copy
        for obj in (copy, worn):
            bpy.context.scene.collection.objects.link(obj)
        x, back = number // 2 * 1.6, number % 2
        copy.location = x, 5 * back, 0
        copy.rotation_euler.z += np.pi * back
        cast[copy.name] = demo.add_goal((x + 0.3, -1.5 if back else 6.5, 0)).name
    bpy.data.batch_remove([walker, skin])
    return {"cast": cast}


def clip(steps: int) -> Options:
    """The export of a result, for a game engine."""
    return path(steps) | {"clip": "Climb"}


def doors(count: int) -> Options:
    """Rooms in a row, whose doors are out of line, and by turns narrow and low."""
    _walker()
    demo.add_box((-4, -2, -0.2), (4, 4 * count + 4, 0))
    for door in range(count):
        y, x, (width, height) = 4 * door + 2, door % 3 - 1.4, [(0.5, 2.1), (0.9, 1.5)][door % 2]
        for left, right, bottom in ((-4, x, 0), (x, x + width, height), (x + width, 4, 0)):
            demo.add_box((left, y, bottom), (right, y + 0.15, 2.6))
    return {"goal": demo.add_goal((0, 4 * count + 1, 0)).name}


def far(metres: int) -> Options:
    """Through a wood, with a tree to each 60 square metres."""
    options = far_stop(metres)
    for x, y in np.random.default_rng(0).uniform([-15, 3], [15, metres - 3], (metres // 2, 2)):
        demo.add_box((x, y, 0), (x + 0.5, y + 0.5, 5))
    return options


def ride(metres: int) -> Options:
    """Along a deck that rolls."""
    _walker()
    deck = demo.add_box((-3, -2, -0.3), (3, metres + 2, 0))
    for beat in range(metres + 8):
        deck.rotation_euler.y = 0.05 * (0, 1, 0, -1)[beat % 4]
        deck.keyframe_insert("rotation_euler", frame=1 + FPS * beat)
    return {"path": demo.add_path([(0, 0, 0), (0, metres, 0)]).name}


def loop(centimetres: int) -> Options:
    """A game clip for risers so high."""
    _walker()
    return {"loop": True, "riser": centimetres / 100}


def locked(steps: int) -> Options:
    """A second bake, with the first two seconds locked."""
    options, walker = path(steps), bpy.data.objects["Walker"]
    surefoot.bake(walker, path=bpy.data.objects[options["path"]])
    surefoot.lock(walker, 1, 2 * FPS)
    return options


def kept(frames: int) -> Options:
    return _over_a_ramp(_walker(), frames)


def track(metres: int) -> Options:
    """Three empties that have followed a walk, and the character that is to follow them."""
    walker, scene = _walker(), bpy.context.scene
    demo.add_floor(reach=metres + 2)
    scene.frame_end = surefoot.bake(walker, goal=demo.add_goal((0, metres, 0)), wait=0.3).frame_end
    joints = {"head": "head", "left_hand": "hand.L", "right_hand": "hand.R"}
    for name, joint in joints.items():
        scene.collection.objects.link(sensor := bpy.data.objects.new(name, None))
        for frame in range(scene.frame_start, scene.frame_end + 1):
            scene.frame_set(frame)
            sensor.location = walker.matrix_world @ walker.pose.bones[joint].head
            sensor.keyframe_insert("location", frame=frame)
    walker.animation_data_clear()
    return {name: name for name in joints}


def poses(steps: int) -> Options:
    return path(steps) | {"preview": "preview.png"}


def film(steps: int) -> Options:
    return path(steps) | {"preview": "preview.mp4"}


def heavy(frames: int) -> Options:
    """Kept timing, for 65 bones that are all keyed, under a skin of over 100,000 vertices."""
    walker = _walker()
    _curl(walker, _add_fingers(walker, 65))
    _refine(walker.children[0], 100_000)
    return _over_a_ramp(walker, frames)


def city(triangles: int) -> Options:
    """A flight of 12 steps, over a bumpy field 500 m across."""
    options, side = path(12), round(sqrt(triangles / 2))
    if side:
        bpy.ops.mesh.primitive_grid_add(
            x_subdivisions=side, y_subdivisions=side, size=500, calc_uvs=False
        )
        places = np.empty(((side + 1) ** 2, 3), np.float32)
        (vertices := bpy.context.object.data.vertices).foreach_get("co", places.ravel())
        places[:, 2] = np.random.default_rng(0).uniform(-0.6, -0.3, len(places))
        vertices.foreach_set("co", places.ravel())
    return options


def trek(metres: int) -> Options:
    _walker()
    demo.add_floor(reach=metres + 2)
    return {"path": demo.add_path([(0, 0, 0), (0, metres, 0)]).name}


def far_stop(metres: int) -> Options:
    _walker()
    demo.add_floor(reach=metres + 2)
    return {"goal": demo.add_goal((0, metres, 0)).name}


def late_key(frames: int) -> Options:
    options = path(4)
    all_curves(bpy.data.actions["Walk"])[0].keyframe_points.insert(frames, 0)
    return options


def bony(bones: int) -> Options:
    options = path(4)
    _add_fingers(bpy.data.objects["Walker"], bones)
    return options


def forest(triangles: int) -> Options:
    """Instances of one mesh of 100,000 triangles."""
    options = city(100_000)
    for _ in range(triangles // 100_000):
        bpy.context.scene.collection.objects.link(bpy.data.objects["Grid"].copy())
    return options


def _walker() -> Object:
    walker = demo.add_character()
    demo.add_walk(walker, strides=2)
    return walker


def _flight(steps: int, landing: float = 1.5) -> demo.Walkway:
    _walker()
    return demo.add_staircase(steps=steps, landing=landing)


def _over_a_ramp(walker: Object, frames: int) -> Options:
    """Repeat the walk's first stride as keys on so many frames, and put a ramp in its way."""
    strides, phases = np.divmod(np.arange(frames), STRIDE_FRAMES)
    for curve in all_curves(walker.animation_data.action):
        cycle = np.array([curve.evaluate(1 + frame) for frame in range(STRIDE_FRAMES + 1)])
        keys = np.column_stack([1 + np.arange(frames), cycle[phases]])
        keys[:, 1] += strides * (cycle[-1] - cycle[0])
        curve.keyframe_points.clear()
        curve.keyframe_points.add(frames)
        curve.keyframe_points.foreach_set("co", keys.astype(np.float32).ravel())
        curve.update()
    bpy.context.scene.frame_end, run = frames, STRIDE * frames / STRIDE_FRAMES
    demo.add_ramp(rise=0.1 * run, run=run, lead=1.0)
    return {"keep_timing": True}


def _add_fingers(walker: Object, total: int) -> list[str]:
    names = [f"finger{index}.{'LR'[index % 2]}" for index in range(total - len(walker.data.bones))]
    bpy.ops.object.mode_set(mode="EDIT")
    for name in names:
        finger, hand = walker.data.edit_bones.new(name), walker.data.edit_bones[f"hand.{name[-1]}"]
        finger.parent, finger.head, finger.tail = hand, hand.tail, hand.tail + 0.2 * hand.vector
    bpy.ops.object.mode_set(mode="OBJECT")
    return names


def _curl(walker: Object, fingers: list[str]) -> None:
    for name in fingers:
        for frame, curl in ((1, 0.0), (STRIDE_FRAMES // 2, 0.2), (STRIDE_FRAMES + 1, 0.0)):
            walker.pose.bones[name].rotation_quaternion = (1, curl, 0, 0)
            walker.pose.bones[name].keyframe_insert("rotation_quaternion", frame=frame)


def _refine(skin: Object, vertices: int) -> None:
    mesh = bmesh.new()
    mesh.from_mesh(skin.data)
    cuts = ceil(sqrt(vertices / len(mesh.faces)))
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges[:], cuts=cuts, use_grid_fill=True)
    mesh.to_mesh(skin.data)
    assert len(skin.data.vertices) >= vertices
