"""What every command does with a finished bake."""

from pathlib import Path

import bpy
from bpy.types import Object

from ..bridge.files import save_file
from ..core.report import Report


def save_result(file: Path, armature: Object, report: Report) -> None:
    """Save the scene, with the result's frames as its range."""
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = report.frame_start, report.frame_end
    scene.frame_set(report.frame_start)
    save_file(file, armature)


def describe(report: Report) -> list[str]:
    problems = [f"Frame {problem.frame}: {problem.message}" for problem in report.problems]
    return [*report.notes, report.summary(), *problems]
