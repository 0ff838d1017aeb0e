"""Ways to spoil a shot. Each changes the scene, and may return options to bake with."""

from math import inf, nan
from pathlib import Path

import bmesh
import bpy

from surefoot import demo

from .rigs import curves_of, editing

SPOILERS = {}
WORKS = None


def gives(message):
    """`message` is a pattern for the refusal, or WORKS."""
    return lambda spoil: SPOILERS.update({spoil.__name__: (spoil, message)})


def named(name):
    return bpy.data.objects[name]


def add_object(name, data):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def add_mesh(vertices, faces=()):
    mesh = bpy.data.meshes.new("Odd")
    mesh.from_pydata(vertices, [], faces)
    return add_object("Odd", mesh)


def set_key(ending, value):
    curves_of(named("Walker"), ending)[0].keyframe_points[9].co.y = value


def collapse(bone, onto):
    with editing(named("Walker")) as bones:
        bones[bone].head = bones[onto].head


def link(obj):
    """Swap an object for a link to it."""
    name, library = obj.name, str(Path("library.blend").absolute())
    bpy.data.libraries.write(library, {obj})
    bpy.data.batch_remove([obj, *obj.children])
    with bpy.data.libraries.load(library, link=True) as (_, taken):
        taken.objects = [name]
    bpy.context.scene.collection.objects.link(taken.objects[0])


def lose_library():
    shot = str(Path("shot.blend").absolute())
    bpy.ops.wm.save_as_mainfile(filepath=shot)
    Path("library.blend").unlink()
    bpy.ops.wm.open_mainfile(filepath=shot)


# The animation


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


@gives("no forward walk")
def range_beyond_the_keys():
    return {"frames": (500, 600)}


@gives("no forward walk")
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


# The rig


@gives("start at one point")
def thigh_of_no_length():
    collapse("shin.L", "thigh.L")


@gives(WORKS)
def spine_bone_of_no_length():
    collapse("chest", "spine")


@gives(WORKS)
def foot_of_no_length():
    collapse("toe.L", "foot.L")


@gives("no legs")
def one_leg():
    with editing(named("Walker")) as bones:
        for part in ("toe", "foot", "shin", "thigh"):
            bones.remove(bones[f"{part}.L"])


@gives("no legs")
def no_bones():
    with editing(named("Walker")) as bones:
        for bone in list(bones):
            bones.remove(bone)


@gives("scale of zero")
def flattened_rig():
    named("Walker").scale.x = 0


@gives("scale of zero")
def bone_of_no_scale():
    named("Walker").pose.bones["shin.R"].scale = (0, 0, 0)


@gives("not a number")
def rig_at_nan():
    named("Walker").location.x = nan


@gives("check the scene's scale")
def rig_the_size_of_a_mite():
    named("Walker").scale = (1e-4,) * 3


@gives("shorter than one step|its unit is unclear")
def rig_the_size_of_a_mountain():
    named("Walker").scale = (1e4,) * 3


@gives("no forward walk")
def rig_upside_down():
    named("Walker").rotation_euler.y = 3.14159


@gives("linked from another file")
def linked_rig():
    link(named("Walker"))


@gives(WORKS)
def hidden_rig():
    named("Walker").hide_viewport = True


@gives(WORKS)
def constraint_cycle():
    for one, other in (("hand.L", "hand.R"), ("hand.R", "hand.L")):
        copy = named("Walker").pose.bones[one].constraints.new("COPY_ROTATION")
        copy.target, copy.subtarget = named("Walker"), other


@gives(WORKS)
def empty_skin():
    named("Walker").children[0].data.clear_geometry()


@gives(WORKS)
def skin_without_weights():
    named("Walker").children[0].vertex_groups.clear()


@gives("vertices that are not numbers")
def skin_with_nan_vertices():
    for vertex in list(named("Walker").children[0].data.vertices)[::7]:
        vertex.co.z = nan


@gives(WORKS)
def skin_of_no_scale():
    named("Walker").children[0].scale = (0, 0, 0)


# The ground


@gives("no visible mesh")
def empty_ground():
    named("Stairs").data.clear_geometry()


@gives("no visible mesh")
def ground_without_faces():
    mesh = bmesh.new()
    mesh.from_mesh(named("Stairs").data)
    bmesh.ops.delete(mesh, geom=mesh.faces[:], context="FACES_ONLY")
    mesh.to_mesh(named("Stairs").data)


@gives("no visible mesh")
def empty_ground_collection():
    collection = bpy.data.collections.new("Ground")
    bpy.context.scene.collection.children.link(collection)
    return {"ground": collection}


@gives("no ground")
def ground_of_no_scale():
    named("Stairs").scale = (0, 0, 0)


@gives("no ground")
def only_a_wall():
    named("Stairs").scale.x = 0


@gives('"Stairs" has vertices that are not numbers')
def ground_with_a_nan_vertex():
    named("Stairs").data.vertices[3].co.x = nan


@gives(WORKS)
def degenerate_triangles_on_the_route():
    add_mesh([(0, 1, 0.1)] * 3 + [(0, y, 0) for y in (0, 1, 2)], [(0, 1, 2), (3, 4, 5)])


@gives(WORKS)
def stray_vertex_far_away():
    add_mesh([(5, 0, 0), (5, 1, 0), (1e30, 1e30, 0)], [(0, 1, 2)])


@gives(WORKS)
def floor_of_a_thousand_kilometres():
    demo.add_floor(reach=5e5, level=-1)


@gives(WORKS)
def ground_inside_out():
    named("Stairs").data.flip_normals()


@gives("no visible mesh")
def ground_in_a_missing_library():
    link(named("Stairs"))
    lose_library()


@gives('"Box" stands across the way')
def start_inside_a_block():
    demo.add_box((-1, -1, 0), (1, 1, 1.2))


# The route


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


@gives("Turn off physics")
def options_that_clash():
    return {"keep_timing": True, "physics": True}
