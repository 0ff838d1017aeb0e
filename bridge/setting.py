"""What the characters of one bake share: the ground, its motion, and everybody else."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Collection, Object

from ..core.arrays import Floats
from ..core.motion.rotations import length
from ..core.planning.crowd.tracks import Trajectory
from ..core.terrain.scene import Scene
from ..options import Options
from .ground import Scenery, read_ground
from .keeping import kept_ground
from .morphing import with_morphing
from .movers import Clock, read_scene
from .passers import read_tracks
from .rig import Cast


class Setting:
    """Reads each thing once, for some `armatures` with legs up to `size` long.

    They may set off from `starts` (n, 3), to go to `targets`. Whoever is there at first is a spare
    copy, or takes the same path in turn, and is in nobody's way. What moves for ever is played for
    at least so many `seconds`.
    """

    def __init__(
        self,
        armatures: Sequence[Object],
        size: float,
        starts: Floats,
        targets: Sequence[Object],
        seconds: float = 0.0,
    ) -> None:
        self._armatures, self._size, self._starts, self._targets = armatures, size, starts, targets
        self._seconds = seconds
        self._grounds: dict[tuple[Collection | None, Object | None], Scenery] = {}
        self._scenes: dict[tuple[int, int], Scene] = {}
        self._tracks: dict[Object, list[Trajectory]] = {}

    @property
    def traffic(self) -> tuple[Trajectory, ...]:
        """Of those who pass by, on any ground that has been read."""
        return tuple(
            track
            for tracks in self._tracks.values()
            for track in tracks
            if not self._is_spare(track)
        )

    def scenery(self, options: Options) -> Scenery:
        """Other characters who stay where they are stand in it, as walls."""
        # A path only differs from any other in being no ground, if it has a thickness.
        shared = next(
            (s for (ground, _), s in self._grounds.items() if ground == options.ground), None
        )
        if shared and not any(
            _is_solid(path) for path in (options.path, *(p for _, p in self._grounds))
        ):
            return shared
        if (key := (options.ground, options.path)) not in self._grounds:
            self._grounds[key] = self._read(*key)
        return self._grounds[key]

    def scene(self, scenery: Scenery, clock: Clock) -> Scene:
        if (key := (id(scenery), clock.first_frame)) not in self._scenes:
            clock = replace(clock, seconds=max(clock.seconds, self._seconds))
            self._scenes[key] = with_morphing(read_scene(scenery, clock), scenery.objects, clock)
        return self._scenes[key]

    def _read(self, ground: Collection | None, path: Object | None) -> Scenery:
        own, *company = self._armatures
        baked = set(company)
        scenery = (
            read_ground(ground, path, own, company) if baked else kept_ground(ground, path, own)
        )
        others = [each for each in scenery.bystanders if each[0] not in baked]
        unread = [obj for obj, _ in others if obj not in self._tracks]
        self._tracks |= {obj: [] for obj in unread}
        for obj, track in read_tracks(unread):
            self._tracks[obj].append(track)
        # One who is walked to has to be found somewhere.
        sought = {*self._targets, *map(Cast().wearer, self._targets)} if others else set()
        standing = tuple(each for each in others if not self._tracks[each[0]] or each[0] in sought)
        return replace(scenery, bystanders=standing).with_bystanders(self._size, self._starts)

    def _is_spare(self, track: Trajectory) -> bool:
        offsets = self._starts - track.points[0]
        is_level = np.abs(offsets[:, 2]) < track.body.height
        return bool((is_level & (length(offsets[:, :2]) < 1.4 * track.body.radius)).any())


def _is_solid(path: Object | None) -> bool:
    curve: Any = path and path.data
    is_filled = getattr(curve, "dimensions", "") == "2D" and curve.fill_mode != "NONE"
    shapes = (getattr(curve, name, 0) for name in ("bevel_depth", "extrude", "bevel_object"))
    return bool(path and (path.modifiers or path.type != "CURVE" or is_filled or any(shapes)))
