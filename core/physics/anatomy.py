"""What every simulated body has in common: its links, their masses and their hinges."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ..motion.character import LEFT, RIGHT, SIDES


@dataclass(frozen=True)
class Hinge:
    """A turn about one `axis` of its link, from `low` to `high` radians.

    `sign` is -1 where the left side mirrors the right, so that equal angles are mirrored poses.
    `strength` is an adult's torque limit, in N m for each kg of the body.
    """

    name: str
    axis: int
    sign: int
    low: float
    high: float
    strength: float


@dataclass(frozen=True)
class Part:
    """A link of any body. `share` is of the body's mass, and `radius` an adult's, in metres."""

    name: str
    kind: str
    side: int | None
    parent: str | None
    share: float
    radius: float
    hinges: tuple[Hinge, ...]


@cache
def anatomy() -> tuple[Part, ...]:
    """The links in MuJoCo's order: depth first, and left before right."""
    table = tomllib.loads((Path(__file__).parents[2] / "presets" / "body.toml").read_text())

    def branch(kind: str, side: int | None, parent: str | None) -> list[Part]:
        entry = table[kind]
        name = kind if side is None else f"{SIDES[side]}_{kind}"
        hinges = tuple(
            Hinge(
                f"{name}_{axis}",
                "xyz".index(axis),
                -1 if side == LEFT and axis != "x" else 1,
                np.radians(low),
                np.radians(high),
                strength,
            )
            for axis, (low, high, strength) in entry.get("hinges", {}).items()
        )
        parts = [Part(name, kind, side, parent, entry["mass"], entry["radius"], hinges)]
        for child, below in table.items():
            if below.get("parent") == kind:
                for each in (LEFT, RIGHT) if below.get("paired") and side is None else (side,):
                    parts += branch(child, each, name)
        return parts

    return tuple(branch("pelvis", None, None))
