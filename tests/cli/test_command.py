"""The `surefoot` command."""

import json
import os
import re

import bpy
import numpy as np
import pytest
from support.checks import assert_clean_climb
from support.mistakes import MISTAKES
from support.playback import play

from surefoot import Stop, SurefootError, demo
from surefoot.cli.arguments import parse


def test_bake_saves_the_result_and_its_report(scene, walker, stairs, path, save, shell, folder):
    scene.frame_end = 900
    save("in.blend")
    original = (folder / "in.blend").read_bytes()
    done = shell("bake in.blend -o out.blend --path Path --report report.json")
    assert (done.returncode, done.stderr) == (0, "")
    assert re.fullmatch(r"\d+ steps over frames .*\nWrote out.blend\n", done.stdout)
    assert sorted(os.listdir()) == ["in.blend", "out.blend", "report.json"]
    assert (folder / "in.blend").read_bytes() == original

    bpy.ops.wm.open_mainfile(filepath=str(folder / "out.blend"))
    walker, scene = bpy.data.objects["Walker"], bpy.context.scene
    report = json.loads((folder / "report.json").read_text())
    assert (scene.frame_start, scene.frame_end) == (1, 900)
    frames = scene.frame_start, scene.frame_end = report["frame_start"], report["frame_end"]
    assert tuple(walker.animation_data.action.frame_range) == frames
    assert_clean_climb(walker, stairs)


@pytest.mark.parametrize(
    "line", ["bake in.blend -o out.blend", "bake in.blend", "bake in.blend -o o.blend --frames x"]
)
def test_bad_input_is_one_line_and_exit_2(shell, folder, line):
    (folder / "in.blend").write_text("not a .blend file")
    done = shell(line)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_failed_bake_leaves_an_earlier_output(walker, stairs, path, save, bake, folder, mistake):
    make, message = MISTAKES[mistake]
    make(walker, stairs)
    save("in.blend")
    (folder / "out.blend").write_text("earlier")
    with pytest.raises(SurefootError, match=message):
        bake("in.blend -o out.blend --path Path")
    assert (folder / "out.blend").read_text() == "earlier"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("missing.blend -o out.blend", 'no file "missing.blend"'),
        ("in.blend -o ./in.blend", "also an input"),
        ("in.blend -o out.txt", r"\.blend, \.fbx"),
        ("in.blend -o nowhere/out.blend", 'no folder "nowhere"'),
        ("in.blend -o out.blend --path Road", 'no curve named "Road".*"Path"'),
        ("in.blend -o out.blend --action Run", 'no action named "Run".*"Walk"'),
        ("in.blend -o out.blend --bone head=Skull", "Skull"),
        ("in.blend -o out.blend --height 0", "more than 0"),
    ],
)
def test_a_wrong_name_is_explained(walker, stairs, path, save, bake, line, message):
    save("in.blend")
    with pytest.raises(SurefootError, match=message):
        bake(line)


def test_options_pick_among_several_characters_and_actions(walker, stairs, save, bake):
    other = demo.add_character("Other", skin=False)
    other.location.x = 5
    demo.add_walk(other).name = "Stroll"
    save("in.blend")
    with pytest.raises(SurefootError, match=r'--armature: "Walker", "Other"'):
        bake("in.blend -o out.blend")
    bake("in.blend -o out.blend --armature Walker --action Stroll --frames 10-90")
    assert bpy.data.objects["Other"].animation_data.action.name == "Stroll"
    assert_clean_climb(bpy.data.objects["Walker"], stairs)


def test_scripts_in_a_file_are_not_run(walker, stairs, save, bake, folder):
    script = bpy.data.texts.new("startup.py")
    script.write(f"open({str(folder / 'ran')!r}, 'w').close()")
    script.use_module = True
    save("in.blend")
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    bake("in.blend -o out.blend")
    bpy.context.preferences.filepaths.use_scripts_auto_execute = False
    assert not (folder / "ran").exists()


def test_a_missing_system_library_is_named_with_its_cure(shell, folder):
    complaint = "libXi.so.6: cannot open shared object file: No such file or directory"
    (folder / "bpy.py").write_text(f"raise ImportError({complaint!r})")
    done = shell("demo", env=os.environ | {"PYTHONPATH": str(folder)})
    assert done.returncode == 2
    assert re.fullmatch(r".*libXi\.so\.6.*apt-get install .*libxi6.*\n", done.stderr)


def test_the_demo_writes_a_clean_climb_and_a_picture(shell, folder):
    assert shell("demo").returncode == 0
    bpy.ops.wm.open_mainfile(filepath=str(folder / "surefoot-demo.blend"))
    result = play(bpy.data.objects["Walker"])
    assert (result.sink < 0.002, result.slide < 0.005, result.end[2] > 1) == (True, True, True)

    picture = bpy.data.images.load(str(folder / "surefoot-demo.png"))
    red, _, blue, _ = np.reshape(picture.pixels[:], (picture.size[1], -1, 4)).transpose(2, 0, 1)
    rows, columns = np.nonzero(red - blue > 0.5)
    assert np.ptp(columns) > 0.6 * picture.size[0], "the shirts span the picture"
    assert np.polyfit(columns, rows, 1)[0] > 0.1, "and rise from left to right"


def parsed(line):
    return parse(["bake", "in.blend", "-o", "out.blend", *line.split()])


def test_stops_keep_their_order_and_each_takes_the_frame_after_it():
    given = parsed("--sit A --arrive 50 --goal B --sit C --arrive 90")
    assert given.stops == [Stop("A", True, arrive=50), Stop("B"), Stop("C", True, arrive=90)]
    assert parsed("--arrive 70 --path P").arrive == 70


def test_each_wait_belongs_to_the_stop_before_it():
    given = parsed("--goal A --wait 1 --sit B --wait 5 --goal C")
    assert [stop.wait for stop in given.stops] == [1, 5, None]
    assert given.wait == 1


def test_a_typed_preset_is_read_and_never_run(walker, stairs, save, bake, folder):
    save("in.blend")
    typed = "\ufeffstyle.speed = .7  # Slow\r\nstyle.lean=2\r\nopen('ran', 'w')\r\n"
    (folder / "mine.py").write_bytes(typed.encode())
    line = "in.blend -o out.blend"
    assert bake(f"{line} --preset mine.py") == bake(f"{line} --speed 0.7 --lean 2") != bake(line)
    for wrong in ("style.speed = open('ran', 'w')", "style.speed = 0,7", "style.sped = 1", "(", ""):
        (folder / "mine.py").write_text(wrong)
        with pytest.raises(SurefootError, match="not a style preset"):
            bake(f"{line} --preset mine.py")
    assert not (folder / "ran").exists()
