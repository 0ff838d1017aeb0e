"""`blender --background --command surefoot ...`: the command, inside a studio's own Blender."""

from typing import Any, NoReturn

import bpy

CLASSES = ()
_commands: list[Any] = []


def _execute(words: list[str]) -> NoReturn:
    from . import main

    main(words)


def register() -> None:
    _commands.append(bpy.utils.register_cli_command("surefoot", _execute))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_commands.pop())
