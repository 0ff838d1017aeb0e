"""Put locked frames into a new performance, and let what differs at each join die away."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..contacts.clearance import clearances
from ..contacts.stances import Stances
from ..errors import SurefootError
from ..kinematics.joint_limits import REACH
from ..kinematics.sole import Sole
from ..kinematics.two_bone import bend_limb, knee_axis, limb_span, pelvis_drop
from ..motion.banded import Spline
from ..motion.character import LEFT, RIGHT, Character, Leg
from ..motion.clip import Clip
from ..motion.pose import limb_vectors
from ..motion.retime import to_local, to_world
from ..motion.rotations import (
    about,
    cross,
    inverse,
    length,
    product,
    rotate,
    turn_of,
    unit,
    wrapped,
)
from ..motion.signals import ease, envelope
from ..performance import Performance
from ..record import LATE_SWING
from ..terrain.ground import Ground
from .locks import Locks

BLEND = 0.6
"""Seconds outside a lock in which the body gives up the locked result's ways."""

_COASTING = 0.07  # s in which a difference loses the speed that it has at a join.
_HEEL_OFF = 0.3  # s before it lifts until which a foot lies still.
_CLEAR = 0.012  # Leg lengths under a swinging foot that are enough.
_SOFT_KNEE = np.radians(12)  # A join straightens no knee beyond this, where it would snap.


def joined(
    character: Character, performance: Performance, locks: Locks, ground: Ground
) -> Performance:
    old, clip, fps = locks.clip, performance.clip.copy(), performance.clip.fps
    if locks.spans[-1][1] >= len(clip):
        raise SurefootError(
            f"The new result ends before the {locks.name(locks.spans[-1])} do. Unlock them."
        )
    track = np.column_stack([performance.root, performance.heading])
    old_track = np.column_stack([locks.record.root, locks.record.heading])
    feet = [_Foot.of(character, performance, locks, side, ground) for side in (LEFT, RIGHT)]
    for frames in locks.joins(len(clip)):
        part = _join(character, clip[frames], old[frames[frames < len(old)]], feet, frames[1:])
        changed = frames[1 : 1 + len(part)]
        clip.positions[changed], clip.rotations[changed] = part.positions, part.rotations
        gap = old_track[frames[:2]] - track[frames[:2]]
        gap[:, 3] = wrapped(gap[:, 3])
        track[frames[1:]] += dying(gap, len(frames) - 1, fps)
    kept = np.flatnonzero(locks.mask(len(clip)))
    clip.positions[kept], clip.rotations[kept] = old.positions[kept], old.rotations[kept]
    track[kept] = old_track[kept]
    return replace(performance, clip=clip, root=track[:, :3], heading=np.unwrap(track[:, 3]))


def dying(gaps: Floats, count: int, fps: float) -> Floats:
    """A difference for so many frames from a join. `gaps` has it one frame before, and there."""
    fading = 1 - ease(np.arange(count) / min(BLEND * fps, max(count - 1, 1)))
    return (_coasting(gaps, 0, count, fps).T * fading).T


def _coasting(gaps: Floats, follows: int, count: int, fps: float) -> Floats:
    """As `gaps[1:]` for so many frames as it `follows` them, and then coming to rest."""
    follows = min(follows, len(gaps) - 2)
    since = np.maximum(np.arange(count) - follows, 0)
    coasted = _COASTING * fps * -np.expm1(-since / (_COASTING * fps))
    speed = gaps[follows + 1] - gaps[follows]
    return gaps[1 + np.minimum(np.arange(count), follows)] + np.multiply.outer(coasted, speed)


@dataclass(frozen=True)
class _Foot:
    """One foot on all the frames: where it is planted `now`, and where it was `then`."""

    leg: Leg
    sole: Sole
    hinge: Floats
    now: Mask
    then: Mask
    ceiling: Floats
    ground: Ground
    size: float

    @classmethod
    def of(
        cls, character: Character, new: Performance, locks: Locks, side: int, ground: Ground
    ) -> "_Foot":
        clip, leg, sole, size = new.clip, character.legs[side], new.soles[side], locks.record.size
        now, then = (Stances.of(e.contacts, side, len(clip), clip.fps) for e in (new, locks.record))
        hinge = knee_axis(clip[:: 1 + len(clip) // 500], leg, sole)
        return cls(leg, sole, hinge, now.planted, then.planted, now.ceiling(size), ground, size)

    def next_step(self, frames: Indices, fps: float) -> tuple[int, int, int]:
        """For how many `frames` it keeps to the old result, and between which it gives that up.

        It may only do so in the air.
        """

        def first(mask: Mask, start: int = 0) -> int:
            return start + int(np.append(mask[start:], True).argmax())

        now, then = self.now[frames], self.then[frames]
        if not now[0] and first(now) > LATE_SWING * fps:
            return 0, 0, first(now)
        lifts, lifted = (first(~mask, first(mask)) for mask in (now, then))
        early = round(_HEEL_OFF * fps) * (abs(lifts - lifted) > LATE_SWING * fps)
        lands = first(now, min(lifts, len(now)))
        # A shot may end on this foot, or with it in the air.
        lands = lands if lands < len(now) else lifts + round(BLEND * fps)
        return max(min(lifts, lifted) - 1 - early, 0), lifts, lands

    def clear(self, moved: Clip, solved: Clip, frames: Indices, swing: slice) -> None:
        """Raise a `swing` that has been moved, in place, to clear the ground as the solved one."""
        is_fixed = np.ones(len(moved) + 2, bool)
        is_fixed[2:-1][swing], is_fixed[1] = False, True
        if is_fixed.all():
            return
        now, then = (
            clearances(
                self.sole.skin.pose(each), self.sole, self.ground[frames], self.ceiling[frames]
            ).min(1)
            for each in (moved, solved)
        )
        floor = np.pad(np.minimum(then, _CLEAR * self.size) - now, 1)
        spline = Spline(is_fixed, np.full(len(floor), _COASTING * moved.fps))
        moved.positions[..., 2] += spline.above(floor)[1:-1, None]


def _join(character: Character, new: Clip, old: Clip, feet: list[_Foot], frames: Indices) -> Clip:
    """The `frames` from a join outward, as far as they change. Both clips begin one before."""
    fps, parents = new.fps, character.parents
    steps = [foot.next_step(frames, fps) for foot in feet]
    count = min(max(round(BLEND * fps), *(lands for *_, lands in steps)) + 2, len(frames))
    new, old = new[: count + 1], old[: count + 1]
    local, was = to_local(new, parents), to_local(old, parents)
    shifts, turns = _gaps(was, local[: len(was)])
    body = to_world(_moved(local[1:], dying(shifts, count, fps), dying(turns, count, fps)), parents)

    gaps, goals = _gaps(old, new[: len(old)]), []
    for foot, (follows, lifts, lands) in zip(feet, steps, strict=True):
        fading = 1 - ease((np.arange(count) - lifts) / max(lands - lifts, 1))[:, None, None]
        goals.append(_moved(new[1:], *(_coasting(g, follows, count, fps) * fading for g in gaps)))
        foot.clear(goals[-1], new[1:], frames[:count], slice(max(lifts - 1, 0), max(lands - 1, 0)))
    body.positions[..., 2] -= _drop(character, body, goals)[:, None]
    for foot, goal in zip(feet, goals, strict=True):
        _reach(body, foot.leg, goal, foot.hinge)
    return body


def _gaps(old: Clip, new: Clip) -> tuple[Floats, Floats]:
    return old.positions - new.positions, turn_of(product(old.rotations, inverse(new.rotations)))


def _moved(clip: Clip, shifts: Floats, turns: Floats) -> Clip:
    return Clip(clip.fps, clip.positions + shifts, product(about(turns), clip.rotations))


def _drop(character: Character, body: Clip, feet: list[Clip]) -> Floats:
    """How far the pelvis must come down for both legs to reach. At the join they do."""
    needs = []
    for leg, foot in zip(character.legs, feet, strict=True):
        hip = body.positions[:, leg.thigh]
        span = np.maximum(
            length(hip - body.positions[:, leg.foot]), limb_span(body, leg, _SOFT_KNEE)
        )
        reach = np.minimum(span, REACH * limb_span(body, leg, 0.0))
        needs.append(pelvis_drop(hip, foot.positions[:, leg.foot], reach))
    need, lag = np.max(needs, 0).clip(0), _COASTING * body.fps
    frames = np.arange(len(need))
    inside = ease(np.minimum(frames, frames[::-1]) / (2 * lag))
    return np.maximum(need, envelope(need, lag) * inside)


def _reach(body: Clip, leg: Leg, foot: Clip, hinge: Floats) -> None:
    """Put a leg's foot where it is in another clip, in place. The knee keeps its own plane."""
    thigh, shin = map(unit, limb_vectors(body, leg))
    plane = rotate(inverse(body.rotations[:, leg.thigh]), cross(shin, thigh))
    hinges = unit(plane * np.sign(plane @ hinge)[:, None] + 0.01 * hinge)
    target = foot.positions[:, leg.foot]
    bend_limb(body, (leg.thigh, leg.shin, leg.foot), target, hinges, np.zeros(len(body)))
    body.rotations[:, leg.foot] = foot.rotations[:, leg.foot]
    if leg.toe is not None:
        body.rotations[:, leg.toe] = foot.rotations[:, leg.toe]
        body.positions[:, leg.toe] = (
            foot.positions[:, leg.toe] - target + body.positions[:, leg.foot]
        )
