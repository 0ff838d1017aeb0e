"""Move the controls by what their joints still lack, play the rig, and repeat."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import or_

import numpy as np

from ....core.arrays import Floats, Indices
from ....core.errors import SurefootError
from ....core.motion.character import HIPS
from ....core.motion.rotations import length
from ....core.performance import Performance
from ....core.rigging.limbs import Limb, find_limbs, steady_clip
from ....core.rigging.matrices import clip_of
from ....job import Steps
from ...memory import remembered
from ...rig import Rig
from ..channels import Channels
from ..kinematics import CLOSE, Kinematics
from ..playback import Player
from ..source import Source
from ..travel import carry
from .foreseeing import foreseen
from .moving import Attempt, move_all, move_handles, move_tweaks
from .probing import find_controls, probe, telling_samples
from .reusing import LastPosing
from .wiring import Wiring, wire

_MOST_PASSES = 8
_STALLED = 0.7  # A pass that leaves more than this share of the error is the last.
_LEVER = 0.2  # Leg lengths at which an error in a foot's, a hand's or the head's angle is felt.
_LONG = 150  # Frames from which the last correction is only spot-checked.
_SPOTS = 20  # Frames that are played for that, beside each joint's worst.
_UNFELT = 0.0002  # Leg lengths by which a foot or a hand may then miss.
_UNSEEN = 0.002  # The same, for a joint that touches nothing.
_GLANCES = 6  # Frames on which a guess is tried.
_ROUGH = 0.03  # Leg lengths by which it may be off.
_ASTRAY = 0.03  # Leg lengths. A result whose hips or feet miss by more than this is refused.

Attempting = Callable[..., Steps[Attempt]]
"""Plays some channels, on all their frames or on some rows."""


def pose_controls(
    player: Player, source: Source, performance: Performance, kinematics: Kinematics, first: int
) -> Steps[None]:
    """Change the kinematics' channels in place, for a result that starts on frame `first`."""
    rig, channels = player.rig, kinematics.channels
    limbs = find_limbs(rig.character, source.clip)

    def learn() -> tuple[Wiring, LastPosing]:
        controls = find_controls(rig, channels)
        wirings = [
            wire(rig, source.channels, probe(player, source, sample, controls, limbs), limbs)
            for sample in telling_samples(source, limbs)
        ]
        return reduce(or_, reversed(wirings)), LastPosing()

    def walk() -> object:
        # A switch that is keyed on one value decides the wiring too.
        tracks, unkeyed = source.channels.tracks, source.origin.unkeyed
        keyed = {key: t.tobytes() for key, t in tracks.items() if len(t) > 1 or key not in unkeyed}
        return rig.bones, first, keyed

    wiring, last = remembered("character", "controls", walk, learn)
    carry(source, performance, kinematics, wiring.roots)
    goal, posed = steady_clip(performance.clip, limbs), [*wiring.handles, *wiring.tweaks]
    watched = [*rig.bones, *posed]

    def solve(frames: slice) -> Steps[Channels]:
        start, wanted = first + frames.start, goal[frames]

        def attempt(keyed: Channels, rows: Indices | None = None) -> Steps[Attempt]:
            played = yield from player.performing(keyed, start, watched, rows)
            return seen(keyed, played.worlds, rows)

        def seen(keyed: Channels, worlds: Floats, rows: Indices | None = None) -> Attempt:
            joints = steady_clip(clip_of(worlds[:, : len(rig.bones)], goal.fps), limbs)
            placed = dict(zip(posed, worlds[:, len(rig.bones) :].swapaxes(0, 1), strict=True))
            return Attempt(rig, keyed, joints, placed, wanted if rows is None else wanted[rows])

        given, guess = channels.cut(frames), None
        if channels.length >= _LONG:
            mix, roots = performance.mix, wiring.roots
            guess = foreseen(player, source, mix, kinematics, roots, watched, frames)
        best = None
        if guess is not None:
            best = yield from _from_guess(attempt, seen(given, guess), wiring, limbs)
        best = best or (yield from _carried(attempt, given, wiring, limbs))
        best = yield from _converged(attempt, best, wiring, limbs)
        _require_landed(best, start)
        return best.channels

    solved = yield from last.updated(channels, goal, solve)
    _drop_idle_locations(rig, solved, channels, posed, source.stage[0])
    channels.tracks.update(solved.tracks)


def _carried(
    attempt: Attempting, given: Channels, wiring: Wiring, limbs: list[Limb]
) -> Steps[Attempt]:
    """The first round, which takes the whole pose to about its goal."""
    best = yield from attempt(given)
    if _error(best, limbs) > CLOSE:
        return (yield from attempt(move_handles(best, wiring, refining=False)))
    return best


def _from_guess(
    attempt: Attempting, guess: Attempt, wiring: Wiring, limbs: list[Limb]
) -> Steps[Attempt | None]:
    """The same, from a guess at what is given, unless a few frames show that to be wrong."""
    rows = np.linspace(0, len(guess.goal) - 1, _GLANCES, dtype=int)
    played = (yield from attempt(guess.channels, rows)).joints.positions
    if length(played - guess.joints.positions[rows]).max() > _ROUGH * guess.rig.leg_length:
        return None
    return (yield from attempt(move_handles(guess, wiring, refining=False)))


def _converged(
    attempt: Attempting, best: Attempt, wiring: Wiring, limbs: list[Limb]
) -> Steps[Attempt]:
    # What a tweak will take up must not cost the handles a round that mends all else.
    for correct in (partial(move_handles, refining=True), move_tweaks):
        left = () if correct is move_tweaks else tuple(wiring.tweaks.values())
        for _ in range(_MOST_PASSES):
            if (before := _error(best, limbs)) < CLOSE:
                break
            if finished := (yield from _spot_checked(attempt, best, wiring, limbs)):
                return replace(best, channels=finished, joints=best.goal)
            latest = yield from attempt(correct(best, wiring))
            after = _error(latest, limbs)
            if after < before or _error(latest, limbs, left) < _error(best, limbs, left):
                best = latest
            if after > _STALLED * before:
                break
    return best


def _spot_checked(
    attempt: Attempting, best: Attempt, wiring: Wiring, limbs: list[Limb]
) -> Steps[Channels | None]:
    """One last correction of a long result, if it lands the worst frames and a few more."""
    misses, character = _misses(best, limbs), best.rig.character
    if len(misses) < _LONG:
        return None
    spread = np.linspace(0, len(misses) - 1, _SPOTS, dtype=int)
    finished = move_all(best, wiring, limbs)
    spots = yield from attempt(finished, np.union1d(spread, misses.argmax(0)))
    left = _misses(spots, limbs).max(0)
    allowed = np.full(len(left), _UNSEEN)
    allowed[[joint for limb in limbs for joint in character.subtree(limb.end)]] = _UNFELT
    return finished if (left < allowed * best.rig.leg_length).all() else None


def _misses(attempt: Attempt, limbs: list[Limb]) -> Floats:
    """How far each joint is from its goal on each frame, in metres, by its place or its angle."""
    rig, now, goal = attempt.rig, attempt.joints, attempt.goal
    twisted = [*rig.character.spine, *(joint for g in limbs for joint in (g.upper, g.middle))]
    angles = length(now.rotations - goal.rotations).max(-1) * _LEVER * rig.leg_length
    angles[:, twisted] = 0
    return np.maximum(length(now.positions - goal.positions), angles)


def _error(attempt: Attempt, limbs: list[Limb], without: Sequence[int] = ()) -> float:
    """The worst joints count most."""
    return float(np.linalg.norm(np.delete(_misses(attempt, limbs).max(0), list(without))))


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
