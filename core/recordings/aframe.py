"""JSON from A-Frame's motion capture components."""

import json
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from .recording import Device, MalformedError, Recording

_HEADSET = ("camera", "head", "headset")
_HANDS = (("left", "lefthand"), ("right", "righthand"))


def read_aframe(content: bytes) -> Recording:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise MalformedError(f"is not valid JSON: {error}. Export it again.") from error
    if isinstance(document, dict):
        document = document.get("recording", document)
    entries = document.items() if isinstance(document, dict) else ()
    devices = {
        name.lower(): entry["poses"]
        for name, entry in entries
        if isinstance(entry, dict) and isinstance(entry.get("poses"), list)
    }
    headset, *hands = (
        next((_device(name, devices[name]) for name in names if name in devices), None)
        for names in (_HEADSET, *_HANDS)
    )
    if headset is None:
        raise MalformedError('has no "camera" with "poses". Give an A-Frame recording.')
    return Recording.of(headset, [hand for hand in hands if hand])


def _device(name: str, poses: list[Any]) -> Device:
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
    return Device.of(rows[:, 0] / 1000, rows[:, 1:4], turns, "openxr")
