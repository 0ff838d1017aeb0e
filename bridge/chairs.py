"""Keys for the chairs that a character moves.

They are on Delta Location, so a chair's own place stays the artist's, to change between bakes.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Object

from ..core.performance import Performance
from ..core.request import Stop
from .animation.actions import assign, slot_for, slot_of
from .animation.channels import Channels
from .animation.keys import fingerprint, write_keys
from .movers import may_move
from .scene import metres_per_unit
from .tags import FINGERPRINT, FIRST_PLACE, OWNER


def moved_chairs(armature: Object) -> list[Object]:
    """Those that play keys from the character's last bake."""
    if not any(FIRST_PLACE in action for action in bpy.data.actions):
        return []
    playing = (
        (obj, obj.animation_data and obj.animation_data.action) for obj in bpy.context.scene.objects
    )
    return [
        obj
        for obj, action in playing
        if action and action.get(OWNER) == armature and FIRST_PLACE in action
    ]


@contextmanager
def in_first_places(armature: Object) -> Iterator[None]:
    """For as long as this lasts, each chair stands where it did before the character moved it."""
    chairs = [
        (obj, obj.animation_data.action, slot_of(obj.animation_data), obj.delta_location.copy())
        for obj in moved_chairs(armature)
    ]
    try:
        for obj, action, *_ in chairs:
            obj.animation_data.action, obj.delta_location = None, action[FIRST_PLACE]
        yield
    finally:
        for obj, action, slot, delta in chairs:
            assign(obj.animation_data, action, slot)
            obj.delta_location = delta
            bpy.context.view_layer.update()


def why_fixed(chair: Object) -> str:
    """What keeps a seat from taking keys, if anything does."""
    if chair.library or getattr(chair.override_library, "is_system_override", False):
        return "it is linked from another file"
    return "it has animation, constraints or physics of its own" * may_move(chair)


def key_chairs(
    armature: Object, seats: Sequence[tuple[Object, Stop]], performance: Performance, first: int
) -> list[str]:
    """In place of the last bake's keys. Returns notes."""
    notes, clock = [], np.arange(len(performance.clip)) / performance.clip.fps
    for chair in moved_chairs(armature):
        action = chair.animation_data.action
        chair.animation_data.action, chair.delta_location = None, action[FIRST_PLACE]
        if fingerprint(action) != action[FINGERPRINT]:
            action.use_fake_user = True
            notes.append(f'"{action.name}" has your edits, so it is kept.')
        elif not action.users:
            bpy.data.actions.remove(action)
    motions = {surface.parts: surface for surface in performance.surfaces}
    for chair, stop in dict(seats).items():
        if stop.fixed or stop.parts not in motions:
            continue
        space = (
            chair.parent.matrix_world @ chair.matrix_parent_inverse if chair.parent else np.eye(4)
        )
        shifts = motions[stop.parts].at(clock)[1] / metres_per_unit()
        shifts = np.linalg.solve(np.array(space)[:3, :3], shifts.T).T
        channels, action = (
            Channels(chair, len(clock), {}),
            bpy.data.actions.new(f"{chair.name} Surefoot"),
        )
        channels.set(chair, "delta_location", shifts + np.array(chair.delta_location))
        action[OWNER], action[FIRST_PLACE] = armature, chair.delta_location[:]
        action[FINGERPRINT] = write_keys(action, channels, first)
        assign(
            chair.animation_data or chair.animation_data_create(), action, slot_for(chair, action)
        )
        notes.append(f'"{chair.name}" is moved, by the action "{action.name}".')
    return notes
