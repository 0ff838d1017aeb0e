"""File trouble as one clear line."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...core.errors import SurefootError


def format_of(file: Path, known: Collection[str]) -> str:
    suffix = file.suffix.lower()
    if suffix not in known:
        raise SurefootError(f'"{file}" is not a kind of file that fits here: {", ".join(known)}.')
    return suffix


@contextmanager
def explained(verb: str, file: Path) -> Iterator[None]:
    """Importers fail with a whole traceback as their message. Its last line is the cause."""
    try:
        yield
    except (RuntimeError, OSError) as error:
        lines = [line for line in str(error).splitlines() if line and "Location:" not in line]
        cause = getattr(error, "strerror", None) or "".join(lines[-1:]).removeprefix("Error: ")
        if verb == "read" and not getattr(error, "errno", None) and "Missing resource" not in cause:
            cause = (
                f"it is cut off, damaged, or of another format ({cause.strip(' .')}). "
                "Export or copy it again"
            )
        raise SurefootError(f'Cannot {verb} "{file}": {cause.strip(" .")}.') from error


def finished(outcome: set[str]) -> None:
    """Some operators give up without raising."""
    if "FINISHED" not in outcome:
        raise RuntimeError("Blender gave up on it")
