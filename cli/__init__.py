"""The `surefoot` command. Each sub-command is a module whose `run` returns the lines to print."""

import os
import shutil
import sys
import traceback
from argparse import Namespace
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import NoReturn, TextIO

from ..core.errors import SurefootError
from .arguments import parse

SYSTEM_PACKAGES = "libx11-6 libxrender1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1"


def main(words: list[str] | None = None) -> NoReturn:
    """Exit 0 on success, and 2 with one line on bad input."""
    # Our matrices are small. More threads gain nothing, and spin on cores that others could use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = parse(words)
    uses_blender = arguments.needs_blender(arguments)
    streams = (sys.stdout, sys.stderr)
    out, err = map(_divert, streams) if uses_blender else streams
    status = 0
    try:
        if uses_blender:
            _load_blender()
        for line in run(arguments):
            print(line, file=out, flush=True)
    except SurefootError as error:
        print(f"surefoot: {error}", file=err)
        status = 2
    except KeyboardInterrupt:
        status = 130
    except Exception:
        traceback.print_exc(file=err)
        status = 1
    err.flush()
    leave(status)


def run(arguments: Namespace) -> Iterable[str]:
    """Carry out a parsed command line in this process. Returns the lines to print."""
    return import_module(f".{arguments.command}", __name__).run(arguments)


def leave(status: int) -> NoReturn:
    """End the process at once, since bpy can hang in an orderly exit, but tidy up as that would."""
    if bpy := sys.modules.get("bpy"):
        scratch = Path(bpy.app.tempdir)
        # Where Blender could not make a folder of its own, this is the system's.
        if scratch.name.startswith("blender_"):
            shutil.rmtree(scratch, ignore_errors=True)
    os._exit(status)


def _divert(stream: TextIO) -> TextIO:
    """Silence a stream, which Blender's C code writes to as well, and return a private copy."""
    private = os.fdopen(os.dup(stream.fileno()), "w", buffering=1, errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return private


def _load_blender() -> None:
    try:
        import bpy  # noqa: F401
    except ImportError as error:
        if "shared object" not in str(error):
            raise
        raise SurefootError(
            f"Blender needs the system library {str(error).partition(':')[0]}. "
            f"On Debian or Ubuntu, run: sudo apt-get install {SYSTEM_PACKAGES}"
        ) from error
