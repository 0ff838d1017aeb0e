"""Ease a body out of the scene in several passages, each a least-squares problem of its own.

They are solved by Gauss-Newton, side by side, since posing many frames costs little more than
posing a few. The body begins drawn in to its own core and grows to its size, so that each limb
meets a thing from the side on which there is room, and never passes round the back of a post.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Indices, Mask
from ..motion.character import tempo_of
from ..motion.hermite import Curves
from ..motion.signals import window
from ..terrain.scene import Scene
from .leeway import Leeway
from .openings import Openings
from .passage import WATCHED, Bounds, Passage
from .springs import Springs

BRUSHING = 0.004  # Leg lengths short of a berth that are not worth mending.
IN_GOOD_TIME = 1.0  # s before and after a passage that belong to it.
_EXACT = 0.002  # Leg lengths short of a berth that cost one unit.
_HOPELESS = 0.03  # Leg lengths that may be left of a fault,
_MENDED = 0.25  # or else this share of its squared depths.
_GRAZING = 0.003  # Leg lengths in a thing that are not worth another look.
_GROWTH = (0.45, 0.6, 0.72, 0.82, 0.91, *[1.0] * 6)  # The body's size in each iteration.
_REFINEMENTS = [[1.0] * 4] * 3  # The same, each time that looks are added.
_SETTLED = 0.1  # The last step, in units of cost.
_STIRRED = 0.05  # The same, by which a body must give before it may run into more.


@dataclass
class Span:
    """The `frames` round a fault, and those of them that are `looks`.

    The `best` amounts so far leave squared depths of `least`, of which the `deepest` is so deep.
    """

    frames: Indices
    looks: Indices
    least: float = np.inf
    deepest: float = np.inf
    best: Floats = field(default_factory=lambda: np.zeros(1))


def ease_out(
    leeway: Leeway, spans: Sequence[Span], near: Mask, ground: Floats, scene: Scene, amounts: Floats
) -> None:
    """Set how far each freedom gives on their frames. What slips between two looks gets one too.

    Until the body has given, it can touch things only on the frames that are `near` them.
    """
    size, going, near = leeway.plan.size, list(spans), near.copy()

    def depths(some: Sequence[Span]) -> list[Floats]:
        frames = np.concatenate([span.frames for span in some])
        found, seen = np.zeros(len(frames)), near[frames] | amounts[frames].any(1)
        found[seen] = Passage(leeway, frames[seen], ground, scene).depths(amounts[frames[seen]])
        return np.split(found, np.cumsum([len(span.frames) for span in some])[:-1])

    at_first = {id(span): np.sum(own**2) for span, own in zip(spans, depths(spans), strict=True)}
    for growths in (_GROWTH, *_REFINEMENTS):
        _solve(leeway, going, near, ground, scene, amounts, growths)
        for span, own in zip(going[:], depths(going), strict=True):
            is_clear = own.max() < _GRAZING * size
            if (total := np.sum(own**2)) < span.least or is_clear:
                span.best, span.least, span.deepest = amounts[span.frames], total, own.max()
            is_stuck = span.least > 2 * _MENDED * at_first[id(span)]
            if is_clear or (is_stuck and span.deepest > _HOPELESS * size):
                going = [each for each in going if each is not span]
            near[slipped := span.frames[own > _GRAZING * size]] = True
            span.looks = np.union1d(span.looks, slipped)
        if not going:
            break
    for span in spans:
        # A body that stays deep in a thing is better left as it was.
        is_mended = span.deepest < _HOPELESS * size or span.least < _MENDED * at_first[id(span)]
        amounts[span.frames] = span.best * is_mended


def _solve(
    leeway: Leeway,
    spans: Sequence[Span],
    near: Mask,
    ground: Floats,
    scene: Scene,
    amounts: Floats,
    growths: Sequence[float],
) -> None:
    """Improve the `amounts` of the clip's frames, in place."""
    size, (sizes, least, most, lags) = leeway.plan.size, leeway.freedoms.T
    frames = np.concatenate([span.looks for span in spans])
    owners = np.repeat(np.arange(len(spans)), [len(span.looks) for span in spans])
    limits = lags * tempo_of(size), least / sizes, most / sizes
    springs = [Springs(span.looks / leeway.clip.fps, *limits) for span in spans]
    whole, openings = Passage(leeway, frames, ground, scene), Openings(leeway, frames)
    found, is_going = amounts[frames], np.ones(len(spans), bool)
    for growth in growths:
        is_stirred = (np.abs(found) > _STIRRED * sizes).any(1)
        if not len(looks := np.flatnonzero(is_going[owners] & (near[frames] | is_stirred))):
            break
        passage, given, owner = whole.part(looks), found[looks], owners[looks]
        posed = leeway.given(frames[looks], given) if given.any() else leeway.clip[frames[looks]]
        bounds = passage.against_scene(posed, growth)
        is_stirred = is_stirred[looks]
        is_stirred[bounds.look] |= (growth == 1) | (bounds.lack.max(initial=0) > BRUSHING * size)
        bounds = Bounds.joined([bounds, passage.against_itself(posed, np.flatnonzero(is_stirred))])
        worst = np.full(len(spans), -np.inf)
        np.maximum.at(worst, owner[bounds.look], bounds.lack)
        is_due = (worst >= BRUSHING * size) if growth < 1 else (worst > -np.inf)
        is_going &= is_due | (growth < 1)
        order = np.argsort(bounds.look, kind="stable")
        bounds = bounds.only(order[is_due[owner[bounds.look[order]]]])
        if not len(bounds.look):
            continue
        slopes = openings.slopes(looks, bounds, posed, given) * sizes / (_EXACT * size)
        lack = bounds.lack.clip(None, WATCHED * size) / (_EXACT * size)
        for at in np.flatnonzero(is_due).tolist():
            own, rows = np.flatnonzero(owners == at), owner[bounds.look] == at
            look, now = looks[bounds.look[rows]] - own[0], found[own] / sizes
            cheapest = springs[at].cheapest(look, slopes[rows], lack[rows], now)
            found[own] = np.clip(cheapest * sizes, least, most)
            is_going[at] = growth < 1 or np.abs(found[own] / sizes - now).max() >= _SETTLED
    for at, span in enumerate(spans):
        amounts[span.frames] = _between_looks(leeway, span, found[owners == at])


def _between_looks(leeway: Leeway, span: Span, amounts: Floats) -> Floats:
    """On every frame, and faded so as to join those round it."""
    keys, values = span.looks - span.frames[0], np.zeros((len(span.frames), amounts.shape[1]))
    # Level where it turns back or comes to rest, and never so steep as to overshoot.
    chords = np.diff(amounts, axis=0) / np.diff(keys)[:, None]
    before, after = np.vstack([chords[:1], chords]), np.vstack([chords, chords[-1:]])
    slopes = 2 * (before * after).clip(0) / np.where(before * after > 0, before + after, 1)
    values[keys] = amounts
    amounts = Curves.of(values, keys, slopes).played
    times, fade = span.frames / leeway.clip.fps, IN_GOOD_TIME / 2 * tempo_of(leeway.plan.size)
    start = times[0] + fade if span.frames[0] else -np.inf
    end = times[-1] - fade if span.frames[-1] < len(leeway.clip) - 1 else np.inf
    return amounts * window(times, start, end, fade)[:, None]
