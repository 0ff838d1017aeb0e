"""A timeline marker at each footfall, for sound and effects."""

from collections.abc import Iterable

import bpy
from bpy.types import Object

from ...core.contacts.contact import Contact
from ..scene import frame_rate
from .laying import step_name


def mark_footfalls(
    armature: Object, footsteps: Iterable[Contact], first_frame: int, frames: range | None
) -> None:
    """Replace the character's markers, or only those within `frames`."""
    scene = bpy.context.scene
    # Known by name, since Blender 5 allows a marker no custom properties.
    names = [f"{step_name(armature)}.{letter}" for letter in "LR"]
    for marker in list(scene.timeline_markers):
        if marker.name in names and (frames is None or marker.frame in frames):
            scene.timeline_markers.remove(marker)
    for step in footsteps:
        frame = first_frame + round(step.lands * frame_rate(scene))
        if frame > first_frame:  # A foot that starts on the ground makes no sound.
            scene.timeline_markers.new(names[step.side], frame=frame).select = False
