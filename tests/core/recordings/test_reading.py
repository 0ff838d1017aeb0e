"""One made-up session, however a program wrote it, reads back the same or is refused by cause."""

import json
from datetime import datetime, timedelta

import numpy as np
import pytest
from support.wearers import SPELLINGS, Session, aframe, bsor, session, table

from surefoot import SurefootError
from surefoot.core.recordings.reading import read_recording

TAKE = session(3)
TIMES, PLAIN = TAKE.times, table(TAKE)
HEADER, *ROWS = PLAIN.splitlines()
LONG_AGO = datetime(2024, 5, 1, 23, 59, 58)


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_recording(tmp_path / name, **options)

    return read


def titled(**names):
    header = HEADER
    for old, new in names.items():
        header = header.replace(old, new)
    return "\n".join([header, *ROWS])


def stamped(per_second, start=0, title="time"):
    stamps = [start + round(time * per_second) for time in TIMES]
    return table(TAKE, stamps=stamps).replace("time", title)


def sung(speed):
    return Session(speed * TIMES, TAKE.places, TAKE.angles)


def grouped(text):
    """As a spreadsheet shows it, with thousands set apart."""
    rows = [[f'"{float(cell):,.6f}"' for cell in row.split(",")] for row in text.splitlines()[1:]]
    return "\n".join([HEADER, *map(",".join, rows)])


PADS = {"b": {"gamepad": {"hand": "left"}}, "a": {"gamepad": {"hand": "right"}}}
FILES = {
    "plain.json": aframe(TAKE),
    "nested.json": '{"recording": ' + aframe(TAKE, ("camera", "leftHand", "rightHand")) + "}",
    "ids.json": aframe(TAKE, ("myCamera", "vive-left", "RIGHT_controller")),
    "gamepads.json": aframe(TAKE, ("player", "b", "a"), **PADS),
    "nameless.json": aframe(TAKE, ("camera", "b", "a")),
    "replay.BSOR": bsor(TAKE),
    "name in bytes.bsor": bsor(TAKE, name="Jürgen 雪"),
    "name in characters.bsor": bsor(TAKE, name="Jürgen 雪 \N{SNOWMAN}\N{ROCKET}", in_bytes=False),
    "faster song.bsor": bsor(sung(1.2), modifiers="GN,FS"),
    "slower song.bsor": bsor(sung(0.85), modifiers="SS"),
    "practice.bsor": bsor(sung(0.5), practice=0.5),
    **{f"{axes}.csv": table(TAKE, axes) for axes in SPELLINGS},
    "centimetres.csv": table(TAKE, "unreal", scale=100, stamps=1000 * TIMES),
    "inches.csv": table(TAKE, scale=1 / 0.0254),
    "feet.csv": table(TAKE, scale=1 / 0.3048),
    "microseconds.csv": stamped(1e6),
    "nanoseconds.csv": stamped(1e9),
    "named ticks.csv": stamped(1e7, title="Time (ticks)"),
    "dotnet ticks.csv": stamped(1e7, start=638_500_000_000_000_000),
    "unix microseconds.csv": stamped(1e6, start=1_715_000_000_000_000),
    "dates.csv": table(TAKE, stamps=[LONG_AGO + timedelta(seconds=time) for time in TIMES]),
    "time of day.csv": table(TAKE, stamps=[f"9:05:{time:09.6f}" for time in TIMES]),
    "spreadsheet.csv": "\ufeffTake 1\r\n\r\n" + PLAIN.replace(",", ";").replace(".", ","),
    "thousands.csv": grouped(table(TAKE, scale=1000, stamps=1000 * TIMES)),
    "utf-16.csv": PLAIN.encode("utf-16"),
    "spaces.txt": PLAIN.replace(",", "  "),
    "unity names.csv": titled(head_q="CenterEyeAnchor.rotation.", head_="CenterEyeAnchor.pos."),
    "other names.csv": titled(head_q="HMD Rot ", left_="leftHand.", right_q="R_r", right_="R_"),
    "run together.csv": titled(time="TIMESTAMP", left_q="lefthandrot", left_="controller_l_p"),
    "wrists.csv": titled(left="left_wrist", right="right_wrist"),
    "more columns.csv": "\n".join(
        [f"frame,left_eye_x,head_velocity_x,{HEADER}", *(f"7,1,fast,{row}" for row in ROWS)]
    ),
    "gaps.tsv": PLAIN.replace(",", "\t") + "\n9" + "\t" * 21 + "\n\n",
    "stopped in mid-line.csv": PLAIN + "\n3.01,0.2,1.6,-",
    "newest first.csv": "\n".join([HEADER, *ROWS[::-1]]),
    "shuffled.csv": "\n".join([HEADER, *np.random.default_rng(0).permutation(ROWS)]),
    "pasted twice.csv": f"{PLAIN}\n{PLAIN}",
}


@pytest.mark.parametrize("name", FILES)
def test_every_file_reads_as_the_same_session(read, name):
    recording = read(name, FILES[name])
    for device, place in zip([recording.headset, *recording.hands], TAKE.places, strict=True):
        assert device.times - device.times[0] == pytest.approx(TIMES - TIMES[0], abs=2e-5)
        assert device.positions == pytest.approx(place, abs=1e-5)
    assert recording.headset.rotations[:, :, 1] == pytest.approx(TAKE.gaze, abs=1e-5)
    assert np.linalg.det(recording.headset.rotations[5]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("name", "said"),
    [("faster song.bsor", "120%"), ("inches.csv", "inches"), ("nameless.json", '"b" was taken')],
)
def test_what_was_assumed_is_noted(read, name, said):
    assert said in " ".join(read(name, FILES[name]).notes)


def test_frame_numbers_are_read_once_their_rate_is_in_the_title(read):
    frames = table(TAKE, stamps=range(len(TIMES)))
    with pytest.raises(SurefootError, match=r"frame numbers.*frame_90hz"):
        read("a.csv", frames)
    assert read("a.csv", frames.replace("time", "frame_90hz")).headset.step == pytest.approx(1 / 90)


@pytest.mark.parametrize("tick", [0.1, 1.0])
def test_a_coarse_clock_loses_no_samples(read, tick):
    headset = read("a.csv", table(TAKE, stamps=(TIMES // tick * tick).round(1))).headset
    assert headset.times == pytest.approx(TIMES, abs=0.02)


@pytest.mark.parametrize(
    ("name", "write"), [("a.csv", table), ("a.json", aframe), ("a.bsor", bsor)]
)
@pytest.mark.parametrize("back", [0.5, 1.5, 100])
def test_a_clock_that_is_set_back_plays_on(read, name, write, back):
    take = session(3, speed=0.5)
    take.times[len(TIMES) // 2 :] -= back
    recording = read(name, write(take))
    assert recording.hands[1].times == pytest.approx(TIMES, abs=0.005)
    assert recording.headset.positions == pytest.approx(take.places[0], abs=1e-5)
    assert "starts again" in recording.notes[0]


def test_a_stray_timestamp_costs_only_its_sample(read):
    take = session(3, speed=0.5)
    take.times[[50, 200]] = 1e6, 0
    assert read("a.csv", table(take)).headset.times == pytest.approx(np.delete(TIMES, [50, 200]))


WEARERS = {
    "reaching": (session(), 3),
    "walking with hanging arms": (session(3, speed=1, nod=0, hand=(0.25, -0.1, -0.8)), 3),
    "walking with no controllers": (session(3, speed=1, nod=0), 1),
    "nodding with no controllers": (session(4, nod=0.2), 1),
}


@pytest.mark.parametrize("axes", SPELLINGS)
@pytest.mark.parametrize("wearer", WEARERS)
def test_axes_are_told_from_how_the_wearer_moves(read, wearer, axes):
    take, count = WEARERS[wearer]
    recording = read("a.csv", table(take, axes, devices=("head", "left", "right")[:count]))
    assert recording.headset.positions == pytest.approx(take.places[0], abs=1e-5)
    assert axes in recording.doubt and recording.doubt in recording.notes


@pytest.mark.parametrize("axes", SPELLINGS)
def test_axes_and_units_are_told_with_the_origin_at_the_eyes(read, axes):
    take = session(yaw=1.2)
    take.places -= [0, 0, 1.67]
    headset = read("a.csv", table(take, axes, scale=100)).headset
    assert headset.positions == pytest.approx(take.places[0], abs=1e-5)


def test_a_wearer_who_gives_no_sign_needs_the_axes_named(read):
    take = session(nod=0)
    with pytest.raises(SurefootError, match="which axes"):
        read("head.csv", table(take, devices=["head"]))
    recording = read("head.csv", table(take, devices=["head"]), axes="unity")
    assert not recording.hands and not recording.doubt
    assert recording.headset.positions == pytest.approx(take.places[0], abs=1e-5)


def test_axes_that_mirror_a_known_set_are_not_taken_for_it(read):
    take = session(yaw=0)
    take.places[..., 0] *= -1
    with pytest.raises(SurefootError, match="which axes"):
        read("a.csv", table(take))


def test_named_axes_that_the_motion_contradicts_are_doubted_or_refused(read):
    assert "as if in unity's" in read("a.csv", PLAIN, axes="openxr").doubt
    with pytest.raises(SurefootError, match=r"upright wearer in blender's axes.*unity"):
        read("a.csv", PLAIN, axes="blender")


def test_trackers_on_the_feet_and_waist_are_kept_apart_from_the_hands(read):
    recording = read("a.csv", titled(left="LeftFoot", right="hips"), axes="unity")
    assert not recording.hands and set(recording.trackers) == {"left_foot", "waist"}
    assert recording.trackers["waist"].positions == pytest.approx(TAKE.places[2], abs=1e-5)


def test_lengths_in_no_known_unit_are_not_taken_for_other_axes(read):
    for axes, cause in ((None, "which axes|no known unit"), ("unity", "no known unit of length")):
        with pytest.raises(SurefootError, match=cause):
            read("a.csv", table(TAKE, "openxr", scale=5), axes=axes)


CROWD = json.loads(aframe(TAKE, ("camera", "a", "b"))) | json.loads(aframe(TAKE, ("c",)))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", "{", "not valid JSON"),
        ("a.json", "[1]", 'no "camera"'),
        ("a.json", aframe(TAKE, "abc"), 'headset among "a", "b", "c"'),
        ("a.json", json.dumps(CROWD), 'which of "a", "b", "c" are the hands'),
        ("a.json", '{"camera": {"poses": [{"position": 1, "rotation": 2}]}}', "number 1 of"),
        ("a.json", '{"camera": {"poses": []}}', "fewer than two poses"),
        ("a.json", aframe(sung(0.001)), "between rows"),
        ("a.bsor", b"PK\x03\x04", "not a BSOR"),
        ("a.bsor", bsor(TAKE)[:-50], "cut short"),
        ("a.csv", "time,device,x\n4,hmd,6", 'no row of column names.*"time,device,x"'),
        ("a.csv", HEADER, 'no values for "head_x"'),
        ("a.csv", titled(head_qw="score"), '"head_qw".*not angles'),
        ("a.csv", titled(left="hand_1", right="hand_2"), '"hand_1_x".*left or right'),
        ("a.csv", titled(left_x="HeadX"), 'two columns.*"head_x" and "HeadX"'),
        ("a.csv", PLAIN + "\nsoon", '"soon" for "time" on line 272'),
        ("a.csv", stamped(1e7), "time_us or time_ticks"),
        ("a.csv", stamped(1e3, title="time_s"), '11 s between rows.*"time_s"'),
        ("a.csv", table(TAKE, stamps=np.gradient(TIMES)), "times that do not rise"),
        ("a.csv", table(TAKE, stamps=0 * TIMES), "times that do not rise"),
        ("a.wav", "", "no known recording"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(read, name, content, cause):
    with pytest.raises(SurefootError, match=f"{name}.*{cause}"):
        read(name, content)


@pytest.mark.parametrize("name", ["plain.json", "replay.BSOR", "unity.csv"])
def test_a_damaged_file_is_read_or_refused_and_never_crashes(read, name):
    random, whole = np.random.default_rng(1), FILES[name]
    whole, refused = whole.encode() if isinstance(whole, str) else whole, 0
    for _ in range(40):
        damaged = bytearray(whole[: random.choice([len(whole), random.integers(1, len(whole))])])
        damaged[random.integers(min(len(damaged), 600))] = random.integers(256)
        try:
            assert np.isfinite(read(name, bytes(damaged)).headset.positions).all()
        except SurefootError:
            refused += 1
    assert refused
