"""Run the policy to the end of a take. After a stumble, rewind and keep the best retry."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..motion.rotations import length
from .beam import LEG, Beam, Search
from .reference import Reference
from .sketch import FEET

# Rounds of retries: the readings of the sensors, the legs gone back, and the size of the nudges.
# A stumble gets the first round alone; a fall gets them in turn until one stays up.
_ROUNDS = (
    ((0, 1, 4, 5, 2), range(6, 14), 1.3),
    ((0, 3, 1, 4, 5), range(14, 22), 2.0),
    ((0, 4, 5, 1, 2), range(10, 18), 2.5),
    ((3, 2, 0, 4, 5), range(22, 36), 3.0),
    ((0, 4, 5, 1, 3), range(14, 26), 4.0),
)
_PAST_THE_SPOT = 7 * LEG  # Frames that a retry must last.
# Once this many frames have been simulated for each one gained, and some, only falls are retried.
_EFFORT, _HEAD_START = 2.5, 2400
_ALIKE = 0.08  # m between the feet of two readings, under which one may take over from the other.
_LONGEST_DETOUR = 15 * LEG  # Frames past a retry's end for which its reading may be kept.


class FallError(Exception):
    """The body fell at the reference's `frame`, however it was rewound."""

    def __init__(self, frame: int) -> None:
        self.frame = frame


@dataclass(frozen=True)
class Rollout:
    """The servos' `targets` (frames - 1, hinges), and the frames from which it was rewound."""

    targets: Floats
    rewinds: tuple[int, ...]


@dataclass(frozen=True)
class _Run:
    """Its latest beams follow `reading`, since a retry that ended on the frame `settled`."""

    beams: list[Beam]
    reading: int = 0
    settled: int = 0


def roll_out(
    search: Search,
    readings: Callable[[int], Reference],
    progress: Callable[[float], None] | None = None,
) -> Rollout:
    """With a simulation of one copy, it is the policy alone and nothing is rewound.

    `readings` gives the references of `core.tracking.readings`, by number.
    """
    run, rewinds, last = _Run([search.start()]), [], len(readings(0)) - 1
    spent, alone = 0, len(search.simulation.rows) == 1

    def advance(beam: Beam, reading: int, daring: float = 1.0) -> Beam | None:
        nonlocal spent
        spent += LEG
        if progress:
            progress(run.beams[-1].frame / last)
        return search.advance(beam, readings(reading), daring)

    while (frame := run.beams[-1].frame) < last:
        overdue = frame > run.settled + _LONGEST_DETOUR
        if run.reading and (overdue or _mismatch(run.beams[-1], readings(0)) < _ALIKE):
            run = replace(run, reading=0)
        beam = advance(run.beams[-1], run.reading)
        hurried = alone or spent > _EFFORT * frame + _HEAD_START
        if beam and (hurried or not beam.stumbled):
            run.beams.append(beam)
            continue
        retried = (
            None
            if alone
            else _retry(run, readings, advance, min(frame + _PAST_THE_SPOT, last), beam)
        )
        if retried is None:
            raise FallError(frame)
        run = retried
        rewinds.append(frame)

    legs, best = [], 0
    for each in reversed(run.beams):
        legs.append(each.targets[best])
        best = each.parents[best]
    return Rollout(np.vstack(legs[::-1]), tuple(rewinds))


def _retry(
    run: _Run,
    readings: Callable[[int], Reference],
    advance: Callable[[Beam, int, float], Beam | None],
    end: int,
    stumble: Beam | None,
) -> _Run | None:
    """The best run to the frame `end`. Going on from the `stumble` is one of the candidates."""

    def carried_on(beams: list[Beam], reading: int, daring: float) -> list[_Run]:
        while beams[-1].frame < end:
            if not (beam := advance(beams[-1], reading, daring)):
                return []
            beams.append(beam)
        return [_Run(beams, reading, end)]

    found = carried_on([*run.beams, stumble], run.reading, 1.3) if stumble else []
    for choices, backs, daring in _ROUNDS:
        for reading in choices:
            # A reading takes over where the feet already are nearest to its own.
            forks = {max(len(run.beams) - back, 0) for back in backs}
            fork = min(forks, key=lambda leg: _mismatch(run.beams[leg], readings(reading)))
            retries = carried_on(run.beams[: fork + 1], reading, daring)
            if retries and not any(beam.stumbled for beam in retries[0].beams[fork + 1 :]):
                return retries[0]
            found += retries
        if found:
            return max(found, key=lambda each: each.beams[-1].merit)
    return None


def _mismatch(beam: Beam, reference: Reference) -> float:
    return float(length(beam.state.points[0, FEET] - reference.points[beam.frame, FEET]).max())
