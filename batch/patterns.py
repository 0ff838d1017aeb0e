"""One table as many jobs: lists of files and of values, wildcards, and names for the results."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from ..core.errors import SurefootError
from ..outputs import is_kept

WRITTEN = ("output", "report", "preview", "export_sim")
VARIED = ("action", "gait", "speed", "riser", "tread", "slope")
MOST_JOBS = 100_000
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


def combinations(
    table: Mapping[str, Any], read: list[str], folder: Path
) -> Iterator[dict[str, Any]]:
    """The table once for each choice of the files under the keys in `read`, and of its values."""
    choices: dict[str, list[Any]] = {key: _files(key, table[key], folder) for key in read}
    choices |= {key: _listed(table[key]) or [[]] for key in VARIED if key in table}
    if (count := prod(map(len, choices.values()))) > MOST_JOBS:
        raise SurefootError(f"It makes {count:,} jobs, and the limit is {MOST_JOBS:,}. Split it.")
    for files in product(*choices.values()):
        chosen = dict(zip(choices, files, strict=True))
        names = {key: Path(each).stem if key in read else str(each) for key, each in chosen.items()}
        named = {key: _filled(key, table[key], names) for key in (*WRITTEN, "clip") if key in table}
        yield {**table, **chosen, **named}


def named_outright(value: Any) -> list[str]:
    """Those of a key's files that no wildcard stands for."""
    return [each for each in _listed(value) if "*" not in each]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _files(key: str, value: Any, folder: Path) -> list[str]:
    found: list[str] = []
    for pattern in _listed(value) or [value]:
        _check_name(key, pattern)
        found += _matches(pattern, folder) if "*" in pattern else [pattern]
    return list(dict.fromkeys(found))


def _matches(pattern: str, folder: Path) -> list[str]:
    """Only the star is special, since brackets are common in the names of takes."""
    wild = "*".join(map(glob.escape, pattern.split("*")))
    names = sorted(glob.glob(wild, root_dir=folder, recursive=True))
    names = [name for name in names if not is_kept(Path(name))]
    if not (files := [name for name in names if os.path.isfile(folder / name)]):
        raise SurefootError(f'No file in "{folder}" matches "{pattern}". Check the pattern.')
    return files


def _filled(key: str, pattern: Any, chosen: Mapping[str, str]) -> str:
    def stem(match: re.Match[str]) -> str:
        if match[1] not in chosen:
            known = ", ".join(f"{{{name}}}" for name in chosen)
            raise SurefootError(f"{key} holds {match[0]}, and this job has only {known}.")
        return chosen[match[1]]

    _check_name(key, pattern)
    if "*" in pattern:
        raise SurefootError(f'{key} is "{pattern}". Write {{input}} in place of the star.')
    return _PLACEHOLDER.sub(stem, pattern)


def _check_name(key: str, name: Any) -> None:
    if not (isinstance(name, str) and name.strip()):
        raise SurefootError(f"{key} is {name!r}. Give a file's name, in quotes.")
    if re.search(r"[\x00-\x1f]", name):  # As "clips\new.fbx" turns out.
        raise SurefootError(f"{key} is {name!r}. Write paths with / or in 'single quotes'.")
