"""Heights over time, and what the toe-heel weights do."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from methods import anchors_for, linear_gain, live, remapper_for
from protocol import LINEAR, OURS, UNSTABILISED
from walks import FLIGHTS, Subject

_RATE, _SHOWN, _DPI = 50, np.arange(200, 340), 70


def plot_heights(subject: Subject, file: Path) -> None:
    figure = Figure((13, 7.5), layout="constrained")
    figure.suptitle(f"Walk {subject.name} at {_RATE} Hz, with noise")
    trackers = subject.trackers(_RATE, np.random.default_rng(0))
    times = np.arange(len(trackers))[_SHOWN] / _RATE
    for flight, column in zip(FLIGHTS, figure.subplots(3, 4, sharex=True).T, strict=True):
        outputs = {
            LINEAR: linear_gain(subject, flight, trackers, subject.contacts()[1]),
            UNSTABILISED: live(remapper_for(subject, flight, stabilise=0.0), trackers),
            OURS: live(remapper_for(subject, flight), trackers),
        }
        for (name, output), colour in zip(outputs.items(), ("0.7", "C1", "C0"), strict=True):
            ankle = output.feet[0].ankle[_SHOWN, 2]
            # Each method starts on a tread of its own choice.
            higher = np.median(ankle - outputs[OURS].feet[0].ankle[_SHOWN, 2])
            start = flight.rise * np.rint(higher / flight.rise)
            tracks = ankle, output.waist[_SHOWN], output.head[_SHOWN]
            for axes, track in zip(column, tracks, strict=True):
                axes.plot(times, track - start, colour, label=name, linewidth=1.2)
        column[0].set_title(flight.name)
        column[-1].set_xlabel("Time (s)")
    for axes, part in zip(figure.axes[::4], ("Left ankle", "Waist", "Head"), strict=True):
        axes.set_ylabel(f"{part} (m)")
    figure.axes[0].legend()
    figure.savefig(file, dpi=_DPI)


def plot_weights(subject: Subject, file: Path) -> None:
    figure, flight, trackers = (
        Figure((13, 5.5), layout="constrained"),
        FLIGHTS[1],
        subject.trackers(_RATE),
    )
    figure.suptitle(f"Walk {subject.name} at {flight.name}")
    times = np.arange(len(trackers))[_SHOWN] / _RATE
    sweeps = (
        {f"Toe weights times {toe:g}": anchors_for(flight, toe=toe) for toe in (0, 0.5, 1, 2)},
        {f"Heel weights all {heel:g}": anchors_for(flight, heel=heel) for heel in (0, 0.3, 0.6, 1)},
    )
    for sweep, (above, below) in zip(sweeps, figure.subplots(2, 2, sharex=True).T, strict=True):
        for label, anchors in sweep.items():
            foot = live(remapper_for(subject, flight, anchors=anchors), trackers).feet[0][_SHOWN]
            above.plot(times, np.degrees(np.arcsin(foot.rotation[:, 2, 1])), label=label)
            below.plot(times, foot.ankle[:, 2])
        above.set_ylabel("Pitch, toes up (degrees)")
        below.set(xlabel="Time (s)", ylabel="Left ankle (m)")
        below.legend(*above.get_legend_handles_labels())
    figure.savefig(file, dpi=_DPI)
