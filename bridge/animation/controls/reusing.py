"""Pose the controls again only on the frames where something is new."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....core.arrays import Floats, Mask
from ....core.motion.clip import Clip
from ....job import Steps
from ..actions import Channel, number_of
from ..channels import Channels, settled
from ..source import mend_rotations

_SAME = 5e-5  # Metres or radians by which a frame may differ, and keep its controls' poses.


@dataclass
class LastPosing:
    """The channels that were `given`, the joints' `goal`, and the channels that reached it."""

    given: Channels | None = None
    goal: Clip | None = None
    solved: Channels | None = None

    def updated(
        self, given: Channels, goal: Clip, solve: Callable[[slice], Steps[Channels]]
    ) -> Steps[Channels]:
        """`solve` poses a stretch of frames."""
        is_new = self._new_frames(given, goal)
        new = np.flatnonzero(is_new)
        frames = slice(int(new[0]), int(new[-1]) + 1) if len(new) else slice(0, 1)
        solved, is_whole = (yield from solve(frames)), frames == slice(0, len(goal))
        if self.solved and self.given and self.goal and not is_whole:
            solved = _patched(self.solved, solved, frames, given)
            mend_rotations(solved)  # The patch may spell a rotation another way.
            # Each frame is compared with what it was posed for, so that no error adds up.
            given, before, goal = (
                _patched(self.given, given.cut(frames), frames, given),
                self.goal,
                goal.copy(),
            )
            kept = np.setdiff1d(np.arange(len(goal)), np.arange(frames.start, frames.stop))
            goal.positions[kept], goal.rotations[kept] = (
                before.positions[kept],
                before.rotations[kept],
            )
        unkeyed = {key: _track(given, key) for key in solved.tracks}
        self.given = Channels(given.obj, given.length, unkeyed)
        self.goal, self.solved = goal, solved.copy()
        return solved

    def _new_frames(self, given: Channels, goal: Clip) -> Mask:
        is_new = np.ones(len(goal), bool)
        if self.given and self.goal:
            shared = slice(min(len(goal), len(self.goal)))
            then, now = self.given.cut(shared), given.cut(shared)
            changes = np.abs(goal.positions[shared] - self.goal.positions[shared]).max((1, 2))
            turns = np.abs(goal.rotations[shared] - self.goal.rotations[shared]).max((1, 2, 3))
            is_new[shared] = np.maximum(changes, turns) > _SAME
            for key in then.tracks.keys() | now.tracks.keys():
                is_new[shared] |= np.abs(_track(now, key) - _track(then, key)) > _SAME
        return is_new


def _track(channels: Channels, key: Channel) -> Floats:
    found = channels.tracks.get(key)
    return np.array([number_of(channels.obj, key)]) if found is None else found


def _patched(old: Channels, patch: Channels, frames: slice, given: Channels) -> Channels:
    """As long as what is `given`, which also fills a channel that one of the two lacks."""
    whole = Channels(given.obj, given.length, {})
    for key in old.tracks.keys() | patch.tracks.keys():
        track = np.resize(
            old.tracks[key] if key in old.tracks else _track(given, key), given.length
        )
        track[frames] = patch.tracks[key] if key in patch.tracks else _track(given, key)[:1]
        whole.tracks[key] = settled(track)
    return whole
