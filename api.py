"""The one way in: the panel, the command and scripts all call `bake`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import inf
from os import PathLike
from pathlib import Path

import bpy
from bpy.types import Action, Collection, Object

from .bridge.animation import read_source, write_result
from .bridge.curves import read_path
from .bridge.ground import read_ground
from .bridge.rig import read_rig
from .bridge.scene import check_character, frame_rate, include_frames
from .core.check import check
from .core.errors import SurefootError
from .core.performance import Performance
from .core.pipeline import perform
from .core.report import Report
from .core.request import WORK_RATE, Request
from .options import WAIT, Stop

_CAREFUL_SLOWING = 0.45  # The share of its speed that the most careful plan gives up.


def bake(
    armature: Object,
    *,
    path: Object | None = None,
    goal: Object | None = None,
    sit: Object | None = None,
    stops: Sequence[Stop] = (),
    wait: float = WAIT,
    ground: Collection | None = None,
    action: Action | None = None,
    frames: tuple[int, int] | None = None,
    sit_action: Action | None = None,
    keep_timing: bool = False,
    treads_per_step: int = 1,
    live: bool = False,
    physics: bool = False,
    export_sim: str | PathLike[str] | None = None,
    bones: Mapping[str, str] | None = None,
    progress: Callable[[float], None] | None = None,
) -> Report:
    """Fit an armature's walk to the scene, and make the result its active action.

    Bad input raises `SurefootError` and changes nothing.
    """
    check_character(armature)
    if treads_per_step < 1:
        raise SurefootError(f"Treads per step is {treads_per_step}, and must be 1 or more.")
    if not 0 <= wait < inf:
        raise SurefootError(f"The wait is {wait:g}, and must be 0 seconds or more.")
    if sum(map(bool, (goal, sit, stops))) > 1:
        raise SurefootError("The order of goal, sit and stops is unclear. List them all in stops.")
    stops = [Stop(goal)] if goal else [Stop(sit, sit=True)] if sit else stops
    if export_sim and not physics:
        raise SurefootError("There is no simulation to export. Turn on physics.")
    if live and (physics or keep_timing):
        raise SurefootError("Live works with neither physics nor kept timing. Turn one off.")

    scene = bpy.context.scene
    rig = read_rig(armature, bones)
    source = read_source(rig, action=action, frames=frames, keep_timing=keep_timing)
    route = read_path(path) if path and not keep_timing else None
    scenery = read_ground(ground, ignore=path)
    first_frame = source.first_frame if keep_timing else scene.frame_start
    request = Request(
        fps=frame_rate(scene),
        path=route,
        stops=tuple(
            replace(scenery.stop_at(stop.target), sit=stop.sit, wait=stop.wait) for stop in stops
        ),
        keep_timing=keep_timing,
        treads_per_step=treads_per_step,
        wait=wait,
        sitting=read_source(rig, action=sit_action).clip if sit_action else None,
        first_frame=first_frame,
        live=live,
    )

    def plan(care: float) -> Performance:
        style = replace(request.style, speed=request.style.speed * (1 - _CAREFUL_SLOWING * care))
        careful = replace(request, fps=WORK_RATE, style=style)
        return perform(rig.character, source.clip, scenery.terrain, careful)

    figures = None
    if physics:
        from .core.physics.simulate import simulate

        simulation = simulate(rig.character, plan, scenery.terrain, request.fps, progress)
        performance, figures = simulation.performance, simulation.figures
        if export_sim:
            simulation.export(Path(export_sim))
    else:
        performance = perform(rig.character, source.clip, scenery.terrain, request)
    report = check(rig.character, performance, scenery.terrain, first_frame)

    result = write_result(rig, source, performance, first_frame)
    include_frames(scene, report.frame_start, report.frame_end)
    guides = [path, *(stop.target for stop in stops)]
    unused = [guide.name for guide in guides if guide and keep_timing]
    notes = [f'"{name}" was not used: kept timing keeps the clip\'s own route.' for name in unused]
    return replace(report, action=result.name, notes=(*report.notes, *notes), physics=figures)
