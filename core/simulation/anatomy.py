"""What every simulated body has in common: its links, their masses and their hinges."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..motion.character import LEFT, RIGHT, SIDES
from ..presets import read_preset


@dataclass(frozen=True)
class Hinge:
    """A turn about one `axis` of its link, from `low` to `high` radians.

    `sign` is -1 where the left side mirrors the right, so that equal angles are mirrored poses.
    `strength`, `servo` and `posture` are an adult's, as `presets/body.toml` describes them.
    """

    name: str
    kind: str
    axis: int
    sign: int
    low: float
    high: float
    strength: float
    servo: float
    posture: float


@dataclass(frozen=True)
class Segment:
    """A link of any body. `share` is of the body's mass, and `radius` an adult's, in metres."""

    name: str
    kind: str
    side: int | None
    parent: str | None
    share: float
    radius: float
    hinges: tuple[Hinge, ...]


@cache
def anatomy() -> tuple[Segment, ...]:
    """The links in MuJoCo's order: depth first, and left before right."""
    table = read_preset("body")

    def branch(kind: str, side: int | None, parent: str | None) -> list[Segment]:
        entry = table[kind]
        name = kind if side is None else f"{SIDES[side]}_{kind}"
        hinges = []
        for axis, (low, high, strength) in entry.get("hinges", {}).items():
            turn = "xyz".index(axis), -1 if side == LEFT and axis != "x" else 1
            numbers = np.radians(low), np.radians(high), strength, entry["servo"], entry["posture"]
            hinges.append(Hinge(f"{name}_{axis}", kind, *turn, *numbers))
        parts = [Segment(name, kind, side, parent, entry["mass"], entry["radius"], tuple(hinges))]
        for child, below in table.items():
            if below.get("parent") == kind:
                for each in (LEFT, RIGHT) if below.get("paired") and side is None else (side,):
                    parts += branch(child, each, name)
        return parts

    return tuple(branch("pelvis", None, None))
