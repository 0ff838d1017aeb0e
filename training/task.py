"""The tracking task: episodes that start anywhere in a lesson, and end when the body is lost."""

from collections.abc import Sequence

import mujoco
import numpy as np

from ..core.arrays import Floats, Indices, Mask
from ..core.motion.rotations import length
from ..core.simulation.policy import control
from ..core.simulation.policy.batch import SUBSTEPS, Copies, Sensed
from ..core.simulation.policy.layout import DRIVEN
from ..core.simulation.policy.reference import Reference
from ..core.simulation.policy.reward import device_errors, imitation, is_lost
from ..core.sources.headset.build import RATE
from .lessons import Lesson

_STAGES, _COPIES = 32, 8  # Lessons in play at a time, and episodes in each.
EPISODES = _STAGES * _COPIES
_SUBSTEPS = 2  # Half as many as in tracking: the policy hardly notices, and learns sooner.
_TOUCH = 0.02  # Body weights.
_STAGE_LIFE = 96  # Frames before a stage moves on to another lesson.
_IMITATION, _SMALL, _SMOOTH = 0.84, 0.02, 0.06


class TrackingTask:
    """Each episode has a row of `state`, and is at one of the `rows` of `reference`."""

    contact_weight = 0.08

    def __init__(self, lessons: Sequence[Lesson], seed: int) -> None:
        self._lessons = [lesson for lesson in lessons if len(lesson.starts)]
        self.reference = Reference.join([lesson.reference for lesson in self._lessons])
        self._contacts = np.vstack([lesson.contacts for lesson in self._lessons])
        self._firsts = np.cumsum([0, *(len(lesson.qpos) for lesson in self._lessons)])
        # By the root of its length, or a few long takes would crowd out the many short walks.
        weights = np.sqrt([len(lesson.starts) for lesson in self._lessons])
        self._chances = weights / weights.sum()
        self._models: dict[int, mujoco.MjModel] = {}
        self._random, self._steps = np.random.default_rng(seed), 0

        self.state, self.rows = Sensed.blank(EPISODES), np.zeros(EPISODES, int)
        self._actions = np.zeros((EPISODES, len(DRIVEN)), np.float32)
        self._views = [self.state[self._span(stage)] for stage in range(_STAGES)]
        self._stages: dict[int, tuple[int, Copies]] = {}
        for stage in range(_STAGES):
            self._open(stage)
        self._tally, self._now = np.zeros(4), self.reference[self.rows]

    def observe(self) -> Floats:
        return control.observe(self._now, self.state, self._actions)

    def reflexes(self) -> Floats:
        return control.reflexes(self._now, self.state)

    def step(self, actions: Floats) -> tuple[Floats, Mask, Mask]:
        """Rewards from 0 to 1, which episodes failed, and which were only cut short."""
        state = self.state
        targets = control.servo_targets(self._now, state, actions)
        for stage, (_, simulation) in self._stages.items():
            simulation.advance(targets[self._span(stage)])
            simulation.read(self._views[stage])
        self.rows += 1
        self._now = reference = self.reference[self.rows]
        rewards, failed = self._rewards(actions), is_lost(reference, state)
        cut = ~failed & np.isin(self.rows + 1, self._firsts)
        errors = device_errors(reference, state).clip(max=1).mean(0)
        self._tally += [1, failed.mean(), errors[0], errors[1:].mean()]

        self._actions[:], self._steps = actions, self._steps + 1
        for stage, ended in enumerate((failed | cut).reshape(_STAGES, _COPIES)):
            if (self._steps + stage * _STAGE_LIFE // _STAGES) % _STAGE_LIFE == 0:
                self._open(stage)
                cut[self._span(stage)] = ~failed[self._span(stage)]
            elif ended.any():
                self._begin(stage, np.flatnonzero(ended))
        self._now = self.reference[self.rows]
        return rewards * ~failed, failed, cut

    def tally(self) -> Floats:
        """Falls a minute, and the head's and hands' errors, since they were last asked for."""
        steps, *sums = self._tally
        self._tally = np.zeros(4)
        return np.multiply(sums, [60 * RATE, 1, 1]) / steps

    def _rewards(self, actions: Floats) -> Floats:
        touching = length(self.state.forces) > _TOUCH
        wrong = (touching != self._contacts[self.rows]).sum(1)
        return np.nan_to_num(
            _IMITATION * imitation(self._now, self.state)
            + self.contact_weight * np.exp(-np.sqrt(wrong))
            + _SMALL * np.exp(-np.square(actions).mean(1))
            + _SMOOTH * np.exp(-2 * np.square(actions - self._actions).mean(1))
        )

    @staticmethod
    def _span(stage: int) -> slice:
        return slice(stage * _COPIES, (stage + 1) * _COPIES)

    def _open(self, stage: int) -> None:
        number = int(self._random.choice(len(self._lessons), p=self._chances))
        lesson = self._lessons[number]
        if number not in self._models:
            self._models[number] = mujoco.MjModel.from_xml_string(lesson.xml)
            self._models[number].opt.timestep *= SUBSTEPS / _SUBSTEPS
        self._stages[stage] = number, Copies(lesson.body, self._models[number], _COPIES)
        view = self._views[stage]
        view.angles[:] = view.speeds[:] = view.sag[:] = 0  # The last body may have had toes.
        self._begin(stage, np.arange(_COPIES))

    def _begin(self, stage: int, copies: Indices) -> None:
        number, simulation = self._stages[stage]
        lesson, episodes = self._lessons[number], stage * _COPIES + copies
        frames = self._random.choice(lesson.starts, len(copies))
        simulation.place(copies, lesson.qpos[frames], lesson.qvel[frames])
        simulation.read(self._views[stage])
        self.rows[episodes], self._actions[episodes] = self._firsts[number] + frames, 0
