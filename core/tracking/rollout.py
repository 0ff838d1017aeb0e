"""Run the policy to the end of a reference, keeping the best of many tries and rewinding on a fall.

The tries differ by a slow nudge to the policy's actions. Every fifth of a second the best few go
on, judged by their reward so far and by what the critic expects of them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices
from ..motion.rotations import length
from ..motion.signals import ease
from ..terrain.terrain import Terrain
from .control import observe, reflexes, servo_targets
from .layout import DRIVEN, HINGES
from .policy import Weights, act, evaluate
from .reference import Reference
from .scoring import device_errors, imitation, is_lost
from .simulation import Simulation, State

_LEG = 6  # Frames between choices.
_SURVIVOR_SHARE = 0.2
_NUDGE, _FADING = 0.12, 0.5  # In actions; and the share of a nudge that lasts into the next leg.
_FORESIGHT = 12.0  # Frames of the critic's expected reward that count in a choice.
# Rewards lost for a metre of each of these, and for a m/s each frame² of jerk.
_ASTRAY, _SLIDE, _SINK, _JERK = 3.0, 60.0, 100.0, 0.25
_TOUCH, _GIVE = 0.005, 0.004  # m over the ground, and m into it.
_PAST_THE_SPOT = 45  # Frames for which an attempt's settings last.


class _Attempt(NamedTuple):
    """Go back `frames`, follow `reading` of the sensors, and give up at `slack` times astray."""

    frames: int
    reading: int
    slack: float
    daring: float


# At one spot, in turn. A stumble is retried as well as a fall; later attempts only ask to stay up.
_ATTEMPTS = (
    _Attempt(0, 0, 0.27, 1.0),
    _Attempt(42, 0, 0.27, 1.6),
    *(_Attempt(60, reading, 0.27, 1.3) for reading in (1, 4, 5, 2)),
    *(_Attempt(66, reading, 0.5, 1.6) for reading in (0, 4, 5, 1, 2)),
    *(_Attempt(90, reading, 0.9, 2.0) for reading in (0, 1, 3)),
    *(_Attempt(120, reading, 1.5, 2.5) for reading in (0, 2, 3, 4, 5)),
    _Attempt(180, 3, 1.5, 3.5),
)
_ONLY_ATTEMPT = _Attempt(0, 0, 1.5, 1.0)


class FallError(Exception):
    """The body fell at the reference's `frame`, however often it was rewound."""

    def __init__(self, frame: int) -> None:
        self.frame = frame


@dataclass(frozen=True)
class Rollout:
    """The servos' `targets` (frames - 1, hinges), and the frames at which it had to rewind."""

    targets: Floats
    rewinds: tuple[int, ...]


@dataclass(frozen=True)
class _Beam:
    """The tries that reached `frame`, best first, and the leg by which they came from `parents`."""

    frame: int
    rows: Floats
    state: State
    actions: Floats
    nudges: Floats
    changes: Floats
    soles: Floats
    scores: Floats
    parents: Indices
    targets: Floats


def roll_out(
    simulation: Simulation,
    readings: Callable[[int], Reference],
    terrain: Terrain,
    weights: Weights,
    progress: Callable[[float], None] | None = None,
) -> Rollout:
    """From the state of the first copy. With one copy it is the policy alone, with no rewinding.

    `readings` gives the references of `core.tracking.readings`, by number.
    """
    random, state = np.random.default_rng(0), State.blank(len(simulation.rows))
    attempts = _ATTEMPTS if len(simulation.rows) > 1 else (_ONLY_ATTEMPT,)
    simulation.read(state)
    first, still = np.zeros(1, int), np.zeros((1, len(DRIVEN)), np.float32)
    start = simulation.rows[first], state[first], still, still, 0 * state.velocities[first]
    beams = [
        _Beam(
            0, *start, simulation.soles()[first], np.zeros(1), first, np.zeros((1, 0, len(HINGES)))
        )
    ]
    rewinds: list[int] = []
    failures, spot, last = 0, 0, len(readings(0)) - 1
    while (frame := beams[-1].frame) < last:
        if progress:
            progress(max(frame, spot) / last)
        failures *= frame <= spot + _PAST_THE_SPOT
        attempt = attempts[failures]
        beam = _advance(
            simulation, readings(attempt.reading), terrain, weights, beams[-1], random, attempt
        )
        if beam:
            beams.append(beam)
            continue
        # Getting well past the spot earns back some attempts.
        failures = (failures // 3 if frame > spot + 3 * _LEG else failures) + 1
        spot = max(frame, spot)
        if failures == len(attempts):
            raise FallError(spot)
        del beams[max((spot - attempts[failures].frames) // _LEG, 0) + 1 :]
        rewinds.append(frame)

    legs, best = [], 0
    for beam in reversed(beams):
        legs.append(beam.targets[best])
        best = beam.parents[best]
    return Rollout(np.vstack(legs[::-1]), tuple(rewinds))


def _advance(
    simulation: Simulation,
    reference: Reference,
    terrain: Terrain,
    weights: Weights,
    beam: _Beam,
    random: np.random.Generator,
    attempt: _Attempt,
) -> _Beam | None:
    """One leg further, or None if every try is lost."""
    count, survivors = len(simulation.rows), len(beam.rows)
    parents = np.arange(count) % survivors
    simulation.rows[:], state = beam.rows[parents], beam.state[parents]
    actions, changes, scores = beam.actions[parents], beam.changes[parents], beam.scores[parents]
    before, soles = beam.nudges[parents], beam.soles[parents]
    fresh = random.standard_normal(before.shape, np.float32) * (_NUDGE * attempt.daring)
    fresh[:survivors] = 0  # Each survivor also goes on as the policy would.
    after, rows, targets = _FADING * before + fresh, np.full(count, beam.frame), []
    for step in range(min(_LEG, len(reference) - 1 - beam.frame)):
        seen = observe(reference, rows, state, actions)
        actions = act(weights.policy, seen, reflexes(reference, rows, state))
        actions += before + float(ease((step + 1) / _LEG)) * (after - before)
        targets.append(servo_targets(reference, rows, state, actions).astype(np.float32))
        velocities, earlier = state.velocities.copy(), changes
        simulation.advance(targets[-1])
        simulation.read(state)
        rows, changes = rows + 1, state.velocities - velocities
        trodden, soles = soles, simulation.soles()
        scores += imitation(reference, rows, state) - _faults(
            trodden, soles, terrain, simulation.size
        )
        scores -= _ASTRAY * device_errors(reference, rows, state)[:, 0]
        scores -= _JERK * length(changes - earlier).mean(1)

    outlook = evaluate(weights.critic, observe(reference, rows, state, actions))[:, 0]
    standing = np.flatnonzero(~is_lost(reference, rows, state, attempt.slack))
    merits = (scores + _FORESIGHT * attempt.daring * outlook)[standing]
    kept = standing[np.argsort(-merits)[: max(int(_SURVIVOR_SHARE * count), 1)]]
    if not len(kept):
        return None
    columns = (
        simulation.rows,
        state,
        actions,
        after,
        changes,
        soles,
        scores,
        parents,
        np.stack(targets, 1),
    )
    return _Beam(int(rows[0]), *(column[kept] for column in columns))  # type: ignore[arg-type]


def _faults(before: Floats, soles: Floats, terrain: Terrain, size: float) -> Floats:
    """What each try loses by feet that slid along the ground since `before`, or sank into it."""
    both = np.stack([before, soles])
    gaps = (both[..., 2] - terrain.height(both, both[..., 2] + 5 * _GIVE * size)) / size
    moves = np.where(gaps.max(0) < _TOUCH, length((soles - before)[..., :2]) / size, np.inf).min(2)
    sunk = np.maximum(-gaps[1].min(2) - _GIVE, 0)
    return (_SLIDE * np.where(np.isfinite(moves), moves, 0) + _SINK * sunk).sum(1)
