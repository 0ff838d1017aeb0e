"""A character as the traffic sees it: where its body is, given its footholds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from ...arrays import Indices, Mask
from ...contacts.contact import Foothold
from ...gait.cycle import Cycle
from ...motion.character import HIPS
from ...motion.rotations import forward_of, length, unit
from ...motion.signals import arc_length, ease, interpolate
from ...request import WORK_RATE
from ...terrain.grid import spread
from ..schedule import schedule
from ..stepper import Stepper
from ..transit.trip import Trip
from .tracks import RATE, Cylinder, Trajectory
from .traffic import Passage, Traffic

TIGHTEST = 0.7
"""The least share of their clearance that two may start with. Any nearer, and trunks touch."""
LOOK = 0.25  # s between looks at who is near, in a stand.
_SHOULDER_TO_SHOULDER = 0.72  # Share of the clearance that is kept on a seat, with the arms in.
_NEARBY = 4.0  # Radii from a start or a seat, within which it stays that tight.
_WIDEST = 0.6  # Leg lengths that a body's radius may be, whatever it carries.
_MARGIN = 0.03  # Leg lengths round the skin.
_LONGEST_TRANSFER = 0.2  # s, either way.


@dataclass(frozen=True)
class Agent:
    """A body among traffic. Its shot begins on the scene's second `epoch`.

    Its hips are midway between its feet `transfer` seconds after one lands.
    """

    body: Cylinder
    stepper: Stepper
    epoch: float = 0.0
    transfer: float = 0.08

    def track(self, trip: Trip) -> Trajectory:
        """In the world, with each ride."""
        passage = self.steps(trip.footholds, 1).passage
        track = Trajectory.through(self.body, passage.times, passage.points)
        if not any(mount.bearer for mount in trip.mounts):
            return track
        bearer = trip.mounts[-1].bearer
        end = max(track.end - self.epoch, bearer.times[-1] if bearer else 0)
        times = np.arange(0, end, 1 / RATE)
        points, on = track.at(times + self.epoch), trip.lands.searchsorted(times, "right")
        mounts = [trip.mounts[max(at - 1, 0)] for at in on]
        for _, spell in groupby(range(len(times)), lambda at: id(mounts[at])):
            own = list(spell)
            points[own] = mounts[own[0]].motion.track(points[own], times[own])
        return Trajectory(self.body, self.epoch, points)

    def steps(self, footholds: Sequence[Foothold], first: int) -> "Steps":
        """From the moment at which the foothold at index `first` is left."""
        timed, places = schedule(self.stepper, footholds), np.array([h.position for h in footholds])
        pauses = np.array([hold.pause for hold in footholds])
        lands = self.epoch + timed.lands + self.transfer
        # Half-way through each step, as it lands, and then at each look round in a stand.
        looks = np.ceil(pauses[first + 1 :] / LOOK).astype(int)
        step, rank = spread(2 + looks)
        owners = step + first + 1
        since = pauses[owners] * (rank - 1) / np.maximum(looks[step], 1)
        times = lands[owners] + np.where(rank, since, -timed.seconds[owners] / 2)
        owners, clock = np.append(first, owners), np.append(lands[first] + pauses[first], times)
        is_standing = np.append(pauses[first] > 0, rank > 1)
        knots = np.column_stack([lands, lands + pauses])[1:].ravel()
        middles = np.repeat(places[1:] + places[:-1], 2, 0) / 2
        points = interpolate(clock, np.maximum.accumulate(knots), middles)
        moves = np.diff(points[:, :2], axis=0, prepend=points[:1, :2])
        speeds = length(moves) / np.maximum(np.diff(clock, prepend=-np.inf), 1 / WORK_RATE)
        facing = forward_of(np.array([hold.facing for hold in footholds])[owners])[:, :2]
        ahead = unit(moves + 1e-3 * facing)
        passage = Passage(points, clock, ahead, self.body.reach(speeds), np.ones(len(clock)))
        return Steps(passage, owners, is_standing)

    def require_clear(self, traffic: Traffic, track: Trajectory) -> None:
        """The whole journey, with what no search chose: the first stand, acts and rides."""
        times = np.arange(self.epoch, track.end - 2 / RATE, 1 / RATE)
        points = track.at(times)
        traffic = traffic.near(self.body, track.points, 0)
        if (traffic.gaps(self.body, points, times) < TIGHTEST - 0.02).any():
            raise traffic.jam(self.body, points, times)

    def squeezed(self, traffic: Traffic, passage: Passage, sits: bool) -> Passage:
        """With less room asked for beside a neighbour at the start, and on a seat at the end."""
        along = arc_length(passage.points) / (_NEARBY * self.body.radius)
        gap = traffic.gaps(self.body, passage.points[:1], passage.times[:1]).min(initial=np.inf)
        room, from_start, from_end = passage.room, ease(along - 0.5), ease(along[-1] - along - 0.5)
        room = room - (1 - from_start) * (room - max(gap - 0.05, TIGHTEST)).clip(0)
        room = room - (1 - from_end) * (room - (_SHOULDER_TO_SHOULDER if sits else 1)).clip(0)
        reach = passage.reach * (from_start if gap < 1 else 1) * (from_end if sits else 1)
        return replace(passage, room=room, reach=reach)


@dataclass(frozen=True)
class Steps:
    """A passage over footholds: each station's foothold, and whether it is a stand there."""

    passage: Passage
    owners: Indices
    stands: Mask


def agent_of(cycle: Cycle, stepper: Stepper) -> Agent:
    """As wide as its walk swings, and as far ahead of its feet."""
    body, skin = Cylinder.usual("", cycle.size), cycle.character.skin
    if skin is not None:
        clip = cycle.play(np.linspace(0, cycle.loop.period, 16), WORK_RATE)
        width = np.abs(skin.pose(clip) - clip.positions[:, [HIPS]])[..., 0].max()
        radius = np.clip(width + _MARGIN * cycle.size, body.radius, _WIDEST * cycle.size)
        body = replace(body, radius=float(radius))
    falls = [cycle.footfall(index) for index in range(3)]
    hips = cycle.play(np.array([fall.lands for fall in falls[1:]]), WORK_RATE).positions[:, HIPS]
    middle = (falls[0].position + 2 * falls[1].position + falls[2].position) / 4
    transfer = (
        (middle - hips.mean(0)) @ forward_of(cycle.bearing) * cycle.loop.period / cycle.travel
    )
    return Agent(
        body, stepper, 0.0, float(np.clip(transfer, -_LONGEST_TRANSFER, _LONGEST_TRANSFER))
    )
