"""An edit that sets Auto Update off, and the motion that results."""

import surefoot
from support.playback import joint_tracks


def played(walker):
    return joint_tracks(walker, frames=range(1, int(walker.animation_data.action.frame_range[1])))


def footprint(walker, _stairs):
    surefoot.footprints(walker)[-4].location.x += 0.04
