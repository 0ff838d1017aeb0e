"""How training scales: the policy's samples a second on more cores, beside those on one.

    uv run python benchmarks/training.py CAPTURES.npz [--cores 2 4 16]

Run it on an idle machine. The counts of cores take turns, so that a slow spell slows them all.
"""

from argparse import ArgumentParser
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter

import numpy as np
import torch

from surefoot.core.simulation.policy.network import Weights
from surefoot.training.captures import unpack
from surefoot.training.ppo import Learner
from surefoot.training.rollouts import Simulators
from surefoot.training.run import iterate, takes_of
from surefoot.training.workers import usable_cores

CAPTURES, BAKES, ROUNDS = 30, 15, 15


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("captures", type=Path, help="From: surefoot train FOLDER -o FILE.npz")
    parser.add_argument("--cores", type=int, nargs="+", default=[usable_cores()])
    arguments = parser.parse_args()
    captures = unpack(arguments.captures)
    takes = takes_of(captures[:: len(captures) // CAPTURES or 1], BAKES, np.random.default_rng(0))
    gpu = "cuda" if torch.cuda.is_available() else "cpu"
    rates: dict[int, list[float]] = {cores: [] for cores in (1, *arguments.cores)}
    with ExitStack() as stack:
        runs = {
            cores: (
                stack.enter_context(Simulators(cores, takes, Weights.load().estimator, 0)),
                Learner("cpu" if cores == 1 else gpu, cores),
            )
            for cores in rates
        }
        for _ in range(ROUNDS):
            for cores, (simulators, learner) in runs.items():
                began = perf_counter()
                iterate(simulators, learner, 0)
                rates[cores].append(len(simulators.experience.returns) / (perf_counter() - began))
    for cores, own in rates.items():
        rate, gain = np.median(own), np.median(own) / np.median(rates[1])
        print(f"{cores} cores, on {runs[cores][1].device}: {rate:,.0f} a second, {gain:.2f} times")


if __name__ == "__main__":
    main()
