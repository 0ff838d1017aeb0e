"""A whole character as four trackers, and back again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..errors import SurefootError
from ..gait.clip_set import ClipSet
from ..gait.cycle import Cycle, find_cycle
from ..kinematics.foot import FootPose
from ..kinematics.sole import Sole, measure_soles
from ..kinematics.spine import lean, lean_for, move_head
from ..kinematics.two_bone import KNEE_FOLLOWS, knee_axis, solve_leg
from ..motion.character import HIPS, LEFT, RIGHT, Character
from ..motion.clip import Clip
from ..motion.pose import facing, limb_vectors, pelvis, turn
from ..motion.rotations import about_y, about_z, heading_of, inverse, length, unit, wrapped
from .samples import Pose, Remapped, Sample
from .walker import Walker

_ON_THE_SPOT = 0.5  # Leg lengths within which the waist of a cycle on the spot stays.


@dataclass(frozen=True)
class Body:
    """A character, with each knee's axis in `hinges`."""

    character: Character
    walker: Walker
    hinges: tuple[Floats, Floats]

    @classmethod
    def of(cls, character: Character, clip: Clip, soles: tuple[Sole, Sole]) -> "Body":
        """Measured from any poses on a flat floor. It is taken to step as an adult does."""
        left, right = (clip.positions[:, leg.thigh] for leg in character.legs)
        width = float(np.median(length(right - left)))
        a, b = (
            float(np.median(length(np.array(limb_vectors(clip, leg))).sum(0)))
            for leg in character.legs
        )
        hinges = [knee_axis(clip, *each) for each in zip(character.legs, soles, strict=True)]
        walker = Walker(soles, (a, b), width, Walker.adult((a + b) / 2).habits)
        return cls(character, walker, (hinges[LEFT], hinges[RIGHT]))

    @classmethod
    def walking(cls, walk: Cycle, stance_width: float = 1.0) -> "Body":
        """Measured from a walk, whose steps it is taken to keep."""
        body = cls.of(walk.character, walk.play(np.linspace(0, walk.loop.period), 1), walk.soles)
        stride = ClipSet(walk, stance_width=stance_width).stride(False)
        footing = stride.footing
        left, right = zip(stride.lengths, footing.offsets[:, 0], footing.toe_out, strict=True)
        steps = range(len(walk.footfalls))
        swing = np.mean([walk.footfall(i + 2).lands - walk.footfall(i).lifts for i in steps])
        walker = replace(
            body.walker,
            swing=float(swing) / body.walker.tempo,
            habits=(left, right),
            origin=walk.origin,
            heading=walk.heading,
            distance=walk.distance,
        )
        return cls(body.character, walker, body.hinges)

    @classmethod
    def moving(cls, character: Character, clip: Clip) -> "Body":
        """Measured from a clip as it plays, or from a single pose. A walk may be on the spot."""
        try:
            walk = find_cycle(character, clip)
        except SurefootError:
            body = cls.of(character, clip, measure_soles(character, clip))
            origin = pelvis(character, clip)[0]
            origin[2] = clip.positions[0, [leg.foot for leg in character.legs], 2].min()
            heading = float(facing(character, clip)[0])
            return replace(body, walker=replace(body.walker, origin=origin, heading=heading))
        body = cls.walking(walk)
        roams = np.ptp(pelvis(character, clip)[:, :2], axis=0).max()
        belt = (roams < _ON_THE_SPOT * walk.size) * walk.travel / walk.loop.period
        return replace(body, walker=replace(body.walker, belt=float(belt)))

    def trackers(self, clip: Clip) -> Clip:
        """The left foot, right foot, waist and head, as the four joints of a clip."""
        character, waist = self.character, self._waist(clip)
        ankles = [clip.positions[:, leg.foot] for leg in character.legs]
        soles = [
            clip.rotations[:, leg.foot] @ sole.mount.T
            for leg, sole in zip(character.legs, self.walker.soles, strict=True)
        ]
        head = clip.positions[:, character.head or HIPS]
        # The clip already turns the head on the neck, so its tracker only turns with the waist.
        positions, rotations = [*ankles, pelvis(character, clip), head], [*soles, waist, waist]
        return Clip(clip.fps, np.stack(positions, 1), np.stack(rotations, 1))

    def carry(self, clip: Clip, shown: Sequence[Remapped]) -> Clip:
        """`clip` with its waist and head where they are shown. The legs are still to be solved."""
        character, body = self.character, clip.copy()
        waist = np.array([each.waist.position for each in shown])
        rotation = np.array([each.waist.rotation for each in shown])
        change = rotation @ inverse(self._waist(clip))
        centre = pelvis(character, clip)
        turn(body, slice(None), change, centre)
        body.positions[:] += (waist - centre)[:, None]
        incline, heading = np.array([(each.incline, each.heading) for each in shown]).T
        lean(character, body, lean_for(incline), heading)
        head = np.array([each.head.position for each in shown])
        shortfall = head - body.positions[:, character.head or HIPS]
        move_head(character, body, shortfall, self.walker.size)
        if character.head is not None:
            look = np.array([each.head.rotation for each in shown]) @ inverse(rotation)
            neck = body.positions[:, character.head].copy()
            turn(body, character.subtree(character.head), look, neck)
        return body

    def with_legs(self, body: Clip, feet: Sequence[FootPose]) -> Clip:
        clip = body.copy()
        legs = zip(self.character.legs, self.walker.soles, feet, self.hinges, strict=True)
        for leg, sole, foot, hinge in legs:
            own = body.rotations[:, leg.foot] @ sole.mount[0]
            turned = wrapped(heading_of(foot.rotation[..., 0]) - heading_of(own))
            solve_leg(clip, leg, sole, foot, hinge, KNEE_FOLLOWS * turned)
        return clip

    def _waist(self, clip: Clip) -> Floats:
        """The frame whose X axis joins the hips."""
        left, right = (clip.positions[:, leg.thigh] for leg in self.character.legs)
        across = unit(right - left)
        return about_z(heading_of(across) + np.pi / 2) @ about_y(-np.arcsin(across[:, 2]))


def samples_of(trackers: Clip, times: Floats) -> list[Sample]:
    return [
        Sample(time, *map(Pose, positions, rotations))
        for time, positions, rotations in zip(
            times.tolist(), trackers.positions, trackers.rotations, strict=True
        )
    ]


def feet_of(shown: Sequence[Remapped]) -> list[FootPose]:
    """Each foot's track."""
    return [
        FootPose(*map(np.array, zip(*((*foot.pose, foot.bend) for foot in feet), strict=True)))
        for feet in zip(*(each.feet for each in shown), strict=True)
    ]
