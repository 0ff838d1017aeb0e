"""Estimate a body from its sensors, put its feet and its seat on the scene, and plan that."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.ndimage import maximum_filter1d

from ...arrays import Floats, Mask
from ...contacts.contact import Contact, Effector
from ...contacts.detection import debounce
from ...contacts.stances import Stances
from ...errors import SurefootError, place
from ...kinematics.foot import read_feet
from ...kinematics.sole import Sole
from ...motion.character import ADULT_LEG, Character
from ...motion.pose import facing
from ...motion.retime import selecting
from ...motion.rotations import heading_of, length, unit
from ...motion.signals import ease, smooth, spells, window
from ...plan import MotionPlan
from ...request import Clips, Request
from ...terrain.terrain import Terrain
from ..locomotion import ROOT_LAG
from .build import RATE, Build, measure, stood_up
from .estimator import HYPOTHESES, Hypothesis, estimate
from .footsteps import Gait
from .guide import Follow, posed_on
from .keypoints import FEET, HEAD, KNEES, PELVIS, SEATED, Keypoints
from .sensors import Sensors

SEAT_DEPTH = 0.09  # m from an adult's hip joints down to a seat.
SEAT_RANGE = 0.15  # m by which the estimate may miss a seat, in height or along it.
FLAT = 0.08  # rad. A planted foot that is estimated to pitch less lies flat.
_FOOT_LIFT = 1.3  # The policy strays further from its plan than a walker does.
_RECLINING = 0.15  # m behind the pelvis, from which a sitter's head is leaning back.
_HIGHEST_HEAD = 1.6  # Standing heights over the ground.
_FASTEST_HEAD = 15.0  # m/s


@dataclass(frozen=True)
class Headset:
    """A source. Its `sensors` are on the result's frames, and the character needs no clips."""

    sensors: Sensors
    estimator: Mapping[str, Floats]

    def __call__(
        self, character: Character, clips: Clips, terrain: Terrain, request: Request
    ) -> MotionPlan:
        character = stood_up(character)
        soles, build = measure(character)
        terrain = terrain.near(self.sensors.head, 3 * build.size)
        require_followable(self.sensors, build, terrain, request.first_frame)
        paced = self.sensors.resampled(build.rate)

        def plan(hypothesis: Hypothesis) -> MotionPlan:
            body = estimate(self.estimator, paced, build, terrain, hypothesis)
            return replace(
                plan_of(character, soles, body, terrain),
                goals=(Follow(body.sensors() if hypothesis.calmed else self.sensors),),
            )

        first, *others = (partial(plan, each) for each in HYPOTHESES)
        return replace(first(), hypotheses=tuple(others))


def plan_of(
    character: Character, soles: tuple[Sole, Sole], body: Keypoints, terrain: Terrain
) -> MotionPlan:
    body, sittings = _seated(body, terrain)
    count, rate, seated = len(body), body.build.rate, body.support[:, SEATED]
    feet = read_feet(character, soles, posed_on(character, soles, body))
    gait = Gait(body, list(feet), soles, terrain)
    footsteps = gait.footsteps()
    stances = [Stances.of(footsteps, side, count, rate) for side in (0, 1)]
    prints, planted = zip(*((each.pose[0], each.planted) for each in stances), strict=True)
    sway = gait.sway(np.stack(prints, 1), np.stack(planted, 1))
    guide = posed_on(character, soles, body.with_hips_moved(sway))
    standing = 1 - smooth(maximum_filter1d(1.0 * seated, round(RATE / 2)), RATE / 10)
    root = np.column_stack([body.points[:, PELVIS, :2], body.points[:, FEET, 2].min(1)])
    return MotionPlan(
        character=character,
        soles=soles,
        size=body.build.size * ADULT_LEG,
        guide=guide,
        mix=selecting(np.zeros(count, int), 1),
        root=smooth(root, ROOT_LAG * RATE),
        heading=smooth(facing(character, guide), ROOT_LAG * RATE),
        contacts=tuple(sorted([*footsteps, *sittings], key=lambda contact: contact.lands)),
        feet=tuple(
            replace(f, pitch=f.pitch * ease(np.abs(f.pitch) / FLAT - 1) * standing) for f in feet
        ),
        twists=np.zeros((2, count)),
        fidelity=np.zeros(count),
        acting=seated,
        goals=(Follow(body.sensors()),),
        foot_lift=_FOOT_LIFT,
        keeps_time=True,
    )


def seat_under(body: Keypoints, terrain: Terrain) -> tuple[Floats, Floats]:
    """The height of what is under the pelvis, and the belief that it is sat on."""
    hips, size = body.points[:, PELVIS], body.build.size
    level = terrain.height(hips, hips[:, 2] + SEAT_RANGE / 3 * size)
    gap = (hips[:, 2] - level) / size - SEAT_DEPTH
    return level, np.maximum(body.support[:, SEATED] * (gap < SEAT_RANGE), gap < SEAT_RANGE / 5)


def _seated(body: Keypoints, terrain: Terrain) -> tuple[Keypoints, list[Contact]]:
    """Each sit rests in one place, however its estimate glides."""
    body = _reclined(body, seat_under(body, terrain)[1] > 0.5)
    level, belief = seat_under(body, terrain)
    seated, points, sittings = belief > 0.5, body.points.copy(), []
    debounce(seated, RATE)
    glide, furthest = np.zeros((len(body), 2)), SEAT_RANGE * body.build.size
    for first, stop in spells(seated):
        hips, times = points[first:stop, PELVIS, :2], np.array([first, stop - 1]) / body.build.rate
        rest = np.append(np.median(hips, 0), np.median(level[first:stop]))
        glide[first:stop] = (hips - rest[:2]).clip(-furthest, furthest)
        heading = heading_of(body.frames[first:stop, PELVIS, :, 1].sum(0))
        sittings.append(Contact(Effector.SEAT, rest, float(heading), *times))
    points[:, PELVIS, :2] -= smooth(glide, RATE / 8)
    return replace(body, points=points), sittings


def _reclined(body: Keypoints, seated: Mask) -> Keypoints:
    """A sitter whose head goes back is leaning, though the estimate may slide off the seat."""
    debounce(seated, RATE)
    points, support, size = body.points.copy(), body.support.copy(), body.build.size
    for first, stop in spells(seated):
        rest = np.median(body.points[first:stop], 0)
        back = body.points[:, HEAD] - rest[PELVIS]
        ahead = unit(body.frames[first:stop, PELVIS, :, 1].sum(0) * [1, 1, 0])
        leaning = (back @ ahead < -_RECLINING * size) & (
            length(back) < 1.2 * body.build.trunk * size
        )
        for start, end in spells(leaning):
            if first <= start <= stop:
                held = window(np.arange(len(body), dtype=float), start, end - 1, RATE / 5)
                for part in (slice(PELVIS + 1), FEET, KNEES):
                    points[:, part] += held[:, None, None] * (rest[part] - points[:, part])
                support[start:end] = 1
    return replace(body, points=points, support=support)


def require_followable(sensors: Sensors, build: Build, terrain: Terrain, first: int) -> None:
    head = sensors.head
    above = head[:, 2] - terrain.height(head, head[:, 2])
    # A head may lean out over a drop, but not for long.
    for start, stop in spells(above > _HIGHEST_HEAD * build.stature * build.size):
        if stop - start > min(sensors.fps, len(head) / 2):
            raise SurefootError(
                f"On frame {first + start} there is no ground within standing reach under the "
                f"headset, at {place(head[start])}. Add ground, or resize the character."
            )
    leaps = length(np.diff(head, axis=0)) * sensors.fps > _FASTEST_HEAD * build.size**0.5
    if leaps.any():
        raise SurefootError(
            f"The headset leaps on frame {first + leaps.argmax() + 1}, faster than anyone moves. "
            "Correct its keys, or track the frames before and after apart."
        )
