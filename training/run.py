"""A whole training run: takes, the estimator, lessons, then the policy. Each stage can resume."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import numpy as np
import torch

from ..core.errors import SurefootError
from ..core.simulation.policy.network import Weights
from .bakes import BAKED, random_bakes
from .checkpoints import load_arrays, load_state, save_arrays, save_state
from .estimator import train_estimator
from .ppo import Learner
from .rollouts import Network, Simulators
from .schedules import FRESH, REFINING
from .takes import Capture, Demonstration, is_usable, take_of
from .workers import usable_cores

_ITERATIONS_A_CHECKPOINT = 12
_FORECASTING = 0.4  # Steps of the forecaster for each of the estimator, from which it sets out.
_POLICY = "policy.npz"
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


def train(
    captures: Sequence[Capture], folder: Path, plan: Plan, start: Weights | None = None
) -> Iterator[str]:
    """Yields lines of progress. `captures` are normalised. Keeps `tracking.npz` current.

    It trains the weights `start` further, or else new ones.
    """
    precision = torch.get_float32_matmul_precision()
    torch.set_float32_matmul_precision("medium")  # bfloat16, only where the hardware has it.
    try:
        yield from _train(captures, folder, plan, start)
    finally:
        torch.set_float32_matmul_precision(precision)


def _train(
    captures: Sequence[Capture], folder: Path, plan: Plan, start: Weights | None
) -> Iterator[str]:
    schedule = REFINING if start else FRESH
    threads = plan.threads or usable_cores()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    random = np.random.default_rng(plan.seed)
    takes = takes_of(captures, plan.bakes, random)
    baked = sum(take.name.endswith(BAKED) for take in takes)
    minutes = sum(len(take.keypoints) / take.keypoints.build.rate for take in takes) / 60
    yield f"{len(takes) - baked} captures and {baked} bakes: {minutes:.1f} minutes"

    folder.mkdir(parents=True, exist_ok=True)
    networks: list[Network] = [{}, {}]
    for number, (name, share) in enumerate({"estimator": 1, "forecaster": _FORECASTING}.items()):
        if not (file := folder / f"{name}.npz").exists():
            unfinished, steps = folder / f"{name}-checkpoint.npz", share * plan.estimator_steps
            known = start and getattr(start, name)
            rate = (schedule if known else FRESH).estimator_rate
            given = takes, round(steps), device, threads, plan.seed, unfinished
            trained = yield from train_estimator(name, *given, known or networks[0], rate)
            save_arrays(file, trained)
            unfinished.unlink()
        networks[number] = load_arrays(file)
    yield f"Preparing lessons for the policy, which learns on {device} from {threads} processes"
    torch.manual_seed(plan.seed)
    learner = Learner(device, threads, schedule)
    if start:
        learner.actor.adopt(start.policy)
        learner.critic.adopt(start.critic)
    samples = load_state(folder / _POLICY, learner, learner.optimiser)
    if samples:
        yield f"Resuming from {samples:,} samples"
    # A resumed run draws new lessons, and does not meet the same episodes again.
    lessons = takes, networks[0], plan.seed + samples, networks[1]
    with Simulators(threads, *lessons, schedule.rollouts) as simulators:
        yield from _train_policy(simulators, learner, networks, folder, samples, plan.samples)


def takes_of(
    captures: Sequence[Capture], bakes: int, random: np.random.Generator
) -> list[Demonstration]:
    usable = [each for each in captures if is_usable(each) and len(each.clip) >= _SHORTEST]
    if not usable:
        raise SurefootError(
            "No capture lasts a second and has a head, two arms and an upright rest pose. Add some."
        )
    return [*map(take_of, usable), *random_bakes(usable, bakes, random)]


def iterate(simulators: Simulators, learner: Learner, share: float) -> float:
    """Gather experience and learn from it. Returns its mean reward."""
    noise, divergence = learner.schedule.at(share)
    reward = simulators.gather(learner.actor.export(), learner.critic.export(), noise)
    learner.learn(simulators.experience, noise, divergence)
    return reward


def _train_policy(
    simulators: Simulators,
    learner: Learner,
    networks: list[Network],
    folder: Path,
    samples: int,
    total: float,
) -> Iterator[str]:
    result = folder / "tracking.npz"
    while samples < total:
        began, before, rewards = monotonic(), samples, list[float]()
        while samples < total and len(rewards) < _ITERATIONS_A_CHECKPOINT:
            rewards.append(iterate(simulators, learner, samples / total))
            samples += len(simulators.experience.returns)
        weights = Weights(networks[0], learner.actor.export(), learner.critic.export(), networks[1])
        save_arrays(result, weights.arrays())
        save_state(folder / _POLICY, learner, learner.optimiser, samples)
        rate = (samples - before) / (monotonic() - began)
        falls, head, hands = np.mean(simulators.call("tally"), 0)
        yield (
            f"Policy: {samples:,} of {total:,.0f} samples, reward {np.mean(rewards):.3f}, "
            f"{falls:.1f} falls a minute, head {100 * head:.1f} cm, hands {100 * hands:.1f} cm; "
            f"{rate:,.0f} a second, {max(total - samples, 0) / rate / 60:.0f} min left"
        )
    yield f"Wrote {result}"
