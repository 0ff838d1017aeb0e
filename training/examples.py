"""Batches for the estimator and the forecaster, from ever new variations of the takes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.arrays import Floats
from ..core.sources.headset.estimator import View, encode, features
from ..core.sources.headset.forecaster import FUTURE, PAST, coasted
from ..core.sources.headset.keypoints import Keypoints
from ..core.sources.headset.sensors import Sensors
from ..core.terrain.terrain import Terrain
from .desks import among_desks
from .furniture import cluttered
from .players import playful
from .scenery import terrain_of
from .takes import Demonstration, furnish
from .variations import mirrored, redirected, reproportioned, restless, retimed

_CROP = 96  # Frames, a little more than the network sees.
_HEADSET_ONLY = 0.25  # Share of the examples.
_BEGINNINGS = 0.1  # Share of the forecasts that have less than the usual past.


class Examples:
    """Holds a variation of each take, and replaces them as they are drawn from."""

    frames, reuses = _CROP, 16  # Crops that are drawn for each new variation.

    def __init__(self, number: int) -> None:
        self._number = number

    def prepare(self, takes: Sequence[Demonstration], seed: Sequence[int]) -> None:
        self._takes, self._random = takes, np.random.default_rng([*seed, self._number])
        self._examples = [self._varied(take) for take in takes]
        # By the root of its length, or a few long takes would crowd out the many short walks.
        weights = np.sqrt([len(take.keypoints) for take in takes])
        self._chances = weights / weights.sum()

    def batch(self, size: int) -> tuple[Floats, Floats]:
        """Crops (size, frames, columns) as in `example`, and which of their frames are filled."""
        picks = self._random.choice(len(self._takes), size, p=self._chances)
        for pick in picks[:: self.reuses]:
            self._examples[pick] = self._varied(self._takes[pick])
        pieces = [self._crop(self._examples[pick]) for pick in picks]
        crops = np.zeros((size, self.frames, pieces[0].shape[1]), np.float32)
        valid = np.zeros((size, self.frames, 1), np.float32)
        for row, piece in enumerate(pieces):
            crops[row, : len(piece)], valid[row, : len(piece)] = piece, 1
        return crops, valid

    def _varied(self, take: Demonstration) -> Any:
        return example(*variation(take, self._random))

    def _crop(self, whole: Any) -> Floats:
        first = self._random.integers(max(len(whole) - _CROP, 0) + 1)
        return np.asarray(whole[first : first + _CROP])


class Forecasts(Examples):
    """The sensors of each crop stop `FUTURE` frames before its end."""

    frames, reuses = PAST + FUTURE, 32

    def _varied(self, take: Demonstration) -> Any:
        return variation(take, self._random)

    def _crop(self, whole: Any) -> Floats:
        keypoints, sensors, terrain = whole
        known = self._random.integers(1, max(len(keypoints) - FUTURE, 1) + 1)
        # A take may begin in the middle of anything.
        past = PAST if self._random.random() > _BEGINNINGS else self._random.integers(1, PAST)
        first = max(known - past, 0)
        rows = np.arange(first, known + FUTURE).clip(max=len(keypoints) - 1)
        return example(keypoints[rows], coasted(sensors[first:known]), terrain, FUTURE)


def variation(
    take: Demonstration, random: np.random.Generator
) -> tuple[Keypoints, Sensors, Terrain]:
    take = take if take.boxes else playful(redirected(furnish(take, random), random), random)
    take = cluttered(retimed(take, np.exp(random.uniform(-0.22, 0.22))), random, 3)
    take = mirrored(take) if random.random() < 0.5 else take
    keypoints = restless(reproportioned(take.keypoints, random), random)
    take = among_desks(replace(take, keypoints=keypoints), random)
    sensors = take.keypoints.sensors(hands=random.random() > _HEADSET_ONLY)
    return take.keypoints, sensors, terrain_of(take.boxes)


def example(keypoints: Keypoints, sensors: Sensors, terrain: Terrain, unknown: int = 0) -> Floats:
    """For each frame: input, target and the view's pose."""
    view = View.of(sensors, keypoints.build)
    inputs = features(sensors, keypoints.build, terrain, view, unknown)
    pose = [view.origin, view.axes.reshape(-1, 9)]
    return np.hstack([inputs, encode(keypoints, view), *pose], dtype=np.float32)
