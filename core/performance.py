"""What every performer returns."""

from dataclasses import dataclass, replace

from scipy.sparse import csr_array

from .arrays import Floats
from .contacts.contact import Contact, Effector
from .kinematics.sole import Sole
from .motion.clip import Clip
from .motion.rotations import about_z, product, rotate
from .plan import Trace
from .terrain.surface import Surface


@dataclass(frozen=True)
class Performance:
    """The character's joints on each frame of the result, and what goes with them.

    `mix` is (frames, source frames), and each row sums to 1. `mix @ channel` retimes and loops any
    other channel of the source, such as a finger's, in step with the result.
    `root` (frames, 3) is a smooth track on the ground under the body, and `heading` (frames,) the
    way that it faces: unwrapped, anticlockwise from +Y. They are for root motion.
    `notes` tell the artist what was decided on their behalf. `surfaces` are the motions of the
    things that the character handles: one that it holds on to, or a chair that it moves.
    `trace` is the plan's, for a route.
    """

    clip: Clip
    mix: csr_array
    root: Floats
    heading: Floats
    contacts: tuple[Contact, ...]
    soles: tuple[Sole, Sole]
    notes: tuple[str, ...] = ()
    surfaces: tuple[Surface, ...] = ()
    trace: Trace | None = None

    @property
    def footsteps(self) -> tuple[Contact, ...]:
        return tuple(contact for contact in self.contacts if contact.is_sole)

    @property
    def sittings(self) -> tuple[Contact, ...]:
        return tuple(contact for contact in self.contacts if contact.effector == Effector.SEAT)


def in_place(performance: Performance) -> Performance:
    """With the root held where it starts, and the body carried back with it."""
    clip, root, heading = performance.clip, performance.root, performance.heading
    back = about_z(heading[0] - heading)[:, None]
    positions = root[0] + rotate(back, clip.positions - root[:, None])
    clip = replace(clip, positions=positions, rotations=product(back, clip.rotations))
    return replace(
        performance, clip=clip, root=0 * root + root[0], heading=0 * heading + heading[0]
    )
