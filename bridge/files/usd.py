"""USD files, where Blender's own importer and exporter need help."""

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

import bpy

from ...core.errors import SurefootError
from ...outputs import numbered, share
from ..scene import metres_per_unit
from ..sizing import scale_objects
from .contents import Contents, select, tags_aside
from .failures import finished
from .ledger import Ledger, listed

if hasattr(bpy.utils, "expose_bundled_modules"):  # From 4.4. Only the bpy module needs it.
    bpy.utils.expose_bundled_modules()
# Debian's Blender has no USD, and the bpy 4.2 module has none for Python.
_HAS_USD = bpy.app.build_options.usd and find_spec("pxr")
USD_FORMATS = (".usd", ".usda", ".usdc", ".usdz") if _HAS_USD else ()
_TEXTURES = "textures"  # The exporter's folder.


def import_usd(file: Path) -> Ledger:
    """Blender's importer leaves the frame rate behind, and heeds units only now and then."""
    from pxr import Sdf, UsdGeom, UsdUtils

    before, importer = set(bpy.data.objects), bpy.ops.wm.usd_import
    converts = "apply_unit_conversion_scale"
    options = {converts: False} if converts in importer.get_rna_type().properties else {}
    finished(importer(filepath=str(file), **options))
    layers, assets, unresolved = UsdUtils.ComputeAllDependencies(str(file))
    if lost := [Path(name).name for name in unresolved if name.lower().endswith(USD_FORMATS)]:
        raise SurefootError(
            f'"{file.name}" needs {listed(lost)}, which is missing or damaged. Restore it.'
        )
    root = Sdf.Layer.OpenAsAnonymous(str(file), metadataOnly=True)
    stated = root.pseudoRoot.HasInfo(UsdGeom.Tokens.metersPerUnit)
    unit = root.pseudoRoot.GetInfo(UsdGeom.Tokens.metersPerUnit) if stated else 0.01  # USD's own.
    scale_objects(set(bpy.data.objects) - before, unit / metres_per_unit(), file.stem)
    render = bpy.context.scene.render
    render.fps = max(1, round(root.timeCodesPerSecond))
    render.fps_base = render.fps / root.timeCodesPerSecond
    return Ledger(files=[Path(name) for name in (*(each.realPath for each in layers), *assets)])


def export_usd(draft: Path, contents: Contents) -> None:
    for obj in contents.objects:
        obj.hide_render = False  # Or the exporter would drop ground that only the viewport shows.
    select(contents.objects)
    exporter = bpy.ops.wm.usd_export
    with tags_aside(contents.objects):
        finished(exporter(filepath=str(draft), export_animation=True, selected_objects_only=True))


def install_textures(draft: Path, file: Path, _inputs: Collection[Path]) -> list[Path]:
    """Into the first folder where none is in another file's way. Tiles have to stay together."""
    from pxr import Sdf, UsdUtils

    source = draft.with_name(_TEXTURES)
    parts = [part for part in source.rglob("*") if part.is_file()]
    for folder in numbered(file.with_name(_TEXTURES)):
        places = {part: folder / part.relative_to(source) for part in parts}
        if not folder.is_file() and share(places):
            break
    if parts and folder.name != _TEXTURES:
        layer = Sdf.Layer.FindOrOpen(str(draft))
        UsdUtils.ModifyAssetPaths(
            layer, lambda path: path.replace(f"{_TEXTURES}/", f"{folder.name}/", 1)
        )
        layer.Save()
    return list(places.values())
