"""A hand as its skin shapes it: the palm, and fingers that close until they touch."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays import Floats, Indices
from ..motion.character import Arm, Character
from ..motion.clip import Clip
from ..motion.pose import leg_length, pelvis, shoulders, turn
from ..motion.rotations import UP, about, basis, between, cross, dot, inverse, product, rotate, unit
from ..terrain.terrain import Terrain
from .arm import arm_sides

PALM_DEPTH = 0.035  # Leg lengths from the wrist joint down to the skin, on a hand that has none.
_BARE_LENGTH = 0.2  # Leg lengths from the wrist to the fingertips, likewise.
_HEEL = 0.7  # Share of the way from the wrist to the knuckles at which the palm bears.
_FLAT = 0.7  # A hand's thickness, as a share of its width, under which that shows its palm.
_SKIN = 0.0015  # Leg lengths left under a palm, so that no blend of frames sinks it.
_OPEN = np.radians(6)  # By which the fingers of an open hand rise from the palm's plane.
_FINGER_CURL = np.radians([70, 75, 45])  # The most, from the knuckle on: a loose fist.
_THUMB_CURL = np.radians([45, 20, 25])  # The same.
_CURLS_TRIED = 24


@dataclass(frozen=True)
class Hand:
    """A palm's frame has its origin on the skin, Y to the fingers and Z out of the hand's back.

    `mount` is the bone's rotation in that frame, and `to_wrist` its joint. `open` is the whole
    character at rest there, with its fingers flat, and `points` are the skin of that hand.
    Each has one of the `owners`. The `knuckles` are the joints of all its fingers, which curl
    round `axes` by up to `most`.
    """

    character: Character
    arm: Arm
    size: float
    open: Clip
    points: Floats
    owners: Indices
    knuckles: list[int]
    axes: Floats
    most: Floats

    @property
    def mount(self) -> Floats:
        return self.open.rotations[0, self.arm.hand]

    @property
    def to_wrist(self) -> Floats:
        return self.open.positions[0, self.arm.hand]

    def wrist(self, palm: Floats, rotation: Floats) -> Floats:
        return palm + rotate(rotation, self.to_wrist)

    def skin(self, palm: Floats, rotation: Floats) -> Floats:
        """The open hand's points at some poses, (poses, points, 3)."""
        return palm[:, None] + self.points @ inverse(rotation)

    def rested(self, terrain: Terrain, palm: Floats, rotation: Floats, way: Floats = UP) -> Floats:
        """Each palm (n, 3), moved along `way` until it just lies on what is near under it."""
        reach = _BARE_LENGTH * self.size
        near = terrain.part(terrain.boxed(palm - 2 * reach, palm + 2 * reach))
        upright = between(way, UP)
        used, triangles = np.unique(near.triangles, return_inverse=True)
        near = Terrain.of(near.vertices[used] @ upright.T, triangles.reshape(-1, 3))
        own = self.points[self.owners == self.arm.hand]
        own = own[own[:, 2] <= np.median(own[:, 2])]  # The back of a hand bears on nothing.
        points = (palm[:, None] + own @ inverse(rotation)) @ upright.T
        lacks = (near.height(points, points[..., 2] + reach / 3) - points[..., 2]).max(1)
        return palm + np.outer(np.where(lacks > -reach / 2, lacks + _SKIN * self.size, 0), way)

    def is_obstructed(self, terrain: Terrain, palm: Floats, rotation: Floats) -> Floats:
        """For each pose, whether anything cuts through the open hand."""
        points = self.skin(palm, rotation)[:, :: 1 + len(self.points) // 60]
        points = points + 2 * _SKIN * self.size * rotation[:, None, :, 2]
        wrists = np.repeat(self.wrist(palm, rotation), points.shape[1], 0)
        crossed = terrain.crossings(wrists, points.reshape(-1, 3))
        return (crossed >= 0).reshape(len(palm), -1).any(1)

    def grasp(self, terrain: Terrain, palm: Floats, rotation: Floats) -> Floats:
        """How far each knuckle curls, from the hand outward, before its finger touches."""
        points, pivots = self.skin(palm[None], rotation[None])[0], self.open.positions[0]
        pivots, axes, curls = palm + pivots @ rotation.T, self.axes @ rotation.T, 0 * self.most
        reach = _BARE_LENGTH * self.size
        near = terrain.part(terrain.boxed(palm[None] - 2 * reach, palm[None] + 2 * reach))
        for at, joint in enumerate(self.knuckles):
            onward = self.character.subtree(joint)
            own, pivot = np.isin(self.owners, onward), pivots[joint].copy()
            trials = about(np.outer(np.linspace(0, self.most[at], _CURLS_TRIED), axes[at]))
            swept = pivot + (points[own] - pivot) @ inverse(trials)
            crossed = near.crossings(swept[:-1].reshape(-1, 3), swept[1:].reshape(-1, 3))
            touches = (crossed >= 0).reshape(_CURLS_TRIED - 1, -1).any(1)
            best = np.append(touches, True).argmax() * own.any()
            curls[at], points[own] = self.most[at] * best / (_CURLS_TRIED - 1), swept[best]
            pivots[onward] = pivot + (pivots[onward] - pivot) @ trials[best].T
        return curls

    def curl(self, clip: Clip, curls: Floats, share: Floats) -> None:
        """Take the fingers `share` of the way to `curls` (frames, knuckles), in place."""
        from scipy.spatial.transform import Rotation  # Slow to import, and seldom needed.

        flat = self.open.rotations[0]
        for joint, axis, angle in zip(self.knuckles, self.axes, curls.T, strict=True):
            parent = self.character.parents[joint]
            within = flat[parent].T @ about(np.outer(angle, axis)) @ flat[joint]
            wanted = product(clip.rotations[:, parent], within)
            change = Rotation.from_matrix(product(wanted, inverse(clip.rotations[:, joint])))
            pivot = clip.positions[:, joint].copy()
            change = about(change.as_rotvec() * share[:, None])
            turn(clip, self.character.subtree(joint), change, pivot)


@lru_cache(maxsize=2)
def hand_of(character: Character, side: int) -> Hand:
    """The character must have an arm on that side."""
    arm, clip = character.arms[arm_sides(character).index(side)], character.rest.copy()
    size, joints = leg_length(character, clip), character.subtree(arm.hand)
    skin = character.skin and character.skin.flesh
    skin = skin and skin[np.isin(skin.owners(), joints)]
    has_skin = skin is not None and (skin.owners() == arm.hand).sum() > 3
    frame = _palm_frame(character, arm, side, skin.pose(clip)[0] if skin and has_skin else None)
    turn(clip, slice(None), frame.T, clip.positions[:, arm.hand].copy(), np.zeros(3))

    knuckles, axes, most = [], [], []
    for finger in arm.fingers:
        is_thumb = finger == arm.fingers[0] and len(arm.fingers) > 1
        for rank, joint in enumerate(finger):
            at = clip.positions[0]
            tail = rotate(clip.rotations[0, joint], character.tails[joint])
            way = (
                at[finger[rank + 1]] - at[joint]
                if joint != finger[-1]
                else at[joint] - at[finger[rank - 1]]
            )
            way = unit(tail if dot(unit(tail), unit(way)) > 0.5 and joint == finger[-1] else way)
            axis = unit(cross(UP, way))
            turn(
                clip,
                character.subtree(joint),
                about((np.arcsin(way[2]) - _OPEN) * axis),
                at[joint].copy(),
            )
            knuckles.append(joint)
            axes.append(axis)
            most.append((_THUMB_CURL if is_thumb else _FINGER_CURL)[rank])
    if skin and has_skin:
        points, owners = skin.pose(clip)[0], skin.owners()
    else:
        grid = np.meshgrid(np.linspace(-0.25, 0.25, 9), np.linspace(0, 1, 17), 0.0)
        points = size * (np.reshape(grid, (3, -1)).T * _BARE_LENGTH - PALM_DEPTH * UP)
        owners = np.full(len(points), arm.hand)
    roots = [clip.positions[0, finger[0], 1] for finger in arm.fingers]
    ahead = _HEEL * max([*roots, points[:, 1].max() / 2])
    across = np.median(
        points[np.abs(points[:, 1] - 1.4 * ahead).argsort()[: len(points) // 5 + 1], 0]
    )
    palm = np.array([across, ahead, points[owners == arm.hand, 2].min()])
    clip.positions[:] -= palm
    shape = np.reshape(axes, (-1, 3)), np.array(most)
    return Hand(character, arm, size, clip, points - palm, owners, knuckles, *shape)


def _palm_frame(character: Character, arm: Arm, side: int, skin: Floats | None) -> Floats:
    """By the knuckles, or the skin's flat side. Failing both, rigs rest with the thumb ahead."""
    at, rest = character.rest.positions[0], character.rest
    left, right = (at[leg.thigh] for leg in character.legs)
    thumbward = cross((shoulders(character, rest) - pelvis(character, rest))[0], right - left)
    onward, roots = at[arm.hand] - at[arm.forearm], at[[finger[0] for finger in arm.fingers[1:]]]
    if len(roots):
        onward, thumbward = roots.mean(0) - at[arm.hand], at[arm.fingers[0][-1]] - at[arm.hand]
    elif skin is not None and dot(unit(skin.mean(0) - at[arm.hand]), unit(onward)) > 0.7:
        onward = skin.mean(0) - at[arm.hand]
    frame = basis((1 - 2 * side) * thumbward, onward)
    if (spread := roots if len(roots) > 2 else skin) is None:
        return frame
    _, sizes, ways = np.linalg.svd((spread - spread.mean(0)) @ frame[:, ::2], full_matrices=False)
    widest = frame[:, ::2] @ ways[0] * np.sign(ways[0, 0])
    return basis(widest, onward) if sizes[1] < _FLAT * sizes[0] else frame
