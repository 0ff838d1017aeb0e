"""A run's state on disk, as plain arrays."""

import os
from collections.abc import Mapping
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch
from torch import nn
from torch.optim import Optimizer

from ..core.arrays import Floats
from ..core.errors import SurefootError


def save_arrays(file: Path, arrays: Mapping[str, Floats]) -> None:
    """Whole or not at all, so that a run may be stopped at any moment."""
    draft = file.with_suffix(".part.npz")
    np.savez(draft, **arrays)
    os.replace(draft, file)


def load_arrays(file: Path) -> dict[str, Floats]:
    try:
        with np.load(file) as archive:
            return dict(archive)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise SurefootError(f'The checkpoint "{file}" cannot be read. Delete it.') from error


def save_state(file: Path, network: nn.Module, optimiser: Optimizer, done: int) -> None:
    """`done` counts the samples or steps that the network has been trained for."""
    arrays = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    for number, moments in optimiser.state_dict()["state"].items():
        arrays |= {f"adam/{number}/{name}": value.cpu().numpy() for name, value in moments.items()}
    rate = optimiser.param_groups[0]["lr"]
    save_arrays(file, arrays | {"samples": np.array(done), "rate": np.array(rate)})


def load_state(file: Path, network: nn.Module, optimiser: Optimizer) -> int:
    """Restore what `save_state` saved, on any device. Returns `done`: 0 if there is no file."""
    if not file.exists():
        return 0
    arrays = {name: torch.from_numpy(value) for name, value in load_arrays(file).items()}
    network.load_state_dict({name: arrays[name] for name in network.state_dict()})
    state = optimiser.state_dict()
    for key, value in arrays.items():
        if key.startswith("adam/"):
            _, number, name = key.split("/")
            state["state"].setdefault(int(number), {})[name] = value
    state["param_groups"][0]["lr"] = float(arrays["rate"])
    optimiser.load_state_dict(state)
    return int(arrays["samples"])
