"""Solve the feet again only round the frames that an edit has touched."""

from copy import deepcopy
from dataclasses import dataclass, fields, replace

import numpy as np

from ..arrays import Floats, Mask
from ..contacts.contact import Contact
from ..kinematics.mass import centre_of_mass
from ..motion.character import HIPS, tempo_of
from ..motion.signals import spells, widened
from ..plan import MotionPlan
from ..recall import digest, in_use
from ..terrain.ground import Ground
from ..terrain.terrain import Terrain
from .footwork import footwork
from .legs import Footwork, Legs

_SAME = 1e-5  # Metres, radians or seconds by which what is asked may differ, and be left as it is.
_BY_HINGE = 0.01  # m that a radian of a knee's hinge can move a sole, by way of its shin.
_RIPPLE = 1.5  # s, of an adult, over which a change is felt on either side.
_RUN_UP = 2.0  # s more that are solved and then dropped, since the ends of a stretch are off.
_SEAMLESS = 1e-4  # Metres or radians by which old and new may differ where they meet.
_WORTH = 0.6  # The greatest share of the shot that it pays to solve by itself.
_REACH = 2.0  # Leg lengths from the hips within which the ground bears on the feet.


@dataclass(frozen=True)
class _Last:
    """The `work` that was found, and all that it was found for. `asked` are tracks."""

    figure: bytes
    asked: list[Floats]
    contacts: tuple[Contact, ...]
    terrain: Terrain
    work: Footwork


def mended_footwork(legs: Legs, ground: Ground) -> Footwork:
    """`footwork`. If the last bake's is kept, that serves wherever the same is asked."""
    plan, recall = legs.plan, in_use.get()
    if recall is None or ground.scene.movers or any(c.surface or c.taken_by for c in plan.contacts):
        return footwork(legs, ground)
    figure = digest((plan.soles, plan.size, plan.foot_lift, legs.body.fps, legs.splays))
    asked, terrain, last = _asked(legs), ground.scene.still, recall.last.pop("footwork", None)
    work = None
    if last and last.figure == figure and [*map(np.shape, last.asked)] == [*map(np.shape, asked)]:
        pairs = list(zip(last.asked, asked, strict=True))
        is_new = np.max([np.abs(now - then).max(0) for then, now in pairs], 0) > _SAME
        is_new |= _on_new_contacts(plan, last.contacts)
        is_new |= _on_new_ground(plan, last.terrain, terrain)
        if work := _mended(last.work, is_new, legs, ground):
            # A frame that is left is compared with what it was solved for, so no error adds up.
            for then, now in pairs:
                np.copyto(now, then, where=~is_new)
    work = work or footwork(legs, ground)
    recall.last["footwork"] = _Last(figure, asked, plan.contacts, terrain, deepcopy(work))
    return work


def _mended(work: Footwork, is_new: Mask, legs: Legs, ground: Ground) -> Footwork | None:
    """`work`, changed in place. None if that would not pay, or if a change is felt further off."""
    second = tempo_of(legs.plan.size) * legs.body.fps
    is_felt = widened(is_new, round(_RIPPLE * second))
    is_solved = widened(is_felt, round(_RUN_UP * second))
    if is_solved.mean() > _WORTH:
        return None
    for first, stop in spells(is_solved).tolist():
        frames = slice(first, stop)
        part = replace(legs, plan=_cut(legs.plan, frames), body=legs.body[frames])
        patch = footwork(part, ground[np.arange(first, stop)])
        start, end = np.flatnonzero(is_felt[frames])[[0, -1]].tolist()
        seams = [at for at in (start, end) if 0 < first + at < len(is_new) - 1]
        for old, new in zip(work.tracks, patch.tracks, strict=True):
            if np.abs(old[frames][seams] - new[seams]).max(initial=0) > _SEAMLESS:
                return None
            old[frames][start : end + 1] = new[start : end + 1]
    return work


def _asked(legs: Legs) -> list[Floats]:
    """A copy (n, frames) of every track that the footwork reads."""
    plan, body = legs.plan, legs.body
    hinges = np.tile(_BY_HINGE * np.ravel(legs.hinges), (len(body), 1))
    tracks = [plan.heading, plan.twists.T, plan.fidelity, hinges]
    tracks += [getattr(foot, each.name) for foot in plan.feet for each in fields(foot)]
    for leg in plan.character.legs:
        for joint in (leg.thigh, leg.shin, leg.foot):
            tracks += [plan.guide.positions[:, joint], body.positions[:, joint]]
        tracks += [plan.guide.rotations[:, leg.foot], body.rotations[:, leg.shin]]
    if plan.flying.any():
        tracks.append(centre_of_mass(plan.character, body))
    return [np.array(track.T, order="C").reshape(-1, len(body)) for track in tracks]


def _on_new_contacts(plan: MotionPlan, before: tuple[Contact, ...]) -> Mask:
    """The frames of each contact that only one of the two plans has, and of its swings."""
    clock, is_new = np.arange(len(plan.guide)) / plan.guide.fps, np.zeros(len(plan.guide), bool)
    for effector in {each.effector for each in (*before, *plan.contacts) if not each.is_palm}:
        old, new = (_table(contacts, effector) for contacts in (before, plan.contacts))
        for own, other in ((old, new), (new, old)):
            times = np.vstack([[-np.inf] * 2, own[:, :2], [np.inf] * 2])
            for at in np.flatnonzero(~_is_among(own, other)):
                is_new |= (clock >= times[at, 1]) & (clock <= times[at + 2, 0])
    return is_new


def _table(contacts: tuple[Contact, ...], effector: int) -> Floats:
    """A row of numbers for each of an effector's contacts, with its times first."""
    rows = [
        [c.lands, c.lifts, *c.position, c.heading, *c.normal, min(c.edge, 1e3), c.hurdle]
        for c in contacts
        if c.effector == effector
    ]
    return np.reshape(rows, (len(rows), 11))


def _is_among(rows: Floats, others: Floats) -> Mask:
    """Both are in order of their first column."""
    if not len(others):
        return np.zeros(len(rows), bool)
    nearest = others[:, 0].searchsorted(rows[:, 0] - _SAME).clip(max=len(others) - 1)
    return np.abs(rows - others[nearest]).max(1, initial=0) <= _SAME


def _on_new_ground(plan: MotionPlan, before: Terrain, now: Terrain) -> Mask:
    """The frames that pass a triangle which only one of the two has."""
    hips, is_new = plan.guide.positions[:, HIPS], np.zeros(len(plan.guide), bool)
    if before.digest != now.digest:
        old, new = (
            each.vertices[each.triangles].reshape(-1, 9).view("V72").ravel()
            for each in (before, now)
        )
        corners = np.setxor1d(old, new).view(float).reshape(-1, 3)
        changed = Terrain.of(corners, np.arange(len(corners)).reshape(-1, 3))
        reach = _REACH * plan.size
        for frames, _ in changed.along(hips - reach, hips + reach, round(plan.guide.fps / 4)):
            is_new[frames] = True
    return is_new


def _cut(plan: MotionPlan, frames: slice) -> MotionPlan:
    """Some frames of a plan, on a clock that starts with them."""
    start, end = frames.start / plan.guide.fps, frames.stop / plan.guide.fps
    touching = (each for each in plan.contacts if each.lifts >= start and each.lands <= end)
    tracks = {
        name: getattr(plan, name)[frames] for name in ("root", "heading", "fidelity", "acting")
    }
    feet = (
        replace(foot, **{each.name: getattr(foot, each.name)[frames] for each in fields(foot)})
        for foot in plan.feet
    )
    return replace(
        plan,
        guide=plan.guide[frames],
        contacts=tuple(each.delayed(-start) for each in touching),
        feet=tuple(feet),
        twists=plan.twists[:, frames],
        **tracks,
    )
