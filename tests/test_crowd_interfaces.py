"""A crowd from the command, a job file and the panel; and Populate."""

import json
from pathlib import Path

import bpy
import numpy as np
import pytest
from support.crowds import cast_of, hips_apart
from support.interfaces import addon, command, press, refusal, save  # noqa: F401

import surefoot
from surefoot import Stop, demo
from surefoot.batch.jobfile import read_jobs
from surefoot.bridge.preview import overview
from surefoot.cli.arguments import job_parsers, parse

pytestmark = pytest.mark.usefixtures("addon")


@pytest.fixture
def pair(walker):
    demo.add_floor()
    return cast_of(walker, [(0, 0), (0, 5)], [(0, 6), (0, 1)])


def in_collection(name, *objects):
    collection = bpy.data.collections.new(name)
    bpy.context.scene.collection.children.link(collection)
    for obj in objects:
        obj.users_collection[0].objects.unlink(obj)
        collection.objects.link(obj)
    return collection


@pytest.fixture
def square(walker, scene):
    """The characters, out of sight; the doors; and the seats."""
    demo.add_floor()
    scene.frame_end = 30
    characters = in_collection("People", walker, *walker.children)
    bpy.context.view_layer.layer_collection.children["People"].exclude = True
    doors = in_collection("Doors", demo.add_goal((0, -4, 0)), demo.add_goal((0, 4, 0)))
    return characters, doors, in_collection("Seats", demo.add_chair((3, 0, 0), facing=90))


def assert_paired():
    ends = hips_apart([bpy.data.objects[name] for name in "AB"])[-1, :, :2]
    assert ends == pytest.approx(np.array([(0, 5), (0, 1)]), abs=0.2)


def assert_populated(count):
    people = [obj for obj in bpy.data.collections["Crowd"].objects if obj.pose]
    assert len(people) == count and len({obj.data for obj in people}) == 1
    assert len({obj.children[0].data for obj in people}) == 1
    hips = hips_apart(people)
    sits = hips[-1, :, 2] < 0.7
    assert sits.sum() == 1
    assert (np.abs(np.abs(hips[0, :, 1]) - 4) < 2).all()
    assert (hips[0, ~sits, 1] * hips[-1, ~sits, 1] < -4).all()


def test_what_follows_an_armature_is_its_own_and_what_precedes_serves_all():
    line = "bake in.blend --speed 1.1 --rails --goal Gate --armature A --sit Bench --seed 3"
    given = parse([*line.split(), "--armature=B", "--speed", "0.8", "-o", "out.blend"])
    a, b = given.crowd
    assert (a.armature, a.speed, a.rails, a.seed) == ("A", 1.1, True, 3)
    assert (b.armature, b.speed, b.rails, b.seed) == ("B", 0.8, True, None)
    assert a.stops == [Stop("Gate"), Stop("Bench", sit=True)] and b.stops == [Stop("Gate")]
    assert given.output == Path("out.blend")


@pytest.mark.parametrize(
    "words", ["--armature A --armature A", "--exit Door", "--populate People --armature A"]
)
def test_a_line_that_makes_no_sense_is_refused(words):
    with pytest.raises(SystemExit):
        parse(["bake", "in.blend", "-o", "out.blend", *words.split()])


@pytest.mark.parametrize("output", ["out.blend", "out.glb", "out.fbx"])
def test_the_command_bakes_a_crowd(pair, output):
    save("in.blend")
    members = ["--armature", "A", "--goal", "Goal A", "--armature", "B", "--goal", "Goal B"]
    lines = command("bake", "in.blend", "-o", output, *members, "--report", "out.json")
    assert any(line.startswith("2 characters, ") for line in lines)
    report = json.loads(Path("out.json").read_text())
    assert report["steps"] == sum(report["members"][name]["steps"] for name in "AB")
    surefoot.bridge.files.open_file(Path(output))
    bpy.context.scene.frame_end = report["frame_end"]
    assert_paired()
    assert "one character" in refusal(command, "bake", "in.blend", "-o", "out.bvh", *members)


@pytest.mark.parametrize("suffix", [".png", ".mp4"])
def test_the_overview_shows_everybody(pair, scene, suffix):
    a, b = pair
    a.location.x, b.location.x, scene.frame_end = -4, 4, 2
    overview(list(pair), Path(f"all{suffix}"), width=320)
    image = bpy.data.images.load(str(Path(f"all{suffix}").absolute()))
    red, _, blue, _ = np.reshape(image.pixels[:], (image.size[1], -1, 4)).T
    columns = np.flatnonzero((red > blue + 0.3).any(1))
    assert 0 < columns[0] < 0.4 * len(red) and 0.6 * len(red) < columns[-1] < len(red) - 1


def test_the_stations_people_come_out_of_its_doors_and_ride_its_escalator():
    people, doors, _ = demo.add_station()
    reports = surefoot.populate(people, doors[1:2], doors[3:], count=2)
    assert not any(report.problems for report in reports.values())
    hips = hips_apart(reports, every=10)
    assert (np.abs(hips[..., :2] - (1.6, 2.5)) < 0.5).all(2).any(0).all()


def test_a_job_file_says_the_same(pair):
    save("in.blend")
    Path("jobs.toml").write_text(
        '[[bake]]\ninput = "in.blend"\noutput = "out.blend"\nspeed = 1.1\n'
        'crowd = [{ armature = "A", goal = "Goal A" }, { goal = "Goal B", armature = "B" }]\n'
    )
    (job,) = read_jobs(Path("jobs.toml"), job_parsers())
    assert [member.speed for member in parse(list(job.words)).crowd] == [1.1, 1.1]
    command(*job.words)
    assert_paired()


@pytest.mark.parametrize("crowd", ['["A"]', '[{ armature = "A", output = "a.blend" }]'])
def test_a_job_files_crowd_is_checked(crowd):
    Path("in.blend").touch()
    Path("jobs.toml").write_text(
        f'[[bake]]\ninput = "in.blend"\noutput = "o.blend"\ncrowd = {crowd}'
    )
    assert "number 1" in refusal(read_jobs, Path("jobs.toml"), job_parsers())


def test_bake_selected_uses_each_ones_settings(pair):
    assert not bpy.ops.surefoot.bake_selected.poll()
    for armature, own in pair.items():
        armature.surefoot.stops.add().target = own["goal"]
    a, b = pair
    a.select_set(True)
    b.children[0].select_set(True)
    press(bpy.ops.surefoot.bake_selected)
    assert_paired()
    assert all("steps over frames" in each.surefoot.report.summary for each in pair)
    assert "UNDO" in bpy.ops.surefoot.bake_selected.bl_options


def test_populate_makes_linked_copies_and_bakes_them(square):
    characters, doors, seats = square
    reports = surefoot.populate(characters, doors.objects, doors.objects, seats.objects, count=6)
    assert not any(report.problems for report in reports.values())
    assert_populated(6)


def test_the_command_populates(square):
    save("in.blend")
    doors = [f"--{flag}={name}" for flag in ("entrance", "exit") for name in ("Goal", "Goal.001")]
    words = ["--populate", "People", "--count", "3", "--seat", "Chair"]
    command("bake", "in.blend", "-o", "out.blend", *words, *doors)
    assert_populated(3)


def test_the_panel_populates_and_each_copy_can_be_baked_again(square, scene):
    crowd = scene.surefoot_crowd
    crowd.characters, crowd.entrances, crowd.seats = square
    crowd.exits, crowd.count = crowd.entrances, 3
    press(bpy.ops.surefoot.populate)
    scene.surefoot.character = bpy.data.objects["Walker.002"]
    press(bpy.ops.surefoot.bake)
    assert_populated(3)


def test_populate_leaves_no_copy_if_it_fails(square, scene):
    characters, doors, _ = square
    far = in_collection("Far", demo.add_goal((0, 30, 0)))
    assert "cannot be reached" in refusal(surefoot.populate, characters, doors.objects, far.objects)
    assert "no ground under" in refusal(surefoot.populate, characters, far.objects, doors.objects)
    assert "no animated armature" in refusal(surefoot.populate, doors, doors.objects, far.objects)
    crowd = scene.surefoot_crowd
    crowd.characters, crowd.entrances, crowd.exits = characters, doors, far
    assert "cannot be reached" in refusal(press, bpy.ops.surefoot.populate)
