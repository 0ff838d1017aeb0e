"""Chairs that tilt or swivel: each is a rigid body on one hinge, simulated with the character."""

from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..arrays import Floats
from ..motion.rotations import UP, about, length, unit
from ..physics.mjcf import numbers
from ..physics.scenery import Piece
from ..terrain.terrain import Terrain

_MASS = 8.0  # kg, for an adult's chair, as are the rest.
# Spring in N m a radian, damping in N m s a radian, and range in radians.
_TILT = {"stiffness": 120.0, "damping": 25.0}
_SWIVEL = {"damping": 1.5, "frictionloss": 0.5}
_FURTHEST_BACK = 0.3


@dataclass(frozen=True)
class Chair:
    """`parts` are the terrain's objects that belong to it, and `mobility` is "tilt" or "swivel"."""

    name: str
    parts: tuple[int, ...]
    mobility: str

    def hinge(self, terrain: Terrain) -> tuple[Floats, Floats]:
        """A point and an axis: upright through the base's middle, or along its rear edge."""
        corners = terrain.vertices[
            np.unique(terrain.triangles[np.isin(terrain.owners, self.parts)])
        ]
        share = (corners[:, 2] - corners[:, 2].min()) / max(np.ptp(corners[:, 2]), 1e-9)
        base, top = corners[share < 0.1], corners[share > 0.85]
        middle = np.append(base[:, :2].mean(0), corners[:, 2].min())
        if self.mobility == "swivel":
            return middle, UP
        back = (top.mean(0) - middle) * [1, 1, 0]
        # A stool has no back to tell which way it faces. Furniture is modelled facing -Y.
        back = unit(back) if length(back) > 0.1 * np.ptp(corners[:, 0]) else np.array([0.0, 1, 0])
        return middle + back * ((base - middle) @ back).max(), np.cross(UP, back)

    def motion(self, terrain: Terrain, angles: Floats) -> Floats:
        """The world transform (frames, 4, 4) that turns the chair from rest by each angle."""
        point, axis = self.hinge(terrain)
        matrices = np.tile(np.eye(4), (len(angles), 1, 1))
        matrices[:, :3, :3] = about(angles[:, None] * axis)
        matrices[:, :3, 3] = point - matrices[:, :3, :3] @ point
        return matrices


def add_chairs(
    scene: Element, chairs: Sequence[Chair], pieces: Sequence[Piece], terrain: Terrain, size: float
) -> None:
    """Move each chair's pieces to a body of its own. Their angles follow the body's in `qpos`."""
    world = scene.findall("worldbody")[0]
    geoms = {geom.get("name"): geom for geom in world.findall("geom")}
    for number, chair in enumerate(chairs):
        point, axis = chair.hinge(terrain)
        element = SubElement(world, "body", name=f"chair_{number}")
        mass = _MASS * size**3
        inertia = numbers(np.full(3, mass * (0.25 * size) ** 2))
        centre = point + size * (0.45 * UP + 0.2 * np.cross(UP, axis))
        SubElement(
            element, "inertial", pos=numbers(centre), mass=numbers(mass), diaginertia=inertia
        )
        settings = _TILT if chair.mobility == "tilt" else _SWIVEL
        joint = SubElement(element, "joint", pos=numbers(point), axis=numbers(axis))
        for name, value in settings.items():
            joint.set(name, numbers(value * size**4))
        if chair.mobility == "tilt":
            joint.set("range", numbers([0, _FURTHEST_BACK]))
        for index, piece in enumerate(pieces):
            if (
                piece.owner in chair.parts
                and (geom := geoms.pop(f"piece_{index}", None)) is not None
            ):
                world.remove(geom)
                element.append(geom)
