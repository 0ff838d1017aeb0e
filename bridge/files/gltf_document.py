"""A glTF file as its JSON and its one buffer, as Blender's exporter writes them."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import numpy as np

_HEADER, _CHUNK = struct.Struct("<4sII"), struct.Struct("<I4s")
_MAGIC, _VERSION, _ALIGNMENT = b"glTF", 2, 4

Entry = dict[str, Any]


@dataclass
class Document:
    tree: dict[str, Any]
    buffer: bytearray

    @classmethod
    def read(cls, file: Path) -> Self:
        tree, end = _tree_of(content := file.read_bytes())
        if content.startswith(_MAGIC):
            return cls(tree, bytearray(content[end + _CHUNK.size :]))
        buffers = [path_of(entry, file).read_bytes() for entry in tree.get("buffers", [])]
        return cls(tree, bytearray().join(buffers))

    def write(self, file: Path) -> None:
        self.buffer += bytes(-len(self.buffer) % _ALIGNMENT)
        (entry,) = self.tree.setdefault("buffers", [{}])
        entry["byteLength"] = len(self.buffer)
        if file.suffix.lower() == ".gltf":
            path_of(entry, file).write_bytes(self.buffer)
            self.write_text(file)
            return
        text = json.dumps(self.tree, separators=(",", ":")).encode()
        text += b" " * (-len(text) % _ALIGNMENT)
        size = _HEADER.size + 2 * _CHUNK.size + len(text) + len(self.buffer)
        with file.open("wb") as stream:
            stream.write(_HEADER.pack(_MAGIC, _VERSION, size))
            stream.writelines([_CHUNK.pack(len(text), b"JSON"), text])
            stream.writelines([_CHUNK.pack(len(self.buffer), b"BIN\0"), self.buffer])

    def write_text(self, file: Path) -> None:
        file.write_text(json.dumps(self.tree, indent="\t") + "\n")

    def external(self) -> list[Entry]:
        """The buffers and images that are files of their own."""
        entries = [*self.tree.get("buffers", []), *self.tree.get("images", [])]
        return [each for each in entries if not each.get("uri", "data:").startswith("data:")]

    def drop_extras(self, prefix: str) -> None:
        """Remove the custom properties of objects and scenes whose names start so."""
        for entry in (*self.tree["nodes"], *self.tree["scenes"]):
            extras = entry.pop("extras", {})
            if kept := {name: extras[name] for name in extras if not name.startswith(prefix)}:
                entry["extras"] = kept

    def add_animation(self, name: str, other: "Document", stretch: float) -> None:
        """Add all that moves in another export of some of the same objects, as one animation.

        Its times are multiplied by `stretch`.
        """
        nodes = {lineage: index for index, lineage in self._lineages().items()}
        lineages, copies = other._lineages(), dict[int, int]()
        added: Entry = {"name": name, "channels": [], "samplers": []}
        for animation in other.tree.get("animations", []):
            for channel in (each for each in animation["channels"] if "node" in each["target"]):
                sampler = dict(animation["samplers"][channel["sampler"]])
                for end, factor in (("input", stretch), ("output", 1)):
                    if sampler[end] not in copies:
                        copies[sampler[end]] = self._copy_accessor(other, sampler[end], factor)
                    sampler[end] = copies[sampler[end]]
                target = channel["target"] | {"node": nodes[lineages[channel["target"]["node"]]]}
                added["channels"].append({"sampler": len(added["samplers"]), "target": target})
                added["samplers"].append(sampler)
        if added["channels"]:
            self.tree.setdefault("animations", []).append(added)

    def _copy_accessor(self, other: "Document", index: int, factor: float) -> int:
        accessor = other.tree["accessors"][index]
        view = other.tree["bufferViews"][accessor["bufferView"]]
        views, accessors = self.tree["bufferViews"], self.tree["accessors"]
        self.buffer += bytes(-len(self.buffer) % _ALIGNMENT)
        views.append(view | {"byteOffset": len(self.buffer)})
        start = view.get("byteOffset", 0)
        values = np.frombuffer(other.buffer[start : start + view["byteLength"]], "<f4") * factor
        self.buffer += values.astype("<f4").tobytes()
        ends = {"min": [float(values.min())], "max": [float(values.max())]} if factor != 1 else {}
        accessors.append(accessor | ends | {"bufferView": len(views) - 1})
        return len(accessors) - 1

    def _lineages(self) -> dict[int, tuple[str, ...]]:
        """Each node's name after its ancestors', since two skeletons may name their bones alike."""
        nodes = self.tree["nodes"]
        parents = {child: at for at, node in enumerate(nodes) for child in node.get("children", [])}

        def lineage(index: int) -> tuple[str, ...]:
            above = lineage(parents[index]) if index in parents else ()
            return (*above, nodes[index].get("name", ""))

        return {index: lineage(index) for index in range(len(nodes))}


def path_of(entry: Entry, file: Path) -> Path:
    return file.parent / unquote(entry["uri"])


def files_of(file: Path) -> list[Path]:
    """The buffers and images that a file reads, if it can be read itself."""
    try:
        document = Document(_tree_of(file.read_bytes())[0], bytearray())
        return [path_of(entry, file) for entry in document.external()]
    except (OSError, ValueError, AttributeError, TypeError, struct.error):
        return []


def _tree_of(content: bytes) -> tuple[dict[str, Any], int]:
    """And where it ends."""
    start, end = 0, len(content)
    if content.startswith(_MAGIC):
        start = _HEADER.size + _CHUNK.size
        end = start + _CHUNK.unpack_from(content, _HEADER.size)[0]
    return json.loads(content[start:end]), end
