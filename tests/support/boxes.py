"""The skin against things that are made of upright boxes, which may move."""

import bpy
import numpy as np

from .playback import skin_tracks

BRUSH, FLESH = 0.005, 0.02  # m of skin that may be inside a thing, and inside a seat.


def depths(armature, things):
    """For each thing, how deep the skin is in it on each frame. A gap is less than 0."""
    scene = bpy.context.scene
    (skin,) = [obj for obj in scene.objects if obj.find_armature() == armature]
    boxes = [np.reshape([v.co for v in obj.data.vertices], (-1, 8, 3)) for obj in things]
    edges, found = np.array([edge.vertices for edge in skin.data.edges]), []
    for frame in range(scene.frame_start, scene.frame_end + 1):
        (points,) = skin_tracks(skin, [frame])
        points = np.vstack([points, points[edges].mean(1)])
        for obj, own in zip(things, boxes, strict=True):
            back = np.array(obj.matrix_world.inverted())
            seen = (points @ back[:3, :3].T + back[:3, 3])[:, None]
            found.append(np.minimum(seen - own.min(1), own.max(1) - seen).min(2).max())
    return np.reshape(found, (-1, len(things))).T
