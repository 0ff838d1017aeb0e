"""Let Blender play a few frames of a result, and compare them with what was solved.

The solver and its check share one model of the rig. This catches what that model leaves out.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.arrays import Floats, Indices, among
from ...core.motion.character import HIPS, Character, Skin
from ...core.motion.clip import Clip
from ...core.motion.rotations import length
from ...core.report import Problem, Report
from ...core.rigging.matrices import clip_of, invert, move
from ...core.rigging.surface import stature
from ..memory import until_sound
from ..meshes import read_vertices
from ..rig import Rig
from ..rig.attachments import armatures_of
from ..rig.bones import read_matrices
from ..rig.meshes import lighten
from ..rig.sandbox import Sandbox, sandbox
from .source import Source
from .stack import playing_alone

_FRAMES = 3
_MOST_MESHES = 12
_MOST_VERTICES = 60_000  # Deformed in all. A heavier skin is played on fewer frames.
_PROBES = 24  # Points on each mesh's feet, and as many on the rest of it.
# In metres, for an adult.
_FOOT, _SOLE = 0.005, 0.01
_JOINT = 0.03
_SKIN = 0.07  # Twist bones, bendy bones and Preserve Volume move it by a few centimetres.
_FOOT_LEVER = 0.1  # At which an error in a foot's angle is felt.
_LEFT_BEHIND = 0.8
_THINNED_FOOT = 0.003


@dataclass(frozen=True)
class _Probes:
    """Some vertices of one mesh, and the same as points of the skin.

    `rigid` gives their places in the object's own space, if it is carried whole.
    """

    obj: Object
    vertices: Indices
    rigid: Floats | None
    skin: Skin
    allowed: Floats
    cost: int


def proofed(
    report: Report,
    rig: Rig,
    source: Source,
    clip: Clip,
    thin: float | None = None,
    margin: int = 0,
) -> Report:
    """The report, with a problem for each way in which the rig's result is not `clip`.

    Keys that were thinned may stray by `thin` metres. `margin` frames at each end are not played.
    """
    if len(clip) <= 2 * margin:
        return report
    # From the end, where a result is furthest from its source.
    some = np.linspace(len(clip) - 1 - margin, margin, _FRAMES, endpoint=False).astype(int)
    frames = (report.frame_start + some).tolist()

    def prove() -> list[Problem]:
        size = stature(rig.character, rig.character.rest.positions[0])
        probes = _choose_probes(rig, size)
        stage, played, skins = _play(rig, probes, frames)
        return [
            *_joint_problems(rig.character, frames, clip[some], played, size, thin or 0.0),
            *_skin_problems(probes, frames, played, skins),
            *_left_behind(rig, source, frames[0], stage, played, size),
        ]

    problems = until_sound("proof", (rig.character, frames, thin), prove)
    ordered = sorted([*report.problems, *problems], key=lambda problem: problem.frame)
    return replace(report, problems=tuple(ordered))


def _choose_probes(rig: Rig, size: float) -> list[_Probes]:
    """Shoes first. Bones that move by themselves, as a tail's do, are not modelled or judged."""
    skin, sources = rig.character.skin, rig.sources
    if skin is None or sources is None or skin.vertices is None or skin.meshes is None:
        return []
    on_foot, found = among(skin.owners(), _feet(rig.character)), []
    fit = skin.vertices & (on_foot | sources.is_modelled)
    for mesh, obj in enumerate(sources.objects):
        own = fit & (skin.meshes == mesh)
        parts = np.flatnonzero(own & on_foot), np.flatnonzero(own & ~on_foot)
        points = np.concatenate([part[:: 1 + len(part) // _PROBES] for part in parts])
        if len(points):
            vertices, rigid = sources.vertices[points], sources.rigid[mesh]
            rigid = None if rigid is None else rigid[vertices]
            cost = sources.counts[mesh] * (rigid is None)
            allowed = size * np.where(on_foot[points], _SOLE, _SKIN)
            found.append(_Probes(obj, vertices, rigid, skin[points], allowed, cost))
    chosen, spent = list[_Probes](), 0
    for each in sorted(found, key=lambda each: (each.allowed.min(), each.cost))[:_MOST_MESHES]:
        if not chosen or spent + each.cost <= _MOST_VERTICES:
            chosen.append(each)
            spent += each.cost
    return chosen


def _play(
    rig: Rig, probes: list[_Probes], frames: list[int]
) -> tuple[Floats, Clip, list[list[Floats]]]:
    """The object's matrix on the first of `frames`, the joints on all, and the probes on some."""
    armature, stages, poses, skins = rig.armature, [], [], list[list[Floats]]()
    affordable = max(1, _MOST_VERTICES // max(sum(each.cost for each in probes), 1))
    # Copies of the meshes bring along the real armature, and all else that moves them.
    with playing_alone(armature), sandbox(probes[0].obj if probes else armature, rig.scene) as box:
        for each in probes:
            _prepare(box.add(each.obj), each)
        for frame in frames:
            if len(skins) == affordable:
                for each in probes:
                    box.copies[each.obj].modifiers.clear()
                box.add(armature)
            box.at(frame)
            played = box.copies.get(armature, armature).evaluated_get(box.depsgraph)
            stages.append(rig.to_metres @ np.array(played.matrix_world))
            poses.append(stages[-1] @ read_matrices(played.pose.bones, "matrix")[list(rig.bones)])
            if len(skins) < affordable:
                skins.append([move(rig.to_metres, _probed(box, each)) for each in probes])
    return stages[0], clip_of(np.array(poses), 1.0), skins


def _prepare(copy: Object, probes: _Probes) -> None:
    if probes.rigid is not None:
        copy.modifiers.clear()
        copy.instance_type = "NONE"
        return
    lighten(copy)
    for modifier in copy.modifiers:
        if modifier.type == "ARMATURE" and modifier.show_render:
            modifier.show_viewport = True  # Artists switch it off to work faster.


def _probed(box: Sandbox, probes: _Probes) -> Floats:
    """In the world. Not numbers, if the mesh has other vertices on this frame than it had."""
    shown = box.copies[probes.obj].evaluated_get(box.depsgraph)
    points = probes.rigid
    if points is None:
        vertices = read_vertices(shown.data)
        is_same = len(vertices) == probes.cost
        points = (
            vertices[probes.vertices] if is_same else np.full((len(probes.vertices), 3), np.nan)
        )
    return move(np.array(shown.matrix_world), points)


def _joint_problems(
    character: Character, frames: list[int], solved: Clip, played: Clip, size: float, thin: float
) -> Iterator[Problem]:
    """Only the first of a chain: all that hangs from a stray bone strays with it."""
    feet, misses = _feet(character), length(played.positions - solved.positions)
    turns = length(played.rotations - solved.rotations).max(-1)[:, feet]
    misses[:, feet] = np.maximum(misses[:, feet], _FOOT_LEVER * size * turns)
    allowed = np.full(len(character.joints), _JOINT * size + thin)
    allowed[feet] = size * (_FOOT + 2 * min(thin, _THINNED_FOOT))
    strays = ~(misses <= allowed).all(0)
    for joint in np.flatnonzero(strays).tolist():
        if joint == HIPS or not strays[character.parents[joint]]:
            worst = int(misses[:, joint].argmax())
            yield Problem(
                frames[worst],
                f'Bone "{character.joints[joint]}" plays {_distance(misses[worst, joint])} from '
                "where it was solved: a constraint, a driver or a keyed setting overrules its keys",
            )


def _skin_problems(
    probes: list[_Probes], frames: list[int], played: Clip, skins: list[list[Floats]]
) -> Iterator[Problem]:
    for each, shown in zip(probes, zip(*skins, strict=True), strict=True):
        misses = np.nan_to_num(length(np.array(shown) - each.skin.pose(played[: len(shown)])))
        frame, point = np.unravel_index((misses / each.allowed).argmax(), misses.shape)
        if misses[frame, point] > each.allowed[point]:
            yield Problem(
                frames[frame],
                f'"{each.obj.name}" plays {_distance(misses[frame, point])} from where its bones '
                "were taken to put it: a modifier, a shape key, a constraint or a scale moves it",
            )


def _left_behind(
    rig: Rig, source: Source, frame: int, stage: Floats, played: Clip, size: float
) -> Iterator[Problem]:
    """What is attached to the armature object, and to none of its bones."""
    if not rig.loose:
        return
    usual = move(invert(source.stage), source.clip.positions[:, HIPS])
    gaps = length(move(stage, usual[[0, -1]]) - played.positions[0, HIPS])
    is_parted = gaps.min() > _LEFT_BEHIND * size + length(np.ptp(move(stage, usual), axis=0))
    for obj in rig.loose:
        names = (set(each.pose.bones.keys()) for each in armatures_of(obj) if each.animation_data)
        if any(rig.character.joints[HIPS] in each for each in names):
            cause = "its own armature plays keys of its own. Make that copy the bones of"
        elif is_parted:
            cause = "no bone moves it. Parent it to a bone of"
        else:
            continue
        yield Problem(frame, f'"{obj.name}" is left behind: {cause} "{rig.armature.name}"')


def _feet(character: Character) -> list[int]:
    return [joint for leg in character.legs for joint in character.subtree(leg.foot)]


def _distance(metres: float) -> str:
    return f"{1000 * metres:.0f} mm" if metres < 1 else f"{metres:.1f} m"
