"""What the hands are asked to hold, as the methods see it."""

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ..core.errors import SurefootError
from ..core.motion.character import SIDES
from ..core.motion.rotations import UP, unit
from ..core.request import Hold, Rails
from ..core.terrain.scene import Scene
from ..options import Options
from .ground import Scenery
from .movers import Clock, at_first, may_move, read_surface
from .rig import Cast
from .scene import to_world


def read_rails(options: Options, scenery: Scenery) -> Rails | None:
    if not options.holds_rails:
        return None
    side = SIDES.index(options.rail_side) if options.rail_side else None
    if not options.rail:
        return Rails(side)
    if not (parts := scenery.stop_at(options.rail).parts):
        raise SurefootError(
            f'The rail "{options.rail.name}" shows no surface among the ground. Unhide it, give it '
            "some thickness, or put it in the Ground collection."
        )
    return Rails(side, parts, options.rail.name)


def read_holds(
    armature: Object, options: Options, scenery: Scenery, scene: Scene, clock: Clock
) -> tuple[Hold, ...]:
    holds = []
    for target, hand, during in options.all_holds:
        if target == armature or Cast(armature).wearer(target) == armature:
            raise SurefootError(
                f'"{target.name}" moves with "{armature.name}", so no hand can go to it. '
                "Pick something in the scene to hold."
            )
        points = [np.mean(target.bound_box, 0), (0, 0, 0), UP]
        middle, origin, above = at_first(
            target, to_world(np.array(points), target.matrix_world), clock
        )
        # An empty shows how the palm lies. A shape that is no part of the ground does not.
        normal = unit(above - origin) if target.type == "EMPTY" else UP
        side = SIDES.index(hand) if hand else None
        span = during and tuple(clock.times(np.array(during)))
        hold = Hold(target.name, middle, normal, scenery.stop_at(target).parts, side, span)
        if own := read_surface(target, clock):
            top = target
            while top.parent and may_move(top.parent):
                top = top.parent
            family = scenery.stop_at(top).parts
            moving = tuple(each for each in scene.surfaces if set(each.parts) & set(family))
            hold = replace(hold, surface=replace(own, parts=hold.parts), moving=moving)
        holds.append(hold)
    return tuple(holds)
