"""Spoiled ground."""

from math import nan
from pathlib import Path

import bmesh
import bpy

from surefoot import demo

from .shared import WORKS, gives, link, named


def add_mesh(vertices, faces):
    mesh = bpy.data.meshes.new("Odd")
    mesh.from_pydata(vertices, [], faces)
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Odd", mesh))


def lose_library():
    shot = str(Path("shot.blend").absolute())
    bpy.ops.wm.save_as_mainfile(filepath=shot)
    Path("library.blend").unlink()
    bpy.ops.wm.open_mainfile(filepath=shot)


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


@gives("missing from the library")
def ground_in_a_missing_library():
    link(named("Stairs"))
    lose_library()


@gives('"Box" stands across the way')
def start_inside_a_block():
    demo.add_box((-1, -1, 0), (1, 1, 1.2))
