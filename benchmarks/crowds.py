"""How a crowd's time grows with its count: pairs who meet head on, all over one floor.

uv run python benchmarks/crowds.py 100 1000
"""

import os
import resource
import sys
from time import perf_counter

import bpy
import numpy as np
from scipy.spatial import KDTree

import surefoot
from surefoot import demo


def cast_of(count):
    bpy.ops.wm.read_homefile(use_empty=True)
    walker = demo.add_character()
    demo.add_walk(walker)
    demo.add_floor(60)
    (skin,), cast = walker.children, {}
    for number in range(count):
        copy, worn = walker.copy(), skin.copy()
        worn.parent = worn.modifiers["Armature"].object = copy
        for obj in (copy, worn):
            bpy.context.scene.collection.objects.link(obj)
        x, y, back = number // 2 % 50 * 1.6 - 40, number // 100 * 10 - 50, number % 2
        copy.location = (x, y + 5 * back, 0)
        copy.rotation_euler.z += np.pi * back
        cast[copy] = {"goal": demo.add_goal((x + 0.3, y + (-1.5 if back else 6.5), 0))}
    bpy.data.batch_remove([walker, skin])
    return cast


def processor_seconds():
    """This process's, and its children's."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return np.array([each.ru_utime + each.ru_stime for each in usages])


def least_apart(cast):
    scene, least = bpy.context.scene, np.inf
    for obj in cast:
        obj.children[0].hide_viewport = True
    for frame in range(scene.frame_start, scene.frame_end, 3):
        scene.frame_set(frame)
        hips = [each.matrix_world @ each.pose.bones["hips"].head for each in cast]
        least = min(least, KDTree(hips).query(hips, 2)[0][:, 1].min())
    return least


if __name__ == "__main__":
    surefoot.bake_crowd(cast_of(2))  # Imports are not the job's.
    for count in map(int, sys.argv[1:] or [100]):
        cast = cast_of(count)
        began, before = perf_counter(), processor_seconds()
        surefoot.bake_crowd(cast)
        seconds, used = perf_counter() - began, processor_seconds() - before
        print(
            f"{count}: {1000 * used.sum() / count:.0f} ms of processor time each, "
            f"{used[1] / used.sum():.0%} of it on further cores; {seconds:.0f} s by the clock; "
            f"hips at least {least_apart(cast):.2f} m apart",
            flush=True,
        )
    os._exit(0)
