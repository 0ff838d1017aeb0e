"""A body and its scenery as a MuJoCo model, in MJCF."""

from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from ..arrays import Floats
from ..motion.character import ADULT_LEG
from .humanoid import Humanoid
from .scenery import Piece

SOLE_GRIP = 1.4  # Coefficient of friction: rubber on a dry floor.
CLOTH_GRIP = 0.6  # Likewise for the rest of the body.
_ARMATURE = 1e-4  # kg m² of tissue round a joint, for each N m of an adult's torque limit.


def build_scene(
    body: Humanoid, pieces: Sequence[Piece], options: Mapping[str, str], contact: Mapping[str, str]
) -> Element:
    """One torque motor for each hinge. Links touch the scenery, and not one another.

    `options` are the solver's attributes, and `contact` every geom's. Bodies, geoms, joints and
    motors take the names of the links and hinges, and piece number n is the geom `piece_n`.
    """
    scene = Element("mujoco", model="surefoot")
    SubElement(scene, "compiler", angle="radian")
    SubElement(scene, "option", dict(options))
    default = {"type": "mesh", "friction": str(CLOTH_GRIP), **contact}
    SubElement(SubElement(scene, "default"), "geom", default)
    assets, world = SubElement(scene, "asset"), SubElement(scene, "worldbody")
    _add_body(body, assets, world)
    for number, piece in enumerate(pieces):
        add_piece(scene, world, f"piece_{number}", piece.corners)
    motors = SubElement(scene, "actuator")
    for hinge, limit in zip(body.hinges, body.torque_limits, strict=True):
        reach = numbers([-limit, limit])
        SubElement(motors, "motor", name=hinge.name, joint=hinge.name, ctrlrange=reach)
    return scene


def add_piece(scene: Element, holder: Element, name: str, corners: Floats) -> None:
    # Meshes are stored in single precision, so each is given about its own middle.
    middle = corners.mean(0).round(6)
    SubElement(scene.findall("asset")[0], "mesh", name=name, vertex=numbers(corners - middle))
    SubElement(holder, "geom", name=name, mesh=name, pos=numbers(middle), contype="0")


def to_xml(scene: Element) -> str:
    """The text to simulate and to export: a model that MuJoCo saves has its numbers rounded."""
    indent(scene)
    return tostring(scene, "unicode")


def numbers(values: ArrayLike) -> str:
    return " ".join(f"{value:.10g}" for value in np.ravel(values).round(9).tolist())


def _add_body(body: Humanoid, assets: Element, world: Element) -> None:
    limits = iter(body.torque_limits * body.size / ADULT_LEG)
    elements: list[Element] = []
    for link in body.links:
        if link.parent < 0:
            element = SubElement(world, "body", name=link.name)
            SubElement(element, "freejoint", name="root")
        else:
            above = body.links[link.parent]
            turn = np.roll(Rotation.from_matrix(above.frame.T @ link.frame).as_quat(), 1)
            pose = {
                "pos": numbers((link.origin - above.origin) @ above.frame),
                "quat": numbers(turn),
            }
            element = SubElement(elements[link.parent], "body", pose, name=link.name)
        for hinge in link.part.hinges:
            axis, span = (
                numbers(hinge.sign * np.eye(3)[hinge.axis]),
                numbers([hinge.low, hinge.high]),
            )
            tissue = f"{_ARMATURE * next(limits):.4g}"
            SubElement(element, "joint", name=hinge.name, axis=axis, range=span, armature=tissue)
        SubElement(assets, "mesh", name=link.name, vertex=numbers(link.shape))
        geom = SubElement(element, "geom", name=link.name, mesh=link.name, conaffinity="0")
        geom.set("mass", numbers(link.mass))
        if link.part.kind in ("foot", "toe"):
            geom.set("friction", str(SOLE_GRIP))
        elements.append(element)
