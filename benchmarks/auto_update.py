"""Time Auto Update on a shot of a minute, from an edit to the refreshed scene."""

import time
from math import cos, pi, sin
from statistics import median

import bpy
from bpy.types import Object

import surefoot
from surefoot import demo
from surefoot.cli import leave

REPEATS = 3
LANDING = 55.0  # m: with the stairs, a minute of walking.


def plain() -> Object:
    walker = demo.add_character()
    demo.add_walk(walker)
    return walker


def rigify() -> Object:
    bpy.ops.preferences.addon_enable(module="rigify")
    bpy.ops.object.armature_human_metarig_add()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    bpy.ops.object.mode_set(mode="OBJECT")
    rig = bpy.context.object
    bpy.data.objects.remove(metarig)
    for frame in range(1, 34):
        angle = 2 * pi * (frame - 1) / 32
        places = {"torso": (0, 0, -0.07 - 0.015 * cos(2 * angle))}
        for side, way in (("L", 1), ("R", -1)):
            ahead, lift = way * cos(angle), max(0, way * sin(angle))
            places[f"foot_ik.{side}"] = 0, 0.28 * ahead, 0.08 * lift
            places[f"hand_ik.{side}"] = -0.35 * way, -0.15 * ahead, -0.25
        for name, place in places.items():
            rig.pose.bones[name].location = place
            rig.pose.bones[name].keyframe_insert("location", frame=frame)
    rig.rotation_euler.z = pi
    return rig


def update() -> float:
    """Seconds of processor time."""
    start = time.process_time()
    assert bpy.ops.surefoot.update() == {"FINISHED"}
    return time.process_time() - start


def main() -> None:
    surefoot.register()
    for character in (plain, rigify):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.render.fps = 30
        walker, stairs = character(), demo.add_staircase(steps=11, landing=LANDING)
        rug = demo.add_box((-1, 30, 1.8), (1, 32, stairs.route[-1][2] + 0.03), "Rug")
        path = walker.surefoot.path = demo.add_path(stairs.route)
        walker.surefoot.auto_update = True
        surefoot.plan(walker, path=path)
        print(f"{character.__name__}: first {update():.2f} s. {walker.surefoot.report.summary}")
        middle = surefoot.footprints(walker)[40]
        for obj in (middle, rug, stairs.mesh):
            seconds = []
            for _ in range(REPEATS):
                obj.location.y += 0.02
                seconds.append(update())
                assert not walker.surefoot.report.error
            print(f"  Moving {obj.name}: {median(seconds):.2f} s", flush=True)
    leave(0)


if __name__ == "__main__":
    main()
