"""What the policy sees, and how its actions become the servos' targets."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.character import ADULT_LEG
from ..motion.rotations import UP, dot, inverse, rotate
from .fitting import FRAME_LINKS, POINT_LINKS, turn_between
from .heights import PROBES
from .layout import ARMS, DRIVEN, HINGES, LEGS, TOUCHERS, partners
from .policy import Mirror
from .reference import DEVICES, Reference, level_frames
from .simulation import LAG, STIFFNESS, State
from .sketch import CHEST, FEET, HANDS, HEAD, PELVIS, POINTS, RATE, SEATED, SHOULDERS

Source = Literal["body", "future", "scene"]
Block = tuple[Source, Mirror]

CENTRE = POINTS  # The row of the centre of mass.
_UP = UP.astype(np.float32)
_STEERED = [CENTRE, FEET.start, FEET.start + 1]
_WATCHED = [*_STEERED, PELVIS, HEAD]
# Frames from now: a second of the sensors either way, and half a second of the reference.
_WINDOW, _PREVIEW = np.array([-30, -12, 0, 5, 14, 30]), np.array([1, 4, 8, 14])
ACTION = 0.25  # rad for an action of 1.
REFLEXES = 60  # Gains: swinging or planted, for five errors, along or about three axes.
_SCALES = np.where(np.isin(DRIVEN, LEGS), ACTION, ACTION / 2)
_MIDWAY = 0.7 / RATE  # s into a frame at which its held target should be met.
_FURTHEST_REACH, _SMALL = 0.2, 0.05  # m
_WAIST = [HINGES.index(f"abdomen_{axis}") for axis in "xy"]
_SEATED_MISS = 0.1  # m
_BACK_GAIN, _FOOT_GAIN, _SOLE_GAIN = 4.0, 1.5, 1.0  # How hard the servos lean on each miss.
_FORESIGHT = 0.05  # s


def observe(reference: Reference, rows: Indices, state: State, actions: Floats) -> Floats:
    """The policy's input, in the level frame of the pelvis. `actions` are the last ones taken."""
    axes, pelvis = level_frames(state.frames[:, PELVIS]), state.points[:, [PELVIS]]
    window, preview = reference.ahead(rows, _WINDOW), reference.ahead(rows, _PREVIEW)
    points, velocities, floor = (
        reference.points[rows],
        reference.velocities[rows],
        reference.floor[rows],
    )
    count, points[:, DEVICES] = len(rows), reference.devices[rows]
    later = reference.points[preview[:, 1:, None], _STEERED] - points[:, None, _STEERED]
    moving = reference.devices[window] - pelvis[:, None]
    moving[:, :, 0, 2] -= 0.55
    vectors = [
        12 * (points[:, _WATCHED] - state.points[:, _WATCHED]),
        2.5 * (velocities[:, _WATCHED] - state.velocities[:, _WATCHED]),
        velocities[:, _STEERED],
        3 * (state.points[:, FEET] - state.points[:, [CENTRE]] + ADULT_LEG * _UP),
        3 * (state.frames[..., 2] - _UP),
        np.tanh(state.forces),
        3 * (reference.velocities[preview, CENTRE] - velocities[:, [CENTRE]]),
        2 * later.reshape(count, -1, 3),
        0.5 * moving.reshape(count, -1, 3),
        0.3 * reference.frames[window, HEAD, :, 1],
    ]
    turns = [
        5 * turn_between(state.frames, reference.frames[rows]),
        0.3 * state.spins,
        2 * turn_between(state.frames[:, [PELVIS]], reference.frames[preview[:, 2:], PELVIS]),
    ]
    probes = pelvis[..., :2] + PROBES[:, :2].astype(np.float32) @ axes[:, :2, :2].swapaxes(1, 2)
    heights = reference.tiles.under(reference.tile[rows], probes) - floor[:, None]
    angles, speeds = reference.angles[rows][:, DRIVEN], reference.speeds[rows][:, DRIVEN]
    columns = [
        (np.hstack(vectors + turns) @ axes).reshape(count, -1),
        state.angles[:, DRIVEN],
        3 * (angles - state.angles[:, DRIVEN]),
        0.15 * speeds,
        0.15 * (speeds - state.speeds[:, DRIVEN]),
        0.5 * actions,
        reference.support[np.column_stack([rows, preview[:, 1:]])].reshape(count, -1) - 0.5,
        0.7 * heights.clip(-0.6, 0.8),
        3 * (pelvis[:, 0, 2:] - floor[:, None] - ADULT_LEG),
        reference.build[rows],
    ]
    return np.hstack(columns, dtype=np.float32).clip(-5, 5)


def reflexes(reference: Reference, rows: Indices, state: State) -> Floats:
    """The leg actions (n, 14, gains) that each of the policy's reflex gains would add.

    A reflex moves or turns a foot, along one axis, in proportion to one error, while that foot
    is either swinging or planted. So few gains learn from far fewer samples than the network does.
    """
    misses = (state.points - reference.points[rows]).clip(-_FURTHEST_REACH, _FURTHEST_REACH)
    turns = turn_between(reference.frames[rows], state.frames)
    drift = 0.3 * (state.velocities[:, [CENTRE]] - reference.velocities[rows, CENTRE, None]).clip(
        -0.7, 0.7
    )
    tilt, spin = turns[:, [PELVIS]].clip(-0.3, 0.3), 0.05 * state.spins[:, [PELVIS]]
    levers, off_centre = state.points[:, FEET] - state.points[:, [PELVIS]], misses[:, [CENTRE]]
    lean = (off_centre - misses[:, FEET]).clip(-_SMALL, _SMALL)
    pairs = [
        (off_centre, 0.3 * turns[:, FEET]),
        (drift, 3 * np.cross(_UP, drift.clip(-_SMALL, _SMALL))),
        (np.cross(tilt, levers), tilt),
        (misses[:, FEET], 3 * np.cross(_UP, lean)),
        (np.cross(spin, levers), spin),
    ]
    errors = np.stack(
        np.broadcast_arrays(*(error for pair in pairs for error in pair)), 2, dtype=np.float32
    )
    errors = errors @ level_frames(state.frames[:, PELVIS])[:, None]
    support = reference.support[rows]
    gates = np.stack([1 - support[:, :2], support[:, :2]], -1) * (
        1 - support[:, SEATED, None, None]
    )
    gated = (
        gates[..., None, None] * errors.reshape(len(rows), 2, 1, len(pairs), 6) / np.float32(ACTION)
    )
    actions = reference.stride[rows][:, :, :, None, None] * gated[:, :, None]
    return actions.reshape(len(rows), LEGS.size, REFLEXES)


def servo_targets(reference: Reference, rows: Indices, state: State, actions: Floats) -> Floats:
    """The reference's angles and loads, with the hands aimed afresh, plus the `actions`."""
    following = reference.ahead(rows, np.array([1]))[:, 0]
    angles, load = reference.angles[rows], (reference.load[rows] + reference.load[following]) / 2
    speeds = (reference.angles[following] - angles) * RATE
    targets = angles + (_MIDWAY + LAG) * speeds + state.sag + load / STIFFNESS
    targets[:, DRIVEN] += _SCALES * actions

    # Each arm makes up for where its shoulder will really be, so that the hand stays on course.
    points = reference.points[rows]
    slip = state.velocities[:, SHOULDERS] - reference.velocities[rows, SHOULDERS]
    wanted = reference.devices[rows, 1:] - state.points[:, SHOULDERS] - _FORESIGHT * slip
    wanted = wanted @ state.frames[:, CHEST] @ reference.frames[rows, CHEST].swapaxes(1, 2)
    miss = (wanted - points[:, HANDS] + points[:, SHOULDERS]).clip(
        -_FURTHEST_REACH, _FURTHEST_REACH
    )
    targets[:, ARMS] += (reference.reach[rows] @ miss[..., None])[..., 0]
    _steer_seated(targets, reference, rows, state)
    return targets


def _steer_seated(targets: Floats, reference: Reference, rows: Indices, state: State) -> None:
    """In place. A seat holds the pelvis wherever it landed, so back and legs make up for that."""
    support = reference.support[rows]
    seated, pelvis = support[:, [SEATED]], state.frames[:, PELVIS]
    back = state.points[:, HEAD] - state.points[:, PELVIS]
    miss = (reference.devices[rows, 0] - state.points[:, HEAD]).clip(-_SEATED_MISS, _SEATED_MISS)
    bend = rotate(inverse(pelvis), np.cross(back, miss) / dot(back, back)[:, None])
    targets[:, _WAIST] += _BACK_GAIN * seated * bend[:, :2]

    lifted, level = 1 - support[:, :2, None], level_frames(pelvis)
    moves = (reference.points[rows, FEET] - state.points[:, FEET]).clip(-_SEATED_MISS, _SEATED_MISS)
    # A sole is laid as flat as the reference's, whichever way it has come to point.
    turns = np.cross(state.frames[:, FEET, :, 2], reference.frames[rows, FEET, :, 2])
    misses = np.dstack([_FOOT_GAIN * lifted * moves @ level, _SOLE_GAIN * turns @ level])
    targets[:, LEGS] += seated[..., None] * (reference.stride[rows] @ misses[..., None])[..., 0]


def action_mirror() -> Mirror:
    # Paired hinges are already signed so that equal angles are mirrored poses.
    other = np.array(partners(HINGES))
    flips = (other == np.arange(len(HINGES))) & [not name.endswith("x") for name in HINGES]
    return Mirror(np.argmax(other[DRIVEN, None] == DRIVEN, 1), np.where(flips[DRIVEN], -1.0, 1.0))


def observation_mirror() -> Mirror:
    return Mirror.join([mirror for _, mirror in _observation_blocks()])


def observed(source: Source) -> Mask:
    """The columns of an observation that tell of `source`."""
    return np.concatenate([[s == source] * len(m.order) for s, m in _observation_blocks()])


def _observation_blocks() -> list[Block]:
    """Block for block as in `observe`."""
    names = (*POINT_LINKS, "centre")
    watched, steered = (partners(tuple(names[i] for i in rows)) for rows in (_WATCHED, _STEERED))
    frames, touchers = partners(FRAME_LINKS), partners(tuple(group[0] for group in TOUCHERS))
    probes = np.linalg.norm(PROBES[:, None] * [-1, 1, 1] - PROBES, axis=2).argmin(1)
    vector, turn, number = [-1, 1, 1], [1, -1, -1], [1]

    def blocks(times: Iterable[int], rows: list[int], signs: list[int]) -> list[Block]:
        return [("future" if time > 1 else "body", Mirror.rows(rows, signs)) for time in times]

    hinges: Block = ("body", action_mirror())
    present = (watched, watched, steered, [1, 0], frames, touchers)
    return [
        *(block for rows in present for block in blocks([0], rows, vector)),
        *blocks(_PREVIEW, [0], vector),
        *blocks(_PREVIEW[1:], steered, vector),
        *blocks(_WINDOW, [0, 2, 1], vector),
        *blocks(_WINDOW, [0], vector),
        *blocks([0, 0], frames, turn),
        *blocks(_PREVIEW[2:], [0], turn),
        *[hinges] * 5,
        *blocks([0, *_PREVIEW[1:]], [1, 0, 2], number),
        ("scene", Mirror.rows(probes, number)),
        ("body", Mirror.rows([0], number * 5)),
    ]
