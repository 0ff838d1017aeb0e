"""Put files in place. Each appears whole or not at all, and takes nobody's work with it.

Only a file that Surefoot wrote under that name, and that has not changed since, is ever replaced.
Anything else in the way is kept under another name. Nothing here needs Blender.
"""

import filecmp
import os
import re
import secrets
import shutil
import stat
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from .core.errors import SurefootError

KEPT_AS = "It is kept as"

_SPARE = 2**17  # Bytes: no less than a block of any common file system.
_TICK = 100  # ns: the finest time that Windows stores.
_SLOT = 10**7  # ns: the most by which a seal changes a file's time.
_KEPT = re.compile(r"\.kept-\d+$")


def check_writable(folder: Path) -> None:
    """Raises `OSError`. `tempfile` would try for ever in a locked folder on Windows."""
    probe = folder / f".surefoot-{secrets.token_hex(8)}"
    probe.touch(exist_ok=False)
    probe.unlink()


@contextmanager
def drafting(file: Path) -> Iterator[Path]:
    """A path of the same name, in a new folder beside `file`. What is left there is removed."""
    folder = file.absolute().parent
    prefix = f".surefoot-{zlib.crc32(os.fsencode(file.name)):08x}-"
    _sweep(folder, prefix)  # Left by a process that was killed.
    # Not by `tempfile`, whose folders are private. On Windows a file stays so when it is moved out.
    scratch = folder / f"{prefix}{secrets.token_hex(4)}"
    scratch.mkdir()
    try:
        yield scratch / file.name
    finally:
        _sweep(folder, scratch.name)


def install(draft: Path, file: Path) -> list[str]:
    """Move a draft into place. Returns a note if something had to make way."""
    require_whole(draft)
    notes = []
    if _holds_work(file) and not filecmp.cmp(draft, file, shallow=False):
        names = (file.with_stem(f"{file.stem}.kept-{number}") for number in count(1))
        kept = file.rename(next(name for name in names if not os.path.lexists(name)))
        notes.append(
            f'"{file}" was edited since Surefoot wrote it, or came from elsewhere. '
            f'{KEPT_AS} "{kept.name}".'
        )
    replace_own(draft, file)
    return notes


def write_whole(file: Path, content: bytes) -> list[str]:
    """Returns the notes of `install`."""
    with _explained(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        with drafting(file) as draft:
            draft.write_bytes(content)
            return install(draft, file)


@contextmanager
def filling(folder: Path, notes: list[str]) -> Iterator[Path]:
    """A folder of drafts, which then move into `folder`. Adds the notes of `install` to `notes`."""
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with drafting(folder / "drafts") as drafts:
            drafts.mkdir()
            yield drafts
            for draft in sorted(drafts.iterdir()):
                notes += install(draft, folder / draft.name)


def numbered(path: Path) -> Iterator[Path]:
    """The path, and then names to fall back on: wood.png, wood-2.png, wood-3.png."""
    yield path
    yield from (path.with_stem(f"{path.stem}-{number}") for number in count(2))


def share(places: Mapping[Path, Path]) -> bool:
    """Move drafts of textures or buffers to their places, unless other files are there.

    A file with the same content serves in its stead. None is ever replaced, since it may be read
    by an output in another folder, or by the user's own work.
    """
    taken = {draft for draft, place in places.items() if os.path.lexists(place)}
    if not all(places[each].is_file() and filecmp.cmp(each, places[each], False) for each in taken):
        return False
    claimed = []
    try:
        for draft in places.keys() - taken:
            places[draft].parent.mkdir(parents=True, exist_ok=True)
            places[draft].touch(exist_ok=False)
            claimed.append(draft)
    except FileExistsError:  # Another job of a batch got there in this instant.
        for draft in claimed:
            places[draft].unlink()
        return False
    for draft in claimed:
        replace_own(draft, places[draft])
    return True


def replace_own(draft: Path, file: Path) -> None:
    """Move a draft over a file that is known to be of no more use."""
    _seal(draft, file.name)
    os.replace(draft, file)


def is_kept(file: Path) -> bool:
    """Whether this is the name of a file that made way for an output."""
    return bool(_KEPT.search(file.stem))


def is_untouched(file: Path) -> bool:
    """Whether the file is as Surefoot left it, under this name."""
    status = file.stat()
    return status.st_mtime_ns == _sealed_time(status, file.name)


def require_whole(draft: Path) -> None:
    """On a full disk, the USD, PNG and film writers stop short and report success.

    A file that was cut off like that cannot grow any further, so try to lengthen it.
    """
    size = draft.stat().st_size
    with draft.open("ab") as file:
        file.write(bytes(_SPARE))
        file.truncate(size)
    if not size:
        raise OSError("Nothing was written. Check that the disk has room")


def _holds_work(file: Path) -> bool:
    return file.is_file() and file.stat().st_size > 0 and not is_untouched(file)


def _seal(draft: Path, name: str) -> None:
    """The last digits of a file's time become a checksum, which any later save destroys.

    That works for every format, and leaves no ledger in the user's folder. On a disk that stores
    coarser times no seal holds, and every earlier output is kept.
    """
    status = draft.stat()
    with suppress(OSError):
        os.utime(draft, ns=(status.st_atime_ns, _sealed_time(status, name)))


def _sealed_time(status: os.stat_result, name: str) -> int:
    slot = status.st_mtime_ns // _SLOT
    checksum = zlib.crc32(os.fsencode(f"{name.casefold()} {status.st_size} {slot}"))
    return slot * _SLOT + _TICK * (1 + checksum % (_SLOT // _TICK - 1))


def _sweep(folder: Path, prefix: str) -> None:
    for entry in folder.glob(f"{prefix}*"):
        with suppress(OSError):
            shutil.rmtree(entry) if stat.S_ISDIR(entry.lstat().st_mode) else entry.unlink()


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SurefootError(f'Cannot write "{file}": {error.strerror or error}.') from error
