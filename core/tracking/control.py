"""What the policy sees, and how its actions become the servos' targets."""

import numpy as np

from ..arrays import Floats, Indices
from ..motion.rotations import about_z, heading_of
from .fitting import FRAME_LINKS, POINT_LINKS, turn_between
from .heights import PROBES
from .layout import HINGES, KINDS, LIMBS, TOUCHERS, by_kind, partners
from .policy import Mirror
from .reference import LIMB_BASES, LIMB_ENDS, Reference
from .simulation import LAG, State
from .sketch import FEET, HEAD, PELVIS, POINTS, RATE

CENTRE = POINTS  # The row of the centre of mass.
_WATCHED = [CENTRE, PELVIS, HEAD, *LIMB_ENDS]
_STEERED = [CENTRE, *LIMB_ENDS[:2]]
# Frames from now: a second of the sensors either way, and half a second of the reference.
_WINDOW, _PREVIEW = np.array([-30, -12, 0, 5, 14, 30]), np.array([1, 4, 8, 14])
# Radians for an action of 1.
_SPINE = {"abdomen": 0.15, "chest": 0.15, "head": 0.12}
_ACTION = by_kind(_SPINE | {"upper_arm": 0.1, "forearm": 0.1, "thigh": 0.25, "shin": 0.25, "foot": 0.3, "toe": 0.3})
_CARRIED = ~np.isin(KINDS, ("thigh", "shin", "foot", "toe"))
_MIDWAY = 0.7 / RATE  # s into a frame at which its held target should be met.
_FURTHEST_REACH = 0.15  # m


def observe(reference: Reference, rows: Indices, state: State, actions: Floats) -> Floats:
    """The policy's input, in the level frame of the pelvis. `actions` are the last ones taken."""
    heading = heading_of(state.frames[:, PELVIS, :, 0]) + np.pi / 2
    axes, pelvis = about_z(heading).astype(np.float32), state.points[:, [PELVIS]]
    window, preview = reference.ahead(rows, _WINDOW), reference.ahead(rows, _PREVIEW)
    points, velocities, floor = reference.points[rows], reference.velocities[rows], reference.floor[rows]
    count, devices = len(rows), reference.devices[rows]
    points[:, _WATCHED[2:3] + LIMB_ENDS[2:]] = devices
    later = reference.points[preview[:, 1:, None], _STEERED] - points[:, None, _STEERED]
    moving = reference.devices[window] - pelvis[:, None]
    moving[:, :, 0, 2] -= 0.5
    vectors = [
        12 * (points[:, _WATCHED] - state.points[:, _WATCHED]),
        2.5 * (velocities[:, _WATCHED] - state.velocities[:, _WATCHED]),
        velocities[:, _STEERED],
        3 * (state.points[:, FEET] - state.points[:, [CENTRE]] + np.float32([0, 0, 0.85])),
        3 * (state.frames[..., 2] - np.float32([0, 0, 1])),
        np.tanh(state.forces),
        3 * (reference.velocities[preview, CENTRE] - velocities[:, [CENTRE]]),
        2 * later.reshape(count, -1, 3),
        moving.reshape(count, -1, 3),
        0.5 * reference.frames[window, HEAD, :, 1],
    ]
    turns = [
        5 * turn_between(state.frames, reference.frames[rows]),
        0.3 * state.spins,
        2 * turn_between(state.frames[:, [PELVIS]], reference.frames[preview[:, 2:], PELVIS]),
    ]
    probes = pelvis[..., :2] + PROBES[:, :2].astype(np.float32) @ axes[:, :2, :2].swapaxes(1, 2)
    heights = reference.tiles.under(reference.tile[rows], probes) - floor[:, None]
    angles, speeds = reference.angles[rows], reference.speeds[rows]
    columns = [
        (np.hstack(vectors + turns) @ axes).reshape(count, -1),
        state.angles,
        4 * (angles - state.angles),
        0.2 * speeds,
        0.2 * (speeds - state.speeds),
        0.7 * actions,
        reference.support[np.column_stack([rows, preview[:, 1:]])].reshape(count, -1) - 0.5,
        heights.clip(-0.6, 0.8),
        3 * (pelvis[:, 0, 2:] - floor[:, None] - 0.85),
        reference.build[rows],
    ]
    return np.hstack(columns, dtype=np.float32).clip(-5, 5)


def servo_targets(reference: Reference, rows: Indices, state: State, actions: Floats) -> Floats:
    """The reference's angles, with hands and swinging feet aimed afresh, plus the `actions`."""
    following = reference.ahead(rows, np.array([1]))[:, 0]
    angles = reference.angles[rows]
    speeds = (reference.angles[following] - angles) * RATE
    targets = angles + (_MIDWAY + LAG) * speeds + _CARRIED * state.sag + _ACTION * actions

    # Each limb makes up for where its base really is, so that its end stays on course.
    points = reference.points[rows]
    ends, roots = points[:, LIMB_ENDS], [PELVIS, PELVIS, 6, 7]
    wanted = np.hstack([ends[:, :2], reference.devices[rows, 1:]]) - state.points[:, roots]
    undo = reference.frames[rows][:, LIMB_BASES] @ state.frames[:, LIMB_BASES].swapaxes(2, 3)
    miss = (undo @ wanted[..., None])[..., 0] - (ends - points[:, roots])
    miss = miss.clip(-_FURTHEST_REACH, _FURTHEST_REACH)
    miss[:, :2] *= 1 - reference.support[rows, :2, None]
    targets[:, LIMBS] += (reference.reach[rows] @ miss[..., None])[..., 0]
    return targets


def action_mirror() -> Mirror:
    # Paired hinges are already signed so that equal angles are mirrored poses.
    other = np.array(partners(HINGES))
    flips = (other == np.arange(len(HINGES))) & [not name.endswith("x") for name in HINGES]
    return Mirror(other, np.where(flips, -1.0, 1.0))


def observation_mirror() -> Mirror:
    """Block for block as in `observe`."""
    names = (*POINT_LINKS, "centre")
    watched, steered = (partners(tuple(names[i] for i in rows)) for rows in (_WATCHED, _STEERED))
    frames, touchers = partners(FRAME_LINKS), partners(tuple(group[0] for group in TOUCHERS))
    vectors = [watched, watched, steered, [1, 0], frames, touchers, *[[0]] * len(_PREVIEW)]
    vectors += [steered] * (len(_PREVIEW) - 1) + [[0, 2, 1]] * len(_WINDOW) + [[0]] * len(_WINDOW)
    probes = np.linalg.norm(PROBES[:, None] * [-1, 1, 1] - PROBES, axis=2).argmin(1)
    return Mirror.join(
        [
            *(Mirror.rows(rows, [-1, 1, 1]) for rows in vectors),
            *(Mirror.rows(rows, [1, -1, -1]) for rows in (frames, frames, [0], [0])),
            *[action_mirror()] * 5,
            *[Mirror.rows([1, 0, 2], [1])] * len(_PREVIEW),
            Mirror.rows(probes, [1]),
            Mirror.rows([0], [1] * 5),
        ]
    )
