"""`surefoot demo`: build a scene, bake it, and write a .blend file and a picture."""

from argparse import Namespace

import bpy

from .. import api, crowds
from ..bridge.files import check_destination, save_file
from ..bridge.preview import overview, preview, render_poses
from ..demo import add_demo, add_station
from .session import describe


def run(arguments: Namespace) -> list[str]:
    suffixes = (".blend", ".png", ".mp4")[: 2 + arguments.film]
    blend, picture, *films = (arguments.output / f"surefoot-demo{suffix}" for suffix in suffixes)
    check_destination(blend, [])
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.fps = 30
    if arguments.crowd:
        people, doors, benches = add_station()
        reports = crowds.populate(people, doors, doors, benches, rails=True)
        cast, report = list(reports), crowds.summed(reports)
    else:
        armature, path, chair = add_demo()
        cast, report = [armature], api.bake(armature, path=path, sit=chair)
    scene.frame_start, scene.frame_end = report.frame_start, report.frame_end
    notes = save_file(blend, cast[0]).notes
    if arguments.crowd:
        notes += overview(cast, picture, clay=False)
    else:
        notes += render_poses(picture, cast[0])
    for film in films:
        notes += overview(cast, film) if arguments.crowd else preview(cast[0], film)
    written = " and ".join(map(str, (blend, picture, *films)))
    return [*notes, *describe(report), f"Wrote {written}"]
