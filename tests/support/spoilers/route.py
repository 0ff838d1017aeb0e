"""Spoiled paths, stops and options."""

from math import nan

from surefoot import demo

from .shared import WORKS, gives, named


@gives("is empty")
def empty_curve():
    named("Path").data.splines.clear()


@gives("is empty")
def curve_of_one_point():
    named("Path").data.splines.clear()
    named("Path").data.splines.new("BEZIER")


@gives("goes nowhere")
def curve_of_no_scale():
    named("Path").scale = (0, 0, 0)


@gives("goes nowhere")
def vertical_curve():
    return {"path": demo.add_path([(0, 0, 0), (0, 0, 3)])}


@gives('"Path".*not a number')
def curve_with_a_nan_point():
    named("Path").data.splines[0].points[1].co.z = nan


@gives("separate lines")
def curve_in_two_pieces():
    piece = named("Path").data.splines.new("POLY")
    piece.points.add(1)
    piece.points[1].co = (1, 1, 0, 1)


@gives(WORKS)
def closed_curve():
    demo.add_floor()
    path = demo.add_path([(0, 0, 0), (0, 1, 0), (-1.5, 1, 0), (-1.5, 0, 0)])
    path.data.splines[0].use_cyclic_u = True
    return {"path": path}


@gives(WORKS)
def curve_with_repeated_points():
    return {"path": demo.add_path([(0, 0, 0)] * 3 + [(0, 1, 0)] * 3 + [(0, 2.4, 0.3)] * 3)}


@gives(WORKS)
def curve_that_doubles_back():
    return {"path": demo.add_path([(0, 0, 0), (0, 1, 0), (0, 0, 0)])}


@gives("shorter than one step")
def curve_shorter_than_a_step():
    return {"path": demo.add_path([(0, 0, 0), (0, 0.03, 0)])}


@gives("ground ends at")
def curve_over_the_edge():
    return {"path": demo.add_path([(0, 0, 0), (0, 1, 0), (5, 1, 0)])}


@gives('"Goal" cannot be reached')
def goal_in_the_void():
    return {"path": None, "goal": demo.add_goal((30, 0, 0))}


@gives('"Goal".*not a number')
def goal_at_nan():
    return {"path": None, "goal": demo.add_goal((nan, 1, 0))}


@gives(WORKS)
def goal_underfoot():
    return {"path": None, "goal": demo.add_goal((0, 0, 0))}


@gives('"Goal" cannot be sat on')
def seat_without_a_shape():
    return {"path": None, "sit": demo.add_goal((0, 1, 0))}


@gives('"Chair" has no level surface')
def seat_of_no_scale():
    chair = demo.add_chair((0, 1, 0))
    chair.scale = (0, 0, 0)
    return {"path": None, "sit": chair}


@gives("neither physics")
def options_that_clash():
    return {"live": True, "physics": True}
