"""The meshes of a character's skin in the bind pose, and the bones that move their vertices."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Mesh, Modifier, Object, Scene
from mathutils import Matrix

from ...core.arrays import Floats, Indices, Mask
from ...core.errors import SurefootError
from ...core.rigging.joints import distance_to_bones
from ...core.rigging.matrices import move
from ..meshes import HAS_SURFACE, read_mesh
from .attachments import CAGES, Anchor, armatures_of, cages_of, carrying_bone, holds_above
from .membership import outfit
from .sandbox import Sandbox, sandbox

# Modifiers that neither pose the skin nor give it its shape: they simulate, or only shade.
_INERT = {
    *("CORRECTIVE_SMOOTH", "CLOTH", "COLLISION", "PARTICLE_SYSTEM", "SOFT_BODY"),
    *("EDGE_SPLIT", "NORMAL_EDIT", "TRIANGULATE", "UV_PROJECT", "UV_WARP", "WEIGHTED_NORMAL"),
}
_POSING = {"ARMATURE", "HOOK"}
_MOST_LEVELS = 2
_FINE_MESH = 10_000  # Faces. A mesh this fine is close to its smooth surface at any quality.
_APART = 0.05  # Leg lengths. A skeleton this far from the one that it copies is another body's.


class Influences(NamedTuple):
    """One entry for each bone that moves each of some vertices, which `rows` count.

    `positions` is where the vertex lies while that bone is at rest, in the armature's space.
    """

    rows: Indices
    bones: Indices
    weights: Floats
    positions: Floats


@dataclass(frozen=True)
class SkinMesh:
    """One mesh, with `vertices` in the armature's space.

    Weights can only be read one vertex at a time, so `weigh` reads those that are asked for.
    It is `steady` unless keys, bones or a cage of its own may move it too. If it is carried whole,
    `rigid` holds the vertices in its object's space.
    """

    obj: Object
    vertices: Floats
    triangles: Indices
    weigh: Callable[[Indices], Influences]
    steady: bool = False
    rigid: Floats | None = None


@contextmanager
def skin_pieces(
    armature: Object, scene: Scene, leg: float
) -> Iterator[tuple[list[SkinMesh], list[Object]]]:
    """The visible pieces, or all if the whole skin is hidden; and what shows but no bone moves.

    `leg` is the length of one, in the armature's space.
    """
    worn = [obj for obj in outfit(armature) if has_shape(obj)]
    shown = [obj for obj in worn if obj.visible_get()]
    with ExitStack() as stack:
        tailor = _Tailor(armature, scene, leg, stack)
        pieces = [piece for obj in sorted(shown, key=_name) for piece in tailor.pieces(obj)]
        if not pieces:
            pieces = [piece for obj in sorted(worn, key=_name) for piece in tailor.pieces(obj)]
        moved = {piece.obj for piece in pieces}
        loose = [obj for obj in shown if obj not in moved and _is_loose(obj, armature)]
        yield [piece for piece in pieces if len(piece.vertices)], loose


def _is_loose(obj: Object, armature: Object) -> bool:
    """Not a curve with no surface, an unweighted skin or a retargeted character."""
    rigs = armatures_of(obj)
    return (
        obj.type == "MESH"
        and not obj.hide_render
        and armature not in rigs
        and not any(bone.constraints for rig in rigs for bone in rig.pose.bones)
    )


def has_shape(obj: Object) -> bool:
    return obj.type in HAS_SURFACE or _instanced(obj) is not None


def lighten(copy: Object) -> None:
    """Take from a copy of a mesh what is slow to evaluate and hardly moves its surface."""
    for modifier in copy.modifiers[:]:
        if modifier.type in _INERT:
            copy.modifiers.remove(modifier)
        elif modifier.type == "SUBSURF":
            # At its default settings, a mesh of triangles takes many seconds to subdivide.
            modifier.uv_smooth, modifier.use_custom_normals = "NONE", False
            modifier.levels = min(modifier.levels, _MOST_LEVELS)
            is_fine = len(copy.data.polygons) > _FINE_MESH
            modifier.quality = min(modifier.quality, 1 if is_fine else 2)


class _Tailor:
    """Reads objects as pieces of one armature's skin. They are good until `stack` closes."""

    def __init__(self, armature: Object, scene: Scene, leg: float, stack: ExitStack) -> None:
        self._armature, self._scene, self._leg, self._stack = armature, scene, leg, stack
        self._index = {name: at for at, name in enumerate(armature.pose.bones.keys())}
        self._inward = armature.matrix_world.inverted()

    def pieces(self, obj: Object) -> list[SkinMesh]:
        """None for an object that no bone moves."""
        if obj.type == "MESH":
            skinned = (self._skinned(obj, rig) for rig in armatures_of(obj))
            caged = (self._caged(obj, cage) for cage in cages_of(obj))
            if piece := next(filter(None, skinned), None) or next(filter(None, caged), None):
                return [piece]
        bone = carrying_bone(Anchor(obj), self._armature)
        return list(self._held(obj, obj, obj.matrix_world, bone)) if bone else []

    def _held(self, owner: Object, obj: Object, world: Matrix, bone: str) -> Iterator[SkinMesh]:
        """A rigid thing as it is shown now, or each thing in the collection that it instances."""
        if collection := _instanced(obj):
            origin = world @ Matrix.Translation(-collection.instance_offset)
            for part in collection.all_objects:
                if not part.hide_viewport:
                    yield from self._held(owner, part, origin @ part.matrix_world, bone)
        elif obj.type in HAS_SURFACE:
            shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
            if mesh := shown.data if obj.type == "MESH" else shown.to_mesh():
                vertices, triangles = _placed(owner, mesh, self._unposing(bone) @ world)
                weigh = partial(_whole, self._index[bone], vertices)
                inward = (self._unposing(bone) @ owner.matrix_world).inverted_safe()
                links = (hold.holder for hold in holds_above(Anchor(owner)))
                own = takewhile(lambda link: link != self._armature, links)
                is_steady = not any(link.animation_data for link in own)
                rigid = move(np.array(inward), vertices)
                yield SkinMesh(owner, vertices, triangles, weigh, is_steady, rigid)
            shown.to_mesh_clear()

    def _skinned(self, obj: Object, rig: Object) -> SkinMesh | None:
        names, binds = obj.vertex_groups.keys(), self._binds(rig)
        is_enveloped = not binds.keys() & names and any(
            each.type == "ARMATURE" and each.use_bone_envelopes for each in obj.modifiers
        )
        if is_enveloped:
            names = list(binds)
        bones = np.array([binds[name][0] if name in binds else -1 for name in names], int)
        if not (bones >= 0).any():
            return None
        mesh, bind = self._shaped(obj), binds[names[int((bones >= 0).argmax())]][1]
        to_rig = rig.matrix_world.inverted_safe() @ obj.matrix_world
        vertices, triangles = _placed(obj, mesh, bind @ to_rig)

        def weigh(some: Indices) -> Influences:
            if is_enveloped:
                own = move(np.array(bind.inverted_safe()), vertices[some])
                rows, groups, weights = _nearest_bones(rig, names, own)
            else:
                rows, groups, weights = _memberships(mesh, some, bones >= 0)
            positions = vertices[some[rows]]
            if rig != self._armature:
                back = bind.inverted_safe()
                fixes = np.array([binds[n][1] @ back if n in binds else back for n in names])
                positions = move(fixes[groups], positions)
            return Influences(rows, bones[groups], weights, positions)

        return SkinMesh(obj, vertices, triangles, weigh, rig == self._armature and not is_enveloped)

    def _caged(self, obj: Object, cage: Object) -> SkinMesh | None:
        """Each vertex moves as the nearest one of the cage does."""
        from scipy.spatial import KDTree  # It is slow to import, and few skins need it.

        inner = None if obj in cages_of(cage) else next(iter(self.pieces(cage)), None)
        if inner is None or not len(inner.vertices):
            return None
        vertices, triangles = _placed(obj, self._shaped(obj), self._inward @ obj.matrix_world)

        def weigh(some: Indices) -> Influences:
            nearest = KDTree(inner.vertices).query(vertices[some])[1]
            found, offsets = inner.weigh(nearest), vertices[some] - inner.vertices[nearest]
            return found._replace(positions=found.positions + offsets[found.rows])

        return SkinMesh(obj, vertices, triangles, weigh)

    def _binds(self, rig: Object) -> dict[str, tuple[int, Matrix]]:
        """For each deforming bone of `rig`: the character's bone that it follows, and what takes
        `rig`'s rest pose to the character's there.
        """
        names = [bone.name for bone in rig.data.bones if bone.use_deform]
        if rig == self._armature:
            same = Matrix()
            return {name: (self._index[name], same) for name in names}
        binds = {}
        for name in names:
            if not (leader := carrying_bone(Anchor(rig, name), self._armature)):
                continue
            # The last of its own bones on the way up is the one that does the following.
            last = [hold for hold in holds_above(Anchor(rig, name)) if hold.holder == rig][-1]
            world = rig.matrix_world
            if follower := rig.pose.bones.get(last.bone):
                if self._has_strayed(follower, leader):
                    return {}
                world = world @ follower.matrix @ follower.bone.matrix_local.inverted()
            binds[name] = self._index[leader], self._unposing(leader) @ world
        return binds

    def _has_strayed(self, follower: bpy.types.PoseBone, leader: str) -> bool:
        """A retargeted character copies the turns of these bones, but is not worn by them."""
        head = self._inward @ follower.id_data.matrix_world @ follower.head
        is_apart = (head - self._armature.pose.bones[leader].head).length > _APART * self._leg
        return is_apart and any(each.type.startswith("COPY") for each in follower.constraints)

    def _unposing(self, bone: str) -> Matrix:
        """From the world to the armature's rest pose, for what is now moving with a bone."""
        posed = self._armature.pose.bones[bone]
        return posed.bone.matrix_local @ posed.matrix.inverted_safe() @ self._inward

    def _shaped(self, obj: Object) -> Mesh:
        """The mesh with its shape keys and modifiers, but not posed."""
        keys = obj.data.shape_keys.key_blocks[1:] if obj.data.shape_keys else []
        if not any(key.value for key in keys) and not any(map(_shapes, obj.modifiers)):
            return obj.data
        box = self._stack.enter_context(sandbox(obj, self._scene))
        _unpose(box, box.copy)
        shaped = box.at(self._scene.frame_current)
        return shaped.to_mesh(preserve_all_data_layers=True, depsgraph=box.depsgraph)


def _shapes(modifier: Modifier) -> bool:
    return modifier.show_viewport and modifier.type not in _INERT | _POSING


def _unpose(box: Sandbox, copy: Object) -> None:
    if copy.parent_type == "ARMATURE":
        copy.parent_type = "OBJECT"
    for modifier in copy.modifiers[:]:
        if modifier.type in _POSING:
            copy.modifiers.remove(modifier)
        elif modifier.type in CAGES and (cage := getattr(modifier, CAGES[modifier.type])):
            is_new = cage not in box.copies
            setattr(modifier, CAGES[modifier.type], box.add(cage))
            if is_new:
                _unpose(box, box.copies[cage])
    if copy == box.copy:  # What is bound to a cage needs every vertex that the cage had then.
        lighten(copy)


def _placed(obj: Object, mesh: Mesh, matrix: Matrix) -> tuple[Floats, Indices]:
    vertices, triangles = read_mesh(mesh)
    vertices = move(np.array(matrix), vertices.astype(float, order="F"))
    if not np.isfinite(vertices).all():
        raise SurefootError(
            f'The skin "{obj.name}" has vertices that are not numbers. '
            "Delete them, or hide the mesh."
        )
    return vertices, triangles


def _whole(bone: int, vertices: Floats, some: Indices) -> Influences:
    count = len(some)
    return Influences(np.arange(count), np.full(count, bone), np.ones(count), vertices[some])


def _memberships(mesh: Mesh, some: Indices, counted: Mask) -> tuple[Indices, Indices, Floats]:
    """Each vertex's row, group and weight, in the groups that are `counted`."""
    vertices = mesh.vertices
    members = [vertices[vertex].groups[:] for vertex in some.tolist()]
    rows = np.repeat(np.arange(len(members)), [len(each) for each in members])
    flat = [member for each in members for member in each]
    groups = np.array([member.group for member in flat], int)
    weights = np.array([member.weight for member in flat], float)
    kept = np.append(counted, False)[groups.clip(max=len(counted))]
    return rows[kept], groups[kept], weights[kept]


def _nearest_bones(
    rig: Object, names: list[str], points: Floats
) -> tuple[Indices, Indices, Floats]:
    """In place of envelopes."""
    bones = [rig.data.bones[name] for name in names]
    ends = np.array([(bone.head_local, bone.tail_local) for bone in bones])
    # A heel is as near to the end of the shin as to the start of the foot, and is the foot's.
    nearest = distance_to_bones(points, ends[:, 0], 0.1 * ends[:, 0] + 0.9 * ends[:, 1]).argmin(1)
    return np.arange(len(points)), nearest, np.ones(len(points))


def _instanced(obj: Object) -> bpy.types.Collection | None:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def _name(obj: Object) -> str:
    return obj.name
