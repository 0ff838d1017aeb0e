"""What every command does before its work and after it."""

import json
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import asdict, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import bpy
from bpy.types import ID, Object

from ..bridge import files
from ..bridge.preview import PREVIEW_FORMATS, preview
from ..bridge.rig import read_rig
from ..bridge.scene import check_character, only_character
from ..bridge.sizing import fit_to_scene
from ..core.errors import SurefootError
from ..core.report import Report
from ..options import Kind
from .references import referenced_files

_MOST_CHOICES = 6


class Session:
    """The files that `describe_files` names, opened. `armature` is the character."""

    def __init__(self, arguments: Namespace) -> None:
        self.arguments = arguments
        inputs = [file for file in (arguments.input, arguments.scene) if file]
        files.check_destination(arguments.output, inputs)
        for file, formats in ((arguments.report, [".json"]), (arguments.preview, PREVIEW_FORMATS)):
            if file:
                files.check_destination(file, inputs, formats)

        files.open_file(arguments.input)
        name = arguments.armature
        self.armature = look_up("object", name) if name else only_character()
        check_character(self.armature)
        if arguments.scene:
            files.add_scene(arguments.scene)
        character = read_rig(self.armature, dict(arguments.bone)).character
        is_guest = bool(arguments.scene)
        self._notes = fit_to_scene(self.armature, character, arguments.height, is_guest=is_guest)

    def save(self, report: Report) -> Report:
        """Write each file that was asked for. Returns the report, with notes on them."""
        arguments = self.arguments
        report = replace(report, notes=self._notes + report.notes)
        save_result(arguments.output, self.armature, report)
        if arguments.report:
            with files.staged(arguments.report) as draft:
                draft.write_text(json.dumps(asdict(report), indent=2) + "\n")
        if arguments.preview:
            self.preview(arguments.preview, report)
        return report

    def preview(self, file: Path, report: Report, **options: Any) -> None:
        preview(self.armature, file, dict(self.arguments.bone), **options)

    def files(self) -> list[str]:
        return referenced_files(self.arguments)

    def close(self, report: Report) -> list[str]:
        """Save, and return the lines to print."""
        written = [str(file) for file in (self.arguments.output, self.arguments.preview) if file]
        return [*describe(self.save(report)), f"Wrote {' and '.join(written)}"]


def save_result(file: Path, armature: Object, report: Report) -> None:
    """Save the scene, with the result's frames as its range."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = report.frame_start, report.frame_end
    scene.frame_set(report.frame_start)
    files.save_file(file, armature)


def describe(report: Report) -> list[str]:
    problems = [f"Frame {problem.frame}: {problem.message}" for problem in report.problems]
    return [*report.notes, report.summary(), *problems]


def look_up(kind: Kind, value: Any) -> Any:
    """The data-block that a name stands for. Values of other kinds stand for themselves."""
    objects = bpy.context.scene.objects
    choices = {
        "object": objects,
        "curve": objects,
        "collection": bpy.data.collections,
        "action": bpy.data.actions,
    }.get(kind)
    if choices is None:
        return value
    if value not in choices:
        listed = nearest(value, choices)
        raise SurefootError(f'There is no {kind} named "{value}". The file has {listed}.')
    return choices[value]


def nearest(name: str, blocks: Iterable[ID]) -> str:
    """The names of some data-blocks, those most like `name` first, as a list in a sentence."""

    def unlikeness(other: str) -> tuple[bool, float]:
        wanted, found = name.lower(), other.lower()
        return wanted not in found, -SequenceMatcher(None, wanted, found).ratio()

    names = [f'"{each}"' for each in sorted((block.name for block in blocks), key=unlikeness)]
    more = [f"and {len(names) - _MOST_CHOICES} more"] * (len(names) > _MOST_CHOICES)
    return ", ".join(names[:_MOST_CHOICES] + more) or "none"
