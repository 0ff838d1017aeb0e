"""The artist's walk or run as an endless, straight one, which can be played at any pace."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..contacts.contact import Contact
from ..contacts.detection import footfall
from ..contacts.strikes import find_bearing, find_steps, is_run, settled_start, stance_spans
from ..errors import NoWalkError
from ..kinematics.foot import FootTrack, read_feet
from ..kinematics.sole import Sole, measure_soles
from ..motion.character import HIPS, Character
from ..motion.clip import Clip
from ..motion.pose import facing, leg_length, pelvis
from ..motion.retime import remix, sampling, selecting, to_local, to_world
from ..motion.rotations import about_z, forward_of, heading_of, length, wrapped
from .loop import Blend, Loop
from .looping import MOST_STRIDES, best_loop, repeated
from .stride import OUTWARD, Footing, Stride

_LOOSE = 0.0005  # Radians by which an ankle may stray from the line of its shin.
_PLANTED = (0.1, 0.85)  # Shares of a stance between which a foot surely holds still.
_AFOOT = 0.25  # Leg lengths over the ankles, under which hips are lying, crawling or swimming.
_TO_AND_FRO = (np.pi / 2, -np.pi / 2)  # The ways of a clip that sidesteps there and back.
_SURELY = 6  # Steps in one of those ways that are no mere shuffle.
_SET_OUT = 2.0  # Leg lengths by which a clip has shown the way that it goes.


@dataclass(frozen=True)
class Cycle:
    """A `loop` that faces +Y over the origin, and its `footfalls`, which alternate.

    Each lap goes `travel` metres towards `bearing`. `size` is the leg's length. The source clip
    sets out from `origin`, on the floor, facing `heading`, and covers `distance`.
    """

    character: Character
    soles: tuple[Sole, Sole]
    size: float
    loop: Loop
    runs: bool
    bearing: float = 0.0
    travel: float = 0.0
    footfalls: tuple[Contact, ...] = ()
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    heading: float = 0.0
    distance: float = 0.0

    def play(self, times: Floats, fps: float, gain: Floats | None = None) -> Clip:
        """As `gain` falls to 0, the poses fade into their mean."""
        blend, weights = self._faded(times, gain)
        clip = blend.poses(weights, fps)
        clip.positions[:, HIPS] += np.outer(times / self.loop.period, self._lap)
        return to_world(clip, self.character.parents)

    def mix(self, times: Floats, gain: Floats | None = None) -> csr_array:
        blend, weights = self._faded(times, gain)
        return blend.mix(weights)

    def footfall(self, index: int) -> Contact:
        """A footfall of the endless cycle."""
        laps, within = divmod(index, len(self.footfalls))
        step, later = self.footfalls[within], laps * self.loop.period
        position = step.position + laps * self._lap
        return replace(step, position=position, lands=step.lands + later, lifts=step.lifts + later)

    def time_of(self, steps: Floats) -> Floats:
        """The time at a fractional count of footfalls: footfall k lands at k."""
        count = len(self.footfalls)
        laps, within = np.divmod(steps, count)
        lands = [self.footfall(index).lands for index in range(count + 1)]
        return laps * self.loop.period + np.interp(within, range(count + 1), lands)

    @cached_property
    def overlap(self) -> float:
        """The share of a step that is spent on both feet. In a run, minus the share on neither."""
        return sum(step.lifts - step.lands for step in self.footfalls) / self.loop.period - 1

    @cached_property
    def stride(self) -> Stride:
        count = len(self.footfalls)
        falls = [self.footfall(index) for index in range(-1, count)]
        rows = np.diff([[*step.position, step.lands] for step in falls], axis=0)
        rows = np.column_stack([rows, [step.heading for step in falls[1:]]])
        sides = np.roll(rows, falls[1].side, 0).reshape(-1, 2, 5).mean(0)
        ahead, moves = forward_of(self.bearing), sides[:, :3] * [1, 1, 0]
        apart = (moves[1] - moves[0]) / 2
        # In a sidestep one foot stays ahead. Any other lead is a limp, and belongs to the steps.
        lead = apart @ ahead * (abs(ahead[1]) > abs(ahead[0]))
        footing = Footing(np.outer(OUTWARD, apart - lead * ahead) / 2, sides[:, 4])
        return Stride(footing, self.travel / count + OUTWARD * lead, sides[:, 3], self.bearing)

    @property
    def _lap(self) -> Floats:
        return self.travel * forward_of(self.bearing)

    def _faded(self, times: Floats, gain: Floats | None) -> tuple[Blend, Floats]:
        at = self.loop.at(times)
        if gain is None:
            return Blend([self.loop], [at]), np.ones((len(times), 1))
        return Blend([self.loop, self.loop.calmed(0)], [at, at]), np.column_stack([gain, 1 - gain])


def find_cycle(
    character: Character,
    source: Clip,
    soles: tuple[Sole, Sole] | None = None,
    strides: int = MOST_STRIDES,
) -> Cycle:
    """Of up to so many `strides`. `soles` are measured on the clip, unless they are known."""
    mix = selecting(np.arange(settled_start(character, source), len(source)), len(source))
    clip = source[len(source) - mix.shape[0] :]
    hips, laps = pelvis(character, clip), repeated(character, clip)
    ankles = clip.positions[:, [leg.foot for leg in character.legs], 2].min(1)
    is_afoot = np.median(hips[:, 2] - ankles) > _AFOOT * leg_length(character, clip)
    bearings = [find_bearing(character, clip), *_TO_AND_FRO] if is_afoot and len(clip) > 3 else []
    if laps is not None:
        clip, mix = remix(laps, clip, character.parents, clip.fps), laps @ mix
    for tried, bearing in enumerate(bearings):
        found = find_steps(character, clip, bearing)
        is_sure = not tried or (sum(step.forward for step in found) >= _SURELY and laps is None)
        if is_sure and (steps := best_loop(character, clip, found, strides)):
            break
    else:
        raise NoWalkError(
            f'The animation of "{character.name}" has no walk or run in it: that takes two steps '
            "in a row, or one whole cycle. Pick another action or frames, or keep the timing."
        )
    soles, size = soles or measure_soles(character, clip), leg_length(character, clip)
    start, period, feet = (
        steps[0].start,
        steps[-1].stop - steps[0].start,
        read_feet(character, soles, clip),
    )
    local = _feet_attached(character, to_local(clip, character.parents))
    runs = is_run(character, clip, steps)
    cycle = Cycle(character, soles, size, Loop.cut(local, mix, start, period), runs)
    spans = stance_spans(steps, _sole_heights(cycle) if runs else None, cycle.loop.local.fps)
    cycle, turned = _set_going(cycle, spans, bearing)
    floor = min(foot.footprints(sole)[0, 2] for foot, sole in zip(feet, soles, strict=True))
    return replace(
        _centred(cycle, spans),
        origin=np.append(hips[0, :2], floor),
        heading=_setting_out(character, clip, size, turned, cycle.bearing),
        distance=float(length((hips[-1] - hips[0])[:2])),
    )


Span = tuple[int, tuple[float, float]]


def _feet_attached(character: Character, local: Clip) -> Clip:
    """A foot that is not the shin's child drifts from it between keys. Put it back."""
    for leg in character.legs:
        offsets = local.positions[:, leg.foot]
        usual = np.median(offsets, 0)
        if length(np.cross(offsets, usual)).max() > _LOOSE * (usual @ usual):
            offsets[:] = usual
    return local


def _two_laps(cycle: Cycle) -> list[tuple[FootTrack, Floats]]:
    """Each foot's track and its prints, for long enough to hold every stance whole."""
    local = cycle.loop.local
    clip = to_world(local, cycle.character.parents)[np.arange(2 * len(local) + 1) % len(local)]
    clip.positions[:] += np.outer(np.arange(len(clip)) / len(local), cycle._lap)[:, None]
    feet = zip(read_feet(cycle.character, cycle.soles, clip), cycle.soles, strict=True)
    return [(foot, foot.footprints(sole)) for foot, sole in feet]


def _sole_heights(cycle: Cycle) -> Floats:
    """Of each sole's lowest point, (2, frames), in leg lengths."""
    feet = zip(_two_laps(cycle), cycle.soles, strict=True)
    return np.array([foot.pose().lowest(sole) for (foot, _), sole in feet]) / cycle.size


def _set_going(cycle: Cycle, spans: list[Span], bearing: float) -> tuple[Cycle, float]:
    """With the travel that keeps its planted feet still, and turned to face +Y; and by how much."""
    feet, local = _two_laps(cycle), cycle.loop.local
    velocities = []
    for side, (lands, lifts) in spans:
        frames = (lands + np.multiply(_PLANTED, lifts - lands)) * local.fps
        first, last = sampling(frames, len(feet[side][1])) @ feet[side][1]
        velocities.append((first - last) * local.fps / (frames[1] - frames[0]))
    travel = np.mean(velocities, 0) * cycle.loop.period
    heading = float(heading_of(travel)) - bearing
    local.positions[:, HIPS] = local.positions[:, HIPS] @ about_z(-heading).T
    local.rotations[:, HIPS] = about_z(-heading) @ local.rotations[:, HIPS]
    return replace(cycle, travel=float(length(travel[:2])), bearing=bearing), heading


def _centred(cycle: Cycle, spans: list[Span]) -> Cycle:
    """With its footfalls. As the weight changes feet, the origin has come midway between them."""
    feet, local = _two_laps(cycle), cycle.loop.local
    falls = [footfall(*feet[side], side, span, local.fps) for side, span in spans]
    middle = np.mean([(step.lands + step.lifts) / 2 for step in falls]) / cycle.loop.period
    centre = np.mean([step.position for step in falls], 0) - middle * cycle._lap
    local.positions[:, HIPS] -= centre
    falls = [
        replace(step, position=step.position - centre, heading=float(wrapped(step.heading)))
        for step in falls
    ]
    return replace(cycle, footfalls=tuple(falls))


def _setting_out(
    character: Character, clip: Clip, size: float, on_the_spot: float, bearing: float
) -> float:
    """The way that the clip first faces: by where it gets to, or else by how its feet push."""
    moved = pelvis(character, clip) - pelvis(character, clip)[0]
    far = np.flatnonzero(length(moved[:, :2]) > _SET_OUT * size)
    if len(far):
        return float(heading_of(moved[far[0]])) - bearing
    turned = np.ptp(facing(character, clip)) > np.pi / 2
    return float(facing(character, clip)[0]) if turned else on_the_spot
