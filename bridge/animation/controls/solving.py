"""Move the controls by what their joints still lack, play the rig, and repeat."""

from functools import partial, reduce
from operator import or_

import numpy as np

from ....core.arrays import Floats
from ....core.errors import SurefootError
from ....core.motion.character import HIPS
from ....core.motion.rotations import length
from ....core.performance import Performance
from ....core.rigging.limbs import Limb, find_limbs, steady_clip
from ....core.rigging.matrices import clip_of
from ...rig import Rig
from ..channels import Channels
from ..kinematics import CLOSE, Kinematics
from ..playback import Player
from ..source import Source
from ..travel import carry
from .moving import Attempt, move_handles, move_tweaks
from .probing import find_controls, probe, telling_samples
from .wiring import wire

_MOST_PASSES = 8
_STALLED = 0.7  # A pass that leaves more than this share of the error is the last.
_LEVER = 0.2  # Leg lengths at which an error in a foot's, a hand's or the head's angle is felt.
_ASTRAY = 0.03  # Leg lengths. A result whose hips or feet miss by more than this is refused.


def pose_controls(
    player: Player, source: Source, performance: Performance, kinematics: Kinematics, first: int
) -> None:
    """Change the kinematics' channels in place, for a result that starts on frame `first`."""
    rig, channels = player.rig, kinematics.channels
    limbs, controls = find_limbs(rig.character, source.clip), find_controls(rig, channels)
    wirings = [
        wire(rig, source.channels, probe(player, source, sample, controls, limbs), limbs)
        for sample in telling_samples(source, limbs)
    ]
    wiring = reduce(or_, reversed(wirings))
    carry(source, performance, kinematics, wiring.roots)
    goal, posed = steady_clip(performance.clip, limbs), [*wiring.handles, *wiring.tweaks]

    def attempt(keyed: Channels) -> Attempt:
        worlds = player.perform(keyed, first, [*rig.bones, *posed]).worlds
        joints = steady_clip(clip_of(worlds[:, : len(rig.bones)], goal.fps), limbs)
        placed = dict(zip(posed, worlds[:, len(rig.bones) :].swapaxes(0, 1), strict=True))
        return Attempt(rig, keyed, joints, placed, goal)

    best = attempt(channels)
    if _error(best, limbs) > CLOSE:
        best = attempt(move_handles(best, wiring, refining=False))
    for correct in (partial(move_handles, refining=True), move_tweaks):
        for _ in range(_MOST_PASSES):
            if (before := _error(best, limbs)) < CLOSE:
                break
            latest = attempt(correct(best, wiring))
            best = min(best, latest, key=lambda each: _error(each, limbs))
            if _error(latest, limbs) > _STALLED * before:
                break
    _require_landed(best, first)
    _drop_idle_locations(rig, best.channels, channels, posed, source.stage[0])
    channels.tracks.update(best.channels.tracks)


def _error(attempt: Attempt, limbs: list[Limb]) -> float:
    """How far the joints are from their goals, in metres: the worst ones count most."""
    rig, now, goal = attempt.rig, attempt.joints, attempt.goal
    twisted = {*rig.character.spine, *(joint for g in limbs for joint in (g.upper, g.middle))}
    ends = sorted(set(range(len(rig.bones))) - twisted)
    angles = length(now.rotations - goal.rotations).max(-1)[:, ends] * _LEVER * rig.leg_length
    misses = np.hstack([length(now.positions - goal.positions), angles])
    return float(np.linalg.norm(misses.max(0)))


def _drop_idle_locations(
    rig: Rig, channels: Channels, retimed: Channels, controls: list[int], stage: Floats
) -> None:
    """Early passes shift controls that in the end only need to turn."""
    for bone in controls:
        owner = rig.armature.pose.bones[bone]
        before = retimed.get(owner, "location")
        if np.abs(channels.get(owner, "location") - before).max() * length(stage[:3, 1]) < CLOSE:
            channels.set(owner, "location", before)


def _require_landed(attempt: Attempt, first: int) -> None:
    rig, misses = attempt.rig, length(attempt.joints.positions - attempt.goal.positions)
    bearing = [HIPS, *(leg.foot for leg in rig.character.legs)]
    frame, worst = np.unravel_index(misses[:, bearing].argmax(), (len(misses), len(bearing)))
    miss, name = misses[frame, bearing[worst]], rig.character.joints[bearing[worst]]
    if not miss <= _ASTRAY * rig.leg_length:
        raise SurefootError(
            f'Bone "{name}" of "{rig.armature.name}" stays {miss:.2f} m from its place at frame '
            f"{first + frame}: constraints hold it, and no bone of the rig moves it there. "
            "Bake them to keys (Pose > Animation > Bake Action), or switch them off."
        )
