"""Experience for PPO: the policy, run on numpy as it is in tracking, with noise on its actions."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats
from ..core.simulation.policy import control
from ..core.simulation.policy.layout import DRIVEN, LEGS
from ..core.simulation.policy.network import act, evaluate
from .curriculum import lessons_of
from .takes import Demonstration
from .task import EPISODES, TrackingTask
from .workers import SharedArray, Workers

HORIZON = 16  # Frames of each episode between two updates.
_DISCOUNT = 0.96  # A frame. The policy looks ahead for about a second.
_GAE = 0.85

Network = Mapping[str, Floats]


class Experience(NamedTuple):
    """A row for each sample. `means` are the actions without their noise."""

    observations: Floats
    reflexes: Floats
    means: Floats
    actions: Floats
    advantages: Floats
    returns: Floats


def experience_shapes() -> list[tuple[int, ...]]:
    """Of what one task gives in one rollout."""
    rows = [(len(control.observation_mirror().order),), (LEGS.size, control.REFLEXES)]
    return [(HORIZON * EPISODES, *row) for row in (*rows, (len(DRIVEN),), (len(DRIVEN),), (), ())]


def roll_out(
    task: TrackingTask,
    policy: Network,
    critic: Network,
    noise: float,
    random: np.random.Generator,
    into: Experience,
) -> float:
    """Fill `into`, which has the `experience_shapes`. Returns the mean reward."""
    steps = Experience(*(part.reshape(HORIZON, EPISODES, *part.shape[1:]) for part in into))
    rewards, failed, cut = np.zeros((3, HORIZON, EPISODES), np.float32)
    values = np.zeros((HORIZON + 1, EPISODES), np.float32)
    for step in range(HORIZON):
        steps.observations[step], steps.reflexes[step] = task.observe(), task.reflexes()
        values[step] = evaluate(critic, steps.observations[step])[:, 0]
        means = steps.means[step] = act(policy, steps.observations[step], steps.reflexes[step])
        steps.actions[step] = means + noise * random.standard_normal(means.shape, np.float32)
        rewards[step], failed[step], cut[step] = task.step(steps.actions[step])
    values[-1] = evaluate(critic, task.observe())[:, 0]

    # Values are mean rewards to come, so they too lie between 0 and 1.
    following = np.where(cut > 0, values[:-1], values[1:]) * (1 - failed)
    steps.advantages[:] = (1 - _DISCOUNT) * rewards + _DISCOUNT * following - values[:-1]
    going_on = _DISCOUNT * _GAE * (1 - failed) * (1 - cut)
    for step in reversed(range(HORIZON - 1)):
        steps.advantages[step] += going_on[step] * steps.advantages[step + 1]
    steps.returns[:] = steps.advantages + values[:-1]
    return float(rewards.mean())


class Simulators(Workers):
    """A task in each process, on lessons that it makes from its own share of the takes.

    Between them they gather at least so many `rollouts` at a time.
    """

    def __init__(
        self,
        count: int,
        takes: Sequence[Demonstration],
        estimator: Network,
        seed: int,
        forecaster: Network | None = None,
        rollouts: int = 1,
    ) -> None:
        shared = [
            SharedArray(count, ceil(rollouts / count), *shape) for shape in experience_shapes()
        ]
        super().__init__(count, _Simulator, shared)
        self.experience = Experience(
            *(each.values.reshape(-1, *each.values.shape[3:]) for each in shared)
        )
        # Dealt out by length, there and back, so that each gets as much motion as the next.
        order = sorted(range(len(takes)), key=lambda number: len(takes[number].keypoints))
        order = [order[n % len(order)] for n in range(max(len(order), count))]
        hands = [
            order[n :: 2 * count] + order[2 * count - 1 - n :: 2 * count] for n in range(count)
        ]
        self.ask(
            "prepare",
            [({n: takes[n] for n in hand}, estimator, seed, forecaster) for hand in hands],
        )
        self.answers()

    def gather(self, policy: Network, critic: Network, noise: float) -> float:
        """Fill `experience`. Returns the mean reward."""
        return float(np.mean(self.call("gather", policy, critic, noise)))


class _Simulator:
    def __init__(self, number: int, shared: list[SharedArray]) -> None:
        self._number, own = number, (each.values[number] for each in shared)
        self._rollouts = [Experience(*parts) for parts in zip(*own, strict=True)]

    def prepare(
        self,
        takes: dict[int, Demonstration],
        estimator: Network,
        seed: int,
        forecaster: Network | None,
    ) -> None:
        lessons = [
            lesson
            for number, take in takes.items()
            for lesson in lessons_of(
                take, estimator, np.random.default_rng([seed, number]), forecaster
            )
        ]
        self._random = np.random.default_rng(seed).spawn(self._number + 1)[-1]
        self._task = TrackingTask(lessons, int(self._random.integers(2**32)))

    def gather(self, policy: Network, critic: Network, noise: float) -> float:
        given = self._task, policy, critic, noise, self._random
        return float(np.mean([roll_out(*given, into) for into in self._rollouts]))

    def tally(self) -> Floats:
        return self._task.tally()
