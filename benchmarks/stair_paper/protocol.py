"""Every method, in every condition, for one subject; and the tables over all subjects."""

from typing import NamedTuple

import numpy as np
from methods import Output, linear_gain, live, offline, remapper_for
from metrics import contact_figures, follower_figures, timing_figures, touchdowns
from walks import FLIGHTS, Subject

from surefoot.core.arrays import Floats

RATES = (40, 50, 60, 90)
OURS, UNSTABILISED, LINEAR, OFFLINE = "Ours", "No stabilisation", "Linear Gain", "Offline bake"
_RESAMPLES = 10_000
_BY_CONDITION = (
    "Cumulative ascent error (cm)",
    "Greatest penetration (mm)",
    "Contact timing error (ms)",
    "Update, 99th percentile (ms)",
)


class Run(NamedTuple):
    subject: str
    method: str
    flight: str
    rate: int
    noisy: bool
    figures: dict[str, float]


def runs_of(subject: Subject, seed: int) -> list[Run]:
    soles, stances, runs = subject.walk.soles, subject.contacts(), []
    noise = np.random.default_rng(seed)
    for flight in FLIGHTS:
        ours, bare = remapper_for(subject, flight), remapper_for(subject, flight, stabilise=0.0)
        for rate in RATES:
            clean = subject.trackers(rate)
            raw, unfiltered = Output.of(clean), live(bare, clean)
            plain = linear_gain(subject, flight, clean, stances[1], stabilise=0.0)
            for noisy, trackers in ((False, clean), (True, subject.trackers(rate, noise))):
                for method, output, intended in (
                    (OURS, live(ours, trackers), unfiltered),
                    (UNSTABILISED, live(bare, trackers) if noisy else unfiltered, unfiltered),
                    (LINEAR, linear_gain(subject, flight, trackers, stances[1]), plain),
                ):
                    landed = touchdowns(output, soles, flight)
                    figures = contact_figures(output, soles, flight, stances)
                    figures |= timing_figures(output, landed, intended, stances)
                    if method == UNSTABILISED:  # It is what the others are compared with.
                        del figures["Phase lag (ms)"], figures["Amplitude error (%)"]
                    figures |= follower_figures(output, soles, raw, flight, stances)
                    figures["Update, 99th percentile (ms)"] = 1e3 * np.quantile(
                        output.updates, 0.99
                    )
                    runs.append(Run(subject.name, method, flight.name, rate, noisy, figures))
        baked = offline(subject, flight, 50)
        figures = contact_figures(baked, soles, flight, touchdowns(baked, soles, flight))
        runs.append(Run(subject.name, OFFLINE, flight.name, 50, False, figures))
    return runs


def tables(runs: list[Run]) -> str:
    """Markdown: the methods side by side at 50 Hz, then ours in each condition."""
    columns = [(m, noisy) for noisy in (False, True) for m in (OURS, UNSTABILISED, LINEAR)]
    columns.insert(3, (OFFLINE, False))
    compared = [["At 50 Hz", *(method + ", noisy" * noisy for method, noisy in columns)]]
    for name in runs[0].figures:
        groups = (_where(runs, method=m, noisy=noisy, rate=50) for m, noisy in columns)
        compared.append([name, *(_interval(_by_subject(group, name)) for group in groups)])

    conditions = [["Ours, noisy", *_BY_CONDITION, "Foot jitter over unstabilised"]]
    for flight in FLIGHTS:
        for rate in RATES:
            ours, bare = (
                _where(runs, method=method, flight=flight.name, rate=rate, noisy=True)
                for method in (OURS, UNSTABILISED)
            )
            ratio = _by_subject(ours, "Jitter, feet (mm)") / _by_subject(bare, "Jitter, feet (mm)")
            cells = [*(_by_subject(ours, name) for name in _BY_CONDITION), ratio]
            conditions.append([f"{flight.name}, {rate} Hz", *map(_interval, cells)])
    ours = _where(runs, method=OURS)
    worst = [["Worst single run of ours", "Value"]]
    worst += [[name, f"{max(run.figures[name] for run in ours):.2f}"] for name in _BY_CONDITION]
    return "\n\n".join(map(_markdown, (compared, conditions, worst)))


def _where(runs: list[Run], **wanted: object) -> list[Run]:
    return [run for run in runs if all(getattr(run, k) == v for k, v in wanted.items())]


def _by_subject(runs: list[Run], name: str) -> Floats:
    subjects = sorted({run.subject for run in runs})
    own = (_where(runs, subject=subject) for subject in subjects)
    return np.array([np.mean([run.figures.get(name, np.nan) for run in each]) for each in own])


def _interval(values: Floats) -> str:
    """The mean, and its 95% interval by resampling subjects."""
    if np.isnan(values).any():
        return ""
    means = np.random.default_rng(0).choice(values, (_RESAMPLES, len(values))).mean(1)
    digits = 0 if abs(values.mean()) >= 10 else 2
    low, high = np.quantile(means, [0.025, 0.975])
    return f"{values.mean():.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"


def _markdown(rows: list[list[str]]) -> str:
    rows = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    return "\n".join("| " + " | ".join(row) + " |" for row in rows)
