"""An option as a Blender property."""

from math import degrees, inf, radians
from typing import Any

import bpy
from bpy import props
from bpy.types import Action, Collection, Context, Object, PropertyGroup

from ..bridge.curves import CURVE_TYPES
from ..bridge.scene import metres_per_unit
from ..option import Option

AUTOMATIC = "auto"  # A choice that is not given.
_OPTIONAL = ("frame", "frames", "metres", "degrees")  # Kinds with no value for "not given".


def tag_changed(settings: PropertyGroup, _context: Context | None = None) -> None:
    """Let Auto Update hear of it. Blender tells no one when a script or a preset sets a value."""
    settings.id_data.update_tag(refresh={"OBJECT"})


def is_optional(option: Option) -> bool:
    return option.kind in _OPTIONAL


def with_switch(option: Option, *, bakes: bool = True) -> dict[str, Any]:
    """The option's property, and `use_NAME` to say whether it is given."""
    switch = option_property(option._replace(kind="switch"), bakes=bakes)
    return {option.name: option_property(option, bakes=bakes), f"use_{option.name}": switch}


def value_of(settings: Any, option: Option) -> Any:
    """An option's property, as the API takes it."""
    value = getattr(settings, option.name)
    match option.kind:
        case "height":
            return value * metres_per_unit() or None
        case "metres":
            return value * metres_per_unit()
        case "degrees":
            return round(degrees(value), 4)  # Or its single precision would pass a limit.
        case "file":
            return bpy.path.abspath(value) or None
        case "choice":
            return None if value == AUTOMATIC else value
    return value


def option_property(option: Option, *, bakes: bool = True) -> Any:
    """Auto Update hears of a change only if the option is one that `bakes`."""
    words: dict[str, Any] = {"name": option.label, "description": option.description}
    if bakes:
        words["update"] = tag_changed
    still: dict[str, Any] = words | {"options": set()}  # Keys on it would join the walk.
    least, most = option.limits or (0, 0)
    match option.kind:
        case "object":
            return props.PointerProperty(type=Object, poll=lambda me, o: o != me.id_data, **words)
        case "curve":
            return props.PointerProperty(
                type=Object, poll=lambda _, o: o.type in CURVE_TYPES, **words
            )
        case "collection":
            return props.PointerProperty(type=Collection, **words)
        case "action":
            return props.PointerProperty(type=Action, **words)
        case "frame":
            return props.IntProperty(default=1, min=least, max=most, subtype="TIME", **still)
        case "frames":
            return props.IntVectorProperty(size=2, default=(1, 250), **still)
        case "switch":
            return props.BoolProperty(**still)
        case "count":
            top = {"soft_max": 3} if most == inf else {"max": most}
            return props.IntProperty(default=option.default, min=least, **top, **still)
        case "height":
            still["description"] += ". Leave it at 0 otherwise"
            return props.FloatProperty(min=0, unit="LENGTH", **still)
        case "file":
            return props.StringProperty(subtype="FILE_PATH", **still)
        case "choice":
            items = [(name, *texts) for name, texts in (option.choices or {}).items()]
            return props.EnumProperty(items=[(AUTOMATIC, "Automatic", ""), *items], **still)
        case "seconds":
            usual = option.usual if option.default is None else option.default
            return props.FloatProperty(
                default=usual, min=least, max=most, step=10, unit="TIME_ABSOLUTE", **still
            )
        case "metres":
            return props.FloatProperty(
                default=option.usual, min=least, step=0.1, precision=3, unit="LENGTH", **still
            )
        case "degrees":
            usual, least, most = map(radians, (option.usual, least, most))
            return props.FloatProperty(default=usual, min=least, max=most, subtype="ANGLE", **still)
        case "factor":
            still["description"] += ", as a factor on the walk's own"
            return props.FloatProperty(default=1, min=least, max=most, subtype="FACTOR", **still)
