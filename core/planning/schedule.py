"""When each planned step lands."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Indices
from ..contacts.contact import Foothold, stair_rise
from ..motion.character import tempo_of
from ..motion.rotations import about_z, forward_of, rotate
from ..motion.signals import ease, ramped
from ..presets import read_preset
from .stepper import Stepper

_USUAL_RISER = 0.2  # Leg lengths, for which the times below were measured.
_STAIR_STEP = np.array([0.68, 0.58])  # s for an adult, up and down (Riener et al.).
_STAIR_SLOWING = np.array([1.12, 1.0])  # The least by which a slow clip slows further, up and down.
_RUNNING_STAIR_STEP = np.array([1.0, 0.92])  # In steps of a run on the level, up and down.
_ON_THE_SPOT = (0.25, 0.65)  # Leg lengths covered in a stride: from marking time to walking.
_MOST_NUDGE = 0.3  # Share of a step.
_OPENS = 0.07  # Share of a step after a landing at which a shot starts, or ends, in mid-stride.


@dataclass(frozen=True)
class Schedule:
    """For each foothold: when it `lands`, and the `seconds` of the step to it, less any pause.

    That step goes `advance` along the way and `rise` up, of which `stairs` is by risers. All three
    are in leg lengths. The shot runs from 0 to `end`.
    """

    lands: Floats
    seconds: Floats
    advance: Floats
    rise: Floats
    stairs: Floats
    end: float


def schedule(stepper: Stepper, footholds: Sequence[Foothold]) -> Schedule:
    """The shot opens just after the second foothold has landed, or standing, and ends likewise."""
    fields = [(h.side, h.facing, h.running, h.hurdle, h.tempo, h.nudge, h.pause) for h in footholds]
    side, facing, running, hurdle, tempo, nudge, pause = np.array(fields).T
    side, walk, run = side.astype(int), stepper.stride(False), stepper.stride(True)
    offsets = walk.footing.offsets[side]
    offsets = offsets + running[:, None] * (run.footing.offsets[side] - offsets)
    centres = np.array([hold.position for hold in footholds]) - rotate(about_z(facing), offsets)
    moves = np.diff(centres, axis=0) / stepper.size
    ways = forward_of(facing + walk.bearing + running * (run.bearing - walk.bearing))
    advance = np.maximum((moves * (ways[1:] + ways[:-1])).sum(1) / 2, 0)
    stairs = np.array([stair_rise(*pair) for pair in pairwise(footholds)]) / stepper.size
    advance, rise, stairs = (np.append(each[:1], each) for each in (advance, moves[:, 2], stairs))
    advance[pause > 0] = 0

    moves = read_preset("moves")
    efforts, down = _efforts(stairs / _USUAL_RISER, hurdle / stepper.size / _USUAL_RISER)
    adult, own = tempo_of(stepper.size), walk.seconds[side]
    slowest = np.maximum(_STAIR_STEP[down] * adult, _STAIR_SLOWING[down] * own)
    walking = (own + (slowest - own) * np.minimum(efforts / 0.7, 1)) * np.maximum(efforts, 1) ** 0.3
    walking = np.maximum(
        walking, np.convolve(np.pad(walking, 1, "edge"), [0.25, 0.5, 0.25], "valid")
    )
    # A body that hardly travels, as in a turn on the spot, puts each foot down again at once.
    going = np.hypot(advance + np.append(advance[:1], advance[:-1]), 2 * rise)
    brisk = np.minimum(walking, moves["turn"]["step"] * adult)
    # The step that closes into a stand is no such step: it takes its time.
    going[pause > 0] = np.maximum(going, np.mean(_ON_THE_SPOT))[pause > 0]
    walking = brisk + (walking - brisk) * ease((going - _ON_THE_SPOT[0]) / np.ptp(_ON_THE_SPOT))
    # A runner's short steps are as quick as people's, however long the clip hangs in the air.
    short = ease(2 - 2 * advance * stepper.size / run.lengths[side])
    quick = moves["run"]["step"] * adult * np.maximum(efforts, 1) ** 0.3
    quick *= np.where(efforts > 0.3, _RUNNING_STAIR_STEP[down], 1)
    seconds = walking + running * (
        run.seconds[side] + short * (quick - run.seconds[side]) - walking
    )
    if running.any():
        # A runner brakes and sets off no harder than people do, whatever the steps' lengths.
        ways = advance * stepper.size
        rises = moves["run"]["acceleration"] * (ways + np.append(0, ways[:-1]))
        speeds = np.sqrt(ramped((ways / seconds) ** 2, rises).clip(1e-9))
        seconds = np.maximum(seconds, ways / speeds * (running > 0))
    seconds /= tempo

    seconds += np.diff(np.clip(nudge, -_MOST_NUDGE * seconds, _MOST_NUDGE * seconds), prepend=0)
    lands = np.cumsum(seconds + np.append(0, pause[:-1]))
    lands -= lands[1] + _OPENS * seconds[min(2, len(lands) - 1)] * (not pause[1])
    return Schedule(
        lands, seconds, advance, rise, stairs, lands[-1] + (pause[-1] or _OPENS * seconds[-1])
    )


def _efforts(risers: Floats, hurdles: Floats) -> tuple[Floats, Indices]:
    """How hard each step is, in usual risers, and whether it goes down."""
    # The foot that lands has swung past the other one, so it has climbed two steps' worth.
    climbs = (risers + np.append(risers[:1], risers[:-1])) / 2
    efforts = np.max([np.abs(climbs), 0.75 * np.abs(risers), 1.5 * hurdles], 0)
    return efforts, ((climbs < 0) & (hurdles < 0.25)).astype(int)
