"""What reading or writing a file came to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

_MOST_NAMES = 6


@dataclass
class Ledger:
    """`notes` are for the report. `files` were read or written: libraries and textures too."""

    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    def add(self, other: "Ledger") -> None:
        self.notes += other.notes
        self.files += other.files


def listed(names: Iterable[str]) -> str:
    """Names in quotes, as a list in a sentence."""
    quoted = [f'"{name}"' for name in dict.fromkeys(names)]
    more = [f"and {len(quoted) - _MOST_NAMES} more"] * (len(quoted) > _MOST_NAMES)
    return ", ".join(quoted[:_MOST_NAMES] + more)
