"""Several characters, and how near they come as Blender plays them."""

import bpy
import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from surefoot import demo

APART = 0.5  # m between hips.
GAP = 0.03  # m between skins.


def copy_of(walker, name, place, turn=0.0):
    """A linked copy at a place, turned so many degrees from +Y."""
    (skin,) = walker.children
    copy, worn = walker.copy(), skin.copy()
    worn.parent = worn.modifiers["Armature"].object = copy
    for obj in (copy, worn):
        bpy.context.scene.collection.objects.link(obj)
    copy.name, copy.location = name, (*place, 0)[:3]
    copy.rotation_euler.z += np.radians(turn)
    return copy


def cast_of(walker, *routes):
    """Copies named A, B, C..., in the walker's stead. Each faces along Y, and has its own goal."""
    cast = {}
    for name, (start, end) in zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", routes, strict=False):
        copy = copy_of(walker, name, start, 180 * (end[1] < start[1]))
        cast[copy] = {"goal": demo.add_goal((*end, 0)[:3])}
        cast[copy]["goal"].name = f"Goal {name}"
    bpy.data.batch_remove([*walker.children, walker])
    bpy.context.scene.frame_end = 30
    return cast


def wall_with_door(y, width=1.0):
    for side in (-1, 1):
        low, high = sorted([side * width / 2, side * 10])
        demo.add_box((low, y - 0.1, 0), (high, y + 0.1, 2.6), "Wall")


def hips_apart(armatures, every=3):
    """The hips (frames, characters, 3) over the scene's range, once it is seen that none touch."""
    scene, hips = bpy.context.scene, []
    for frame in [*range(scene.frame_start, scene.frame_end, every), scene.frame_end]:
        scene.frame_set(frame)
        hips.append([each.matrix_world @ each.pose.bones["hips"].head for each in armatures])
        apart = squareform(pdist(hips[-1]))
        for one, other in np.argwhere(np.triu(apart < 1.0, 1)):
            pair = [[*armatures][at] for at in (one, other)]
            assert apart[one, other] > APART, (frame, pair)
            skin, other_skin = map(_skin, pair)
            assert KDTree(skin).query(other_skin)[0].min() > GAP, (frame, pair)
    return np.array(hips)


def _skin(armature):
    shown = armature.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    local, matrix = np.empty((len(shown.data.vertices), 3), "f"), np.array(shown.matrix_world)
    shown.data.vertices.foreach_get("co", local.ravel())
    return local @ matrix[:3, :3].T + matrix[:3, 3]
