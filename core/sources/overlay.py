"""Lay an act over a pause that a plan has left for it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from ..arrays import Floats, Indices
from ..contacts.contact import Contact
from ..kinematics.foot import FootTrack
from ..motion.clip import Clip
from ..motion.pose import pelvis
from ..motion.retime import cross_fade, weighted
from ..plan import MotionPlan


@dataclass(frozen=True)
class Overlay:
    """On some `frames` of a plan, the act's `guide` and `feet` take over by `share`.

    Its `contacts` begin with the two that it stands on. `mix` takes over by `mixed`. If the
    feet walk on before it has ended, that is after the second `leaves`.
    """

    frames: Indices
    share: Floats
    guide: Clip
    feet: Sequence[FootTrack]
    contacts: Sequence[Contact]
    mix: csr_array | None = None
    mixed: Floats | None = None
    twists: Floats | None = None
    leaves: float = np.inf

    def over(self, plan: MotionPlan) -> MotionPlan:
        frames, character = self.frames, plan.character
        before = plan.guide[frames]
        faded = cross_fade(before, self.guide, self.share, character.parents)
        guide, root, twists, mix = plan.guide.copy(), plan.root.copy(), plan.twists.copy(), plan.mix
        guide.positions[frames], guide.rotations[frames] = faded.positions, faded.rotations
        root[frames, :2] += (pelvis(character, faded) - pelvis(character, before))[:, :2]
        if self.twists is not None:
            twists[:, frames] = self.twists * self.share
        if self.mix is not None and self.mixed is not None:
            own = weighted(csr_array(mix[frames]), 1 - self.mixed) + weighted(self.mix, self.mixed)
            mix = csr_array(vstack([mix[: frames[0]], own, mix[frames[-1] + 1 :]], "csr"))
        fidelity, acting = plan.fidelity.copy(), plan.acting.copy()
        fidelity[frames], acting[frames] = np.maximum(fidelity[frames], self.share), self.share
        feet = tuple(self._foot(*each) for each in zip(plan.feet, self.feet, strict=True))
        return replace(
            plan,
            guide=guide,
            mix=mix,
            root=root,
            contacts=self._contacts(plan),
            feet=feet,
            twists=twists,
            fidelity=fidelity,
            acting=acting,
        )

    def _foot(self, old: FootTrack, new: FootTrack) -> FootTrack:
        tracks = {field.name: getattr(old, field.name).copy("F") for field in fields(old)}
        was = FootTrack(**{name: track[self.frames] for name, track in tracks.items()})
        blend = was.towards(new, self.share)
        for name, track in tracks.items():
            track[self.frames] = getattr(blend, name)
        return FootTrack(**tracks)

    def _contacts(self, plan: MotionPlan) -> tuple[Contact, ...]:
        """Each foot's first contact is the one that it arrived on, and its last that it leaves."""
        whole = self.frames[self.share == self.share.max()] / plan.guide.fps
        whole = np.minimum(whole, self.leaves)
        kept = [each for each in plan.contacts if not each.is_sole]
        kept += [each for each in self.contacts if not each.is_sole]
        for side in range(2):
            old, new = (
                [c for c in each if c.effector == side] for each in (plan.contacts, self.contacts)
            )
            arrives = max(at for at, each in enumerate(old) if each.lands <= whole[0])
            leaves = max(at for at, each in enumerate(old) if each.lands <= whole[-1])
            new[0] = replace(old[arrives], lifts=new[0].lifts)
            if new[-1].lifts >= whole[-1]:
                new[-1] = replace(new[-1], lifts=old[leaves].lifts)
            kept += [*old[:arrives], *new, *old[leaves + 1 :]]
        return tuple(sorted(kept, key=lambda each: each.lands))
