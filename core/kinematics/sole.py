"""A foot's toe and heel, measured from its skin, or from its bones if it has none."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, Mask, among
from ..motion.character import ADULT_LEG, LEFT, RIGHT, Character, Leg, Skin
from ..motion.clip import Clip
from ..motion.pose import facing, leg_length, turn
from ..motion.rotations import (
    UP,
    about_x,
    about_z,
    between,
    dot,
    heading_of,
    length,
    rotate,
    stacked,
    unit,
)
from ..terrain.resting import resting_slope
from .joint_limits import TOES_BEND

PAPER_PROXY = 0.11 / ADULT_LEG  # Leg lengths from the foot's middle to the paper's toe and heel.
ANKLE_HEIGHT = 0.075  # Leg lengths. This and the next four are an adult's, for a rig with no skin.
_BALL_HEIGHT = 0.02  # Leg lengths.
HALF_WIDTH = 0.052  # Leg lengths.
_HEEL_BEHIND = 0.45  # Lengths from the ankle to the ball.
_TOES_AHEAD = 0.5  # Lengths from the ankle to the ball.
_TOUCH = 0.002  # Leg lengths within which the toes and the rest of a sole are level.
_CELL = 0.012  # Leg lengths: the grid on which the lowest skin is picked.
_SPACING = 0.022  # Leg lengths between a sole's points: less than a nosing's reach.
_SHARED = 0.03  # The least weight that a foot has on its heel,
_HEEL = 0.3  # and the share of the ankle's height under which that lies.
_TIPPED = np.radians(35)  # Beyond its most upright, a foot is not standing: it may be kneeling.
# The vertical, as a foot sees it at each pitch and bank, and the pitches at which its toes bend.
_ROLLED = about_x(np.radians(np.arange(-110.7, 61, 5.0)))[:, 2]
_BANKED = np.outer([-0.3, 0.013, 0.3], [1, 0, 0])[:, None]
_ON_TOES = slice(8, 23)


@dataclass(frozen=True)
class Sole:
    """A foot lying flat. Its frame's origin is the middle of the footprint.

    `mount` and `toe_mount` are the bones' rotations in that frame, and `ankle` and `ball` their
    joints. `heel` and `tip` are where the sole leaves the ground, along Y. `skin` holds the points
    that can touch the ground; `outline` is where they lie, and `toe_levers` the part of that
    which turns with the toes. `toes_bend` is False for a foot in one piece.
    """

    mount: Floats
    toe_mount: Floats
    ankle: Floats
    ball: Floats
    heel: float
    tip: float
    half_length: float
    half_width: float
    toes_bend: bool
    skin: Skin
    outline: Floats
    toe_levers: Floats

    @cached_property
    def rigging(self) -> Floats:
        """The outline (points, 7) as shares of the sole's axes, the toes' turn and the ankle."""
        ones = np.ones(len(self.outline))
        return np.column_stack([self.outline - self.ankle, self.toe_levers, ones])

    @cached_property
    def segments(self) -> Indices:
        """Pairs (2, n) of points of the outline: each point, and the next one ahead."""
        offsets = self.outline - self.outline[:, None]
        ahead = offsets[..., 1] > 0.05 * self.half_length
        nearest = np.where(ahead, length(offsets * np.array([2.0, 1.0, 2.0])), np.inf).argmin(1)
        return np.stack([np.arange(len(nearest)), nearest])[:, ahead.any(1)]

    @cached_property
    def toe_swing(self) -> float:
        """How much further ahead the toe cap comes when a foot in one piece rolls on its tip."""
        rolled = (self.outline - [0, self.tip, 0]) @ about_x(-TOES_BEND)[1] + self.tip
        return 0.0 if self.toes_bend else max(float(rolled.max()) - self.half_length, 0.0)

    def pivot(self, edge: Floats) -> tuple[Floats, Mask]:
        """The point that the heel rises round when the tread ends at `edge`, and if toes bend."""
        bends = self.toes_bend & (edge >= self.ball[1])
        x, y, z = self.ball
        return stacked(x * bends, np.where(bends, y, np.minimum(edge, self.tip)), z * bends), bends

    def rolled_ankle(self, pitch: Floats, edge: Floats) -> Floats:
        """The ankle, in the footprint's frame, of a foot rolled onto its heel or its ball."""
        return self.rolled_about(pitch, self.pivot(edge)[0])

    def rolled_about(self, pitch: Floats | float, ball: Floats) -> Floats:
        """The same, given the point that the heel rises round."""
        pivot = np.where(np.asarray(pitch)[..., None] > 0, (0.0, self.heel, 0.0), ball)
        return pivot + rotate(about_x(pitch), self.ankle - pivot)


def measure_soles(character: Character, clip: Clip) -> tuple[Sole, Sole]:
    size = leg_length(character, clip)
    return _measure(character, clip, LEFT, size), _measure(character, clip, RIGHT, size)


def _measure(character: Character, clip: Clip, side: int, size: float) -> Sole:
    leg = character.legs[side]
    pose = _standing_pose(character, clip, side, size)
    skin = _foot_skin(character, leg, pose) or _shoe_from_bones(character, pose, leg, size)
    toe_share = np.zeros(len(skin.coordinates))
    if leg.toe is not None:
        toe_share = skin.coordinates[:, leg.toe, 3].astype(float)
    _lay_flat(pose, leg, skin, toe_share > 0.5, size)

    points = skin.pose(pose)[0]
    low, high = points.min(0), points.max(0)
    origin = np.append((low + high)[:2] / 2, low[2])
    points = points - origin
    toe = leg.foot if leg.toe is None else leg.toe
    ball = pose.positions[0, toe] - origin
    # A toe bone is of use if the skin ahead of it is its own, and there is a foot behind it.
    ahead = points[:, 1] > ball[1] + _SPACING * size
    toes_bend = bool(ahead.any() and toe_share[ahead].mean() > 0.5 and ball[1] > 0)
    kept = _can_touch(points, ball, toe_share, skin.vertices, _SPACING * size)
    return Sole(
        mount=pose.rotations[0, leg.foot],
        toe_mount=pose.rotations[0, toe],
        ankle=pose.positions[0, leg.foot] - origin,
        ball=ball,
        heel=_lowest(points, np.radians(10))[1],
        tip=_lowest(points, np.radians(-25))[1],
        half_length=(high - low)[1] / 2,
        half_width=(high - low)[0] / 2,
        toes_bend=toes_bend,
        skin=skin[kept],
        outline=points[kept],
        toe_levers=skin.coordinates[kept, toe, :3] @ pose.rotations[0, toe].T * (toe != leg.foot),
    )


def _standing_pose(character: Character, clip: Clip, side: int, size: float) -> Clip:
    """A frame typical of this foot's stance, turned so that the foot points along +Y.

    The rest pose is no guide: captured skeletons rest with the legs splayed and the toes pointed.
    """
    leg, other = character.legs[side], character.legs[1 - side]
    up = clip.rotations[:, leg.foot, 2]
    above = clip.positions[:, leg.foot, 2] - clip.positions[:, other.foot, 2]
    rest = character.rest
    shank = unit(rest.positions[0, leg.shin] - rest.positions[0, leg.foot])
    tilt = np.arccos(np.clip(up @ (shank @ rest.rotations[0, leg.foot]), -1, 1))
    upright = tilt < tilt.min() + _TIPPED
    heights = np.sort(above[upright])
    lower = np.flatnonzero(upright & (above <= heights[int(0.4 * (len(heights) - 1))]))
    rolling = length(np.gradient(up, axis=0)) if len(up) > 1 else np.zeros(1)
    still = lower[np.argsort(rolling[lower])[: len(lower) // 2 + 1]]
    pose = clip[still[[length(up[still] - np.median(up[still], 0)).argmin()]]]

    forward = _ball(character, pose, leg) - pose.positions[0, leg.foot]
    body = facing(character, pose)[0]
    points_ahead = rotate(about_z(-body), forward)[1] > 0.04 * size
    heading = heading_of(forward) if points_ahead else body
    ahead = about_z(-heading)
    return Clip(pose.fps, pose.positions @ ahead.T, ahead @ pose.rotations)


def _ball(character: Character, pose: Clip, leg: Leg) -> Floats:
    if leg.toe is not None:
        return pose.positions[0, leg.toe]
    return pose.positions[0, leg.foot] + pose.rotations[0, leg.foot] @ character.tails[leg.foot]


def _foot_skin(character: Character, leg: Leg, pose: Clip) -> Skin | None:
    if character.skin is None:
        return None
    skin, owners = character.skin, character.skin.owners()
    if (own := among(owners, character.subtree(leg.foot))).sum() < 4:
        return None
    # A heel may be weighted more to the shin. A cuff that hangs as low has nothing of the foot.
    shared = (owners == leg.shin) & (skin.coordinates[:, leg.foot, 3] > _SHARED)
    if len(shared := np.flatnonzero(shared if skin.carried is None else shared & ~skin.carried)):
        floor, ankle = skin[own].pose(pose)[0, :, 2].min(), pose.positions[0, leg.foot, 2]
        own[shared] = skin[shared].pose(pose)[0, :, 2] < floor + _HEEL * (ankle - floor)
    return skin[own]


def _shoe_from_bones(character: Character, pose: Clip, leg: Leg, size: float) -> Skin:
    ankle, ball = pose.positions[0, leg.foot], _ball(character, pose, leg)
    reach = ball[1] - ankle[1]
    if reach > 0.08 * size:
        back, front = ankle[1] - _HEEL_BEHIND * reach, ball[1] + _TOES_AHEAD * reach
    else:
        back, front = ankle[1] + np.array([-0.5, 1.5]) * PAPER_PROXY * size
    floor = min(ankle[2] - ANKLE_HEIGHT * size, ball[2] - _BALL_HEIGHT * size)
    across = ankle[0] + np.linspace(-1, 1, 3) * HALF_WIDTH * size
    grid = np.meshgrid(across, np.linspace(back, front, 27), floor + np.array([0, 0.04 * size]))
    points = np.stack(grid, -1).reshape(-1, 3)
    owners = np.where(points[:, 1] > ball[1], leg.foot if leg.toe is None else leg.toe, leg.foot)
    local = rotate(pose.rotations[0, owners].swapaxes(1, 2), points - pose.positions[0, owners])
    coordinates = np.zeros((len(points), len(character.joints), 4))
    coordinates[np.arange(len(points)), owners] = np.pad(local, [(0, 0), (0, 1)], constant_values=1)
    return Skin(coordinates)


def _lay_flat(pose: Clip, leg: Leg, skin: Skin, toes: Mask, size: float) -> None:
    """Settle the foot on its sole, as a shoe settles on a table."""

    def settle(joints: list[int], part: Mask) -> None:
        points = skin.pose(pose)[0].T.compress(part, 1).T
        plan = points[:, :2] - (points.min(0) + points.max(0))[:2] / 2
        # Only the underside can bear, and the search is far quicker without the rest.
        cells = np.floor(plan / (_CELL * size)) @ [4096, 1]
        order = np.lexsort([points[:, 2], cells])
        under = order[np.append(True, cells[order[1:]] != cells[order[:-1]])]
        slope = resting_slope(plan[under], -points[None, under, 2], np.zeros((1, 2)), 0.4)[0]
        level = between(unit(np.append(slope, 1)), UP)
        turn(pose, joints, level, pose.positions[0, joints[0]].copy())

    foot = [leg.foot] if leg.toe is None else [leg.foot, leg.toe]
    if leg.toe is not None and 4 <= toes.sum() <= len(toes) - 4:
        # Captured toes wander. Keep the two halves levelled apart only if they then lie in a plane.
        trial = pose.copy()
        settle(foot, ~toes)
        settle([leg.toe], toes)
        heights = skin.pose(pose)[0, :, 2]
        if abs(heights[toes].min() - heights[~toes].min()) > _TOUCH * size:
            pose.positions[:], pose.rotations[:] = trial.positions, trial.rotations
    settle(foot, np.ones_like(toes))


def _lowest(points: Floats, pitch: float) -> Floats:
    return points[dot(points, about_x(pitch)[2]).argmin()]


def _can_touch(
    points: Floats, ball: Floats, toe_share: Floats, vertices: Mask | None, spacing: float
) -> Indices:
    """A few dozen points: a grid over the sole, and all that are lowest as the foot rolls."""
    # Every look is a little askew: on a flat, even sole, rounding must not pick the points.
    low, high = points.min(0) + 0.013 * spacing, points.max(0) + 0.007 * spacing
    rows = np.linspace(low[1], high[1], int((high - low)[1] / spacing) + 2)
    x, y, z = points.T.copy()
    beside = np.abs(x - np.linspace(low[0], high[0], 3)[:, None, None]) / 2 + 2 * z
    away = beside + np.abs(y - rows[:, None])
    # A vertex is worth a small move: a flat face bears on its corners.
    found = [(away if vertices is None else away - vertices * spacing / 2).argmin(-1).ravel()]
    levers = (points - ball).T
    rigid, toes_flat = (_ROLLED + _BANKED) @ levers, (np.array([0, -0.011, 1]) + _BANKED) @ levers
    bent = rigid[:, _ON_TOES] + toe_share * (toes_flat - rigid[:, _ON_TOES])
    return np.unique(np.concatenate([*found, rigid.argmin(2).ravel(), bent.argmin(2).ravel()]))
