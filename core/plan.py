"""The one thing that every source makes, and every performer takes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from .arrays import Floats, Mask
from .contacts.contact import Contact, Effector, Foothold
from .contacts.stances import Stances
from .kinematics.foot import FootTrack
from .kinematics.sole import Sole
from .motion.character import Character
from .motion.clip import Clip
from .terrain.surface import Surface
from .terrain.terrain import Terrain


class Goal(Protocol):
    """A soft wish. Goals are granted in order, and then the contacts are made to hold."""

    def bend(self, plan: "MotionPlan", body: Clip, terrain: Terrain) -> None:
        """Change `body`, which began as the plan's guide, in place."""


@dataclass(frozen=True)
class Reached:
    """A stop, or with no name the path's end, and the `index` of the foothold that gets there."""

    name: str
    index: int
    came_from: Floats


@dataclass(frozen=True)
class Trace:
    """How a route was walked: when each foothold `lands`, and the `seconds` of the step to it."""

    footholds: Sequence[Foothold]
    lands: Floats
    seconds: Floats
    reached: Sequence[Reached]


@dataclass(frozen=True)
class MotionPlan:
    """The `contacts` that must hold, in order of landing, and how the body moves in between.

    `guide` is the pose that is wanted on each frame, about in its place. `feet` give each foot's
    roll from the ground and the shape of its swings, and `twists` (2, frames) turn a planted foot
    on its contact. `fidelity` falls from 1 to 0 where the guide's knees are not to be trusted.
    `acting` rises to 1 where the body is at something other than getting about, such as sitting.
    `foot_lift` scales the clearance in a swing, and `size` is the leg's length.
    If it `keeps_time`, no performer may slow it. A source that is unsure offers `hypotheses`: other
    plans of the same length, for the spots where this one cannot be performed.

    `mix`, `root`, `heading`, `notes` and `surfaces` are as in a `Performance`.
    """

    character: Character
    soles: tuple[Sole, Sole]
    size: float
    guide: Clip
    mix: csr_array
    root: Floats
    heading: Floats
    contacts: tuple[Contact, ...]
    feet: tuple[FootTrack, ...]
    twists: Floats
    fidelity: Floats
    acting: Floats
    goals: tuple[Goal, ...] = ()
    foot_lift: float = 1.0
    notes: tuple[str, ...] = ()
    surfaces: tuple[Surface, ...] = ()
    trace: Trace | None = None
    keeps_time: bool = False
    hypotheses: tuple[Callable[[], "MotionPlan"], ...] = ()

    def granted(self, terrain: Terrain) -> Clip:
        """The guide, as its goals bend it."""
        body = self.guide.copy()
        for goal in self.goals:
            goal.bend(self, body, terrain)
        return body

    @property
    def footsteps(self) -> list[Contact]:
        return [contact for contact in self.contacts if contact.is_sole]

    @cached_property
    def flying(self) -> Mask:
        """The frames on which nothing bears the body."""
        return ~self.resting_on(Effector.LEFT_SOLE, Effector.RIGHT_SOLE, Effector.SEAT)

    def resting_on(self, *effectors: int) -> Mask:
        """The frames on which any of these is in contact."""
        spans = [(c.lands, c.lifts) for c in self.contacts if c.effector in effectors]
        lands, lifts = np.sort(np.reshape(spans, (-1, 2)), 0).T * self.guide.fps
        frames = np.arange(len(self.guide))
        return lands.searchsorted(frames + 1e-6) > lifts.searchsorted(frames - 1e-6)

    def stances(self, effector: int) -> Stances:
        return Stances.of(self.contacts, effector, len(self.guide), self.guide.fps)
