"""The body's way onto a seat and off it, balanced and clear of it. In the seat's frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.sparse import csr_array

from ...arrays import Floats, Mask
from ...contacts.contact import Effector
from ...kinematics.arm import HANGING
from ...kinematics.foot import FootTrack, read_feet
from ...kinematics.mass import centre_of_mass
from ...kinematics.spine import bend_neck, bend_spine
from ...motion.character import RIGHT
from ...motion.clip import Clip
from ...motion.pose import pelvis, turn
from ...motion.retime import cross_fade, remix
from ...motion.rotations import UP, about_x, stacked
from ...motion.signals import ease, envelope, smooth, window
from ...planning.seats.furniture import RAISED
from ...planning.seats.posture import bowed, floor_feet, posed
from ...planning.seats.seat import Seat
from ...planning.seats.sitter import trunk_lean
from .authored_clip import AuthoredSit
from .feet import easing_out, mounting_feet, moved_foot
from .fit import EASY_RISE, FLESH, SINK, Fit, fit_body, give
from .hands import rest_hands
from .shifting import Shift
from .stirring import Stirring
from .timing import Phases, Timeline, measured_moves

_TOUCHDOWN = 0.98  # Share of the drop.
_TIPPING, _ROLLING = 0.5, 0.75  # s before the seat is touched, and after.
# In leg lengths.
_TOUCH = 0.012
_OVER_HEELS = 0.02  # The least by which the weight is ahead of the heels.
_LEAST_DEPTH, _MOST_ROLL, _ROLL_BACK = 0.06, 0.06, 0.05
_PERCH, _HITCH = 0.03, 0.025  # Onto a high seat: first this far, and then up by this and back.
_THIGH_LEVER = 1.8  # From the knee to the hip, beside to the seat's edge.
_LEAST_BOW = np.radians(12)
_BY_A_TABLE = 0.75  # Share of the bow that one makes there.
_LEANS = 0.45, 1.18  # The least and most, beside the measured lean.
_HEAD_LEADS = 0.16  # s by which the head dips before the trunk does, to rise, and lifts before it.
_HANDING_OVER = 0.25  # s in which the feet become the walk's again.
_ASIDE = np.array([0, 0.07, -0.13])  # The trunk's tilt and turn to the pushing hand, by its bow.


class Rest(NamedTuple):
    """An effector rests at one place `during` some frames."""

    effector: int
    during: Mask
    position: Floats
    heading: float
    normal: Floats = UP


@dataclass(frozen=True)
class SeatedMotion:
    """`mix` is of the artist's own sitting clip, if there is one, which shows by `mixed`."""

    clip: Clip
    rests: list[Rest]
    mix: csr_array | None
    mixed: Floats


def seated_motion(
    seat: Seat,
    standing: Clip,
    timeline: Timeline,
    phases: Phases,
    stirring: Stirring,
    own: AuthoredSit | None,
    shift: Shift | None,
    at_table: bool,
) -> SeatedMotion:
    """`standing` is what the walk does meanwhile. The result starts from it and returns to it."""
    body, character = seat.body, seat.body.character
    places = seat.from_world(np.array([hold.position for hold in seat.stance]))
    headings = np.array([hold.heading - seat.heading for hold in seat.stance])
    feet, planted = (floor_feet(body, places, headings, count) for count in (len(standing), 1))
    base, played, mix, share = standing, None, None, 0 * phases.clock
    if own:
        mix, share = own.play(timeline, phases)
        played = remix(mix, own.clip, character.parents, phases.fps)
        base = cross_fade(standing, played, share, character.parents)
    middle = np.abs(phases.clock - timeline.down.seconds - timeline.stay / 2).argmin(keepdims=True)
    fit = fit_body(seat, base[middle], planted, own is not None)

    start = pelvis(character, standing)
    bow = _bow(seat, fit, start[middle[0]], planted) - trunk_lean(character, base[middle])[0]
    lean = phases.lean * max(bow * (_BY_A_TABLE if at_table else 1), _LEAST_BOW)
    done = shift.done(timeline, phases.clock) if shift else 0 * lean
    lean += shift.lean(done) if shift else 0
    trunk = _trunk(seat, base, phases, lean, stirring, None if own else fit)

    def pose(hips: Floats) -> Clip:
        placed = mounting_feet(seat, trunk, hips, feet, phases)[0] if seat.furniture.high else feet
        return posed(body, trunk, hips, placed, ease(phases.progress / 0.5))

    hips = _pelvis_track(seat, start, fit, phases)
    if not seat.furniture.high:
        # The artist's own way down or up is left as it is, balanced or not.
        down, up = bool(own and own.down), bool(own and own.up and timeline.up)
        kept = np.where(phases.clock < phases.clock[middle], down, up)
        hips[:, 1] += ~kept * _balancing(seat, pose(hips), planted, phases)
    hips[:, 2] -= _landing(seat, pose(hips), phases)
    hips = _cleared(seat, pose, hips, phases)
    pivot, on_the_floor = fit.hips * [1, 1, 0], list(zip(places, headings, strict=True))
    if shift:
        shares = shift.shares(done)
        feet, rests = (
            shift.stepping(feet, shares, pivot),
            _hitches(shift, shares, on_the_floor, pivot),
        )
        # A foot that goes forward lowers its thigh, and the body must make room for that.
        seen = pose(hips)
        if shift.turns:
            shift.carry(seen, shares[2], pivot)
        hips[:, 2] += ease(phases.progress * 4 - 3) * _thighs_pressed(seat, seen, phases)
    elif seat.furniture.high:
        shares, rung = (
            np.array(mounting_feet(seat, trunk, hips, feet, phases)[1]),
            seat.furniture.rung,
        )
        rests = [Rest(side, shares[side] == 0, *at) for side, at in enumerate(on_the_floor)]
        rests += [
            Rest(side, shares[side] == 1, at, 0.0)
            for side, at in enumerate(() if rung is None else rung)
        ]
    else:
        gone, standing_foot = 0 * lean, feet[RIGHT]
        pressed_anyway, rests = _thighs_pressed(seat, pose(hips), phases).max(), []
        for going, end in () if own else easing_out(seat, places[RIGHT], timeline, phases):
            feet[RIGHT] = moved_foot(standing_foot, end - places[RIGHT], going, body.size)
            if _thighs_pressed(seat, pose(hips), phases).max() < pressed_anyway + SINK * body.size:
                gone, rests = going, [Rest(RIGHT, going == 1, end, headings[RIGHT])]
                break
            feet[RIGHT] = standing_foot
        rests += [Rest(side, side * gone == 0, *at) for side, at in enumerate(on_the_floor)]
    walking = window(phases.clock, timeline.walks_off, np.inf, _HANDING_OVER)
    theirs = read_feet(character, body.soles, standing)
    feet = [foot.towards(other, walking) for foot, other in zip(feet, theirs, strict=True)]
    clip = pose(hips)
    # Hands that lay far down the thighs would go under a table.
    lap = np.array([phases.settled] * 2 if at_table else [stirring.lap, 0 * lean])
    palms = [Rest(*each) for each in rest_hands(seat, clip, phases, lap, played, share)]
    pressed = (_gap(seat, clip, phases) < _TOUCH * body.size) & (phases.drop > 0.8)
    borne = np.flatnonzero(pressed | (phases.progress == phases.progress.max()))
    seated = (phases.clock >= phases.clock[borne[0]]) & (phases.clock <= phases.clock[borne[-1]])
    contact = np.append(hips[middle[0], :2], seat.furniture.relief.top(hips[middle[0]]))
    if shift:
        palms = []
        shift.carry(clip, shares[2], pivot)
    return SeatedMotion(
        clip, [*rests, *palms, Rest(Effector.SEAT, seated, contact, 0.0)], mix, share
    )


def _hitches(
    shift: Shift, shares: Floats, feet: list[tuple[Floats, float]], pivot: Floats
) -> list[Rest]:
    """Each place of each foot, from its position and heading before a shift."""
    return [
        Rest(
            side,
            np.abs(shares[side] - gone) < 1e-9,
            shift.trodden(at, gone, pivot),
            heading + gone * shift.turns,
        )
        for side, (at, heading) in enumerate(feet)
        for gone in np.linspace(0, 1, shift.hitches + 1)
    ]


def _bow(seat: Seat, fit: Fit, standing: Floats, feet: Sequence[FootTrack]) -> float:
    """The lean at its height. It is more for a lower seat, and for feet that are further ahead."""
    size, measured = seat.body.size, measured_moves()[0]
    drop = (standing[2] - fit.hips[2]) / size / measured.depth
    behind = (feet[0].ankle[0, 1] - fit.hips[1]) / size - EASY_RISE
    share = np.clip(drop + 2 * max(behind, 0) * (not seat.furniture.high), *_LEANS)
    return float(share * measured.bow)


def _trunk(
    seat: Seat, base: Clip, phases: Phases, lean: Floats, stirring: Stirring, fit: Fit | None
) -> Clip:
    """Bow, settle back and stay alive. With no `fit` the pose is the artist's, and breathes."""
    character, none = seat.body.character, 0 * lean
    if fit is None:
        return bowed(seat.body, base, lean, none, none, stirring.breath)
    recline = phases.settled * fit.recline - stirring.bow
    trunk = bowed(seat.body, base, lean, recline, phases.settled, stirring.breath)
    # A pelvis that is borne by the seat cannot tilt, so the back does, under a level head.
    aside = np.outer(lean, _ASIDE) + stacked(none, stirring.tilt, stirring.twist)
    bend_spine(character, trunk, aside)
    for arm in character.arms:
        shoulder = trunk.positions[:, arm.upper].copy()
        turn(trunk, character.subtree(arm.upper), about_x(HANGING * lean), shoulder)
    dip = _HEAD_LEADS * phases.fps * np.gradient(lean) * phases.rising
    dip = smooth(dip, _HEAD_LEADS / 2 * phases.fps) * ease(phases.progress / 0.3)
    turned = stirring.glance - stirring.twist / 2
    bend_neck(character, trunk, stacked(stirring.nod - dip, -0.7 * aside[:, 1], turned))
    return trunk


def _pelvis_track(seat: Seat, standing: Floats, fit: Fit, phases: Phases) -> Floats:
    hips = standing + (fit.hips - standing) * np.column_stack(
        [phases.back, phases.back, phases.drop]
    )
    if seat.furniture.high:
        mounted, size = ease((phases.progress - 0.55) / 0.45), seat.body.size
        hips[:, 1] += phases.back * (1 - mounted) * max(-_PERCH * size - fit.hips[1], 0)
        hips[:, 2] += _HITCH * size * np.sin(np.pi * mounted)
    return hips


def _balancing(seat: Seat, clip: Clip, feet: Sequence[FootTrack], phases: Phases) -> Floats:
    """How far ahead the pelvis must stay for the feet to bear the weight until the seat does."""
    body = seat.body
    heels = min(
        foot.ankle[0, 1] - sole.ankle[1] - sole.half_length
        for foot, sole in zip(feet, body.soles, strict=True)
    )
    # The shins stay behind as the pelvis moves, so the weight moves a little less.
    short = (heels + _OVER_HEELS * body.size - centre_of_mass(body.character, clip)[:, 1]) / 0.85
    # It has still to land on the seat.
    room = -_LEAST_DEPTH * body.size - pelvis(body.character, clip)[:, 1]
    short = np.minimum(short, room + body.size * (1 - phases.drop))
    aloft = phases.drop < _TOUCHDOWN
    held = np.interp(phases.clock, phases.clock[aloft], short[aloft].clip(0))
    # On the seat the pelvis only rolls back a little, as the trunk comes up. It tips back the rest
    # of the way as it comes down, and swings forward as it rises, as people's do.
    since, until = (distance_transform_edt(mask) / phases.fps for mask in (~aloft, aloft))
    rolled = np.minimum(held, _ROLL_BACK * body.size)
    held = rolled * (1 - ease(since / _ROLLING)) + (held - rolled) * ease(until / _TIPPING)
    return smooth(held, 0.08 * phases.fps) * ease(phases.progress / 0.25)


def _gap(seat: Seat, clip: Clip, phases: Phases) -> Floats:
    """How far the rump and the thighs are over the seat."""
    body = seat.body
    underside = body.skin[np.append(body.rump, body.thighs)]
    points = underside.pose(clip[phases.telling])
    up, ahead = seat.furniture.depths(points)
    on_seat = up + points[..., 2] < RAISED * body.size
    return phases.fill(-np.where(on_seat, np.minimum(up, ahead.clip(0)), -body.size).max(1))


def _thighs_pressed(seat: Seat, clip: Clip, phases: Phases) -> Floats:
    """How far the pelvis must rise for the thighs to press no more than flesh does."""
    body = seat.body
    points = body.skin[np.append(body.rump, body.thighs)].pose(clip[phases.telling])
    tops = seat.furniture.relief.top(points)
    depths = np.where(tops < RAISED * body.size, tops - points[..., 2], 0) / body.size
    need = np.where(depths < _MOST_ROLL, depths - FLESH, 0).max(1).clip(0) * body.size
    # The knee stays where it is, so the hips must rise by more than the thigh's middle does.
    return envelope(phases.fill(need), 0.1 * phases.fps) * _THIGH_LEVER


def _landing(seat: Seat, clip: Clip, phases: Phases) -> Floats:
    """How far down the pelvis must go to stay on the seat, as it rolls with the trunk."""
    landed = phases.drop >= phases.drop.max() - 0.01
    gap = np.clip(_gap(seat, clip, phases) / seat.body.size + SINK, 0, _MOST_ROLL) * seat.body.size
    held = np.interp(phases.clock, phases.clock[landed], gap[landed])
    return smooth(held, 0.06 * phases.fps) * phases.drop


def _cleared(seat: Seat, pose: Callable[[Floats], Clip], hips: Floats, phases: Phases) -> Floats:
    """Move the pelvis up or ahead, whichever is less, wherever the body is in the furniture."""
    allowed, hips = give(seat) * seat.body.size, hips.copy()
    for _ in range(4):
        points = seat.body.skin.pose(pose(hips)[phases.telling])
        up, ahead = (way - allowed for way in seat.furniture.depths(points))
        depth = np.minimum(up, ahead).clip(0)
        need = np.column_stack([(depth * (ahead <= up)).max(1), (depth * (ahead > up)).max(1)])
        if need.max() < 0.002 * seat.body.size:
            break
        begun = ease(phases.progress / 0.25)[:, None]
        hips[:, 1:] += begun * envelope(phases.fill(need), 0.07 * phases.fps)
    return hips
