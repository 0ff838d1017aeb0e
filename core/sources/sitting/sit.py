"""Sit down, stay and stand up, in a pause that the walk has left for it."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats, Mask
from ...contacts.contact import Contact
from ...gait.walk import Walk
from ...motion.character import ADULT_LEG, LEFT, RIGHT
from ...motion.clip import Clip
from ...motion.pose import pelvis
from ...motion.signals import spells
from ...performance import Performance, Sitting
from ...planning.seats.authored_clip import AuthoredSit
from ...planning.seats.seat import Seat
from ...planning.seats.timing import Timeline, measured_moves
from .motion import SeatedMotion, seated_motion

# Seconds by which sitting down begins before the last step lands, and rising ends after the pause.
_EARLY, _LATE = 0.15, 0.2
_CLIMB = 1.2  # Getting onto a high seat takes this much longer.
_BEYOND = 10.0  # s past the end of the shot, for what lasts until then.


def sit_seconds(seat: Seat, wait: float, rises: bool, own: Clip | None) -> float:
    """The pause to leave on the stance, for `wait` seconds seated."""
    timeline = _timeline(seat, wait, rises, AuthoredSit.read(seat.body, own) if own else None)
    return timeline.seconds - _EARLY - _LATE * rises


def sit(
    walk: Walk,
    performance: Performance,
    seat: Seat,
    start: float,
    wait: float,
    rises: bool,
    own: Clip | None,
) -> Performance:
    """Fill the pause that begins `start` seconds in. `own` is the artist's sitting clip."""
    clip, artist = performance.clip.copy(), AuthoredSit.read(seat.body, own) if own else None
    timeline, begins = _timeline(seat, wait, rises, artist), start - _EARLY
    clock = np.arange(len(clip)) / clip.fps
    frames = np.flatnonzero(
        (clock >= begins) & ((clock <= begins + timeline.seconds) | (not rises))
    )
    phases = timeline.phases(clock[frames] - begins, clip.fps)
    motion = seated_motion(seat, seat.clip_from_world(clip[frames]), timeline, phases, artist)

    world, root = seat.clip_to_world(motion.clip), performance.root.copy()
    moved = pelvis(walk.character, world) - pelvis(walk.character, clip[frames])
    root[frames, :2] += moved[:, :2]
    clip.positions[frames], clip.rotations[frames] = world.positions, world.rotations
    times = np.append(clock[frames], clock[frames[-1]] + _BEYOND)
    sitting = Sitting(*_span(motion.borne, times), seat.to_world(motion.contact))
    return replace(
        performance,
        clip=clip,
        root=root,
        footsteps=_footsteps(performance.footsteps, seat, motion, times),
        sittings=(*performance.sittings, sitting),
    )


def _timeline(seat: Seat, wait: float, rises: bool, own: AuthoredSit | None) -> Timeline:
    pace = np.sqrt(seat.body.size / ADULT_LEG) * (_CLIMB if seat.furniture.high else 1)
    down, up = (replace(move, seconds=pace * move.seconds) for move in measured_moves())
    if own:
        down, up, wait = own.down or down, own.up or up, max(wait, own.least_stay)
    return Timeline(down, wait, up if rises else None)


def _span(during: Mask, times: Floats) -> tuple[float, float]:
    """From the first frame on which something holds, to the one after the last."""
    runs = spells(during)
    return float(times[runs[0, 0]]), float(times[runs[-1, 1]])


def _footsteps(
    footsteps: tuple[Contact, ...], seat: Seat, motion: SeatedMotion, times: Floats
) -> tuple[Contact, ...]:
    """Cut each foot's stance where it leaves the floor, and add its time on the rung."""
    steps = list(footsteps)
    for side, share in zip((LEFT, RIGHT), motion.off_floor, strict=False):
        lifts, lands = _span(share > 0, times)
        lifts -= times[1] - times[0]
        at = max(i for i, step in enumerate(steps) if step.side == side and step.lands < lifts)
        stance = steps[at]
        steps[at] = replace(stance, lifts=lifts)
        if seat.furniture.rung is not None:
            position = seat.to_world(seat.furniture.rung[side])
            arrives, leaves = _span(share == 1, times)
            leaves -= times[1] - times[0]
            steps.append(Contact(side, position, seat.heading, lands=arrives, lifts=leaves))
        if share[-1] == 0:
            steps.append(replace(stance, lands=lands, pause=0.0))
    return tuple(sorted(steps, key=lambda step: step.lands))
