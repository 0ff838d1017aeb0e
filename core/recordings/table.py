"""CSV with named columns: time, head_x to head_qw, and perhaps left_x, right_x and so on."""

import csv
import re
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..motion.rotations import inverse, rotate
from .recording import AXES, Device, MalformedError, Recording

_SYNONYMS = {"t": "time", "timestamp": "time", "hmd": "head", "headset": "head", "camera": "head"}
_SYNONYMS |= dict.fromkeys(("rot", "rotation", "quat", "orientation"), "q")
_SYNONYMS |= dict.fromkeys(
    ("pos", "position", "hand", "controller", "s", "ms", "m", "cm", "mm"), ""
)
_PLACE, _TURN = ("x", "y", "z"), ("qx", "qy", "qz", "qw")
_EMPTY = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
# No two units overlap: a head is 0.5 to 2.6 m up, and is sampled 2 to 2,000 times a second.
_LENGTHS, _HEAD_HEIGHT = (1.0, 0.01, 0.001), (0.5, 2.6)
_TIMES, _STEP = (1.0, 1e-3, 1e-6, 1e-9), (0.0005, 0.5)
_IN_FRONT = 0.08  # m. How far ahead of the face hands must mostly be, for them to tell the axes.

Columns = dict[str, Floats]


def read_table(content: bytes, axes: str | None = None) -> Recording:
    """`axes` names one of `AXES`. Without it, they are told from where the hands are held."""
    columns = _columns(content.decode("utf-8-sig", errors="replace").splitlines())
    if axes:
        return _recording(columns, axes)
    readings, failures = [], []
    for name in AXES:
        try:
            readings.append(_recording(columns, name))
        except MalformedError as error:
            failures.append(error)  # With the wrong axis up, the head's height makes no sense.
    if not readings:
        raise failures[0]
    fitting = [recording for recording in readings if _is_held_naturally(recording)]
    if len(fitting) != 1:
        raise MalformedError(f"does not show which axes it uses. Name them: {', '.join(AXES)}.")
    return fitting[0]


def _key(title: str) -> str:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", title)
    return "".join(_SYNONYMS.get(word.lower(), word.lower()) for word in words)


def _columns(lines: list[str]) -> Columns:
    try:
        start, delimiter, titles = next(
            (number, delimiter, titles)
            for number, line in enumerate(lines[:50])
            for delimiter in ",;\t|"
            if "headx" in map(_key, titles := next(csv.reader([line], delimiter=delimiter), []))
        )
        rows = list(csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True))
    except (StopIteration, csv.Error) as error:
        raise MalformedError(
            "has no row of column names. Add one: time, head_x, head_y, head_z, head_qx, ..."
        ) from error
    wanted = ["time", *(d + part for d in ("head", "left", "right") for part in _PLACE + _TURN)]
    keys = [_key(title) for title in titles]
    found = {key: keys.index(key) for key in wanted if key in keys}
    if twice := [titles[index] for key, index in found.items() if keys.count(key) > 1]:
        raise MalformedError(f'has two columns that mean "{twice[0]}". Remove one.')
    values = np.full((len(rows), len(found)), np.nan)
    for number, row in enumerate(rows):
        line = start + number + 2
        if row == titles or not any(row) or row[0].startswith("#"):
            continue
        if any(cell.strip() for cell in row[len(titles) :]):
            raise MalformedError(f"has more values than column names on line {line}. Correct it.")
        row += [""] * (len(titles) - len(row))
        values[number] = [_number(row[index], titles[index], line) for index in found.values()]
    return dict(zip(found, values.T, strict=True))


def _number(cell: str, title: str, line: int) -> float:
    text = cell.strip().lower().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        return np.nan if text in _EMPTY else float(text)
    except ValueError:
        raise MalformedError(
            f'has "{cell[:20]}" for "{title}" on line {line}. Make it a plain number, or empty.'
        ) from None


def _stacked(columns: Columns, device: str, parts: tuple[str, ...]) -> Floats:
    if missing := [part for part in parts if device + part not in columns]:
        name = f"{device}_{missing[0]}".lstrip("_")
        raise MalformedError(f'has no column "{name}". Add it, or rename the one that holds it.')
    return np.column_stack([columns[device + part] for part in parts])


def _recording(columns: Columns, axes: str) -> Recording:
    times, devices = _stacked(columns, "", ("time",))[:, 0], []
    for name in ("head", "left", "right"):
        if any(key.startswith(name) for key in columns):
            turned = name == "head" or any(name + part in columns for part in _TURN)
            turns = _stacked(columns, name, _TURN) if turned else None
            devices.append(Device.of(times, _stacked(columns, name, _PLACE), turns, axes))
    raw = Recording.of(devices[0], devices[1:]).headset
    second = _unit(np.median(np.diff(raw.times)), _TIMES, _STEP, "The time between rows")
    metre = _unit(np.median(raw.positions[:, 2]), _LENGTHS, _HEAD_HEIGHT, "The headset's height")
    headset, *hands = (
        replace(device, times=second * device.times, positions=metre * device.positions)
        for device in devices
    )
    return Recording.of(headset, hands)


def _unit(value: float, units: tuple[float, ...], usual: tuple[float, float], what: str) -> float:
    for unit in units:
        if usual[0] <= value * unit < usual[1]:
            return unit
    raise MalformedError(
        f"fits no known unit: {what.lower()} is {value:.3g}. "
        "Give seconds, and metres from the floor, and name the axes."
    )


def _is_held_naturally(recording: Recording) -> bool:
    """The head is upright, and the hands are below it, in front, and each on its own side."""
    headset = recording.headset
    if not recording.hands or headset.rotations is None:
        return False
    offsets = []
    for hand in recording.hands:
        at = np.searchsorted(headset.times, hand.times).clip(max=len(headset.times) - 1)
        away = hand.positions - headset.positions[at]
        level = rotate(inverse(headset.rotations[at]), away * [1, 1, 0])
        offsets.append(np.median(np.column_stack([level[:, :2], away[:, 2]]), 0))
    left, right = offsets
    _, ahead, above = (left + right) / 2
    upright = np.median(headset.rotations[:, 2, 2]) > 0.7
    return bool(
        upright and right[0] - left[0] > _IN_FRONT and ahead > _IN_FRONT and above < -abs(ahead) / 2
    )
