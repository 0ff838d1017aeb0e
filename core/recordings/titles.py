"""What the name of a table's column means, however a logging program spelled it."""

import re
from typing import NamedTuple

from .clock import SECONDS

METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}

# Each meaning, and the words for it.
_WORDS = {
    "time": "time timestamp timestamps stamp",
    "frame": "frame frames",
    "head": "head hmd headset camera cam centereye centreeye h",
    "left": "left l",
    "right": "right",
    "r": "r",  # Right, or rotation.
    "foot": "foot ankle",
    "waist": "waist hip hips pelvis",
    "wrist": "wrist",
    "grip": "grip palm saber",
    "q": "q rot rotation quat quaternion orientation orient ori",
    "t": "t",  # Time, or translation.
    "clock": "elapsed unix utc epoch date real realtime system game since startup number index",
    "": "p pos position loc location translation hand controller ctrl tracker anchor "
    "transform pose world main vr xr",
    "s": "s sec secs second seconds",
    "ms": "ms msec millis milliseconds",
    "us": "us usec micros microseconds",
    "ns": "ns nsec nanos nanoseconds",
    "ticks": "tick ticks",
    "m": "m meter meters metre metres",
    "cm": "cm centimeters centimetres",
    "mm": "mm millimeters millimetres",
    "in": "in inch inches",
    "ft": "ft feet",
} | {axis: axis for axis in "xyzw"}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}
_WORD = re.compile("|".join(sorted(_MEANINGS, key=len, reverse=True)))
_RATE = re.compile(r"([1-9]\d*(?:\.\d+)?)[ _]?(?:hz|fps)", re.IGNORECASE)
_SECOND_BEST = {"frame", "wrist", "grip", "clock"}
_DEVICES = {
    frozenset(name.split("_")): name
    for name in ("head", "left", "right", "left_foot", "right_foot", "waist")
}


class Title(NamedTuple):
    """`key` is "time", or like "left_qx". `unit` is in seconds or metres, if the title has one.

    Of two columns with one key, that of lower `rank` is read.
    """

    key: str
    unit: float | None
    rank: int
    is_wrist: bool = False


def understand(title: str) -> Title | None:
    """None if any of its words is unknown, as in head_velocity_x."""
    rate = _RATE.search(title)
    words = _meanings(_RATE.sub("", title))
    if words is None:
        return None
    rank = len(_SECOND_BEST.intersection(words))
    if axes := [word for word in words if word in "xyzw"]:
        return _of_device(words, axes, rank)
    rest = set(words) - {*SECONDS, "in"}
    if not words or not rest <= {"time", "t", "frame", "clock"} or rest == {"clock"} == set(words):
        return None
    unit = next((SECONDS[word] for word in words if word in SECONDS), None)
    return Title("time", 1 / float(rate[1]) if rate else unit, rank + (not rest))


def _meanings(title: str) -> list[str] | None:
    title = re.sub("[\N{MICRO SIGN}\N{GREEK SMALL LETTER MU}]", "u", title)
    title = re.sub(r"(?i)cent(er|re)[ _.]?eye", " head ", title)
    found = []
    for word in map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W_]", title)):
        parts = _WORD.findall(word)  # Words may be run together, as in lefthandx.
        if "".join(parts) != word:
            return None
        found += [_MEANINGS[part] for part in parts]
    return [meaning for meaning in found if meaning]


def _of_device(words: list[str], axes: list[str], rank: int) -> Title | None:
    if "r" in words and not {"head", "left", "right", "waist"}.intersection(words):
        words[words.index("r")] = "right"
    turned = "q" in words or "r" in words
    rest = frozenset(words) - {*axes, *METRES, "q", "r", "t", "wrist", "grip"}
    if rest not in _DEVICES or len(axes) > 1:
        return None
    unit = next((METRES[word] for word in reversed(words) if word in METRES), None)
    return Title(f"{_DEVICES[rest]}_{'q' * turned}{axes[0]}", unit, rank, "wrist" in words)
