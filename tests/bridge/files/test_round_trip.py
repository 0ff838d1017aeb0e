"""An export is the input plus the result, from every format into every other."""

import json
import os
import re
from functools import cache
from pathlib import Path

import bpy
import numpy as np
import pytest
from support.files import (
    BLUE,
    RED,
    add_mask,
    add_object,
    add_shot,
    add_wave,
    at_seconds,
    bake,
    bone_of,
    colour_of,
    formats,
    fresh,
    key,
    paint,
    push_down,
    read,
    vertices_of,
    write,
)

from surefoot import demo
from surefoot.bridge.animation.actions import all_curves, assign, slot_for

FORMATS = formats(".blend", ".fbx", ".glb", ".gltf", ".usdc", ".bvh")
LAST = 121  # The frame on which the camera stops, after the walk has ended.
SECONDS = (0, 1, 2, 3.9)
UNSEEN = {"Unused", "Secret"}
ALWAYS = {"Wave", "Smile", "Eye", "Lamp", "Extra", "Floor", "Crate", "Goal"}
# All that a format may lose, and then only if the report names it.
CANNOT_HOLD = {
    ".blend": set(),
    ".fbx": {"Cue", "Rail"},
    ".glb": {"Cue", "Rail", "Softbox"},
    ".gltf": {"Cue", "Rail", "Softbox"},
    ".usdc": {"Cue", "Wave", "Walk"},
}
# Blender's own exporters, at their most generous, make the inputs.
GENEROUS = {
    ".fbx": {"use_custom_props": True, "use_visible": True, "use_mesh_modifiers": False}
    | {"bake_anim_use_nla_strips": False, "path_mode": "COPY", "embed_textures": True},
    ".glb": {"export_extras": True, "export_cameras": True, "export_lights": True}
    | {"use_visible": True, "use_active_scene": True},
}


def add_rich_shot():
    scene, walker = bpy.context.scene, add_shot()
    walker["rank"] = 7
    key(add_mask(walker).data.shape_keys.key_blocks["Smile"], "value", {1: 0, 61: 1})
    add_wave(walker)
    extra = demo.add_character("Extra", skin=False)
    demo.add_walk(extra, strides=2).name = "Stroll"
    add_object("Mark").location.x = 4
    extra.parent = bpy.data.objects["Mark"]
    push_down(extra, start=20)
    eye = scene.camera = add_object("Eye", bpy.data.cameras.new("Eye"))
    eye.data.lens = 85
    key(eye, "location", {1: (0, -3, 1), LAST: (5, -3, 1)})
    add_object("Lamp", bpy.data.lights.new("Lamp", "POINT")).data.color = (1, 0.5, 0)
    add_object("Softbox", bpy.data.lights.new("Softbox", "AREA"))
    rail = demo.add_path([(-3, 0, 0), (-3, 2, 0)])
    rail.name = rail.data.name = "Rail"
    crate = demo.add_box((-3, 4, 0), (-2, 5, 1), "Crate")
    crate["weight"] = 2.5
    paint(crate, "wood/colour.png", RED)
    paint(bpy.data.objects["Floor"], "stone/colour.png", BLUE)
    demo.add_box((-2, 1, 0), (2, 1.2, 3), "Unused").hide_set(True)
    bpy.data.scenes.new("Sequel").collection.objects.link(bpy.data.objects.new("Secret", None))
    scene.timeline_markers.new("Cue", frame=30)
    scene.frame_end = LAST
    return walker


def holdings():
    """What the open file holds, as {(name, kind): figures}, less the walker's own motion."""
    scene = bpy.context.scene
    found = {(marker.name, "marker"): marker.frame for marker in scene.timeline_markers}
    for obj in scene.objects:
        name = obj.name.partition(".")[0]  # USD imports an armature under an empty of its name.
        if name == "Walker" or not obj.visible_get():
            continue
        if "weight" in obj:
            found[name, "weight"] = obj["weight"]
        if name in ("Goal", "Eye", "Lamp", "Softbox"):
            found[name, "place"] = at_seconds(SECONDS, lambda o=obj: o.matrix_world.translation)
        if obj.type == "CAMERA":
            depsgraph = bpy.context.evaluated_depsgraph_get()
            found[name, "view"] = obj.calc_matrix_camera(depsgraph, x=1920, y=1080)[0][0]
        elif obj.type == "LIGHT":
            found[name, "light"] = np.round(obj.data.color, 1)
        elif obj.type in ("CURVE", "CURVES"):
            found[name, "curve"] = 1
        elif obj.type == "ARMATURE" and name == "Extra":
            hips = obj.pose.bones["hips"]
            found[name, "travel"] = at_seconds(
                SECONDS, lambda o=obj, b=hips: o.matrix_world @ b.head
            )
        elif obj.type == "MESH" and obj.data.shape_keys:
            smile = obj.data.shape_keys.key_blocks["Smile"]
            found["Smile", "shape key"] = at_seconds(SECONDS, lambda s=smile: s.value)
        elif obj.type == "MESH" and obj.data.polygons:
            found[name, "size"] = np.ptp(vertices_of(obj), axis=0)
            if colour := colour_of(obj):
                found[name, "colour"] = colour
    walker = the_walker()
    for obj in (obj for obj in scene.objects if "rank" in obj):
        found["Walker", "rank"] = obj["rank"]
    for action in bpy.data.actions:
        if name := re.fullmatch(r"(?:Walker[.\d]*\|)*(Wave|Walk)(?:_Walker)?", action.name):
            found[name[1], "action"] = bend_in(walker, action)
    return found


def the_walker():
    armatures = [obj for obj in bpy.data.objects if obj.type == "ARMATURE"]
    return next(obj for obj in armatures if not obj.name.startswith("Extra"))


def bend_in(walker, action):
    """An action's seconds, and how far it moves the left hand against the shoulder, in metres."""
    scene, animation = bpy.context.scene, walker.animation_data
    playing = animation.action
    assign(animation, action, slot_for(walker, action))
    keyed = [curve.range() for curve in all_curves(action) if "forearm" in curve.data_path]
    (first, last), reaches = keyed[0], []
    for frame in np.linspace(first, last, 9):
        scene.frame_set(int(frame), subframe=frame % 1)
        ends = [walker.matrix_world @ bone_of(walker, n).head for n in ("hand.L", "upper_arm.L")]
        reaches.append((ends[0] - ends[1]).length)
    assign(animation, playing, playing and slot_for(walker, playing))
    return (last - first) * scene.render.fps_base / scene.render.fps, np.ptp(reaches)


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Gives the rich shot's file in a format, what that holds, and the options to bake it."""
    home = tmp_path_factory.mktemp("inputs")

    @cache
    def made(suffix):
        before = Path.cwd()
        os.chdir(home)
        fresh()
        bpy.context.view_layer.objects.active = add_rich_shot()
        options, words = GENEROUS.get(suffix.replace(".gltf", ".glb"), {}), ""
        if suffix == ".bvh":
            options, words = {"frame_start": 1, "frame_end": 60}, f"--scene {home}/set.blend"
        elif suffix == ".usdc":
            bpy.data.objects.remove(bpy.data.objects["Unused"])
            for modifier in ("Mirror", "Subdivision"):
                (stack := bpy.data.objects["Mask"].modifiers).remove(stack[modifier])
        write(f"in{suffix}", **options)
        if suffix == ".bvh":
            bpy.data.batch_remove([bpy.data.objects[n] for n in ("Walker", "Mask", "Extra")])
            write("set.blend")
        read(f"in{suffix}")
        walker = the_walker()
        walks = [each for each in bpy.data.actions if re.search(r"\bWalk(_Walker)?$", each.name)]
        if suffix == ".fbx":
            walks = [bpy.data.actions["Walker|Walker|Walk"]]
        words += f" --armature {walker.name}" + "".join(f" --action {w.name}" for w in walks[:1])
        held = holdings()
        os.chdir(before)
        return home / f"in{suffix}", held, words

    return made


@pytest.mark.parametrize("output", FORMATS)
@pytest.mark.parametrize("source", FORMATS)
def test_an_output_holds_its_input_and_the_result_or_says_what_it_lacks(inputs, source, output):
    file, before, words = inputs(source)
    if source == ".blend":
        assert {name for name, _ in before} >= ALWAYS | CANNOT_HOLD[".glb"], "the list is not idle"
    bake(f"{file} -o out{output} --goal Goal --report report.json {words}")
    report, rate = json.loads(Path("report.json").read_text()), bpy.context.scene.render.fps
    notes = " ".join(note for note in report["notes"] if " holds no " in note)

    objects = read(f"out{output}")
    walker, end = the_walker(), report["frame_end"] / rate - 1 / 30
    (hips,) = at_seconds([end], lambda: walker.matrix_world @ walker.pose.bones["hips"].head)
    assert hips == pytest.approx((0, 2, 0.95), abs=0.15)
    if output == ".bvh":
        assert re.search(r'holds no objects besides.*: "', notes) and len(objects) == 1
        return
    after = holdings()
    lost = {name for name, _ in before.keys() - after.keys()}
    assert lost <= CANNOT_HOLD[output]
    assert [name for name in lost if not re.search(f'{name}(_Walker)?"', notes)] == []
    for each in before.keys() & after.keys():
        assert np.array(after[each]) == pytest.approx(np.array(before[each]), abs=0.02), each
    if output != ".blend":
        assert not UNSEEN & set(objects.keys())
        assert not [name for obj in objects for name in obj.keys() if "surefoot" in name]  # noqa: SIM118
