"""The stair paper's remapper: a walk on a flat floor goes onto the scene, sample by sample."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..errors import SurefootError
from ..gait.toe_heel import Anchors, default_anchors
from ..motion.character import LEFT, RIGHT
from ..planning.journey import plan_journey
from ..request import Path, Request
from ..terrain.terrain import Terrain
from .followers import HeadFollower, WaistFollower
from .foot import VirtualFoot
from .reading import Reader, Reading
from .samples import Remapped, Sample
from .supports import lay_supports
from .walker import Walker

RATE = 50.0
"""The paper's samples a second. Any rate above 10 works, evenly spaced or not."""
STABILISE = 0.04  # s: the paper's filter.
DROPOUT = 0.1  # s without a sample that the paper counts as a gap.
_IN_STRIDE = 0.2  # Leg lengths by which one foot leads in a walker who has already set off.


class LiveRemapper:
    """Places a walker's feet, waist and head on `terrain`, knowing nothing of later samples.

    `route` is a line (n, 3) to follow in plan, from the level of its first point; or footholds
    that are already planned. `stabilise` is the constant, in seconds, of the filter on the
    toe-heel correction. The scene is read here, once; `update` does the same small work each time.

        remapper = LiveRemapper(Terrain.of(vertices, triangles), line)
        for sample in tracker:
            show(remapper.update(sample))
    """

    def __init__(
        self,
        terrain: Terrain,
        route: Floats | Sequence[Foothold],
        walker: Walker | None = None,
        *,
        anchors: Anchors | None = None,
        stabilise: float = STABILISE,
    ) -> None:
        if not 0 <= stabilise < 1:
            raise SurefootError(f"Stabilise is {stabilise} s, and must be from 0 to under 1.")
        self._walker, self._lag = walker or Walker.adult(), stabilise
        footholds = _footholds(self._walker, terrain, route)
        terrain = terrain.near(np.array([hold.position for hold in footholds]), self._walker.size)
        self._supports = lay_supports(self._walker, footholds, terrain)
        self._feet = [
            VirtualFoot(side, self._walker, self._supports, terrain, anchors or default_anchors())
            for side in (LEFT, RIGHT)
        ]
        self.restart()

    def restart(self) -> None:
        """Forget every sample. The next one starts the route again."""
        self._shown: Remapped | None = None
        self._time, self._dt, self._lost = -np.inf, 1 / RATE, False

    def update(self, sample: Sample) -> Remapped | None:
        """The walker in the scene; None until every tracker has been seen.

        While a tracker is lost the last result is held. After that, after more than `DROPOUT`
        seconds with no sample, or after a leap, the result blends back from where it was.
        """
        dt = sample.time - self._time
        if not (dt >= 0 and isfinite(sample.time)):
            raise SurefootError(
                f"A sample at {sample.time:g} s follows one at {self._time:g} s. "
                "Send samples in order, or restart the remapper."
            )
        if dt == 0:
            return self._shown
        self._time, poses = sample.time, _tracked(sample)
        if poses is None:
            self._lost = True
            return self._shown
        late = dt > DROPOUT * (1 + 1e-6)
        self._dt = self._dt if late else dt
        if self._shown is None:
            real = self._begin(*poses)
        else:
            real = self._reader.read(*poses, self._dt, late or self._lost)
        self._shown, self._lost = self._remap(self._dt, real), False
        return self._shown

    def _begin(self, positions: Floats, rotations: Floats) -> Reading:
        self._reader = Reader(self._walker, positions, rotations)
        real = self._reader.read(positions, rotations, self._dt, True)
        for foot, lead in zip(self._feet, (self._reader.apart, -self._reader.apart), strict=True):
            foot.stand(int(lead > _IN_STRIDE * self._walker.size))
        between = sum(foot.station for foot in self._feet) / 2
        self._waist = WaistFollower(self._walker, self._supports, between, real)
        self._head = HeadFollower(self._walker, real)
        return real

    def _remap(self, dt: float, real: Reading) -> Remapped:
        left, right = self._feet
        # A foot that lands frees the other one to lift in the same update.
        for side in (LEFT, RIGHT) if left.aloft else (RIGHT, LEFT):
            gait, other = self._reader.gaits[side], self._feet[1 - side]
            self._feet[side].step(dt, gait, real.feet[side], other)
        stations = left.station, left.target, right.station, right.target
        behind, ahead = sorted([left.progress, right.progress])
        span = max(min(stations), ahead - 1), min(max(stations), behind + 1)
        track = self._waist.follow(dt, real, (behind + ahead) / 2, span)
        waist = self._waist.place(dt, real, track, self._lag)

        across = self._walker.hip_width / 2 * waist.rotation[:, 0]
        hips = np.array([waist.position - across, waist.position + across])
        feet = (
            left.place(dt, real.feet[LEFT], hips[LEFT], self._waist.sagged, self._lag),
            right.place(dt, real.feet[RIGHT], hips[RIGHT], self._waist.sagged, self._lag),
        )
        sag = self._waist.sag(dt, hips, np.array([foot.pose.position for foot in feet]))
        waist.position[2] -= sag
        head = self._head.place(dt, real, track, waist.position, sag, self._lag)
        arrived, root = min(stations) == self._supports.last, np.array(track[:3])
        return Remapped(feet, waist, head, root, track.heading, track.incline, arrived)


def plan_for(walker: Walker, terrain: Terrain, request: Request) -> list[Foothold]:
    """The bake's own footholds. The walker decides when to wait, so no stop holds them up."""
    for stop in request.stops:
        if stop.sit:
            raise SurefootError(f'Live only walks, and cannot sit on "{stop.name}". Turn off Live.')
    return plan_journey(walker.stepper, terrain, request).footholds


def _footholds(
    walker: Walker, terrain: Terrain, route: Floats | Sequence[Foothold]
) -> Sequence[Foothold]:
    if len(planned := [each for each in route if isinstance(each, Foothold)]) > 1:
        return planned
    line = np.asarray(route if len(route) > 1 else [], float)
    if line.ndim != 2 or line.shape[1] != 3 or not np.isfinite(line).all():
        raise SurefootError("The route is not a line. Give two or more points, each as x, y, z.")
    request = Request(RATE, Path("Route", line))
    return plan_for(replace(walker, origin=line[0]), terrain, request)


def _tracked(sample: Sample) -> tuple[Floats, Floats] | None:
    """The positions (4, 3) and rotations (4, 3, 3), unless one is missing or not a number."""
    poses = [pose for pose in sample[1:] if pose is not None]
    if len(poses) < 4:
        return None
    try:
        places, turns = zip(*poses, strict=True)
        positions = np.array(places, float).reshape(4, 3)
        rotations = np.array(turns, float).reshape(4, 3, 3)
    except (TypeError, ValueError) as error:
        raise SurefootError(
            f"The sample at {sample.time:g} s has a pose of the wrong shape. Give each a position "
            "of 3 numbers and a 3 by 3 rotation matrix."
        ) from error
    return (positions, rotations) if isfinite(positions.sum() + rotations.sum()) else None
