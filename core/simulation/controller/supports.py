"""Which points of the body may bear weight on each frame of a motion."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Indices, Mask
from ...contacts.contact import Contact
from ...contacts.stances import Stances
from ...motion.character import LEFT, RIGHT
from ...motion.rotations import UP, rotate
from ...performance import Performance
from ...terrain.ground import Ground
from ..bearing import gaps_under, underside
from ..humanoid import Humanoid

SEAT = 2  # The support after the left foot and the right.
_SOLE_TOUCH = 0.002  # Leg lengths over its lowest point within which a sole bears.
_SEAT_TOUCH = 0.012  # The same for the rump and the thighs, which are soft.
_ARMREST = 0.08  # Leg lengths over a seat, from which a surface is nothing to sit on.
_HANDOVER = 0.1  # s in which a support takes up its load, or gives it up.
_UNSURE = 0.03  # s at each end of a stance. A foot may be in the air, and a push would fling it.


@dataclass(frozen=True)
class Patches:
    """A few slots for points of contact, each on one of `links` and of one of three `supports`.

    `points` (frames, slots, 3) are in the links' own frames, and count where `active`.
    `normals` (frames, 3, 3) are the ground's under each support, and `load` (frames, 3) rises from
    0 to 1 after it lands and falls again before it lifts.
    """

    links: Indices
    supports: Indices
    points: Floats
    active: Mask
    normals: Floats
    load: Floats

    def in_world(self, origins: Floats, frames: Floats) -> Floats:
        return origins[:, self.links] + rotate(frames[:, self.links], self.points)


def find_patches(
    body: Humanoid, motion: Performance, origins: Floats, frames: Floats, ground: Ground
) -> Patches:
    """`origins` and `frames` are the links' poses on each frame of `motion`."""
    count, fps = len(motion.clip), motion.clip.fps
    clock = np.arange(count) / fps
    slots, normals, load = [], np.tile(UP, (count, 3, 1)), np.zeros((count, 3))
    feet = [Stances.of(motion.footsteps, side, count, fps) for side in (LEFT, RIGHT)]
    for side, stances in enumerate(feet):
        load[:, side] = _load(clock, stances.contacts, _UNSURE)
    for side, stances in enumerate(feet):
        links = body.foot_links(side)
        # With no other foot to bear the weight, one that is barely down must.
        bears = stances.planted & ((load[:, side] > 0) | (load[:, 1 - side] == 0))
        ceiling = np.where(bears, stances.ceiling(body.size), np.nan)
        gaps = _gaps(body, links, origins, frames, ground, ceiling)
        slots += [(side, *slot) for slot in _touching(body, links, gaps, _SOLE_TOUCH)]
        normals[:, side] = stances.pose[2]
    if motion.sittings:
        gaps = seat_gaps(body, motion, origins, frames, ground)
        slots += [(SEAT, *slot) for slot in _touching(body, body.seat_links, gaps, _SEAT_TOUCH)]
        load[:, SEAT] = _load(clock, motion.sittings, 0.0)
    supports, owners, points, active = map(np.array, zip(*slots, strict=True))
    return Patches(owners, supports, points.swapaxes(0, 1), active.T, normals, load)


def seat_gaps(
    body: Humanoid, motion: Performance, origins: Floats, frames: Floats, ground: Ground
) -> list[tuple[Floats, Floats]]:
    """For each link that can sit: points under it, and their heights over the seat while seated."""
    clock, ceiling = np.arange(len(origins)) / motion.clip.fps, np.full(len(origins), np.nan)
    for sitting in motion.sittings:
        seated = (clock >= sitting.lands) & (clock < sitting.lifts)
        ceiling[seated] = sitting.at(clock[seated])[0][:, 2] + _ARMREST * body.size
    return _gaps(body, body.seat_links, origins, frames, ground, ceiling)


def _load(clock: Floats, contacts: Sequence[Contact], margin: float) -> Floats:
    lands, lifts = np.transpose([(each.lands + margin, each.lifts - margin) for each in contacts])
    last = np.maximum(lands.searchsorted(clock) - 1, 0)
    return np.clip(np.minimum(clock - lands[last], lifts[last] - clock) / _HANDOVER, 0, 1)


def _gaps(
    body: Humanoid,
    links: list[int],
    origins: Floats,
    frames: Floats,
    ground: Ground,
    ceiling: Floats,
) -> list[tuple[Floats, Floats]]:
    under = {link: underside(body, link) for link in links}
    return [
        (points, gaps_under(points, origins[:, link], frames[:, link], ground, ceiling))
        for link, points in under.items()
    ]


def _touching(
    body: Humanoid, links: list[int], gaps: list[tuple[Floats, Floats]], touch: float
) -> list[tuple[int, Floats, Mask]]:
    """For each link, the corners of its patch that is within `touch` of the lowest point of all."""
    lowest = np.min([heights.min(1) for _, heights in gaps], 0)
    slots = []
    for link, (points, heights) in zip(links, gaps, strict=True):
        plan = points[:, [0, 2 if body.links[link].part.kind == "thigh" else 1]]
        near = np.isfinite(heights) & (heights <= lowest[:, None] + touch * body.size)
        chosen: list[Indices] = []
        for corner in ([1, 1], [-1, 1], [-1, -1], [1, -1]):
            best = np.where(near, plan @ corner, -np.inf).argmax(1)
            fresh = np.all([near.any(1), *(best != other for other in chosen)], 0)
            slots.append((link, points[best], fresh))
            chosen.append(best)
    return slots
