"""A spoiled shot works or gets one clear line, alike by the API, the operator and the command."""

import os
import re

import bpy
import numpy as np
import pytest
from support.interfaces import (
    addon,  # noqa: F401
    by_api,
    by_operator,
    command,
    flags,
    message_of,
    refusal,
    save,
)
from support.rigs import curves_of, key_values
from support.spoilers import SPOILERS, WORKS, named

from surefoot import demo

pytestmark = [pytest.mark.usefixtures("addon"), pytest.mark.filterwarnings("error::RuntimeWarning")]


@pytest.fixture(scope="module")
def sound_shot(tmp_path_factory):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    demo.add_walk(demo.add_character(), strides=2)
    demo.add_path(demo.add_staircase(steps=2, lead=1.5, landing=1.0).route)
    save(file := tmp_path_factory.mktemp("shot") / "sound.blend")
    return str(file)


@pytest.fixture(autouse=True)
def scene(sound_shot):
    bpy.ops.wm.open_mainfile(filepath=sound_shot)


@pytest.mark.parametrize("name", SPOILERS)
def test_a_spoiled_shot_works_or_is_refused(name):
    spoil, expected = SPOILERS[name]
    given = spoil() or {}
    options = {key: value for key, value in ({"path": named("Path")} | given).items() if value}
    save("in.blend")
    walker, words = named("Walker"), ["bake", "in.blend", "-o", "out.blend", *flags(options)]
    if expected is WORKS:
        summary = by_api(walker, options)
        assert all(np.isfinite(key_values(curve)).all() for curve in curves_of(walker))
        assert float(re.search(r"sink (\S+) mm", summary)[1]) < 2
        assert by_operator(walker, options) == summary
        assert summary in command(*words)
    else:
        assert re.search(expected, refusal(by_api, walker, options))
        assert re.search(expected, refusal(by_operator, walker, options))
        assert re.search(expected, message_of(command, *words))
        assert not os.path.exists("out.blend")


@pytest.mark.parametrize("edited", ["Walker", "Stairs", "Path"])
def test_edit_mode_is_refused_in_blender_and_left_by_the_command(edited):
    walker, options = named("Walker"), {"path": named("Path")}
    bpy.context.view_layer.objects.active = named(edited)
    bpy.ops.object.mode_set(mode="EDIT")
    save("in.blend")
    assert "Edit Mode" in refusal(by_api, walker, options)
    assert "Edit Mode" in refusal(by_operator, walker, options)
    assert named(edited).mode == "EDIT"
    assert "sink 0." in command("bake", "in.blend", "-o", "out.blend", "--path=Path")[-2]
