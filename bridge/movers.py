"""How the scene's objects move, as Blender plays them.

Each motion is from where its object stands on the shot's first frame, wherever the playhead is.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.motion.clip import Clip
from ..core.rigging.matrices import invert, move, rigid, rotation_of
from ..core.terrain.scene import Scene
from ..core.terrain.surface import Surface
from ..core.terrain.terrain import Terrain
from .animation.actions import all_curves
from .animation.dependencies import is_transform
from .ground import Scenery
from .resizing import at_usual_sizes, changes_size, read_resized
from .scene import frame_rate, metres_per_unit, playing

_AFTERWARDS = 1.0  # s beyond the last key, to see that all has come to rest.
MOST_SECONDS = 600.0  # That are played.
_ALIKE = 4  # Decimals to which two motions must agree to be one.


@dataclass(frozen=True)
class Clock:
    """A shot that opens on `first_frame`, and will not last more than `seconds`."""

    first_frame: int
    seconds: float = 30.0

    def frames(self, objects: Sequence[Object]) -> Floats:
        """All on which any of these may move."""
        fps = frame_rate(bpy.context.scene)
        last = (max(map(_last_move, objects)) - self.first_frame) / fps
        seconds = np.clip(last if np.isfinite(last) else self.seconds, 0, MOST_SECONDS)
        return self.first_frame + np.arange((seconds + _AFTERWARDS) * fps, dtype=float)

    def times(self, frames: Floats) -> Floats:
        return (frames - self.first_frame) / frame_rate(bpy.context.scene)


def read_scene(scenery: Scenery, clock: Clock) -> Scene:
    terrain, families = scenery.terrain, defaultdict(list)
    for part, obj in enumerate(scenery.objects):
        if mover := mover_of(obj):
            families[mover].append(part)
    if not families:
        return Scene(terrain)
    frames = clock.frames(list(families))
    times, motions, resized = clock.times(frames), [], []
    for worlds, parts in zip(_worlds(list(families), frames), families.values(), strict=True):
        if changes_size(worlds):
            thing, motion = read_resized(scenery, parts, frames, times, worlds[1:])
            resized += [thing] * bool(len(thing.shape.triangles))
        else:
            motion = _since_now(worlds)
        motions.append(motion)
    terrain = at_usual_sizes(terrain, resized) if resized else terrain
    scene = surfaces_of(terrain, times, np.array(motions), list(families.values()))
    return replace(scene, resized=tuple(resized))


def surfaces_of(
    terrain: Terrain, times: Floats, motions: Floats, families: Sequence[Sequence[int]]
) -> Scene:
    """As the shot opens. Each family of parts has its own of `motions`, (families, times, 4, 4)."""
    alike = dict[bytes, Surface]()
    for parts, motion in zip(families, motions, strict=True):
        key = (motion.round(_ALIKE) + 0).tobytes()
        earlier = alike[key].parts if key in alike else ()
        alike[key] = _surface(times, motion, (*earlier, *parts))
    shown = Scene(terrain, tuple(alike.values()))
    surfaces = (
        each.with_jumps(shown.corners(each).mean(0)).since(0) for each in shown.movers if each.moves
    )
    return Scene(replace(terrain, vertices=shown.at(0).vertices), tuple(surfaces))


def read_surface(obj: Object, clock: Clock) -> Surface | None:
    """An object's own motion, unless it stays where it is."""
    if not may_move(obj):
        return None
    frames = clock.frames([obj])
    (worlds,) = _worlds([obj], frames)
    motion = _since_now(rigid(worlds) if changes_size(worlds) else worlds)
    surface = _surface(clock.times(frames), motion).since(0)
    return surface if surface.moves else None


def at_first(obj: Object, points: Floats, clock: Clock) -> Floats:
    """Points of an object, in metres as it now stands, on the shot's first frame."""
    if not may_move(obj):
        return points
    return move(_motions([obj], np.array([clock.first_frame]))[0, 0], points)


def read_track(obj: Object, clock: Clock) -> tuple[Floats, Floats]:
    """Seconds into the shot, and where the middle of an object is then, in metres."""
    middle = move(
        in_metres(np.array(obj.matrix_world)), np.mean(obj.bound_box, 0) * metres_per_unit()
    )
    if not may_move(obj):
        return np.zeros(1), middle[None]
    frames = clock.frames([obj])
    return clock.times(frames), move(_motions([obj], frames)[0], middle)


def vehicles_of(armature: Object, clock: Clock) -> Iterator[tuple[Object, Surface]]:
    """What the character hangs from, by parents or constraints, and how each of those moves."""
    holders, seen = [armature], {armature}
    while holders:
        obj = holders.pop(0)
        for holder in (obj.parent, *(getattr(each, "target", None) for each in obj.constraints)):
            if holder and holder not in seen:
                seen.add(holder)
                holders.append(holder)
                yield from ((holder, each) for each in [read_surface(holder, clock)] if each)


def held_still(clip: Clip, frames: Floats, vehicle: Object, clock: Clock) -> Clip:
    """A clip from these frames, as if what carries it had stayed as it is on the first frame."""
    motion = _motions([vehicle], np.append(clock.first_frame, frames))[0]
    samples = np.arange(len(frames), dtype=float)
    return _surface(samples, motion[1:] @ invert(motion[0])).clip_from_world(clip, samples)


def may_move(obj: Object | None) -> bool:
    return mover_of(obj) is not None


def mover_of(obj: Object | None) -> Object | None:
    """The object itself, or the nearest parent, that moves by its own means."""
    if obj is None:
        return None
    animation = obj.animation_data
    is_keyed = animation and (animation.action or animation.nla_tracks or animation.drivers)
    if is_keyed or obj.constraints or obj.rigid_body:
        return obj
    # A bone, a vertex or a curve may carry a child while the parent itself stays.
    is_carried = obj.parent and (obj.parent_type != "OBJECT" or obj.parent.type == "CURVE")
    return (
        obj
        if is_carried and (mover_of(obj.parent) or obj.parent.type == "CURVE")
        else mover_of(obj.parent)
    )


def _motions(objects: Sequence[Object], frames: Floats) -> Floats:
    """From where each now is, in metres: (objects, frames, 4, 4)."""
    return _since_now(_worlds(objects, frames))


def _since_now(worlds: Floats) -> Floats:
    with np.errstate(all="ignore"):  # An object may be scaled to nothing.
        return np.nan_to_num(worlds[..., 1:, :, :] @ invert(worlds[..., :1, :, :]))


def _worlds(objects: Sequence[Object], frames: Floats) -> Floats:
    """Each one's matrix as it now is, and then on each frame, in metres."""
    worlds = np.empty((len(frames), len(objects), 4, 4))
    with playing(objects) as at:
        depsgraph = at(frames[0])
        shown = [obj.evaluated_get(depsgraph) for obj in objects]
        for row, frame in enumerate(frames.tolist()):
            at(frame)
            worlds[row] = [obj.matrix_world for obj in shown]
    now = np.array([obj.matrix_world for obj in objects])
    return in_metres(np.concatenate([now[None], worlds])).swapaxes(0, 1)


def in_metres(matrices: Floats) -> Floats:
    matrices[..., :3, 3] *= metres_per_unit()
    return matrices


def _surface(times: Floats, motion: Floats, parts: tuple[int, ...] = ()) -> Surface:
    return Surface(times, rotation_of(motion), motion[:, :3, 3], parts)


def _last_move(obj: Object | None) -> float:
    """The frame, which is infinite unless plain keys are all that moves the object."""
    if obj is None:
        return -np.inf
    animation = obj.animation_data
    is_steered = animation and (animation.nla_tracks or animation.drivers)
    if is_steered or obj.constraints or obj.rigid_body or obj.parent_type != "OBJECT":
        return np.inf
    curves = all_curves(animation.action) if animation and animation.action else []
    ends = [
        np.inf if curve.modifiers or curve.extrapolation != "CONSTANT" else curve.range()[1]
        for curve in curves
        if is_transform(curve.data_path)
    ]
    is_on_a_curve = obj.parent and obj.parent.type == "CURVE"
    return max([np.inf if is_on_a_curve else _last_move(obj.parent), 0.0, *ends])
