"""The keywords of `bake` in the artist's words. The command and the panel are built from these."""

from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from bpy.types import Object

Kind = Literal["object", "curve", "collection", "action", "frames", "switch", "count", "seconds"]

WAIT = 1.5  # s


class Stop(NamedTuple):
    """An object to walk to, and perhaps to `sit` on.

    It lasts `wait` seconds, if not the bake's own `wait`. `arrive` is the frame on which to get there.
    """

    target: "Object"
    sit: bool = False
    wait: float | None = None
    arrive: int | None = None


class Option(NamedTuple):
    name: str
    kind: Kind
    description: str

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").title().replace(" Per ", " per ")


OPTIONS = (
    Option("ground", "collection", "Walk only on this collection, instead of every visible mesh"),
    Option("path", "curve", "Follow this curve in plan. It may be drawn loosely above the ground"),
    Option("wait", "seconds", "How long each stop lasts"),
    Option("action", "action", "Take the walk from this action, instead of the one that plays"),
    Option("frames", "frames", "Use only these frames of the walk"),
    Option("sit_action", "action", "Fit this action of sitting down to each seat"),
    Option("keep_timing", "switch", "Keep the clip's frames and route, and fit it to the ground"),
    Option("treads_per_step", "count", "Treads that each step climbs: 2 skips every other one"),
    Option("live", "switch", "Remap each moment with no knowledge of the next, as in live capture"),
    Option("physics", "switch", "Perform the motion with a body moved only by its joints' torques"),
)
