"""The artist's own sitting clip: a seated pose or loop, with or without the way down and up."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...arrays import Floats
from ...errors import SurefootError
from ...motion.clip import Clip
from ...motion.pose import facing, leg_length, pelvis, turn
from ...motion.retime import sampling
from ...motion.rotations import about_z, length
from ...motion.signals import ease, smooth
from ...planning.seats.sitter import Sitter
from .timing import Move, Phases, Timeline

# In leg lengths.
_STANDS = 0.85  # From the hips down to the lower ankle.
_SEATED, _UPRIGHT = 0.04, 0.02  # Off the lowest and the highest that the pelvis gets.
_CLOSED = 0.03  # A loop ends this near to its start.
_RUN_UP, _FADE = 0.4, 0.3  # s kept of the standing parts, and taken to join them.


@dataclass(frozen=True)
class AuthoredSit:
    """`clip` faces +Y when seated, which it is from frame `lands` to frame `lifts`.

    `down` and `up` are its own moves, where it has them.
    """

    clip: Clip
    lands: int
    lifts: int
    down: Move | None
    up: Move | None
    loops: bool

    @classmethod
    def read(cls, body: Sitter, clip: Clip) -> "AuthoredSit":
        character = body.character
        clip = clip[np.zeros(2, int)] if len(clip) < 2 else clip.copy()
        # An action may key the armature's scale differently from the walk.
        clip.positions[:] *= body.size / leg_length(character, clip)
        ankles = clip.positions[:, [leg.foot for leg in character.legs], 2].min(1)
        height = (pelvis(character, clip)[:, 2] - ankles) / body.size
        if height.min() > _STANDS:
            raise SurefootError(
                f'"{character.name}" never sits in the sitting action. Pick one in which it does.'
            )
        # Only the first sitting counts, if there are several.
        low = height < height.min() + _SEATED
        lands = int(low.argmax())
        stood = np.flatnonzero(height > _STANDS)
        lifts = int(np.flatnonzero(low[: stood[stood > lands].min(initial=len(low))])[-1])
        heading = np.median(facing(character, clip)[lands : lifts + 1])
        turn(clip, slice(None), about_z(-heading), pelvis(character, clip)[lands])
        hips = pelvis(character, clip) / body.size
        down = _move(hips[lands::-1], height[lands::-1], clip.fps)
        up = _move(hips[lifts:], height[lifts:], clip.fps)
        closed = length(clip.positions[-1] - clip.positions[0]).max() < _CLOSED * body.size
        loops = bool(closed) and not down and not up
        return cls(clip, lands if down else 0, lifts if up else len(clip) - 1, down, up, loops)

    @property
    def least_stay(self) -> float:
        """Seconds. A loop may be cut short, but anything else is played through."""
        return 0.0 if self.loops else (self.lifts - self.lands) / self.clip.fps

    def play(self, timeline: Timeline, phases: Phases) -> tuple[csr_array, Floats]:
        """The mix of the clip for each frame, and how much of the pose is its to set."""
        since = phases.clock - timeline.down.seconds
        frames: Floats
        if self.loops:
            frames = np.mod(since * self.clip.fps, self.lifts)
        else:
            # Spare time is spent where the clip is stillest, or at its end if it stays seated.
            moving = length(np.gradient(self.clip.positions, axis=0)).sum(1)
            seated = moving[self.lands : self.lifts + 1]
            calmest = (seated.argmin() if self.up else len(seated) - 1) / self.clip.fps
            spare = timeline.stay - self.least_stay if timeline.up and self.up else np.inf
            held = smooth(np.clip(since - calmest, 0, spare), 0.1 * phases.fps)
            frames = self.lands + (since - held) * self.clip.fps
        mix = sampling(frames, len(self.clip))
        late = ease((phases.progress - 0.15) / 0.6)
        coming = ease(phases.clock / _FADE) if self.down else late
        going = ease((timeline.seconds - phases.clock) / _FADE) if self.up and timeline.up else late
        return mix, np.where(since < 0, coming, going)


def _move(hips: Floats, height: Floats, fps: float) -> Move | None:
    """The move in tracks that run outward from the seat, if they get as far as standing."""
    if height.max() < _STANDS:
        return None
    stands = int((height > max(height.max() - _UPRIGHT, _STANDS)).argmax())
    frames = np.minimum(np.arange(stands + round(_RUN_UP * fps), -1, -1), len(hips) - 1)
    drop = np.clip((height[frames[0]] - height[frames]) / (height[frames[0]] - height[0]), 0, 1)
    way = hips[frames[0], 1] - hips[frames, 1]
    back = way / way[-1] if way[-1] > 0.1 else drop
    return Move((len(frames) - 1) / fps, drop, back, 0 * drop)
