"""Plain colours that show in the viewport and in a render."""

import bpy
from bpy.types import Material

_COLOURS = {
    "Skin": (0.80, 0.56, 0.40),
    "Hair": (0.06, 0.035, 0.025),
    "Shirt": (0.85, 0.22, 0.07),
    "Trousers": (0.035, 0.09, 0.17),
    "Shoe": (0.85, 0.85, 0.82),
    "Sole": (0.03, 0.03, 0.035),
    "Stone": (0.46, 0.50, 0.55),
    "Wood": (0.50, 0.27, 0.10),
    "Cushion": (0.03, 0.30, 0.28),
}


def paint(name: str) -> Material:
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*_COLOURS[name], 1.0)
    if material.node_tree is None:  # Blender 5 gives every material nodes.
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color
    shader.inputs["Roughness"].default_value = 0.65
    return material
