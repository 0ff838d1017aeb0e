"""Timestamps: their unit, and clocks that are coarse, out of order or started again."""

import numpy as np
from scipy.ndimage import median_filter

from ..arrays import Floats, Indices
from ..motion.rotations import length
from .recording import MalformedError, is_logged

SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
_RATES = (2.0, 1100.0)  # Hz. No headset is logged more slowly or tracked faster.
_FASTEST_TICKS = 200.0  # Hz. Games count in ticks, and log once for each frame drawn.
_MOST_SKIPPED = 4  # Whole numbers that rise by no more than this may count frames.
_LATE = 10  # Samples by which one may be out of order, without the clock having been reset.
_ODD = 0.1  # The share of timestamps that may be wrong, in a column that does tell the time.
# Seconds to 2010 from the years 1970 (Unix), 1601 (Windows) and 1 (.NET).
_EPOCHS = ((1.26e9, tuple(SECONDS)), (1.2907e10, ("ticks",)), (6.3398e10, ("ticks",)))
_ERA = 1.5e9  # s after 2010 within which a timestamp is taken for a date.


def in_order(times: Floats, positions: Floats) -> tuple[Floats, list[str]]:
    """Times by which to sort a device's samples, in the same unit, and notes on what was mended.

    The rows may be in any order. It is the device's path that tells a shuffled file from a clock
    that was reset: sorting makes the one shorter and the other longer.
    """
    rows = np.flatnonzero(np.isfinite(times) & is_logged(positions))
    stamps, places, notes = times[rows], positions[rows], list[str]()
    if len(rows) < 3:
        return times, notes
    steps = np.diff(stamps)
    sorting_helps = _path(places[np.argsort(stamps, kind="stable")]) <= _path(places)
    if not steps.any() or ((steps < 0).mean() > _ODD and not sorting_helps):
        raise MalformedError("has times that do not rise. Give each row's time since the start.")
    step = np.median(np.abs(steps[steps != 0]))
    if not sorting_helps:
        stray = np.abs(stamps - median_filter(stamps, 3, mode="nearest")) > _LATE * step
        if stray.any():
            notes.append(f"Samples with a stray timestamp were left out: {stray.sum()}.")
        rows, stamps = rows[~stray], stamps[~stray]
        steps = np.diff(stamps)
        resets = steps < -_LATE * step
        if resets.any():
            notes.append(f"The clock starts again: {resets.sum() + 1} takes were joined in turn.")
        stamps = stamps + np.append(0, np.cumsum(resets * (step - steps)))
    mended = np.full(len(times), np.nan)
    mended[rows] = stamps
    return _carried(times, mended, rows, positions), notes


def refined(times: Floats, positions: Floats) -> Floats:
    """Where a coarse clock gives several poses one time, they are spread evenly to the next."""
    rows = np.flatnonzero(np.isfinite(times))
    rows = rows[np.argsort(times[rows], kind="stable")]
    ticks = np.flatnonzero(np.diff(times[rows])) + 1
    moves = np.diff(np.nan_to_num(positions[rows]), axis=0).any(1).sum()
    if len(ticks) < 2 or moves < (1 + _ODD) * len(ticks):
        return times
    # The first and last ticks were only partly logged, so they take the usual pace.
    stamps = times[rows[ticks]]
    pace = np.median(np.diff(stamps) / np.diff(ticks))
    beyond = np.arange(len(rows)) - np.arange(len(rows)).clip(ticks[0], ticks[-1])
    spread = times.copy()
    spread[rows] = np.interp(np.arange(len(rows)), ticks, stamps) + pace * beyond
    return spread


def seconds_in(times: Floats, title: str, stated: float | None) -> float:
    """The length of the unit of rising `times`: the `stated` one, or the only one that fits."""
    step = float(np.median(np.diff(times)))
    if stated:
        if _RATES[0] <= 1 / (step * stated) <= _RATES[1]:
            return stated
        raise MalformedError(
            f'has {step * stated:.3g} s between rows, going by the name "{title}". '
            "Correct the unit in that name, or log at least twice a second."
        )
    fitting = [
        unit
        for unit, seconds in SECONDS.items()
        if _RATES[0] <= 1 / (step * seconds) <= (_FASTEST_TICKS if unit == "ticks" else _RATES[1])
    ]
    dated = [
        unit
        for epoch, units in _EPOCHS
        for unit in fitting
        if unit in units and 0 < times[0] * SECONDS[unit] - epoch < _ERA
    ]
    if not dated and step <= _MOST_SKIPPED and (times == times.round()).all():
        raise MalformedError(
            f'seems to have frame numbers for "{title}", which do not tell the time. Put their '
            "rate in the column's name, as in frame_90hz, or else their unit, as in time_ms."
        )
    if len(units := dated or fitting) != 1:
        raise MalformedError(
            f'does not show the unit of "{title}", which rises by {step:.6g} a row. Name that '
            f"column {' or '.join(f'time_{unit}' for unit in units or SECONDS)}."
        )
    return SECONDS[units[0]]


def _path(positions: Floats) -> float:
    # Rounded, so that the same steps in another order add up to the same.
    return float(f"{length(np.diff(positions, axis=0)).sum():.9g}")


def _carried(times: Floats, mended: Floats, rows: Indices, positions: Floats) -> Floats:
    """Rows on which this device was not seen may hold others. They move with the row before."""
    unseen = np.flatnonzero(~is_logged(positions))
    before = rows[(np.searchsorted(rows, unseen) - 1).clip(0)]
    mended[unseen] = times[unseen] + (mended - times)[before]
    return mended
