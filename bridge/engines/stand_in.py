"""A plain copy of a character for an exporter: one skeleton, no scale, and keys on every frame."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.arrays import Floats
from ...core.motion.character import HIPS
from ...core.motion.rotations import about_x, about_z, heading_of, length, unit
from ...core.rigging.matrices import compose, invert, rigid, rotation_of
from ..animation.channels import Channels
from ..animation.keys import write_keys
from ..animation.origin import Origin
from ..files.ledger import listed
from ..rig.bones import rest_matrices
from ..scene import metres_per_unit
from .borrowing import borrow_name, temporary
from .hierarchy import Hierarchy, find_hierarchy
from .showing import Showing
from .skins import add_skin, apart_from_bones

Y_UP = compose(about_x(np.pi / 2), np.zeros(3))
"""From the axes of FBX and glTF to Blender's."""

_ROOT, _ADDED = "root", -2  # The name and the index of a root bone that the rig lacks.
_FRONT = np.pi  # The heading that is +Z in those axes, which engines take for a model's front.
_SQUARE = np.cos(np.radians(25))  # A body this near to facing along an axis faces along it.
_AFLOAT = 0.3  # Leg lengths between the ankles and the origin, past which that is not the floor.
_ANKLE = 0.09  # Leg lengths over the floor.
_UNSCALED = 1e-4  # A scale this near to 1 is rounding.
_UNMOVED = 1e-5  # m. And so is a location this small.
_STRETCH = 0.03  # Of a bone's length: less is not seen to be lost.


@dataclass(frozen=True)
class StandIn:
    """`top` names the bone from which all others hang."""

    armature: Object
    skins: list[Object]
    top: str
    notes: list[str]


@contextmanager
def stand_in(
    showing: Showing, name: str, *, root_bone: bool, alone: bool, axes: Floats | None = None
) -> Iterator[StandIn]:
    """In the current scene and its unit, under `name`. The file is afterwards as it was.

    One that is `alone` starts from the origin on frame 0, facing the front. Any other plays where
    and when the character does. `axes` is its object's matrix.
    """
    rig, axes = showing.rig, np.eye(4) if axes is None else axes
    hierarchy = find_hierarchy(rig, _used(showing))
    parents, root = hierarchy.parents, hierarchy.root
    # An engine's skeleton has one top bone.
    if root is None and (root_bone or list(parents.values()).count(-1) > 1):
        root = _ADDED
        parents = {root: -1} | {bone: root if up < 0 else up for bone, up in parents.items()}
    names = {bone: _name(showing, bone) for bone in parents}

    into = invert(axes) @ np.diag([*3 * [1 / metres_per_unit()], 1])
    ground = compose(about_z(showing.heading - _FRONT), showing.root)
    placed = into @ invert(ground[0]) if alone else into
    bind = into @ _upright(showing, hierarchy.root) @ showing.stage
    binds = bind @ rig.rest
    rests = {bone: invert(axes) @ Y_UP if bone == _ADDED else binds[bone] for bone in parents}
    deforms = {
        bone: placed @ showing.worlds[:, bone] @ invert(binds[bone]) for bone in hierarchy.parents
    }
    if root is not None:
        deforms[root] = placed @ ground @ invert(into)
    sizes = {bone: _length(showing, bone) / metres_per_unit() for bone in parents}
    notes = _stretched(hierarchy, deforms, names)

    first_frame = 0 if alone else showing.frames[0]
    with ExitStack() as names_held, temporary():
        armature = _add_armature(names, parents, rests, sizes)
        armature.matrix_world = Matrix(axes.tolist())
        borrow_name(names_held, bpy.data.objects, armature, apart_from_bones(armature, name))
        moving = {names[bone]: each for bone, each in deforms.items()}
        _key(armature, moving, hierarchy.is_controlled, first_frame)
        skins = []
        for part in showing.parts:
            skins += add_skin(part, armature, bind @ part.matrix, first_frame, names_held, notes)
        if showing.left_out:
            notes.append(f"No bone moves these, so they were left out: {listed(showing.left_out)}.")
        yield StandIn(armature, skins, next(iter(names.values())), notes)


def _used(showing: Showing) -> set[str]:
    """The bones that some part of the outfit follows."""
    leaves = {f"{name}_end" for name in showing.rig.skeleton.names}
    pairs = (pair for part in showing.parts for pair in part.bones.items())
    return {bone for group, bone in pairs if bone not in leaves or group != bone}


def _name(showing: Showing, bone: int) -> str:
    names = showing.rig.skeleton.names
    is_taken = _ROOT in map(str.lower, names)
    return names[bone] if bone != _ADDED else f"{_ROOT}_motion" if is_taken else _ROOT


def _length(showing: Showing, bone: int) -> float:
    rig = showing.rig
    if bone == _ADDED:
        return rig.leg_length / 4
    own = rig.armature.pose.bones[bone].bone.length
    return float(length((showing.stage @ rig.rest[bone])[:3, 1])) * own


def _upright(showing: Showing, root: int | None) -> Floats:
    """The move that stands the rest pose on the origin, facing the front, wherever it was put."""
    rig, stage = showing.rig, showing.stage
    heads = (stage @ rig.rest)[:, :3, 3]
    hips, ankles = (
        heads[[rig.bones[getattr(leg, part)] for leg in rig.character.legs]]
        for part in ("thigh", "foot")
    )
    across, axes = unit(hips[1] - hips[0]), unit(stage[:3, :3].T)
    nearest = axes[np.abs(axes @ across).argmax()]
    if abs(nearest @ across) > _SQUARE:
        across = nearest * np.sign(nearest @ across)
    origin = stage[:3, 3] if root is None else heads[root]
    under = np.append(heads[rig.bones[HIPS], :2], ankles[:, 2].min() - _ANKLE * rig.leg_length)
    if root is None and length(under - origin) > _AFLOAT * rig.leg_length:
        origin = under  # As a capture's, whose origin is at its hips.
    turn = about_z(_FRONT - heading_of(across) - np.pi / 2)
    return compose(turn, -turn @ origin)


def _stretched(
    hierarchy: Hierarchy, deforms: dict[int, Floats], names: dict[int, str]
) -> list[str]:
    if not hierarchy.is_controlled:
        return []
    scales = {b: np.linalg.svd(each[:, :3, :3], compute_uv=False) for b, each in deforms.items()}
    uneven = [
        names[b] for b, each in scales.items() if np.ptp(np.log(each), axis=1).max() > _STRETCH
    ]
    note = f"These bones keep their places, but do not stretch as in the rig: {listed(uneven)}."
    return [note] * bool(uneven)


def _add_armature(
    names: dict[int, str],
    parents: dict[int, int],
    rests: dict[int, Floats],
    sizes: dict[int, float],
) -> Object:
    armature = bpy.data.objects.new("Stand-in", bpy.data.armatures.new("Skeleton"))
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        bones = armature.data.edit_bones
        for at, name in names.items():
            bone = bones.new(name)
            bone.tail.y, bone.parent = sizes[at], bones.get(names.get(parents[at], ""))
            bone.matrix = Matrix(rigid(rests[at]).tolist())
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _key(armature: Object, deforms: dict[str, Floats], is_even: bool, first_frame: int) -> None:
    """`deforms` take each bone from rest to its poses. If `is_even`, none is scaled along one axis.

    Uneven scale would shear the bones below, which no engine can.
    """
    pose = armature.pose.bones
    rests = dict(zip(pose.keys(), rest_matrices(armature), strict=True))
    channels = Channels(armature, len(next(iter(deforms.values()))), {})
    reached: dict[str, Floats] = {}
    for bone in pose:  # Parents come first.
        goal, space = deforms[bone.name] @ rests[bone.name], rests[bone.name]
        if bone.parent:
            space = reached[bone.parent.name] @ invert(rests[bone.parent.name]) @ space
        own = invert(space) @ goal
        scale, location, rotation = (
            length(own[:, :3, :3].swapaxes(1, 2)),
            own[:, :3, 3],
            rotation_of(own),
        )
        if is_even:
            scale[:] = np.cbrt(np.abs(np.linalg.det(own[:, :3, :3])))[:, None]
        channels.set_rotation(bone, rotation)
        if np.abs(scale - 1).max() > (_STRETCH if is_even else _UNSCALED):
            channels.set(bone, "scale", scale)
            rotation = rotation * scale[:, None]
        if np.abs(location).max() * metres_per_unit() > _UNMOVED:
            channels.set(bone, "location", location)
        reached[bone.name] = space @ compose(rotation, location)
    action = bpy.data.actions.new("Clip")
    write_keys(action, channels, first_frame)
    Origin(action).apply(armature)
