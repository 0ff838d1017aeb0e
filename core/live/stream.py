"""Loop a clip through the live remapper, and keep what it shows."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil

import numpy as np
from scipy.sparse import csr_array

from ..contacts.contact import Contact, Foothold
from ..contacts.stances import Stances
from ..errors import NoWalkError, SurefootError
from ..gait.cycle import Cycle, find_cycle
from ..gait.toe_heel import Anchors, State
from ..limits import check_samples
from ..motion.character import LEFT, RIGHT, Character
from ..motion.clip import Clip
from ..motion.signals import ease, spells
from ..performance import Performance
from ..request import Request
from ..solve.settling import settling
from ..style import Style
from ..terrain.ground import Ground
from ..terrain.scene import Scene
from ..terrain.terrain import Terrain
from .body import Body, feet_of, samples_of
from .remapper import RATE, LiveRemapper, plan_for
from .samples import Remapped

_SPARE_STEPS = 6  # Played beyond the plan, in case the remapper takes more.
_COMING_TO_REST = 0.4  # s in which the arms stop swinging.


def perform_live(
    character: Character,
    source: Clip,
    terrain: Terrain,
    request: Request,
    anchors: Anchors | None = None,
) -> Performance:
    """As `perform`, but at the clip's own cadence and with no look ahead in time."""
    # The remapper sets the stride, so all of a change of speed is in the cadence.
    walk = find_cycle(character, source)
    if walk.runs or walk.bearing:
        raise NoWalkError(
            f'The animation of "{character.name}" is not a forward walk, and Live follows nothing '
            "else. Pick one, or turn off Live."
        )
    body = Body.walking(walk, request.style.stance_width)
    footholds = plan_for(body.walker, terrain, replace(request, style=Style()))

    # Samples fall on the frames, and between them too if the frame rate is under the paper's.
    every = ceil(RATE / request.fps - 1e-6)
    rate = every * request.fps
    first = int(walk.footfalls[0].side != footholds[0].side)
    start = (walk.footfall(first + 1).lands + walk.footfall(first).lifts) / 2
    stop = walk.footfall(first + len(footholds) + _SPARE_STEPS).lands
    tick = request.style.speed / rate
    check_samples("This walk", int((stop - start) / tick), "Shorten its route, or raise its speed")
    times = np.arange(start, stop, tick)
    gain = np.ones(len(times))
    remapper = LiveRemapper(terrain, footholds, body.walker, anchors=anchors)
    shown = _stream(remapper, body, walk.play(times, rate))
    frames = _frames_needed(walk, shown, footholds[-1], rate)
    if footholds[-1].pause:
        # The arms come to rest as the last step closes.
        end = times[frames - 1] - footholds[-1].pause * request.style.speed
        gain = 1 - ease((times - end) / _COMING_TO_REST)
        shown = _stream(remapper, body, walk.play(times, rate, gain))

    kept = slice(0, frames, every)
    times, gain, shown = times[kept], gain[kept], shown[kept]
    carried, feet = body.carry(walk.play(times, request.fps, gain), shown), feet_of(shown)
    footsteps, rough = footsteps_of(shown, request.fps), body.with_legs(carried, feet)
    ground = Ground(Scene(terrain.near(carried.positions[:, 0], 2 * walk.size)), times)
    for side, sole in enumerate(walk.soles):
        stances = Stances.of(footsteps, side, len(shown), request.fps)
        offset = settling(sole.skin.pose(rough), sole, stances, ground, walk.size)
        feet[side] = replace(feet[side], ankle=feet[side].ankle + offset)
    mix = walk.mix(times, gain)
    return performance_of(body.with_legs(carried, feet), csr_array(mix), shown, body)


def performance_of(
    clip: Clip, mix: csr_array, shown: Sequence[Remapped], body: Body
) -> Performance:
    root, heading = np.array([s.root for s in shown]), np.array([s.heading for s in shown])
    return Performance(clip, mix, root, heading, footsteps_of(shown, clip.fps), body.walker.soles)


def footsteps_of(shown: Sequence[Remapped], fps: float) -> tuple[Contact, ...]:
    footsteps = []
    for side in (LEFT, RIGHT):
        feet = [each.feet[side] for each in shown]
        for first, stop in spells(np.array([foot.state != State.LIFT for foot in feet])):
            footsteps.append(feet[first].foothold.held(first / fps, (stop - 1) / fps))
    return tuple(sorted(footsteps, key=lambda step: (step.lands, step.lifts)))


def _stream(remapper: LiveRemapper, body: Body, clip: Clip) -> list[Remapped]:
    remapper.restart()
    shown = map(remapper.update, samples_of(body.trackers(clip), np.arange(len(clip)) / clip.fps))
    return [each for each in shown if each is not None]


def _frames_needed(walk: Cycle, shown: list[Remapped], last: Foothold, rate: float) -> int:
    """To a stand at a goal; else to the end of the double support on the last foothold."""
    arrival = next((frame for frame, each in enumerate(shown) if each.arrived), None)
    if arrival is None:
        raise SurefootError(
            f'The steps of "{walk.character.name}" are too slight to be followed live. '
            "Pick a walk that lifts its feet, or bake without Live."
        )
    if last.pause:
        return min(arrival + round(last.pause * rate), len(shown))
    aloft = np.array([[foot.state == State.LIFT for foot in each.feet] for each in shown[:arrival]])
    # The last swing only closes up. Some walks begin it on the very frame of the last landing.
    closes = int(spells(aloft[:, aloft[-1].argmax()])[-1, 0])
    return closes + int(aloft[closes - 1].any())
