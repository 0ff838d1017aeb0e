"""Every test starts in an empty Blender file, at 30 frames a second. Those of the core need none,
so Blender is loaded only for those that do."""

import sys
from importlib import import_module
from pathlib import Path

import pytest

from surefoot.cli import leave

pytest.register_assert_rewrite("support")


def pytest_pycollect_makemodule(module_path):
    """`mathutils` and `bmesh` exist only once Blender is loaded."""
    if not module_path.is_relative_to(Path(__file__).with_name("core")):
        import_module("bpy")


@pytest.fixture(autouse=True)
def scene():
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    return bpy.context.scene


@pytest.fixture
def _demo():
    from surefoot import demo

    return demo


@pytest.fixture
def walker(_demo):
    """A skinned character at the origin, with a flat walk along +Y."""
    armature = _demo.add_character()
    _demo.add_walk(armature, strides=2)
    return armature


@pytest.fixture
def stairs(_demo):
    return _demo.add_staircase(steps=5, lead=1.6, landing=1.2)


@pytest.fixture
def path(_demo, stairs):
    return _demo.add_path(stairs.route)


def pytest_sessionfinish(session, exitstatus):
    session.config.exit_status = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """bpy can hang in an orderly exit, for one after Rigify has generated a rig."""
    if hasattr(config, "exit_status"):
        sys.stdout.flush()
        sys.stderr.flush()
        leave(config.exit_status)
