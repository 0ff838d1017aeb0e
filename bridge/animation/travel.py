"""Put a character's travel back where its clip had it: on the object, a root bone or the hips."""

import numpy as np

from ...core.arrays import Floats
from ...core.motion.character import HIPS
from ...core.motion.rotations import about_z, unit
from ...core.performance import Performance
from ...core.rigging.matrices import rotation_of
from ...core.rigging.names import words
from ..rig import Rig
from .dependencies import object_is_plain
from .kinematics import OBJECT, Kinematics
from .source import Source

_IN_PLACE = 0.5  # Leg lengths. Hips that stay within this are walking on the spot.
_CARRIED = 0.5  # Share of the hips' travel that something must make to count as carrying them.
_SQUARE = np.cos(np.radians(25))  # A body this close to an axis of its root faces along that axis.


def carry(
    source: Source, performance: Performance, kinematics: Kinematics, roots: list[int]
) -> None:
    """Key the object or one of `roots`, topmost first, unless the travel is left to the hips."""
    rig = kinematics.rig
    candidates = [OBJECT] * object_is_plain(rig.armature, source.channels.tracks) + roots
    worlds = Kinematics(rig, source.channels, source.stage).worlds(candidates)
    before = dict(zip(candidates, worlds.swapaxes(0, 1), strict=True))
    carrier = _find_carrier(rig, source, before)
    if carrier is None:
        return
    if source.keep_timing:
        positions = before[carrier][:, :3, 3].copy()
        positions[:, 2] = positions[0, 2] + performance.root[:, 2] - performance.root[0, 2]
        kinematics.place(carrier, None, positions)
    else:
        level = _facing_ahead(rig, source, rotation_of(before[carrier]))
        kinematics.place(carrier, about_z(performance.heading) @ level, performance.root)


def _find_carrier(rig: Rig, source: Source, worlds: dict[int, Floats]) -> int | None:
    travelled = _extent(source.clip.positions[:, HIPS])
    if travelled > _IN_PLACE * rig.leg_length:
        carrying = (c for c in worlds if _extent(worlds[c][:, :3, 3]) > _CARRIED * travelled)
        return next(carrying, None)
    if source.keep_timing:
        return None
    # A cycle on the spot travels on its root bone, from which a game engine takes root motion.
    bones = [carrier for carrier in worlds if carrier != OBJECT]
    named = [bone for bone in bones if "root" in words(rig.skeleton.names[bone])]
    return next(iter(named or bones), None)


def _facing_ahead(rig: Rig, source: Source, rotations: Floats) -> Floats:
    """The carrier's rotation when the body on it faces +Y."""
    left, right = (source.clip.positions[:, leg.thigh] for leg in rig.character.legs)
    across = unit(np.einsum("fij,fi->j", rotations, right - left))
    axis = np.abs(across).argmax()
    if abs(across[axis]) > _SQUARE:
        across = np.sign(across) * np.eye(3)[axis]
    typical = rotations[len(rotations) // 2]
    x, y, _ = typical @ across
    return about_z(-np.arctan2(y, x)) @ typical


def _extent(positions: Floats) -> float:
    return float(np.hypot(*np.ptp(positions[:, :2], axis=0)))
