"""Style presets: the files that Blender's preset menu writes, read without running them."""

import ast
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

import bpy

from ..core.errors import SurefootError
from ..core.style import Style
from ..options import OPTIONS, STYLE, Options

FOLDER = "surefoot/style"
SHIPPED = Path(__file__).parents[1] / "presets" / FOLDER


def read_style(options: Options) -> Style:
    """The preset's values, under those that were given one by one."""
    given = {name: value for name in STYLE if (value := getattr(options, name)) is not None}
    return Style(**(_read_preset(options.preset) if options.preset else {}) | given)


def _read_preset(preset: str | PathLike[str]) -> dict[str, float]:
    file = find_preset(str(preset))
    try:
        values = dict(_settings(file))
    except (
        OSError,
        SyntaxError,
        OverflowError,
        ValueError,
        TypeError,
        RecursionError,
        MemoryError,
    ):
        values = {}
    if not values or not values.keys() <= set(STYLE):
        raise SurefootError(f'"{file}" is not a style preset. Save one from the Style panel.')
    for name, value in values.items():
        OPTIONS[name].check(value)
    return values


def _settings(file: Path) -> Iterator[tuple[str, float]]:
    for statement in ast.parse(file.read_bytes()).body:
        match statement:
            case ast.Assign([ast.Attribute(ast.Name("style"), name)], value):
                yield name, float(ast.literal_eval(value))


def find_preset(preset: str) -> Path:
    if preset.endswith(".py") and Path(preset).is_file():
        return Path(preset)
    folders = [SHIPPED, *map(Path, bpy.utils.preset_paths(FOLDER))]
    files = {_title(file.stem): file for folder in folders for file in folder.glob("*.py")}
    if _title(preset) not in files:
        raise SurefootError(
            f'There is no preset "{preset}". Give a preset\'s file, or one of: '
            f"{', '.join(sorted(files))}."
        )
    return files[_title(preset)]


def _title(name: str) -> str:
    return name.replace("_", " ").title()
