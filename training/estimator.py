"""Supervised training of the estimator, and of the forecaster, which sets out from it."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..core.arrays import Floats
from ..core.sources.headset.build import RATE
from ..core.sources.headset.estimator import DILATIONS, OUTPUTS
from ..core.sources.headset.keypoints import FEET, HANDS, HEAD, PELVIS, POINTS
from .checkpoints import load_state, save_state
from .examples import Examples, Forecasts
from .gradients import Gradients
from .takes import Demonstration
from .workers import Workers

_WIDTH = 128  # Channels of a new network. Hours of captures can fill a wider one.
_BATCH = 16  # Crops
_FORECASTS = 128  # Crops. More, since each has only a few frames to foresee.
_MAKERS = 4  # Processes that make them, to keep a GPU fed. One is enough for a CPU.
_DROPOUT = 0.1
_WARMING = 0.1  # The share of the steps over which the learning rate rises to its peak.
_STEPS_A_CHECKPOINT = 250


class Estimator(nn.Module):
    """The twin of `core.sources.headset.estimator.convolve`, for batches of padded crops."""

    def __init__(self, inputs: int, width: int = _WIDTH) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(nn.Linear(3 * width, width) for _ in DILATIONS)
        self.last = nn.Linear(width, OUTPUTS)

    def forward(self, inputs: Tensor, valid: Tensor) -> Tensor:
        hidden, count = self.first(inputs), inputs.shape[1]
        for block, reach in zip(self.blocks, DILATIONS, strict=True):
            # Whole channels are dropped: neighbouring frames would stand in for a single one.
            kept = functional.dropout(torch.ones_like(hidden[:, :1]), _DROPOUT, self.training)
            padded = functional.pad(hidden.relu() * (kept * valid), (0, 0, reach, reach))
            taps = [padded[:, start : start + count] for start in (0, reach, 2 * reach)]
            hidden = hidden + block(torch.cat(taps, -1))
        return self.last(hidden)


def train_estimator(
    name: str,
    takes: Sequence[Demonstration],
    steps: int,
    device: str,
    cores: int,
    seed: int,
    checkpoint: Path,
    start: Mapping[str, Floats],
    peak_rate: float,
) -> Generator[str, None, dict[str, Floats]]:
    """Yields lines of progress, and returns the weights. It resumes from `checkpoint`.

    `name` is "estimator" or "forecaster". It sets out from the weights `start`, if there are any.
    """
    torch.manual_seed(seed)
    kind = Forecasts if (forecasting := name == "forecaster") else Examples
    (sample := kind(0)).prepare(takes[:1], [seed])
    width = len(start["first.bias"]) if start else _WIDTH
    network = Estimator(sample.batch(1)[0].shape[2] - OUTPUTS - 12, width).to(device)
    for key, value in start.items():
        network.state_dict()[key][..., : value.shape[-1]] = torch.from_numpy(value)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    done = load_state(checkpoint, network, optimiser)
    if done:
        yield f"Resuming the {name} from step {done}"
    gradients, losses = Gradients(network, cores), []
    count = cores if forecasting else 1 if device == "cpu" else min(cores, _MAKERS)
    with Workers(count, kind) as makers:
        makers.call("prepare", takes, (seed, done))
        made = _batches(makers, _FORECASTS if forecasting else _BATCH * count)
        batches = (_joined(parts) for parts in made) if forecasting else chain.from_iterable(made)
        for step, batch in zip(range(done + 1, steps + 1), batches, strict=False):
            crops, valid = (torch.from_numpy(part).to(device) for part in batch)
            rows = torch.arange(len(crops), device=device)
            losses.append(gradients.find(partial(_losses, network, crops, valid), rows))
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.param_groups[0].update(_one_cycle(step / (steps + 1), peak_rate))
            optimiser.step()
            if step % _STEPS_A_CHECKPOINT == 0 or step == steps:
                save_state(checkpoint, network, optimiser, step)
                loss = torch.stack(losses).mean()
                yield f"{name.title()}: step {step} of {steps}, loss {loss:.3f}"
                losses = []
    return {name: value.cpu().numpy() for name, value in network.state_dict().items()}


def _batches(makers: Workers, crops: int) -> Iterator[list[tuple[Floats, Floats]]]:
    """The next are made while these are learned from."""
    sizes = [(max(crops // len(makers), 1),)] * len(makers)
    makers.ask("batch", sizes)
    while True:
        ready = makers.answers()
        makers.ask("batch", sizes)
        yield ready


def _joined(parts: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    crops, valid = zip(*parts, strict=True)
    return np.concatenate(crops), np.concatenate(valid)


def _one_cycle(share: float, peak_rate: float) -> dict[str, Any]:
    """Adam's settings, `share` of the way through. Unlike torch's schedule, it can be resumed."""
    height = (1 - np.cos(np.pi * np.interp(share, [0, _WARMING, 1], [0, 1, 0]))) / 2
    return {"lr": float(peak_rate * height), "betas": (float(0.95 - 0.1 * height), 0.999)}


def _losses(network: Estimator, crops: Tensor, valid: Tensor, rows: Tensor) -> list[Tensor]:
    inputs, targets = crops[rows].tensor_split([network.first.in_features], -1)
    return [_loss(network(inputs, valid[rows]), targets, valid[rows])]


def _loss(guess: Tensor, target: Tensor, valid: Tensor) -> Tensor:
    """Absolute errors, since squared ones would blur two possible steps into a glide."""
    truth, axes = target[..., :OUTPUTS], target[..., -9:].unflatten(-1, (3, 3))
    error = (guess - truth) * valid
    points = error[..., : 3 * POINTS].unflatten(-1, (POINTS, 3))
    weights = torch.ones(POINTS, 1, device=guess.device)
    weights[PELVIS], weights[HEAD], weights[FEET], weights[HANDS] = 4, 4, 4, 1
    feet = points[:, :, FEET] @ axes.transpose(-1, -2)
    slip = feet.diff(dim=1) * RATE * valid[:, 1:, None]
    support = functional.binary_cross_entropy_with_logits(guess[..., -3:], truth[..., -3:], valid)
    frames = error[..., 3 * POINTS : -3].abs().mean()
    return 8 * (points.abs() * weights).mean() + 0.8 * slip.abs().mean() + 2 * frames + support
