"""The job-file reader. Nothing here runs a job."""

import random
import re
from pathlib import Path

import pytest

from surefoot import Stop, SurefootError
from surefoot.batch.jobfile import read_jobs
from surefoot.batch.spelling import Command
from surefoot.cli.arguments import job_parsers, parse

JOB = '[[bake]]\ninput = "a.fbx"\noutput = "b.fbx"\n'
MANUAL = (Path(__file__).parents[2] / "docs" / "batches.md").read_text()
EVERYTHING = """
[defaults]
preset = "Tired"
height = 1.7
sit = "Bench"
time-limit = 90

[[bake]]
input = "-a.blend"
output = "out/a.fbx"
path = "-Path = 1"
keep_timing = false
nla = true
frames = [-10, 90]
bone = { hips = "Pelvis", head = "頭" }
stops = [{ arrive = 90, goal = "Door" }, { sit = "Sofa", wait = 4 }]

[[track]]
input = "a.blend"
recording = "take.csv"
output = "out/{recording}.glb"
tilt = ["Chair", "Stool"]
delay = 0.1
"""


@pytest.fixture(autouse=True)
def scene():
    """No Blender file is needed."""


@pytest.fixture
def read(tmp_path):
    def read(content, *files):
        for name in files:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).touch()
        content = content.encode() if isinstance(content, str) else content
        (tmp_path / "jobs.toml").write_bytes(content)
        return read_jobs(tmp_path / "jobs.toml", job_parsers())

    return read


def test_a_table_means_what_the_same_command_line_does(read):
    jobs = read(EVERYTHING)
    bake, track = (parse(list(job.words)) for job in jobs)
    assert (bake.input.name, bake.path, bake.frames) == ("-a.blend", "-Path = 1", (-10, 90))
    assert (bake.preset, bake.nla, bake.keep_timing) == ("Tired", True, False)
    assert dict(bake.bone) == {"hips": "Pelvis", "head": "頭"}
    assert bake.stops == [Stop("Door", arrive=90), Stop("Sofa", sit=True, wait=4)]
    assert (track.output, track.tilt) == (Path("out/take.glb"), ["Chair", "Stool"])
    assert track.delay == 0.1
    assert (bake.height, track.height, jobs[1].time_limit) == (1.7, 1.7, 90)


def test_a_file_from_notepad_reads_the_same(read):
    assert read("\ufeff" + EVERYTHING.replace("\n", "\r\n")) == read(EVERYTHING)


def test_the_order_of_keys_does_not_matter(read):
    assert read(JOB + 'arrive = 50\ngoal = "A"') == read(JOB + 'goal = "A"\narrive = 50')


def test_every_clip_meets_every_scene(read):
    table = (
        '[[bake]]\ninput = "[1]/*.bvh"\nscene = ["x.obj", "y.obj"]\noutput = "{scene}/{input}.fbx"'
    )
    jobs = read(table, "[1]/b.bvh", "[1]/a [2].bvh", "[1]/._a.bvh", "[1]/notes.txt")
    assert [job.name for job in jobs] == ["x/a [2].fbx", "y/a [2].fbx", "x/b.fbx", "y/b.fbx"]
    assert jobs[3].sources == {"input": "[1]/b.bvh", "scene": "y.obj"}


def test_a_wildcard_passes_over_the_results_of_an_earlier_run(read):
    table = '[[bake]]\ninput = "*.fbx"\noutput = "{input}-baked.fbx"'
    assert read(table, "a.fbx") == read(table, "a-baked.fbx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no jobs"),
        ("[[bake]\n", "not TOML.*line 1"),
        (JOB.encode("utf-16"), "Save it as UTF-8"),
        (JOB.replace("a.fbx", r"C:\clips\a.fbx"), "single quotes"),
        (JOB.replace("a.fbx", r"clips\new.fbx"), "single quotes"),
        (JOB.replace("bake", "bakes"), 'Did you mean "bake"'),
        (JOB + JOB + "sped = 1", r'number 2.*Did you mean "speed"'),
        (JOB + 'head = "Head"', 'no key "head"'),
        (JOB + 'speed = "fast"', "--speed: invalid float"),
        (JOB + 'physics = "false"', "true or false"),
        (JOB + "path = true", "Give one CURVE"),
        (JOB + 'goal = "A"\nsit = "B"', "List them all in stops"),
        (JOB + 'stops = ["A"]', "Write stops as"),
        (JOB + "time_limit = nan", "Give seconds"),
        (JOB + "keep_timing = true\nkeep-timing = false", "given twice"),
        (JOB + 'scene = "sets/*.obj"', "No file .* matches"),
        (JOB + 'scene = ["x.obj", "y.obj"]', "written twice"),
        (JOB + "scene = []", "Give a file's name"),
        (JOB + JOB.replace("b.fbx", "./B.fbx"), "written twice"),
        (JOB.replace("b.fbx", "a.fbx"), "both read and written"),
        (JOB + JOB.replace("b.", "c.").replace("a.", "b."), "both read and written"),
        (JOB.replace("b.fbx", "{clip}.fbx"), r"only \{input\}"),
        ('[[bake]]\ninput = "a.fbx"', "no output"),
    ],
)
def test_a_mistake_is_named_before_any_job_runs(read, content, message):
    with pytest.raises(SurefootError, match=f"jobs.toml.*{message}"):
        read(content)


def test_a_damaged_file_is_read_or_refused_in_one_line(read):
    values = ['""', '"--"', '"\\u0000"', '"a\\nb"', '"**"', '"{x}"', "[]", "[[]]", "[1, 2]", "{}"]
    values += ["[{ goal = [] }]", "{ a = {} }", "true", "-1", "inf", "1979-05-27", "9" * 5000]
    keys = [key for each in job_parsers().items() for key in Command(*each).keys]
    keys += ["time_limit", "thumbnail", "bake", '"a\\nb"']
    chance, refused, trials = random.Random(0), 0, 1500
    for trial in range(trials):
        if trial % 3:
            lines = EVERYTHING.splitlines()
            lines[chance.randrange(len(lines))] = f"{chance.choice(keys)} = {chance.choice(values)}"
            damaged = bytearray("\n".join(lines).encode())
        else:
            damaged = bytearray(EVERYTHING.encode()[: chance.choice([None, trial % 300 + 1])])
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        try:
            assert all(parse(list(job.words)).output for job in read(bytes(damaged)))
        except SurefootError as error:
            assert len(str(error).splitlines()) == 1
            refused += 1
    assert 0 < refused < trials


def test_the_manuals_job_files_are_sound(read):
    examples = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    files = ("clips/walk.fbx", "clips/limp.fbx", "takes/one.bsor")
    assert [len(read(example, *files)) for example in examples] == [2, 5]
