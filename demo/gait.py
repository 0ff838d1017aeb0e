"""One stride of ordinary walking or running, shaped after the usual gait-laboratory curves.

A phase counts strides from the right heel's strike. Poses are given as each bone's turn away from
its rest pose, in the armature's space.
"""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator
from scipy.spatial.transform import Rotation

from ..core.arrays import Floats
from .skeleton import BONES, HEEL, SIDES

STRIDE = 1.3  # m
_TRACK = 0.07  # m from the line of travel to each foot


class GaitTables(NamedTuple):
    """Metres, seconds and degrees. The tables are by phase.

    The ankle stands `lands_ahead` of where the hips were as it landed. `hips` is their mean height,
    their bob, and the phase at which they are lowest. `pitch` is the sole's, toes up. `swing` is
    the knee's bend, and how far the line from hip to ankle points ahead. `arms` is the shoulder's
    swing and the elbow's mean bend.
    """

    stride: float
    seconds: float
    toe_off: float
    lands_ahead: float
    hips: tuple[float, float, float]
    pitch: dict[float, float]
    swing: dict[float, tuple[float, float]]
    arms: tuple[float, float] = (16, 24)
    lean: float = 0.0


WALK = GaitTables(
    stride=STRIDE,
    seconds=1.1,
    toe_off=0.58,
    lands_ahead=0.32,
    hips=(0.947, 0.0135, 0.043),
    pitch={0: 20, 0.04: 8, 0.12: 0, 0.3: 0, 0.4: -1.6, 0.48: -9, 0.54: -24, 0.58: -41}
    | {0.62: -58, 0.67: -62, 0.76: -34, 0.85: -4, 0.95: 19},
    swing={0.65: (56, -23), 0.73: (65, -11), 0.86: (36, 12), 0.96: (7, 21)},
)
RUN = GaitTables(
    stride=2.3,
    seconds=0.733,
    toe_off=0.33,
    lands_ahead=0.24,
    hips=(0.905, 0.035, 0.16),
    pitch={0: 8, 0.06: 0, 0.17: 0, 0.25: -16, 0.33: -50, 0.45: -75, 0.6: -80, 0.78: -25, 0.93: 8},
    swing={0.45: (68, -38), 0.62: (108, -18), 0.8: (80, 14), 0.93: (34, 22)},
    arms=(28, 88),
    lean=6,
)


def stride_poses(phase: Floats, gait: GaitTables = WALK) -> tuple[Floats, dict[str, Rotation]]:
    """The hips' place (frames, 3) as seen from a point that travels evenly, and all the turns."""
    hips, pelvis = _pelvis(phase, gait)
    swing = np.cos(2 * np.pi * phase)
    nod = np.cos(4 * np.pi * (phase - 0.1))
    chest = _turn(-3 - gait.lean - 0.6 * nod, 1.0 * np.sin(2 * np.pi * phase), -4.5 * swing)
    turns = {
        "hips": pelvis,
        "spine": _turn(-2 - gait.lean, 0, 0.5 * swing),
        "chest": chest,
        "neck": _turn(-4, 0, -2 * swing),
        "head": _turn(-1 + 0.5 * nod, 0, -0.5 * swing),
    }
    for side, sign in SIDES.items():
        limbs = _leg(phase, sign, gait) | _arm(phase, sign, chest, gait)
        turns |= {f"{bone}.{side}": turn for bone, turn in limbs.items()}
    return hips, turns


def idle_poses(phase: Floats) -> tuple[Floats, dict[str, Rotation]]:
    """Standing at ease, with one breath and one look to either side in each lap."""
    wave = np.sin(2 * np.pi * phase)
    turns = {name: _turn(0 * wave, 0, 0) for name in BONES if name != "root"}
    turns |= {"chest": _turn(1.5 * wave, 0, 0), "head": _turn(0, 0, 12 * wave)}
    for side in SIDES:
        bends = {"thigh": 7, "shin": -7, "forearm": 14, "hand": 18}
        turns |= {f"{bone}.{side}": _turn(bend + 0 * wave, 0, 0) for bone, bend in bends.items()}
    drop = (_THIGH + _SHIN) * (1 - np.cos(np.radians(7)))
    return np.tile(np.subtract(BONES["hips"].head, (0, 0, drop)), (len(phase), 1)), turns


def _pelvis(phase: Floats, gait: GaitTables) -> tuple[Floats, Rotation]:
    """Lowest in double support, over the standing foot, and turned with the leading leg."""
    angle = 2 * np.pi * phase
    sway = 0.018 * np.sin(angle - 0.3)
    mean, bob, lowest = gait.hips
    height = mean - bob * np.cos(2 * angle - 4 * np.pi * lowest)
    place = np.stack([sway, 0.008 * np.sin(2 * angle), height], -1)
    return place, _turn(-2, -2.5 * np.sin(angle + 0.5), 5 * np.cos(angle))


def _arm(phase: Floats, sign: float, chest: Rotation, gait: GaitTables) -> dict[str, Rotation]:
    """Each arm swings against its own leg, and the forearm trails a little."""
    shoulder = -5 - gait.arms[0] * sign * np.cos(2 * np.pi * (phase - 0.02))
    elbow = gait.arms[1] - 12 * sign * np.cos(2 * np.pi * (phase - 0.07))
    return {
        "shoulder": chest,
        "upper_arm": chest * _turn(shoulder, 0, 0),
        "forearm": chest * _turn(shoulder + elbow, 0, 0),
        "hand": chest * _turn(shoulder + 1.2 * elbow, 0, 0),
    }


def _leg(phase: Floats, sign: float, gait: GaitTables) -> dict[str, Rotation]:
    own = (phase + (sign < 0) / 2) % 1
    standing = np.linspace(0, gait.toe_off, 59)
    # The swing is a spline in joint angles that leaves and rejoins the stance without a kink.
    stance = _stance_angles(standing, sign, gait)
    sideways = np.interp(list(gait.swing), [gait.toe_off, 1], stance[[-1, 0], 2])
    swing = np.column_stack([list(gait.swing.values()), sideways])
    angles = CubicSpline(
        np.r_[standing, list(gait.swing), 1],
        np.vstack([stance, swing, stance[0]]),
        bc_type="periodic",
    )
    knee, ahead, aside = angles(own).T

    line = _turn(0, -aside, 0) * _turn(ahead, 0, 0)
    thigh, shin = _bone_vector("thigh.R"), _bone_vector("shin.R")
    bend = np.radians(knee)
    lead = np.degrees(np.arctan2(_SHIN * np.sin(bend), _THIGH + _SHIN * np.cos(bend)))
    pitch = _sole_pitch(own, gait)
    toes_down = np.interp(own, [gait.toe_off + 0.03, gait.toe_off + 0.2], [1, 0])
    return {
        "thigh": line * _turn(lead - np.degrees(np.arctan2(thigh[1], -thigh[2])), 0, 0),
        "shin": line * _turn(lead - knee - np.degrees(np.arctan2(shin[1], -shin[2])), 0, 0),
        "foot": _turn(pitch, 0, 0),
        "toe": _turn(pitch - toes_down * np.minimum(pitch, 0), 0, 0),
    }


def _stance_angles(own: Floats, sign: float, gait: GaitTables) -> Floats:
    """Knee bend and the leg's two tilts, in degrees, that hold the foot still on the ground."""
    pitch = _sole_pitch(own, gait)
    ankle, ball = np.array(BONES["foot.R"].head), np.array(BONES["toe.R"].head)
    pivot = np.where(pitch[:, None] > 0, (ankle[0], HEEL, 0), ball)
    target = pivot + _turn(pitch, 0, 0).apply(ankle - pivot)
    target[:, 0] = sign * _TRACK
    target[:, 1] += gait.lands_ahead - gait.stride * own

    hips, pelvis = _pelvis(own + (sign < 0) / 2, gait)
    socket = np.subtract(BONES["thigh.R"].head, BONES["hips"].head) * (sign, 1, 1)
    x, y, z = (target - hips - pelvis.apply(socket)).T
    cosine = (x * x + y * y + z * z - _THIGH**2 - _SHIN**2) / (2 * _THIGH * _SHIN)
    return np.degrees([np.arccos(cosine), np.arctan2(y, np.hypot(x, z)), np.arctan2(x, -z)]).T


def _sole_pitch(own: Floats, gait: GaitTables) -> Floats:
    phases = np.concatenate([np.array(list(gait.pitch)) + lap for lap in (-1, 0, 1)])
    return PchipInterpolator(phases, 3 * list(gait.pitch.values()))(own)


def _turn(x: Floats | float, y: Floats | float, z: Floats | float) -> Rotation:
    return Rotation.from_euler("xyz", np.stack(np.broadcast_arrays(x, y, z), -1), degrees=True)


def _bone_vector(name: str) -> Floats:
    return np.subtract(BONES[name].tail, BONES[name].head)


_THIGH, _SHIN = (float(np.linalg.norm(_bone_vector(name))) for name in ("thigh.R", "shin.R"))
