"""The part of the Virtual Motion Capture protocol that carries devices: OSC, in Unity's axes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import hypot, isfinite
from typing import Any, Literal, NamedTuple

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message import OscMessage, ParseError
from pythonosc.osc_message_builder import OscMessageBuilder
from scipy.spatial.transform import Rotation

from ..core.live.samples import Pose
from ..core.recordings.recording import AXES

Kind = Literal["headset", "controller", "tracker"]

_ADDRESSES: dict[Kind, str] = {
    "headset": "/VMC/Ext/Hmd/Pos",
    "controller": "/VMC/Ext/Con/Pos",
    "tracker": "/VMC/Ext/Tra/Pos",
}
_KINDS = {address: kind for kind, address in _ADDRESSES.items()}
_TIME = "/VMC/Ext/T"
_WANTED = tuple(address.encode() + b"\0" for address in (_TIME, *_KINDS))
_BUNDLE, _BUNDLE_HEADER = b"#bundle\0", 16  # Bytes, with its time tag.
_UNITY = AXES["unity"]
_FURTHEST = 1000.0  # m from the origin. No room is larger.
_LONGEST_SERIAL = 63  # Characters


class Sighting(NamedTuple):
    kind: Kind
    pose: Pose


class Frame(NamedTuple):
    """Where some devices are, by serial, at `time` seconds. A sender need not tell its time."""

    time: float | None
    devices: Mapping[str, Sighting]


def decode(packet: bytes) -> Frame:
    """As the protocol asks, whatever is unknown or malformed is passed over."""
    time, devices = None, {}
    for message in _messages(packet):
        values = message.params
        if message.address == _TIME:
            time = values[0] if _are_numbers(values[:1], 1) else None
        elif (
            (pose := _pose(values[1:8])) and isinstance(values[0], str) and values[0].isprintable()
        ):
            devices[values[0][:_LONGEST_SERIAL]] = Sighting(_KINDS[message.address], pose)
    return Frame(time, devices)


def encode(frame: Frame) -> bytes:
    bundle = OscBundleBuilder(IMMEDIATELY)
    for serial, (kind, pose) in frame.devices.items():
        turn = Rotation.from_matrix(_UNITY.T @ pose.rotation @ _UNITY).as_quat()
        numbers = [*(pose.position @ _UNITY).tolist(), *turn.tolist()]
        bundle.add_content(_message(_ADDRESSES[kind], serial, *numbers))
    if frame.time is not None:
        bundle.add_content(_message(_TIME, float(frame.time)))
    return bundle.build().dgram


def _message(address: str, *values: str | float) -> Any:
    builder = OscMessageBuilder(address)
    for value in values:
        builder.add_arg(value)
    return builder.build()


def _messages(packet: bytes) -> Iterator[OscMessage]:
    """Not by python-osc's own bundles, which never return if an element's size is negative."""
    elements = [packet]
    for element in elements:
        if element.startswith(_WANTED):
            with suppress(ParseError, ValueError):
                yield OscMessage(element)
        elif element.startswith(_BUNDLE):
            at = _BUNDLE_HEADER
            while (stop := at + 4 + int.from_bytes(element[at : at + 4], "big")) <= len(element):
                elements.append(element[at + 4 : stop])
                at = stop


def _are_numbers(values: list[Any], count: int) -> bool:
    return len(values) == count and all(type(each) is float and isfinite(each) for each in values)


def _pose(values: list[Any]) -> Pose | None:
    """A device that cannot be seen is sent as zeros."""
    place, turn = values[:3], values[3:]
    if not (_are_numbers(values, 7) and 0 < hypot(*place) < _FURTHEST and 0.9 < hypot(*turn) < 1.1):
        return None
    return Pose(_UNITY @ np.array(place), _UNITY @ Rotation.from_quat(turn).as_matrix() @ _UNITY.T)
