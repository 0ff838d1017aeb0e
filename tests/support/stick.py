"""A stick figure, a floor and a wearer's sensors, made with no Blender."""

import numpy as np
from scipy.spatial import ConvexHull

from surefoot.core.motion.character import Arm, Character, Leg
from surefoot.core.motion.clip import Clip
from surefoot.core.motion.rotations import about_z
from surefoot.core.sources.headset.sensors import Sensors
from surefoot.core.terrain.terrain import Terrain

HEAD = 1.5  # m, standing
TRUNK = [(0, 0, 0.95), (0, 0, 1.05), (0, 0, 1.2), (0, 0, HEAD)]
LEG = [(0.09, 0, 0.93), (0.09, 0.01, 0.5), (0.09, 0, 0.08), (0.09, 0.13, 0.02)]
ARM = [(0.18, 0, 1.4), (0.45, 0, 1.4), (0.7, 0, 1.4)]


def stick_figure():
    """An adult in a T-pose, at the origin and facing +Y."""
    limbs = [np.multiply(limb, [side, 1, 1]) for limb in (LEG, ARM) for side in (-1, 1)]
    places = np.vstack([TRUNK, *limbs])
    parents = (-1, 0, 1, 2, 0, 4, 5, 6, 0, 8, 9, 10, 2, 12, 13, 2, 15, 16)
    return Character(
        name="Stick",
        joints=tuple(map(str, range(len(places)))),
        parents=parents,
        legs=(Leg(4, 5, 6, 7), Leg(8, 9, 10, 11)),
        spine=(1, 2),
        head=3,
        arms=(Arm(12, 13, 14), Arm(15, 16, 17)),
        rest=Clip(30.0, places[None], np.tile(np.eye(3), (1, len(places), 1, 1))),
        tails=np.tile([0, 0.06, 0], (len(places), 1)),
    )


def room(*boxes):
    """A floor, and boxes that are each given by two opposite corners."""
    solids = [((-20, -20, -0.2), (20, 20, 0)), *boxes]
    corners = [np.stack(np.meshgrid(*np.transpose(each)), -1).reshape(-1, 3) for each in solids]
    faces = [ConvexHull(each).simplices + 8 * n for n, each in enumerate(corners)]
    names = tuple(f"Box {n}" for n in range(len(solids)))
    return Terrain(np.vstack(corners), np.vstack(faces), np.arange(len(solids)).repeat(12), names)


def wearer(seconds, way=(0, 0, 0), turn=0.0, fps=30.0):
    """Stands for half a second, moves `way` and turns smoothly, and stands again. Hands hang."""
    clock = np.arange(round(seconds * fps) + 1) / fps
    share = (1 - np.cos(np.pi * np.interp(clock, [0.5, seconds - 0.5], [0, 1]))) / 2
    head, gaze = np.outer(share, way) + np.array([0, 0.02, HEAD - 0.01]), about_z(turn * share)
    hanging = np.array([[-0.24, 0.12, -0.55], [0.24, 0.12, -0.55]])
    return Sensors(fps, head, gaze, head[:, None] + hanging @ gaze.swapaxes(1, 2))
