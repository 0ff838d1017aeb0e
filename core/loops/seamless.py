"""Perform a steady stride over and over, and keep one lap from the middle."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..gait.clip_set import ClipSet
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.retime import cross_fade
from ..motion.rotations import length
from ..motion.signals import ease
from ..performance import Performance
from ..planning.journey import Journey, plan_journey
from ..planning.schedule import Schedule, schedule
from ..report import LoopFigures
from ..request import WORK_RATE, Clips, Request
from ..solve.solver import solve
from ..sources.route import acts_of, stepper_of, walk_journey
from ..terrain.terrain import Terrain
from .ground import repeated
from .lap import Lap
from .steady import find_steady

_FORESIGHT = 2.5  # Leg lengths over which either end of a route tells on the body, by its gaze.
_SEAM = 0.3  # Share of a stride after the left foot lands. Walks and runs are smoothest there.
_FEWEST_FRAMES = 4  # As many as a cubic needs.


def perform_loop(
    character: Character, clips: Clips, terrain: Terrain, request: Request
) -> tuple[Performance, LoopFigures]:
    """One stride, from where the right foot passes the left. It ends as it began, one lap on."""
    request = replace(request, style=replace(request.style, variation=0.0))
    clip_set = ClipSet.of(character, clips, request.style.stance_width, strides=1)
    stepper = stepper_of(clip_set)
    journey = plan_journey(stepper, terrain, request, acts_of(clip_set, clips, terrain, request))
    steady = find_steady(journey.footholds, terrain, stepper.size)
    lap = steady.lap
    margin = 2 + int(_FORESIGHT * stepper.size / length(lap.travel[:2]))
    footholds = steady.footholds(margin, margin + 2)

    timed = schedule(stepper, footholds)
    first = 2 * margin + 1
    frames = max(round((timed.lands[first + 2] - timed.lands[first]) * request.fps), _FEWEST_FRAMES)
    # A lap is whole samples as it is solved, so that all laps are alike; and then whole frames.
    seconds = round(frames / request.fps * WORK_RATE) / WORK_RATE
    plan = walk_journey(
        clip_set, clips, Journey(footholds, [], []), _regular(timed, first, seconds), request
    )
    ground = repeated(terrain, lap, range(-margin - 2, margin + 5), stepper.size)
    laps = replace(solve(plan, ground, frames / seconds), notes=tuple(journey.notes))
    start = _quietest(laps.clip, margin * frames, frames)
    loop = _one_lap(character, laps, lap, start, frames, request.fps)

    travel = loop.root[-1] - loop.root[0]
    distance = float(length(travel[:2]) / np.sinc(lap.turn / (2 * np.pi)))
    speed = distance * request.fps / frames
    x, y, rise = travel.tolist()
    return loop, LoopFigures(frames, (x, y, rise), distance, rise, np.degrees(lap.turn), speed)


def _regular(timed: Schedule, first: int, seconds: float) -> Schedule:
    """Every stride is as the one from foothold `first`, but takes `seconds`. One lands at 0."""

    def alike(track: Floats) -> Floats:
        return np.resize(track[first + 1 : first + 3], len(track))

    steps = alike(timed.seconds) * seconds / timed.seconds[first + 1 : first + 3].sum()
    lands = np.cumsum(steps) - seconds
    shapes = {name: alike(getattr(timed, name)) for name in ("advance", "rise", "stairs")}
    return replace(timed, lands=lands, seconds=steps, end=lands[-1], **shapes)


def _quietest(clip: Clip, landing: int, frames: int) -> int:
    """Of the two frames at the seam's place in a lap, the one further from any joint's jolt."""
    jolts = length(np.diff(clip.positions[landing - 1 : landing + frames + 1], 2, axis=0))
    at = int(_SEAM * frames)
    return landing + at + int((jolts / (jolts.max(0) + 1e-9))[at : at + 2].max(1).argmin())


def _one_lap(
    character: Character, laps: Performance, lap: Lap, start: int, frames: int, fps: float
) -> Performance:
    own, following = (slice(at, at + frames + 1) for at in (start, start + frames))
    phase = np.linspace(0, 1, frames + 1)
    # The solver stops a hair short of its answer. So begin as the next lap does, and the seam is
    # a frame like any other.
    clip = cross_fade(
        lap.clip(laps.clip[following], -1), laps.clip[own], ease(phase), character.parents
    )
    # An engine moves its character evenly, and so does the root.
    middle = lap.moved(laps.root[own], -phase)[:-1].mean(0)
    heading = (laps.heading[own] - phase * lap.turn)[:-1].mean() + phase * lap.turn
    contacts = []
    for each in laps.contacts:
        lands, lifts = (np.multiply([each.lands, each.lifts], laps.clip.fps) - start).round(6)
        if lands <= frames and lifts >= 0:
            contacts.append(replace(each, lands=lands / fps, lifts=lifts / fps))
    return replace(
        laps,
        clip=replace(clip, fps=fps),
        mix=laps.mix[own],
        root=lap.moved(middle, phase),
        heading=heading,
        contacts=tuple(contacts),
    )
