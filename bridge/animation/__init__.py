"""Read an artist's animation as a clip, and write a performance back as an action."""

from .result import write_result
from .source import Source, read_source

__all__ = ["Source", "read_source", "write_result"]
