"""Many tries of the policy side by side, of which the best few go on every fifth of a second.

The tries differ by slow noise on the policy's actions. They are judged by their reward so far
and by what the critic expects of them.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Indices
from ...motion.rotations import length
from ...motion.signals import ease
from ...sources.headset.build import RATE
from ...sources.headset.keypoints import DEVICES
from ...terrain.terrain import Terrain
from .batch import Copies, Sensed
from .control import observe, overshot, reflexes, servo_targets
from .layout import ARMS, DRIVEN, HINGES
from .network import Weights, act, evaluate
from .reference import Reference
from .reward import imitation, is_lost

STAGE = 6  # Frames between choices.
_SURVIVORS = 0.2  # Share of the tries.
# The least and the most that a try adds to its actions. Standing wants little.
_NOISE = (0.03, 0.17)
_FORESIGHT = 12.0  # Frames of the critic's expected reward that count in a choice.
_ASTRAY = np.array([12.0, 2, 2])  # Reward lost on each frame, for a metre from each device.
_SLIDE = 100.0  # For a metre that a foot slides. Sinking costs twice as much.
_JERK = 0.25  # For a m/s each frame².
_TOUCH = 0.004  # m over the ground, or into it, that nobody sees.
_SKID = 0.015  # m. A foot that has slid this far since it landed pays double for more,
# and at twice as far, 17 times as much.
_SWIVEL = 0.6  # Share of the move of a sole that turns on the spot, that counts as a slide.
_SHAKING = 1.5  # rad/s, the mean of the arms' hinges.
_MEMORY = 20.0  # s in which that is forgotten.
_STUMBLE = 0.07  # m from the headset, or four times what the feet slide, that is worth a retry.


@dataclass(frozen=True)
class Tries:
    """A row for each: its whole `states`, what it senses, and what its next frame is judged by.

    It came from the try `parents` of the stage before, by the servos' `targets` (n, frames,
    hinges).
    """

    states: Floats
    sensed: Sensed
    actions: Floats
    noise: Floats
    changes: Floats
    soles: Floats
    skids: Floats
    scores: Floats
    parents: Indices
    targets: Floats

    def __getitem__(self, rows: Indices) -> "Tries":
        return Tries(*(table[rows] for table in vars(self).values()))


@dataclass(frozen=True)
class Beam:
    """The `tries` that reached `frame`, best first, and that one's `merit` and `stumble`."""

    frame: int
    tries: Tries
    merit: float = 0.0
    stumble: float = 0.0

    @property
    def stumbled(self) -> bool:
        return self.stumble > 1


class BeamSearch:
    """A stage is a `branch`, a `step` for each of its frames, and a `select`."""

    def __init__(
        self, copies: Copies, terrain: Terrain, weights: Weights, stage: int = STAGE
    ) -> None:
        self.copies, self._terrain, self._weights = copies, terrain, weights
        self._random, self.stage = np.random.default_rng(0), stage

    @property
    def favourite(self) -> Sensed:
        """The try that goes on from the last choice's best, with no new noise."""
        return self._tries.sensed[:1]

    def start(self, qpos: Floats, qvel: Floats, frame: int = 0) -> Beam:
        copies, sensed = self.copies, Sensed.blank(len(self.copies))
        copies.place(np.arange(len(copies)), qpos, qvel)
        copies.read(sensed)
        first, still = np.zeros(1, int), np.zeros((1, len(DRIVEN)), np.float32)
        steady, none = 0 * sensed.velocities[first], np.zeros((1, 0, len(HINGES)))
        feet, state = (
            (copies.soles()[first], np.zeros((1, 2))),
            (copies.states[first], sensed[first]),
        )
        return Beam(frame, Tries(*state, still, still, steady, *feet, np.zeros(1), first, none))

    def branch(self, beam: Beam, exploration: float = 1.0) -> None:
        """Each survivor goes on as the policy would, and with `exploration` times the noise."""
        count, survivors = len(self.copies), len(beam.tries.scores)
        parents = np.arange(count) % survivors
        tries = beam.tries[parents]
        fresh = self._random.standard_normal(tries.noise.shape, np.float32) * exploration
        fresh *= self._random.uniform(*_NOISE, (count, 1))
        fresh[:survivors] = 0
        self.copies.states[:], self._before, self._frame = tries.states, tries.noise, beam.frame
        self._exploration, self._faults = exploration, np.zeros(count)
        noise, targets = tries.noise / 2 + fresh, tries.targets[:, :0]
        self._tries = replace(tries, noise=noise, parents=parents, targets=targets)

    def step(self, now: Reference, then: Reference, devices: Floats) -> None:
        """From one row of a reference to the next, on which the true `devices` are there."""
        tries, copies, every = self._tries, self.copies, np.zeros(len(self.copies), int)
        now, self._then, sensed = now[every], then[every], tries.sensed
        aim = overshot(now, sensed)
        seen = observe(aim, sensed, tries.actions)
        actions = act(self._weights.policy, seen, reflexes(aim, sensed))
        share = float(ease((tries.targets.shape[1] + 1) / self.stage))
        actions += self._before + share * (tries.noise - self._before)
        targets, velocities = servo_targets(now, sensed, actions), sensed.velocities.copy()
        copies.advance(targets)
        copies.read(sensed)
        changes, soles = sensed.velocities - velocities, copies.soles()
        both = np.stack([tries.soles, soles])
        gaps = (
            both[..., 2] - self._terrain.height(both, both[..., 2] + 6 * _TOUCH * copies.size)
        ) / copies.size
        moves = length((soles - tries.soles)[..., :2]) / copies.size
        touching = gaps.max(0) < _TOUCH
        slid = np.where(touching, moves, np.inf).min(2)
        down, slid = np.isfinite(slid), np.nan_to_num(slid, posinf=0)
        # Under shaking arms, a foot swivels about one corner and then another, and so walks off.
        swivel = (moves * touching).sum(2) / touching.sum(2).clip(1) - slid
        slid += _SWIVEL * swivel * (np.abs(now.speeds[0, ARMS]).mean() > _SHAKING)
        skids = down * (tries.skids * (1 - 1 / (_MEMORY * RATE)) + slid)
        sunk = np.maximum(-gaps[1].min(2) - _TOUCH, 0)
        self._faults += (
            slid * (1 + np.maximum(skids / _SKID, (skids / _SKID) ** 4)) + 2 * sunk
        ).sum(1)
        misses = length(devices - sensed.points[:, DEVICES])
        self._astray = misses[:, 0]
        scores = tries.scores + imitation(self._then, sensed) - misses @ _ASTRAY
        scores -= _JERK * length(changes - tries.changes).mean(1)
        past = np.hstack([tries.targets, targets[:, None]])
        judged = changes, soles, skids, scores, tries.parents, past
        self._tries = Tries(copies.states, sensed, actions, tries.noise, *judged)

    def select(self, caution: float = 1.0) -> Beam | None:
        """None if every try has fallen. The bolder the search, the less it minds clean steps.

        `caution` scales the critic's say.
        """
        tries, exploration = self._tries, self._exploration
        tries.scores[:] -= _SLIDE * self._faults * min(1.5 / exploration, 1) ** 2
        outlook = evaluate(self._weights.critic, observe(self._then, tries.sensed, tries.actions))[
            :, 0
        ]
        standing = np.flatnonzero(~is_lost(self._then, tries.sensed, 1.5))
        order = np.argsort(-(tries.scores + _FORESIGHT * caution * exploration * outlook)[standing])
        kept = standing[order[: max(int(_SURVIVORS * len(outlook)), 1)]]
        if not len(kept):
            return None
        merit = float((tries.scores + 2 * _FORESIGHT * outlook)[kept[0]])
        stumble = float(np.maximum(self._astray, 4 * self._faults)[kept[0]] / _STUMBLE)
        return Beam(self._frame + tries.targets.shape[1], tries[kept], merit, stumble)

    def fallen(self) -> Beam:
        """The least bad try, when there is none to `select`."""
        best = np.nan_to_num(self._tries.scores, nan=-np.inf).argmax(keepdims=True)
        return Beam(self._frame + self._tries.targets.shape[1], self._tries[best])


def best_targets(beams: list[Beam]) -> list[Floats]:
    """The servos' targets for each of these stages, on the way to the last one's best try."""
    stages, best = [], 0
    for beam in reversed(beams):
        stages.append(beam.tries.targets[best])
        best = beam.tries.parents[best]
    return stages[::-1]
