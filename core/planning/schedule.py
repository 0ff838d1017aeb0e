"""When each planned step falls."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Floats
from ..contacts.contact import Contact, Foothold, stair_rise
from ..gait.walk import Walk
from ..motion.character import ADULT_LEG
from ..motion.rotations import length
from ..motion.signals import ease

# An adult's seconds for a step on a 17 cm riser, and the least slowing of the clip: up, then down.
_STAIR_STEP, _STAIR_SLOWING = (0.68, 0.58), (1.12, 1.0)
_SHORT_STEP = 0.44  # s
_USUAL_RISER = 0.2  # leg lengths
_MOST_NUDGE = 0.4  # Share of a swing.
_LONG_BEFORE = 10.0  # s. A stand at either end of the shot goes on beyond it.


@dataclass(frozen=True)
class Schedule:
    """The shot runs from 0 to `end` seconds. `own` is the walk's footfall for each footstep.

    Each landing and lift, in turn, comes at `when` in the shot and at `events` in the walk.
    """

    footsteps: list[Contact]
    own: list[Contact]
    when: Floats
    events: Floats
    end: float


def schedule(walk: Walk, footholds: Sequence[Foothold]) -> Schedule:
    """The shot opens in the middle of a double support, or standing, and ends likewise."""
    first = int(walk.footfalls[0].side != footholds[0].side)
    own = [walk.footfall(first + index) for index in range(len(footholds))]
    lands, lifts = np.array([(step.lands, step.lifts) for step in own]).T
    pauses, tempos, nudges = np.array([(h.pause, h.tempo, h.nudge) for h in footholds[1:]]).T

    events = np.column_stack([lands[1:], lifts[:-1]]).ravel()
    gaps = np.diff(events) * np.repeat(_slowing(walk, footholds) / tempos, 2)[1:]
    gaps[::2] += pauses
    when = np.append(0, np.cumsum(gaps))
    when -= 0 if pauses[0] else when[1] / 2
    most = _MOST_NUDGE * gaps[1::2].min(initial=np.inf)
    when[2:] += np.repeat(np.clip(nudges[1:], -most, most), 2)

    # The feet that stand at either end do so for as long as they would in the clip.
    landing = np.append(when[0] - (lands[1] - lands[0]), when[::2])
    lifting = np.append(when[1::2], when[-1] + (lifts[-1] - lifts[-2]))
    landing[:2] -= _LONG_BEFORE * bool(pauses[0])
    lifting[-2:] += _LONG_BEFORE * bool(pauses[-1])
    footsteps = [Contact.on(*each) for each in zip(footholds, landing, lifting, strict=True)]
    return Schedule(footsteps, own, when, events, when[-1] if pauses[-1] else when[-2:].mean())


def _slowing(walk: Walk, footholds: Sequence[Foothold]) -> Floats:
    """Each step's time over the clip's own. Stairs and hurdles take longer."""
    riser, usual = _USUAL_RISER * walk.size, walk.loop.period / len(walk.footfalls)
    rises = np.array([stair_rise(*pair) for pair in pairwise(footholds)]) / riser
    hurdles = np.array([hold.hurdle for hold in footholds[1:]]) / riser
    # The foot that lands has swung past the other one, so it has climbed two steps' worth.
    climbs = (rises + np.append(rises[:1], rises[:-1])) / 2
    efforts = np.max([np.abs(climbs), 0.75 * np.abs(rises), 1.5 * hurdles], 0)
    down = ((climbs < 0) & (hurdles < 0.25)).astype(int)
    on_stairs = np.take(_STAIR_STEP, down) * np.sqrt(walk.size / ADULT_LEG) / usual
    most = np.maximum(on_stairs, np.take(_STAIR_SLOWING, down))
    slowing = (1 + (most - 1) * np.minimum(efforts / 0.7, 1)) * np.maximum(efforts, 1) ** 0.3
    padded = np.pad(slowing, 1, "edge")
    eased = np.maximum(slowing, (padded[:-2] + 2 * slowing + padded[2:]) / 4)
    # A foot that hardly travels, as in a turn on the spot, is put down again at once.
    places = np.array([hold.position for hold in footholds])
    swings = np.append(np.inf, length(places[2:] - places[:-2])) / walk.size
    brisk = np.minimum(eased, _SHORT_STEP * np.sqrt(walk.size / ADULT_LEG) / usual)
    return (brisk + (eased - brisk) * ease(swings / 0.4 - 0.6)) / np.sqrt(walk.style.speed)
