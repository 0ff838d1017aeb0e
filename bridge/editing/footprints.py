"""Footprints as ordinary objects, and the edits that an artist has made to them.

All is kept in custom properties, so that the command and scripts see it with no add-on enabled.
An edit is whatever differs from how the last plan left things, which is noted on the armature.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import SurefootError
from ...core.motion.character import SIDES
from ...core.motion.rotations import heading_of, wrapped
from ...core.request import Footprint
from ..scene import to_world
from ..tags import NUDGE, OWNER, PINNED, PLAN, SIDE, STEP

_MOVED, _TURNED = 5e-4, 2e-3  # m and radians. Less is rounding.


@dataclass(frozen=True)
class Edits:
    """The footprints that the next plan must obey, and the places that it must avoid."""

    pinned: tuple[Footprint, ...] = ()
    deleted: tuple[Footprint, ...] = ()


def is_footprint(obj: Object) -> bool:
    return STEP in obj and SIDE in obj


def footprints(armature: Object) -> list[Object]:
    """The character's footprint objects, in the order that they are stepped on."""
    if PLAN not in armature:
        return []
    found = [o for o in bpy.context.scene.objects if is_footprint(o) and o.get(OWNER) == armature]
    return sorted(found, key=lambda obj: obj[STEP])


def read_edits(armature: Object) -> Edits:
    """A footprint is pinned once it is moved, turned, nudged or duplicated."""
    objects = footprints(armature)
    if not objects:  # Deleting them all is how one starts again.
        return Edits()
    laid, copies = recalled(armature, "laid"), Counter(obj[STEP] for obj in objects)
    pinned = []
    for obj in objects:
        now, step = read_footprint(obj), obj[STEP]
        is_new = copies[step] > 1 or step not in range(len(laid))
        if obj.get(PINNED) or now.nudge or is_new or _differ(now, laid[step]):
            pinned.append(now)
    gone = [footprint for step, footprint in enumerate(laid) if not copies[step]]
    deleted = (replace(each, deleted=True) for each in (*recalled(armature, "deleted"), *gone))
    return Edits(tuple(pinned), tuple(deleted))


def read_footprint(obj: Object) -> Footprint:
    middle, ahead = to_world(np.array([[0.0, 0, 0], [0, 1, 0]]), obj.matrix_world)
    nudge = obj.get(NUDGE, 0.0)
    is_sound = isinstance(nudge, int | float) and np.isfinite([*middle, *ahead, nudge]).all()
    if not is_sound or obj[SIDE] not in SIDES:
        raise SurefootError(
            f'The footprint "{obj.name}" has a side, place or nudge that makes no sense. Delete it.'
        )
    heading = float(heading_of(ahead - middle))
    return Footprint(obj.name, SIDES.index(obj[SIDE]), middle, heading, float(nudge))


def remember(armature: Object, **lists: Iterable[Footprint]) -> None:
    armature[PLAN] = {
        key: [
            {"name": f.name, "side": f.side, "place": [*map(float, f.position), f.heading]}
            for f in each
        ]
        for key, each in lists.items()
    }


def recalled(armature: Object, key: str) -> list[Footprint]:
    return [
        Footprint(each["name"], each["side"], np.array(each["place"][:3]), each["place"][3])
        for each in armature.get(PLAN, {}).get(key, [])
    ]


def _differ(now: Footprint, then: Footprint) -> bool:
    moved = np.linalg.norm(now.position - then.position) > _MOVED
    return bool(
        moved
        or abs(wrapped(np.subtract(now.heading, then.heading))) > _TURNED
        or now.side != then.side
    )
