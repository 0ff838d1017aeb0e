"""What the live tracker costs: processor time for each frame, and memory as the take goes on.

    uv run python benchmarks/tracking_live.py CAPTURE [--minutes 1]

The capture is played forward and backward for as long as it takes.
"""

from argparse import ArgumentParser
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from time import thread_time

import numpy as np

from surefoot.cli import leave
from surefoot.cli.train import read_capture
from surefoot.core.simulation.policy.live import LiveTracker, Sample
from surefoot.core.sources.headset.build import RATE
from surefoot.core.sources.headset.keypoints import HANDS, HEAD
from surefoot.training.scenery import terrain_of
from surefoot.training.takes import furnish, take_of


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("capture", type=Path)
    parser.add_argument("--minutes", type=float, default=1.0)
    arguments = parser.parse_args()
    take = furnish(take_of(read_capture(arguments.capture)), np.random.default_rng(0))
    body, count = take.keypoints, round(arguments.minutes * 60 * RATE)
    rows = np.pad(np.arange(len(body)), (0, count), "reflect")[:count]
    for delay in (1.0, 0.1):
        tracker = LiveTracker(take.character, terrain_of(take.boxes), delay)
        costs = np.ones(count)  # Filled now, or it would count as the tracker's growth.
        for frame, row in enumerate(rows):
            at, began = body.points[row], thread_time()
            tracker.update(Sample(frame / RATE, at[HEAD], body.frames[row, HEAD], at[HANDS]))
            costs[frame] = 1000 * (thread_time() - began)
            if frame == count // 4:
                early = getrusage(RUSAGE_SELF).ru_maxrss
        grown = getrusage(RUSAGE_SELF).ru_maxrss - early
        median, slow = np.quantile(costs, [0.5, 0.99])
        print(
            f"Delay {delay} s: median {median:.1f} ms, 99th percentile {slow:.1f} ms; peak memory "
            f"grew by {grown} KiB after the first quarter"
        )


if __name__ == "__main__":
    main()
    leave(0)
