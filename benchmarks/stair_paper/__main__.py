"""The stair paper's evaluation: `uv run python benchmarks/stair_paper CAPTURES`."""

import json
from argparse import ArgumentParser
from pathlib import Path

from plots import plot_heights, plot_weights
from protocol import runs_of, tables
from speed import hour, playback
from walks import choose_subjects


def main() -> None:
    parser = ArgumentParser(description="Repeat the stair paper's evaluation of the live remapper.")
    parser.add_argument("captures", type=Path, help="a folder of flat walks, as SUBJECT_TRIAL.bvh")
    parser.add_argument("--out", type=Path, default=Path("build/stair-paper"), help="for results")
    parser.add_argument("--walks", type=int, default=12, help="how many subjects to use")
    arguments = parser.parse_args()
    if arguments.walks < 1:
        parser.error("--walks must be 1 or more")

    subjects = choose_subjects(arguments.captures, arguments.walks)
    runs = [run for seed, subject in enumerate(subjects) for run in runs_of(subject, seed)]
    typical = subjects[len(subjects) // 2]
    walks = "Walks: " + ", ".join(f"{each.name} ({each.speed:.2f} m/s)" for each in subjects)
    report = "\n\n".join([walks, tables(runs), hour(typical), playback()])

    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "runs.json").write_text(json.dumps([run._asdict() for run in runs]))
    (arguments.out / "tables.md").write_text(report + "\n", encoding="utf-8")
    plot_heights(typical, arguments.out / "live-heights.png")
    plot_weights(typical, arguments.out / "live-weights.png")
    print(report)


if __name__ == "__main__":
    main()
