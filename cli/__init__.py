"""The `surefoot` command. Each sub-command is a module whose `run` returns the lines to print."""

import os
import sys
import traceback
from importlib import import_module
from typing import NoReturn, TextIO

from ..core.errors import SurefootError
from .arguments import parse

SYSTEM_PACKAGES = "libx11-6 libxrender1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1"


def main() -> NoReturn:
    """Exit 0 on success, and 2 with one line on bad input."""
    arguments = parse()
    out, err = _divert(sys.stdout), _divert(sys.stderr)
    status = 0
    try:
        _load_blender()
        for line in import_module(f".{arguments.command}", __name__).run(arguments):
            print(line, file=out)
    except SurefootError as error:
        print(f"surefoot: {error}", file=err)
        status = 2
    except KeyboardInterrupt:
        status = 130
    except Exception:
        traceback.print_exc(file=err)
        status = 1
    os._exit(status)  # bpy can hang in an orderly exit.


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
