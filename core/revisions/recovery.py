"""A record for a result that has none, such as one from 0.1, told from how it moves."""

from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from ..contacts.contact import Contact, Effector, Foothold
from ..contacts.detection import find_contacts
from ..contacts.stances import Stances
from ..kinematics.foot import read_feet
from ..kinematics.sole import measure_soles
from ..motion.character import Character
from ..motion.clip import Clip
from ..motion.pose import facing, leg_length, pelvis
from ..motion.rotations import length
from ..motion.signals import smooth, spells
from ..plan import Reached, Trace
from ..planning.stepper import Stepper
from ..record import Record, ground_under
from ..request import Request
from ..sources.locomotion import ROOT_LAG
from ..terrain.terrain import Terrain

_TRACK_LAG = 0.25  # s over which the root rounds off the pelvis's own track.
_SEATED = 0.85  # Leg lengths over the floor, under which hips that hold still are on a seat.
_STILL = 0.1  # Leg lengths a second.
_LEAST_SIT = 0.3  # s
_SITTING = 1.1  # s on either side of a sit in which a foot that lands takes no step.
_LONGEST_STEP = 1.2  # s. Any longer between landings holds a stand.
_USUAL_STEP = 0.6  # s of that which the step itself is taken to last.
_OFF_THE_GROUND = 0.08  # Leg lengths: more than a slope rises along half a foot.
_BESIDE = 1.5  # Leg lengths from a stop within which it was reached.


def recovered(character: Character, clip: Clip, terrain: Terrain, first_frame: int) -> Record:
    """`terrain` may have changed since, so the feet are taken to stand where they hold still."""
    fps, size, hips = clip.fps, leg_length(character, clip), pelvis(character, clip)
    soles = measure_soles(character, clip)
    feet = read_feet(character, soles, clip)
    contacts = find_contacts(feet, soles, hips, terrain, fps, size).footfalls
    stances = [Stances.of(contacts, side, len(clip), fps) for side in (0, 1)]
    level = np.mean([each.bridge(each.held("position"))[:, 2] for each in stances], 0)
    root = np.column_stack([smooth(hips[:, :2], _TRACK_LAG * fps), smooth(level, ROOT_LAG * fps)])
    is_still = length(np.gradient(hips, axis=0)) * fps < _STILL * size
    for first, stop in spells(is_still & (hips[:, 2] - level < _SEATED * size)):
        if stop - first > _LEAST_SIT * fps:
            contacts.append(Contact(Effector.SEAT, hips[first], 0.0, first / fps, (stop - 1) / fps))
    heading = smooth(facing(character, clip), _TRACK_LAG * fps)
    record = Record(first_frame, fps, root, heading, tuple(contacts), size, np.empty(0))
    # What it was baked on is not known, but for the ground that its feet stand on.
    ground = ground_under(record, terrain)
    for side, foot in enumerate(stances):
        under, stood = ground[:, 1 + 2 * side : 3 + 2 * side], foot.held("position")[:, 2:]
        is_off = np.abs(under.max(1, keepdims=True) - stood) > _OFF_THE_GROUND * size
        under[:] = np.where(is_off, stood, under)
    return replace(record, ground=ground)


def recovered_trace(record: Record, request: Request, stepper: Stepper) -> Trace:
    """Its footsteps as a journey's, on which the request's stops are those that it came near."""
    soles = sorted((c for c in record.contacts if c.is_sole), key=lambda c: (c.lands, c.lifts))
    for seat in (each for each in record.contacts if each.effector == Effector.SEAT):
        soles = [c for c in soles if not seat.lands - _SITTING < c.lands < seat.lifts + _SITTING]
    steps = [list(own)[-1] for _, own in groupby(soles, lambda each: each.side)]
    lands = np.array([step.lands for step in steps])
    gaps = np.diff(lands, append=(len(record.root) - 1) / record.fps)
    pauses = np.where(gaps > _LONGEST_STEP, gaps - _USUAL_STEP, 0)
    pauses[-1] = gaps[-1] * (gaps[-1] > _USUAL_STEP)
    lands[0] = lands[1] - _USUAL_STEP
    facings = np.interp(lands * record.fps, np.arange(len(record.root)), record.heading)
    running = [0.0, *(float(a.lifts < b.lands) for a, b in pairwise(steps))]
    footholds = [
        Foothold(
            c.side, c.position, c.heading, facing=way, running=runs * bool(stepper.run), pause=pause
        )
        for c, way, runs, pause in zip(steps, facings, running, pauses, strict=True)
    ]
    places, reached = np.array([step.position for step in steps]), [Reached("", 0, stepper.origin)]
    ends = [("", request.path.points[-1])] if request.path else []
    for name, place in (*ends, *((stop.name, stop.position) for stop in request.stops)):
        last = reached[-1].index
        away = length((places[last:] - place)[:, :2]) / stepper.size
        stood = (away < _BESIDE) & (pauses[last:] > 0) & bool(name)
        if away.min() < _BESIDE or not name:
            came_from = places[last] if last else stepper.origin
            reached.append(Reached(name, last + int((away - _BESIDE * stood).argmin()), came_from))
    seconds = np.append(_USUAL_STEP, np.diff(lands) - pauses[:-1])
    return Trace(footholds, lands, seconds, reached[1:])
