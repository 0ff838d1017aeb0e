"""Install a built zip into a real Blender with a fresh profile, and use it under Xvfb.

It needs `blender` and `xvfb-run`, and nothing from pip. Screenshots need Pillow in Blender.
"""

import os
import subprocess
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

SCRIPT = Path(__file__).with_name("artist.py")
SCREEN = 1440, 1000
ENABLING = """
import time
start = time.thread_time()
from bl_ext.user_default import surefoot
surefoot.register()
print(f"Enabling took {time.thread_time() - start:.3f} s of processor time, numpy included")
surefoot.unregister()
"""


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path)
    parser.add_argument("--blender", default="blender")
    parser.add_argument("--screenshots", type=Path, metavar="FOLDER", help="Take these instead")
    parser.add_argument(
        "--recording", type=Path, metavar="FILE", help="Replay this to Live instead"
    )
    arguments = parser.parse_args()
    with TemporaryDirectory() as home:
        profile = {"HOME": home, "BLENDER_USER_RESOURCES": home, "PYTHONNOUSERSITE": "1"}

        def run(*words):
            subprocess.run(words, env=os.environ | profile, check=True, timeout=900)

        def session(name, target, *opened):
            xvfb = ["xvfb-run", "-a", "-s", "-screen 0 {}x{}x24".format(*SCREEN)]
            window = ["--window-geometry", "0", "0", *map(str, SCREEN), "--enable-event-simulate"]
            run(*xvfb, arguments.blender, *window, *opened, "--python", SCRIPT, "--", name, target)

        extension = [arguments.blender, "--command", "extension"]
        run(*extension, "validate", arguments.zip)
        run(*extension, "install-file", "--repo", "user_default", "--enable", arguments.zip)
        if arguments.screenshots:
            session("screenshots", arguments.screenshots)
        elif arguments.recording:
            session("headset", arguments.recording)
        else:
            shot = Path(home, "shot.blend")
            session("first_sitting", shot)
            session("second_sitting", shot, shot)
            bare = ["--background", "--factory-startup", "--python-exit-code", "1"]
            run(arguments.blender, *bare, "--python-expr", ENABLING)
    print("Passed")


if __name__ == "__main__":
    main()
