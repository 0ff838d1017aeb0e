"""The sidebar tab and its operators."""

from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from support import outfits
from support.checks import assert_clean_climb, file_state
from support.playback import joint_tracks, play

import surefoot
from surefoot import Stop, demo
from surefoot.bridge.editing.trails import read_trails
from surefoot.core.gait.toe_heel import State
from surefoot.options import OPTIONS
from surefoot.panels.overlay import trail_segments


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
                owner, key = arguments
                if key.startswith("["):
                    assert owner.id_properties_ui(key[2:-2]).as_dict()["description"]
                else:
                    assert owner.bl_rna.properties[key].description
            self.calls.append((name, arguments, keywords))
            return self

        return call

    def shown(self, name):
        return [(arguments, keywords) for kind, arguments, keywords in self.calls if kind == name]


def draw(*names):
    """The named panels, or all that are in the sidebar."""
    layout = Layout()
    context = SimpleNamespace(
        scene=bpy.context.scene,
        preferences=bpy.context.preferences,
        object=bpy.context.view_layer.objects.active,
        active_object=bpy.context.view_layer.objects.active,
        region=SimpleNamespace(width=280),
    )
    panels = [
        getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith("SUREFOOT_PT_")
    ]
    for panel in panels:
        is_wanted = panel.__name__[12:] in names if names else panel.bl_region_type == "UI"
        if is_wanted and (not hasattr(panel, "poll") or panel.poll(context)):
            panel.draw(SimpleNamespace(layout=layout, names=getattr(panel, "names", ())), context)
    return layout


def words(layout):
    return " ".join(keywords["text"] for _, keywords in layout.shown("label"))


def test_the_button_bakes_with_the_characters_settings(walker, stairs, path):
    walker.surefoot.path, walker.surefoot.speed = path, 0.75
    assert bpy.ops.surefoot.bake() == {"FINISHED"}
    assert_clean_climb(walker, stairs)
    assert words(draw("report")).startswith(surefoot.bake(walker, path=path, speed=0.75).summary())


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
    assert "no visible mesh to walk on" in words(draw("report"))


def test_a_disabled_button_says_why(stairs):
    with pytest.raises(RuntimeError, match="no armature"):
        bpy.ops.surefoot.bake()
    assert ("surefoot.add_demo",) in [arguments for arguments, _ in draw().shown("operator")]
    demo.add_character()
    for name, why in [
        ("clear_plan", "no plan"),
        ("show_source", "no result"),
        ("stop_remove", "No stop"),
    ]:
        with pytest.raises(RuntimeError, match=why):
            getattr(bpy.ops.surefoot, name)()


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


def test_the_panels_show_every_option(walker, stairs):
    bpy.ops.surefoot.stop_add()
    bpy.ops.surefoot.plan()
    bpy.context.view_layer.objects.active = surefoot.footprints(walker)[1]
    shown = {arguments[1] for arguments, _ in draw().shown("prop")}
    assert shown >= {*OPTIONS, "target", "sit", '["surefoot_pinned"]', '["surefoot_nudge"]'}


def test_stops_are_listed_in_order(walker):
    goal, chair = demo.add_goal((0, 3, 0)), demo.add_chair((2, 3, 0))
    for target in (goal, chair, goal):
        target.select_set(True)
        bpy.context.view_layer.objects.active = target
        bpy.ops.surefoot.stop_add()
    bpy.ops.surefoot.stop_remove()
    seat = walker.surefoot.stops[1]
    seat.sit, seat.use_arrive, seat.arrive = True, True, 90
    bpy.ops.surefoot.stop_move(direction="UP")
    assert walker.surefoot.keywords()["stops"] == [Stop(chair, True, arrive=90), Stop(goal)]


def test_the_demo_scene_is_ready_to_bake_and_leaves_the_artists_scene_alone(scene, stairs):
    bpy.ops.surefoot.add_demo()
    assert scene.objects.values() == [stairs.mesh]
    assert bpy.ops.surefoot.bake() == {"FINISHED"}
    walker, chair = bpy.data.objects["Walker"], bpy.data.objects["Chair"]
    hips = joint_tracks(walker, ["hips"], [bpy.context.scene.frame_end])[0, 0]
    assert hips - chair.location == pytest.approx((0, 0, 0.57), abs=0.17)


def test_picking_a_problem_goes_to_its_frame_and_its_footprint(scene, walker, stairs):
    bpy.ops.surefoot.plan()
    overhanging = next(obj for obj in surefoot.footprints(walker) if obj.location.z > 0.3)
    overhanging.location.y = 1.6 + 0.29 + 0.005  # Its middle is barely past the nosing.
    bpy.ops.surefoot.bake()
    report = walker.surefoot.report
    report.active_problem = next(i for i, p in enumerate(report.problems) if "tread" in p.message)
    assert bpy.context.selected_objects == [overhanging]
    foot = joint_tracks(walker, [f"foot.{overhanging.name[-1]}"], [scene.frame_current])[0, 0]
    assert foot == pytest.approx(overhanging.location, abs=0.17)
    assert "on the tread" in words(draw("report"))


def test_the_trails_follow_the_body_and_are_coloured_by_state(walker, stairs):
    bpy.ops.surefoot.plan()
    bpy.ops.surefoot.bake()
    trails, result = read_trails(walker), play(walker)
    assert trails.head == pytest.approx(
        joint_tracks(walker, ["head"], range(1, len(trails.head) + 1))[:, 0], abs=1e-3
    )
    for (heel, toe), states, sole in zip(trails.feet, trails.states, result.soles, strict=True):
        skin = result.skin[: len(heel), sole]
        for end in (heel, toe):
            assert np.linalg.norm(skin - end[:, None], axis=2).min(1).max() < 0.04
        speeds = np.linalg.norm(np.gradient(toe, axis=0), axis=1)
        assert speeds[states == State.LIFT].mean() > 5 * speeds[states != State.LIFT].mean()
    points, colours = trail_segments(trails)
    assert len(points) == len(colours)
    assert len(np.unique(colours, axis=0)) == 6


def test_auto_update_bakes_after_an_edit_and_only_then(scene, walker, stairs, path):
    def updates():
        """What Blender's timer does, which needs a window."""
        bpy.context.view_layer.update()
        return bpy.ops.surefoot.update() == {"FINISHED"}

    walker.surefoot.path = path
    assert not updates()
    walker.surefoot.auto_update = True
    assert updates()
    scene.frame_set(30)
    stairs.mesh.select_set(True)
    assert not updates()
    stairs.mesh.location.y += 0.2
    assert updates()
    assert_clean_climb(walker, stairs)
    path.data.splines[0].points[-1].co.y += 0.3
    assert updates()
    bpy.ops.surefoot.plan()
    updates()
    bpy.data.objects.remove(surefoot.footprints(walker)[1])
    assert updates()
    assert not updates()
    stairs.mesh.location.x = 30
    assert updates()
    assert "no ground" in walker.surefoot.report.error


def test_auto_update_follows_another_character_and_not_a_carried_prop(scene, walker):
    def updates():
        bpy.context.view_layer.update()
        return bpy.ops.surefoot.update() == {"FINISHED"}

    demo.add_floor()
    other = demo.add_character("Other")
    other.location.x = 3
    outfits.wear(walker, outfits.by_child_of, "chest", (-0.1, -0.3, 1.1), (0.1, -0.1, 1.4))
    walker.surefoot.stops.add().target = demo.add_goal((0, 3, 0))
    walker.surefoot.auto_update = True
    assert updates()
    scene.frame_set(30)
    assert not updates()
    other.location = (0, 1.5, 0)
    assert updates()


def test_a_character_that_was_deleted_is_not_the_chosen_one(scene, walker):
    scene.surefoot.character = demo.add_character("Other")
    scene.collection.objects.unlink(scene.surefoot.character)
    bpy.context.view_layer.update()
    assert scene.surefoot.armature == walker


def test_a_style_from_the_menu_is_the_commands_too(walker, stairs, tmp_path, monkeypatch):
    menu, layout = bpy.types.SUREFOOT_PT_style_presets, Layout()
    menu.path_menu(
        SimpleNamespace(layout=layout, bl_idname=menu.__name__), [], menu.preset_operator
    )
    assert "Careful" in [keywords["text"] for _, keywords in layout.shown("operator")]
    careful = Path(layout.filepath).with_name("Careful.py")
    bpy.ops.script.execute_preset(filepath=str(careful), menu_idname=menu.__name__)
    monkeypatch.setattr(bpy.utils, "user_resource", lambda *_, **__: str(tmp_path))
    bpy.ops.surefoot.style_preset_add(name="Mine")
    bpy.ops.surefoot.plan()
    for preset in ("Careful", tmp_path / "Mine.py"):
        assert surefoot.plan(walker, preset=preset).summary() == walker.surefoot.report.summary
    assert surefoot.plan(walker).summary() != walker.surefoot.report.summary


def test_the_bones_panel_shows_the_bones_that_were_found(walker):
    shown = {role: words["placeholder"] for (_, role), words in draw("bones").shown("prop")}
    assert (shown["hips"], shown["left_foot"]) == ("hips", "foot.L")


def test_corrections_are_saved_as_a_preset(scene, walker, tmp_path, monkeypatch):
    monkeypatch.setattr(bpy.utils, "user_resource", lambda *_, **__: str(tmp_path))
    walker.surefoot.bones.head = "neck"
    bpy.ops.surefoot.bone_preset_add(name="Mine")
    other = scene.surefoot.character = demo.add_character("Other", skin=False)
    bpy.ops.script.execute_preset(
        filepath=str(tmp_path / "Mine.py"), menu_idname="SUREFOOT_PT_bone_presets"
    )
    assert other.surefoot.keywords()["bones"] == {"head": "neck"}


def test_disabling_leaves_nothing_registered():
    surefoot.unregister()
    left = [name for name in dir(bpy.types) if name.startswith("SUREFOOT_")]
    has_settings = hasattr(bpy.types.Object, "surefoot") or hasattr(bpy.types.Scene, "surefoot")
    events = [each for each in bpy.app.handlers if isinstance(each, list)]
    left += [handler for each in events for handler in each if "surefoot" in handler.__module__]
    surefoot.register()
    assert (left, has_settings) == ([], False)
