"""Time footholds that are already placed, so that the body over them keeps clear of everyone."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ...arrays import Floats
from ...contacts.contact import Foothold
from ...motion.signals import spells
from ..schedule import schedule
from .agent import LOOK, Agent, Steps
from .search import Moves, cheapest
from .traffic import TOUCH, Passage, Traffic

_TICK = 0.05  # s
_CHANGES = np.arange(-2, 5)  # Ticks that half a step may gain or lose.
_QUICKEST = -0.15  # Share of its time that a step may gain, and still look like the clip's.
_SLOWEST = 0.35  # The same, lost.
_LEAST_TEMPO = 0.72  # Any slower in all, and a walk looks like slow motion.
_UNEVEN = 5.0  # The cost of a step's change of time, by its square over that time.
_HURRY = 3.0  # How much more it costs to gain time than to lose it.
_WAITING = 0.3  # The cost of a second's change of time.
_EARLY = 2.0  # s by which hurrying may bring an agent ahead.


def is_at_ease(agent: Agent, traffic: Traffic, passage: Passage, stays: bool) -> bool:
    """Whether one may go as planned, with nobody in the way or uncomfortably near."""
    here, now = np.zeros(1), np.zeros(1)
    costs = traffic.crowding(agent.body, passage, here, now)[:, 0, 0]
    costs += traffic.courtesy(agent.body, passage, here, passage.times * np.nan)[:, 0]
    costs += traffic.trespass(agent.body, passage.points)
    after = staying(agent, traffic, passage[-1:], here, now, np.inf if stays else 0)
    return bool(costs[1:] @ np.diff(passage.times) + after.sum() < _WAITING)


def staying(
    agent: Agent, traffic: Traffic, passage: Passage, lanes: Floats, delays: Floats, stay: float
) -> Floats:
    """The cost (stations, lanes, delays) of being run into, in `stay` seconds from arriving."""
    if not stay:
        return np.zeros((len(passage.times), len(lanes), len(delays)))
    longest = min(delays[-1] + stay, max(traffic.end - passage.times[0], delays[-1]))
    looks = np.arange(delays[0], longest + 2 * LOOK, LOOK / 2)
    standing = replace(passage, reach=0 * passage.reach, room=passage.room.clip(None, 1))
    touches = traffic.crowding(agent.body, standing, lanes, looks) >= TOUCH
    so_far = np.cumsum(touches, -1)
    first = looks.searchsorted(delays, "right") - 1
    last = np.minimum(looks.searchsorted(delays + stay), len(looks) - 1)
    return TOUCH * LOOK * (so_far[..., last] - so_far[..., first] + touches[..., first])


def paced(
    agent: Agent,
    traffic: Traffic,
    footholds: list[Foothold],
    steps: Steps,
    slack: float,
    stays: bool,
    is_timed: bool,
) -> list[Foothold]:
    """With other tempos and longer stands, that lose up to `slack` seconds. Raises `JamError`.

    One who `stays` at the end must be clear for ever. One who `is_timed` must end on time.
    """
    passage, early, here = steps.passage, round(_EARLY / _TICK), np.zeros(1)
    delays = np.arange(-early, round(slack / _TICK) + 1) * _TICK
    ending = staying(agent, traffic, passage[-1:], here, delays, np.inf if stays else 0)
    if is_timed:
        ending[..., np.arange(len(delays)) != early] = np.inf
    crowding = traffic.crowding(agent.body, passage, here, delays)
    # Someone quick could slip through between two stations.
    crowding = maximum_filter1d(crowding, 3)
    tempos = np.array([hold.tempo for hold in footholds])[steps.owners]
    found = cheapest(_moves(steps, tempos), crowding, (0, early), ending)
    if not found.is_clear:
        raise jam_of(agent, traffic, passage.points, passage.times + delays[found.leaves], stays)

    count = len(footholds)
    lost = np.append(0, found.arrives[1:] - found.leaves[:-1]) * _TICK
    lost = np.bincount(steps.owners, lost, count)
    waits = np.bincount(steps.owners, (found.leaves - found.arrives) * _TICK, count)
    is_walking = np.array([not hold.pause for hold in footholds])
    # Whole ticks would limp.
    for first, stop in spells(is_walking & (np.arange(count) > steps.owners[0])):
        lost[first:stop] = gaussian_filter1d(lost[first:stop], 0.8)
    seconds = np.maximum(schedule(agent.stepper, footholds).seconds, 1e-9)
    return [
        replace(hold, tempo=hold.tempo / (1 + more), pause=hold.pause + wait)
        for hold, more, wait in zip(footholds, lost / seconds, waits, strict=True)
    ]


def jam_of(agent: Agent, traffic: Traffic, points: Floats, times: Floats, stays: bool) -> Exception:
    after = np.arange(times[-1], max(traffic.end, times[-1]) if stays else times[-1], LOOK)
    points = np.vstack([points, np.tile(points[-1], (len(after), 1))])
    return traffic.jam(agent.body, points, np.append(times, after))


def _moves(steps: Steps, tempos: Floats) -> Moves:
    seconds = np.diff(steps.passage.times, prepend=steps.passage.times[0])
    free, lost = (seconds * ~steps.stands)[:, None], _CHANGES * _TICK
    slowest = np.clip(tempos / _LEAST_TEMPO - 1, 0, _SLOWEST)[:, None]
    is_natural = (lost > _QUICKEST * free - _TICK / 2) & (lost < slowest * free + _TICK / 2)
    slowing = _UNEVEN * lost**2 / np.maximum(free, _TICK) + _WAITING * np.abs(lost)
    slowing *= np.where(lost < 0, _HURRY, 1)
    is_leaving = steps.stands & ~np.append(steps.stands[1:], True)
    ones = np.ones(len(seconds))
    return Moves(
        tick=_TICK,
        seconds=seconds.clip(_TICK),
        changes=_CHANGES,
        slowing=np.where(is_natural, slowing, np.inf),
        swerves=np.zeros(1, int),
        swerving=ones,
        lanes=0 * ones[:, None],
        halting=np.where(is_leaving, 0, np.inf),
        shortest=ones.astype(int),
        waiting=_WAITING * _TICK * ones,
    )
