"""Supervised training of the estimator."""

from collections.abc import Generator, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.arrays import Floats, Indices
from ..core.tracking.estimator import DILATIONS, OUTPUTS, View, encode, features
from ..core.tracking.sketch import FEET, HANDS, HEAD, PELVIS, POINTS, RATE
from .furniture import cluttered
from .scenery import terrain_of
from .takes import Take, furnish
from .variations import mirrored, redirected, reproportioned, restless, retimed

_WIDTH = 128
_CROP, _BATCH = 96, 16
_HEADSET_ONLY = 0.25  # Share of the examples.
_DROPOUT = 0.1


class Estimator(nn.Module):
    """The twin of `core.tracking.estimator.convolve`, for batches of padded crops."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, _WIDTH)
        self.blocks = nn.ModuleList(nn.Linear(3 * _WIDTH, _WIDTH) for _ in DILATIONS)
        self.last = nn.Linear(_WIDTH, OUTPUTS)

    def forward(self, inputs: Tensor, valid: Tensor) -> Tensor:
        hidden, count = self.first(inputs), inputs.shape[1]
        for block, reach in zip(self.blocks, DILATIONS, strict=True):
            # Whole channels are dropped: neighbouring frames would stand in for a single one.
            kept = functional.dropout(torch.ones_like(hidden[:, :1]), _DROPOUT, self.training)
            padded = functional.pad(hidden.relu() * (kept * valid), (0, 0, reach, reach))
            taps = [padded[:, start : start + count] for start in (0, reach, 2 * reach)]
            hidden = hidden + block(torch.cat(taps, -1))
        return self.last(hidden)


def example(take: Take, random: np.random.Generator) -> Floats:
    """A fresh variation of a take: for each frame, input, target and the view's pose."""
    take = take if take.boxes else redirected(furnish(take, random), random)
    take = cluttered(retimed(take, np.exp(random.uniform(-0.22, 0.22))), random, 3)
    take = mirrored(take) if random.random() < 0.5 else take
    sketch = restless(reproportioned(take.sketch, random), random)
    sensors = sketch.sensors(hands=random.random() > _HEADSET_ONLY)
    view = View.of(sensors, sketch.build)
    inputs = features(sensors, sketch.build, terrain_of(take.boxes), view)
    pose = [view.origin, view.axes.reshape(-1, 9)]
    return np.hstack([inputs, encode(sketch, view), *pose], dtype=np.float32)


def train_estimator(
    takes: Sequence[Take], steps: int, device: str, seed: int = 0
) -> Generator[str, None, dict[str, Floats]]:
    """Yields lines of progress, and returns the weights."""
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    examples = [example(take, random) for take in takes]
    # By the root of its length, or a few long takes would crowd out the many short walks.
    chances = np.sqrt([len(take.sketch) for take in takes])
    chances /= chances.sum()
    inputs = examples[0].shape[1] - OUTPUTS - 12
    network = Estimator(inputs).to(device)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, steps + 1, pct_start=0.1)
    average = 0.0
    for step in range(1, steps + 1):
        picks = random.choice(len(takes), _BATCH, p=chances)
        examples[picks[0]] = example(takes[picks[0]], random)
        crops, valid = (torch.from_numpy(a).to(device) for a in _crops(examples, picks, random))
        loss = _loss(network(crops[..., :inputs], valid), crops[..., inputs:], valid)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        average += (loss.item() - average) / min(step, 100)
        if step % 250 == 0 or step == steps:
            yield f"Estimator: step {step} of {steps}, loss {average:.3f}"
    return {name: value.cpu().numpy() for name, value in network.state_dict().items()}


def _crops(
    examples: list[Floats], picks: Indices, random: np.random.Generator
) -> tuple[Floats, Floats]:
    crops = np.zeros((len(picks), _CROP, examples[0].shape[1]), np.float32)
    valid = np.zeros((len(picks), _CROP, 1), np.float32)
    for row, pick in enumerate(picks):
        first = random.integers(max(len(examples[pick]) - _CROP, 0) + 1)
        piece = examples[pick][first : first + _CROP]
        crops[row, : len(piece)], valid[row, : len(piece)] = piece, 1
    return crops, valid


def _loss(guess: Tensor, target: Tensor, valid: Tensor) -> Tensor:
    """Absolute errors, since squared ones would blur two possible steps into a glide."""
    truth, axes = target[..., :OUTPUTS], target[..., -9:].unflatten(-1, (3, 3))
    error = (guess - truth) * valid
    points = error[..., : 3 * POINTS].unflatten(-1, (POINTS, 3))
    weights = torch.ones(POINTS, 1, device=guess.device)
    weights[PELVIS], weights[HEAD], weights[FEET], weights[HANDS] = 4, 0, 4, 0.5
    feet = points[:, :, FEET] @ axes.transpose(-1, -2)
    slip = feet.diff(dim=1) * RATE * valid[:, 1:, None]
    support = functional.binary_cross_entropy_with_logits(guess[..., -3:], truth[..., -3:], valid)
    frames = error[..., 3 * POINTS : -3].abs().mean()
    return 8 * (points.abs() * weights).mean() + 0.8 * slip.abs().mean() + 2 * frames + support
