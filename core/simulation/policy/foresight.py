"""The policy's reference, made a row at a time from the sensors so far."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...motion.rotations import orthonormal
from ...motion.signals import blur
from ...sources.headset.build import RATE, Build
from ...sources.headset.footsteps import TOPPLING
from ...sources.headset.forecaster import FUTURE, PAST, forecast
from ...sources.headset.keypoints import DEVICES, HEAD, PELVIS, SEATED, Keypoints
from ...sources.headset.sensors import Sensors
from ...sources.headset.source import SEAT_RANGE, seat_under
from ...sources.headset.stepper import Stepper
from ...terrain.terrain import Terrain
from ..humanoid import Humanoid
from ..posing import velocities
from .batch import Sensed
from .control import CENTRE
from .fitting import Fitted, Fitter
from .heights import FRAMES_A_TILE, Tiles
from .reference import WINDOW, Reference, make_reference

_TRUST = 0.3  # Share of each new forecast in the guess. The rest steadies it.
_BEHIND = 13  # Frames before the one that is decided, that have a say in its balance.
_SETTLING = 5  # Frames from touching a seat to resting on it.
_FIRST = 4  # Samples that it would rather see before it starts, to know how fast the wearer goes.


class Row(NamedTuple):
    """A frame's `reference`, and the `poses` (`qpos`) of its neighbours, of which it is `own`."""

    reference: Reference
    poses: Floats
    own: int

    def state(self, rate: float) -> tuple[Floats, Floats]:
        return self.poses[self.own], velocities(self.poses, rate)[self.own]


class Foresight:
    """Each row comes when the sensors `lead` its frame by so many, which may be less than none.

    The first come together, after at most `patience` frames.
    """

    def __init__(
        self,
        body: Humanoid,
        forecaster: Mapping[str, Floats],
        terrain: Terrain,
        lead: int,
        patience: int,
    ) -> None:
        self._body, self._forecaster, self._terrain = body, forecaster, terrain
        self._build, self._lead = Build.of(body.character, body.soles), lead
        self._first = max(lead, min(patience, _FIRST))
        self._stepper, self._stray = Stepper(body.soles, terrain, self._build.size), np.zeros(3)
        self._fitter = Fitter(body, terrain)
        self._sensed: deque[Sensors] = deque(maxlen=PAST)
        self._fitted: deque[Fitted] = deque(maxlen=3)
        self._guess: Keypoints | None = None
        self._decided: Keypoints | None = None
        self._seat: Floats | None = None
        self._newest, self._frame = -1, 0

    def sense(self, sample: Sensors) -> Iterator[Row]:
        """Take one more frame of sensors, at the build's rate."""
        self._sensed.append(sample)
        self._newest += 1
        if self._newest < self._first:
            return
        self._guess = self._steadied(
            forecast(self._forecaster, Sensors.join(self._sensed), self._build, self._terrain)
        )
        # A row holds speeds, so the frame after it is decided first.
        while self._frame <= self._newest - self._lead + 1:
            track, now = self._decide(self._frame)
            if self._frame:
                yield self._row(track, now)
            self._frame += 1

    def feel(self, row: Row, body: Sensed) -> None:
        """The next steps are for a `body` that has come to this, on the last `row`."""
        off = body.points[0, CENTRE] - row.reference.points[0, CENTRE]
        drift = body.velocities[0, CENTRE] - row.reference.velocities[0, CENTRE]
        self._stray = self._build.size * (off + TOPPLING * drift)

    def afresh(self) -> Row:
        """The last row again, with the feet under the body and not where a fall has left them."""
        self._stepper = Stepper(self._body.soles, self._terrain, self._build.size)
        self._stray, self._decided = np.zeros(3), self._decided and self._decided[:-2]
        self._fitted.clear()
        self._decide(self._frame - 1)
        return self._row(*self._decide(self._frame))

    def _steadied(self, fresh: Keypoints) -> Keypoints:
        if old := self._guess:
            shared, old = slice(len(fresh) - 1), old[1 - len(fresh) :]
            devices, gaze = fresh.points[:, DEVICES], fresh.frames[:, HEAD].copy()
            for name in ("points", "frames", "support"):
                track = getattr(fresh, name)[shared]
                track += (1 - _TRUST) * (getattr(old, name) - track)
            fresh.frames[:] = orthonormal(fresh.frames)
            fresh.points[:, DEVICES], fresh.frames[:, HEAD] = devices, gaze
        return fresh

    def _decide(self, frame: int) -> tuple[Keypoints, int]:
        """The frames that are decided and the plan for the rest, and the row where they meet."""
        assert self._guess is not None
        now = len(self._guess) - FUTURE - 1 - self._newest + frame
        guess, now = self._guess[max(now - _BEHIND, 0) :], min(now, _BEHIND)
        plan, bends = self._stepper.walk(self._seated(guess, now), now, self._stray)
        self._fitted.append(self._fitter.fit(plan[:1], bends[:1]))
        track = Keypoints.join([self._decided, plan]) if self._decided else plan
        now = len(track) - len(plan)
        self._decided = track[max(now + WINDOW[0], 0) : now + 1]
        support = np.hstack([blur(track.support[:, :2], 0.8).clip(0, 1), track.support[:, 2:]])
        return replace(track, support=support), now

    def _seated(self, guess: Keypoints, now: int) -> Keypoints:
        """A sit rests in one place, however its forecast glides."""
        points, support = guess.points.copy(), guess.support.copy()
        belief = seat_under(guess, self._terrain)[1]
        seated = belief > (0.5 if self._seat is None else 0.3)
        support[:, SEATED] = blur(1.0 * seated, 1.5).clip(0, 1) if seated.any() else 0
        if not support[now, SEATED]:
            self._seat = None
        elif self._seat is None:
            self._seat = points[min(now + 2 * _SETTLING, len(guess) - 1), PELVIS, :2].copy()
        if self._seat is not None:
            furthest = SEAT_RANGE * self._build.size
            glide = (points[:, PELVIS, :2] - self._seat).clip(-furthest, furthest)
            points[:, PELVIS, :2] -= blur(glide * seated[:, None], RATE / 8)
        return replace(guess, points=points, support=support)

    def _row(self, track: Keypoints, now: int) -> Row:
        fitted, count = (
            Fitted(*map(np.concatenate, zip(*self._fitted, strict=True))),
            len(self._fitted),
        )
        if self._frame % FRAMES_A_TILE == 1:
            hips = track.points[now : now + FRAMES_A_TILE, PELVIS]
            self._tiles = Tiles.along(hips, self._terrain, self._build.size)
        rows, tile = np.arange(count) + now + 1 - count, np.zeros(count, int)
        made = make_reference(self._body, fitted, track, rows, self._terrain, self._tiles, tile)
        return Row(made[-2:-1], fitted.qpos, count - 2)
