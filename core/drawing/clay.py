"""The frames of a film in clay, for a camera with no perspective that never turns.

All that stands still then looks the same from everywhere. It is drawn once, on a backdrop for the
next stretch of the film, and only what moves is drawn on each frame.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Indices, Mask
from ..motion.rotations import basis, unit
from .raster import planes, rasterise

Picture = NDArray[np.uint8]
"""(rows, columns, 3) in sRGB, from the top."""

# As the camera sees them: to the right, up, and towards it.
SUN = unit(np.array([0.45, 1.0, 0.4]))
GLOW = np.array([-0.4, 0.8, 0.4])
"""From where comes a soft light, which stands in for all that has bounced."""
GLOWS = 0.22, 0.16
"""Its brightness on a face that is side on to it, and how much more on one that faces it."""
SUNSHINE = 0.35  # On a face that is square to it.
SKY = 0.85 * np.array([0.93, 0.95, 1.0])

_FINE = 2  # Samples along each side of a pixel.
_GAMMA = 2.2
_SUNLIT = 0.2  # The cosine to the sun under which a face is too dark to show a shadow.
_SHADOW_SIDE = 1024  # Samples, at most.
_SHADOW_REACH = (0.012, 1.0)  # Pictures' heights from what casts it: a shadow's least and most.
_COARSE = 3.0  # Samples of the shadows' map within which a face may seem to shade itself.
_BACKDROP = 4.0  # Pictures' areas that one may have.
_CUTAWAY = 0.25  # Pictures' heights by which the camera may come or go over one backdrop.
_OUTLINED = 0.03  # Pictures' heights in depth from one thing to the next, for a line between them.
_HALF = np.uint32(0x7F7F7F7F)  # Of four bytes at once, after a shift by one bit.
_QUARTER = np.uint32(0x3F3F3F3F)  # The same, by two.


class Model(NamedTuple):
    """Triangles: `corners` and `normals` (3 axes, 3 corners, n), and linear `colours` (3, n).

    What `is_figure` casts a shadow, and shows through all that is in front of it.
    """

    corners: Floats
    normals: Floats
    colours: Floats
    is_figure: Mask

    def only(self, triangles: Mask) -> "Model":
        return Model._make(each.compress(triangles, -1) for each in self)

    @classmethod
    def joined(cls, models: Sequence["Model"]) -> "Model":
        points = np.empty((3, 3, 0), np.float32)
        none = cls(points, points, points[0], np.empty(0, bool))
        return cls._make(np.concatenate(each, -1) for each in zip(none, *models, strict=True))


@dataclass(frozen=True)
class Camera:
    """Its `view` is a rotation whose columns point right, up and back. It has `pixels` (2,) across
    and down, and holds a box of some `size` (3,) round each point of its `track` (frames, 3).

    Walls and roofs between it and that box are cut away.
    """

    view: Floats
    pixels: tuple[int, int]
    size: Floats
    track: Floats

    @property
    def axes(self) -> Floats:
        """From the world to samples: to the right, down, and away."""
        return (self.view * [1, -1, -1]).T * _FINE * (self.pixels / self.size[:2]).min()

    def seen(self, model: Model) -> Model:
        """In samples from the track's start, which single precision can hold."""
        corners = (model.corners.reshape(3, -1) - self.track[0, :, None]).astype(np.float32)
        corners, normals = (
            (matrix.astype(np.float32) @ vectors.reshape(3, -1)).reshape(3, 3, -1)
            for matrix, vectors in ((self.axes, corners), (self.view.T, model.normals))
        )
        return model._replace(corners=corners, normals=normals)


def frames(camera: Camera, still: Model, moving: Iterable[Model]) -> Iterator[Picture]:
    """One for each point of the camera's track, with the `moving` model of that frame."""
    span, still = _FINE * np.array(camera.pixels), camera.seen(still)
    places = (camera.track - camera.track[0]) @ camera.axes.T
    corners = np.rint(places[:, :2] - span / 2).astype(int)
    nears = places[:, 2] - np.linalg.norm(camera.axes[2]) * camera.size[1:].sum() / 2
    low, high, stop = still.corners.min(1), still.corners.max(1), 0
    for frame, model in enumerate(moving):
        if frame == stop:
            stop = frame + _stretch(corners[frame:], nears[frame:], span)
            origin, end = corners[frame:stop].min(0), corners[frame:stop].max(0) + span
            is_shown = ((end > low[:2].T) & (origin < high[:2].T)).all(1)
            backdrop = _Layer.blank(end - origin)
            backdrop.draw(_moved(still.only(is_shown), origin), float(nears[frame:stop].min()))
            backdrop.outline(_OUTLINED * span[1])
        layer, model = backdrop.cut(corners[frame] - origin, span), camera.seen(model)
        model = _moved(model, corners[frame])
        if not model.is_figure.all():
            layer.draw(model.only(~model.is_figure), float(nears[frame]))
            model = model.only(model.is_figure)
        layer.show_through(model)
        layer.shade(model.corners)
        yield layer.picture()


def _stretch(corners: Indices, nears: Floats, span: Indices) -> int:
    """How many frames from the first share a backdrop."""
    ways = np.column_stack([corners, nears])
    swept = np.maximum.accumulate(ways) - np.minimum.accumulate(ways)
    fits = ((swept[:, :2] / span + 1).prod(1) < _BACKDROP) & (swept[:, 2] < _CUTAWAY * span[1])
    return int(fits.sum())


def _moved(model: Model, origin: Indices) -> Model:
    shift = np.append(origin, 0).astype(np.float32)[:, None, None]
    return model._replace(corners=model.corners - shift)


@dataclass(frozen=True)
class _Layer:
    """Each sample's depth, and its colour in four bytes. The fourth is 1 where it is sunlit."""

    depths: Floats
    colours: NDArray[np.uint32]

    @classmethod
    def blank(cls, span: Indices) -> "_Layer":
        sky = np.append(255 * SKY ** (1 / _GAMMA), 0).astype(np.uint8).view(np.uint32)
        return cls(np.full(span[::-1], np.inf, np.float32), np.full(span[::-1], sky[0]))

    def cut(self, corner: Indices, span: Indices) -> "_Layer":
        box = slice(corner[1], corner[1] + span[1]), slice(corner[0], corner[0] + span[0])
        return _Layer(self.depths[box].copy(), self.colours[box].copy())

    def draw(self, model: Model, near: float) -> None:
        at, colours = self._painted(model, rasterise(model.corners, self.depths, near))
        self.colours.ravel()[at] = colours

    def show_through(self, model: Model) -> None:
        """Draw it, and half as strongly where it is hidden."""
        own = np.full_like(self.depths, np.inf)
        at, colours = self._painted(model, rasterise(model.corners, own))
        depths, before = own.take(at), self.depths.take(at)
        ghost = ((colours >> 1) & _HALF) + ((self.colours.take(at) >> 1) & _HALF)
        self.colours.ravel()[at] = np.where(depths <= before, colours, ghost)
        self.depths.ravel()[at] = np.minimum(depths, before)

    def outline(self, step: float) -> None:
        """Darken where the depth jumps by `step`, or one wall would be lost against the next."""
        depths = np.minimum(self.depths, np.float32(1e9))
        for depth, colours in ((depths, self.colours), (depths.T, self.colours.T)):
            is_edge = np.abs(np.diff(depth, 2)) > step
            colours[:, 1:-1][is_edge] -= (colours[:, 1:-1][is_edge] >> 2) & _QUARTER

    def _painted(self, model: Model, shown: Indices) -> tuple[Indices, NDArray[np.uint32]]:
        """The samples that show any triangle, and their colours."""
        face = shown.take(at := np.flatnonzero(shown >= 0))
        # No normal's sign is trusted: what is seen faces the camera.
        normals = model.normals * np.copysign(1, model.normals[2].sum(0))
        lights = np.array([GLOW, SUN], np.float32) @ normals.reshape(3, -1)
        a, b, c = planes(model.corners, lights.reshape(2, 3, -1)).take(face, 2)
        y, x = (each.astype(np.float32) for each in _rows_and_columns(at, self.depths.shape[1]))
        glow, sun = (a * x + b * y + c).clip(-1, 1)
        light = (GLOWS[0] + GLOWS[1] * glow + SUNSHINE * np.maximum(sun, 0)) ** (1 / _GAMMA)
        tints = (255 * model.colours.clip(0, 1) ** (1 / _GAMMA)).take(face, 1) * light
        samples = np.empty((len(at), 4), np.uint8)
        for channel, values in enumerate([*tints, sun > _SUNLIT]):
            samples[:, channel] = values
        return at, samples.view(np.uint32)[:, 0]

    def shade(self, corners: Floats) -> None:
        """Darken the shadow of some triangles, by a map of their depths as the sun sees them."""
        if not corners.size:
            return
        # Its rows are the sun's right, up and ahead, in the picture's right, down and away.
        axes = basis(np.array([1.0, 0, 0]), SUN * [-1, 1, 1]).T[[0, 2, 1]].astype(np.float32)
        cast = axes @ corners.reshape(3, -1)
        low, extent = cast.min(1), np.ptp(cast, axis=1)
        scale = min(1 / _FINE, _SHADOW_SIDE / (float(extent[:2].max()) + 1))
        sides = (scale * extent[:2]).astype(int) + 2
        nearest = np.full(sides[::-1], np.inf, np.float32)
        rasterise((scale * (cast - low[:, None])).reshape(corners.shape), nearest)

        height, width = self.depths.shape
        at = np.flatnonzero(self.colours.view(np.uint8)[:, 3::4].astype(bool))
        y, x = _rows_and_columns(at, width)
        seen = (scale * axes) @ np.array([x, y, self.depths.take(at)], np.float32)
        u, v, depth = seen + (np.array([0.5, 0.5, 0], np.float32) - scale * low)[:, None]
        within = np.flatnonzero((u >= 0) & (u < sides[0]) & (v >= 0) & (v < sides[1]))
        beyond = depth[within] - nearest[v[within].astype(int), u[within].astype(int)]
        least, most = np.multiply(_SHADOW_REACH, scale * height)
        at = at[within[(beyond > max(least, _COARSE)) & (beyond < most)]]
        self.colours.ravel()[at] -= (self.colours.take(at) >> 2) & _QUARTER

    def picture(self) -> Picture:
        quarters = (self.colours >> 2) & _QUARTER
        rows = quarters[::2] + quarters[1::2]
        return (rows[:, ::2] + rows[:, 1::2])[..., None].view(np.uint8)[..., :3]


def _rows_and_columns(samples: Indices, width: int) -> tuple[Indices, Indices]:
    rows = samples // width  # `divmod` takes several times as long.
    return rows, samples - rows * width
