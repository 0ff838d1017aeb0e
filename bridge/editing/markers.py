"""A timeline marker at each footfall, for sound and effects.

Blender 5 allows a marker no custom properties. So they are known by name, and the armature notes
where it laid them: one that is not there any more has been edited.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
from bpy.types import Object

from ...core.contacts.contact import Contact
from ..scene import frame_rate
from ..tags import LAST_RESULT, MARKERS
from .laying import step_name

Mark = tuple[int, int]
"""A side and a frame."""


@dataclass(frozen=True)
class Marks:
    """How the markers' names begin, those that were `laid`, and those that the artist took off."""

    stem: str
    laid: frozenset[Mark] = frozenset()
    gone: frozenset[Mark] = frozenset()


def read_marks(armature: Object) -> Marks:
    """As the character's last bake left them, under whatever name it had then."""
    record = armature.get(MARKERS)
    # 0.1 kept no record, but named its result's slot after the armature.
    slots = getattr(armature.get(LAST_RESULT), "slots", None)
    stem = (
        record["stem"] if record else step_name(slots[0].name_display if slots else armature.name)
    )
    others = (obj for obj in bpy.data.objects if obj.pose and obj != armature)
    if stem != step_name(armature.name) and any(stem == step_name(obj.name) for obj in others):
        return Marks(step_name(armature.name))  # This is a duplicate, and they are the original's.
    present = frozenset(mark for mark, _ in _markers(stem))
    if not record or not present:  # Deleting them all is how one starts again.
        return Marks(stem, present)
    laid, gone = (
        frozenset((each % 2, each // 2) for each in record[key]) for key in ("laid", "gone")
    )
    return Marks(stem, laid & present, gone | (laid - present))


def mark_footfalls(
    armature: Object,
    before: Marks,
    footsteps: Iterable[Contact],
    first_frame: int,
    frames: range | None,
) -> None:
    """Replace the markers that are as they were laid, or only those within `frames`."""
    scene, stem = bpy.context.scene, step_name(armature.name)
    names, laid, kept = _names(stem), set[Mark](), set[Mark]()
    for (side, frame), marker in _markers(before.stem):
        is_own = (side, frame) in before.laid and not marker.camera
        if is_own and (frames is None or frame in frames):
            scene.timeline_markers.remove(marker)
        else:
            marker.name = names[side]
            (laid if is_own else kept).add((side, frame))
    for step in footsteps:
        frame = first_frame + round(step.lands * frame_rate(scene))
        # A foot that starts on the ground makes no sound.
        if frame > first_frame and (step.side, frame) not in before.gone | kept:
            scene.timeline_markers.new(names[step.side], frame=frame).select = False
            laid.add((step.side, frame))
    if laid or kept:
        armature[MARKERS] = {"stem": stem, "laid": _packed(laid), "gone": _packed(before.gone)}
    else:
        armature.pop(MARKERS, None)


def _markers(stem: str) -> list[tuple[Mark, bpy.types.TimelineMarker]]:
    names, markers = _names(stem), bpy.context.scene.timeline_markers
    return [((names.index(each.name), each.frame), each) for each in markers if each.name in names]


def _names(stem: str) -> list[str]:
    return [f"{stem}.{letter}" for letter in "LR"]


def _packed(marks: Iterable[Mark]) -> list[int]:
    return sorted(2 * int(frame) + int(side) for side, frame in marks)
