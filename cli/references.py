"""Files that a finished job depends on, or has made, which its command line does not name."""

import json
from argparse import Namespace
from pathlib import Path
from urllib.parse import unquote

import bpy

from ..bridge.styles import find_preset


def referenced_files(arguments: Namespace) -> list[str]:
    """Linked libraries, glTF buffers, a preset's file, and the parts of an exported simulation."""
    files = [Path(bpy.path.abspath(library.filepath)) for library in bpy.data.libraries]
    for file in (arguments.input, arguments.scene, arguments.output):
        if file and file.suffix.lower() == ".gltf":
            uris = [each.get("uri") for each in json.loads(file.read_bytes()).get("buffers", [])]
            files += [file.parent / unquote(u) for u in uris if u and not u.startswith("data:")]
    if preset := getattr(arguments, "preset", None):
        files.append(find_preset(preset))
    if arguments.export_sim:
        files += [file for file in arguments.export_sim.iterdir() if file.is_file()]
    return [str(file) for file in files]
