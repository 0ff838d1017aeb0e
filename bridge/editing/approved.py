"""Read the locked frames of the last result, for a bake that has to keep them."""

from dataclasses import dataclass

import numpy as np

from ...core.errors import SurefootError
from ...core.revisions.locks import Locks
from ...options import Options
from ..animation.channels import Channels
from ..animation.layers import Layer
from ..animation.origin import polished_strip
from ..rig import Rig
from ..tags import LAST_RESULT
from .locks import Span, locks, with_locks
from .records import played_result, recovered_record


@dataclass(frozen=True)
class Approved:
    """The last result's `channels`, with any edits, and the `locks` on it."""

    channels: Channels
    locks: Locks


def wanted_locks(rig: Rig, options: Options) -> list[Span]:
    """Those that are stored, and those that this bake adds."""
    armature = rig.armature
    spans = with_locks(armature, [] if options.unlock else locks(armature), options.locks)
    if spans and (options.loop or options.in_place or options.live):
        kind = "A loop" if options.loop else "A live bake" if options.live else "An in-place result"
        raise SurefootError(
            f'{kind} cannot keep the locked frames of "{armature.name}". Unlock them first.'
        )
    return spans


def read_approved(rig: Rig, spans: list[Span], first_frame: int, options: Options) -> Approved:
    """`spans` are in the scene's frames, and the new result starts on `first_frame`."""
    armature, result = rig.armature, rig.armature[LAST_RESULT]
    record = recovered_record(armature, result, options.bones)
    if record.is_on_the_spot or record.first_frame != first_frame:
        cause = (
            "is a loop, or in place"
            if record.is_on_the_spot
            else f"starts on frame {record.first_frame}, and this one would on {first_frame}"
        )
        raise SurefootError(
            f'The locked result of "{armature.name}" {cause}. Unlock it, or bake as it was baked.'
        )
    channels, clip = played_result(rig, result)
    if abs(record.fps - clip.fps) > 1e-3:
        raise SurefootError(
            f'The locked result of "{armature.name}" was baked at {record.fps:g} frames a second. '
            "Go back to that rate, or unlock it."
        )
    own = np.array(spans, float)
    if strip := polished_strip(armature):
        own = Layer({}, (strip.frame_start, strip.frame_end), True, 0, strip).action_frames(own)
    own = (np.sort(own).round().astype(int) - first_frame).clip(0, len(clip) - 1)
    return Approved(channels, Locks(tuple(sorted(map(tuple, own.tolist()))), clip, record))
