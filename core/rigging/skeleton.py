"""A rig's bones at rest."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..arrays import Floats, Mask


@dataclass(frozen=True)
class Skeleton:
    """`parents` holds -1 for a bone with none. `heads` and `tails` are (bones, 3), Z up."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    heads: Floats
    tails: Floats
    deforms: Mask

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: bone for bone, name in enumerate(self.names)}

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.names]
        for bone, parent in enumerate(self.parents):
            if parent >= 0:
                children[parent].append(bone)
        return children

    def lineage(self, bone: int) -> list[int]:
        """A bone and its ancestors, topmost first."""
        line = []
        while bone >= 0:
            line.append(bone)
            bone = self.parents[bone]
        return line[::-1]

    def fork(self, bones: Iterable[int]) -> int:
        """The last bone that carries all of `bones`, else -1."""
        lines = zip(*map(self.lineage, bones), strict=False)
        shared = [level[0] for level in lines if len(set(level)) == 1]
        return shared[-1] if shared else -1

    def branch(self, bone: int, other: int) -> list[int]:
        """The bones that lead to `bone` from where it parts from `other`."""
        shared = set(self.lineage(other))
        return [step for step in self.lineage(bone) if step not in shared]
