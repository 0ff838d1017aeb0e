"""Where the characters that are not being baked go, as Blender plays them."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from bpy.types import Object

from ..core.arrays import Floats
from ..core.motion.rotations import length
from ..core.planning.crowd.tracks import RATE, Cylinder, Trajectory
from ..core.rigging.roles import LEG_ROLES
from .movers import Clock, may_move
from .rig import find_mapping
from .rig.mapping import has_a_body
from .scene import frame_rate, metres_per_unit, playing

_ENDLESS = 30.0  # s beyond the scene's range, for which motion that no key ends is read.
_STAYS = 0.5  # Leg lengths. Whoever strays less is standing, or walking on the spot.
_ANKLE = 0.1  # Leg lengths from the ground.


def read_tracks(people: Sequence[Object]) -> list[tuple[Object, Trajectory]]:
    """Of those who go anywhere. Each is an armature, or instances some."""
    found = [(person, rig) for person in dict.fromkeys(people) for rig in _animated_rigs(person)]
    if not found:
        return []
    bones = {data: _leg_bones(rig) for data, rig in {r.data: r for _, r in found}.items()}
    scene, played = bpy.context.scene, list({obj for pair in found for obj in pair})
    fps = frame_rate(scene)
    # A bake may lengthen the scene's range.
    clock = Clock(scene.frame_start, _ENDLESS + (scene.frame_end - scene.frame_start) / fps)
    frames = clock.frames(played)[:: max(round(fps / RATE), 1)]
    joints = np.empty((len(found), len(frames), len(LEG_ROLES), 3))
    with playing(played) as at:
        for column, graph in enumerate(map(at, frames.tolist())):
            joints[:, column] = [_posed(*pair, bones[pair[1].data], graph) for pair in found]
    joints *= metres_per_unit()
    tracks = (
        (person, _track(person.name, frames / fps, legs))
        for (person, _), legs in zip(found, joints, strict=True)
    )
    return [(person, track) for person, track in tracks if track]


def _animated_rigs(person: Object) -> Iterator[Object]:
    group = person.instance_collection
    for rig in [person] if person.pose else group.all_objects if group else ():
        if rig.pose and (may_move(person) or may_move(rig)) and (rig == person or has_a_body(rig)):
            yield rig


def _leg_bones(rig: Object) -> list[str]:
    """Failing two legs, as on a horse, its longest bones stand for it."""
    mapping = find_mapping(rig)
    if mapping.keys() >= set(LEG_ROLES):
        return [mapping[role] for role in LEG_ROLES]
    bones = sorted(rig.data.bones, key=lambda bone: (not bone.use_deform, -bone.length))
    return [bones[at % len(bones)].name for at in range(len(LEG_ROLES))]


def _posed(person: Object, rig: Object, bones: list[str], graph: bpy.types.Depsgraph) -> Floats:
    played = rig.evaluated_get(graph)
    matrix, posed = played.matrix_world, played.pose.bones
    heads = [matrix @ posed[bone].head for bone in bones]
    if person != rig:
        holder = person.evaluated_get(graph).matrix_world
        heads = [holder @ (head - person.instance_collection.instance_offset) for head in heads]
    return np.array(heads)


def _track(name: str, times: Floats, joints: Floats) -> Trajectory | None:
    """`joints` (times, 6, 3) are the hip, the knee and the ankle of each leg."""
    size = float(np.median(length(np.diff(joints[:, :3], axis=1)).sum(1)))
    # Hips count for half, which is steady in a walk, and between the back and the toes on a seat.
    points = (joints[:, [0, 3]].mean(1) + joints.mean(1)) / 2
    points[:, 2] = joints[..., 2].min(1) - _ANKLE * size
    if not (np.isfinite(points.sum()) and length(np.ptp(points, axis=0)) > _STAYS * size > 0):
        return None
    return Trajectory.through(Cylinder.usual(name, size), times, points)
