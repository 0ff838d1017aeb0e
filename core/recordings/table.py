"""CSV with named columns: time, head_x to head_qw, and perhaps left_x, right_x and so on."""

import re
from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..motion.rotations import length
from .axes import choose_axes
from .cells import Column, read_columns
from .clock import in_order, refined, seconds_in
from .recording import (
    AXES,
    HEADSET_HEIGHTS,
    STANDING,
    TRACKERS,
    USUAL_HEIGHTS,
    Device,
    MalformedError,
    Recording,
)
from .titles import METRES

_PLACE, _TURN = ("x", "y", "z"), ("qx", "qy", "qz", "qw")
_HANDS = ("left", "right")
_REACHES = (0.15, 1.1)  # m within which a controller mostly stays from the headset.
_LEAST_CM_REACH = 0.38  # m. Fewer centimetres than this might be inches.
_FASTEST = 4.0  # m/s that a head does not keep up.
_X = re.compile(r"(?<![a-zA-Z])[xX](?![a-zA-Z])|[a-z]X(?![a-z])|pos.?x")
_HANDLIKE = re.compile(r"hand|contr|wrist|grip|(left|right)(?!.*(eye|gaze|pupil))", re.IGNORECASE)
_UNIT_NAMES = {METRES["in"]: "inches", METRES["ft"]: "feet"}

Columns = dict[str, Column]


def read_table(content: bytes, axes: str | None = None) -> Recording:
    """`axes` names one of `AXES`. Without it, they are told from how the wearer moves."""
    columns, unread = read_columns(content)
    places = _stacked(columns, "head", _PLACE)
    if "time" not in columns:
        raise MalformedError('has no column "time". Add it, or rename the one that holds it.')
    clock = columns["time"]
    times, notes = in_order(clock.values, places)
    times = refined(times, places)
    ticks = Recording.of(_device(columns, "head", times, "blender"), [], []).headset.times
    times = times * seconds_in(ticks, clock.name, clock.title.unit)
    notes += _check_hands(columns, unread)

    readings = {name: _recording(columns, times, name) for name in AXES}
    axes, doubt = choose_axes({name: pair[0] for name, pair in readings.items()}, axes)
    recording, unit = readings[axes]
    if unit is None:
        height = np.quantile(recording.headset.positions[:, 2], STANDING)
        raise MalformedError(
            f"fits no known unit of length: the headset's height is {height:.3g}. Put the unit in "
            f"its columns' names, as in head_x_cm ({', '.join(METRES)}), and check the axes."
        )
    if unit in _UNIT_NAMES and not columns["head_x"].title.unit:
        notes.append(f"The recording's lengths were taken to be {_UNIT_NAMES[unit]}.")
    return replace(recording, notes=(*notes, *recording.notes, *[doubt] * bool(doubt)), doubt=doubt)


def _has(columns: Columns, device: str, parts: tuple[str, ...] = _PLACE + _TURN) -> bool:
    found = (columns.get(f"{device}_{part}") for part in parts)
    return any(column and not np.isnan(column.values).all() for column in found)


def _check_hands(columns: Columns, unread: list[str]) -> list[str]:
    """Columns that were not understood must not be the missing hands'."""
    if all(_has(columns, hand) for hand in _HANDS):
        return []
    places = [name for name in unread if _X.search(name)]
    held = [name for name in places if _HANDLIKE.search(name)]
    if held:
        raise MalformedError(
            f'has a column "{held[0]}", and it is unclear whether that is a left or right '
            "hand's place. Name the hands' columns left_x, right_x and so on, or remove them."
        )
    unused = f' Columns such as "{places[0]}" were not read.' if places else ""
    if any(_has(columns, hand) for hand in _HANDS):
        return [unused.strip()] * bool(unused)
    return [f"The recording has no hands, so the arms are a guess.{unused}"]


def _stacked(columns: Columns, device: str, parts: tuple[str, ...]) -> Floats:
    if missing := [part for part in parts if not _has(columns, device, (part,))]:
        angles = " Rotations must be quaternions, not angles." * (parts == _TURN)
        raise MalformedError(
            f'has no values for "{device}_{missing[0]}". Add that column, or rename another.'
            + angles
        )
    return np.column_stack([columns[f"{device}_{part}"].values for part in parts])


def _device(columns: Columns, name: str, times: Floats, axes: str) -> Device:
    if not _has(columns, name):
        return Device(np.empty(0), np.empty((0, 3)))
    places = _stacked(columns, name, _PLACE)
    # A controller's rotation only serves to find the wrist behind it.
    turned = all(_has(columns, name, (part,)) for part in _TURN)
    turned = turned and not columns[f"{name}_x"].title.is_wrist
    turns = _stacked(columns, name, _TURN) if turned or name == "head" else None
    return Device.of(times, places, turns, axes)


def _recording(columns: Columns, times: Floats, axes: str) -> tuple[Recording, float | None]:
    """In metres, and how many of them its unit is. If no unit fits, it is left as it is."""
    devices = {name: _device(columns, name, times, axes) for name in ("head", *_HANDS, *TRACKERS)}
    hands = [devices[hand] for hand in _HANDS if devices[hand].moves]
    unit = columns["head_x"].title.unit or METRES.get(_unit(devices["head"], hands))
    for name, device in devices.items():
        own = columns[f"{name}_x"].title.unit if _has(columns, name) else None
        devices[name] = replace(device, positions=(own or unit or 1) * device.positions)
    held = any(_has(columns, hand) for hand in _HANDS)
    recording = Recording.of(devices["head"], [devices[hand] for hand in _HANDS if held], [])
    return replace(recording, trackers={n: devices[n] for n in TRACKERS if devices[n].moves}), unit


def _unit(headset: Device, hands: list[Device]) -> str:
    """The unit of length in which the wearer is the size of a person, if there is one."""
    height = float(np.quantile(headset.positions[:, 2], STANDING))
    speed = np.quantile(length(np.diff(headset.positions, axis=0)) / np.diff(headset.times), 0.75)
    # The nearer hand, since the other controller may be lying somewhere.
    reaches = [np.median(length(hand.positions - headset.at(hand.times))) for hand in hands]
    reach = float(min(reaches, default=np.nan))

    def within(value: float, unit: str, limits: tuple[float, float]) -> bool:
        return limits[0] <= value * METRES[unit] <= limits[1]

    possible = [unit for unit in METRES if speed * METRES[unit] < _FASTEST]
    reached = [unit for unit in possible if within(reach, unit, _REACHES)]
    upright = [
        unit
        for unit in possible
        if within(height, unit, HEADSET_HEIGHTS if unit == "m" else USUAL_HEIGHTS)
    ]
    # With an origin that is not on the floor, only the hands can tell.
    floorless = [
        unit
        for unit in reached
        if unit in ("m", "mm") or (unit == "cm" and reach * METRES[unit] > _LEAST_CM_REACH)
    ]
    at_the_eyes = ["m"] * ("m" in possible and abs(height) < HEADSET_HEIGHTS[0] and not hands)
    both = [unit for unit in upright if unit in reached]
    return next(iter(both or floorless or upright or at_the_eyes), "")
