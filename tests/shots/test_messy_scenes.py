"""However the scene was put together, the result is the tidy file's."""

import bpy
import numpy as np
import pytest
from support.playback import joint_tracks

import surefoot
from surefoot import demo

RISE, RUN, STEPS, FIRST = 0.17, 0.29, 5, 1.6


@pytest.fixture
def path():
    demo.add_floor()
    top = FIRST + STEPS * RUN
    demo.add_box((-0.6, top, 0), (0.6, top + 2, STEPS * RISE), "Landing")
    return demo.add_path([(0, 0, 0), (0, top + 1, STEPS * RISE)])


def add_step(number=0):
    y, z = FIRST + number * RUN, number * RISE
    return demo.add_box((-0.6, y, z), (0.6, y + RUN, z + RISE), "Step")


def add_steps():
    return [add_step(number) for number in range(STEPS)]


def baked(walker, path):
    report = surefoot.bake(walker, path=path)
    return joint_tracks(walker, frames=range(report.frame_start, report.frame_end + 1))


@pytest.fixture
def tidy(walker, path):
    """The result on plain steps, which are then taken away."""
    steps = add_steps()
    result = baked(walker, path)
    bpy.data.batch_remove(steps)
    return result


def stairs_from_an_array():
    array = add_step().modifiers.new("Array", "ARRAY")
    array.count, array.relative_offset_displace = STEPS, (0, 1, 1)


def stairs_from_geometry_nodes():
    tree = bpy.data.node_groups.new("Stairs", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ["NodeGroupInput", "GeometryNodeMeshLine", "GeometryNodeInstanceOnPoints"]
    step, line, copies, output = map(tree.nodes.new, [*kinds, "NodeGroupOutput"])
    line.inputs["Count"].default_value = STEPS
    line.inputs["Offset"].default_value = (0, RUN, RISE)
    tree.links.new(line.outputs[0], copies.inputs["Points"])
    tree.links.new(step.outputs[0], copies.inputs["Instance"])
    tree.links.new(copies.outputs[0], output.inputs[0])
    add_step().modifiers.new("Stairs", "NODES").node_group = tree


def stairs_with_negative_scale():
    for step in add_steps():
        step.scale.x = -1


def stairs_with_flipped_normals():
    for step in add_steps():
        step.data.flip_normals()


@pytest.mark.parametrize(
    "add_stairs",
    [
        stairs_from_an_array,
        stairs_from_geometry_nodes,
        stairs_with_negative_scale,
        stairs_with_flipped_normals,
    ],
)
def test_it_does_not_matter_how_the_stairs_were_made(walker, path, tidy, add_stairs):
    add_stairs()
    assert baked(walker, path) == pytest.approx(tidy, abs=0.001)


def test_everything_stands_a_kilometre_from_the_origin(scene, walker, path, tidy):
    add_steps()
    offset = np.array([800, -600, 50])
    for obj in scene.objects:
        if not obj.parent:
            obj.location = offset
    assert baked(walker, path) - offset == pytest.approx(tidy, abs=0.001)


def test_the_scene_is_in_centimetres(scene, walker, path, tidy):
    add_steps()
    scene.unit_settings.scale_length = 0.01
    for obj in scene.objects:
        if not obj.parent:
            obj.scale = (100, 100, 100)
    assert baked(walker, path) == pytest.approx(tidy, abs=0.001)
