"""More takes from few: faster and slower, mirrored, of other proportions, looking about."""

from dataclasses import replace

import numpy as np

from ..core.arrays import Floats
from ..core.motion.rotations import about, about_x, about_z, inverse, length, orthonormal, unit
from ..core.motion.signals import smooth
from ..core.sources.headset.build import RATE
from ..core.sources.headset.keypoints import (
    CHEST,
    ELBOWS,
    HANDS,
    HEAD,
    PELVIS,
    POINTS,
    SHOULDERS,
    UPPER_BODY,
    Keypoints,
)
from ..core.sources.headset.sensors import resample
from .steps import jostled, sideways
from .takes import Demonstration

_FLIP = np.array([-1.0, 1.0, 1.0])
_OTHER_POINT = [0, 1, *(np.arange(2, POINTS) ^ 1)]
_OTHER_FRAME = [0, 1, 3, 2, 4]
_REDIRECTED, _JOSTLED = 0.45, 0.5  # Shares of the takes on a bare floor.
_SLASHING = 0.4  # Share of the busy hands that swing to a beat, as in rhythm games.
_BEATS = (1.0, 3.0)  # Hz


def retimed(take: Demonstration, speed: float) -> Demonstration:
    keypoints = take.keypoints
    frames = np.arange(0, len(keypoints) - 1, speed)
    points, axes, support = (
        resample(t, frames) for t in (keypoints.points, keypoints.frames, keypoints.support)
    )
    return replace(
        take, keypoints=Keypoints(keypoints.build, points, orthonormal(axes), support.round())
    )


def backward(take: Demonstration) -> Demonstration:
    """Played in reverse, a walk is a fair likeness of walking backward, which captures lack."""
    return replace(take, keypoints=take.keypoints[::-1])


def twisted(take: Demonstration, angles: Floats) -> Demonstration:
    """With the chest, head and arms turned left over the hips, by an angle for each frame."""
    points, frames = take.keypoints.points.copy(), take.keypoints.frames.copy()
    turn, head = about_z(angles), points[:, [HEAD]]
    points[:, UPPER_BODY] = head + (points[:, UPPER_BODY] - head) @ inverse(turn)
    frames[:, [HEAD, CHEST]] = turn[:, None] @ frames[:, [HEAD, CHEST]]
    return replace(take, keypoints=replace(take.keypoints, points=points, frames=frames))


def redirected(take: Demonstration, random: np.random.Generator) -> Demonstration:
    """Some takes on the bare floor step unevenly, or backward or sideways, looking round."""
    hips = take.keypoints.points[:, PELVIS]
    if take.boxes:
        return take
    if random.random() < _JOSTLED:
        take = replace(take, keypoints=jostled(take.keypoints, random))
    if random.random() > _REDIRECTED:
        return take
    straight = length(hips[-1] - hips[0]) > 0.9 * length(np.diff(hips, axis=0)).sum()
    aside = straight and random.random() < 0.7
    take = replace(take, keypoints=sideways(take.keypoints, random)) if aside else take
    take = take if aside and random.random() < 0.55 else backward(take)
    return twisted(take, random.uniform(-0.6, 0.6) + 0.15 * wander(random, (len(hips),)))


def busy(keypoints: Keypoints, random: np.random.Generator) -> Keypoints:
    """With controllers held up and waved about, as players do whatever their legs are doing."""
    waving = wander(random, (len(keypoints), 2, 3), random.uniform(0.12, 0.6))
    reach = [[-0.04, 0.22, -0.25], [0.04, 0.22, -0.25]] + random.uniform(0.02, 0.2) * waving
    if random.random() < _SLASHING:
        beats = np.cumsum(random.uniform(*_BEATS) + 0.3 * wander(random, (len(keypoints), 2)), 0)
        ways = unit(wander(random, (len(keypoints), 2, 3)) * [1, 0.3, 1])
        reach += random.uniform(0.1, 0.3) * np.sin(2 * np.pi * beats / RATE)[..., None] * ways
    chest = inverse(keypoints.frames[:, CHEST])
    return reaching(keypoints, keypoints.points[:, SHOULDERS] + reach @ chest)


def reaching(keypoints: Keypoints, wrists: Floats) -> Keypoints:
    """With the hands as near to these places as the arms allow, and the elbows hanging."""
    points, arm = keypoints.points.copy(), keypoints.build.arm
    reach = (wrists - points[:, SHOULDERS]) @ keypoints.frames[:, CHEST]
    reach /= np.maximum(length(reach) / (0.97 * arm), 1)[..., None]
    slack = np.sqrt(arm**2 - length(reach) ** 2)[..., None] / 2
    droop = unit(np.cross(reach, np.cross([[-0.5, -0.4, -1], [0.5, -0.4, -1]], reach)))
    chest = inverse(keypoints.frames[:, CHEST])
    points[:, HANDS] = points[:, SHOULDERS] + reach @ chest
    points[:, ELBOWS] = points[:, SHOULDERS] + (reach / 2 + slack * droop) @ chest
    return replace(keypoints, points=points)


def mirrored(take: Demonstration) -> Demonstration:
    """The motion and the scene; the character stays as it is."""
    keypoints = take.keypoints
    points = keypoints.points[:, _OTHER_POINT] * _FLIP
    frames = keypoints.frames[:, _OTHER_FRAME] * np.outer(_FLIP, _FLIP)
    boxes = (replace(b, centre=b.centre * _FLIP[:2], heading=-b.heading) for b in take.boxes)
    keypoints = Keypoints(keypoints.build, points, frames, keypoints.support[:, [1, 0, 2]])
    return replace(take, keypoints=keypoints, boxes=tuple(boxes))


def reproportioned(keypoints: Keypoints, random: np.random.Generator) -> Keypoints:
    """The same motion by someone with another posture, and length of back, neck and arm."""
    back, neck, arm = random.uniform([0.85, 0.93, 0.88], [1.25, 1.08, 1.15])
    old, build = keypoints.points, keypoints.build
    points, hips = old.copy(), old[:, [PELVIS]]
    points[:, [HEAD]] = hips + back * neck * (old[:, [HEAD]] - hips)
    points[:, SHOULDERS] = hips + back * (old[:, SHOULDERS] - hips)
    for part in (ELBOWS, HANDS):
        points[:, part] = points[:, SHOULDERS] + arm * (old[:, part] - old[:, SHOULDERS])
    lean = (
        keypoints.frames[:, PELVIS]
        @ about_x(random.normal(0, 0.04))
        @ inverse(keypoints.frames[:, PELVIS])
    )
    points[:, UPPER_BODY] = hips + (points[:, UPPER_BODY] - hips) @ inverse(lean)
    trunk = back * neck * build.trunk
    build = replace(
        build,
        stature=build.stature + trunk - build.trunk + random.normal(0, 0.012),
        trunk=trunk,
        shoulders=back * build.shoulders,
        arm=arm * build.arm,
    )
    return replace(keypoints, build=build, points=points)


def restless(keypoints: Keypoints, random: np.random.Generator) -> Keypoints:
    """With a wandering gaze and wandering hands, from which the legs should not be read."""
    keypoints = busy(keypoints, random) if random.random() < 0.2 else keypoints
    points, frames = keypoints.points.copy(), keypoints.frames.copy()
    glance = wander(random, (len(keypoints), 3)) * [0.2, 0.08, 0.5] * random.uniform()
    frames[:, HEAD] = frames[:, HEAD] @ about(glance + random.normal(0, [0.15, 0.04, 0.08]))
    drift = 0.06 * random.uniform() * wander(random, (len(keypoints), 2, 3))
    points[:, HANDS] += drift
    points[:, ELBOWS] += drift / 2
    return replace(keypoints, points=points, frames=frames)


def wander(random: np.random.Generator, shape: tuple[int, ...], seconds: float = 0.6) -> Floats:
    """Smooth noise of about unit size."""
    sigma, margin = seconds * RATE, round(2 * RATE)
    noise = smooth(random.normal(size=(shape[0] + 2 * margin, *shape[1:])), sigma)
    return noise[margin:-margin] * (2 * np.pi**0.5 * sigma) ** 0.5
