"""Batches, on real worker processes. Tests in this process share theirs."""

import csv
import json
import os
import pty
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
import pytest
from support.checks import assert_clean_climb
from support.interfaces import run_batch, save

from surefoot import demo
from surefoot.batch.tables import write_tables

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Processes are found in /proc")
PROGRAMS = Path(sys.executable).parent
# Keeps a worker busy for hundreds of times as long as a test takes to notice and to kill it.
FILM = 'preview = "film.mp4"'


def job(output, more="", source="in.blend"):
    return f'[[bake]]\ninput = "{source}"\noutput = "{output}"\nthumbnail = false\n{more}\n'


def workers_of(parent):
    """The running workers that a process has started."""
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_child = f"PPid:\t{parent}\n" in (process / "status").read_text()
            found |= {int(process.name)} if is_child and is_worker(process.name) else set()
        except OSError:
            continue
    return found


def is_worker(process):
    try:
        return b"cli.worker" in Path(f"/proc/{process}/cmdline").read_bytes()
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return answer


def on_a_terminal(command):
    """The exit code, and all that was shown."""
    screen, terminal = pty.openpty()
    shown = b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        with suppress(OSError):  # Linux's way of saying that the other end has closed.
            while part := os.read(screen, 4096):
                shown += part
    os.close(screen)
    return process.returncode, shown.decode()


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def table():
    with open("jobs-results/results.csv", encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(autouse=True)
def shot(tmp_path, monkeypatch, walker, stairs):
    monkeypatch.chdir(tmp_path)
    save("in.blend")


@pytest.fixture
def batch():
    def batch(text, **options):
        Path("jobs.toml").write_text(text)
        return run_batch("jobs-results", **options)

    return batch


def test_one_worker_bakes_every_clip_on_every_scene_past_a_bad_file(batch, walker, stairs):
    stairs.mesh.hide_set(True)
    save("walker.blend")
    Path("broken.blend").write_bytes(Path("in.blend").read_bytes()[:3000])
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    flights = {}
    for name, rise in {"up": 0.17, "down": -0.12}.items():
        flights[name] = demo.add_staircase(steps=4, rise=rise, lead=1.6)
        save(f"{name}.blend")
        bpy.data.objects.remove(flights[name].mesh)
    seen = set()
    outcomes = batch(
        '[[bake]]\ninput = ["broken.blend", "walker.blend"]\nscene = ["up.blend", "down.blend"]\n'
        'output = "out/{input}-{scene}.blend"',
        tell=lambda _: seen.update(workers_of(os.getpid())),
    )
    assert (statuses(outcomes), len(seen)) == (["failed", "failed", "done", "done"], 1)
    assert sorted(os.listdir("out")) == ["walker-down.blend", "walker-up.blend"]
    for name, flight in flights.items():
        bpy.ops.wm.open_mainfile(filepath=str(Path(f"out/walker-{name}.blend").absolute()))
        assert_clean_climb(bpy.data.objects["Walker"], flight)

    write_tables(outcomes, Path("jobs-results"), "jobs.toml")
    page = Path("jobs-results/index.html")
    broken, *_, down = table()
    assert 'Cannot read "broken.blend"' in broken["error"] and not broken["steps"]
    assert (down["scene"], int(down["frame_end"])) == ("down.blend", bpy.context.scene.frame_end)
    sources = [part.partition('"')[0] for part in page.read_text().split('<img src="')[1:]]
    assert len(set(sources)) == 2
    for source in sources:
        picture = bpy.data.images.load(str(page.parent.absolute() / source))
        red, _, blue, _ = np.reshape(picture.pixels[:], (-1, 4)).T
        assert 0.005 < np.mean(red - blue > 0.3) < 0.3, "an orange figure on grey"


def test_a_second_run_does_only_what_is_missing_or_out_of_date(batch):
    for name in ("saved.blend", "kept.blend"):
        save(name)
    Path("mine.py").write_text("style.lean = 1.2")

    def jobs(speed):
        return (
            job("a.blend", source="kept.blend")
            + job("b.blend", source="saved.blend")
            + job("c.blend", f"speed = {speed}")
            + job("d.blend", 'report = "d.json"')
            + job("e.blend", 'preset = "mine.py"')
        )

    first = batch(jobs(1))
    assert statuses(batch(jobs(1))) == ["up to date"] * 5
    save("saved.blend")
    os.remove("d.json")
    Path("mine.py").write_text("style.lean = 0.5")
    second = batch(jobs(0.8))
    assert statuses(second) == ["up to date", *["done"] * 4]
    assert json.dumps(second[0].report) == json.dumps(first[0].report)
    assert statuses(batch(job("a.blend", source="kept.blend"), force=True)) == ["done"]


def test_a_changed_library_puts_its_shot_out_of_date(batch, stairs, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "set.blend"), {stairs.mesh.data})
    with bpy.data.libraries.load(str(tmp_path / "set.blend"), link=True) as (offered, taken):
        taken.meshes = offered.meshes
    stairs.mesh.data = taken.meshes[0]
    save("in.blend")
    assert statuses(batch(job("a.blend")) + batch(job("a.blend"))) == ["done", "up to date"]
    os.utime("set.blend")
    assert statuses(batch(job("a.blend"))) == ["done"]


def test_a_crash_or_an_overrun_fails_that_job_alone(batch):
    def crash():
        wait_until(Path("crashed.blend").exists)
        os.kill(workers_of(os.getpid()).pop(), signal.SIGKILL)

    slow = job("slow.blend", 'time_limit = 0.01\npreview = "slow.mp4"')
    with ThreadPoolExecutor(1) as saboteur:
        crashing = saboteur.submit(crash)
        slow, crashed, fine = batch(slow + job("crashed.blend", FILM) + job("fine.blend"))
        crashing.result()
    assert "stopped after 0.01 s" in slow.error and not Path("slow.mp4").exists()
    assert "crashed" in crashed.error and not Path("film.mp4").exists()
    assert fine.status == "done"


def test_the_command_resumes_after_a_kill_and_leaves_no_worker_or_draft(scene, walker):
    save("film.blend")
    jobs = job("a.blend") + job("b.blend", FILM, "film.blend") + job("c.blend", source="no.fbx")
    Path("jobs.toml").write_text(jobs)
    command = [PROGRAMS / "surefoot", "batch", "jobs.toml", "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as first:
        wait_until(lambda: Path("b.blend").exists() and list(Path().glob(".surefoot-*-*")))
        (worker,) = workers_of(first.pid)
        first.kill()
    wait_until(lambda: not is_worker(worker))
    assert not Path("film.mp4").exists()
    made = Path("a.blend").stat().st_mtime_ns

    scene.render.fps = 6  # The same walk in few frames, so that the film is soon done this time.
    demo.add_walk(walker, strides=2)
    save("film.blend")
    status, shown = on_a_terminal(command)
    assert (status, "Traceback" in shown) == (2, False)
    assert "----------] 2/3" in shown and "1 done, 1 failed, 1 up to date" in shown
    assert [row["status"] for row in table()] == ["up to date", "done", "failed"]
    assert Path("a.blend").stat().st_mtime_ns == made
    assert Path("film.mp4").exists() and not list(Path().rglob(".*"))


def test_a_worker_that_is_still_loading_blender_ends_with_the_command():
    Path("jobs.toml").write_text(job("a.blend", FILM))
    with subprocess.Popen([PROGRAMS / "surefoot", "batch", "jobs.toml"]) as batch:
        (worker,) = wait_until(lambda: workers_of(batch.pid))
        batch.kill()
    wait_until(lambda: not is_worker(worker))
    assert not Path("film.mp4").exists()


@pytest.fixture
def farm(tmp_path_factory):
    """A scheduler and two workers, on loopback. Gives its address, and the workers' processes."""
    dask = pytest.importorskip("distributed")
    home, started = tmp_path_factory.mktemp("farm"), []
    private = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]

    def start(*words):
        command = [PROGRAMS / "dask", *words, *private]
        started.append(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port=0", "--scheduler-file=farm.json")
        file = home / "farm.json"
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads=1", "--no-nanny")
        with dask.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, started[1:]
    finally:
        for process in reversed(started):
            process.terminate()
            process.wait()


def test_a_farm_runs_the_same_jobs_on_both_its_workers(farm, stairs):
    address, machines = farm
    jobs = [job(f"{name}.blend") for name in "abcd"]
    Path("jobs.toml").write_text("".join(jobs) + job("e.blend", source="no.fbx"))
    command = [PROGRAMS / "surefoot", "batch", "jobs.toml", "--scheduler", address]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 2, done.stderr
    assert [row["status"] for row in table()] == [*["done"] * 4, "failed"]
    assert [len(workers_of(machine.pid)) for machine in machines] == [1, 1]
    bpy.ops.wm.open_mainfile(filepath=str(Path("d.blend").absolute()))
    assert_clean_climb(bpy.data.objects["Walker"], stairs)
