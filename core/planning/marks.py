"""Hit the artist's marks: a frame to arrive on, and footprints to stand in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil, floor

import numpy as np

from ..contacts.contact import Foothold
from ..contacts.footholds import rest_feet
from ..errors import SurefootError, place
from ..gait.walk import Walk
from ..motion.rotations import length
from ..request import WORK_RATE, Footprint, Request
from ..terrain.terrain import Terrain
from .schedule import schedule
from .stepper import Stepper

# The least and the most, beside the walk's own, that still look like that walk.
_STRIDES, _TEMPOS = (0.75, 1.2), (0.7, 1.35)
_IN_PLACE_OF = 0.7  # Leg lengths within which a pin stands in for a step of a turn or a stand.


def on_time(
    plan: Callable[[Stepper], list[Foothold]],
    walk: Stepper,
    before: list[Foothold],
    arrive: float | None,
    name: str,
    request: Request,
) -> list[Foothold]:
    """The footholds that `plan` gives to follow `before`, paced to end at `arrive` seconds."""
    steps = plan(walk)
    if arrive is None:
        return steps
    assert isinstance(walk, Walk), "Only a clip has a cadence to change."
    departs = schedule(walk, before).end if before else 0.0

    def taken(steps: list[Foothold], tempo: float) -> float:
        timed = schedule(walk, before + [replace(step, tempo=tempo) for step in steps])
        # A shot that ends in mid-stride must reach its last frame, whatever the rounding.
        return (timed.when[-2] if steps[-1].pause else timed.end - 1 / WORK_RATE) - departs

    allowed = max(arrive - departs, 1e-3)
    for stride in (np.sqrt(taken(steps, 1.0) / allowed), None):
        # Stride and cadence share the change. If that is not enough, stride gives all that it has.
        stride = stride or _STRIDES[int(taken(steps, 1.0) > allowed)]
        speed = walk.style.speed * float(np.clip(stride, *_STRIDES)) ** 2
        steps = plan(replace(walk, style=replace(walk.style, speed=speed)))
        slowest, fastest = (taken(steps, tempo) for tempo in _TEMPOS)
        if fastest <= allowed <= slowest:
            tempo = 1 / np.interp(allowed, [fastest, slowest], 1 / np.array(_TEMPOS[::-1]))
            return [replace(step, tempo=float(tempo)) for step in steps]

    early = allowed < fastest
    frame = request.first_frame + (departs + (fastest if early else slowest)) * request.fps
    raise SurefootError(
        f"{name} cannot be reached at a natural walk on frame "
        f"{request.first_frame + round(arrive * request.fps)}. The nearest that can is frame "
        f"{ceil(frame) if early else floor(frame)}. Use that, or change the distance."
    )


def pinned(
    walk: Stepper, terrain: Terrain, footholds: list[Foothold], footprints: Sequence[Footprint]
) -> list[Foothold]:
    """Put each pin that no stride took in the place of the nearest free step of its foot."""
    footholds, taken = list(footholds), {hold.pin for hold in footholds}
    for pin in (mark for mark in footprints if not mark.deleted and mark.name not in taken):
        away = [
            float(length(hold.position - pin.position))
            if hold.side == pin.side and not hold.pin
            else np.inf
            for hold in footholds
        ]
        index = int(np.argmin(away))
        if away[index] > _IN_PLACE_OF * walk.size:
            raise SurefootError(
                f'The footprint "{pin.name}" at {place(pin.position)} is out of this foot\'s reach '
                "from the route and the other pinned footprints. Move it, or unpin it."
            )
        old = footholds[index]
        at, heading = np.append(pin.position[:2], old.position[2]), np.array([pin.heading])
        rested = rest_feet(terrain, walk.soles[pin.side], pin.side, at[None], heading, walk.size)[0]
        rested = replace(rested, hurdle=old.hurdle, pause=old.pause, tempo=old.tempo)
        footholds[index] = replace(rested, nudge=pin.nudge, pin=pin.name)
    return footholds
