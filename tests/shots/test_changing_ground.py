"""Ground that moves within its object, bends or is scaled."""

import bpy
import numpy as np
import pytest
from support.interfaces import addon
from support.outfits import weigh
from support.riders import FPS, add_lift, baked, key, passed_over
from support.rigs import add_skeleton

import surefoot
from surefoot import demo

pytestmark = pytest.mark.usefixtures(addon.__name__)


@pytest.mark.parametrize("how", ["bone", "instance", "shape key"])
def test_a_lift_that_moves_within_its_object_is_ridden(walker, how):
    lift = add_lift({6: 0, 9: 3} if how == "instance" else {})
    if how == "bone":
        rig = add_skeleton([("cab", None, (0, 4, 0), (0, 4, 1))])
        weigh(lift, rig, {"cab": 1})
        key(rig.pose.bones["cab"], {6: (0, 0, 0), 9: (0, 3, 0)})
    elif how == "instance":
        holder, kit = demo.add_goal((0, 0, 0)), bpy.data.collections.new("Kit")
        bpy.context.scene.collection.objects.unlink(lift)
        kit.objects.link(lift)
        holder.instance_type, holder.instance_collection = "COLLECTION", kit
    else:
        key(add_shape(lift, lambda point: 3), {6: 0, 9: 1}, "value")
    demo.add_box((-3, 4.61, 2.8), (3, 9, 3), "Landing")
    result = baked(walker, goal=demo.add_goal((0, 6, 3)))
    assert passed_over(result) == ["Floor", "Lift", "Landing"]


def add_shape(obj, rise):
    obj.shape_key_add()
    shape = obj.shape_key_add()
    for point in shape.data:
        point.co.z += rise(point.co)
    return shape


def test_ground_that_bends_under_a_foot_is_reported(walker):
    demo.add_floor()
    mat = demo.add_box((-1, 1, 0), (1, 3, 0.05), "Mat")
    key(add_shape(mat, lambda point: point.z), {0: 0, 2: 1}, "value")
    (problem,) = surefoot.bake(walker, goal=demo.add_goal((0, 4, 0))).problems
    assert 'on "Mat", which changes shape' in problem.message
    assert not surefoot.bake(walker, goal=demo.add_goal((0, -2, 0))).problems


def add_step_that_is_scaled(scales):
    demo.add_floor()
    step = demo.add_box((-1, -0.5, 0), (1, 0.5, 0.2), "Step")
    step.location.y = 2.5
    return key(step, {second: (1, 1, 1) * np.array(to) for second, to in scales.items()}, "scale")


@pytest.mark.parametrize(
    ("scales", "ground"),
    [
        ({0: 0, 0.5: 1}, ["Floor", "Step", "Floor"]),
        ({0: 1, 0.7: 0}, ["Floor"]),
        ({7: 0, 8: 1}, ["Floor"]),
    ],
)
def test_what_is_scaled_in_or_out_is_met_at_the_size_that_it_has(scene, walker, scales, ground):
    add_step_that_is_scaled(scales)
    scene.frame_end = 250
    assert passed_over(baked(walker, goal=demo.add_goal((0, 5, 0)))) == ground


@pytest.mark.parametrize("scales", [{2.5: 0, 3.5: 1}, {0: 1, 2.5: (1, 1, 1.4), 5: 1}])
def test_ground_that_changes_size_under_a_foot_is_reported(scene, walker, scales):
    add_step_that_is_scaled(scales)
    scene.frame_end = 400
    (problem,) = surefoot.bake(walker, goal=demo.add_goal((0, 5, 0))).problems
    assert '"Step" changes size' in problem.message
    assert 2 * FPS < problem.frame < 3.5 * FPS
