"""Input past a limit is refused before memory is spent on it."""

import sys
from contextlib import contextmanager
from pathlib import Path

import bpy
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
from support.rigs import curves_of, editing

import surefoot
from surefoot import demo

resource = pytest.importorskip("resource")
pytestmark = [
    pytest.mark.usefixtures("addon"),
    pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap"),
]
ALLOWANCE = 500_000_000  # Bytes of address space, on top of what the process holds.


@contextmanager
def memory_cap():
    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (held + ALLOWANCE, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def frames_read(walker):
    curves_of(walker)[0].keyframe_points.insert(1_000_000, 0)


def route(_walker):
    return {"path": demo.add_path([(0, 0, 0), (0, 500_000, 0)])}


def live_route(walker):
    return route(walker) | {"live": True}


def kept_route(walker):
    for frame, walker.location.y in [(1, 0), (60, 500_000)]:
        walker.keyframe_insert("location", frame=frame)
    return {"keep_timing": True}


def stop(_walker):
    return {"goal": demo.add_goal((300_000, 300_000, 0))}


def bones(walker):
    with editing(walker) as edited:
        for index in range(5001):
            edited.new(f"hair{index}").tail = (0, 0, 1)


def triangles(_walker):
    """A grid of 80,000 triangles on each vertex of another: over three thousand million."""
    for _ in range(2):
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=200, y_subdivisions=200, calc_uvs=False)
    tile, carrier = bpy.data.objects["Grid"], bpy.data.objects["Grid.001"]
    tile.parent, carrier.instance_type = carrier, "VERTS"


@pytest.fixture(autouse=True)
def floor(scene, walker):
    """One bake first, so that loading the libraries does not count against the cap."""
    demo.add_floor(reach=1e6)
    surefoot.plan(walker, goal=demo.add_goal((0, 1, 0)))
    surefoot.clear_plan(walker)


@pytest.mark.parametrize(
    "inflate", [frames_read, route, live_route, kept_route, stop, bones, triangles]
)
def test_a_bake_past_a_limit_is_refused(walker, inflate):
    options = inflate(walker) or {}
    save("in.blend")
    with memory_cap():
        assert "the limit" in refusal(by_api, walker, options)
        assert "the limit" in refusal(by_operator, walker, options)
        assert "the limit" in message_of(command, "bake", "in.blend", "-oo.blend", *flags(options))


def test_stops_that_add_up_to_too_many_frames_are_refused(walker):
    stops = [surefoot.Stop(demo.add_goal((0, 2 + index, 0)), wait=600) for index in range(40)]
    with memory_cap():
        assert "the limit" in refusal(surefoot.bake, walker, stops=stops)


def test_a_frame_range_past_the_limit_is_neither_tracked_nor_previewed(scene, walker):
    scene.frame_end, head = 1_000_000, demo.add_goal((0, 0, 1.6))
    with memory_cap():
        assert "the limit" in refusal(surefoot.track, walker, head=head)
        assert "the limit" in refusal(surefoot.preview, walker, "poses.png")
