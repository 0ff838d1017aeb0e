"""A wrist stays straight until its fingers would dig into something. Then the palm lies on that."""

import numpy as np

from ...arrays import Floats
from ...motion.character import ADULT_LEG, SIDES
from ...motion.rotations import UP, inverse, rotate, unit
from ...motion.signals import ease
from ...sources.headset.leaning import PALM, clearance
from ...terrain.terrain import Terrain
from ..humanoid import Humanoid

_AHEAD = 0.5  # How much the fingers turn to the front, for each radian of bend.
_TURNED = 0.35  # rad of bend by which the palm has turned down.
_NOTICE = 8  # Frames before they would meet a desk, that fingers begin to rise.
_QUICKNESS = 0.3  # Share of the way on each frame, so that a desk's edge makes no pop.


class Wrists:
    """`columns` are their angles' in `qpos`: each one's twist, then its bend."""

    def __init__(self, body: Humanoid, terrain: Terrain) -> None:
        self._terrain, self._size = terrain, body.size / ADULT_LEG
        self.links = np.array([body.index(f"{side}_hand") for side in SIDES])
        self._lengths = np.array([np.abs(body.links[n].shape[:, 2]).max() for n in self.links])
        hinges = np.flatnonzero([hinge.kind == "hand" for hinge in body.hinges])
        self.columns, self._ranges = 7 + hinges, body.ranges[:, hinges]
        self._angles: Floats | None = None
        self._last: Floats | None = None

    def angles(self, wrists: Floats, hands: Floats, ahead: Floats) -> Floats:
        """For the frames after the last call's. `hands` (frames, 2, 3, 3) are the straight hands'
        frames, and `ahead` (frames, 3) is the way that the hips face."""
        along, level = -hands[..., 2], np.array([1, 1, 0])
        moves = np.diff(wrists, axis=0, prepend=wrists[:1] if self._last is None else self._last)
        self._last, fingers = wrists[-1:], self._lengths[:, None] * along
        ends = wrists + np.stack([0 * moves, fingers, fingers + _NOTICE * moves]) * level
        room = clearance(ends, self._terrain, self._size).min(0) - PALM * self._size
        dip = np.arcsin((room / self._lengths).clip(0, 1))
        excess = (np.arcsin(-along[..., 2].clip(-1, 1)) - dip).clip(0)
        wanted = np.zeros((len(wrists), len(self.columns)))
        if excess.any():
            way = unit((along + _AHEAD * excess[..., None] * ahead[:, None]) * level)
            fingers = np.cos(dip)[..., None] * way - np.sin(dip)[..., None] * UP
            out, front, back = np.moveaxis(rotate(inverse(hands), fingers), -1, 0)
            bend = np.arccos(-back.clip(-1, 1)) * (excess > 0)
            # From the front, so that the angle wraps round where no wrist goes.
            twist = np.pi / 2 - np.arctan2(out * [-1, 1], front)
            wanted = np.dstack([twist * ease(bend / _TURNED), -bend]).reshape(wanted.shape)
        wanted = wanted.clip(*self._ranges)
        for row in wanted:
            if self._angles is not None:
                row[:] = self._angles + _QUICKNESS * (row - self._angles)
            self._angles = row
        return wanted
