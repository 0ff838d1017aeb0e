"""The scene over time: a terrain, of which some objects move rigidly."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from ..arrays import Floats, Indices
from .resized import Resized
from .surface import Surface
from .terrain import Terrain


@dataclass(frozen=True)
class Scene:
    """`terrain` holds everything. Whatever none of the `surfaces` carries stands still.

    Of two that list the same object, the later carries it. The `unsteady` objects change shape,
    and the `resized` ones size.
    """

    terrain: Terrain
    surfaces: tuple[Surface, ...] = ()
    unsteady: tuple[int, ...] = ()
    resized: tuple[Resized, ...] = ()

    def near(self, points: Floats, margin: float) -> "Scene":
        """At least all that ever comes within `margin` of the box round `points`, in plan."""
        if not self.surfaces:
            return replace(self, terrain=self.terrain.near(points, margin))
        low, high = points[:, :2].min(0) - margin, points[:, :2].max(0) + margin
        kept = [self.still.near(points, margin)]
        surfaces = []
        for surface, piece in self.movers.items():
            swept = surface.to_world(self.corners(surface)[None], surface.times)[..., :2]
            if (swept.min((0, 1)) < high).all() and (swept.max((0, 1)) > low).all():
                kept.append(piece)
                surfaces.append(surface)
        return replace(
            self, terrain=_together(self.terrain.vertices, kept), surfaces=tuple(surfaces)
        )

    def along(self, track: Floats, fps: float, margin: float) -> "Scene":
        """At least all that comes within `margin` of a track (frames, 3), as that passes."""
        if not self.surfaces:
            return replace(self, terrain=self.terrain.beside(track, margin, over=margin))
        near = self.near(track, margin)
        if not near.movers:
            return near
        times, passed = np.arange(len(track)) / fps, []
        for surface in near.movers:
            local, box = surface.from_world(track[:, None], times)[:, 0], near.corners(surface)
            if ((local > box[0] - margin) & (local < box[-1] + margin)).all(1).any():
                passed.append(surface)
        terrain = _together(
            self.terrain.vertices, [near.still, *map(near.movers.__getitem__, passed)]
        )
        return replace(self, terrain=terrain, surfaces=tuple(passed))

    @property
    def still(self) -> Terrain:
        """All that does not move."""
        return self._pieces[0]

    @cached_property
    def movers(self) -> dict[Surface, Terrain]:
        """Each thing that moves, in its own frame."""
        pairs = zip(self.surfaces, self._pieces[1:], strict=True)
        return {surface: piece for surface, piece in pairs if len(piece.triangles)}

    def pieces(self) -> Iterator[tuple[Terrain, Surface | None]]:
        """What stands still, and then each thing that moves."""
        yield self.still, None
        yield from ((piece, surface) for surface, piece in self.movers.items())

    def corners(self, surface: Surface) -> Floats:
        """Of the box round a mover, (8, 3), in its own frame."""
        return self._corners[surface]

    def posed(self, times: Mapping[Surface, float]) -> Terrain:
        """What stands still, with each of some movers as it is at its own time."""
        vertices = self.terrain.vertices.copy()
        for surface, time in times.items():
            own = self._vertices[surface]
            vertices[own] = surface.frozen(time).put(vertices[own])
        return _together(vertices, [self.still, *(self.movers[each] for each in times)])

    def at(self, time: float) -> Terrain:
        return self.posed(dict.fromkeys(self.movers, time)) if self.movers else self.terrain

    def seen_from(self, deck: Surface) -> "Scene":
        """As one who rides on a surface sees it: that stands still, and the rest goes by."""
        ashore = replace(Surface.still(), parts=tuple(np.unique(self.still.owners).tolist()))
        seen = (deck.undone @ each for each in (ashore, *self.movers) if each is not deck)
        return replace(self, surfaces=tuple(each for each in seen if each.parts and each.moves))

    @cached_property
    def _vertices(self) -> dict[Surface, Indices]:
        return {surface: np.unique(piece.triangles) for surface, piece in self.movers.items()}

    @cached_property
    def _corners(self) -> dict[Surface, Floats]:
        points = {surface: self.terrain.vertices[own] for surface, own in self._vertices.items()}
        spans = {each: np.transpose([own.min(0), own.max(0)]) for each, own in points.items()}
        return {surface: np.array(list(product(*span))) for surface, span in spans.items()}

    @cached_property
    def _pieces(self) -> list[Terrain]:
        if not any(surface.parts for surface in self.surfaces):
            return [self.terrain, *(self.terrain.part(np.empty(0, int)) for _ in self.surfaces)]
        carrier = np.zeros(len(self.terrain.names), int)
        for number, surface in enumerate(self.surfaces, 1):
            carrier[list(surface.parts)] = number
        pieces = carrier[self.terrain.owners]
        order, counts = pieces.argsort(kind="stable"), np.bincount(pieces, None, len(self.surfaces))
        return [
            self.terrain.part(own) for own in np.split(order, counts.cumsum()[: len(self.surfaces)])
        ]


def _together(vertices: Floats, pieces: list[Terrain]) -> Terrain:
    triangles, owners = zip(*((each.triangles, each.owners) for each in pieces), strict=True)
    return Terrain(vertices, np.vstack(triangles), np.concatenate(owners), pieces[0].names)
