"""The keywords of `bake` in the artist's words. The command and the panel are built from these."""

from typing import Literal, NamedTuple

Kind = Literal["object", "curve", "collection", "action", "frames", "switch", "count"]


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
    Option("goal", "object", "Find a way to this object, and stand there"),
    Option("action", "action", "Take the walk from this action, instead of the one that plays"),
    Option("frames", "frames", "Use only these frames of the walk"),
    Option("keep_timing", "switch", "Keep the clip's frames and route, and fit it to the ground"),
    Option("treads_per_step", "count", "Treads that each step climbs: 2 skips every other one"),
)
