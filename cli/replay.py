"""`surefoot replay`: send a recording as a VR performer's tools would, to try Live without one."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from ..devices import LOOPBACK, PORT
from ..track_options import TRACK_OPTIONS

if TYPE_CHECKING:
    from ..core.recordings.recording import Recording

HELP = "send a recording to Live over the VMC protocol, in real time"
_CHARACTERS = (".blend", ".fbx", ".glb", ".gltf", ".bvh", ".usd", ".usda", ".usdc", ".usdz")


def add_arguments(parser: ArgumentParser) -> None:
    parser.set_defaults(needs_blender=needs_blender)
    add, axes = parser.add_argument, TRACK_OPTIONS["axes"]
    add("input", type=Path, metavar="FILE", help="A VR recording, or an animated character")
    add("--address", default=LOOPBACK, metavar="IP", help="(default: this computer)")
    add("--port", type=int, default=PORT, metavar="N", help=f"(default: {PORT})")
    add("--loop", action="store_true", help="Play it again and again, until Ctrl+C")
    add("--axes", choices=list(axes.choices or ()), help=axes.description)


def needs_blender(arguments: Namespace) -> bool:
    return arguments.input.suffix.lower() in _CHARACTERS


def run(arguments: Namespace) -> Iterator[str]:
    from ..core.recordings.reading import read_recording
    from ..devices.network import Sender
    from ..devices.replay import frames_of, send

    with closing(Sender(arguments.address, arguments.port)) as sender:
        if needs_blender(arguments):
            recording, start = _performed(arguments.input)
        else:
            recording, start = read_recording(arguments.input, arguments.axes), 0.0
        yield from recording.notes
        serials = next(frames_of(recording)).devices
        yield f"Sending {', '.join(serials)} to {sender}"
        send(frames_of(recording, start if arguments.loop else None), sender.send)


def _performed(file: Path) -> tuple["Recording", float]:
    from ..bridge.animation import read_source
    from ..bridge.files import open_file
    from ..bridge.rig import read_rig
    from ..bridge.scene import only_character
    from ..devices.replay import performed

    open_file(file)
    rig = read_rig(only_character())
    return performed(rig.character, read_source(rig).clip)
