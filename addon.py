"""Everything that Blender has to know of, registered in one place.

Each part has its `CLASSES`, and may have a `register` and an `unregister` for anything else.
"""

import atexit

import bpy

from .cli import application
from .operators import (
    auto_update,
    bake,
    clips,
    crowd,
    demo,
    export,
    live,
    presets,
    report,
    revisions,
    settings,
    stops,
    track,
    work,
)
from .panels import bones, engines, footprint, hands, main, overlay, route, setup
from .panels import crowd as crowd_panel
from .panels import live as live_panel
from .panels import report as report_panel
from .panels import revisions as revisions_panel
from .panels import track as track_panel

_OPERATORS = (
    report,
    settings,
    bake,
    stops,
    clips,
    export,
    revisions,
    presets,
    crowd,
    demo,
    auto_update,
    live,
    track,
    work,
)
_PANELS = (
    main,
    report_panel,
    footprint,
    route,
    hands,
    setup,
    revisions_panel,
    crowd_panel,
    engines,
    live_panel,
    track_panel,
    bones,
    overlay,
)
_PARTS = (*_OPERATORS, *_PANELS, application)


def register() -> None:
    for part in _PARTS:
        for cls in part.CLASSES:
            bpy.utils.register_class(cls)
        if hasattr(part, "register"):
            part.register()
    if not bpy.app.binary_path:  # The bpy module crashes on exit if anything is still registered.
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    for part in reversed(_PARTS):
        if hasattr(part, "unregister"):
            part.unregister()
        for cls in reversed(part.CLASSES):
            bpy.utils.unregister_class(cls)
