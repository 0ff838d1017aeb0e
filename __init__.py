"""Surefoot: bake a flat walk onto stairs, ramps and furniture."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import bake, export_clip, plan
    from .bridge.animation.library import find_clips
    from .bridge.animation.stack import show_source
    from .bridge.editing.footprints import footprints
    from .bridge.editing.laying import clear_plan
    from .bridge.editing.locks import lock, locks, unlock
    from .bridge.editing.polish import carry_polish
    from .bridge.preview import preview
    from .core.errors import SurefootError
    from .core.report import Report
    from .crowds import bake_crowd, populate
    from .options import Hold, Stop
    from .tracking import import_recording, track

__all__ = [
    "Hold",
    "Report",
    "Stop",
    "SurefootError",
    "bake",
    "bake_crowd",
    "carry_polish",
    "clear_plan",
    "export_clip",
    "find_clips",
    "footprints",
    "import_recording",
    "lock",
    "locks",
    "plan",
    "populate",
    "preview",
    "register",
    "show_source",
    "track",
    "unlock",
    "unregister",
]

# Imported on first use, so that `core` works without Blender and `--help` is instant.
_HOMES = {
    "bake": ".api",
    "plan": ".api",
    "bake_crowd": ".crowds",
    "populate": ".crowds",
    "export_clip": ".api",
    "track": ".tracking",
    "import_recording": ".tracking",
    "show_source": ".bridge.animation.stack",
    "find_clips": ".bridge.animation.library",
    "footprints": ".bridge.editing.footprints",
    "clear_plan": ".bridge.editing.laying",
    "lock": ".bridge.editing.locks",
    "locks": ".bridge.editing.locks",
    "unlock": ".bridge.editing.locks",
    "carry_polish": ".bridge.editing.polish",
    "preview": ".bridge.preview",
    "Report": ".core.report",
    "Hold": ".options",
    "Stop": ".options",
    "SurefootError": ".core.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def register() -> None:
    """Add the sidebar tab and `bpy.ops.surefoot` to Blender."""
    from . import addon

    addon.register()


def unregister() -> None:
    from . import addon

    addon.unregister()
