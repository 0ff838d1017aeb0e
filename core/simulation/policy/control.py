"""What the policy sees, and how its actions become the servos' targets."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...motion.character import ADULT_LEG
from ...motion.rotations import UP, cross, dot, inverse, length, rotate, turn_between
from ...sources.headset.footsteps import PACES
from ...sources.headset.keypoints import (
    CHEST,
    DEVICES,
    FEET,
    HANDS,
    HEAD,
    PELVIS,
    POINTS,
    SEATED,
    SHOULDERS,
)
from .batch import Sensed
from .heights import PROBES
from .layout import ARMS, DRIVEN, FRAME_LINKS, HINGES, LEGS, POINT_LINKS, TOUCHERS, partners
from .network import Mirror
from .reference import PREVIEW, WINDOW, Reference, level_frames

CENTRE = POINTS  # The row of the centre of mass.
_UP = UP.astype(np.float32)
_STEERED = [CENTRE, *range(FEET.start, FEET.stop)]
_WATCHED = [*_STEERED, PELVIS, HEAD]
_WAIST = [HINGES.index(f"abdomen_{axis}") for axis in "xy"]
ACTION = 0.25  # rad for an action of 1 on a leg. The spine's is half of that.
REFLEXES = 60  # Gains: swinging or planted, for five errors, along or about three axes.
_FURTHEST = 0.2  # m of a miss that is made up for. Of a seated or a leaning body's, less.
_OVERSHOOT = 0.55  # Share of the head's miss.
_BACK_GAIN = 4.0  # How hard a sitter's back leans on the head's miss.
_FORESIGHT = 0.05  # s for which the shoulders are expected to keep their speed and their twist.


def overshot(reference: Reference, state: Sensed) -> Reference:
    """Moved on past the miss of a walker's head. The policy is slow to close such a gap."""
    miss = (reference.devices[:, :1] - state.points[:, [HEAD]]).clip(-_FURTHEST / 2, _FURTHEST / 2)
    share = np.interp(length(reference.velocities[:, [CENTRE], :2]), PACES, (0, _OVERSHOOT))
    move = (share[..., None] * miss * (1 - _UP)).astype(np.float32)
    return replace(reference, points=reference.points + move, devices=reference.devices + move)


def observe(reference: Reference, state: Sensed, actions: Floats) -> Floats:
    """The policy's input, in the level frame of the pelvis. `actions` are the last ones taken."""
    axes, pelvis = level_frames(state.frames[:, PELVIS]), state.points[:, [PELVIS]]
    points, velocities, floor = reference.points.copy(), reference.velocities, reference.floor
    count, points[:, DEVICES] = len(reference), reference.devices
    moving = reference.window - pelvis[:, None]
    moving[:, :, 0, 2] -= 0.55
    vectors = [
        12 * (points[:, _WATCHED] - state.points[:, _WATCHED]),
        2.5 * (velocities[:, _WATCHED] - state.velocities[:, _WATCHED]),
        velocities[:, _STEERED],
        3 * (state.points[:, FEET] - state.points[:, [CENTRE]] + ADULT_LEG * _UP),
        3 * (state.frames[..., 2] - _UP),
        np.tanh(state.forces),
        reference.moves,
        0.5 * moving.reshape(count, -1, 3),
        0.3 * reference.gazes,
    ]
    turns = [
        5 * turn_between(state.frames, reference.frames),
        0.3 * state.spins,
        2 * turn_between(state.frames[:, [PELVIS]], reference.headings),
    ]
    probes = pelvis[..., :2] + PROBES[:, :2].astype(np.float32) @ axes[:, :2, :2].swapaxes(1, 2)
    heights = reference.tiles.under(reference.tile, probes) - floor[:, None]
    angles, speeds = reference.angles[:, DRIVEN], reference.speeds[:, DRIVEN]
    columns = [
        (np.hstack(vectors + turns) @ axes).reshape(count, -1),
        state.angles[:, DRIVEN],
        3 * (angles - state.angles[:, DRIVEN]),
        0.15 * speeds,
        0.15 * (speeds - state.speeds[:, DRIVEN]),
        0.5 * actions,
        reference.support.reshape(count, -1) - 0.5,
        0.7 * heights.clip(-0.6, 0.8),
        3 * (pelvis[:, 0, 2:] - floor[:, None] - ADULT_LEG),
        reference.build,
    ]
    return np.hstack(columns, dtype=np.float32).clip(-5, 5)


def reflexes(reference: Reference, state: Sensed) -> Floats:
    """The leg actions (n, 14, gains) that each of the policy's reflex gains would add.

    A reflex moves or turns a foot, along one axis, in proportion to one error, while that foot
    is either swinging or planted. So few gains learn from far fewer samples than the network does.
    """
    misses = (state.points - reference.points).clip(-_FURTHEST, _FURTHEST)
    turns = turn_between(reference.frames, state.frames)
    drift = 0.3 * (state.velocities[:, [CENTRE]] - reference.velocities[:, CENTRE, None]).clip(
        -0.7, 0.7
    )
    tilt, spin = turns[:, [PELVIS]].clip(-0.3, 0.3), 0.05 * state.spins[:, [PELVIS]]
    levers, off_centre = state.points[:, FEET] - state.points[:, [PELVIS]], misses[:, [CENTRE]]
    lean = (off_centre - misses[:, FEET]).clip(-_FURTHEST / 4, _FURTHEST / 4)
    pairs = [
        (off_centre, 0.3 * turns[:, FEET]),
        (drift, 3 * cross(_UP, drift.clip(-_FURTHEST / 4, _FURTHEST / 4))),
        (cross(tilt, levers), tilt),
        (misses[:, FEET], 3 * cross(_UP, lean)),
        (cross(spin, levers), spin),
    ]
    errors = np.stack(
        np.broadcast_arrays(*(error for pair in pairs for error in pair)), 2, dtype=np.float32
    )
    errors = errors @ level_frames(state.frames[:, PELVIS])[:, None]
    support = reference.support[:, 0]
    gates = np.stack([1 - support[:, :2], support[:, :2]], -1) * (
        1 - support[:, SEATED, None, None]
    )
    gated = (
        gates[..., None, None]
        * errors.reshape(len(reference), 2, 1, len(pairs), 6)
        / np.float32(ACTION)
    )
    actions = reference.stride[:, :, :, None, None] * gated[:, :, None]
    return actions.reshape(len(reference), LEGS.size, REFLEXES)


def servo_targets(reference: Reference, state: Sensed, actions: Floats) -> Floats:
    """The reference's angles and loads, with the hands aimed afresh, plus the `actions`."""
    targets = reference.targets + state.sag
    targets[:, DRIVEN] += ACTION * actions
    targets[:, DRIVEN[LEGS.size :]] -= ACTION / 2 * actions[:, LEGS.size :]

    # Each arm makes up for where its shoulder will really be, so that the hand stays on course.
    points = reference.points
    slip = state.velocities[:, SHOULDERS] - reference.velocities[:, SHOULDERS]
    wanted = reference.devices[:, 1:] - state.points[:, SHOULDERS] - _FORESIGHT * slip
    across = np.diff(points[:, SHOULDERS], axis=1)
    twist = cross(across, np.diff(slip, axis=1)) / dot(across, across)[..., None]
    wanted -= _FORESIGHT * cross(twist, wanted)
    wanted = wanted @ state.frames[:, CHEST] @ reference.frames[:, CHEST].swapaxes(1, 2)
    miss = (wanted - points[:, HANDS] + points[:, SHOULDERS]).clip(-_FURTHEST, _FURTHEST)
    targets[:, ARMS] += (reference.reach @ miss[..., None])[..., 0]
    _steer_seated(targets, reference, state)
    return targets


def _steer_seated(targets: Floats, reference: Reference, state: Sensed) -> None:
    """In place. A seat holds the pelvis wherever it landed, so back and legs make up for that."""
    support = reference.support[:, 0]
    seated, pelvis = support[:, [SEATED]], state.frames[:, PELVIS]
    if not seated.any():
        return
    back = state.points[:, HEAD] - state.points[:, PELVIS]
    miss = (reference.devices[:, 0] - state.points[:, HEAD]).clip(-_FURTHEST / 2, _FURTHEST / 2)
    bend = rotate(inverse(pelvis), cross(back, miss) / dot(back, back)[:, None])
    targets[:, _WAIST] += _BACK_GAIN * seated * bend[:, :2]

    lifted, level = 1 - support[:, :2, None], level_frames(pelvis)
    moves = (reference.points[:, FEET] - state.points[:, FEET]).clip(-_FURTHEST / 2, _FURTHEST / 2)
    # A sole is laid as flat as the reference's, whichever way it has come to point.
    turns = cross(state.frames[:, FEET, :, 2], reference.frames[:, FEET, :, 2])
    misses = np.dstack([1.5 * lifted * moves @ level, turns @ level])
    targets[:, LEGS] += seated[..., None] * (reference.stride @ misses[..., None])[..., 0]


def action_mirror() -> Mirror:
    # Paired hinges are already signed so that equal angles are mirrored poses.
    other = np.array(partners(HINGES))
    flips = (other == np.arange(len(HINGES))) & [not name.endswith("x") for name in HINGES]
    return Mirror(np.argmax(other[DRIVEN, None] == DRIVEN, 1), np.where(flips[DRIVEN], -1.0, 1.0))


def observation_mirror() -> Mirror:
    """Block for block as in `observe`."""
    names = (*POINT_LINKS, "centre")
    watched, steered = (partners(tuple(names[i] for i in rows)) for rows in (_WATCHED, _STEERED))
    frames, touchers = partners(FRAME_LINKS), partners(tuple(group[0] for group in TOUCHERS))
    probes = np.linalg.norm(PROBES[:, None] * [-1, 1, 1] - PROBES, axis=2).argmin(1)
    vector, turn, number = [-1, 1, 1], [1, -1, -1], [1]

    vectors = [watched, watched, steered, [1, 0], frames, touchers, *[[0]] * len(PREVIEW)]
    vectors += [steered] * len(PREVIEW[1:]) + [[0, 2, 1]] * len(WINDOW) + [[0]] * len(WINDOW)
    return Mirror.join(
        [
            *(Mirror.rows(rows, vector) for rows in vectors),
            *(Mirror.rows(rows, turn) for rows in [frames, frames, *[[0]] * len(PREVIEW[2:])]),
            *[action_mirror()] * 5,
            *[Mirror.rows([1, 0, 2], number)] * len(PREVIEW),
            Mirror.rows(probes, number),
            Mirror.rows([0], number * 5),
        ]
    )
