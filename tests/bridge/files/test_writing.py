"""An output harms nothing."""

import os
import shutil
from pathlib import Path

import bpy
import pytest
from support.files import (
    BLUE,
    RED,
    add_object,
    add_shot,
    bake,
    colour_of,
    formats,
    fresh,
    paint,
    read,
    write,
)
from support.interfaces import command, message_of, run_batch

import surefoot

WITH_TEXTURES = formats(".gltf", ".usdc", ".usda")


def contents():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def save_painted(folder, colour):
    fresh()
    add_shot()
    paint(bpy.data.objects["Floor"], f"{folder}/wood.png", colour)
    write(f"{folder}/in.blend")


@pytest.fixture
def shot():
    add_shot()
    write("in.blend")


@pytest.mark.parametrize("suffix", WITH_TEXTURES)
def test_textures_and_buffers_keep_clear_of_every_other_file(suffix):
    save_painted("red", RED)
    save_painted("blue", BLUE)
    Path("textures").mkdir()
    for name in ("wood.png", "textures/wood.png", "a.bin"):
        Path(name).write_text("mine")
    before = contents()
    for name, source in (("a", "red"), ("b", "blue"), ("c", "red")):
        bake(f"{source}/in.blend -o {name}{suffix} --goal Goal")
    assert contents().items() >= before.items()
    assert [colour_of(read(f"{name}{suffix}")["Floor"]) for name in "abc"] == [RED, BLUE, RED]
    assert len(contents().keys() & set(Path().rglob("wood*.png")) - before.keys()) == 2, "shared"


@pytest.mark.parametrize("suffix", WITH_TEXTURES)
def test_a_texture_that_was_painted_over_since_is_left_alone(suffix):
    save_painted("red", RED)
    bake(line := f"red/in.blend -o out{suffix} --goal Goal")
    (texture,) = set(Path().rglob("wood.png")) - {Path("red/wood.png")}
    texture.write_text("mine")
    bake(line)
    assert (texture.read_text(), colour_of(read(f"out{suffix}")["Floor"])) == ("mine", RED)


@pytest.mark.parametrize("suffix", formats(".blend", ".fbx", ".glb", ".gltf", ".bvh", ".usdc"))
def test_baking_again_replaces_its_own_files_and_leaves_no_more(suffix):
    save_painted("red", RED)
    line = f"red/in.blend -o out{suffix} --goal Goal --report out.json"
    bake(line)
    before = contents()
    assert "kept" not in bake(f"{line} --speed 0.7")
    assert contents().keys() == before.keys() and contents() != before


def test_a_copy_of_an_earlier_gltf_result_keeps_its_buffer(shot):
    bake("in.blend -o out.gltf --goal Goal")
    shutil.copy2("out.gltf", "approved.gltf")
    buffer = Path("out.bin").read_bytes()
    bake("in.blend -o out.gltf --goal Goal --speed 0.7")
    assert Path("out.bin").read_bytes() == buffer
    assert "Walker" in read("out.gltf")


def test_an_output_that_was_edited_since_is_kept_each_time(shot):
    for number, name in enumerate(["Polish", "More polish"], 1):
        bake("in.blend -o out.blend --goal Goal")
        read("out.blend")
        add_object(name)
        write("out.blend")
        assert f'kept as "out.kept-{number}.blend"' in bake("in.blend -o out.blend --goal Goal")
    assert "Polish" in read("out.kept-1.blend") and "More polish" in read("out.kept-2.blend")
    assert "Polish" not in read("out.blend")


def test_a_users_file_in_the_way_of_any_output_is_kept(shot):
    Path("sim").mkdir()
    names = ["out.fbx", "package.json", "poster.png", "sim/scene.xml"]
    for name in names:
        Path(name).write_text(name)
    bpy.data.objects["Goal"].location.y = 1
    write("in.blend")
    said = bake("in.blend -o out.fbx --goal Goal --report package.json --physics --export-sim sim")
    said += "".join(surefoot.preview(bpy.data.objects["Walker"], "poster.png", width=32))
    for name in names:
        kept = Path(name.replace(".", ".kept-1."))
        assert (kept.read_text(), kept.name in said) == (name, True)
        assert Path(name).stat().st_size > 100


def test_no_output_may_be_a_file_that_the_bake_reads():
    save_painted("red", RED)
    write("props.blend")
    with bpy.data.libraries.load(os.path.abspath("red/in.blend"), link=True) as (_, linked):
        linked.meshes = [bpy.data.objects["Floor"].data.name]
    add_object("Linked", linked.meshes[0])
    write("shot.blend")
    Path("take.json").write_text("{}")
    before = contents()
    for line in (
        "bake shot.blend -o red/in.blend",
        "bake props.blend --scene shot.blend -o red/in.blend",
        "bake shot.blend -o out.blend --preview red/wood.png",
        "track shot.blend -o out.blend --recording take.json --report take.json",
    ):
        assert "also an input" in message_of(command, *line.split())
    assert contents() == before


def test_a_read_only_output_is_refused(shot):
    bake("in.blend -o out.blend --goal Goal")
    os.chmod("out.blend", 0o444)
    assert '"out.blend" is read-only' in message_of(bake, "in.blend -o out.blend --goal Goal")


def test_a_blend_result_in_another_folder_finds_its_textures():
    save_painted("red", RED)
    read("red/in.blend")
    bpy.ops.file.make_paths_relative()
    bpy.ops.wm.save_mainfile()
    Path("far/away").mkdir(parents=True)
    bake("red/in.blend -o far/away/out.blend --goal Goal")
    assert colour_of(read("far/away/out.blend")["Floor"]) == RED


@pytest.mark.skipif(os.name != "posix", reason="Windows has no modes")
def test_drafts_and_outputs_have_the_folders_usual_permissions(monkeypatch):
    """On Windows a file takes its permissions from the folder that it was made in."""
    save_painted("red", RED)
    modes, replace, former = set(), os.replace, os.umask(0o002)

    def watched(draft, file):
        modes.add(Path(draft).parent.stat().st_mode & 0o777)
        replace(draft, file)

    monkeypatch.setattr(os, "replace", watched)
    bake("red/in.blend -o out.gltf --goal Goal --report out.json")
    os.umask(former)
    assert modes == {0o775}
    assert {file.stat().st_mode & 0o777 for file in Path().glob("*.*")} == {0o664}


def test_a_batch_keeps_an_edited_output_and_never_takes_it_for_an_input(shot):
    job = '[[bake]]\ninput = "*.blend"\noutput = "{input}2.blend"\ngoal = "Goal"\nthumbnail = false'
    Path("jobs.toml").write_text(job)
    run_batch("results")
    read("in2.blend")
    add_object("Polish")
    write("in2.blend")
    (again,) = run_batch("results")
    assert "in2.kept-1.blend" in again.report["notes"][-1]
    assert "Polish" in read("in2.kept-1.blend")
    Path("results/index.html").write_text("mine")
    assert "1 up to date" in command("batch", "jobs.toml", "--results", "results")[-1]
    assert Path("results/index.kept-1.html").read_text() == "mine"
