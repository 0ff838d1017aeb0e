"""The actions that a file holds besides its shot, such as an idle, a wave and the source walk."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, Object
from mathutils import Matrix

from ..animation.actions import HAS_SLOTS, all_curves, assign, slot_of
from ..animation.dependencies import bone_in
from ..animation.origin import polish_tracks, recalled
from ..animation.playback import set_value
from ..tags import LAST_RESULT
from .clock import playing_strips
from .contents import Contents

_FINEST_STEP = 0.1  # Frames: keys at 240 a second, in a scene of 24.


@dataclass
class SpareClip:
    """One take or animation of an export: for each object or set of shape keys, its action.

    `resting` names the bones that any action moves. They are at rest, unless this one does.
    """

    name: str
    resting: set[str]
    parts: dict[ID, tuple[Action, Any]] = field(default_factory=dict)

    @property
    def frame_range(self) -> tuple[float, float]:
        firsts, lasts = zip(*(action.frame_range for action, _ in self.parts.values()), strict=True)
        return min(firsts), max(lasts)

    @property
    def step(self) -> Fraction:
        """Frames between samples: under 1 if the clip was made at a higher rate than the scene."""
        curves = [curve for action, _ in self.parts.values() for curve in all_curves(action)]
        keys = max((curve.keyframe_points for curve in curves), key=len)
        gap = np.median(np.diff([key.co.x for key in keys])) if len(keys) > 2 else 1
        return Fraction(float(np.clip(gap, _FINEST_STEP, 1))).limit_denominator(100)


def spare_clips(contents: Contents, shot: str) -> tuple[list[SpareClip], list[str]]:
    """The clips, none of them named `shot`, and the names of actions that fit nothing exported."""
    armature = contents.armature
    shapes = (getattr(obj.data, "shape_keys", None) for obj in contents.objects)
    owners = list(dict.fromkeys([armature, *contents.objects, *filter(None, shapes)]))
    if contents.is_stand_in:
        owners = [owner for owner in owners if owner != armature]
    clips: dict[str, SpareClip] = {}
    paths = {curve.data_path for action in bpy.data.actions for curve in all_curves(action)}
    keyed = set(map(bone_in, paths))

    def add(owner: ID, action: Action, slot: Any) -> None:
        name = action.name.removeprefix(f"{owner.name}|")  # Which the FBX importer put there.
        if not HAS_SLOTS:
            name = name.removesuffix(f"_{owner.name}")  # And this, the glTF importer of old.
        while name == shot or (name in clips and owner in clips[name].parts):
            name += "_"
        clips.setdefault(name, SpareClip(name, keyed)).parts[owner] = action, slot

    layers = {armature.get(LAST_RESULT)}
    if tracks := polish_tracks(armature):
        layers |= {armature.animation_data.action, *(s.action for t in tracks for s in t.strips)}
    own = set()
    for owner in owners:
        for action, slot in _spares_on(owner).items():
            if all_curves(action) and not (owner == armature and action in layers):
                add(owner, action, slot)
                own |= {action} if owner == armature else set()

    # What is held by something that stays out of the export stays out with it.
    users = bpy.data.user_map(subset=bpy.data.actions[:])
    sources = {action for action, found in users.items() if armature.get(LAST_RESULT) in found}
    lost = []
    for action, found in users.items():
        is_loose = action.users and not any(hasattr(user, "animation_data") for user in found)
        if (is_loose or action in sources - own) and action not in layers and all_curves(action):
            fits = _fits(action, owners)
            for owner, slot in fits.items():
                add(owner, action, slot)
            lost += [] if fits else [action.name]
    return sorted(clips.values(), key=lambda clip: clip.name), lost


@contextmanager
def shot_aside(armature: Object, result: Action | None) -> Iterator[None]:
    """Within, nothing plays, and what only the `result` keys is as it was in the source."""
    scene = bpy.context.scene
    scene.frame_set(scene.frame_start)
    holders = (block.animation_data for block in (*bpy.data.objects, *bpy.data.shape_keys))
    playing = [(each, each.action, slot_of(each), each.use_nla) for each in holders if each]
    for animation, *_ in playing:
        animation.use_tweak_mode, animation.action, animation.use_nla = False, None, False
    for (path, index), value in recalled(result, armature).unkeyed.items() if result else ():
        set_value(armature, path, index, value)
    try:
        yield
    finally:
        for animation, action, slot, use_nla in playing:
            assign(animation, action, slot)
            animation.use_nla = use_nla
        scene.frame_set(scene.frame_start)


@contextmanager
def alone(clip: SpareClip) -> Iterator[None]:
    """Play a clip, inside `shot_aside`."""
    before: list[tuple[Any, str, Any]] = []

    def keep(owner: Any, name: str, value: Any = None) -> None:
        old = getattr(owner, name)
        before.append((owner, name, old.copy() if isinstance(old, Matrix) else old))
        if value is not None:
            setattr(owner, name, value)

    for owner, (action, slot) in clip.parts.items():
        if isinstance(owner, Object):
            keep(owner, "matrix_basis")
        for bone in owner.pose.bones if getattr(owner, "pose", None) else ():
            keep(bone, "matrix_basis", Matrix() if bone.name in clip.resting else None)
        for block in getattr(owner, "key_blocks", ()):
            keep(block, "value")
        animation = owner.animation_data or owner.animation_data_create()
        keep(animation, "action_blend_type", "REPLACE")
        keep(animation, "action_influence", 1.0)
        assign(animation, action, slot)
    try:
        yield
    finally:
        for owner in clip.parts:
            owner.animation_data.action = None
        for owner, name, value in before:
            setattr(owner, name, value)


def shapes_moved_by(clip: SpareClip, contents: Contents) -> list[Object]:
    """Meshes whose shape keys the clip has keys for, or whose drivers may follow its bones."""
    return [
        obj
        for obj in contents.objects
        if (keys := getattr(obj.data, "shape_keys", None))
        and (
            keys in clip.parts
            or (obj.find_armature() in clip.parts and getattr(keys.animation_data, "drivers", ()))
        )
    ]


def _spares_on(owner: ID) -> dict[Action, Any]:
    """All of a character's actions. Of anything else, those that the shot does not play."""
    if not (animation := owner.animation_data):
        return {}
    strips = [strip for track in animation.nla_tracks for strip in track.strips]
    if getattr(owner, "pose", None):
        users = [animation, *strips]
    else:
        users = [strip for strip in strips if strip not in playing_strips(animation)]
    return {user.action: slot_of(user) for user in users if user.action}


def _fits(action: Action, owners: list[ID]) -> dict[ID, Any]:
    """Whose each slot of a loose action is, by its bones or shape keys, or else by name."""
    slots = [(None, all_curves(action))]
    if HAS_SLOTS:
        strips = [strip for layer in action.layers for strip in layer.strips]
        slots = [(bag.slot, bag.fcurves) for strip in strips for bag in strip.channelbags]
    found: dict[ID, Any] = {}
    for slot, curves in slots:
        named = {curve.data_path.partition('"]')[0] + '"]' for curve in curves}
        parts = [path for path in named if path.startswith(("pose.bones[", "key_blocks["))]
        names = action.name.partition("|")[0], getattr(slot, "name_display", None)
        fitting = [
            owner
            for owner in owners
            if (parts and 2 * sum(_has(owner, path) for path in parts) > len(parts))
            or (not parts and isinstance(owner, Object) and owner.name in names)
        ]
        if fitting and getattr(slot, "target_id_type", "OBJECT") in (
            "OBJECT",
            "KEY",
            "UNSPECIFIED",
        ):
            found[max(fitting, key=lambda owner: owner.name in names)] = slot
    return found


def _has(owner: ID, path: str) -> bool:
    try:
        return owner.path_resolve(path) is not None
    except ValueError:
        return False
