"""An action that is performed at a stop, such as picking something up, with its contacts fitted."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats
from ..contacts.contact import Contact, Foothold
from ..contacts.strikes import settled_start
from ..gait.clip_set import ClipSet, widened_mix
from ..gait.idle import centred
from ..kinematics.foot import FootTrack
from ..motion.pose import facing, turn
from ..motion.retime import remix, sampling
from ..motion.rotations import about_z, heading_of
from ..motion.signals import window
from ..plan import MotionPlan
from ..planning.navigation import find_way
from ..planning.stepper import Stepper
from ..request import WORK_RATE, Clips, Stop
from ..terrain.terrain import Terrain
from .kept_timing import fit_to_ground
from .overlay import Overlay

_FADE = 0.4  # s in which the body takes up the action's first pose, and gives up its last.


@dataclass(frozen=True)
class Play:
    """`plan` is the action by itself, in its place. It is a journey's `Act`."""

    plan: MotionPlan
    approach: Floats
    stance: tuple[Foothold, Foothold]
    exit: tuple[Foothold, Foothold]

    @classmethod
    def at(
        cls,
        stepper: Stepper,
        clip_set: ClipSet,
        clips: Clips,
        terrain: Terrain,
        stop: Stop,
        coming_from: Floats,
    ) -> "Play":
        """It faces what it is told to; else a solid stop; else the way that it came."""
        assert stop.play
        character, soles, source = clip_set.walk.character, stepper.soles, stop.play.clip
        line = find_way(terrain, coming_from, stop, stepper.bulk)
        towards = stop.position if stop.face is None and stop.parts else stop.face
        way = line[-1] - line[max(len(line) - 6, 0)] if towards is None else towards - line[-1]
        heading = float(heading_of(way))
        opening = settled_start(character, source)
        seconds = np.arange(-_FADE, (len(source) - 1 - opening) / source.fps + _FADE, 1 / WORK_RATE)
        mix = sampling(opening + seconds.clip(0) * source.fps, len(source))
        clip = remix(mix, source, character.parents, WORK_RATE)
        clip = centred(character, soles, clip, slice(0, 1))[0]
        turn(clip, slice(None), about_z(heading), np.zeros(3), line[-1])
        # It was made on a level floor, so however long its feet stay up, they are in the air.
        near, whole = terrain.near(line[-1:], 8 * stepper.size), 2 * len(clip) / clip.fps
        plan = fit_to_ground(character, clip, near, soles, longest_flight=whole)
        plan = replace(plan, mix=widened_mix(mix, stop.play, clips.all))

        own = [[each for each in plan.contacts if each.effector == side] for side in range(2)]
        stance = _footholds([each[0] for each in own], heading)
        has_moved = any(len(each) > 1 for each in own)
        exit_ = _footholds([each[-1] for each in own], float(facing(character, clip)[-1]))
        return cls(plan, line[-1], stance, exit_ if has_moved else stance)

    @property
    def seconds(self) -> float:
        return (len(self.plan.guide) - 1) / WORK_RATE

    @property
    def lead_in(self) -> float:
        return _FADE

    @property
    def leaving(self) -> Floats:
        return ((self.exit[0].position + self.exit[1].position) / 2)[None]

    def over(self, plan: MotionPlan, start: float) -> MotionPlan:
        first, own = int(np.ceil(start * WORK_RATE)), self.plan
        count = min(len(own.guide), len(plan.guide) - first)
        goes_on = len(plan.guide) > first + len(own.guide)
        clock, late = np.arange(count) / WORK_RATE, first / WORK_RATE
        share = window(clock, _FADE, self.seconds - _FADE if goes_on else np.inf, _FADE)
        contacts = [each.delayed(late) for each in own.contacts]
        feet = [FootTrack(*(track[:count] for track in vars(foot).values())) for foot in own.feet]
        mix, twists = csr_array(own.mix[:count]), own.twists[:, :count]
        frames = first + np.arange(count)
        return Overlay(frames, share, own.guide[:count], feet, contacts, mix, share, twists).over(
            plan
        )


def _footholds(contacts: list[Contact], facing: float) -> tuple[Foothold, Foothold]:
    left, right = (
        Foothold(c.side, c.position, c.heading, c.normal, c.support, c.edge, facing=facing)
        for c in contacts
    )
    return left, right
