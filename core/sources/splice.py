"""Join stretches of several plans, each to the next over a footstep that the two share."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from ..arrays import Floats
from ..contacts.contact import Contact
from ..kinematics.foot import FootTrack
from ..motion.clip import Clip
from ..motion.retime import mixed, remix, selecting, weighted
from ..motion.rotations import wrapped
from ..motion.signals import ease
from ..plan import MotionPlan

_FADE = 0.5  # s: about a single support, in which the other foot's swing takes up any difference.


@dataclass(frozen=True)
class Excerpt:
    """A plan from the middle of the footstep `first` to that of `last`, or from end to end."""

    plan: MotionPlan
    first: Contact | None
    last: Contact | None

    @property
    def frames(self) -> tuple[int, int]:
        def middle(step: Contact) -> int:
            return round((step.lands + step.lifts) / 2 * self.plan.guide.fps)

        end = len(self.plan.guide) - 1
        return middle(self.first) if self.first else 0, middle(self.last) if self.last else end


def spliced(stretches: Sequence[Excerpt]) -> MotionPlan:
    """The plans have one frame rate. Their goals are left behind."""
    plans, fps = [each.plan for each in stretches], stretches[0].plan.guide.fps
    firsts, lasts = np.transpose([each.frames for each in stretches])
    seams = np.append(0, np.cumsum(lasts - firsts))
    frames, delays = np.arange(seams[-1] + 1), seams[:-1] - firsts
    begun = [np.ones(len(frames)), *(ease((frames - at) / fps / _FADE + 0.5) for at in seams[1:-1])]
    shares = -np.diff(begun, axis=0, append=0)
    readings = [
        selecting((frames - delay).clip(0, len(plan.guide) - 1), len(plan.guide))
        for plan, delay in zip(plans, delays, strict=True)
    ]
    at = csr_array(hstack([weighted(*each) for each in zip(readings, shares, strict=True)], "csr"))
    at.eliminate_zeros()

    def joined(tracks: Sequence[Floats], is_heading: bool = False) -> Floats:
        tracks = list(tracks)
        for index in range(1, len(tracks) * is_heading):
            jump = tracks[index][firsts[index]] - tracks[index - 1][lasts[index - 1]]
            tracks[index] = tracks[index] - jump + wrapped(jump)
        return mixed(at, np.concatenate(tracks))

    def foot(side: int) -> FootTrack:
        names = [field.name for field in fields(FootTrack)]
        tracks = ([getattr(plan.feet[side], name) for plan in plans] for name in names)
        return FootTrack(
            *(joined(t, name == "heading") for t, name in zip(tracks, names, strict=True))
        )

    return replace(
        plans[0],
        guide=remix(
            at, Clip.joined([plan.guide for plan in plans]), plans[0].character.parents, fps
        ),
        mix=csr_array(at @ vstack([plan.mix for plan in plans], "csr")),
        root=joined([plan.root for plan in plans]),
        heading=joined([plan.heading for plan in plans], is_heading=True),
        contacts=_contacts(stretches, delays / fps),
        feet=(foot(0), foot(1)),
        twists=joined([plan.twists.T for plan in plans]).T,
        fidelity=joined([plan.fidelity for plan in plans]),
        acting=joined([plan.acting for plan in plans]),
        goals=(),
    )


def _contacts(stretches: Sequence[Excerpt], delays: Floats) -> tuple[Contact, ...]:
    groups = [
        [
            each.delayed(delay)
            for each in stretch.plan.contacts
            if not stretch.first or each.lands >= stretch.first.lands
            if not stretch.last or each.lands <= stretch.last.lands
        ]
        for stretch, delay in zip(stretches, delays, strict=True)
    ]
    for before, after in pairwise(groups):
        after[0] = replace(before.pop(), lifts=after[0].lifts, pin="")
    return tuple(each for group in groups for each in group)
