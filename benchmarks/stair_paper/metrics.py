"""Figures, measured on the output's own soles against the stairs. figures.md defines each."""

from collections.abc import Sequence

import numpy as np
from methods import Output
from scipy.signal import butter, correlate, filtfilt
from walks import SECONDS, Flight

from surefoot.core.arrays import Floats
from surefoot.core.contacts.contact import Contact
from surefoot.core.kinematics.sole import Sole
from surefoot.core.motion.signals import spells

_CUT_OFF = 10.0  # Hz. Walking has next to nothing above this.
_TOUCH = 0.003  # m
_SHORTEST_STANCE, _MISSED, _EDGE, _WINDOW = 0.15, 0.25, 1.0, 4.0  # s


def jitter(heights: Floats, rate: float) -> float:
    """The root mean square of what a zero-phase low-pass filter takes out."""
    rough = heights - filtfilt(*butter(4, _CUT_OFF, fs=rate), heights)
    return float(np.sqrt(np.mean(rough[..., round(_EDGE * rate) : -round(_EDGE * rate)] ** 2)))


def roll(output: Output) -> Floats:
    """The toe's height over the heel's, in foot lengths, about its mean: (feet, frames)."""
    rises = np.array([foot.rotation[:, 2, 1] for foot in output.feet])
    return rises - rises.mean(1, keepdims=True)


def touchdowns(output: Output, soles: Sequence[Sole], flight: Flight) -> list[Contact]:
    found = []
    for side, (foot, sole) in enumerate(zip(output.feet, soles, strict=True)):
        for first, stop in spells(flight.clearance(foot.outline(sole)).min(1) < _TOUCH):
            if stop - first >= _SHORTEST_STANCE * output.rate or not first:
                lands, lifts = first / output.rate, (stop - 1) / output.rate
                found.append(Contact(side, foot.ankle[first], 0.0, lands=lands, lifts=lifts))
    return sorted(found, key=lambda step: (step.lands, step.lifts))


def contact_figures(
    output: Output, soles: Sequence[Sole], flight: Flight, stances: list[Contact]
) -> dict[str, float]:
    """Each of `stances` should be one riser above the last."""
    points = [foot.outline(sole) for foot, sole in zip(output.feet, soles, strict=True)]
    whole = [step for step in stances[1:] if step.lifts < SECONDS - _SHORTEST_STANCE]
    middles = [round((step.lands + step.lifts) / 2 * output.rate) for step in whole]
    levels = [points[s.side][at, :, 2].min() for s, at in zip(whole, middles, strict=True)]
    errors = np.diff(levels) - flight.rise
    ankles = np.array([foot.ankle[:, 2] for foot in output.feet])
    return {
        "Jitter, feet (mm)": 1e3 * jitter(ankles, output.rate),
        "Jitter, waist (mm)": 1e3 * jitter(output.waist, output.rate),
        "Jitter, head (mm)": 1e3 * jitter(output.head, output.rate),
        "Endpoint height error (cm)": 100 * np.abs(errors).mean(),
        "Cumulative ascent error (cm)": 100 * abs(errors.sum()),
        "Greatest penetration (mm)": 1e3 * max(0.0, *(-flight.clearance(p).min() for p in points)),
    }


def timing_figures(
    output: Output, landed: list[Contact], intended: Output, stances: list[Contact]
) -> dict[str, float]:
    """`intended` is the same method's output for clean input, with no filter."""
    misses = [
        min([_MISSED, *(abs(own.lands - step.lands) for own in landed if own.side == step.side)])
        for step in stances
        if 0 < step.lands < SECONDS - _EDGE
    ]
    likeness = sum(correlate(a, b) for a, b in zip(roll(output), roll(intended), strict=True))
    middle, reach = len(likeness) // 2, round(_MISSED * output.rate)
    peak = middle - reach + int(likeness[middle - reach : middle + reach].argmax())
    before, at, after = likeness[peak - 1 : peak + 2]
    lag = peak - middle + (before - after) / (2 * (before - 2 * at + after))
    return {
        "Contact timing error (ms)": 1e3 * float(np.mean(misses)),
        "Phase lag (ms)": 1e3 * lag / output.rate,
        "Amplitude error (%)": 100 * abs(roll(output).std() / roll(intended).std() - 1),
    }


def follower_figures(
    output: Output, soles: Sequence[Sole], raw: Output, flight: Flight, stances: list[Contact]
) -> dict[str, float]:
    """Against the input's own heights, raised by one riser from each mid-stance to the next."""
    whole = [step for step in stances[2:] if step.lifts < SECONDS - _SHORTEST_STANCE]
    middles = np.array([(step.lands + step.lifts) / 2 for step in whole])
    frames = np.arange(round(middles[0] * output.rate), round(middles[-1] * output.rate))
    climb = np.interp(frames / output.rate, middles, flight.rise * np.arange(len(whole)))
    side, window = whole[0].side, round(_WINDOW * output.rate)
    level, floor = (each.feet[side].outline(soles[side])[frames[0], :, 2] for each in (output, raw))
    figures = {}
    for name, own, flat in (("Waist", output.waist, raw.waist), ("Head", output.head, raw.head)):
        added = own[frames] - flat[frames] - level.min() + floor.min()
        behind = climb - added
        figures |= {
            f"{name} gain": np.polyfit(climb, added, 1)[0],
            f"{name} lag (ms)": 1e3 * behind.mean() * np.ptp(middles) / climb[-1],
            f"{name} drift (cm)": 100 * abs(behind[-window:].mean() - behind[:window].mean()),
        }
    return figures
