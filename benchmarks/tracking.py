"""Track held-out subjects through furnished scenes, offline and with delays.

    uv run python benchmarks/tracking.py CAPTURES --subjects NAME... [--delay 1 0.1]

The subjects' plain walks are baked through each scene, and the bake's head and wrists are
tracked for 30 s. Their own captures are tracked too, among the props that they imply,
and joined to last 30 s.
A run fails if the body is lost, or if the mean distance from the sensors ever passes 0.8 m.
"""

from time import process_time
from typing import NamedTuple

import numpy as np
from tracking_scenes import joined, new_parser, read_captures, trials

from surefoot import SurefootError
from surefoot.cli import leave
from surefoot.cli.train import find_captures, select
from surefoot.computing import follow
from surefoot.core.simulation.policy.network import Weights
from surefoot.core.sources.headset.build import RATE
from surefoot.track_options import TrackOptions
from surefoot.training.scenery import terrain_of
from surefoot.training.takes import Demonstration

FAILURE = 0.8  # m


class Figures(NamedTuple):
    head_cm: float
    hands_cm: float
    worst_slide_mm: float
    chair_degrees: float
    times_real_time: float


def run(take: Demonstration, weights: Weights, tries: int, delay: float | None) -> Figures | None:
    """None for a failure."""
    began, terrain, sensors = process_time(), terrain_of(take.boxes), take.keypoints.sensors()
    try:
        tracked, report = follow(
            take.character, sensors, terrain, weights, tries, take.chairs, 0, delay, None
        )
    except SurefootError:
        return None
    errors, seconds = tracked.errors, process_time() - began
    if tracked.falls or errors.mean(1).max() > FAILURE:
        return None
    cosines = [(np.einsum("fii->f", motion).min() - 2) / 2 for motion in tracked.chairs]
    return Figures(
        100 * errors[:, 0].mean(),
        100 * errors[:, 1:].mean(),
        1000 * report.slide,
        np.degrees(np.arccos(min([1, *cosines]))),
        len(errors) / RATE / seconds,
    )


def describe(runs: list[Figures | None]) -> str:
    """Means over the runs that succeeded."""
    kept = [figures for figures in runs if figures]
    means = zip(Figures._fields, np.mean(kept, 0) if kept else (), strict=False)
    return f"{len(kept)} of {len(runs)}" + "".join(f" {name}={mean:.1f}" for name, mean in means)


def main() -> None:
    parser = new_parser(__doc__, runs=10)
    parser.add_argument("--delay", type=float, nargs="*", default=[], help="Also with these")
    parser.add_argument("--joined", type=int, default=9, help="Runs of joined captures")
    arguments = parser.parse_args()
    captures = read_captures(select(find_captures(arguments.captures), arguments.subjects))
    weights = Weights.load(arguments.weights)
    long = "joined captures", joined(captures, arguments.joined)
    for scene, takes in (*trials(captures, arguments.runs), long):
        for delay in (None, *arguments.delay) if takes else ():
            seconds = np.mean([len(take.keypoints) / RATE for take in takes])
            figures = describe([run(take, weights, TrackOptions.tries, delay) for take in takes])
            print(f"{scene} ({seconds:.0f} s), delay {delay}: {figures}", flush=True)


if __name__ == "__main__":
    main()
    leave(0)
