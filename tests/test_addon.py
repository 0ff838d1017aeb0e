"""The sidebar tab and its operators."""

from types import SimpleNamespace

import bpy
import pytest
from support.checks import assert_clean_climb, file_state

import surefoot
from surefoot import demo
from surefoot.options import OPTIONS


@pytest.fixture(autouse=True)
def addon(scene):
    surefoot.register()
    yield
    surefoot.unregister()


class Layout:
    """Stands in for a layout, which needs a window. Checks each call against Blender's own API."""

    def __init__(self):
        self.calls = []

    def __getattr__(self, name):
        parameters = bpy.types.UILayout.bl_rna.functions[name].parameters

        def call(*arguments, **keywords):
            assert set(keywords) <= set(parameters.keys())
            if "icon" in keywords:
                assert keywords["icon"] in parameters["icon"].enum_items
            if name == "prop":
                assert arguments[0].bl_rna.properties[arguments[1]].description
            self.calls.append((name, arguments, keywords))
            return self

        return call

    def shown(self, name):
        return [(arguments, keywords) for kind, arguments, keywords in self.calls if kind == name]


def draw(*names):
    layout = Layout()
    context = SimpleNamespace(
        scene=bpy.context.scene,
        preferences=bpy.context.preferences,
        region=SimpleNamespace(width=280),
    )
    for name in names:
        panel = getattr(bpy.types, f"SUREFOOT_PT_{name}")
        if not hasattr(panel, "poll") or panel.poll(context):
            panel.draw(SimpleNamespace(layout=layout), context)
    return layout


def test_the_button_bakes_with_the_characters_settings(walker, stairs, path):
    walker.surefoot.path = path
    assert bpy.ops.surefoot.bake() == {"FINISHED"}
    assert_clean_climb(walker, stairs)
    report = walker.surefoot.last_report()
    assert report == surefoot.bake(walker, path=path)
    labels = [keywords["text"] for _, keywords in draw("report").shown("label")]
    assert " ".join(labels).startswith(report.summary())


def test_a_bake_is_one_undo_step(walker, stairs):
    before = file_state()
    bpy.ops.ed.undo_push(message="Before")
    bpy.ops.surefoot.bake("EXEC_DEFAULT", True)
    assert file_state() != before
    bpy.ops.ed.undo()
    assert file_state() == before


def test_bad_input_is_reported(walker):
    with pytest.raises(RuntimeError, match="no visible mesh to walk on"):
        bpy.ops.surefoot.bake()


def test_a_disabled_button_says_why(stairs):
    assert not bpy.ops.surefoot.bake.poll()
    with pytest.raises(RuntimeError, match="no armature"):
        bpy.ops.surefoot.bake()
    assert draw("main", "walk", "report", "bones").shown("operator")


def test_the_character_is_the_chosen_one_or_the_active_one_or_the_only_one(scene, walker, path):
    objects = bpy.context.view_layer.objects
    objects.active = path
    assert scene.surefoot.armature == walker
    other = demo.add_character("Other")
    objects.active = other.children[0]
    assert scene.surefoot.armature == other
    scene.surefoot.character = walker
    assert scene.surefoot.armature == walker


def test_each_character_keeps_its_settings_in_the_file(walker, path, tmp_path):
    demo.add_character("Other", skin=False)
    walker.surefoot.path, walker.surefoot.bones.head = path, "neck"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    mine, other = (bpy.data.objects[name].surefoot.keywords() for name in ("Walker", "Other"))
    assert (mine["path"].name, mine["bones"]) == ("Path", {"head": "neck"})
    assert (other["path"], other["bones"]) == (None, {})


def test_the_panels_show_every_option(walker):
    shown = {arguments[1] for arguments, _ in draw("main", "walk").shown("prop")}
    assert shown == {"character", *(option.name for option in OPTIONS)}


def test_the_bones_panel_shows_the_bones_that_were_found(walker):
    shown = {role: words["placeholder"] for (_, role), words in draw("bones").shown("prop")}
    assert (shown["hips"], shown["left_foot"]) == ("hips", "foot.L")


def test_corrections_are_saved_as_a_preset(scene, walker, tmp_path, monkeypatch):
    monkeypatch.setattr(bpy.utils, "user_resource", lambda *_, **__: str(tmp_path))
    walker.surefoot.bones.head = "neck"
    bpy.ops.surefoot.bone_preset_add(name="Mine")
    other = scene.surefoot.character = demo.add_character("Other", skin=False)
    bpy.ops.script.execute_preset(
        filepath=str(tmp_path / "Mine.py"), menu_idname="SUREFOOT_MT_bone_presets"
    )
    assert other.surefoot.keywords()["bones"] == {"head": "neck"}


def test_disabling_leaves_nothing_registered():
    surefoot.unregister()
    left = [name for name in dir(bpy.types) if name.startswith("SUREFOOT_")]
    has_settings = hasattr(bpy.types.Object, "surefoot") or hasattr(bpy.types.Scene, "surefoot")
    surefoot.register()
    assert (left, has_settings) == ([], False)
