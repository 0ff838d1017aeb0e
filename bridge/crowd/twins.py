"""Read a rig and its clips once, for all of its linked copies."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ...core.arrays import Floats
from ...core.motion.clip import Clip
from ...core.motion.rotations import UP
from ...core.rigging.matrices import move
from ...options import Options
from ..actor import RiggedActor, is_felt, other_actions, read_actor
from ..animation.channels import Channels
from ..animation.dependencies import bones_are_plain, object_is_plain
from ..animation.kinematics import OBJECT, Kinematics
from ..animation.origin import find_origin
from ..animation.renames import renamed_bones
from ..editing.approved import wanted_locks
from ..editing.footprints import Edits, footprints
from ..rig import Cast

_SAME = 1e-4  # By which two entries of a matrix may differ.


class Twins:
    """Reads actors. One that differs from an earlier one only in its place is made from that."""

    def __init__(self) -> None:
        self._firsts: dict[Hashable, tuple[RiggedActor, Floats]] = {}
        self._outfits, cast = defaultdict[Object | None, list[Object]](list), Cast()
        for obj in bpy.context.scene.objects:
            self._outfits[cast.wearer(obj)].append(obj)

    def read(self, armature: Object, options: Options) -> tuple[RiggedActor, RiggedActor]:
        """The actor, and the first of its kind."""
        kind = self._kind(armature, options)
        if kind in self._firsts and (twin := _twin(*self._firsts[kind], armature, options)):
            return twin, self._firsts[kind][0]
        actor = read_actor(armature, options)
        if kind and _is_plain(actor) and not actor.source.acting:
            self._firsts[kind] = actor, _worlds(actor)
        return actor, actor

    def _kind(self, armature: Object, options: Options) -> Hashable:
        """Equal for those that would be read alike, if they are posed alike. None if in doubt."""
        animation, outfit = armature.animation_data, self._outfits[armature]
        is_layered = animation and (animation.nla_tracks or animation.drivers)
        if options.keep_timing or is_layered or not outfit or armature.library:
            return None
        if footprints(armature, hands=True) or renamed_bones(armature):
            return None
        origin = vars(find_origin(armature, options.action)) | {"unkeyed": None}
        asked: tuple[Hashable, ...] = (
            options.frames,
            is_felt(options),
            options.uses_hands,
            options.idle,
            options.run,
        )
        asked += (*other_actions(options),)
        modes = (each.rotation_mode for each in (armature, *armature.pose.bones))
        worn = frozenset(_as_worn(obj, armature) for obj in outfit if obj != armature)
        return armature.data, *origin.values(), *asked, repr(options.bones), *modes, worn


def _as_worn(obj: Object, armature: Object) -> Hashable:
    if obj.parent == armature:
        place = obj.matrix_parent_inverse @ obj.matrix_basis
    else:
        place = armature.matrix_world.inverted_safe() @ obj.matrix_world
    modifiers = tuple((each.type, each.show_viewport) for each in obj.modifiers)
    shown = obj.visible_get(), obj.hide_render, len(obj.constraints)
    return obj.data, obj.parent_bone, modifiers, shown, (np.round(place, 3) + 0.0).tobytes()


def _twin(
    first: RiggedActor, worlds: Floats, armature: Object, options: Options
) -> RiggedActor | None:
    origin, like = find_origin(armature, options.action), first.source
    keyed = {key: t for key, t in like.channels.tracks.items() if key not in like.origin.unkeyed}
    origin = replace(origin, unkeyed={k: v for k, v in origin.unkeyed.items() if k not in keyed})
    held = {channel: np.array([value]) for channel, value in origin.unkeyed.items()}
    source = replace(
        like, origin=origin, channels=Channels(armature, like.channels.length, keyed | held)
    )
    rig = replace(first.rig, armature=armature, sources=None, loose=())
    twin = RiggedActor(rig, source, first.others, first.takes, Edits(), None, [])
    if not _is_plain(twin) or wanted_locks(rig, options):
        return None
    own = _worlds(twin)
    moved = own[0, 0] @ np.linalg.pinv(worlds[0, 0])
    turn = moved[:3, :3]
    is_upright = np.allclose([*turn.T @ turn, turn[2]], [*np.eye(3), UP], atol=_SAME)
    is_alike = np.allclose(moved @ worlds, own, atol=10 * _SAME)
    if not (is_upright and np.linalg.det(turn) > 0 and is_alike):
        return None
    clip = Clip(like.clip.fps, move(moved, like.clip.positions), turn @ like.clip.rotations)
    return replace(twin, source=replace(source, clip=clip, stage=moved @ like.stage), moved=moved)


def _is_plain(actor: RiggedActor) -> bool:
    keyed = actor.source.channels.tracks
    return object_is_plain(actor.rig.armature, keyed) and bones_are_plain(actor.rig, keyed)


def _worlds(actor: RiggedActor) -> Floats:
    """The object's matrix and every bone's, as the source opens and as it ends."""
    channels = actor.source.channels
    ends = channels.cut(slice(None, None, channels.length - 1))
    return Kinematics(actor.rig, ends).worlds([OBJECT, *range(len(actor.rig.rest))])
