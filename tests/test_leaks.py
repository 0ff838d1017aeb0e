"""A long session of bakes leaves nothing behind."""

import ctypes
import gc
import platform
from pathlib import Path

import bpy
import pytest
from support.interfaces import addon, by_api, by_operator, message_of  # noqa: F401

from surefoot import demo

BAKES, WARM_UP = 200, 20
GROWTH = 8_000_000  # Bytes: under 50 kB a bake.


def census():
    blocks = {
        name: len(found)
        for name in dir(bpy.data)
        if isinstance(found := getattr(bpy.data, name), bpy.types.bpy_prop_collection)
    }
    handlers = {
        name: len(found)
        for name in dir(bpy.app.handlers)
        if isinstance(found := getattr(bpy.app.handlers, name), list)
    }
    return blocks, handlers


def resident_bytes():
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)  # Freed memory that it holds on to swings by 30 MB.
    return 4096 * int(Path("/proc/self/statm").read_text().split()[1])


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It needs /proc and malloc_trim")
@pytest.mark.usefixtures("addon")
def test_200_bakes_leave_data_blocks_handlers_and_memory_flat(walker):
    demo.add_staircase(steps=1, lead=0.9, landing=1.0)
    path, astray = (demo.add_path([(0, 0, 0), (x, 1.4, 0)]) for x in (0, 9))

    def bake(count):
        for index in range(count):
            (by_api, by_operator)[index % 2](walker, {"path": path})
            if index % 10 == 0:
                message_of(by_api, walker, {"path": astray})

    bake(WARM_UP)
    counts, memory = census(), resident_bytes()
    bake(BAKES - WARM_UP)
    assert census() == counts
    assert resident_bytes() - memory < GROWTH
