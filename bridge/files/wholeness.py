"""Files that were cut off, in the formats whose importers would read them as far as they go."""

import re
from collections.abc import Callable
from pathlib import Path

from ...core.errors import SurefootError

_TAIL = 4096  # Bytes at a file's end that are sure to hold its last line.
_STL_HEADER, _STL_TRIANGLE = 84, 50  # Bytes, in the binary form.
_OBJ_VERTICES = (b"v", b"vn", b"vt")


def check_whole(file: Path) -> list[str]:
    """Refuse a file that is surely cut off. Returns a note on one that may be."""
    suffix = file.suffix.lower()
    if suffix in _CHECKS and (sign := _CHECKS[suffix](file)):
        raise SurefootError(f'"{file}" is cut off: {sign}. Export or copy it again.')
    if suffix == ".obj" and (_last_line(file)[0] in _OBJ_VERTICES or not _ends_a_line(file)):
        return [f'"{file}" may be cut off, since it ends on no whole face. Check the ground.']
    return []


def check_faces(file: Path, faces: int) -> list[str]:
    """A note if a .ply file gave fewer faces than it promises. Blender also drops broken ones."""
    with file.open("rb") as stream:
        promise = re.search(rb"(?s)\Aply.*?element face (\d+)", stream.read(_TAIL))
    if promise and faces < int(promise[1]):
        counts = f"it promises {int(promise[1])} faces, and gave {faces}"
        return [f'"{file.name}" may be cut off: {counts}. Check the ground.']
    return []


def _bvh(file: Path) -> str | None:
    text = file.read_bytes().lower()
    if not (header := re.search(rb"frames:\s*(\d+)\s+frame time:\s*\S+", text)):
        return "it ends before its motion" if b"hierarchy" in text[:_TAIL] else None
    channels = sum(map(int, re.findall(rb"channels\s+(\d+)", text[: header.start()])))
    rows = [row for row in text[header.end() :].splitlines() if row.strip()]
    whole = len(rows) - (bool(rows) and len(rows[-1].split()) < channels)
    # Several exporters count one frame more than they write.
    is_short = whole < len(rows) or whole < int(header[1]) - 1
    return f"it promises {int(header[1])} frames, and holds {whole}" if is_short else None


def _stl(file: Path) -> str | None:
    with file.open("rb") as stream:
        head = stream.read(_TAIL)
    if head.lstrip().lower().startswith(b"solid") and b"facet" in head.lower():
        return None if b"endsolid" in _tail(file).lower() else 'it has no "endsolid"'
    if len(head) < _STL_HEADER:
        return None
    promised = int.from_bytes(head[_STL_HEADER - 4 : _STL_HEADER], "little")
    held = (file.stat().st_size - _STL_HEADER) // _STL_TRIANGLE
    return f"it promises {promised} triangles, and holds {held}" if held < promised else None


def _ply(file: Path) -> str | None:
    """Some versions of Blender notice missing rows, but none a last row that stops short."""
    with file.open("rb") as stream:
        head = stream.read(_TAIL).partition(b"end_header")[0]
    if b"format ascii" in head and re.findall(rb"element (\w+) [1-9]", head)[-1:] == [b"face"]:
        count, *corners = _last_line(file)
        if count.isdigit() and len(corners) < int(count):
            return "its last face is incomplete"
    return None


def _obj(file: Path) -> str | None:
    """It counts nothing, but faces follow their vertices, and a face spells its corners alike."""
    if _ends_a_line(file):
        return None
    key, *values = _last_line(file)
    if key in _OBJ_VERTICES:
        return "it ends among its vertices"
    spellings = {(value.count(b"/"), value.endswith(b"/")) for value in values}
    if key == b"f" and (len(values) < 3 or len(spellings) > 1):
        return "its last face is incomplete"
    return None


def _last_line(file: Path) -> list[bytes]:
    return _tail(file).rstrip().rpartition(b"\n")[2].partition(b"#")[0].split() or [b""]


def _ends_a_line(file: Path) -> bool:
    return _tail(file).endswith((b"\n", b"\r"))


def _tail(file: Path) -> bytes:
    with file.open("rb") as stream:
        stream.seek(max(0, file.stat().st_size - _TAIL))
        return stream.read()


_CHECKS: dict[str, Callable[[Path], str | None]] = {
    ".bvh": _bvh,
    ".stl": _stl,
    ".ply": _ply,
    ".obj": _obj,
}
