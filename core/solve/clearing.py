"""Whatever is still in the scene, an elbow, a sword or a swinging foot, is eased out of it."""

from itertools import compress

import numpy as np
from scipy.ndimage import maximum_filter1d

from ..arrays import Floats, Mask
from ..kinematics.flesh import Part, flesh_of
from ..motion.character import tempo_of
from ..motion.clip import Clip
from ..motion.rotations import length
from ..motion.signals import spells, widened
from ..plan import MotionPlan
from ..terrain.scene import Scene
from .easing import BRUSHING, IN_GOOD_TIME, Span, ease_out
from .leeway import Leeway
from .passage import Passage, is_obstacle

_GLANCES = 10  # A second, in the search for anything near.
_GLANCED = 0.08  # Leg lengths that a hand may go beyond where a glance saw it.
_UNDERFOOT = 0.12  # Leg lengths over the route's ground, up to which the swings clear things.
_STAIRS_AHEAD = 1.5  # s of the route that count as its ground.
_AT_ONCE = 600  # Frames of passages that are solved side by side. Each holds 60 kB of poses.
_LOOK_TRAVEL = 0.07  # Leg lengths that any joint goes from one look to the next, at most.
_LOOK_SECONDS = 0.25  # The same, in time.
_IN_THE_OPEN = 3  # Times as far apart as that, where nothing is near.


def keep_clear(plan: MotionPlan, clip: Clip, root: Floats, heading: Floats, scene: Scene) -> Clip:
    """`clip` is the plan's, solved, and `root` and `heading` are on its frames."""
    span = 2 * round(_STAIRS_AHEAD * clip.fps) + 1
    ground = maximum_filter1d(root[:, 2], span) + _UNDERFOOT * plan.size
    if not (near := _near_anything(plan, clip, ground, scene)).any():
        return clip
    leeway = Leeway.of(plan, clip, heading)
    amounts = np.zeros((len(clip), len(leeway.freedoms)))
    spans = _passages(leeway, near, ground, scene)
    batches = np.cumsum([len(span.frames) for span in spans]) // _AT_ONCE
    for batch in np.unique(batches):
        ease_out(leeway, list(compress(spans, batches == batch)), near, ground, scene, amounts)
    if len(frames := np.flatnonzero(amounts.any(1))):
        eased, clip = leeway.given(frames, amounts[frames]), clip.copy()
        clip.positions[frames], clip.rotations[frames] = eased.positions, eased.rotations
    return clip


def _near_anything(plan: MotionPlan, clip: Clip, ground: Floats, scene: Scene) -> Mask:
    """The frames on which the body may touch more than the ground. In the open this is all."""
    flesh, every = flesh_of(plan.character), max(round(clip.fps / _GLANCES), 1)
    frames, is_leg = np.arange(0, len(clip), every), flesh.parts >= Part.LEG
    radii, near = flesh.radii + _GLANCED * plan.size, np.zeros(len(clip), bool)
    world = flesh.centres(clip[::every])
    for terrain, surface in scene.pieces():
        centres = world if surface is None else surface.from_world(world, frames / clip.fps)
        low, high = (centres + way * radii[:, None] for way in (-1, 1))
        low[:, is_leg, 2] = np.maximum(low[:, is_leg, 2], ground[frames, None])
        boxes = [
            (low[:, own].min(1), high[:, own].max(1)) for own in (is_leg, ~is_leg) if own.any()
        ]
        if len(found := terrain.boxed(*np.concatenate(boxes, 1))):
            flat = centres.reshape(-1, 3)
            sphere, triangle, _ = terrain.part(found).within(flat, np.tile(radii, len(frames)))
            glance, patch = np.divmod(sphere, len(radii))
            met = is_obstacle(
                terrain, found[triangle], flesh.parts[patch], flat[sphere], ground[frames[glance]]
            )
            near[frames[glance[met]]] = True
    return widened(near, every) if near.any() else near


def _passages(leeway: Leeway, near: Mask, ground: Floats, scene: Scene) -> list[Span]:
    """The frames round each fault, and those of them to look at: few, where little moves."""
    clip, size = leeway.clip, leeway.plan.size
    moves = length(np.diff(clip.positions, axis=0)).max(1) / (_LOOK_TRAVEL * size)
    ticks = np.append(0, np.cumsum(np.maximum(moves, 1 / (_LOOK_SECONDS * clip.fps)))).astype(int)
    is_look, faulty = np.diff(ticks, prepend=-1) > 0, np.zeros(len(clip), bool)
    if len(looks := np.flatnonzero(near)):
        bounds = Passage(leeway, looks, ground, scene).against_scene(clip[looks], 1.0)
        faulty[looks[bounds.look[bounds.lack > BRUSHING * size]]] = True
    is_look &= near | (np.cumsum(is_look) % _IN_THE_OPEN == 0)
    spans = spells(widened(faulty, round(IN_GOOD_TIME * tempo_of(size) * clip.fps)))
    is_look[np.append(spans[:, 0], spans[:, 1] - 1)] = True
    return [Span(np.arange(a, b), a + np.flatnonzero(is_look[a:b])) for a, b in spans if b - a > 2]
