"""The one way in: the panel, the command and scripts all call `bake`."""

from collections.abc import Mapping
from dataclasses import replace

import bpy
from bpy.types import Action, Collection, Object

from .bridge.animation import read_source, write_result
from .bridge.curves import read_path
from .bridge.ground import read_ground
from .bridge.rig import read_rig
from .bridge.scene import check_character, frame_rate, include_frames
from .core.check import check
from .core.errors import SurefootError
from .core.pipeline import perform
from .core.report import Report
from .core.request import Request


def bake(
    armature: Object,
    *,
    path: Object | None = None,
    goal: Object | None = None,
    ground: Collection | None = None,
    action: Action | None = None,
    frames: tuple[int, int] | None = None,
    keep_timing: bool = False,
    treads_per_step: int = 1,
    bones: Mapping[str, str] | None = None,
) -> Report:
    """Fit an armature's walk to the scene, and make the result its active action.

    The character follows `path`, finds its way to `goal`, or with neither goes straight on.
    `ground` limits what it walks on. `action` and `frames` (first and last) pick the walk.
    `keep_timing` keeps the clip's own frames and route. `bones` corrects the bone found for a role.
    Bad input raises `SurefootError` and changes nothing.
    """
    check_character(armature)
    if treads_per_step < 1:
        raise SurefootError(f"Treads per step is {treads_per_step}, and must be 1 or more.")

    scene = bpy.context.scene
    rig = read_rig(armature, bones)
    source = read_source(rig, action=action, frames=frames, keep_timing=keep_timing)
    route = read_path(path) if path and not keep_timing else None
    scenery = read_ground(ground, ignore=path)
    request = Request(
        fps=frame_rate(scene),
        path=route,
        stops=(scenery.stop_at(goal),) if goal else (),
        keep_timing=keep_timing,
        treads_per_step=treads_per_step,
    )
    first_frame = source.first_frame if keep_timing else scene.frame_start

    performance = perform(rig.character, source.clip, scenery.terrain, request)
    report = check(rig.character, performance, scenery.terrain, first_frame)

    result = write_result(rig, source, performance, first_frame)
    include_frames(scene, report.frame_start, report.frame_end)
    unused = [guide.name for guide in (path, goal) if guide and keep_timing]
    notes = [f'"{name}" was not used: kept timing keeps the clip\'s own route.' for name in unused]
    return replace(report, action=result.name, notes=(*report.notes, *notes))
