"""A recalled result is given again for equal arguments, and never for others."""

from dataclasses import dataclass

import numpy as np
import pytest

from surefoot.core.recall import digest, recalled, recalling
from surefoot.core.terrain.terrain import Terrain


@dataclass(frozen=True)
class Line:
    points: np.ndarray
    name: str = ""


def test_it_is_kept_from_one_bake_to_the_next_of_the_same_stamp():
    calls = []

    @recalled
    def total(line):
        calls.append(line)
        return line.points.sum()

    def bake(stamp, *counts):
        calls.clear()
        with recalling(stamp):
            assert [total(Line(np.ones(count))) for count in counts] == list(counts)
        return [len(line.points) for line in calls]

    assert bake("one", 2, 3, 2) == [2, 3]
    assert bake("one", 3, 4) == [4]
    assert bake("one", 2, 4) == [2]
    assert bake("two", 2) == [2]
    assert bake("", 2, 2) == [2, 2]


@pytest.mark.parametrize("seed", range(5))
def test_whatever_differs_has_another_digest(seed):
    points = np.random.default_rng(seed).normal(size=(6, 3))
    nudged, triangles = points.copy(), np.array([[0, 1, 2], [3, 4, 5]])
    nudged[seed, 1] = np.nextafter(nudged[seed, 1], 9)
    things = [
        *(points, nudged, points.reshape(3, 6), points[:0], Line(points), Line(points, "a")),
        *((1, 2), (12,), ((1,), 2), ("1", 2), {"a": 1}, None, lambda: 0, lambda: 0),
        *(Terrain.of(each, triangles) for each in (points, nudged)),
        Terrain.of(points, triangles, "Other"),
    ]
    assert len(set(map(digest, things))) == len(things)
    assert digest(Line(np.asfortranarray(points))) == digest(Line(points))
    assert digest(Terrain.of(points, triangles[:1])) == digest(
        Terrain.of(points[:3], triangles[:1])
    )
