"""The keywords of `track` in the artist's words. The command and the panel are built from these."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

from .core.errors import SurefootError
from .core.simulation import LONGEST_DELAY
from .option import described, options_of

if TYPE_CHECKING:
    from bpy.types import Collection, Object

_AXES = {
    "openxr": ("OpenXR", "Right-handed, Y up, -Z forward"),
    "unity": ("Unity", "Left-handed, Y up, +Z forward"),
    "unreal": ("Unreal", "Left-handed, Z up, +X forward"),
    "blender": ("Blender", "Right-handed, Z up, +Y forward"),
}


# ruff: noqa: RUF009 (each of these calls returns a `field`)
@dataclass(frozen=True, kw_only=True)
class TrackOptions:
    """What `track` takes. docs/tracking.md describes each."""

    head: "Object | None" = described(
        "object", "Head", "An object at the head joint, with +Y forward and +Z up"
    )
    left_hand: "Object | None" = described(
        "object", "Left Hand", "An object at the left wrist. With no hands, the headset is followed"
    )
    right_hand: "Object | None" = described("object", "Right Hand", "An object at the right wrist")

    recording: str | PathLike[str] | None = described(
        "file", "Recording", "Follow this A-Frame .json, .bsor or .csv file, instead of objects"
    )
    axes: str | None = described(
        "choice", "CSV Axes", "A CSV file's axes, if not told from how it moves", choices=_AXES
    )
    wearer_height: float | None = described(
        "height", "Wearer's Height", "If not told from how high the headset is", None, 0.5, 2.8
    )

    ground: "Collection | None" = described(
        "collection", "Ground", "Touch only this collection, instead of every visible mesh"
    )
    delay: float | None = described(
        "seconds",
        "Delay",
        "Track as if live: each frame is final this long after its sensors",
        None,
        0,
        LONGEST_DELAY,
        usual=1.0,
    )
    tries: int = described(
        "count", "Tries", "Simulations side by side. More are closer, and slower", 32, 1, 500
    )
    weights: str | PathLike[str] | None = described(
        "file", "Weights", "Use this .npz file from surefoot train, instead of the shipped one"
    )
    export_sim: str | PathLike[str] | None = None
    bones: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        for option in TRACK_OPTIONS.values():
            option.check(getattr(self, option.name))
        if self.recording is not None and (self.head or self.hands):
            raise SurefootError("Both a recording and objects are given to follow. Give only one.")
        if self.recording is None and self.head is None:
            raise SurefootError(
                "There is no headset to follow. Pick an object, or give a recording."
            )
        if len(self.hands) == 1:
            raise SurefootError("Only one hand is given. Give both, or the headset alone.")

    @property
    def hands(self) -> list["Object"]:
        return [hand for hand in (self.left_hand, self.right_hand) if hand is not None]


TRACK_OPTIONS = options_of(TrackOptions)
SENSORS = ("head", "left_hand", "right_hand")
READING = ("axes", "wearer_height")
"""Those that say how to read a recording. The importer has them too."""
