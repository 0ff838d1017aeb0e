"""The way in for tracking: the panel, the command and scripts all call these."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Collection, Object

from .bridge.animation import write_result
from .bridge.files.writing import check_folder
from .bridge.ground import read_ground
from .bridge.rig import Rig, read_rig
from .bridge.scene import check_character, frame_rate, include_frames
from .bridge.sensors import (
    add_sensors,
    on_first_frame,
    read_chairs,
    read_sensors,
    still_source,
    without,
    write_chair,
)
from .computing import follow
from .core.errors import SurefootError
from .core.recordings.reading import read_recording
from .core.recordings.wearer import wear
from .core.report import Report
from .core.tracking import MOST_TRIES, TRIES
from .core.tracking.policy import SHIPPED, Weights
from .core.tracking.rest import stood_up
from .core.tracking.sensors import Sensors
from .core.tracking.sketch import Build, measure
from .job import Job, Progress
from .outputs import filling

if TYPE_CHECKING:
    from .core.tracking.tracker import Tracked


def track(armature: Object, *, progress: Progress | None = None, **options: Any) -> Report:
    """Simulate a character that follows a headset, and make the result play.

    The keywords are those of `prepare_track`. Bad input, or a fall that rewinding cannot mend,
    raises `SurefootError` and changes nothing. So does whatever `progress` raises.
    """
    return prepare_track(armature, **options).run(progress)


def prepare_track(
    armature: Object,
    *,
    head: Object | None = None,
    left_hand: Object | None = None,
    right_hand: Object | None = None,
    recording: Path | str | None = None,
    axes: str | None = None,
    wearer_height: float | None = None,
    ground: Collection | None = None,
    tries: int = TRIES,
    weights: Path | str | None = None,
    export_sim: Path | str | None = None,
    bones: Mapping[str, str] | None = None,
) -> Job:
    """Tracking in two parts, of which the slow one leaves Blender free.

    Give objects at the head and wrist joints, which are followed over the scene's frame range,
    or a `recording`, with `axes` and `wearer_height` as for `import_recording`.
    `tries` simulations run side by side, and the best is kept: more are slower and closer.
    """
    check_character(armature)
    if not 1 <= tries <= MOST_TRIES:
        raise SurefootError(f"Tries is {tries}, and must be from 1 to {MOST_TRIES}.")
    if export_sim:
        check_folder(Path(export_sim))
    rig, learned = read_rig(armature, bones), Weights.load(Path(weights or SHIPPED))
    hands = [hand for hand in (left_hand, right_hand) if hand is not None]
    if recording is None:
        sensors = _objects_as_sensors(head, hands)
    elif head or hands:
        raise SurefootError("Both a recording and objects are given to follow. Give only one.")
    else:
        sensors = _worn(recording, rig, axes, wearer_height)
    with on_first_frame():
        scenery = without(read_ground(ground), [head, *hands] if head else [])
    chairs, first_frame = read_chairs(scenery), rig.scene.frame_start
    source = still_source(rig, first_frame, len(sensors))

    def finish(computed: tuple["Tracked", Report]) -> Report:
        tracked, report = computed
        notes = list(report.notes)
        if export_sim:
            with filling(Path(export_sim), notes) as folder:
                tracked.recording.export(folder)
        result = write_result(rig, source, tracked.performance, first_frame)
        with on_first_frame():
            for chair, motion in zip(chairs, tracked.chairs, strict=True):
                write_chair(chair, motion, first_frame)
        include_frames(rig.scene, report.frame_start, report.frame_end)
        return replace(report, action=result.name, notes=tuple(notes))

    given = rig.character, sensors, scenery.terrain, learned, tries, list(chairs.values())
    return Job(partial(follow, *given, first_frame), finish)


def import_recording(
    file: Path | str,
    armature: Object | None = None,
    *,
    axes: str | None = None,
    wearer_height: float | None = None,
    bones: Mapping[str, str] | None = None,
) -> list[Object]:
    """Add a recording as keyed empties: the head, then the left and right hands if it has them.

    They are sized to `armature` if there is one. `wearer_height` is in metres, and is otherwise
    told from the headset's. `axes` names a CSV file's: "openxr", "unity", "unreal" or "blender".
    """
    sensors = _worn(file, read_rig(armature, bones) if armature else None, axes, wearer_height)
    scene = bpy.context.scene
    include_frames(scene, scene.frame_start, scene.frame_start + len(sensors) - 1)
    return add_sensors(sensors, Path(file).stem)


def _objects_as_sensors(head: Object | None, hands: list[Object]) -> Sensors:
    if head is None:
        raise SurefootError("There is no headset to follow. Pick an object, or give a recording.")
    if len(hands) == 1:
        raise SurefootError("Only one hand is given. Give both, or the headset alone.")
    return read_sensors(head, hands)


def _worn(file: Path | str, rig: Rig | None, axes: str | None, height: float | None) -> Sensors:
    build = _build(rig) if rig else None
    return wear(read_recording(Path(file), axes), frame_rate(bpy.context.scene), build, height)


def _build(rig: Rig) -> Build:
    return measure(stood_up(rig.character))[1]
