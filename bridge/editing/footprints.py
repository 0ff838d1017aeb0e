"""Footprints as ordinary objects, and the edits that an artist has made to them.

All is kept in custom properties, so that the command and scripts see it with no add-on enabled.
An edit is whatever differs from how the last plan left things, which is noted on the armature.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import dist, isfinite, remainder, tau

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import SurefootError
from ...core.motion.character import SIDES
from ...core.motion.rotations import UP, between, heading_of, rotate, unit
from ...core.request import Footprint
from ..scene import to_world
from ..tags import HAND, NUDGE, OWNER, PINNED, PLAN, SIDE, STEP, is_footprint

_OF_HANDS = " hands"  # After a key of the stored plan.
_MOVED, _TURNED = 5e-4, 2e-3  # m and radians. Less is rounding.


@dataclass(frozen=True)
class Edits:
    """The footprints that the next plan must obey, and the places that it must avoid."""

    pinned: tuple[Footprint, ...] = ()
    deleted: tuple[Footprint, ...] = ()


def footprints(armature: Object, hands: bool = False) -> list[Object]:
    """The character's footprint objects, or the markers of its `hands`, in their order of use."""
    if PLAN not in armature:
        return []
    found = [o for o in bpy.context.scene.objects if is_footprint(o) and o.get(OWNER) == armature]
    return sorted((obj for obj in found if (HAND in obj) == hands), key=lambda obj: obj[STEP])


def read_edits(armature: Object, hands: bool = False) -> Edits:
    """A footprint is pinned once it is moved, turned, nudged or duplicated."""
    objects = footprints(armature, hands)
    if not (objects or (hands and footprints(armature))):  # Deleting them all starts again.
        return Edits()
    bpy.context.view_layer.update()  # A script may only just have moved one.
    laid, copies = recalled(armature, "laid", hands), Counter(obj[STEP] for obj in objects)
    pinned = []
    for obj, now in zip(objects, read_footprints(objects), strict=True):
        step = obj[STEP]
        is_new = copies[step] > 1 or step not in range(len(laid))
        if obj.get(PINNED) or now.nudge or is_new or _differ(now, laid[step]):
            pinned.append(now)
    gone = [footprint for step, footprint in enumerate(laid) if not copies[step]]
    deleted = (
        replace(each, deleted=True) for each in (*recalled(armature, "deleted", hands), *gone)
    )
    return Edits(tuple(pinned), tuple(deleted))


def read_footprints(objects: Sequence[Object]) -> list[Footprint]:
    matrices = np.reshape([obj.matrix_world for obj in objects], (-1, 4, 4))
    points = to_world(np.array([[0.0, 0, 0], [0, 1, 0], UP]), matrices)
    for obj, is_finite in zip(objects, np.isfinite(points).all((1, 2)), strict=True):
        nudge = obj.get(NUDGE, 0.0)
        is_sound = is_finite and isinstance(nudge, int | float) and isfinite(nudge)
        if not is_sound or obj[SIDE] not in SIDES:
            raise SurefootError(
                f'The footprint "{obj.name}" has a side, place or nudge that makes no sense. '
                "Delete it."
            )
    middles, aheads, aboves = points.swapaxes(0, 1)
    # A sole takes the ground's slope, and a palm the marker's own.
    is_hand = np.array([HAND in obj for obj in objects], bool)
    normals = np.where(is_hand[:, None], unit(aboves - middles), UP)
    headings = heading_of(rotate(between(normals, UP), aheads - middles)).tolist()
    return [
        Footprint(obj.name, SIDES.index(obj[SIDE]), at, way, float(obj.get(NUDGE, 0)), False, up)
        for obj, at, way, up in zip(objects, middles, headings, normals, strict=True)
    ]


def remember(armature: Object, hands: bool, **lists: Iterable[Footprint]) -> None:
    if PLAN not in armature:
        armature[PLAN] = {}
    for key, each in lists.items():
        armature[PLAN][key + _OF_HANDS * hands] = [
            {
                "name": f.name,
                "side": f.side,
                "place": [*map(float, f.position), f.heading, *f.normal],
            }
            for f in each
        ]


def recalled(armature: Object, key: str, hands: bool = False) -> list[Footprint]:
    found = []
    for each in armature.get(PLAN, {}).get(key + _OF_HANDS * hands, []):
        x, y, z, heading, *normal = each["place"]
        footprint = Footprint(each["name"], each["side"], np.array([x, y, z]), heading)
        found.append(replace(footprint, normal=np.array(normal or UP)))
    return found


def _differ(now: Footprint, then: Footprint) -> bool:
    turn = abs(remainder(now.heading - then.heading, tau)) + dist(now.normal, then.normal)
    return dist(now.position, then.position) > _MOVED or turn > _TURNED or now.side != then.side
