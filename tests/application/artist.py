"""What an artist does with the installed extension. Blender runs this; see run.py."""

import os
import sys
import traceback
from importlib import import_module
from pathlib import Path
from threading import Thread

import bpy
import numpy as np
from mathutils import Euler

sys.path.insert(0, str(Path(__file__).parent))
from hands import (
    click_button,
    click_object,
    grab,
    open_sidebar,
    point_at_view,
    press,
    region,
    until,
    view,
)

EXTENSION = "bl_ext.user_default.surefoot"
OBEYED = 0.002  # m
STEP = 2


def walker():
    return bpy.data.objects["Walker"]


def footprint():
    return next(o for o in bpy.data.objects if o.get("surefoot_pinned"))


def keys():
    return walker().animation_data.action.get("surefoot_fingerprint")


def look(at, distance, tilt, turn):
    camera = view().spaces[0].region_3d
    camera.view_location, camera.view_distance = at, distance
    camera.view_rotation = Euler(np.radians([tilt, 0, turn])).to_quaternion()
    yield


def sole_miss(place, side):
    """How far the middle of the skin's sole is from a place, while it stands there for 3 frames."""
    skin, scene = walker().children[0], bpy.context.scene
    groups = {skin.vertex_groups[f"{bone}.{side[0].upper()}"].index for bone in ("foot", "toe")}
    shoe = [
        v.index
        for v in skin.data.vertices
        if sum(g.weight for g in v.groups if g.group in groups) > 0.5
    ]
    misses = []
    for frame in range(1, 90):
        scene.frame_set(frame)
        shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        local = place.inverted() @ shown.matrix_world
        points = np.array([local @ shown.data.vertices[index].co for index in shoe])
        low, high = points.min(0), points.max(0)
        misses.append(np.linalg.norm([*(low + high)[:2] / 2, low[2]]))
    scene.frame_set(1)
    return sorted(misses)[2]


def assert_obeyed(place, when):
    miss = sole_miss(place, footprint()["surefoot_side"])
    print(f"{when}: the foot is {1000 * miss:.2f} mm from the moved footprint")
    assert miss < OBEYED


def finish(button):
    yield from click_button(button)
    yield from until(lambda: not sys.modules[f"{EXTENSION}.operators.work"].Work.running, 300)


def plan_the_demo():
    yield from open_sidebar()
    yield from click_button("surefoot.add_demo")
    yield from until(lambda: "Walker" in bpy.context.scene.objects)
    yield from finish("surefoot.plan")
    return sys.modules[EXTENSION].footprints(walker())


def first_sitting(file):
    assert "scipy" not in sys.modules

    step = (yield from plan_the_demo())[STEP]
    assert sys.modules["scipy"].__file__.startswith(os.environ["HOME"]), "Not the zip's own scipy"
    assert walker().animation_data.action.name == "Walk"
    before = step.matrix_world.copy()
    yield from look(before.translation, 2.5, 20, 90)
    yield from click_object(step)
    yield from grab("X", 60)
    yield from press("RET")
    place = step.matrix_world.copy()
    assert abs(place.translation.x - before.translation.x - 0.06) < 1e-4

    yield from finish("surefoot.bake")
    baked = keys()
    assert baked
    yield from point_at_view()
    yield from press("Z", ctrl=True)
    assert walker().animation_data.action.name == "Walk"
    yield from press("Z", ctrl=True, shift=True)
    assert keys() == baked
    assert_obeyed(place, "After undo and redo")
    bpy.ops.wm.save_as_mainfile(filepath=file)


def second_sitting(_file):
    place, last = footprint().matrix_world.copy(), walker().animation_data.action.session_uid
    yield from open_sidebar()
    yield from finish("surefoot.bake")
    assert walker().animation_data.action.session_uid != last
    assert_obeyed(place, "After reopening and baking again")
    yield from auto_update()
    yield from control_rig()
    yield from physics()
    bpy.ops.preferences.addon_disable(module=EXTENSION)
    assert not [name for name in dir(bpy.types) if name.startswith("SUREFOOT_")]


def auto_update():
    walker().surefoot.auto_update = True
    last = walker().animation_data.action.session_uid
    yield from until(lambda: walker().animation_data.action.session_uid != last)
    before, place = keys(), footprint().matrix_world.copy()
    yield from point_at_view()
    yield from grab("Y", 50)
    assert keys() == before, "It baked in the middle of a move"
    yield from press("RET")
    yield from until(lambda: keys() != before)
    place.translation.y += 0.05
    assert_obeyed(place, "After Auto Update")
    yield from press("Z", ctrl=True)
    yield from press("Z", ctrl=True)
    for _ in range(10):
        yield
    assert keys() == before, "Undo did not get back past the update"
    walker().surefoot.auto_update = False


def control_rig():
    module, before, scenes = (
        sys.modules[f"{EXTENSION}.operators.work"],
        keys(),
        len(bpy.data.scenes),
    )
    limit = walker().pose.bones["shin.L"].constraints.new("LIMIT_SCALE")
    limit.use_max_x, limit.max_x = True, 5
    module._SLICE, module._INSTANT = 0.005, 0  # So small a rig would be posed within the click.
    yield from click_button("surefoot.bake")
    yield from until(lambda: "posing" in module.Work.running.status)
    yield from press("ESC")
    assert (module.Work.running, keys(), len(bpy.data.scenes)) == (None, before, scenes)
    yield from finish("surefoot.bake")
    assert_obeyed(footprint().matrix_world.copy(), "After posing was stopped, and then run")
    walker().pose.bones["shin.L"].constraints.remove(limit)


def physics():
    work, before = sys.modules[f"{EXTENSION}.operators.work"].Work, keys()
    walker().surefoot.physics = True
    yield from click_button("surefoot.bake")
    yield from until(lambda: not work.running or work.running.share > 0)
    assert work.running, walker().surefoot.report.error
    child, distance = work._kept, view().spaces[0].region_3d.view_distance
    yield from point_at_view()
    yield from press("WHEELUPMOUSE")
    assert view().spaces[0].region_3d.view_distance != distance, "The view is frozen"
    yield from press("ESC")
    yield from until(lambda: not child.is_alive)
    assert work.running is None
    assert keys() == before
    print("Physics showed progress, let the view move, and stopped on Esc")

    # Only the flat start of the path, so that it is soon over.
    bpy.ops.surefoot.clear_plan()
    walker().surefoot.stops.clear()
    bpy.data.objects["Path"].scale.y = 0.45
    bpy.data.objects["Stairs"].location.y = 0.9
    bpy.data.objects["Stairs"].scale.y = 1.8
    yield from finish("surefoot.bake")
    assert "Simulated" in walker().surefoot.report.notes, walker().surefoot.report.error
    assert keys() != before
    print("Physics ran to its end")


def headset(recording):
    """Live, driven by a recording that is sent over the loopback address, and Record."""
    yield from open_sidebar()
    yield from click_button("surefoot.add_demo")
    yield from until(lambda: "Walker" in bpy.context.scene.objects)
    bpy.context.preferences.system.use_online_access = True
    walker().surefoot_live.source = "headset"
    network, replay, reading, switch = (
        import_module(f"{EXTENSION}.{name}")
        for name in (
            "devices.network",
            "devices.replay",
            "core.recordings.reading",
            "bridge.live.switch",
        )
    )
    assert bpy.ops.surefoot.live() == bpy.ops.surefoot.live_record() == {"FINISHED"}
    frames = list(replay.frames_of(reading.read_recording(Path(recording), None)))
    sender = network.Sender("127.0.0.1", walker().surefoot_live.port)
    sending, shown = Thread(target=replay.send, args=(frames, sender.send)), []
    sending.start()
    while sending.is_alive():
        shown.append(switch.running().puppet.pose.bones["hand.R"].head.copy())
        yield
    print(switch.running().status)
    assert bpy.ops.surefoot.live_record() == {"FINISHED"}
    action, moved = walker().animation_data.action, np.ptp(shown, axis=0).max()
    seconds = np.ptp(action.frame_range) / bpy.context.scene.render.fps
    print(f"A hand moved {moved:.2f} m on screen, and {seconds:.1f} s were recorded")
    assert moved > 0.1 and abs(seconds - frames[-1].time + 1) < 1


def screenshots(folder):
    from PIL import Image, ImageGrab

    def picture(area):
        yield from point_at_view()
        for _ in range(8):
            view().tag_redraw()
            yield
        screen = ImageGrab.grab()
        top = screen.height - area.y - area.height
        return screen.crop((area.x, top, area.x + area.width, top + area.height))

    def open_only(*names):
        panels = [
            getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("SUREFOOT_PT")
        ]
        for panel in (each for each in panels if hasattr(each, "bl_parent_id")):
            bpy.utils.unregister_class(panel)
            # Blender remembers by name which panels are open.
            panel.bl_idname = f"{panel.__name__}_{names[0]}"
            is_open = panel.__name__.removeprefix("SUREFOOT_PT_") in names
            panel.bl_options = set() if is_open else {"DEFAULT_CLOSED"}
            bpy.utils.register_class(panel)

    steps = yield from plan_the_demo()
    view().spaces[0].overlay.show_floor = view().spaces[0].overlay.show_cursor = False
    steps[STEP].location.x += 0.05
    steps[5].location.y -= 0.14  # Half off its tread, for the report to find.
    yield from finish("surefoot.bake")
    walker().surefoot.report.active_problem = 0
    yield from look((0, 2.9, 0.9), 5.2, 58, 62)
    (yield from picture(view())).save(Path(folder, "overlay.png"), optimize=True)
    bpy.context.view_layer.objects.active = bpy.data.objects["Chair"]
    pages = [("timing", "style", "source", "keys"), ("live", "track"), ("bones",)]
    sheet = Image.new("RGB", (len(pages) * region("UI").width, region("UI").height))
    for column, names in enumerate(pages):
        open_only(*names)
        sheet.paste((yield from picture(region("UI"))), (column * region("UI").width, 0))
    sheet.quantize(256).save(Path(folder, "panels.png"), optimize=True)


def tick():
    try:
        next(sitting)
    except StopIteration:
        status = 0
    except Exception:
        traceback.print_exc()
        status = 1
    else:
        return 0.03
    sys.stdout.flush()
    os._exit(status)


sitting = globals()[sys.argv[-2]](sys.argv[-1])
bpy.app.timers.register(tick, first_interval=1)
