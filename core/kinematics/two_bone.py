"""Two-bone inverse kinematics, in the clip's own knee plane."""

import numpy as np

from ..arrays import Floats
from ..motion.character import Leg
from ..motion.clip import Clip
from ..motion.pose import limb_vectors, turn
from ..motion.rotations import (
    about,
    about_x,
    basis,
    between,
    cross,
    dot,
    inverse,
    length,
    product,
    rotate,
    unit,
)
from .foot import FootPose
from .sole import Sole

KNEE_FOLLOWS = 0.7
"""Share of a foot's extra turn that the knee makes with it."""


def knee_axis(clip: Clip, leg: Leg, sole: Sole) -> Floats:
    across = rotate(clip.rotations[:, leg.foot], sole.mount[0])
    return hinge_of(clip, (leg.thigh, leg.shin, leg.foot), across)


def hinge_of(clip: Clip, joints: tuple[int, int, int], across: Floats) -> Floats:
    """The axis that a limb bends round, in its first joint's frame, from where it is most bent.

    `across` decides for one that never bends: to the right for a knee, and the left for an elbow.
    """
    upper, lower = unit(np.diff(clip.positions[:, joints], axis=1)).swapaxes(0, 1)
    axes = cross(lower, upper) + 0.02 * across
    return unit(rotate(inverse(clip.rotations[:, joints[0]]), axes).sum(0))


def limb_span(clip: Clip, leg: Leg, bend: Floats | float) -> Floats:
    """From hip to ankle, were the knee bent so."""
    thigh, shin = map(length, limb_vectors(clip, leg))
    return np.sqrt(thigh**2 + shin**2 + 2 * thigh * shin * np.cos(bend))


def pelvis_drop(hip: Floats, ankle: Floats, reach: Floats | float) -> Floats:
    """How far a hip (..., 3) must come down to be within `reach` of an ankle, or may rise."""
    span = hip - ankle
    return span[..., 2] - np.sqrt(np.maximum(reach**2 - length(span[..., :2]) ** 2, 0))


def bend_axis(upper: Floats, lower: Floats, usual: Floats) -> Floats:
    """The axis that two bones bend round. A nearly straight limb has only its `usual` one."""
    bent = cross(lower, upper) / (length(upper) * length(lower))[:, None]
    return unit(usual * 0.15 + bent * np.clip(dot(bent, usual) / 0.2, 0, 1)[:, None])


def two_bones(a: Floats, b: Floats, reach: Floats, axis: Floats) -> tuple[Floats, Floats]:
    """Bones of lengths `a` and `b` that span `reach` (frames, 3), bent round `axis`."""
    aim, span = unit(reach), np.clip(length(reach), np.abs(a - b) + 1e-6, a + b)
    along = (span**2 + a**2 - b**2) / (2 * span)
    out = np.sqrt(np.maximum(a**2 - along**2, 0))
    upper = along[:, None] * aim + out[:, None] * unit(cross(axis, aim))
    return upper, span[:, None] * aim - upper


def bend_limb(
    clip: Clip, joints: tuple[int, int, int], target: Floats, hinge: Floats, swivel: Floats
) -> None:
    """Bring a limb's third joint to `target` (frames, 3), in place, or as near as it reaches.

    The middle joint bends round `hinge`, an axis in the first joint's frame, and the limb is
    turned by `swivel` about the line from end to end. The third joint keeps its rotation.
    """
    root, middle, end = (clip.positions[:, joint] for joint in joints)
    upper, lower = middle - root, end - middle
    axis = bend_axis(upper, lower, rotate(clip.rotations[:, joints[0]], hinge))

    aim = unit(target - root)
    new_axis = rotate(between(unit(end - root), aim), axis)
    new_axis = unit(new_axis - dot(new_axis, aim)[:, None] * aim)
    new_axis = np.cos(swivel)[:, None] * new_axis + np.sin(swivel)[:, None] * cross(new_axis, aim)
    new_upper, new_lower = two_bones(length(upper), length(lower), target - root, new_axis)
    for joint, old, new in ((joints[0], upper, new_upper), (joints[1], lower, new_lower)):
        within = product(inverse(basis(axis, old)), clip.rotations[:, joint])
        clip.rotations[:, joint] = product(basis(new_axis, new), within)
    clip.positions[:, joints[1]] = root + new_upper
    clip.positions[:, joints[2]] = root + new_upper + new_lower


def solve_leg(
    clip: Clip, leg: Leg, sole: Sole, foot: FootPose, hinge: Floats, swivel: Floats
) -> None:
    """Put a leg's foot at `foot`, in place, with the knee turned to the left by `swivel`."""
    bend_limb(clip, (leg.thigh, leg.shin, leg.foot), foot.ankle, hinge, swivel)
    clip.rotations[:, leg.foot] = product(foot.rotation, sole.mount)
    if leg.toe is not None:
        ball = rotate(foot.rotation, sole.ball - sole.ankle)
        clip.positions[:, leg.toe] = clip.positions[:, leg.foot] + ball
        clip.rotations[:, leg.toe] = product(
            product(foot.rotation, about_x(foot.bend)), sole.toe_mount
        )


def swivel(
    clip: Clip, joints: tuple[int, int, int], hinge: Floats, pole: Floats, share: Floats | float
) -> None:
    """Turn a limb about the line between its ends, in place, so that its bend points to `pole`."""
    root, middle, end = (clip.positions[:, joint].copy() for joint in joints)
    line = unit(end - root)
    # A straight limb points wherever its hinge would bend it.
    hinged = np.cross(clip.rotations[:, joints[0]] @ hinge, end - root)
    out = middle - root - dot(middle - root, line)[:, None] * line + 0.01 * hinged
    angle = np.arctan2(
        dot(np.cross(out, pole), line), dot(out, pole) - dot(out, line) * dot(pole, line)
    )
    turn(clip, list(joints[:2]), about((share * angle)[:, None] * line), root)
