"""What the sidebar stores in the .blend file. Each armature keeps its own settings and report."""

from typing import Any

import bpy
from bpy import props
from bpy.types import Object, PropertyGroup

from ..bridge.rig import ROLES
from ..bridge.scene import only_character
from ..bridge.tags import OWNER
from ..core.errors import SurefootError
from ..option import Option
from ..options import HOLD_OPTIONS, OPTIONS, STOP_OPTIONS, Hold, Stop
from .properties import is_optional, option_property, tag_changed, value_of, with_switch
from .report import ReportSettings


def _role_property(role: str) -> Any:
    words = role.replace("_", " ")
    return props.StringProperty(
        name=words.title(),
        description=f"The bone to use as the {words}. Leave it empty to use the one found",
        search=lambda self, _context, _text: self.id_data.data.bones.keys(),
        update=tag_changed,
    )


def _option_properties() -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, option in OPTIONS.items():
        found |= with_switch(option) if is_optional(option) else {name: option_property(option)}
    return found


def _of_stop(option: Option) -> dict[str, Any]:
    """What the character has a setting for too is a stop's own only once it is ticked."""
    has_switch = option.name in OPTIONS and not option.choices
    return with_switch(option) if has_switch else {option.name: option_property(option)}


def _given(settings: PropertyGroup, name: str) -> Any:
    is_given = getattr(settings, f"use_{name}", True)
    return value_of(settings, (STOP_OPTIONS | OPTIONS)[name]) if is_given else None


class BoneSettings(PropertyGroup):
    __annotations__ = {role: _role_property(role) for role in ROLES}


class StopSettings(PropertyGroup):
    __annotations__ = {
        "target": option_property(Option("target", "object", "Find a way to this", "Object")),
        "sit": option_property(Option("sit", "switch", "Sit on it, instead of standing", "Sit")),
        **{key: made for option in STOP_OPTIONS.values() for key, made in _of_stop(option).items()},
    }

    def as_stop(self) -> Stop:
        given = {name: _given(self, name) for name in STOP_OPTIONS if self.applies(name)}
        return Stop(self.target, self.sit, **given)

    def applies(self, name: str) -> bool:
        return name not in (("face", "align", "play") if self.sit else ("seated",))


class HoldSettings(PropertyGroup):
    __annotations__ = {
        "target": option_property(Option("target", "object", "A hand stays on this", "Object")),
        "hand": option_property(HOLD_OPTIONS["hand"]),
        **with_switch(HOLD_OPTIONS["during"]),
    }

    def as_hold(self) -> Hold:
        during = (self.during[0], self.during[1]) if self.use_during else None
        return Hold(self.target, value_of(self, HOLD_OPTIONS["hand"]), during)


class CharacterSettings(PropertyGroup):
    __annotations__ = _option_properties() | {
        "stops": props.CollectionProperty(
            type=StopSettings, name="Stops", description="Visited in order, after the path"
        ),
        "active_stop": props.IntProperty(
            name="Stop", description="Stops are visited in order, after the path", options=set()
        ),
        "holds": props.CollectionProperty(
            type=HoldSettings, name="Holds", description="What the hands go to, and stay on"
        ),
        "active_hold": props.IntProperty(
            name="Hold", description="What a hand goes to, and stays on", options=set()
        ),
        "auto_update": props.BoolProperty(
            name="Auto Update",
            description="Bake again, without physics, whenever the scene or a setting changes",
            update=tag_changed,
            options=set(),
        ),
        "clip": props.StringProperty(
            name="Take", description="The exported take's name. If empty, it is the file's"
        ),
        "root_bone": props.BoolProperty(
            name="Root Bone",
            description="Export a root on the ground that carries travel and heading, if the rig "
            "has none. Your rig is not changed",
            options=set(),
        ),
        "bones": props.PointerProperty(type=BoneSettings, description="Corrections to the bones"),
        "report": props.PointerProperty(type=ReportSettings, description="The last report"),
    }

    def keywords(self) -> dict[str, Any]:
        """The settings as `bake` takes them. Those that the sidebar greys out are left out."""
        values = {name: _given(self, name) for name in OPTIONS if self.applies(name)}
        if self.use_frames:
            values["frames"] = tuple(self.frames)
        if self.applies("stops"):
            values["stops"] = [stop.as_stop() for stop in self.stops if stop.target]
        values["holds"] = [hold.as_hold() for hold in self.holds if hold.target]
        values["bones"] = {role: bone for role in ROLES if (bone := getattr(self.bones, role))}
        return values

    def applies(self, name: str) -> bool:
        """Whether a setting has any bearing, given the others."""
        has_course = self.loop and (self.use_riser or self.use_slope)
        stops = [
            stop for stop in self.stops if stop.target and not (self.keep_timing or has_course)
        ]
        match name:
            case "ground" | "path" | "stops" if has_course:
                return False
            case "riser" | "slope":
                return self.loop
            case "tread":
                return self.loop and self.use_riser
            case "path" | "stops" | "treads_per_step" | "start" | "speed" | "gait" | "idle" | "run":
                return not self.keep_timing
            case "retime":
                return self.keep_timing
            case "arrive":
                return not (self.keep_timing or stops)
            case "wait":
                return bool(stops)
            case "rail" | "rail_side":
                return self.rails
            case "sit_action" | "seated" | "move_chairs":
                return any(stop.sit for stop in stops)
        return True


class SceneSettings(PropertyGroup):
    __annotations__ = {
        "character": props.PointerProperty(
            type=Object,
            poll=lambda _, obj: obj.type == "ARMATURE",
            name="Character",
            description="The armature to bake. If empty, the active one or the only one",
        ),
        "show_overlay": props.BoolProperty(
            name="Overlay",
            description="Draw the plan's route, step numbers and trails in the 3D view",
            default=True,
            options=set(),
        ),
    }

    @property
    def armature(self) -> Object | None:
        """The character that the sidebar shows. Presets reach it through this name."""
        active = bpy.context.view_layer.objects.active
        related = (active, active.find_armature(), active.get(OWNER)) if active else ()
        for choice in (self.character, *related):
            # A setting keeps an object in the file after it has been deleted in the viewport.
            if isinstance(choice, Object) and choice.type == "ARMATURE" and choice.users_scene:
                return choice
        try:
            return only_character()
        except SurefootError:
            return None


CLASSES = (BoneSettings, StopSettings, HoldSettings, CharacterSettings, SceneSettings)


def register() -> None:
    bpy.types.Object.surefoot = props.PointerProperty(type=CharacterSettings)
    bpy.types.Scene.surefoot = props.PointerProperty(type=SceneSettings)


def unregister() -> None:
    del bpy.types.Scene.surefoot
    del bpy.types.Object.surefoot
