"""One round of corrections: move each control by what its joint still lacks."""

from dataclasses import dataclass, replace

import numpy as np

from ....core.arrays import Floats
from ....core.motion.clip import Clip
from ....core.motion.rotations import about_y, between, inverse, length, rotate, unit
from ....core.rigging.limbs import Limb, swivel
from ....core.rigging.matrices import compose, invert, move, rotation_of
from ...rig import Rig
from ..channels import Channels
from ..kinematics import Kinematics, location_axes
from .wiring import Handle, Wiring

_FULL_REACH = 0.9995


@dataclass(frozen=True)
class Attempt:
    """Where `channels` put the joints and the `controls`, and where the joints should be."""

    rig: Rig
    channels: Channels
    joints: Clip
    controls: dict[int, Floats]
    goal: Clip


def move_handles(attempt: Attempt, wiring: Wiring, refining: bool) -> Channels:
    """The first round carries the whole pose to its goal, and later ones are `refining`."""
    rig, now, goal, channels = attempt.rig, attempt.joints, attempt.goal, attempt.channels.copy()
    turns = goal.rotations @ inverse(now.rotations)
    if refining:
        # Rigs share a spine's twist among its bones in their own way, so chase only its bend.
        spine = list(rig.character.spine)
        turns[:, spine] = between(now.rotations[:, spine][..., 1], goal.rotations[:, spine][..., 1])
        for bone, (limb, gain) in wiring.twisters.items():
            owner = rig.armature.pose.bones[bone]
            angles = swivel(limb.frame(now, limb.end), limb.frame(goal, limb.end))
            channels.set_rotation(owner, channels.rotation(owner) @ about_y(angles / gain))
    lacks = _carrying(turns, now.positions, goal.positions)
    for bone, handle in wiring.handles.items():
        space = _space(attempt, bone)
        if handle.turned_by is not None:
            space[:, :3, :3] = turns[:, handle.turned_by] @ space[:, :3, :3]
        if handle.moved_by is not None:
            space[:, :3, 3] = move(lacks[:, handle.moved_by], space[:, :3, 3])
        motion = lacks[:, handle.joint] if handle.turns else _slide(attempt, handle)
        world = motion @ attempt.controls[bone]
        if handle.limb and not handle.is_pole and not refining:
            world[:, :3, 3] -= rotate(motion[:, :3, :3], _overshoot(attempt, bone, handle.limb))
        _key(rig, channels, bone, handle, invert(space) @ world)
    return channels


def move_tweaks(attempt: Attempt, wiring: Wiring) -> Channels:
    channels = attempt.channels.copy()
    for bone, joint in wiring.tweaks.items():
        handle = Handle(joint, turns=False, shifts=True)
        world = _slide(attempt, handle) @ attempt.controls[bone]
        _key(attempt.rig, channels, bone, handle, invert(_space(attempt, bone)) @ world)
    return channels


def move_all(attempt: Attempt, wiring: Wiring, limbs: list[Limb]) -> Channels:
    """Refine the handles, and tweak by what they are foreseen to leave."""
    now, goal, parents = attempt.joints, attempt.goal, attempt.rig.character.parents
    moves = goal.positions - now.positions
    middles, wanted = {limb.middle: limb for limb in limbs}, goal.copy()
    for joint in wiring.tweaks.values():
        if limb := middles.get(joint):
            turn = limb.frame(goal, limb.end) @ inverse(limb.frame(now, limb.end))
            arm = rotate(inverse(turn), goal.positions[:, joint] - goal.positions[:, limb.upper])
            wanted.positions[:, joint] = now.positions[:, limb.upper] + arm
        else:
            beside = [parents[joint], *(at for at, up in enumerate(parents) if up == joint)]
            wanted.positions[:, joint] -= moves[:, beside].mean(1)
    tweaked = move_tweaks(replace(attempt, goal=wanted), wiring)
    return move_handles(replace(attempt, channels=tweaked), wiring, refining=True)


def _space(attempt: Attempt, bone: int) -> Floats:
    """Where a control would be with no pose of its own, whatever constraints put it there."""
    return attempt.controls[bone] @ invert(Kinematics(attempt.rig, attempt.channels).basis(bone))


def _slide(attempt: Attempt, handle: Handle) -> Floats:
    """The motion of a handle that only has a position. A pole orbits with its limb."""
    now, goal, limb, turn = attempt.joints, attempt.goal, handle.limb, np.eye(3)
    if limb and handle.is_pole:
        turn = limb.frame(goal, limb.end) @ inverse(limb.frame(now, limb.end))
    return _carrying(turn, now.positions[:, handle.joint], goal.positions[:, handle.joint])


def _overshoot(attempt: Attempt, target: int, limb: Limb) -> Floats:
    """How far a target has run ahead of a limb that is already straight."""
    top, end = attempt.joints.positions[:, limb.upper], attempt.joints.positions[:, limb.end]
    lead = length(attempt.controls[target][:, :3, 3] - top) - length(end - top)
    straight = length(end - top) > _FULL_REACH * limb.lengths(attempt.joints).sum(1)
    usual = 0 if straight.all() else np.median(lead[~straight])
    return unit(end - top) * (straight * np.maximum(lead - usual, 0))[:, None]


def _carrying(turns: Floats, starts: Floats, ends: Floats) -> Floats:
    return compose(turns, ends - rotate(turns, starts))


def _key(rig: Rig, channels: Channels, bone: int, handle: Handle, basis: Floats) -> None:
    owner = rig.armature.pose.bones[bone]
    if handle.turns:
        channels.set_rotation(owner, rotation_of(basis))
    if handle.shifts:
        channels.set(owner, "location", basis[:, :3, 3] @ location_axes(rig, bone))
