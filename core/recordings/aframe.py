"""JSON from A-Frame's motion capture components, which name each device by its element's id."""

import json
import re
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from .axes import side_of
from .clock import in_order, seconds_in
from .recording import Device, MalformedError, Recording

_HEADSET = re.compile("cam|head|hmd", re.IGNORECASE)
_SIDES = ("left", "right")


def read_aframe(content: bytes) -> Recording:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise MalformedError(f"is not valid JSON: {error}. Export it again.") from error
    if isinstance(document, dict):
        document = document.get("recording", document)
    entries = {
        name: entry
        for name, entry in (document.items() if isinstance(document, dict) else ())
        if isinstance(entry, dict) and isinstance(entry.get("poses"), list)
    }
    worn = _headset_among(entries)
    headset, notes = _device(worn, entries.pop(worn)["poses"])
    Recording.of(headset, [], notes)
    seconds_in(headset.times, "timestamp", 1.0)
    others = {name: _device(name, entry["poses"])[0] for name, entry in entries.items()}
    sides = {side: n for n in reversed(entries) if (side := _stated_side(n, entries[n]))}
    if len(sides) < 2 and (guessed := _guessed_sides(entries, others, headset, sides)):
        notes += [f'"{name}" was taken for the {side} hand.' for side, name in guessed.items()]
        sides |= guessed
    notes += [f'"{name}" was left out.' for name in entries if name not in sides.values()]
    missing = Device(np.empty(0), np.empty((0, 3)))
    hands = [others[sides[side]] if side in sides else missing for side in _SIDES]
    return Recording.of(headset, hands if sides else [], notes)


def _headset_among(entries: dict[str, Any]) -> str:
    free = [n for n, e in entries.items() if not (e.get("gamepad") or _stated_side(n, e))]
    exact = [name for name in entries if name.lower() in ("camera", "head", "headset")]
    names = exact[:1] or [name for name in free if _HEADSET.search(name)] or free
    if len(names) != 1:
        found = ", ".join(f'"{name}"' for name in entries)
        way_out = f'Rename the headset among {found} "camera"' if found else ""
        raise MalformedError(
            f'has no "camera" with "poses". {way_out or "Give an A-Frame recording"}.'
        )
    return names[0]


def _stated_side(name: str, entry: dict[str, Any]) -> str | None:
    gamepad = entry.get("gamepad")
    hand = gamepad.get("hand") if isinstance(gamepad, dict) else None
    if hand in _SIDES:
        return hand
    if re.search("(?i)foot|eye|knee|elbow", name):
        return None
    return next((side for side in _SIDES if side in name.lower()), None)


def _guessed_sides(
    entries: dict[str, Any], devices: dict[str, Device], headset: Device, stated: dict[str, str]
) -> dict[str, str]:
    """The controllers that do not say which hand holds them, by where they mostly are."""
    rest = [name for name in entries if name not in stated.values() and devices[name].moves]
    rest = [name for name in rest if entries[name].get("gamepad")] or rest
    free = [side for side in _SIDES if side not in stated]
    if len(rest) > len(free):
        raise MalformedError(
            f"does not show which of {', '.join(map(json.dumps, rest))} are the hands. "
            'Rename those "left" and "right".'
        )
    rest.sort(key=lambda name: side_of(devices[name], headset))
    if len(rest) == 1 and side_of(devices[rest[0]], headset) > 0:
        free = free[-1:]
    return dict(zip(free, rest, strict=False))


def _device(name: str, poses: list[Any]) -> tuple[Device, list[str]]:
    rows = np.full((len(poses), 7), np.nan)
    for number, pose in enumerate(poses):
        try:
            if pose and pose["position"] and pose["rotation"]:
                position, rotation = pose["position"], pose["rotation"]
                rows[number] = [
                    pose["timestamp"],
                    *(position[a] for a in "xyz"),
                    *(rotation[a] for a in "yxz"),
                ]
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise MalformedError(
                f'has a pose, number {number + 1} of "{name}", without numbers for its '
                "timestamp, position and rotation. Correct it or remove it."
            ) from error
    rows = rows[np.isfinite(rows).all(1)]
    turns = Rotation.from_euler("YXZ", rows[:, 4:], degrees=True).as_quat() if len(rows) else None
    times, notes = in_order(rows[:, 0] / 1000, rows[:, 1:4])
    return Device.of(times, rows[:, 1:4], turns, "openxr"), notes
