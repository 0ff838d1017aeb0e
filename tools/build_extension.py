"""Build the extension's zips, each with the wheels that Blender lacks on its platform."""

import json
import shutil
import subprocess
import sys
import tomllib
from argparse import ArgumentParser
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
IN_BLENDER = {"bpy", "numpy"}
# The oldest numpy that Blender ships with each Python. The wheels must work with it. Each Python
# has its own zip, since Blender 4.2.0 would install the newest wheel, whichever Python that is for.
NUMPY = {"3.11": "1.24.3", "3.13": "2.2.4"}
# Blender's name for a platform: its `sys_platform`, its `platform_machine`, and pip's tags.
PLATFORMS = {
    "linux-x64": ("linux", "x86_64", [f"manylinux{v}_x86_64" for v in ("_2_28", "_2_27", "2014")]),
    "windows-x64": ("win32", "AMD64", ["win_amd64"]),
    "macos-arm64": ("darwin", "arm64", ["macosx_12_0_arm64"]),
    "macos-x64": ("darwin", "x86_64", ["macosx_11_0_x86_64"]),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, action="append", help="default: all")
    parser.add_argument("--python", choices=NUMPY, action="append", help="default: all")
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "dist", metavar="FOLDER")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for platform, python in product(arguments.platform or PLATFORMS, arguments.python or NUMPY):
        with TemporaryDirectory() as scratch:
            stage(Path(scratch))
            download_wheels(platform, python, Path(scratch, "wheels"))
            archive = build(Path(scratch), platform, python, arguments.output)
        print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB, valid")


def stage(folder: Path) -> None:
    """Copy what the manifest lets into the extension."""
    archive = folder / "source.zip"
    _extension_tool("build", "--source-dir", ROOT, "--output-filepath", archive)
    shutil.unpack_archive(archive, folder)
    archive.unlink()


def requirements(platform: str, python: str) -> list[str]:
    """The package's own dependencies there, less what Blender has."""
    system, machine, _ = PLATFORMS[platform]
    there = {"sys_platform": system, "platform_machine": machine, "python_version": python}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    return [
        f"{each.name}{each.specifier}"
        for each in map(Requirement, project["dependencies"])
        if each.name not in IN_BLENDER and (each.marker is None or each.marker.evaluate(there))
    ]


def download_wheels(platform: str, python: str, folder: Path) -> None:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
    pip += [f"--dest={folder}", *(f"--platform={tag}" for tag in PLATFORMS[platform][2])]
    wanted = [*requirements(platform, python), f"numpy=={NUMPY[python]}"]
    subprocess.run([*pip, f"--python-version={python}", *wanted], check=True)
    for wheel in folder.glob("numpy-*"):
        wheel.unlink()


def build(folder: Path, platform: str, python: str, output: Path) -> Path:
    """Zip a staged folder with the wheels that are in it, and have Blender validate the zip."""
    manifest = folder / "blender_manifest.toml"
    text = manifest.read_text()
    wheels = [f"./wheels/{wheel.name}" for wheel in sorted(folder.glob("wheels/*.whl"))]
    manifest.write_text(f'platforms = ["{platform}"]\nwheels = {json.dumps(wheels)}\n{text}')
    archive = output / f"surefoot-{tomllib.loads(text)['version']}-python{python}-{platform}.zip"
    _extension_tool("build", "--source-dir", folder, "--output-filepath", archive)
    _extension_tool("validate", archive)
    return archive


def _extension_tool(*arguments: str | Path) -> None:
    """The script behind `blender --command extension`, which the bpy wheel also holds."""
    bpy = find_spec("bpy")
    if bpy is None or bpy.origin is None:
        sys.exit("The build needs bpy. Run it with: uv run python tools/build_extension.py")
    tool = next(Path(bpy.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    done = subprocess.run([sys.executable, tool, *arguments], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


if __name__ == "__main__":
    main()
