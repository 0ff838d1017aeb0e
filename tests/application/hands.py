"""A mouse and a keyboard for Blender. Each action is a generator that yields to let Blender run."""

import time

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

_ROW = 10  # Pixels: half a button's height.
_pointer = {"x": 0, "y": 0}


def window():
    return bpy.context.window_manager.windows[0]


def view():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(each for each in view().regions if each.type == kind)


def point(x, y):
    _pointer.update(x=int(x), y=int(y))
    window().event_simulate("MOUSEMOVE", "NOTHING", **_pointer)
    yield


def point_at_view():
    main = region("WINDOW")
    yield from point(main.x + main.width / 3, main.y + main.height / 2)


def press(key, **held):
    window().event_simulate(key, "PRESS", **_pointer, **held)
    held.pop("unicode", None)
    window().event_simulate(key, "RELEASE", **_pointer, **held)
    yield
    yield


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "Nothing happened"
        yield


def open_sidebar():
    yield from point_at_view()
    yield from press("ESC")  # The splash screen.
    if not view().spaces[0].show_region_ui:
        yield from press("N")
    yield from until(
        lambda: region("UI").width > 1 and region("UI").active_panel_category != "UNSUPPORTED"
    )
    region("UI").active_panel_category = "Surefoot"
    view().tag_redraw()
    yield


def click_button(operator):
    """Blender hides where buttons are. Ctrl+C over one copies its command, so feel for it."""
    sidebar, manager = region("UI"), bpy.context.window_manager
    for y in range(sidebar.y + sidebar.height - 5 * _ROW, sidebar.y, -2 * _ROW):
        for x in (sidebar.x + sidebar.width // 4, sidebar.x + 2 * sidebar.width // 3):
            manager.clipboard = ""
            yield from point(x, y)
            yield from press("C", ctrl=True)
            if manager.clipboard.startswith(f"bpy.ops.{operator}("):
                yield from press("LEFTMOUSE")
                return
    raise AssertionError(f"No enabled button for {operator}")


def click_object(obj):
    main = region("WINDOW")
    at = location_3d_to_region_2d(main, view().spaces[0].region_3d, obj.matrix_world.translation)
    yield from point(main.x + at.x, main.y + at.y)
    yield from press("LEFTMOUSE")


def grab(axis, millimetres):
    """G, the axis, and a number under a metre, but not yet Enter."""
    digits = ["ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"]
    yield from press("G")
    yield from press(axis)
    yield from press("ZERO", unicode="0")
    yield from press("PERIOD", unicode=".")
    for digit in f"{millimetres:03}":
        yield from press(digits[int(digit)], unicode=digit)
