"""Assertions that many tests make."""

import bpy
import pytest

from .playback import play

SINK, SLIDE = 0.002, 0.005  # m


def assert_clean_climb(armature, stairs):
    """The feet neither sink nor slide, take each tread once, and reach the far floor."""
    result = play(armature)
    assert result.sink < SINK
    assert result.slide < SLIDE
    floors = stairs.route[[0, -1], 2]
    assert result.heights_between(*floors) == pytest.approx(list(stairs.treads), abs=0.005)
    assert result.end[2] == pytest.approx(floors[1], abs=0.005)
    return result


def file_state():
    """What a bake could disturb, in a form that compares."""
    scene = bpy.context.scene
    blocks = {
        kind: [(block.name, block.use_fake_user) for block in getattr(bpy.data, kind)]
        for kind in ("objects", "actions", "meshes", "curves", "armatures", "scenes", "collections")
    }
    bpy.context.view_layer.update()
    objects = [
        (
            obj.animation_data and obj.animation_data.action and obj.animation_data.action.name,
            [tuple(row) for row in obj.matrix_basis],
            [[tuple(row) for row in bone.matrix_basis] for bone in obj.pose.bones]
            if obj.pose
            else [],
        )
        for obj in scene.objects
    ]
    return blocks, objects, scene.frame_start, scene.frame_end, scene.frame_current


def assert_clean(walker):
    result = play(walker)
    assert result.sink < SINK
    assert result.slide < SLIDE
    return result
