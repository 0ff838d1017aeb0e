"""What goes into the live remapper, and what comes out."""

from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Floats
from ..contacts.contact import Foothold
from ..gait.toe_heel import State


class Pose(NamedTuple):
    """A `position` (3,), and a `rotation` (3, 3) whose columns point right, forward and up."""

    position: Floats
    rotation: Floats


class Sample(NamedTuple):
    """Someone on a flat floor, at `time` seconds. A tracker that is lost has the pose None.

    A foot's position is its ankle, and the waist's is midway between the hip joints.
    """

    time: float
    left: Pose | None
    right: Pose | None
    waist: Pose | None
    head: Pose | None


@dataclass(frozen=True)
class Foot:
    """A remapped foot. `bend` lifts its toes, and `foothold` is where it stands or last stood."""

    pose: Pose
    state: State
    bend: float
    foothold: Foothold


@dataclass(frozen=True)
class Remapped:
    """The same person in the scene, with `feet` left then right.

    `root` is the point of the route under the waist, and `heading` and `incline` are the route's
    there. `arrived` is True once both feet stand at its end.
    """

    feet: tuple[Foot, Foot]
    waist: Pose
    head: Pose
    root: Floats
    heading: float
    incline: float
    arrived: bool
