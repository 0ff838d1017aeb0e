"""Pose a body on a sketch, by whole-body inverse kinematics on all frames at once."""

import numpy as np
from scipy.spatial.transform import Rotation

from ..arrays import Floats
from ..motion.character import SIDES
from ..motion.clip import Clip
from ..motion.rotations import about_x, about_y, about_z, inverse, length, rotate
from ..motion.signals import smooth
from ..physics.body import Body
from ..physics.posing import link_poses, to_qpos
from .sketch import CHEST, FEET, HEAD, PELVIS, POINTS, SEATED, SHOULDERS, Sketch

_TURNS = (about_x, about_y, about_z)
_PAIRS = ("foot", "shin", "upper_arm", "forearm", "hand")
POINT_LINKS = ("pelvis", "head", *(f"{side}_{kind}" for kind in _PAIRS for side in SIDES))
FRAME_LINKS = (*POINT_LINKS[:4], "chest")
"""The links at a sketch's points and frames. A foot's link is at the ankle, not the sole."""

# What a miss costs: for each metre at an adult's size, and for each radian.
_POINT_WEIGHTS = np.array([4, 10, 6, 6, 1, 1, 0, 0, 0.7, 0.7, 5, 5])
_PLANTED, _STANDING, _ON_A_SEAT = 12.0, 2.5, 10.0
_FRAME_WEIGHTS = np.array([0.7, 0.5, 3.0, 3.0, 0.4])
_STIFFNESS = {"abdomen": 0.35, "chest": 0.35, "foot": 0.1, "thigh": 0.05}
_DAMPING, _AT_A_LIMIT = 0.15, 4.0
_LEAST_BEND = 0.1  # rad. A straight knee or elbow could not tell which way to bend.
_STRETCH = 1.04  # Leg lengths. A foot further from its hip would drag the whole body after it.
_CHUNK = 128  # Frames at a time: small enough to stay in the processor's cache.


def fit(body: Body, sketch: Sketch) -> Floats:
    """`qpos` for each frame, with the toes straight."""
    points = sketch.points.copy()
    points[:, FEET] += rotate(sketch.frames[:, FEET], np.array([s.ankle for s in body.soles]))
    hips = [body.links[body.index(f"{side}_thigh")].origin for side in SIDES]
    legs = points[:, FEET] - points[:, [PELVIS]] - hips @ inverse(sketch.frames[:, PELVIS])
    points[:, FEET] -= legs * np.maximum(1 - _STRETCH * body.size / length(legs), 0)[..., None]
    weights = np.tile(_POINT_WEIGHTS[:, None], (len(sketch), 1, 3))
    support = smooth(sketch.support.astype(float), 1.0)
    weights[:, FEET] += _PLANTED * support[:, :2, None]
    weights[:, PELVIS, 2] = _STANDING + _ON_A_SEAT * support[:, SEATED]
    weights /= sketch.build.size

    low, high = _limits(body)
    qpos = to_qpos(body, _rough_clip(body, points, sketch.frames))
    for blur, rounds in ((1.0, 2), (0.7, 2)):
        qpos[:, 7:] = smooth(qpos[:, 7:].clip(low, high), blur)
        for first in range(0, len(qpos), _CHUNK):
            part = slice(first, first + _CHUNK)
            for _ in range(rounds):
                _improve(body, qpos[part], points[part], sketch.frames[part], weights[part])
    return qpos


def hinge_axes(body: Body, qpos: Floats, frames: Floats) -> Floats:
    """Each hinge's axis in the world, (frames, hinges, 3), given the links' `frames`."""
    axes, column = [], qpos.shape[1]
    for index, link in reversed(list(enumerate(body.links))):
        frame = frames[:, index]
        for hinge in reversed(link.part.hinges):
            column -= 1
            axes.append(hinge.sign * frame[:, :, hinge.axis])
            frame = frame @ _TURNS[hinge.axis](-hinge.sign * qpos[:, column])
    return np.stack(axes[::-1], 1)


def hinge_links(body: Body) -> list[int]:
    return [index for index, link in enumerate(body.links) for _ in link.part.hinges]


def turn_between(start: Floats, end: Floats) -> Floats:
    """The world axis from one rotation to another, as long as the sine of the angle."""
    turn = end @ start.swapaxes(-1, -2)
    return (turn[..., [2, 0, 1], [1, 2, 0]] - turn[..., [1, 2, 0], [2, 0, 1]]) / 2


def _limits(body: Body) -> tuple[Floats, Floats]:
    low, high = np.array([[hinge.low, hinge.high] for hinge in body.hinges]).T
    kinds = np.array([body.links[index].part.kind for index in hinge_links(body)])
    low[kinds == "forearm"], high[kinds == "shin"] = _LEAST_BEND, -_LEAST_BEND
    return low, high


def _rough_clip(body: Body, points: Floats, frames: Floats) -> Clip:
    """The joints that `to_qpos` reads, near enough for a first guess."""
    leaders = {"chest": CHEST, "head": HEAD, "upper_arm": CHEST}
    turns = []
    for link in body.links:
        leader = leaders.get(link.part.kind, PELVIS)
        if link.part.side is not None and link.part.kind in ("thigh", "foot", "toe"):
            leader = PELVIS if link.part.kind == "thigh" else FEET.start + link.part.side
        turns.append(frames[:, leader] @ link.frame.T)
    carry = np.stack(turns, 1)[:, body.carriers]
    positions = points[:, [PELVIS]] + body.standing.positions @ inverse(frames[:, PELVIS])
    for name, point in zip(POINT_LINKS[1:], points.swapaxes(0, 1)[1:], strict=True):
        positions[:, body.links[body.index(name)].joint] = point
    return Clip(1.0, positions, carry @ body.standing.rotations)


def _improve(body: Body, qpos: Floats, points: Floats, frames: Floats, weights: Floats) -> None:
    """One damped Gauss-Newton step, in place."""
    origins, rotations = link_poses(body, qpos)
    count, owners = len(qpos), [0, 0, 0, *hinge_links(body)]
    axes = np.hstack([np.tile(np.eye(3), (count, 1, 1)), hinge_axes(body, qpos, rotations)])
    moves = np.eye(len(body.links))
    for index, link in enumerate(body.links[1:], 1):
        moves[index] += moves[link.parent]
    used = np.delete(np.arange(POINTS), SHOULDERS)
    placed = [body.index(POINT_LINKS[point]) for point in used]
    turned = [body.index(name) for name in FRAME_LINKS]

    levers = origins[:, placed, None] - origins[:, None, owners]
    jacobian = np.zeros((count, len(placed) + len(turned), 3, 3 + len(owners)))
    jacobian[:, : len(placed), :, :3] = np.eye(3)
    jacobian[:, : len(placed), :, 3:] = np.cross(axes[:, None], levers).swapaxes(2, 3)
    jacobian[:, len(placed) :, :, 3:] = axes.swapaxes(1, 2)[:, None]
    jacobian[..., 3:] *= moves[placed + turned][:, None, owners]
    misses = np.hstack(
        [points[:, used] - origins[:, placed], turn_between(rotations[:, turned], frames)]
    )
    scales = np.hstack([weights[:, used], np.tile(_FRAME_WEIGHTS[:, None], (count, 1, 3))])
    jacobian = (jacobian * scales[..., None]).reshape(count, -1, jacobian.shape[-1])
    normal = jacobian.swapaxes(1, 2) @ jacobian
    pull = ((misses * scales).reshape(count, 1, -1) @ jacobian)[:, 0]

    angles, (low, high) = qpos[:, 7:], _limits(body)
    stiffness = np.array([_STIFFNESS.get(body.links[i].part.kind, 0.02) for i in owners[3:]]) ** 2
    pull[:, 6:] -= stiffness * angles
    blocked = np.where(pull[:, 6:] > 0, angles >= high - 0.02, angles <= low + 0.02)
    diagonal = np.einsum("fii->fi", normal)
    diagonal += _DAMPING**2
    diagonal[:, 6:] += stiffness + _AT_A_LIMIT**2 * blocked
    step = np.linalg.solve(normal, pull[..., None])[..., 0]
    step /= np.maximum(np.abs(step[:, 3:]).max(1, keepdims=True) / 0.5, 1)

    qpos[:, :3] += step[:, :3]
    root = Rotation.from_rotvec(step[:, 3:6]) * Rotation.from_quat(qpos[:, [4, 5, 6, 3]])
    qpos[:, 3:7] = root.as_quat()[:, [3, 0, 1, 2]]
    qpos[:, 7:] = (angles + step[:, 6:]).clip(low, high)
