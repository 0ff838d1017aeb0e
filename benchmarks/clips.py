"""Time a bake with an idle, a walk and a run beside a walk of as many frames, over one bridge."""

from time import process_time

import bpy

import surefoot
from surefoot import Stop, demo
from surefoot.cli import leave

REPEATS, TREADS = 7, 8


def main() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    walker = demo.add_character()
    demo.add_walk(walker)
    clips = {"run": demo.add_run(walker), "idle": demo.add_idle(walker)}
    demo.add_floor(reach=20)
    for tread in range(TREADS):
        demo.add_box((-9, 3 + 0.29 * tread, 0), (9, 11 - 0.29 * tread, 0.17 * (tread + 1)))
    places = (0, 5.4, 0.17 * TREADS), (0, 8.6, 0.17 * TREADS), (0, 14, 0)
    goals = [demo.add_goal(place) for place in places]

    def bake(gaits: tuple[str, ...], wait: float, **options: object) -> tuple[float, int]:
        waits = (0, 0, wait)
        stops = [Stop(g, gait=h, wait=w) for g, h, w in zip(goals, gaits, waits, strict=True)]
        start = process_time()
        report = surefoot.bake(walker, stops=stops, **options)
        return process_time() - start, report.frame_end

    walking, mixed = ("walk",) * 3, ("run", "walk", "run")
    # The runner is there sooner, and idles for the frames that are left.
    wait = 1 + (bake(walking, 1)[1] - bake(mixed, 1, **clips)[1]) / 30
    runs = [(bake(walking, 1), bake(mixed, wait, **clips)) for _ in range(REPEATS)]
    (one, frames), (three, as_many) = map(min, zip(*runs, strict=True))
    print(f"A walk of {frames} frames: {one:.3f} s. Three clips, {as_many} frames: {three:.3f} s")
    print(f"{three / one:.2f} times as long", flush=True)
    leave(0)


if __name__ == "__main__":
    main()
