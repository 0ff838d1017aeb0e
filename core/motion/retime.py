"""Retiming, looping and blending, each as a sparse matrix that mixes a clip's frames."""

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Indices
from .clip import Clip
from .rotations import inverse, orthonormal, product, rotate

_AT_ONCE = 60_000  # Numbers that are mixed together. They change order twice, within the cache.


def sampling(frames: Floats, count: int, loops: bool = False) -> csr_array:
    """The mix that reads a track of `count` frames at fractional `frames`, by Catmull-Rom.

    In a track that `loops`, the first frame follows the last.
    """
    frames = frames % count if loops else np.clip(frames, 0, count - 1)
    before = np.minimum(frames.astype(int), count if loops else max(count - 2, 0))
    t = frames - before
    weights = np.stack(
        [
            t * (t * (2 - t) - 1),
            t * t * (3 * t - 5) + 2,
            t * (t * (4 - 3 * t) + 1),
            t * t * (t - 1),
        ],
        1,
    )
    columns = before[:, None] + np.arange(-1, 3)
    if not loops:  # Past either end the track goes on in a straight line.
        for rows, outer, inner in ((before == 0, 0, [1, 2]), (before >= count - 2, 3, [2, 1])):
            weights[np.flatnonzero(rows)[:, None], inner] += weights[rows, outer, None] * [2, -1]
            weights[rows, outer] = 0
    columns = columns % count if loops else np.clip(columns, 0, count - 1)
    starts = 4 * np.arange(len(frames) + 1)
    return csr_array((weights.ravel() / 2, columns.ravel(), starts), shape=(len(frames), count))


def selecting(frames: Indices, count: int) -> csr_array:
    """The mix that reads whole `frames` of a track of `count`."""
    starts = np.arange(len(frames) + 1)
    return csr_array((np.ones(len(frames)), frames, starts), shape=(len(frames), count))


def weighted(mix: csr_array, weights: Floats) -> csr_array:
    """A mix with each row scaled."""
    values = mix.data * np.repeat(weights, np.diff(mix.indptr))
    return csr_array((values, mix.indices, mix.indptr), shape=mix.shape)


def mixed(mix: csr_array, track: Floats) -> Floats:
    given = track.reshape(len(track), -1, order="F")
    columns = np.empty((mix.shape[0], given.shape[1]), order="F")
    for first in range(0, given.shape[1], step := 8 + _AT_ONCE // max(*mix.shape, 1)):
        columns[:, first : first + step] = mix @ given[:, first : first + step]
    return columns.reshape(len(columns), *track.shape[1:], order="F")


def blend(mix: csr_array, clip: Clip, fps: float) -> Clip:
    """Mix each joint's pose by itself."""
    return Clip(fps, mixed(mix, clip.positions), orthonormal(mixed(mix, clip.rotations)))


def remix(mix: csr_array, clip: Clip, parents: tuple[int, ...], fps: float) -> Clip:
    """Mix each joint's pose within its parent, so that limbs swing and keep their length."""
    return to_world(blend(mix, to_local(clip, parents), fps), parents)


def cross_fade(start: Clip, end: Clip, share: Floats, parents: tuple[int, ...]) -> Clip:
    """Each frame of `start`, taken `share` of the way to the same frame of `end`."""
    a, b = to_local(start, parents), to_local(end, parents)
    positions = a.positions + share[:, None, None] * (b.positions - a.positions)
    rotations = a.rotations + share[:, None, None, None] * (b.rotations - a.rotations)
    return to_world(Clip(start.fps, positions, orthonormal(rotations)), parents)


def to_local(clip: Clip, parents: tuple[int, ...]) -> Clip:
    local = clip.copy()
    for joint, parent in enumerate(parents[1:], 1):
        undo = inverse(clip.rotations[:, parent])
        offset = clip.positions[:, joint] - clip.positions[:, parent]
        local.positions[:, joint] = rotate(undo, offset)
        local.rotations[:, joint] = product(undo, clip.rotations[:, joint])
    return local


def to_world(local: Clip, parents: tuple[int, ...]) -> Clip:
    world = local.copy()
    for joint, parent in enumerate(parents[1:], 1):
        carrier = world.rotations[:, parent]
        offset = rotate(carrier, local.positions[:, joint])
        world.positions[:, joint] = world.positions[:, parent] + offset
        world.rotations[:, joint] = product(carrier, local.rotations[:, joint])
    return world
