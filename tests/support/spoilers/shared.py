"""The register of spoilers, and what several of them need."""

from pathlib import Path

import bpy

SPOILERS = {}
WORKS = None


def gives(message):
    """`message` is a pattern for the refusal, or WORKS."""
    return lambda spoil: SPOILERS.update({spoil.__name__: (spoil, message)})


def named(name):
    return bpy.data.objects[name]


def link(obj):
    """Swap an object for a link to it."""
    name, library = obj.name, str(Path("library.blend").absolute())
    bpy.data.libraries.write(library, {obj})
    bpy.data.batch_remove([obj, *obj.children])
    with bpy.data.libraries.load(library, link=True) as (_, taken):
        taken.objects = [name]
    bpy.context.scene.collection.objects.link(taken.objects[0])
