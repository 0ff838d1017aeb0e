"""The tree is a sound Python package and a sound Blender extension."""

import ast
import re
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["setuptools"]["packages"]


def sources(folder=ROOT):
    """Every module under a package, found through the folders that are packages themselves."""
    yield from folder.glob("*.py")
    for child in folder.iterdir():
        if (child / "__init__.py").exists() and child.name != "tests":
            yield from sources(child)


def dotted(path):
    return ".".join(["surefoot", *path.relative_to(ROOT).with_suffix("").parts])


def modules_loaded_by(code):
    script = f"import os, sys\n{code}\nprint(*sys.modules, flush=True)\nos._exit(0)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_the_package_list_matches_the_tree():
    found = {dotted(file).rpartition(".")[0] for file in sources()}
    assert found == set(PACKAGES)


def test_every_preset_is_shipped():
    presets = ROOT / "presets"
    patterns = PROJECT["tool"]["setuptools"]["package-data"]["surefoot.presets"]
    shipped = {file for pattern in patterns for file in presets.glob(pattern)}
    data = {file for file in presets.rglob("*.*") if file.suffix != ".pyc"} - {
        presets / "__init__.py"
    }
    assert data <= shipped


def test_core_runs_without_blender():
    names = [dotted(file).removesuffix(".__init__") for file in sources(ROOT / "core")]
    assert not {"bpy", "mathutils"} & modules_loaded_by(f"import {', '.join(names)}")


def test_imports_are_relative_because_blender_renames_the_package():
    for file in sources():
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not ast.unparse(node).split()[1].startswith("surefoot"), file


def test_the_command_starts_without_the_heavy_modules():
    assert not {"bpy", "numpy", "scipy"} & modules_loaded_by("import surefoot.cli")


def test_a_bake_does_not_load_mujoco():
    assert "mujoco" not in modules_loaded_by("import bpy, surefoot.cli.bake")


def test_a_bake_does_not_load_the_slow_parts_of_scipy():
    loaded = modules_loaded_by("import bpy, surefoot.cli.bake")
    assert "scipy.interpolate" not in loaded
    assert "scipy.spatial" not in loaded


def test_enabling_the_addon_does_not_load_scipy():
    assert "scipy" not in modules_loaded_by("import surefoot; surefoot.register()")


def test_the_extension_builds_and_is_valid(tmp_path):
    tool = runpy.run_path(str(ROOT / "tools" / "build_extension.py"))
    assert [name[:5] for name in tool["requirements"]("macos-x64", "3.11")] == [
        "daqp>",
        "pytho",
        "scipy",
        "threa",
    ]
    staged = tmp_path / "staged"
    staged.mkdir()
    tool["stage"](staged)
    archive = tool["build"](staged, "linux-x64", "3.11", tmp_path)
    shipped = {file.relative_to(ROOT).as_posix() for file in sources()}
    names = set(ZipFile(archive).namelist())
    assert {name for name in shipped if not name.startswith(("training/", "batch/farm"))} <= names
    assert not [name for name in names if name.startswith((".", "tests", "tools", "training"))]
    unsupported = r"threading|_thread|queue|concurrent|multiprocessing|asyncio|distributed"
    for name in (name for name in names if name.endswith(".py")):
        text = ZipFile(archive).read(name).decode()
        assert not re.search(rf"(?m)^\s*(import|from) ({unsupported})\b", text), name
        assert name == "devices/network.py" or "import socket" not in text, name
    manifest = tomllib.loads(ZipFile(archive).read("blender_manifest.toml").decode())
    assert manifest["version"] == PROJECT["project"]["version"]
