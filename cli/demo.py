"""`surefoot demo`: build a scene, bake it, and write a .blend file and a picture."""

from argparse import Namespace

import bpy

from .. import api
from ..bridge.files import check_destination, save_file
from ..bridge.preview import render_poses
from ..demo import add_demo
from .session import describe


def run(arguments: Namespace) -> list[str]:
    blend, picture = (arguments.output / f"surefoot-demo{suffix}" for suffix in (".blend", ".png"))
    check_destination(blend, [])
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = 30
    armature, path, chair = add_demo()
    report = api.bake(armature, path=path, sit=chair)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = report.frame_start, report.frame_end
    notes = save_file(blend, armature).notes + render_poses(picture, armature)
    return [*notes, *describe(report), f"Wrote {blend} and {picture}"]
