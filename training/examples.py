"""Batches for the estimator, made in worker processes from ever new variations of the takes."""

from collections.abc import Sequence

import numpy as np

from ..core.arrays import Floats
from ..core.sources.headset.estimator import View, encode, features
from .furniture import cluttered
from .scenery import terrain_of
from .takes import Take, furnish
from .variations import mirrored, redirected, reproportioned, restless, retimed

_CROP = 96  # Frames, a little more than the network sees.
_HEADSET_ONLY = 0.25  # Share of the examples.
_REUSES = 16  # Crops that are drawn for each new variation.


class Examples:
    """Holds a variation of each take, and replaces them as they are drawn from."""

    def __init__(self, number: int) -> None:
        self._number = number

    def prepare(self, takes: Sequence[Take], seed: Sequence[int]) -> None:
        self._takes, self._random = takes, np.random.default_rng([*seed, self._number])
        self._examples = [example(take, self._random) for take in takes]
        # By the root of its length, or a few long takes would crowd out the many short walks.
        weights = np.sqrt([len(take.keypoints) for take in takes])
        self._chances = weights / weights.sum()

    def batch(self, size: int) -> tuple[Floats, Floats]:
        """Crops (size, frames, columns) as in `example`, and which of their frames are filled."""
        picks = self._random.choice(len(self._takes), size, p=self._chances)
        for pick in picks[::_REUSES]:
            self._examples[pick] = example(self._takes[pick], self._random)
        crops = np.zeros((size, _CROP, self._examples[0].shape[1]), np.float32)
        valid = np.zeros((size, _CROP, 1), np.float32)
        for row, whole in enumerate(self._examples[pick] for pick in picks):
            first = self._random.integers(max(len(whole) - _CROP, 0) + 1)
            piece = whole[first : first + _CROP]
            crops[row, : len(piece)], valid[row, : len(piece)] = piece, 1
        return crops, valid


def example(take: Take, random: np.random.Generator) -> Floats:
    """A fresh variation of a take: for each frame, input, target and the view's pose."""
    take = take if take.boxes else redirected(furnish(take, random), random)
    take = cluttered(retimed(take, np.exp(random.uniform(-0.22, 0.22))), random, 3)
    take = mirrored(take) if random.random() < 0.5 else take
    keypoints = restless(reproportioned(take.keypoints, random), random)
    sensors = keypoints.sensors(hands=random.random() > _HEADSET_ONLY)
    view = View.of(sensors, keypoints.build)
    inputs = features(sensors, keypoints.build, terrain_of(take.boxes), view)
    pose = [view.origin, view.axes.reshape(-1, 9)]
    return np.hstack([inputs, encode(keypoints, view), *pose], dtype=np.float32)
