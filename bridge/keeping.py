"""The slow readings of a shot, each with what it depends on that Blender does not report."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import bpy
from bpy.types import Action, Collection, Object

from .animation import Source, read_source
from .animation.habits import posture_of
from .animation.keys import contents
from .animation.origin import find_origin
from .animation.source import pinned
from .ground import Scenery, read_ground
from .memory import is_remembering, remembered
from .rig import Rig, dressed, outfit, read_bones
from .scene import frame_rate, is_cutter, metres_per_unit
from .tags import is_footprint


def kept_bones(armature: Object, chosen: Mapping[str, str], hands: bool) -> Rig:
    read = partial(read_bones, armature, chosen, fingers=hands)
    return remembered("character", "bones", lambda: (chosen, hands, metres_per_unit()), read)


def kept_source(rig: Rig, action: Action | None, **how: Any) -> Source:
    """A bake adds to the channels that are `unkeyed`, at the values that they were read with."""
    origin = cache(partial(find_origin, rig.armature, action))

    def key() -> object:
        # An action that is not playing can be changed unseen.
        scene, keys = rig.scene, origin().action and contents(origin().action)
        span = (scene.frame_start, scene.frame_end) if how.get("keep_timing") else None
        usual = {k: value for k, value in how.get("usual", {}).items() if k not in origin().unkeyed}
        played = replace(origin(), unkeyed={}), keys, how | {"usual": usual}
        return rig.bones, metres_per_unit(), frame_rate(scene), span, played

    name = f"{action and action.name_full} {sorted(how)}"
    source = remembered("character", name, key, partial(read_source, rig, action=action, **how))
    return pinned(rig, source, origin().unkeyed) if is_remembering() else source


def kept_skin(rig: Rig, source: Source, dense: bool, hands: bool) -> Rig:
    # The clip is kept with it, so that no other can take its id.
    return remembered(
        "character",
        "skin",
        lambda: (id(source.clip), dense, hands, _shown()),
        lambda: (dressed(rig, posture_of(source), dense=dense, hands=hands), source.clip),
    )[0]


def kept_ground(collection: Collection | None, ignore: Object | None, walker: Object) -> Scenery:
    read = partial(read_ground, collection, ignore, walker)
    return remembered(
        "scenery", "ground", lambda: (collection, ignore, outfit(walker), _shown()), read
    )


def _shown() -> object:
    things = (obj for obj in bpy.context.scene.objects if not is_footprint(obj))
    looks = [(obj.session_uid, obj.name, obj.visible_get(), is_cutter(obj)) for obj in things]
    # An empty that has stopped instancing is reported like any other, whose moves do not matter.
    instancers = [obj.session_uid for obj in bpy.data.objects if obj.is_instancer]
    return metres_per_unit(), looks, instancers
