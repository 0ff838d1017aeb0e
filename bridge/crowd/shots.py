"""Read the shots of a crowd's members together. Nothing in the scene is changed."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import SurefootError, named
from ...core.limits import check_crowd
from ...core.motion.signals import arc_length
from ...core.request import Path, Take
from ...options import Options
from ..actor import RiggedActor, path_of
from ..chairs import in_first_places
from ..scene import check_armature, check_scene, frame_rate, metres_per_unit
from ..setting import Setting
from ..shot import DAWDLING, Shot, check_blocks, shot_of
from .twins import Twins

_QUEUEING = 2.0  # s by which each member may hold up the last.


def read_shots(cast: Mapping[Object, Options]) -> list[Shot]:
    """Twins have the very same character and clips in their briefs."""
    scene = bpy.context.scene
    check_crowd(len(cast), (scene.frame_end - scene.frame_start) / frame_rate(scene))
    check_scene(scene)
    for armature, options in cast.items():
        check_armature(armature)
        with named(armature.name):
            check_blocks(armature, options)
            _check_options(options, cast)
    with ExitStack() as stack:
        for armature in cast:
            stack.enter_context(in_first_places(armature))
        bpy.context.view_layer.update()
        return _read_shots(cast)


def _read_shots(cast: Mapping[Object, Options]) -> list[Shot]:
    twins, members = Twins(), []
    for armature, options in cast.items():
        with named(armature.name):
            members.append((*twins.read(armature, options), options, path_of(options)))
    setting = Setting(
        list(cast),
        max(actor.rig.leg_length for actor, *_ in members),
        np.vstack([actor.starts(path) for actor, *_, path in members]),
        [stop.target for options in cast.values() for stop in options.itinerary],
        max(_longest(actor, options, path) for actor, _, options, path in members)
        + _QUEUEING * len(cast),
    )
    shots, walks = [], dict[int, Take]()
    for actor, first, options, path in members:
        with named(actor.rig.armature.name):
            shot = shot_of(actor, options, path, setting)
        clips = replace(
            shot.brief.clips, source=walks.setdefault(id(first), shot.brief.clips.source)
        )
        shots.append(replace(shot, brief=replace(shot.brief, clips=clips), in_crowd=True))
    return shots


def _longest(actor: RiggedActor, options: Options, path: Path | None) -> float:
    """The seconds that a member may need, without giving way."""
    scene, stops = bpy.context.scene, options.itinerary
    targets = (np.array(stop.target.matrix_world)[:3, 3] * metres_per_unit() for stop in stops)
    places = np.vstack([actor.starts(None), *([path.points] if path else []), *targets])
    waits = sum(options.wait if stop.wait is None else stop.wait for stop in stops)
    late = ((options.start or scene.frame_start) - scene.frame_start) / frame_rate(scene)
    own = late + waits + DAWDLING * arc_length(places)[-1]
    return float(max(own, (scene.frame_end - scene.frame_start) / frame_rate(scene)))


def _check_options(options: Options, cast: Mapping[Object, Options]) -> None:
    if options.live or options.loop or options.in_place:
        raise SurefootError(
            "A live bake, a loop or a result in place has no way through a crowd. Bake it alone."
        )
    if options.export_sim:
        raise SurefootError("A simulation is exported for one character. Bake it alone.")
    for stop in options.itinerary:
        if stop.target in cast:
            raise SurefootError(
                f'Its stop "{stop.target.name}" is being baked too, so it has no place yet. Bake '
                "that one first, or pick an empty."
            )
