"""Put a shot on board of what carries it, whether or not the character hangs from that."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ..computing import Brief
from ..core.arrays import Floats
from ..core.deck import aboard, deck_under, locks_aboard
from ..core.motion.character import HIPS
from ..core.motion.pose import leg_length
from ..core.motion.rotations import UP
from ..core.request import Take
from ..options import Options
from .movers import Clock, held_still, vehicles_of


def on_board(
    brief: Brief, armature: Object, frames: Floats, clock: Clock, options: Options
) -> Brief:
    """`frames` are the scene's, on which the source was read."""
    scene, request, clips = brief.scene, brief.request, brief.clips
    clip = clips.source.clip
    for vehicle, motion in vehicles_of(armature, clock):
        # A parent that takes no ground with it is part of the walk.
        if any(not (each.undone @ motion).moves for each in scene.movers):
            clip = held_still(clip, frames, vehicle, clock)
            break
    brief = replace(brief, clips=replace(clips, source=Take(clips.source.name, clip), stamp=""))
    size = leg_length(brief.character, clip)
    ends = clip.positions[[0, -1][: 1 + options.keep_timing], HIPS] - size * UP
    if not options.keep_timing:
        drawn = request.path.points[[0, -1]] if request.path else ends
        ends = np.vstack([drawn, *(stop.position for stop in request.stops)])
    if not (deck := deck_under(scene, ends, size / 2)):
        return brief
    return replace(
        brief,
        scene=scene.seen_from(deck),
        request=aboard(request, deck),
        locks=brief.locks and locks_aboard(brief.locks, deck),
        deck=deck,
        traffic=tuple(
            each.carried(deck.undone, request.first_frame / request.fps) for each in brief.traffic
        ),
    )
