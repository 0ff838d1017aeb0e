"""A character and its clips, read from Blender."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Action, Object

from ..core.arrays import Floats
from ..core.motion.character import HIPS
from ..core.request import Path, Take
from ..options import Options
from .animation import Source, read_source
from .animation.joining import usual_pose
from .animation.renames import renamed_bones
from .curves import read_path
from .editing.approved import wanted_locks
from .editing.footprints import Edits, read_edits
from .editing.locks import Span
from .editing.splicing import Surroundings, read_surroundings
from .keeping import kept_bones, kept_skin, kept_source
from .rig import Rig


@dataclass(frozen=True)
class RiggedActor:
    """`others` play beside the `source`, and `takes` are their clips.

    `around` is the whole animation, if a range of it is redone. A twin is a copy of a character
    that has been read, and has `moved` (4, 4) from that one's place.
    """

    rig: Rig
    source: Source
    others: dict[Action, Source]
    takes: dict[Action, Take]
    hand_edits: Edits
    around: Surroundings | None
    locked: list[Span]
    moved: Floats | None = None

    def starts(self, path: Path | None) -> Floats:
        """The places (n, 3) that it may set off from."""
        return np.array([self.source.clip.positions[0, HIPS], *(path.points[:1] if path else ())])


def read_actor(armature: Object, options: Options) -> RiggedActor:
    kept = options.keep_timing
    renames, chosen = renamed_bones(armature), options.bones or {}
    hand_edits = (
        Edits() if options.has_course or options.physics else read_edits(armature, hands=True)
    )
    hands = options.uses_hands or bool(hand_edits.pinned)
    chosen = {role: renames.get(bone, bone) for role, bone in chosen.items()}
    rig = kept_bones(armature, chosen, hands)
    frames, around, locked = options.frames, None, wanted_locks(rig, options)
    if kept and frames and not options.retime:
        around = read_surroundings(read_source(rig, action=options.action, keep_timing=True))
        frames = around.overlap(frames)
        around.require_clear(frames, locked)
    is_apart = not (kept or options.live or options.loop)
    source = kept_source(
        rig, options.action, frames=frames, keep_timing=kept, acting_apart=is_apart
    )
    rig = kept_skin(rig, source, is_felt(options), hands)
    others = read_clips(rig, options, source)
    takes = {action: Take(action.name, each.clip) for action, each in others.items()}
    return RiggedActor(rig, source, others, takes, hand_edits, around, locked)


def is_felt(options: Options) -> bool:
    """Whether the whole skin bears on the scene, and not only the soles."""
    return options.physics or any(stop.sit for stop in options.itinerary)


def path_of(options: Options) -> Path | None:
    return read_path(options.path) if options.path and not options.keep_timing else None


def other_actions(options: Options) -> list[Action]:
    """Those that play beside the source, each once."""
    plays = (stop.play for stop in options.itinerary)
    actions = () if options.keep_timing else (options.idle, options.run, options.sit_action, *plays)
    return [action for action in dict.fromkeys(actions) if action]


def read_clips(rig: Rig, options: Options, source: Source) -> dict[Action, Source]:
    actions = other_actions(options)
    usual = usual_pose(source.channels) if actions else {}
    return {action: kept_source(rig, action, usual=usual) for action in actions}
