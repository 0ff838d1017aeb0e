"""Choose, from what each control does, the one that will place each joint."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ....core.arrays import Mask
from ....core.motion.character import HIPS
from ....core.rigging.limbs import Limb
from ...rig import Rig
from ..channels import Channels
from ..dependencies import bone_in
from .probing import Response

_LEAST_GAIN = 0.3  # Swivel of a limb for each radian of its control's twist.


@dataclass(frozen=True)
class Handle:
    """A control that follows a joint. An IK `limb` has two: a target for its end, and a pole.

    When other handles move, the space that it is keyed in turns as the joint `turned_by` does,
    and moves as `moved_by` does.
    """

    joint: int
    turns: bool
    shifts: bool
    limb: Limb | None = None
    turned_by: int | None = None
    moved_by: int | None = None

    @property
    def is_pole(self) -> bool:
        return self.limb is not None and self.joint == self.limb.upper


@dataclass
class Wiring:
    """By control bone. `roots` carry the whole rig, topmost first.

    `twisters` swivel a limb by turning about their own Y, with a gain. `tweaks` move only one
    joint, and take up what the handles leave.
    """

    roots: list[int] = field(default_factory=list)
    handles: dict[int, Handle] = field(default_factory=dict)
    twisters: dict[int, tuple[Limb, float]] = field(default_factory=dict)
    tweaks: dict[int, int] = field(default_factory=dict)

    def __or__(self, other: "Wiring") -> "Wiring":
        return Wiring(
            other.roots or self.roots,
            self.handles | other.handles,
            self.twisters | other.twisters,
            self.tweaks | other.tweaks,
        )


def wire(rig: Rig, channels: Channels, responses: list[Response], limbs: list[Limb]) -> Wiring:
    """The wiring for one setting of the rig's switches."""
    chooser, joints = _Chooser(rig, channels), len(rig.bones)
    trunk = [HIPS, *rig.character.spine]
    bodies = [each for each in responses if each.shifts[trunk].all() and each.turns[HIPS]]
    roots = [each.bone for each in bodies if _is_far_from_hips(rig, each.bone)]
    wiring = Wiring(roots=sorted(roots, key=chooser.depth))
    chooser.taken.update(roots)
    if body := chooser.take(bodies, lambda each: each.shifts[:joints].sum()):
        wiring.handles[body.bone] = Handle(HIPS, turns=True, shifts=True)

    def narrowness(each: Response) -> tuple[int, int]:
        return each.stirs[:joints].sum(), each.turns[:joints].sum()

    def follow(joint: int) -> bool:
        """Give a joint the control that turns it and least else."""
        parent = rig.character.parents[joint]
        if joint in trunk:
            turners = [r for r in responses if r.aims[joint] and not r.turns[trunk].all()]
        else:
            turners = [r for r in responses if r.turns[joint] and not r.aims[parent]]
            turners = [r for r in turners if not r.turns[trunk].any()]
        if best := chooser.take(turners, narrowness):
            wiring.handles[best.bone] = Handle(joint, turns=True, shifts=best.slides)
        return best is not None

    def tweak(joint: int) -> None:
        alone = [r for r in responses if r.shifts[joint] and r.shifts[:joints].sum() == 1]
        if best := chooser.take(alone, narrowness):
            wiring.tweaks[best.bone] = joint

    in_limbs = {joint for limb in limbs for joint in (limb.upper, limb.middle, limb.end)}
    for at, limb in enumerate(limbs):
        follow(limb.upper)
        in_fk = follow(limb.middle)
        if in_fk or not _wire_ik(wiring, chooser, responses, limb, at):
            follow(limb.end)
        if not in_fk:
            tweak(limb.middle)  # Stretchy IK shortens a limb as it bends.
    for joint in sorted(set(range(joints)) - in_limbs):
        if not follow(joint) and joint != HIPS:
            tweak(joint)
    _find_carriers(wiring, responses, joints)
    return wiring


def _is_far_from_hips(rig: Rig, bone: int) -> bool:
    """A root and a torso control may both carry everything, but the root lies on the floor."""
    heads, leg = rig.skeleton.heads, rig.character.legs[0]
    hips, hip, knee = (heads[rig.bones[joint]] for joint in (HIPS, leg.thigh, leg.shin))
    return bool(np.linalg.norm(heads[bone] - hips) > np.linalg.norm(knee - hip))


class _Chooser:
    """Hands out each control once. Between equals, it takes the one that an animator would."""

    def __init__(self, rig: Rig, channels: Channels) -> None:
        self._rig = rig
        self._animated = {bone_in(key[0]) for key, t in channels.tracks.items() if len(t) > 1}
        self.taken: set[int] = set()

    def depth(self, bone: int) -> int:
        return len(self._rig.skeleton.lineage(bone))

    def take(
        self, among: Iterable[Response], cost: Callable[[Response], object] = lambda _: 0
    ) -> Response | None:
        def rank(each: Response) -> tuple[object, ...]:
            posed = self._rig.armature.pose.bones[each.bone]
            unused = posed.name not in self._animated
            plain = posed.custom_shape is None
            return cost(each), sum(posed.lock_rotation), plain, unused, self.depth(each.bone)

        best = min((each for each in among if each.bone not in self.taken), key=rank, default=None)
        if best:
            self.taken.add(best.bone)
        return best


def _wire_ik(
    wiring: Wiring, chooser: _Chooser, responses: list[Response], limb: Limb, at: int
) -> bool:
    """Add a limb's target and what swivels it. Returns whether the target turns its end too."""
    targets = [r for r in responses if r.shifts[limb.end] and not r.shifts[limb.upper]]
    target = chooser.take(targets, lambda each: not each.turns[limb.end])
    if target is None:
        return False
    wiring.handles[target.bone] = Handle(limb.end, bool(target.turns[limb.end]), True, limb)
    if pole := chooser.take(each for each in responses if each.is_pole[at]):
        wiring.handles[pole.bone] = Handle(limb.upper, turns=False, shifts=True, limb=limb)
    elif twister := chooser.take(r for r in responses if abs(r.twist_gain[at]) > _LEAST_GAIN):
        wiring.twisters[twister.bone] = limb, float(twister.twist_gain[at])
    return bool(target.turns[limb.end])


def _find_carriers(wiring: Wiring, responses: list[Response], joints: int) -> None:
    """Of the handles that carry another, the one that carries least is the nearest."""
    column = {each.bone: joints + at for at, each in enumerate(responses)}
    turning = {bone: handle.joint for bone, handle in wiring.handles.items() if handle.turns}
    others = [each for each in responses if each.bone in turning]

    def nearest(bone: int, carried: Callable[[Response], Mask]) -> int | None:
        carrying = [r for r in others if r.bone != bone and carried(r)[column[bone]]]
        best = min(carrying, key=lambda each: carried(each).sum(), default=None)
        return turning[best.bone] if best else None

    for bone, handle in wiring.handles.items():
        wiring.handles[bone] = replace(
            handle,
            turned_by=nearest(bone, lambda each: each.turns),
            moved_by=nearest(bone, lambda each: each.swings),
        )
