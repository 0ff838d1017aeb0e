"""Measure the skin that Blender plays against the house's own boxes. None of Surefoot is used."""

import bpy
import numpy as np

SPACING = 0.02  # m between points on the skin: half of a chair's leg.


def meshes_of(armature):
    return [
        o for o in bpy.context.scene.objects if o.type == "MESH" and o.find_armature() == armature
    ]


def vertices_of(meshes):
    depsgraph, found = bpy.context.evaluated_depsgraph_get(), []
    for shown in (obj.evaluated_get(depsgraph) for obj in meshes):
        points, matrix = np.empty((len(shown.data.vertices), 3), "f"), np.array(shown.matrix_world)
        shown.data.vertices.foreach_get("co", points.ravel())
        found.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.vstack(found)


def depths(house, armature, frames):
    """The deepest that the skin gets into each object: metres, the frame, and its height."""
    meshes, firsts, triangles = meshes_of(armature), 0, []
    for mesh in (obj.data for obj in meshes):
        triangles += [np.add(face.vertices, firsts) for face in mesh.loop_triangles]
        firsts += len(mesh.vertices)
    triangles, random = np.array(triangles), np.random.default_rng(0)
    a, b, c = vertices_of(meshes)[triangles].swapaxes(0, 1)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
    faces = random.choice(triangles, int(areas.sum() / SPACING**2), p=areas / areas.sum())
    shares, worst = random.dirichlet([1, 1, 1], len(faces)), {}
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        points = vertices_of(meshes)
        points = np.vstack([points, np.einsum("pc,pcx->px", shares, points[faces])])
        corners = (
            np.array(np.meshgrid(*zip(points.min(0), points.max(0), strict=True))).reshape(3, -1).T
        )
        for obj, boxes in house.boxes.items():
            back = np.array(obj.matrix_world.inverted())
            bounds = corners @ back[:3, :3].T + back[:3, 3]
            for low, high in boxes:
                if (bounds.max(0) > low).all() and (bounds.min(0) < high).all():
                    seen = (back[:3, :3] @ points.T).T + back[:3, 3]
                    inside = np.minimum(seen - low, high - seen).min(1)
                    found = float(inside.max()), frame, float(points[inside.argmax(), 2])
                    worst[obj] = max(worst.get(obj, (0.0, 0, 0.0)), found)
    return worst


def is_shut_in(house, height):
    """Whether a room on the errand is behind doors that nobody of this height can get through."""
    reached = {0}
    for _ in house.doors:
        for door in house.doors:
            if (
                door.width > 0.15 * height
                and door.height > 0.65 * height
                and reached & set(door.rooms)
            ):
                reached |= set(door.rooms)
    return not reached >= set(house.visited)
