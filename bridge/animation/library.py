"""What each of a rig's actions looks like."""

from contextlib import suppress

import bpy
import numpy as np
from bpy.types import Action, Object

from ...core.errors import SurefootError
from ...core.gait.clip_set import kind_of
from ..rig import read_bones
from ..scene import check_character
from .origin import is_result
from .source import read_source


def find_clips(armature: Object, bones: dict[str, str] | None = None) -> dict[str, list[Action]]:
    """The actions that move an armature, under "walk", "run" and "idle". The calmest come first."""
    check_character(armature)
    rig = read_bones(armature, bones or {})
    found: dict[str, list[tuple[float, str, Action]]] = {"walk": [], "run": [], "idle": []}
    for action in (each for each in bpy.data.actions if not is_result(each)):
        with suppress(SurefootError):  # It is another rig's, or a single pose.
            clip = read_source(rig, action=action).clip
            if unrest := float(np.abs(np.diff(clip.rotations, axis=0)).mean()):
                kind = kind_of(rig.character, clip).split()[-1]
                found.get(kind, []).append((unrest, action.name_full, action))
    return {kind: [action for *_, action in sorted(each)] for kind, each in found.items()}
