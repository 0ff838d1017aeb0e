"""Spoiled keys, and ranges and timings that do not fit them."""

from math import inf, nan

import bpy

from ..rigs import curves_of
from .shared import WORKS, gives, named


def set_key(ending, value):
    curves_of(named("Walker"), ending)[0].keyframe_points[9].co.y = value


@gives("not a number")
def nan_rotation_key():
    set_key('"thigh.L"].rotation_quaternion', nan)


@gives("not a number")
def infinite_location_key():
    set_key('"hips"].location', inf)


@gives("not a number")
def nan_key_on_an_arm():
    set_key('"hand.L"].rotation_quaternion', nan)


@gives(WORKS)
def key_a_million_kilometres_off():
    set_key('"hips"].location', 1e9)


@gives("the limit")
def kept_timing_with_a_key_far_off():
    set_key('"hips"].location', 1e9)
    return {"keep_timing": True, "path": None}


@gives(WORKS)
def quaternion_of_zeros():
    for curve in curves_of(named("Walker"), '"hand.L"].rotation_quaternion'):
        curve.keyframe_points[9].co.y = 0


@gives("no animation")
def empty_action():
    named("Walker").animation_data.action = bpy.data.actions.new("Empty")


@gives("no animation")
def curves_without_keys():
    for curve in curves_of(named("Walker")):
        curve.keyframe_points.clear()


@gives("no motion")
def single_frame():
    return {"frames": (5, 5)}


@gives("no motion")
def backward_range():
    return {"frames": (40, 10)}


@gives("no walk or run")
def range_beyond_the_keys():
    return {"frames": (500, 600)}


@gives("no walk or run")
def three_frames_of_walk():
    return {"frames": (1, 3)}


@gives(WORKS)
def keys_for_a_missing_bone():
    for curve in curves_of(named("Walker"), '"hand.L"].rotation_quaternion'):
        curve.data_path = 'pose.bones["gone"].rotation_quaternion'


@gives(WORKS)
def broken_driver():
    named("Walker").pose.bones["hand.L"].driver_add("location", 0).driver.expression = "1 / 0"


@gives(WORKS)
def one_frame_a_second():
    bpy.context.scene.render.fps = 1


@gives("cannot be reached .* on frame 3")
def arrival_too_soon():
    return {"arrive": 3}
