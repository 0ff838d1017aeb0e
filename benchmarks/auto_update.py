"""Time Auto Update on a shot of about 20 steps, from an edit to the refreshed scene."""

import time
from statistics import median

import bpy

import surefoot
from surefoot import demo
from surefoot.cli import leave

REPEATS = 9


def main() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    surefoot.register()
    walker, stairs = demo.add_character(), demo.add_staircase(steps=11, lead=2.2, landing=2.0)
    demo.add_walk(walker)
    path = walker.surefoot.path = demo.add_path(stairs.route)
    walker.surefoot.auto_update = True
    bpy.ops.surefoot.plan()
    bpy.ops.surefoot.update()
    print(walker.surefoot.report.summary)
    for obj in (stairs.mesh, path, surefoot.footprints(walker)[2]):
        seconds = []
        for _ in range(REPEATS):
            obj.location.y += 0.005
            start = time.perf_counter()
            bpy.context.view_layer.update()
            assert bpy.ops.surefoot.update() == {"FINISHED"}
            seconds.append(time.perf_counter() - start)
            assert not walker.surefoot.report.error
        print(f"Moving {obj.name}: {median(seconds):.3f} s", flush=True)
    leave(0)


if __name__ == "__main__":
    main()
