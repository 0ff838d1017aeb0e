"""Chairs that tilt or swivel: each is a rigid body on one hinge, simulated with the character."""

from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ..arrays import Floats
from ..motion.rotations import UP, about, length, unit
from ..terrain.terrain import Terrain
from .model import numbers
from .scenery import Piece

_MASS = 8.0  # kg, for an adult's chair, as are the rest.
_TILT = {"stiffness": 105.0, "damping": 25.0}  # N m a radian, and N m s a radian.
_SWIVEL = {"damping": 1.5, "frictionloss": 0.5}  # N m s a radian, and N m.
_FURTHEST_BACK = 0.35  # rad
_SITTER = 500.0  # N on the seat.


@dataclass(frozen=True)
class Chair:
    """`parts` are the terrain's objects that belong to it, and `mobility` is "tilt" or "swivel"."""

    name: str
    parts: tuple[int, ...]
    mobility: str

    def hinge(self, terrain: Terrain) -> tuple[Floats, Floats]:
        """The middle of its underside, and an axis: upright, or level to tip it back."""
        corners = self.corners(terrain)
        share = (corners[:, 2] - corners[:, 2].min()) / max(np.ptp(corners[:, 2]), 1e-9)
        base, top = corners[share < 0.1], corners[share > 0.85]
        middle = np.append(base[:, :2].mean(0), corners[:, 2].min())
        if self.mobility == "swivel":
            return middle, UP
        back = (top.mean(0) - middle) * [1, 1, 0]
        # A stool has no back to tell which way it faces. Furniture is modelled facing -Y.
        back = unit(back) if length(back) > 0.1 * np.ptp(corners[:, 0]) else np.array([0.0, 1, 0])
        return middle, np.cross(UP, back)

    def motion(self, terrain: Terrain, angles: Floats) -> Floats:
        """The world transform (frames, 4, 4) that turns the chair from rest by each angle."""
        point, axis = self.hinge(terrain)
        matrices = np.tile(np.eye(4), (len(angles), 1, 1))
        matrices[:, :3, :3] = about(angles[:, None] * axis)
        matrices[:, :3, 3] = point - matrices[:, :3, :3] @ point
        return matrices

    def corners(self, terrain: Terrain) -> Floats:
        return terrain.vertices[np.unique(terrain.triangles[np.isin(terrain.owners, self.parts)])]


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
        top = chair.corners(terrain)[:, 2].max() + 1e-3
        seat = max(terrain.height(point[None], top)[0] - point[2], 0.0) / size
        centre = numbers(point + size * seat * UP)
        SubElement(element, "inertial", pos=centre, mass=numbers(mass), diaginertia=inertia)
        joint = SubElement(element, "joint", pos=numbers(point), axis=numbers(axis))
        settings = dict(_TILT if chair.mobility == "tilt" else _SWIVEL)
        if chair.mobility == "tilt":
            # The spring also holds up a sitter, who would topple about a low hinge.
            settings["stiffness"] += _SITTER * seat
            joint.set("range", numbers([0, _FURTHEST_BACK]))
        for name, value in settings.items():
            joint.set(name, numbers(value * size**4))
        for index, piece in enumerate(pieces):
            if piece.owner in chair.parts and (name := f"piece_{index}") in geoms:
                world.remove(geoms[name])
                element.append(geoms.pop(name))
