"""Learn what each of a rig's controls does, by nudging it and watching the skeleton."""

from dataclasses import dataclass

import numpy as np

from ....core.arrays import Floats, Indices, Mask
from ....core.motion.clip import Clip
from ....core.motion.rotations import about, inverse, length, rotate, unit
from ....core.rigging.limbs import Limb, steady_clip, swivel
from ....core.rigging.matrices import clip_of
from ...rig import Rig
from ..channels import Channels
from ..dependencies import bone_in, influences, is_transform, upstream_bones
from ..playback import Player
from ..source import Source

_ANGLE = 0.1  # Radians
_DISTANCE = 0.02  # Leg lengths
_ASKEW = unit(np.array([0.62, 0.45, 0.64]))  # A direction that lines up with nothing in a rig.
_RIGID = 0.1  # Share of a nudge by which something may lag and still count as carried along.
_DRAGGED = 0.3  # The same for a move, which a soft or straining IK chain follows less well.
_STILL = 0.01  # Share of a nudge under which something has not moved.
_TURN, _TWIST, _PUSH, _PULL = range(4)
_NUDGES = 4
_MOST_MODES = 4


@dataclass(frozen=True)
class Response:
    """What one control does. Masks run over the watched bones: the joints, then the controls.

    When it turns, `turns` turn with it, `aims` do so but for their twist, `swings` orbit it, and
    `stirs` change at all.
    If it `slides`, `shifts` move with it. For each limb, `twist_gain` is the swivel that a turn
    about the control's own Y gives, and `is_pole` whether moving it does nothing but swivel.
    """

    bone: int
    turns: Mask
    aims: Mask
    swings: Mask
    stirs: Mask
    shifts: Mask
    slides: bool
    twist_gain: Floats
    is_pole: Mask


def find_controls(rig: Rig, channels: Channels) -> list[int]:
    """The bones that an animator could pose to move the joints."""
    upstream, keyed = upstream_bones(rig), {bone_in(path) for path, _ in channels.tracks}
    free = [
        bone
        for bone in rig.armature.pose.bones
        if bone.name in upstream and not (all(bone.lock_location) and all(bone.lock_rotation))
    ]
    if any(bone.custom_shape for bone in free):
        free = [
            bone
            for bone in free
            if bone.custom_shape or bone.name in keyed or not len(bone.constraints)
        ]
    return [rig.skeleton.index[bone.name] for bone in free]


def telling_samples(source: Source, limbs: list[Limb]) -> list[int]:
    """For each setting of the rig's switches, such as IK and FK, the sample with most bend."""
    bend = np.min([length(limb.bend(source.clip)) for limb in limbs[:2]], 0)
    switches = [
        (track - track.min()) / np.ptp(track)
        for (path, _), track in source.channels.tracks.items()
        if len(track) > 1 and not is_transform(path)
    ]
    settings = np.array([np.zeros_like(bend), *switches]).T
    _, mode, counts = np.unique(settings.round(), axis=0, return_inverse=True, return_counts=True)
    merit = bend - np.abs(settings - settings.round()).sum(1) / _STILL
    commonest = np.argsort(-counts, kind="stable")[:_MOST_MODES]
    return [int(np.where(mode.ravel() == each, merit, -np.inf).argmax()) for each in commonest]


def probe(
    player: Player, source: Source, sample: int, controls: list[int], limbs: list[Limb]
) -> list[Response]:
    """Nudge each control, from the source's pose at one sample."""
    rig = player.rig
    stage, distance = source.stage[sample], _DISTANCE * rig.leg_length
    posed = source.channels.cut(slice(sample, sample + 1))
    watched = [*rig.bones, *controls]
    moves_what = influences(rig, controls, watched).reshape(-1, len(watched))
    moves_what |= player.has_helpers
    turns = _turns(moves_what)
    nudged = _nudges(rig, posed, controls, turns, distance / float(length(stage[:3, 1])))
    shared = player.perform(nudged, source.first_frame, watched).pose
    rows = (_NUDGES * turns[:, None] + np.arange(_NUDGES)).ravel()
    pose = np.where(moves_what.repeat(_NUDGES, 0)[..., None, None], shared[rows], shared[-1])
    pose = np.concatenate([pose, shared[-1:]])
    seen = steady_clip(clip_of(stage @ pose, source.clip.fps), limbs)
    swivels = np.stack([_swivels(seen, limb, distance) for limb in limbs], 1)
    responses = []
    for at, bone in enumerate(controls):
        own = slice(_NUDGES * at, _NUDGES * (at + 1))
        moves = length(seen.positions[own][_PUSH] - seen.positions[-1])
        steers = moves[[limb.middle for limb in limbs]] > _STILL * _RIGID * distance
        is_pole = steers & (np.abs(swivels[own][_PUSH]) > _STILL * _ANGLE)
        on_limbs = swivels[own][_TWIST] / _ANGLE, is_pole
        responses.append(
            _response(bone, len(rig.bones) + at, seen[-1:], seen[own], on_limbs, distance)
        )
    return responses


def _swivels(seen: Clip, limb: Limb, distance: float) -> Floats:
    """By how much each nudge swivels a limb, if it neither moves its ends nor stretches it."""
    frames, lengths = limb.frame(seen, limb.end), limb.lengths(seen)
    ends = seen.positions[:, [limb.upper, limb.end]]
    others = np.maximum(np.abs(lengths - lengths[-1]).max(1), length(ends - ends[-1]).max(1))
    return np.where(others > _RIGID * distance, 0, swivel(frames[-1:], frames))


def _turns(moves_what: Mask) -> Indices:
    """When each control is nudged. Those that share no bone, as of two limbs, go together."""
    taken, turns = np.zeros_like(moves_what), np.zeros(len(moves_what), int)
    for at, moved in enumerate(moves_what):
        turns[at] = (taken & moved).any(1).argmin()
        taken[turns[at]] |= moved
    return turns


def _nudges(
    rig: Rig, posed: Channels, controls: list[int], turns: Indices, distance: float
) -> Channels:
    """Each control's nudges are on the frames of its turn, and a last frame has none."""
    nudged = Channels(posed.obj, _NUDGES * (turns.max(initial=-1) + 1) + 1, dict(posed.tracks))
    for bone, turn in zip(controls, turns, strict=True):
        owner, first = rig.armature.pose.bones[bone], _NUDGES * turn
        spins, moves = np.zeros((2, nudged.length, 3))
        spins[first + _TURN], spins[first + _TWIST, 1] = _ANGLE * _ASKEW, _ANGLE
        if not all(owner.lock_location):
            # Both ways, since an IK limb at full reach follows only one.
            moves[first + _PUSH], moves[first + _PULL] = distance * _ASKEW, -distance * _ASKEW
        nudged.set_rotation(owner, posed.rotation(owner) @ about(spins))
        nudged.set(owner, "location", posed.get(owner, "location") + moves)
    return nudged


def _response(
    bone: int,
    own: int,
    before: Clip,
    after: Clip,
    on_limbs: tuple[Floats, Mask],
    distance: float,
) -> Response:
    turned = after.rotations[_TURN] @ inverse(before.rotations[0])
    moved = after.positions - before.positions
    # A constraint may hold a bone against its own keys, and then it controls nothing.
    obeys = abs(_gap(turned[own], np.eye(3)) - _ANGLE) < _RIGID * _ANGLE
    obeys &= length(moved[_TURN, own]) < _RIGID * distance  # IK may turn it as far, by chance.
    along = before.rotations[0, :, :, 1]
    aimed = rotate(turned[own], along)
    arms = before.positions[0] - before.positions[0, own]
    orbit = rotate(turned[own], arms) - arms
    slack = _RIGID * length(orbit) + _STILL * distance
    slid, reach = moved[[_PUSH, _PULL]], length(moved[_PUSH, own])
    lag = length(slid - slid[:, own, None]).min(0)
    turns = obeys & (_gap(turned, turned[own]) < _RIGID * _ANGLE)
    shifts = (reach > _RIGID * distance) & (lag < _DRAGGED * reach)
    at_pivot = length(orbit) < slack  # Such a bone stays put whether it is carried or not.
    return Response(
        bone,
        turns=turns,
        aims=obeys & (length(rotate(turned, along) - aimed) < _RIGID * length(aimed - along)),
        swings=obeys & (length(moved[_TURN] - orbit) < slack) & (shifts | ~at_pivot | turns),
        stirs=_gap(turned, np.eye(3)) > _RIGID * _ANGLE,
        shifts=shifts,
        slides=bool(shifts[own]),
        twist_gain=on_limbs[0],
        is_pole=on_limbs[1],
    )


def _gap(one: Floats, other: Floats) -> Floats:
    """The angle between rotations that are close."""
    return np.linalg.norm(one - other, axis=(-2, -1)) / np.sqrt(2)
