"""The artist's walk as an endless, straight one, which can be played at any pace."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..contacts.contact import Contact
from ..contacts.strikes import Step, find_steps, is_run, settled_start
from ..errors import NoWalkError
from ..kinematics.foot import FootTrack, footfall
from ..kinematics.sole import Sole, measure_soles
from ..motion.character import HIPS, RIGHT, Character
from ..motion.clip import Clip
from ..motion.pose import facing, leg_length, pelvis
from ..motion.retime import blend, remix, sampling, selecting, to_local, to_world
from ..motion.rotations import about_z, heading_of, length, wrapped
from ..style import Style
from .looping import best_loop, repeated

_DOUBLE_SUPPORT = (0.14, 0.45)  # Least and most of a step that is spent on both feet.
_LOOSE = 0.0005  # Radians by which an ankle strays from the line of its shin.


@dataclass(frozen=True)
class Loop:
    """`period` seconds of a clip from `start`, which advance by `travel` metres along +Y.

    `local` is the clip, each joint within its parent. `prepared` mixes it from the source.
    """

    local: Clip
    prepared: csr_array
    start: float
    period: float
    travel: float

    def mix(self, times: Floats, vigour: Floats | None = None) -> csr_array:
        """Poses at `times`, on the spot. As `vigour` falls to 0 they fade into the mean pose."""
        share = times / self.period % 1
        seam = csr_array(np.outer(share, [1, -1])) @ self._at(np.array([0.0, 1.0]))
        mix = self._at(share) + seam
        if vigour is None:
            return csr_array(mix)
        mean = csr_array(np.full((1, 12), 1 / 12)) @ self.mix(np.arange(12) * self.period / 12)
        return csr_array(mix.multiply(vigour[:, None]) + csr_array(1 - vigour[:, None]) @ mean)

    def _at(self, share: Floats) -> csr_array:
        return sampling((self.start + share * self.period) * self.local.fps, len(self.local))


@dataclass(frozen=True)
class Walk:
    """A loop and its `footfalls`, which alternate. `size` is the leg's length.

    The source clip sets out from `origin`, on the floor, towards `heading`, and covers `distance`.
    """

    character: Character
    soles: tuple[Sole, Sole]
    size: float
    loop: Loop
    footfalls: tuple[Contact, ...]
    origin: Floats
    heading: float
    distance: float
    style: Style = field(default_factory=Style)

    def play(self, times: Floats, fps: float, vigour: Floats | None = None) -> Clip:
        clip = blend(self.loop.mix(times, vigour), self.loop.local, fps)
        clip.positions[:, HIPS, 1] += self.loop.travel * times / self.loop.period
        return to_world(clip, self.character.parents)

    def lane(self, side: int, standing: bool = False) -> float:
        """How far right of the line of travel one foot goes. A stand is as wide as the hips."""
        outward = 1 if side == RIGHT else -1
        least = self.soles[side].half_width + 0.005 * self.size
        usual = max(outward * self.habit(side)[1], least)
        if standing:
            hips = self.character.rest.positions[0, [leg.thigh for leg in self.character.legs]]
            usual = max(usual, float(length(hips[0] - hips[1])) / 2, least + 0.05 * self.size)
        return outward * max(usual * self.style.stance_width, least)

    def footfall(self, index: int) -> Contact:
        """A footfall of the endless walk."""
        laps, within = divmod(index, len(self.footfalls))
        step, later = self.footfalls[within], laps * self.loop.period
        position = step.position + np.array([0, laps * self.loop.travel, 0])
        return replace(step, position=position, lands=step.lands + later, lifts=step.lifts + later)

    def habit(self, side: int) -> tuple[float, float, float]:
        """One foot's usual step length, distance right of the line of travel, and heading."""
        own = [index for index, step in enumerate(self.footfalls) if step.side == side]
        steps = np.array([self.footfall(i).position - self.footfall(i - 1).position for i in own])
        heading = np.mean([self.footfalls[index].heading for index in own])
        along, across = steps[:, 1].mean() * np.sqrt(self.style.speed), steps[:, 0].mean() / 2
        return along, across, float(heading)


def analyse_walk(character: Character, source: Clip) -> Walk:
    prepared = selecting(np.arange(settled_start(character, source), len(source)), len(source))
    clip = source[len(source) - prepared.shape[0] :]
    origin, laps = pelvis(character, clip)[0], repeated(character, clip)
    distance = float(length((pelvis(character, clip)[-1] - origin)[:2]))
    if laps is not None:
        clip, prepared = remix(laps, clip, character.parents, clip.fps), laps @ prepared
    found = find_steps(character, clip) if len(clip) > 3 else []
    steps = _walked(character, clip, best_loop(character, clip, found))

    soles = measure_soles(character, clip)
    start, stop = steps[0].start, steps[-1].stop
    loop = Loop(
        _feet_attached(character, to_local(clip, character.parents)),
        prepared,
        start,
        stop - start,
        0.0,
    )
    walk = Walk(character, soles, leg_length(character, clip), loop, (), origin, 0.0, distance)
    spans = _stances(steps)
    travel = _travel(walk, spans)
    straighten = about_z(-heading_of(travel))
    loop.local.positions[:, HIPS] = loop.local.positions[:, HIPS] @ straighten.T
    loop.local.rotations[:, HIPS] = straighten @ loop.local.rotations[:, HIPS]
    walk = replace(walk, loop=replace(loop, travel=float(length(travel[:2]))))

    feet = _two_laps(walk)
    footfalls = [footfall(*feet[side], side, span, clip.fps) for side, span in spans]
    footfalls = [
        replace(step, heading=float(wrapped(np.array(step.heading)))) for step in footfalls
    ]
    floor = min(foot.footprints(sole)[0, 2] for foot, sole in _feet(walk, clip))
    return replace(
        walk,
        footfalls=tuple(footfalls),
        origin=np.append(origin[:2], floor),
        heading=_setting_out(character, clip, walk.size, float(heading_of(travel))),
    )


def _feet_attached(character: Character, local: Clip) -> Clip:
    """A foot that is not the shin's child drifts from it between keys. Put it back."""
    for leg in character.legs:
        offsets = local.positions[:, leg.foot]
        usual = np.median(offsets, 0)
        if length(np.cross(offsets, usual)).max() > _LOOSE * (usual @ usual):
            offsets[:] = usual
    return local


def _walked(character: Character, clip: Clip, steps: list[Step]) -> list[Step]:
    if not steps:
        raise NoWalkError(
            f'The animation of "{character.name}" has no forward walk in it: that takes two steps '
            "in a row, or one whole cycle. Pick another action or frames, or keep the timing."
        )
    if is_run(character, clip, steps):
        raise NoWalkError(
            f'The animation of "{character.name}" is a run, and only a walk can follow a new '
            "route. Pick a walk, or keep the timing."
        )
    return steps


def _stances(steps: list[Step]) -> list[tuple[int, tuple[float, float]]]:
    """Each foot's side and its time on the ground, from the loop's start."""
    period = steps[-1].stop - steps[0].start
    strikes, lifts = np.array([(step.strike, step.lift) for step in steps]).T - steps[0].start
    both = np.clip(lifts - strikes, *np.multiply(_DOUBLE_SUPPORT, period / len(steps)))
    middles = (strikes + lifts) / 2
    lands, leaves = middles - both / 2, np.append(middles + both / 2, 0.0)
    leaves[-1] = leaves[0] + period
    return [(step.side, (lands[i], leaves[i + 1])) for i, step in enumerate(steps)]


def _two_laps(walk: Walk) -> list[tuple[FootTrack, Floats]]:
    """Each foot's track and its prints, for long enough to hold every stance whole."""
    fps = walk.loop.local.fps
    clip = walk.play(np.arange(2 * walk.loop.period * fps + 1) / fps, fps)
    return [(foot, foot.footprints(sole)) for foot, sole in _feet(walk, clip)]


def _feet(walk: Walk, clip: Clip) -> list[tuple[FootTrack, Sole]]:
    pairs = zip(walk.character.legs, walk.soles, strict=True)
    return [(FootTrack.read(clip, leg, sole), sole) for leg, sole in pairs]


def _travel(walk: Walk, spans: list[tuple[int, tuple[float, float]]]) -> Floats:
    """How far a lap must carry the walk on the spot for its planted feet to stand still."""
    feet, fps = _two_laps(walk), walk.loop.local.fps
    velocities = []
    for side, (lands, lifts) in spans:
        frames = (lands + np.array([0.1, 0.85]) * (lifts - lands)) * fps
        first, last = sampling(frames, len(feet[side][1])) @ feet[side][1]
        velocities.append((first - last) * fps / (frames[1] - frames[0]))
    return np.mean(velocities, 0) * walk.loop.period


def _setting_out(character: Character, clip: Clip, size: float, on_the_spot: float) -> float:
    """The way that the clip first goes: where it gets to, or else the way that its feet push."""
    moved = pelvis(character, clip) - pelvis(character, clip)[0]
    far = np.flatnonzero(length(moved[:, :2]) > 2 * size)
    if len(far):
        return float(heading_of(moved[far[0]]))
    turned = np.ptp(facing(character, clip)) > np.pi / 2
    return float(facing(character, clip)[0]) if turned else on_the_spot
