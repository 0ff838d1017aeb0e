"""The columns of a CSV file as numbers, however a program or a spreadsheet saved them."""

import csv
import io
import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .recording import MalformedError
from .titles import Title, understand

_EMPTY = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_MOST_PREAMBLE = 50  # Lines above the names of the columns.
_TIME_OF_DAY = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{others} '\u2019\xa0\u202f]\d{{3}})+(\{mark}\d*)?")
    for mark, others in (".,", ",.")
}


class Column(NamedTuple):
    name: str
    title: Title
    values: Floats


def read_columns(content: bytes) -> tuple[dict[str, Column], list[str]]:
    """The columns that are understood, by their titles' keys, and the names of the others."""
    text = content.decode(json.detect_encoding(content), errors="replace")
    try:
        names, rows = _rows(text)
    except csv.Error as error:
        raise MalformedError(f"is no table of text ({error}). Save it as CSV.") from error
    chosen = _chosen(names)
    # A quaternion's parts are under 1, so a comma in one cannot be grouping thousands.
    turns = [index for index, title in chosen.items() if "_q" in title.key]
    mark = "," if any("," in row[index] for _, row in rows for index in turns) else "."
    columns = {}
    for index, title in chosen.items():
        cells = [(row[index], line) for line, row in rows]
        if title.key == "time" and any(":" in cell for cell, _ in cells):
            title = title._replace(unit=1.0)
        values = [_number(cell, mark, names[index], line) for cell, line in cells]
        columns[title.key] = Column(names[index], title, np.array(values, float))
    return columns, [name for index, name in enumerate(names) if index not in chosen]


def _rows(text: str) -> tuple[list[str], list[tuple[int, list[str]]]]:
    """The columns' names, and each row of values with the number of its line."""
    lines = io.StringIO(text, newline=None).readlines()
    start, delimiter = _header(lines)
    reader = csv.reader(islice(lines, start, None), delimiter=delimiter, skipinitialspace=True)
    names, rows = [name.strip() for name in next(reader)], []
    for row in reader:
        line, row = start + reader.line_num, [cell.strip() for cell in row]
        if not any(row) or row[0].startswith("#") or row[0].lstrip("\ufeff") == names[0] != "":
            continue
        if any(row[len(names) :]):
            raise MalformedError(
                f"has more values than column names on line {line}. If its numbers have decimal "
                "commas, save it with semicolons between them."
            )
        rows.append((line, row + [""] * (len(names) - len(row))))
        # A logger that is stopped leaves its last line unfinished, and perhaps its last number.
        if line == len(lines) and len(row) < len(names):
            rows[-1][1][max(len(row) - 1, 1) :] = [""] * (len(names) - max(len(row) - 1, 1))
    return names, rows


def _header(lines: list[str]) -> tuple[int, str]:
    """The line that names the columns, and what parts them."""
    for number, line in enumerate(lines[:_MOST_PREAMBLE]):
        for delimiter in ",;\t| ":
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            if {"head_x", "head_y"} <= {title.key for title in map(understand, names) if title}:
                return number, delimiter
    opening = next((line.strip() for line in lines if line.strip()), "")
    shown = f': it opens with "{opening[:60]}"' if opening.isprintable() and opening else ""
    raise MalformedError(
        f"has no row of column names that holds the headset's{shown}. Give each moment one row, "
        "under the names time, head_x, head_y, head_z, head_qx, ..."
    )


def _chosen(names: list[str]) -> dict[int, Title]:
    best: dict[str, tuple[int, Title]] = {}
    titles = [(index, title) for index, title in enumerate(map(understand, names)) if title]
    for index, title in sorted(titles, key=lambda pair: pair[1].rank):
        first, rival = best.setdefault(title.key, (index, title))
        if first != index and rival.rank == title.rank:
            raise MalformedError(
                f'has two columns that mean {title.key}: "{names[first]}" and "{names[index]}". '
                "Remove one."
            )
    return dict(best.values())


def _number(cell: str, mark: str, name: str, line: int) -> float:
    """`mark` is the table's decimal mark."""
    if mark == ".":
        with suppress(ValueError):  # Nearly every cell is plain, and there may be millions.
            return float(cell)
    text = cell.lstrip("'").replace("\N{MINUS SIGN}", "-")
    if text.lower() in _EMPTY:
        return np.nan
    if _GROUPED[mark].fullmatch(text):
        text = re.sub(rf"[^-\d{mark}]", "", text)
    try:
        return _clock_time(text) if ":" in text else float(text.replace(",", "."))
    except ValueError:
        raise MalformedError(
            f'has "{cell[:30]}" for "{name}" on line {line}. Make it a plain number, or empty.'
        ) from None


def _clock_time(text: str) -> float:
    """Seconds, from 12:30:01.5 or an ISO date and time."""
    if match := _TIME_OF_DAY.fullmatch(text):
        return 3600 * int(match[1] or 0) + 60 * int(match[2]) + float(match[3].replace(",", "."))
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
