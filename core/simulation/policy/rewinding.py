"""Search to the end of a take. After a stumble, rewind and keep the best retry."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ...arrays import Floats
from ...motion.rotations import length
from ...sources.headset.keypoints import FEET
from .beam import STAGE, Beam, BeamSearch
from .reference import Reference

# Rounds of retries: the stages gone back, at the least, and the exploration. A stumble gets the
# first round alone; a fall gets them in turn until one stays up. The last go far back, for a
# stance that went wrong long before the fall.
_ROUNDS = ((6, 1.3), (14, 2.0), (10, 2.5), (22, 3.0), (16, 4.0), (36, 2.0), (60, 2.5))
_PAST_THE_SPOT = 7 * STAGE  # Frames that a retry must last. Its hypothesis may last thrice as long.
_EFFORT = 1.5  # Frames simulated for each one gained, which keeps a hard take at twice real time.
_DEBT = 500  # Frames of effort beyond that, at which a stumble must be twice as bad to be retried.
_HEAD_START = 2400  # Frames of effort that even the shortest take may have.
_ALIKE = 0.08  # m between the feet of two hypotheses, under which one may take over from the other.


class _Run(NamedTuple):
    """Its latest beams follow a `hypothesis`, since a retry that ended on the frame `settled`."""

    beams: list[Beam]
    hypothesis: int = 0
    settled: int = 0


@dataclass
class Rewinder:
    """`reference` gives each of so many `hypotheses`, of which 0 is the plan's own."""

    search: BeamSearch
    reference: Callable[[int], Reference]
    hypotheses: int
    progress: Callable[[float], None]
    rewinds: int = 0

    def run(self, qpos: Floats, qvel: Floats) -> list[Beam]:
        """The beams to the last frame, or to a fall. A search of one copy is never rewound."""
        run, own = _Run([self.search.start(qpos, qvel)]), self.reference(0)
        self._spent, alone = 0, len(self.search.copies) == 1
        while (frame := run.beams[-1].frame) < len(own) - 1:
            self._done = frame / len(own)
            if frame > run.settled + 2 * _PAST_THE_SPOT or _mismatch(run.beams[-1], own) < _ALIKE:
                run = run._replace(hypothesis=0)
            beam = self._advance(run.beams[-1], run.hypothesis, 1.0)
            debt = max(self._spent - _EFFORT * frame - _HEAD_START, 0)
            if beam and (alone or beam.stumble <= 1 + debt / _DEBT):
                run.beams.append(beam)
                continue
            if alone or not (
                retried := self._retry(run, min(frame + _PAST_THE_SPOT, len(own) - 1), beam)
            ):
                break
            run, self.rewinds = retried, self.rewinds + 1
        return run.beams

    def _advance(self, beam: Beam, hypothesis: int, exploration: float) -> Beam | None:
        self.progress(self._done)
        reference, self._spent = self.reference(hypothesis), self._spent + STAGE
        self.search.branch(beam, exploration)
        for row in range(beam.frame + 1, min(beam.frame + STAGE + 1, len(reference))):
            devices = self.reference(0).devices[row]
            self.search.step(reference[row - 1 : row], reference[row : row + 1], devices)
        return self.search.select()

    def _retry(self, run: _Run, end: int, stumble: Beam | None) -> _Run | None:
        """The best run to the frame `end`. Going on from the `stumble` is one of the candidates."""

        def carried_on(beams: list[Beam], hypothesis: int, exploration: float) -> list[_Run]:
            while beams[-1].frame < end:
                if not (beam := self._advance(beams[-1], hypothesis, exploration)):
                    return []
                beams.append(beam)
            return [_Run(beams, hypothesis, end)]

        found = carried_on([*run.beams, stumble], run.hypothesis, _ROUNDS[0][1]) if stumble else []
        # The last hypothesis gives up on following closely, which only a fall is worth.
        tried = max(self.hypotheses - bool(stumble), 1)
        for back, exploration in _ROUNDS:
            for hypothesis in range(tried):
                # A hypothesis takes over where the feet already are nearest to its own.
                forks = {max(len(run.beams) - back - more, 0) for more in range(8)}
                fork = min(forks, key=lambda n: _mismatch(run.beams[n], self.reference(hypothesis)))
                retries = carried_on(run.beams[: fork + 1], hypothesis, exploration)
                if retries and not any(beam.stumbled for beam in retries[0].beams[fork + 1 :]):
                    return retries[0]
                found += retries
            if found:
                return max(found, key=lambda each: each.beams[-1].merit)
        return None


def _mismatch(beam: Beam, reference: Reference) -> float:
    feet = beam.tries.sensed.points[0, FEET]
    return float(length(feet - reference.points[beam.frame, FEET]).max())
