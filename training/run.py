"""A whole training run: takes, the estimator, lessons, then the policy. Each stage can resume."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import numpy as np
import torch

from ..core.arrays import Floats
from ..core.errors import SurefootError
from ..core.tracking.policy import Weights
from .bakes import BAKED, random_bakes
from .checkpoints import load_arrays, load_learner, save_arrays, save_learner
from .curriculum import lessons_of
from .estimator import train_estimator
from .ppo import Learner
from .takes import Capture, Take, is_usable, take_of
from .task import TrackingTask

# At the start and at the end of the run.
_NOISE, _DIVERGENCE = (0.3, 0.14), (0.04, 0.01)
_ITERATIONS_A_CHECKPOINT = 12
_SHORTEST = 30  # Frames


@dataclass(frozen=True)
class Plan:
    """`samples` is the policy's total, with those of the run that is resumed."""

    samples: float
    estimator_steps: int
    bakes: int
    threads: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        least = {"samples": 1, "estimator_steps": 20, "bakes": 0, "threads": 1, "seed": 0}
        for name, value in vars(self).items():
            if value is not None and not least[name] <= value < np.inf:
                words = name.replace("_", " ").capitalize()
                raise SurefootError(f"{words} is {value:g}, and must be {least[name]} or more.")


def train(captures: Sequence[Capture], folder: Path, plan: Plan) -> Iterator[str]:
    """Yields lines of progress. `captures` are normalised. Keeps `tracking.npz` current."""
    threads = plan.threads or os.cpu_count() or 1
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.set_num_threads(threads)
    random = np.random.default_rng(plan.seed)
    takes = takes_of(captures, plan.bakes, random)
    baked = sum(take.name.endswith(BAKED) for take in takes)
    minutes = sum(len(take.sketch) / take.sketch.build.rate for take in takes) / 60
    yield f"{len(takes) - baked} captures and {baked} bakes: {minutes:.1f} minutes"

    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "estimator.npz"
    if not file.exists():
        save_arrays(
            file, (yield from train_estimator(takes, plan.estimator_steps, device, plan.seed))
        )
    estimator = load_arrays(file)
    yield f"Preparing lessons for the policy, which learns on {device} with {threads} threads"
    lessons = [lesson for take in takes for lesson in lessons_of(take, estimator, random)]
    torch.manual_seed(plan.seed)
    task = TrackingTask(lessons, threads, plan.seed)
    yield from _train_policy(task, Learner(task, device), estimator, folder, plan.samples)


def takes_of(captures: Sequence[Capture], bakes: int, random: np.random.Generator) -> list[Take]:
    usable = [each for each in captures if is_usable(each) and len(each.clip) >= _SHORTEST]
    if not usable:
        raise SurefootError(
            "No capture lasts a second and has a head, two arms and an upright rest pose. Add some."
        )
    return [*map(take_of, usable), *random_bakes(usable, bakes, random)]


def iterate(learner: Learner, share: float) -> tuple[int, float]:
    """One iteration, `share` of the way through a run."""
    noise, divergence = (float(np.interp(share, [0, 1], ends)) for ends in (_NOISE, _DIVERGENCE))
    return learner.iterate(noise, divergence)


def _train_policy(
    task: TrackingTask, learner: Learner, estimator: dict[str, Floats], folder: Path, total: float
) -> Iterator[str]:
    checkpoint, result = folder / "policy.npz", folder / "tracking.npz"
    samples = load_learner(checkpoint, learner) if checkpoint.exists() else 0
    if samples:
        yield f"Resuming from {samples:,} samples"
    began, resumed = monotonic(), samples
    while samples < total:
        rewards: list[float] = []
        while samples < total and len(rewards) < _ITERATIONS_A_CHECKPOINT:
            count, reward = iterate(learner, samples / total)
            samples += count
            rewards.append(reward)
        save_learner(checkpoint, learner, samples)
        weights = Weights(estimator, learner.actor.export(), learner.critic.export())
        save_arrays(result, weights.arrays())
        left = max(total - samples, 0) * (monotonic() - began) / (samples - resumed) / 60
        yield (
            f"Policy: {samples:,} of {total:,.0f} samples, reward {np.mean(rewards):.3f}, "
            f"{task.summary()}; {left:.0f} min left"
        )
    yield f"Wrote {result}"
