import subprocess
import sys
from pathlib import Path

import bpy
import pytest

from surefoot.cli.arguments import parse
from surefoot.cli.bake import run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def save(folder):
    """Save the open file under a name in the test's folder."""
    return lambda name: bpy.ops.wm.save_as_mainfile(filepath=str(folder / name), copy=True)


@pytest.fixture
def shell():
    """Run the installed command in its own process."""
    command = Path(sys.executable).with_name("surefoot")
    return lambda line, **options: subprocess.run(
        [command, *line.split()], capture_output=True, text=True, timeout=120, **options
    )


@pytest.fixture
def bake():
    """Run `surefoot bake` in this process, which is much quicker, and leave its result open."""
    return lambda line: run(parse(["bake", *line.split()]))
