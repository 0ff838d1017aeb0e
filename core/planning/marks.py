"""Hit the artist's marks: a frame to arrive on, and footprints to stand in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil, floor

import numpy as np

from ..contacts.contact import Foothold
from ..contacts.footholds import rest_feet
from ..errors import SurefootError, place
from ..motion.rotations import length
from ..request import WORK_RATE, Footprint, Request, Stop
from ..terrain.terrain import Terrain
from .schedule import schedule
from .stepper import Pace, Stepper

STRIDES = (0.75, 1.2)  # The least and the most, beside the clip's own, that still look like it.
TEMPOS = (0.7, 1.35)  # The same for its cadence.
_IN_PLACE_OF = 0.7  # Leg lengths within which a pin stands in for a step of a turn or a stand.


def on_time(
    plan: Callable[[Pace], list[Foothold]],
    paces: Sequence[Pace],
    stepper: Stepper,
    before: list[Foothold],
    stop: Stop,
    request: Request,
) -> list[Foothold]:
    """The footholds that `plan` gives to follow `before`, at the first pace that is on time."""
    if stop.arrive is None:
        return plan(paces[0])
    departs = schedule(stepper, before).end if before else 0.0
    allowed = max(stop.arrive - departs, 1e-3)

    def paced(steps: list[Foothold], tempo: float) -> list[Foothold]:
        return [replace(step, tempo=step.tempo * tempo) for step in steps]

    def taken(steps: list[Foothold], tempo: float) -> float:
        timed = schedule(stepper, before + paced(steps, tempo))
        # A shot that ends in mid-stride must reach its last frame, whatever the rounding.
        return (timed.lands[-1] if steps[-1].pause else timed.end - 1 / WORK_RATE) - departs

    possible = []
    for pace in paces:
        # Stride and cadence share the change. If that is not enough, stride gives all that it has.
        late = taken(plan(pace), 1.0) / allowed
        for stretch in (np.clip(np.sqrt(late), *STRIDES), STRIDES[int(late > 1)]):
            steps = plan(replace(pace, stretch=float(stretch)))
            slowest, fastest = (taken(steps, tempo) for tempo in TEMPOS)
            if fastest <= allowed <= slowest:
                slowness = np.interp(allowed, [fastest, slowest], 1 / np.array(TEMPOS[::-1]))
                return paced(steps, float(1 / slowness))
        possible.append(float(np.clip(allowed, fastest, slowest)))
    nearest = min(possible, key=lambda seconds: abs(seconds - allowed))
    asked, done = (stop.arrive, "reached") if stop.seated is None else (stop.seated, "sat on")
    frame = request.first_frame + (departs + nearest + asked - stop.arrive) * request.fps
    name = f'"{stop.name}"' if stop.name else "The end of the route"
    raise SurefootError(
        f"{name} cannot be {done} at a natural pace on frame "
        f"{request.first_frame + round(asked * request.fps)}. The nearest that can is frame "
        f"{ceil(frame) if allowed < nearest else floor(frame)}. Use that, or change the distance."
    )


def pinned(
    stepper: Stepper, terrain: Terrain, footholds: list[Foothold], footprints: Sequence[Footprint]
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
        if away[index] > _IN_PLACE_OF * stepper.size:
            raise SurefootError(
                f'The footprint "{pin.name}" at {place(pin.position)} is out of this foot\'s reach '
                "from the route and the other pinned footprints. Move it, or unpin it."
            )
        old = footholds[index]
        at, heading = np.append(pin.position[:2], old.position[2]), np.array([pin.heading])
        rested = rest_feet(
            terrain, stepper.soles[pin.side], pin.side, at[None], heading, stepper.size
        )[0]
        place_ = {
            name: getattr(rested, name)
            for name in ("position", "heading", "normal", "support", "edge")
        }
        footholds[index] = replace(old, **place_, nudge=pin.nudge, pin=pin.name)
    return footholds
