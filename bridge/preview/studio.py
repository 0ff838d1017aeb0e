"""A scene of its own to render in. Stills are by Cycles, which needs no display."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import pi, radians
from typing import Any

import bpy
from bpy.types import Material, NodeSocket, Object, Scene
from mathutils import Matrix, Vector

from ...core.arrays import Floats
from ...core.drawing.clay import GLOW, GLOWS, SKY, SUN, SUNSHINE

_MADE = (
    "scenes",
    "worlds",
    "objects",
    "meshes",
    "curves",
    "cameras",
    "lights",
    "materials",
    "actions",
)


@contextmanager
def studio(view: Matrix) -> Iterator[Scene]:
    """Whatever is made within is removed at the end, and the artist's frame is restored."""
    scene, before = bpy.context.scene, _blocks()
    frame = scene.frame_current
    stage = _empty_studio(scene, view)
    try:
        yield stage
    finally:
        bpy.data.batch_remove(_blocks() - before)
        scene.frame_set(frame)


def aim(stage: Scene, middle: Vector, size: Floats, view: Matrix) -> None:
    """Frame a box of this size. Walls and roofs between it and the camera are cut away."""
    render, lens = stage.render, stage.camera.data
    lens.ortho_scale = max(size[0], size[1] * render.resolution_x / render.resolution_y)
    stage.camera.location = middle + view @ Vector((0, 0, size[2] / 2 + size[1] / 2))
    lens.clip_start, lens.clip_end = 1e-3 * size[1], 100 * size[1] + size[2]


def use_clay(stage: Scene) -> None:
    """Light the stage with no noise, and even indoors. Samples then only smooth the edges."""
    stage.view_layers[0].material_override = _clay(stage.camera.rotation_euler.to_matrix())
    with bpy.context.temp_override(scene=stage):  # Cycles tags the context's world.
        stage.world.cycles_visibility.diffuse, stage.world.cycles.sampling_method = False, "NONE"
    sun = next(obj.data for obj in stage.objects if obj.type == "LIGHT")
    sun.angle, sun.energy = 0.0, pi * SUNSHINE
    cycles = stage.cycles
    cycles.max_bounces, cycles.use_denoising = 0, False
    # With the same pattern in every pixel, a few samples give a clean edge, not a grainy one.
    cycles.sampling_pattern, cycles.scrambling_distance = "TABULATED_SOBOL", 0.0


def _clay(view: Matrix) -> Material:
    """Each object's viewport colour, with a glow that stands in for bounced light."""
    clay = bpy.data.materials.new("Clay")
    clay.cycles.emission_sampling = "NONE"
    nodes = _nodes_of(clay)
    nodes.clear()

    def node(kind: str, *inputs: Any, operation: str | None = None) -> Any:
        made = nodes.new(f"ShaderNode{kind}")
        if operation:
            made.operation = operation
        for socket, given in zip(made.inputs, inputs, strict=False):
            if isinstance(given, NodeSocket):
                clay.node_tree.links.new(given, socket)
            else:
                socket.default_value = given
        return made.outputs

    colour, normal = node("ObjectInfo")["Color"], node("NewGeometry")["Normal"]
    facing = node("VectorMath", normal, view @ Vector(GLOW), operation="DOT_PRODUCT")
    glow = node("Math", facing["Value"], *GLOWS[::-1], operation="MULTIPLY_ADD")[0]
    # The glow lights nothing else, which would be noisy.
    seen = node("Math", glow, node("LightPath")["Is Camera Ray"], operation="MULTIPLY")[0]
    shaders = node("BsdfDiffuse", colour)[0], node("Emission", colour, seen)[0]
    node("OutputMaterial", node("AddShader", *shaders)[0])
    return clay


def _blocks() -> set[Any]:
    return {block for kind in _MADE for block in getattr(bpy.data, kind)}


def _empty_studio(scene: Scene, view: Matrix) -> Scene:
    stage = bpy.data.scenes.new("Preview")
    render, cycles = stage.render, stage.cycles
    render.engine, render.dither_intensity, render.use_file_extension = "CYCLES", 0.0, False
    render.fps, render.fps_base = scene.render.fps, scene.render.fps_base
    stage.frame_start, stage.frame_end = scene.frame_start, scene.frame_end
    stage.frame_current = scene.frame_current
    cycles.max_bounces, cycles.use_adaptive_sampling, cycles.use_light_tree = 2, False, False
    cycles.denoising_prefilter, cycles.denoising_quality = "FAST", "FAST"
    stage.view_settings.view_transform = "Standard"
    stage.world = bpy.data.worlds.new("Sky")
    sky = next(node for node in _nodes_of(stage.world) if node.type == "BACKGROUND")
    sky.inputs["Color"].default_value, sky.inputs["Strength"].default_value = (*SKY, 1), 1
    stage.camera = bpy.data.objects.new("Side", bpy.data.cameras.new("Side"))
    stage.camera.data.type, stage.camera.rotation_euler = "ORTHO", view.to_euler()
    for obj in (stage.camera, _sun(view)):
        stage.collection.objects.link(obj)
    return stage


def _sun(view: Matrix) -> Object:
    light = bpy.data.lights.new("Sun", "SUN")
    light.energy, light.angle, light.color = 2.2, radians(12), (1.0, 0.95, 0.88)
    sun = bpy.data.objects.new("Sun", light)
    sun.rotation_euler = (view @ Vector(SUN)).to_track_quat("Z", "Y").to_euler()
    return sun


def _nodes_of(block: Material | bpy.types.World) -> Any:
    if block.node_tree is None:  # Blender 5 gives every one nodes.
        block.use_nodes = True
    return block.node_tree.nodes
