"""Sit down, stay and stand up, in a pause that the walk has left for it."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats
from ...contacts.contact import Contact, Foothold
from ...gait.clip_set import widened_mix
from ...goals.look_at import LookAt
from ...kinematics.foot import read_feet
from ...motion.character import tempo_of
from ...motion.rotations import about_z, forward_of, right_of
from ...motion.signals import spells, window
from ...plan import MotionPlan
from ...planning.seats.seat import Seat
from ...request import Clips, Request, Stop
from ...style import Style
from ...terrain.terrain import Terrain
from ..overlay import Overlay
from .authored_clip import AuthoredSit
from .motion import seated_motion
from .shifting import Shift
from .stirring import Stirring
from .timing import Timeline, measured_moves

_EARLY = 0.15  # s by which sitting down begins before the last step lands.
_STEPPING_OFF = 0.36  # Share of standing up that is still to come as the first step begins.
_DOWN = 0.98  # Share of its drop that the pelvis has made once the sitter is seen to be down.
_FADE = 0.3  # s in which the legs are handed over from the walk, and back.
_CLIMB = 1.2  # Getting onto a high seat takes this much longer.
_LEAST_STAY = 1.25  # s, at the end of a shot.
_TURNING_ROOM = 0.3  # Leg lengths in front of the stance at which one turns, if there is room.
_BODY_ROOM = 0.32  # Leg lengths round a body.
_LOOKING = (2.6, 1.3)  # s before the last step lands between which one looks at the seat.
_HEAD_SHARE = 0.6  # Of that look. The eyes give the rest.


@dataclass(frozen=True)
class Sit:
    """A journey's `Act`. `authored` is the artist's own sitting clip, if they have one."""

    seat: Seat
    timeline: Timeline
    approach: Floats
    authored: AuthoredSit | None
    clips: Clips
    style: Style
    seed: int
    shift: Shift | None = None
    at_table: bool = False

    @classmethod
    def on(
        cls,
        clips: Clips,
        terrain: Terrain,
        request: Request,
        stop: Stop,
        rises: bool,
        seat: Seat,
        shift: Shift | None = None,
    ) -> "Sit":
        own = AuthoredSit.read(seat.body, clips.sitting.clip) if clips.sitting else None
        pace = tempo_of(seat.body.size) * (_CLIMB if seat.furniture.high else 1)
        down, up = (replace(move, seconds=pace * move.seconds) for move in measured_moves())
        wait = request.wait if stop.wait is None else stop.wait
        wait = wait if rises else max(wait, _LEAST_STAY)
        wait += shift.seconds * (1 + rises) if shift else 0
        if own:
            down, up, wait = own.down or down, own.up or up, max(wait, own.least_stay)
        timeline = Timeline(down, wait, up if rises else None)
        if not (seat.furniture.high or (own and own.up)):
            timeline = replace(timeline, overlap=_STEPPING_OFF)
        approach = _before(seat, terrain)
        return cls(seat, timeline, approach, own, clips, request.style, request.seed, shift)

    def lasting(self, seconds: float) -> "Sit":
        """With the stay that fills a pause."""
        stay = max(self.timeline.stay + seconds - self.seconds, 0.0)
        return replace(self, timeline=replace(self.timeline, stay=stay))

    def longer(self, seconds: float) -> "Sit":
        return replace(self, timeline=replace(self.timeline, stay=self.timeline.stay + seconds))

    @property
    def rising(self) -> float:
        return self.seconds + _EARLY - self.timeline.down.seconds - self.timeline.stay

    def progress(self, clock: Floats, start: float) -> Floats:
        """From 0 to 1 and back, at each second of a shot, in which it begins at `start`."""
        return self.timeline.phases(clock - start + _EARLY, 1 / (clock[1] - clock[0])).progress

    def shifted(self, clock: Floats, start: float) -> Floats:
        """How far its shift has gone likewise."""
        return self.shift.done(self.timeline, clock - start + _EARLY) if self.shift else 0 * clock

    @property
    def stance(self) -> tuple[Foothold, Foothold]:
        return self.seat.stance

    exit = stance

    @property
    def seconds(self) -> float:
        return min(self.timeline.seconds, self.timeline.walks_off) - _EARLY

    @property
    def lead_in(self) -> float:
        down = self.timeline.down
        return (
            float(np.interp(_DOWN, down.drop, np.linspace(0, down.seconds, len(down.drop))))
            - _EARLY
        )

    @property
    def leaving(self) -> Floats:
        """From a seat, the first step is straight out."""
        return np.array([_middle(self.seat), self.approach])

    def over(self, plan: MotionPlan, start: float) -> MotionPlan:
        """Fill the pause that begins `start` seconds in."""
        seat, timeline, fps = self.seat, self.timeline, plan.guide.fps
        clock = np.arange(len(plan.guide)) / fps - (start - _EARLY)
        end = timeline.seconds if timeline.up else np.inf
        frames = np.flatnonzero((clock >= 0) & (clock <= end))
        phases = timeline.phases(clock[frames], fps)
        standing = seat.clip_from_world(plan.guide[frames])
        stirring = Stirring.of(phases, self.style, self.seed)
        motion = seated_motion(
            seat, standing, timeline, phases, stirring, self.authored, self.shift, self.at_table
        )
        guide, times = seat.clip_to_world(motion.clip), np.append(frames / fps, np.inf)
        contacts = []
        for effector, during, position, heading, normal in motion.rests:
            pose = seat.to_world(position), seat.heading + heading
            normal = about_z(seat.heading) @ normal
            for first, stop in spells(during):
                lifts = times[stop] if stop == len(frames) else times[stop - 1]
                contacts.append(
                    Contact(effector, *pose, times[first], min(lifts, start + 1e5), normal)
                )
        contacts.sort(key=lambda each: each.lands)
        mix = None
        if motion.mix is not None and self.clips.sitting:
            mix = widened_mix(motion.mix, self.clips.sitting, self.clips.all)
        feet = read_feet(plan.character, plan.soles, guide)
        share = window(clock[frames], _FADE, end - _FADE, _FADE)
        overlay = Overlay(frames, share, guide, feet, contacts, mix, motion.mixed)
        plan = replace(overlay, leaves=start + self.seconds if timeline.up else np.inf).over(plan)
        if self.shift:
            turned = self.shift.turns * self.shift.shares(self.shift.done(timeline, clock))[2]
            plan = replace(plan, heading=plan.heading + turned)
        looks = LookAt(
            np.zeros(1),
            seat.edge[None],
            _HEAD_SHARE * self.style.gaze,
            (start - _LOOKING[0], start - _LOOKING[1]),
        )
        return replace(plan, goals=(*plan.goals, looks))


def _middle(seat: Seat) -> Floats:
    return (seat.stance[0].position + seat.stance[1].position) / 2


def _before(seat: Seat, terrain: Terrain) -> Floats:
    """Where to turn for a seat: a little in front of it, if a table there leaves the room."""
    size = seat.body.size
    ahead, middle = forward_of(seat.heading) * size, _middle(seat)
    reaches = np.arange(0, _TURNING_ROOM + _BODY_ROOM, 0.02)
    across = np.linspace(-_BODY_ROOM, _BODY_ROOM, 7)[:, None] * right_of(seat.heading) * size
    probes = middle + reaches[:, None, None] * ahead + across
    tops = terrain.near(middle[None], 2 * size).height(probes, middle[2] + size).max(1)
    taken = reaches[(tops > middle[2] + 0.1 * size) & (reaches > _BODY_ROOM / 2)]
    return middle + np.clip(taken.min(initial=np.inf) - _BODY_ROOM, 0, _TURNING_ROOM) * ahead
