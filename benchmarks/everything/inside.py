"""What runs beside Blender. Each call has a new process to itself."""

import os
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from time import perf_counter, process_time

import bpy

import surefoot

from . import shots
from .measuring import Cost, typical

# Loaded beforehand, as they are by the second time that an artist presses the button.
_PARTS = (
    "api",
    "tracking",
    "core.live.stream",
    "core.simulation.controller.performer",
    "core.simulation.policy.performer",
)
_AFTERWARDS = {"preview", "clip"}


def build(shot: str, size: int, file: Path) -> shots.Options:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = shots.FPS
    options = getattr(shots, shot)(size)
    bpy.ops.wm.save_as_mainfile(filepath=str(file), compress=False)
    return options


def measure(interface: str, file: Path, options: shots.Options, is_refused: bool) -> Cost:
    """From reading the scene to the last key, or to the refusal. Opening the file is left out."""
    surefoot.register()
    for part in _PARTS:
        import_module(f"surefoot.{part}")
    os.chdir(file.parent)

    def once() -> Cost:
        bpy.ops.wm.open_mainfile(filepath=str(file))
        work = {"API": _by_api, "operator": _by_operator}[interface](options)
        bpy.context.view_layer.update()
        Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
        held, wall, cpu = _memory("VmRSS"), perf_counter(), process_time()
        with suppress(surefoot.SurefootError) if is_refused else nullcontext():
            work()
            assert not is_refused, "It was not refused"
        peak = _memory("VmHWM")
        return Cost(perf_counter() - wall, process_time() - cpu, peak, peak - held)

    return typical(once)


def _keywords(options: shots.Options) -> shots.Options:
    blocks = {**bpy.data.actions, **bpy.data.objects}
    return {
        key: blocks.get(value, value) for key, value in options.items() if key not in _AFTERWARDS
    }


def _by_api(options: shots.Options) -> Callable[[], object]:
    objects = bpy.data.objects
    if cast := options.get("cast"):
        goals = {objects[name]: {"goal": objects[goal]} for name, goal in cast.items()}
        return partial(surefoot.bake_crowd, goals)
    walker = objects["Walker"]
    call = surefoot.track if "head" in options else surefoot.bake
    work = partial(call, walker, **_keywords(options))
    if not options.keys() & _AFTERWARDS:
        return work
    work()
    if "clip" in options:
        return partial(surefoot.export_clip, walker, "clip.glb")
    return partial(surefoot.preview, walker, options["preview"])


def _by_operator(options: shots.Options) -> Callable[[], object]:
    if cast := options.get("cast"):
        for name, goal in cast.items():
            bpy.data.objects[name].surefoot.stops.add().target = bpy.data.objects[goal]
            bpy.data.objects[name].select_set(True)
        return bpy.ops.surefoot.bake_selected
    walker, tracks = bpy.data.objects["Walker"], "head" in options
    settings = walker.surefoot_track if tracks else walker.surefoot
    for key, value in _keywords(options).items():
        if key in ("goal", "sit"):
            stop = settings.stops.add()
            stop.target, stop.sit = value, key == "sit"
        elif key == "hold":
            settings.holds.add().target = value
        else:
            setattr(settings, key, value)
            if hasattr(settings, f"use_{key}"):
                setattr(settings, f"use_{key}", True)
    if "clip" in options:
        bpy.ops.surefoot.bake()
        return partial(bpy.ops.surefoot.export_clip, filepath=str(Path("clip.glb").absolute()))
    return bpy.ops.surefoot.track if tracks else bpy.ops.surefoot.bake


def _memory(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024.0 * int(next(line for line in lines if line.startswith(field)).split()[1])
