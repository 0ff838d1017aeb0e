"""A body and its scenery as a MuJoCo model, in MJCF."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ..motion.character import ADULT_LEG
from .body import Body
from .scenery import Piece

SOLE_GRIP, CLOTH_GRIP = 1.4, 0.6  # Coefficients of friction.
# Inertia of the tissue round a joint, in kg m² for each N m of an adult's torque limit.
_ARMATURE = 1e-4
_GIVE = 0.008  # s. Stiffer contacts chatter, and softer ones let a heel sink.
_IMPEDANCE = "0.9 0.95 0.001"


def build_scene(body: Body, pieces: Sequence[Piece], timestep: float) -> Element:
    """One torque motor for each hinge. Links touch the scenery, and not one another.

    Bodies, their geoms, joints and motors take the names of the links and hinges.
    Piece number n is the world's geom `piece_n`.
    """
    scene = Element("mujoco", model="surefoot")
    SubElement(scene, "compiler", angle="radian")
    SubElement(scene, "option", timestep=repr(timestep), integrator="implicitfast")
    default = SubElement(scene, "default")
    contact = {"solref": numbers([max(_GIVE, 2 * timestep), 1]), "solimp": _IMPEDANCE}
    SubElement(default, "geom", contact, type="mesh", friction=str(CLOTH_GRIP))
    assets, world = SubElement(scene, "asset"), SubElement(scene, "worldbody")
    _add_body(body, assets, world)
    for number, piece in enumerate(pieces):
        # Meshes are stored in single precision, so each is given about its own middle.
        name, middle = f"piece_{number}", piece.corners.mean(0).round(6)
        SubElement(assets, "mesh", name=name, vertex=numbers(piece.corners - middle))
        SubElement(world, "geom", name=name, mesh=name, pos=numbers(middle), contype="0")
    motors = SubElement(scene, "actuator")
    for hinge, limit in zip(body.hinges, body.torque_limits, strict=True):
        reach = numbers([-limit, limit])
        SubElement(motors, "motor", name=hinge.name, joint=hinge.name, ctrlrange=reach)
    return scene


def to_xml(scene: Element) -> str:
    """The text to simulate and to export: a model that MuJoCo saves has its numbers rounded."""
    indent(scene)
    return tostring(scene, "unicode")


def numbers(values: ArrayLike) -> str:
    return " ".join(f"{value:.10g}" for value in np.ravel(values).round(9).tolist())


def _add_body(body: Body, assets: Element, world: Element) -> None:
    limits = iter(body.torque_limits * body.size / ADULT_LEG)
    elements: list[Element] = []
    for link in body.links:
        if link.parent < 0:
            element = SubElement(world, "body", name=link.name)
            SubElement(element, "freejoint", name="root")
        else:
            above = body.links[link.parent]
            element = SubElement(
                elements[link.parent],
                "body",
                name=link.name,
                pos=numbers((link.origin - above.origin) @ above.frame),
                quat=numbers(
                    np.roll(Rotation.from_matrix(above.frame.T @ link.frame).as_quat(), 1)
                ),
            )
        for hinge in link.part.hinges:
            SubElement(
                element,
                "joint",
                name=hinge.name,
                axis=numbers(hinge.sign * np.eye(3)[hinge.axis]),
                range=numbers([hinge.low, hinge.high]),
                armature=f"{_ARMATURE * next(limits):.4g}",
            )
        SubElement(assets, "mesh", name=link.name, vertex=numbers(link.shape))
        mass = numbers(link.mass)
        geom = SubElement(
            element, "geom", name=link.name, mesh=link.name, mass=mass, conaffinity="0"
        )
        if link.part.kind in ("foot", "toe"):
            geom.set("friction", str(SOLE_GRIP))
        elements.append(element)
