"""Read exports with none of Blender's code or ours: by ufbx, and by Khronos's glTF validator."""

import ctypes
import gc
import json
import os
import shutil
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_VALIDATOR = Path(__file__).parents[1] / "node_modules" / "gltf-validator"
_VALIDATE = """
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[2]));
require(process.argv[1]).validateBytes(bytes).then(report => console.log(JSON.stringify(report)));
"""
HAS_VALIDATOR = bool(os.environ.get("CI") or (shutil.which("node") and _VALIDATOR.is_dir()))


@dataclass
class Export:
    """In the file's own axes and `unit` (in metres). All but `takes` are of the first take.

    `worlds` has each node's matrices (frames, 4, 4), and `rests` its own matrix with no take.
    `skin` is every mesh's vertices (frames, n, 3), and `events` the frames of each by its name.
    """

    unit: float
    takes: list
    parents: dict
    bones: list
    meshes: list
    rests: dict
    worlds: dict
    skin: np.ndarray
    events: dict

    def track(self, name):
        """A node's places in Blender's axes, in metres."""
        return z_up(np.array(self.worlds[name])[:, :3, 3] * self.unit)

    def scales(self):
        return np.linalg.norm(np.array(list(self.worlds.values()))[..., :3, :3], axis=-2)

    @property
    def tops(self):
        return [bone for bone in self.bones if self.parents[bone] not in self.bones]


def z_up(points):
    return np.asarray(points)[..., [0, 2, 1]] * [1, -1, 1]


def read_export(file, fps=30):
    if Path(file).suffix == ".glb":
        return _read_glb(Path(file), fps)
    # In a process of its own: the binding cannot free a scene safely.
    done = subprocess.run([sys.executable, __file__, file, str(fps)], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return Export(**json.loads(done.stdout))


def gltf_errors(file):
    done = subprocess.run(["node", "-e", _VALIDATE, _VALIDATOR, file], capture_output=True)
    messages = json.loads(done.stdout)["issues"]["messages"]
    return [each for each in messages if each["severity"] == 0]


def _print_fbx(file, fps):
    import ufbx

    def matrix(columns):
        return [*np.transpose([list(column) for column in columns]).tolist(), [0, 0, 0, 1]]

    def held(scene):
        """The binding hands out its elements without counting the references, so none may die."""
        for element in scene.elements:
            ctypes.c_ssize_t.from_address(id(element)).value += 10**6
        return scene

    gc.disable()
    scene = held(ufbx.load_file(file))
    take, nodes = scene.anim_stacks[0], [node for node in scene.nodes if not node.is_root]
    times = take.time_begin + np.arange(round((take.time_end - take.time_begin) * fps) + 1) / fps
    played = [held(ufbx.evaluate_scene(scene, take.anim, t, evaluate_skinning=True)) for t in times]
    events = {}
    for prop in take.layers[0].anim_props:
        if prop.prop_name.startswith("Footstep"):
            values = [ufbx.evaluate_anim_value_real(prop.anim_value, time) for time in times]
            events[prop.prop_name] = (np.flatnonzero(np.diff(values) > 0.5) + 1).tolist()
    found = Export(
        unit=scene.settings.unit_meters,
        takes=[each.name for each in scene.anim_stacks],
        parents={node.name: node.parent.name or None for node in nodes},
        bones=[node.name for node in nodes if node.bone],
        meshes=[node.name for node in nodes if node.mesh],
        rests={node.name: matrix(node.node_to_parent) for node in nodes},
        worlds={n.name: [matrix(s.nodes[n.typed_id].node_to_world) for s in played] for n in nodes},
        skin=[[list(v) for m in s.meshes for v in m.skinned_position.values] for s in played],
        events=events,
    )
    print(json.dumps(vars(found)), flush=True)
    os._exit(0)


def _read_glb(file, fps):
    from scipy.spatial.transform import Rotation

    content = file.read_bytes()
    (size,) = struct.unpack_from("<I", content, 12)
    tree, buffer = json.loads(content[20 : 20 + size]), content[28 + size :]
    nodes, take = tree["nodes"], tree["animations"][0]

    def values(index):
        accessor = tree["accessors"][index]
        width = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}[accessor["type"]]
        kind = {5121: "u1", 5123: "<u2", 5126: "<f4"}[accessor["componentType"]]
        start = tree["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        return np.frombuffer(buffer, kind, accessor["count"] * width, start).reshape(-1, width)

    def matrices(parts, count):
        own = np.tile(np.eye(4), (count, 1, 1))
        turns = Rotation.from_quat(np.array(parts.get("rotation", [0, 0, 0, 1]), float))
        own[:, :3, :3] = turns.as_matrix() * np.array(parts.get("scale", [1, 1, 1]))[..., None, :]
        own[:, :3, 3] = parts.get("translation", 0)
        return own

    keys = [values(sampler["input"])[:, 0] for sampler in take["samplers"]]
    first, last = min(map(min, keys)), max(map(max, keys))
    times, keyed = first + np.arange(round((last - first) * fps) + 1) / fps, list(map(dict, nodes))
    for channel in (each for each in take["channels"] if each["target"]["path"] != "weights"):
        at, target = channel["sampler"], channel["target"]
        nearest = np.abs(keys[at] - times[:, None]).argmin(1)
        keyed[target["node"]][target["path"]] = values(take["samplers"][at]["output"])[nearest]
    above = {child: at for at, node in enumerate(nodes) for child in node.get("children", [])}

    def world(at):
        own = matrices(keyed[at], len(times))
        return world(above[at]) @ own if at in above else own

    skin = [np.empty((len(times), 0, 3))]
    for node in (each for each in nodes if "skin" in each):
        joints = tree["skins"][node["skin"]]
        binds = values(joints["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
        moves = np.stack(list(map(world, joints["joints"])), 1) @ binds
        for part in (each["attributes"] for each in tree["meshes"][node["mesh"]]["primitives"]):
            points = np.pad(values(part["POSITION"]), ((0, 0), (0, 1)), constant_values=1)
            sets = [(part[f"JOINTS{k[7:]}"], part[k]) for k in part if k.startswith("WEIGHTS")]
            moved = (
                np.einsum("fvkab,vb,vk->fva", moves[:, values(bones)], points, values(weights))
                for bones, weights in sets
            )
            skin.append(sum(moved)[..., :3])
    names, events = [node["name"] for node in nodes], {}
    for event in take.get("extras", {}).get("events", []):
        events.setdefault(event["name"], []).append(round(event["time"] * fps))
    return Export(
        unit=1.0,
        takes=[each["name"] for each in tree["animations"]],
        parents={name: names[above[at]] if at in above else None for at, name in enumerate(names)},
        bones=[names[at] for at in tree["skins"][0]["joints"]],
        meshes=[node["name"] for node in nodes if "mesh" in node],
        rests={node["name"]: matrices(node, 1)[0] for node in nodes},
        worlds={name: world(at) for at, name in enumerate(names)},
        skin=np.concatenate(skin, 1),
        events=events,
    )


if __name__ == "__main__":
    _print_fbx(sys.argv[1], float(sys.argv[2]))
