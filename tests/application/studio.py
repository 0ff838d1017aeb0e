"""Install a built zip into a real Blender with a fresh profile, and run a batch in the background.

It needs `blender`, and nothing from pip.
"""

import csv
import os
import subprocess
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

SHOT = """
import bpy, os
from bl_ext.user_default.surefoot import demo
bpy.ops.wm.read_homefile(use_empty=True)
demo.add_demo()
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("shot.blend"))
bpy.ops.export_scene.fbx(filepath=os.path.abspath("walk.fbx"), add_leaf_bones=False)
"""
JOBS = """
[[bake]]
input = ["walk.fbx", "missing.blend", "shot.blend"]
output = "baked/{input}.fbx"
sit = "Chair"
"""


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path)
    parser.add_argument("--blender", default="blender")
    arguments = parser.parse_args()
    with TemporaryDirectory() as home:
        profile = {"HOME": home, "BLENDER_USER_RESOURCES": home, "PYTHONNOUSERSITE": "1"}

        def blender(*words):
            command = [arguments.blender, "--background", *words]
            return subprocess.run(command, cwd=home, env=os.environ | profile, timeout=900)

        def batch():
            done = blender("--command", "surefoot", "batch", "jobs.toml", "--workers", "2")
            with open(f"{home}/jobs-results/results.csv", encoding="utf-8-sig") as table:
                return done.returncode, [row["status"] for row in csv.DictReader(table)]

        install = ["--command", "extension", "install-file", "--repo", "user_default", "--enable"]
        blender(*install, arguments.zip.absolute()).check_returncode()
        blender("--python-exit-code", "1", "--python-expr", SHOT).check_returncode()
        Path(home, "jobs.toml").write_text(JOBS)
        assert batch() == (2, ["done", "failed", "done"])
        assert batch() == (2, ["up to date", "failed", "up to date"])
        assert sorted(os.listdir(f"{home}/baked")) == ["shot.fbx", "walk.fbx"]
    print("Passed")


if __name__ == "__main__":
    main()
