"""Files that cannot be read or written. Each gets one line that names it, and leaves no trace."""

import os
import random
import signal
from contextlib import contextmanager
from pathlib import Path

import bpy
import pytest
from support.interfaces import addon, command, message_of, press, refusal  # noqa: F401

import surefoot
from surefoot import demo
from surefoot.bridge.files import save_file

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.usefixtures("addon")

SHOTS = (".blend", ".fbx", ".glb", ".gltf", ".bvh", ".usdc", ".usda", ".usdz")
SETS = {".obj": "obj_export", ".ply": "ply_export", ".stl": "stl_export"}
DAMAGE = {
    "empty": lambda _: b"",
    "truncated": lambda whole: whole[: len(whole) // 2],
    "noise": lambda _: random.Random(0).randbytes(2000),
    "a web page": lambda _: b"<!doctype html><title>404 Not Found</title>\n",
}


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """A folder with one small shot in every format."""
    folder = tmp_path_factory.mktemp("sound")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    demo.add_floor(reach=5)
    for suffix, exporter in SETS.items():
        getattr(bpy.ops.wm, exporter)(filepath=str(folder / f"shot{suffix}"))
    walker = demo.add_character(skin=False)
    demo.add_walk(walker, strides=2)
    for suffix in SHOTS:
        save_file(folder / f"shot{suffix}", walker)
    return folder


@pytest.fixture
def shot(sound):
    bpy.ops.wm.open_mainfile(filepath=str(sound / "shot.blend"))
    return sound / "shot.blend"


@contextmanager
def disk_full():
    """No file can grow past 4 kB."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("suffix", SHOTS)
def test_a_damaged_input(sound, suffix, damage):
    Path(f"bad{suffix}").write_bytes(DAMAGE[damage]((sound / f"shot{suffix}").read_bytes()))
    assert f'"bad{suffix}"' in message_of(command, "bake", f"bad{suffix}", "-o", "out.blend")
    assert os.listdir() == [f"bad{suffix}"]


@pytest.mark.parametrize("damage", ["empty", "a web page"])  # Noise can be a valid .stl file.
@pytest.mark.parametrize("suffix", [".blend", *SETS])
def test_a_damaged_scene(shot, suffix, damage):
    Path(name := f"bad{suffix}").write_bytes(DAMAGE[damage](b""))
    assert name in message_of(command, "bake", shot, "--scene", name, "-o", "out.blend")


@pytest.mark.parametrize(
    ("real", "claimed"),
    [(".fbx", ".blend"), (".blend", ".glb"), (".bvh", ".fbx"), (".obj", ".max")],
)
def test_a_wrong_extension(sound, real, claimed):
    Path(f"bad{claimed}").write_bytes((sound / f"shot{real}").read_bytes())
    assert f'"bad{claimed}"' in message_of(command, "bake", f"bad{claimed}", "-o", "out.blend")


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["take.json", "take.bsor", "take.csv", "take.txt"])
def test_a_damaged_recording(shot, name, damage):
    Path(name).write_bytes(DAMAGE[damage](b'{"camera": {"poses": [{"position": {"x": 0}}]}}'))
    assert name in refusal(surefoot.track, bpy.data.objects["Walker"], recording=name)
    assert name in refusal(press, bpy.ops.surefoot.import_recording, filepath=name)
    assert name in message_of(command, "track", shot, "--recording", name, "-o", "out.blend")


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_preset_or_weights(shot, damage):
    for name in ("bad.py", "bad.npz"):
        Path(name).write_bytes(DAMAGE[damage](b"PK\x03\x04" * 9))
    walker = bpy.data.objects["Walker"]
    assert "bad.py" in refusal(surefoot.bake, walker, preset="bad.py")
    assert "bad.npz" in refusal(surefoot.track, walker, head=walker, weights="bad.npz")


@pytest.mark.parametrize("alias", [os.link, os.symlink])
def test_an_output_that_is_the_input_by_another_name(shot, alias):
    alias(shot, "alias.blend")
    assert "also an input" in message_of(command, "bake", shot, "-o", "alias.blend")


@pytest.mark.parametrize(
    "output", ["file/out.blend", "folder.blend", "x" * 300 + ".blend"], ids=len
)
def test_an_output_that_cannot_be_a_file(shot, output):
    Path("file").touch()
    Path("folder.blend").mkdir()
    assert output.partition("/")[0] in message_of(command, "bake", shot, "-o", output)


@pytest.mark.skipif(os.geteuid() == 0, reason="Root can write anywhere")
@pytest.mark.parametrize("output", ["locked/out.blend", "locked/out.fbx"])
def test_a_folder_without_permission(shot, output):
    Path("locked").mkdir(mode=0o555)
    assert "locked" in message_of(command, "bake", shot, "-o", output)


@pytest.mark.parametrize("suffix", SHOTS)
def test_a_full_disk_leaves_the_earlier_output(shot, suffix, tmp_path):
    (tmp_path / (name := f"out{suffix}")).write_text("earlier")
    with disk_full():
        message = message_of(command, "bake", shot, "-o", name)
    assert f'Cannot write "{name}"' in message
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "earlier"}


@pytest.mark.parametrize("name", ["poses.png", "film.mp4"])
def test_a_preview_on_a_full_disk(shot, name):
    bpy.context.scene.frame_end = 3
    with disk_full():
        message = refusal(surefoot.preview, bpy.data.objects["Walker"], name, width=360)
    assert (name in message, os.listdir()) == (True, [])
