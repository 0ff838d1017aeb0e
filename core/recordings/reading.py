"""Read a recording of any known format."""

from functools import partial
from pathlib import Path

from ..errors import SurefootError
from .aframe import read_aframe
from .bsor import read_bsor
from .recording import MalformedError, Recording
from .table import read_table


def read_recording(file: Path, axes: str | None = None) -> Recording:
    """`axes` names one of `AXES` for a CSV file; the other formats fix their own."""
    table = partial(read_table, axes=axes)
    readers = {
        ".json": read_aframe,
        ".bsor": read_bsor,
        ".csv": table,
        ".tsv": table,
        ".txt": table,
    }
    reader = readers.get(file.suffix.lower())
    if reader is None:
        raise SurefootError(f'"{file}" is no known recording. Give one of: {", ".join(readers)}.')
    try:
        return reader(file.read_bytes())  # type: ignore[operator]
    except OSError as error:
        raise SurefootError(f'Cannot read "{file}": {error.strerror}. Check the path.') from error
    except MalformedError as error:
        raise SurefootError(f'"{file}" {error}') from error
