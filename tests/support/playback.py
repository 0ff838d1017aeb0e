"""Play the scene and measure the skin against it, with none of the product's code."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

TOUCH = 0.004  # m. A point nearer than this to the ground under it is touching.
_SOLE = 0.02  # m over the skin's lowest point at rest
_UP = Vector((0, 0, 1))


@dataclass(frozen=True)
class Footfall:
    """One stay on the ground. `side` is 0 for the left foot, and `frames` count from 0."""

    side: int
    frames: range
    position: np.ndarray
    slide: float

    @property
    def height(self):
        return self.position[2]


@dataclass(frozen=True)
class Playback:
    """`skin` is (frames, vertices, 3) in metres, and `soles` each foot's vertex indices."""

    skin: np.ndarray
    soles: tuple[np.ndarray, np.ndarray]
    ground: BVHTree

    @cached_property
    def sink(self):
        """The deepest that any point of a sole gets inside the ground."""
        return max(map(self._depth, self.skin[:, np.concatenate(self.soles)].reshape(-1, 3)))

    @property
    def slide(self):
        """The furthest that a foot's stillest touching point moves in one footfall."""
        return max(footfall.slide for footfall in self.footfalls)

    @cached_property
    def footfalls(self):
        found = [fall for side in (0, 1) for fall in self._footfalls_of(side)]
        return sorted(found, key=lambda fall: (fall.frames.start, fall.frames.stop))

    @property
    def end(self):
        """Where the character stands in the last frame."""
        soles = self.skin[-1, np.concatenate(self.soles)]
        return np.append(soles[:, :2].mean(0), soles[:, 2].min())

    def heights_between(self, one, other):
        """Heights of the footfalls between two floors, in the order taken."""
        low, high = sorted([one, other])
        return [fall.height for fall in self.footfalls if low + 0.02 < fall.height < high - 0.02]

    def _depth(self, point):
        """From inside a solid, the first face overhead is seen from behind."""
        _, normal, _, distance = self.ground.ray_cast(point, _UP)
        if normal is None or normal.z <= 0:
            return 0.0
        return min(distance, self.ground.find_nearest(point)[3])

    def _touches(self, point):
        hit = self.ground.ray_cast(Vector(point) + TOUCH * _UP, -_UP, 2 * TOUCH)
        return hit[0] is not None

    def _footfalls_of(self, side):
        sole = self.skin[:, self.soles[side]]
        touching = np.array([[self._touches(point) for point in frame] for frame in sole])
        moves = np.linalg.norm(np.diff(sole[..., :2], axis=0), axis=-1)
        moves[~(touching[1:] & touching[:-1])] = np.inf
        stillest = moves.min(1)
        for down, run in groupby(range(len(stillest)), lambda i: np.isfinite(stillest[i])):
            if down:
                steps = list(run)
                frames = range(steps[0], steps[-1] + 2)
                fullest = max(frames, key=lambda frame: touching[frame].sum())
                position = sole[fullest, touching[fullest]].mean(0)
                yield Footfall(side, frames, position, stillest[steps].sum())


def play(armature, frames=None):
    """Play `frames` (the scene's range by default) of an armature with one skin."""
    (skin,) = [obj for obj in bpy.context.scene.objects if obj.find_armature() == armature]
    return Playback(skin_tracks(skin, frames), _soles(skin), _ground(skin))


def skin_tracks(skin, frames=None):
    """Every vertex on every frame: (frames, vertices, 3), in metres."""
    tracks = []
    for _ in _stepping(frames):
        shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        tracks.append(_world_vertices(shown.data, shown.matrix_world))
    return np.array(tracks)


def joint_tracks(armature, bones=None, frames=None):
    """The heads of `bones` (all by default) on every frame: (frames, bones, 3), in metres."""
    posed = [armature.pose.bones[name] for name in bones or armature.pose.bones.keys()]
    tracks = [[armature.matrix_world @ bone.head for bone in posed] for _ in _stepping(frames)]
    return np.array(tracks) * bpy.context.scene.unit_settings.scale_length


def _stepping(frames):
    scene = bpy.context.scene
    for frame in range(scene.frame_start, scene.frame_end + 1) if frames is None else frames:
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        yield


def _world_vertices(mesh, matrix):
    local = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", local.ravel())
    matrix = np.array(matrix, float)
    return (local @ matrix[:3, :3].T + matrix[:3, 3]) * bpy.context.scene.unit_settings.scale_length


def _soles(skin):
    """The mannequin's own mesh stands upright and faces +Y, wherever its object has been put."""
    x, _, z = np.array([vertex.co for vertex in skin.data.vertices]).T
    low = z < z.min() + _SOLE * np.ptp(z) / 1.76
    return np.flatnonzero(low & (x < 0)), np.flatnonzero(low & (x > 0))


def _ground(skin):
    vertices, faces = [], []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH" and instance.object.original != skin:
            mesh, matrix = instance.object.data, instance.matrix_world
            order = -1 if matrix.is_negative else 1
            faces += [[len(vertices) + v for v in t.vertices][::order] for t in mesh.loop_triangles]
            vertices += _world_vertices(mesh, matrix).tolist()
    return BVHTree.FromPolygons(vertices, faces)
