"""Terrains of boxes, made with no Blender."""

import numpy as np
from scipy.spatial import ConvexHull

from surefoot.core.terrain.terrain import Terrain


def solids(*boxes):
    """A floor, and boxes that are each given by two opposite corners."""
    boxes = [((-20, -20, -0.2), (20, 20, 0)), *boxes]
    corners = [np.stack(np.meshgrid(*np.transpose(each)), -1).reshape(-1, 3) for each in boxes]
    faces = [ConvexHull(each).simplices + 8 * n for n, each in enumerate(corners)]
    return Terrain.of(np.vstack(corners), np.vstack(faces))


def flight(steps, rise, run, lead=1.0):
    return solids(*(((-1, lead + run * n, 0), (1, 9, rise * (n + 1))) for n in range(steps)))
