"""A run's state on disk, as plain arrays."""

import os
from collections.abc import Mapping
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import torch

from ..core.arrays import Floats
from ..core.errors import SurefootError
from .ppo import Learner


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


def save_learner(file: Path, learner: Learner, samples: int) -> None:
    arrays = {name: value.cpu().numpy() for name, value in learner.state_dict().items()}
    for number, moments in learner.optimiser.state_dict()["state"].items():
        arrays |= {f"adam/{number}/{name}": value.cpu().numpy() for name, value in moments.items()}
    rate = learner.optimiser.param_groups[0]["lr"]
    save_arrays(file, arrays | {"samples": np.array(samples), "rate": np.array(rate)})


def load_learner(file: Path, learner: Learner) -> int:
    """Restore the networks and their optimiser. Returns the samples that they have seen."""
    arrays = {name: torch.from_numpy(value) for name, value in load_arrays(file).items()}
    learner.load_state_dict({name: arrays[name] for name in learner.state_dict()})
    optimiser = learner.optimiser.state_dict()
    for key, value in arrays.items():
        if key.startswith("adam/"):
            _, number, name = key.split("/")
            optimiser["state"].setdefault(int(number), {})[name] = value
    optimiser["param_groups"][0]["lr"] = float(arrays["rate"])
    learner.optimiser.load_state_dict(optimiser)
    return int(arrays["samples"])
