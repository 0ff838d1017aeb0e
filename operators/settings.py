"""What the sidebar stores. Each armature keeps its own settings and its last report."""

import json
from dataclasses import asdict
from typing import Any

import bpy
from bpy import props
from bpy.types import Action, Collection, Object, PropertyGroup

from ..bridge.curves import CURVE_TYPES
from ..bridge.rig import ROLES
from ..bridge.scene import only_character
from ..core.errors import SurefootError
from ..core.report import Problem, Report
from ..options import OPTIONS, WAIT, Option, Stop


def _option_property(option: Option) -> Any:
    text: dict[str, Any] = {"name": option.label, "description": option.description}
    match option.kind:
        case "object":
            return props.PointerProperty(type=Object, poll=lambda me, o: o != me.id_data, **text)
        case "curve":
            return props.PointerProperty(
                type=Object, poll=lambda _, o: o.type in CURVE_TYPES, **text
            )
        case "collection":
            return props.PointerProperty(type=Collection, **text)
        case "action":
            return props.PointerProperty(type=Action, **text)
        case "frames":
            text["description"] += ". Leave both at 0 to use all of it"
            return props.IntVectorProperty(size=2, options=set(), **text)
        case "switch":
            return props.BoolProperty(options=set(), **text)
        case "count":
            return props.IntProperty(default=1, min=1, soft_max=3, options=set(), **text)
        case "seconds":
            return props.FloatProperty(
                default=WAIT, min=0, unit="TIME_ABSOLUTE", options=set(), **text
            )


def _role_property(role: str) -> Any:
    words = role.replace("_", " ")
    return props.StringProperty(
        name=words.title(),
        description=f"The bone to use as the {words}. Leave it empty to use the one found",
        search=lambda self, _context, _text: self.id_data.data.bones.keys(),
    )


class BoneSettings(PropertyGroup):
    __annotations__ = {role: _role_property(role) for role in ROLES}


class StopSettings(PropertyGroup):
    __annotations__ = {
        "target": _option_property(Option("target", "object", "Find a way to this object")),
        "sit": _option_property(Option("sit", "switch", "Sit on it, instead of standing there")),
    }


class CharacterSettings(PropertyGroup):
    __annotations__ = {option.name: _option_property(option) for option in OPTIONS} | {
        "stops": props.CollectionProperty(type=StopSettings, description="Visited in order"),
        "active_stop": props.IntProperty(name="Stop", description="The stop that is shown"),
        "bones": props.PointerProperty(type=BoneSettings, description="Corrections to the bones"),
        "report": props.StringProperty(description="The last bake's report, as JSON"),
    }

    def keywords(self) -> dict[str, Any]:
        """The settings as `bake` takes them."""
        values = {option.name: getattr(self, option.name) for option in OPTIONS}
        values["frames"] = tuple(self.frames) if any(self.frames) else None
        values["bones"] = {role: bone for role in ROLES if (bone := getattr(self.bones, role))}
        values["stops"] = [Stop(stop.target, stop.sit) for stop in self.stops if stop.target]
        return values

    def remember(self, report: Report) -> None:
        self.report = json.dumps(asdict(report))

    def last_report(self) -> Report | None:
        if not self.report:
            return None
        fields = json.loads(self.report)
        fields["problems"] = tuple(Problem(**problem) for problem in fields["problems"])
        return Report(**fields | {"notes": tuple(fields["notes"])})


class SceneSettings(PropertyGroup):
    __annotations__ = {
        "character": props.PointerProperty(
            type=Object,
            poll=lambda _, obj: obj.type == "ARMATURE",
            name="Character",
            description="The armature to bake. If empty, the active one or the only one",
        )
    }

    @property
    def armature(self) -> Object | None:
        """The character that the sidebar shows. Presets reach it through this name."""
        active = bpy.context.view_layer.objects.active
        for choice in (self.character, active, active and active.find_armature()):
            if choice and choice.type == "ARMATURE":
                return choice
        try:
            return only_character()
        except SurefootError:
            return None


CLASSES = (BoneSettings, StopSettings, CharacterSettings, SceneSettings)
