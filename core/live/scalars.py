"""One sample's maths on plain numbers: at this size, numpy's overhead would be most of the cost."""

from collections.abc import Sequence
from math import cos, exp, sin

import numpy as np

from ..arrays import Floats
from ..kinematics.sole import Sole


def share(dt: float, lag: float) -> float:
    """How much of the way to its input a first-order filter goes in `dt`. No lag: all of it."""
    return 1 - exp(-dt / lag) if lag > 0 else 1.0


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def ramp(value: float) -> float:
    """`signals.ease` for one number."""
    value = clamp(value, 0.0, 1.0)
    return value * value * (3 - 2 * value)


def excess(value: float, width: float) -> float:
    """The positive part of `value`, with the corner rounded over `width` to either side."""
    return max(value, 0.0) if abs(value) >= width else (value + width) ** 2 / (4 * width)


def turned(heading: float, bank: float = 0.0, pitch: float = 0.0) -> Floats:
    """`about_z(heading) @ about_y(bank) @ about_x(pitch)`."""
    a, b, c, d, e, f = cos(heading), sin(heading), cos(bank), sin(bank), cos(pitch), sin(pitch)
    return np.array(
        (
            (a * c, a * d * f - b * e, a * d * e + b * f),
            (b * c, b * d * f + a * e, b * d * e - a * f),
            (-d, c * f, c * e),
        )
    )


def rolled_ankle(sole: Sole, pitch: float, pivot: Sequence[float]) -> tuple[float, float, float]:
    """`Sole.rolled_ankle` for one pitch, and a `pivot` from `Sole.pivot`."""
    x, y, z = sole.ankle.tolist()
    along, up = (float(sole.heel), 0.0) if pitch > 0 else pivot[1:3]
    y, z, c, s = y - along, z - up, cos(pitch), sin(pitch)
    return x, along + c * y - s * z, up + s * y + c * z
