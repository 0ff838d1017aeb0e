"""The mannequin's shape: tubes lofted through a few measured sections."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..core.arrays import Floats
from ..core.motion.signals import ease
from .skeleton import BONES, HEEL, SIDES

# Height, centre (x, y), and half width and depth. Limbs are the right-hand ones.
_TRUNK = [
    (0.835, 0, -0.005, 0.03, 0.03),
    (0.87, 0, -0.012, 0.125, 0.085),
    (0.94, 0, -0.012, 0.166, 0.108),
    (1.01, 0, -0.003, 0.155, 0.102),
    (1.11, 0, 0.005, 0.136, 0.092),
    (1.3, 0, 0.008, 0.162, 0.115),
    (1.41, 0, -0.005, 0.18, 0.095),
    (1.46, 0, -0.012, 0.14, 0.068),
    (1.495, 0, -0.012, 0.045, 0.045),
]
_NECK = [(1.46, 0, -0.012, 0.052, 0.052), (1.53, 0, 0, 0.043, 0.046), (1.6, 0, 0.005, 0.046, 0.05)]
_HEAD = [
    (1.535, 0, 0.062, 0.012, 0.012),
    (1.555, 0, 0.045, 0.046, 0.054),
    (1.61, 0, 0.02, 0.07, 0.088),
    (1.675, 0, 0.01, 0.079, 0.099),
    (1.725, 0, 0.006, 0.064, 0.08),
    (1.752, 0, 0.004, 0.033, 0.042),
    (1.76, 0, 0.004, 0.004, 0.005),
]
_LEG = [
    (0.085, 0.09, -0.004, 0.031, 0.036),
    (0.16, 0.09, -0.004, 0.035, 0.04),
    (0.36, 0.09, -0.01, 0.052, 0.06),
    (0.5, 0.09, 0.008, 0.052, 0.056),
    (0.72, 0.09, 0.008, 0.074, 0.082),
    (0.9, 0.086, -0.004, 0.082, 0.094),
    (0.99, 0.075, 0, 0.05, 0.06),
]
_ARM = [
    (0.72, 0.238, 0.008, 0.005, 0.014),
    (0.745, 0.243, 0.008, 0.013, 0.034),
    (0.82, 0.246, 0.006, 0.018, 0.043),
    (0.885, 0.245, 0, 0.02, 0.026),
    (1.05, 0.232, -0.006, 0.036, 0.04),
    (1.13, 0.225, -0.01, 0.034, 0.037),
    (1.28, 0.208, -0.004, 0.044, 0.05),
    (1.4, 0.188, 0, 0.052, 0.056),
    (1.445, 0.175, -0.003, 0.038, 0.042),
    (1.462, 0.165, -0.005, 0.01, 0.012),
]
# Distance ahead of the ankle, half width and height.
_SHOE = [
    (HEEL, 0.016, 0.05),
    (-0.05, 0.033, 0.092),
    (0.0, 0.039, 0.108),
    (0.04, 0.041, 0.098),
    (0.09, 0.046, 0.066),
    (0.135, 0.048, 0.052),
    (0.185, 0.036, 0.043),
    (0.205, 0.016, 0.028),
]
_SOLE_THICKNESS = 0.014
_AROUND = np.linspace(0, 2 * np.pi, 20, endpoint=False)


@dataclass(frozen=True)
class Tube:
    """`rings` (rings, points, 3), a paint for each quad between them, and each ring's weights."""

    rings: Floats
    paints: np.ndarray
    weights: dict[str, Floats]


def body_parts() -> Iterator[Tube]:
    yield _tube(_TRUNK, ["hips", "spine", "chest"], 0.08, "Trousers", (1.0, "Shirt"))
    yield _tube(_NECK, ["chest", "neck", "head"], 0.03, "Skin")
    yield _with_hair(_tube(_HEAD, ["head"], 0.0, "Skin"))
    leg = _tube(_LEG, ["foot.R", "shin.R", "thigh.R"], 0.05, "Trousers")
    arm = _tube(_ARM, ["hand.R", "forearm.R", "upper_arm.R"], 0.04, "Skin", (1.24, "Shirt"))
    for part in (leg, arm, _shoe()):
        yield part
        yield Tube(
            part.rings[:, ::-1] * (SIDES["L"], 1, 1),
            np.roll(part.paints[:, ::-1], -1, axis=1),
            {bone.replace(".R", ".L"): weight for bone, weight in part.weights.items()},
        )


def _sections(rows: Sequence[Sequence[float]], between: int) -> Floats:
    """The rows, with more between them on a smooth curve: (columns, rings, 1)."""
    table = np.array(rows)
    steps = np.linspace(0, len(table) - 1, between * (len(table) - 1) + 1)
    along = np.interp(steps, np.arange(len(table)), table[:, 0])
    return PchipInterpolator(table[:, 0], table)(along).T[..., None]


def _tube(
    rows: Sequence[Sequence[float]],
    bones: list[str],
    blend: float,
    paint: str,
    above: tuple[float, str] = (np.inf, ""),
) -> Tube:
    """An upright tube over `bones`, lowest first, which share it for `blend` metres at a joint."""
    z, x, y, width, depth = _sections(rows, 4)
    rings = np.stack(
        np.broadcast_arrays(x + width * np.cos(_AROUND), y + depth * np.sin(_AROUND), z), -1
    )
    joints = [min(BONES[bone].head[2], BONES[bone].tail[2]) for bone in bones[1:]]
    past = [ease((z[:, 0] - joint + blend) / (2 * blend)) for joint in joints]
    shares = -np.diff([np.ones(len(z)), *past, np.zeros(len(z))], axis=0)
    paints = np.where(rings[:-1, :, 2] >= above[0], above[1], paint)
    return Tube(rings, paints, dict(zip(bones, shares, strict=True)))


def _with_hair(head: Tube) -> Tube:
    """The hairline is a tilted ring, so the rings are tilted to meet it."""
    rings = head.rings.copy()
    hairline = len(rings) // 2
    tilt = np.interp(np.arange(len(rings)), [3, hairline, len(rings) - 1], [0, 0.3, 0])
    rings[..., 2] += tilt[:, None] * (rings[..., 1] - 0.01)
    paints = head.paints.copy()
    paints[hairline:] = "Hair"
    return replace(head, rings=rings, paints=paints)


def _shoe() -> Tube:
    y, width, height = _sections(_SHOE, 3)
    arch = np.linspace(0, np.pi, 11)
    across = np.r_[-np.cos(arch), np.linspace(1, -1, 5)]
    upper = _SOLE_THICKNESS + (height - _SOLE_THICKNESS) * np.abs(np.sin(arch)) ** 0.7
    ball = BONES["toe.R"].head
    rings = np.stack(
        np.broadcast_arrays(ball[0] + width * across, y, np.pad(upper, ((0, 0), (0, 5)))), -1
    )
    paints = np.tile(np.where(np.arange(len(across)) < len(arch) - 1, "Shoe", "Sole"), (len(y), 1))
    # All that is ahead of the ball belongs to the toe, so that it lies still as the heel rises.
    toe = ease((y[:, 0] - ball[1]) / 0.03 + 1)
    return Tube(rings, paints[:-1], {"foot.R": 1 - toe, "toe.R": toe})
