"""The end of a batch: a CSV file for programs and spreadsheets, and a page for people."""

import csv
from collections import Counter
from collections.abc import Sequence
from html import escape
from io import StringIO
from pathlib import Path
from typing import Any

from ..outputs import write_whole
from .job import Outcome
from .records import thumbnail_file

TABLE, PAGE = "results.csv", "index.html"
_SOURCES = ("input", "scene", "recording")
_FIGURES = {
    "steps": "Steps",
    "frame_start": "First frame",
    "frame_end": "Last frame",
    "sink_mm": "Sink, mm",
    "slide_mm": "Slide, mm",
    "seconds": "Seconds",
}
_LOOP = {"cycle_m": "distance", "rise_m": "rise", "speed_m_s": "speed"}
COLUMNS = (
    "output",
    "status",
    "command",
    *_SOURCES,
    *_FIGURES,
    "problems",
    "notes",
    "error",
    *_LOOP,
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_STYLE = """
:root { color-scheme: light dark; font: 15px/1.4 system-ui, sans-serif }
body { max-width: 90em; margin: 2em auto; padding: 0 1em }
table { width: 100%; border-collapse: collapse }
th, td { padding: .5em .8em; text-align: left; border-bottom: 1px solid #8885 }
thead th { position: sticky; top: 0; background: Canvas; vertical-align: bottom }
img { display: block; max-height: 180px } small { display: block; opacity: .7 }
.job { width: 100%; overflow-wrap: anywhere }
.job p { margin: .4em 0 0; max-height: 7em; overflow-y: auto }
.figure { text-align: right; font-variant-numeric: tabular-nums }
.failed { background: #e0303028 } .doubtful { background: #e0a00028 }
"""


def tally(outcomes: Sequence[Outcome]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    return ", ".join(f"{count} {status}" for status, count in sorted(counts.items()))


def write_tables(outcomes: Sequence[Outcome], results: Path, title: str) -> list[str]:
    """Returns notes on any files that had to make way."""
    # Excel takes a file without the byte order mark for the local code page.
    table = _table(outcomes).encode("utf-8-sig", "backslashreplace")
    page = _page(outcomes, title).encode("utf-8", "backslashreplace")
    return write_whole(results / TABLE, table) + write_whole(results / PAGE, page)


def _row(outcome: Outcome) -> dict[str, Any]:
    job, report = outcome.job, outcome.report
    row: dict[str, Any] = dict.fromkeys(COLUMNS, "")
    row |= {"output": job.name, "status": outcome.status, "command": job.words[0]}
    row |= {key: job.sources.get(key, "") for key in _SOURCES}
    row |= {"seconds": round(outcome.seconds, 1), "error": outcome.error}
    if report:
        row |= {key: report[key] for key in ("steps", "frame_start", "frame_end")}
        row |= {f"{key}_mm": round(1000 * report[key], 1) for key in ("sink", "slide")}
        if loop := report.get("loop"):
            row |= {column: round(loop[key], 4) for column, key in _LOOP.items()}
        problems = (f"Frame {each['frame']}: {each['message']}" for each in report["problems"])
        row |= {"problems": "\n".join(problems), "notes": "\n".join(report["notes"])}
    return row


def _table(outcomes: Sequence[Outcome]) -> str:
    writer = csv.writer(text := StringIO())
    writer.writerow(COLUMNS)
    writer.writerows(map(_inert, _row(outcome).values()) for outcome in outcomes)
    return text.getvalue()


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe marks it as text."""
    is_marked = isinstance(cell, str) and cell.lstrip("'").startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_marked else cell


def _page(outcomes: Sequence[Outcome], title: str) -> str:
    headings = "".join(f'<th class="figure">{label}</th>' for label in _FIGURES.values())
    rows = "\n".join(map(_page_row, sorted(outcomes, key=lambda each: each.status != "failed")))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{escape(title)}</title>
<style>{_STYLE}</style></head>
<body><h1>{escape(title)}</h1><p>{tally(outcomes)}</p>
<table><thead><tr><th>Poses</th><th>BatchJob</th>{headings}</tr></thead><tbody>
{rows}
</tbody></table></body></html>
"""


def _page_row(outcome: Outcome) -> str:
    row = {key: escape(str(value)) for key, value in _row(outcome).items()}
    picture = row["status"].capitalize()
    if outcome.report and outcome.job.thumbnail:
        source = thumbnail_file(outcome.job, Path()).as_posix()
        picture = f'<img src="{source}" alt="Poses of {row["output"]}" loading="lazy">'
    sources = "".join(f"<small>{row[key]}</small>" for key in _SOURCES if row[key])
    figures = "".join(f'<td class="figure">{row[key]}</td>' for key in _FIGURES)
    remarks = [line for key in ("error", "problems", "notes") for line in row[key].splitlines()]
    kind = "failed" if row["error"] else "doubtful" if row["problems"] else "clean"
    return (
        f'<tr class="{kind}"><td>{picture}</td><td class="job"><strong>{row["output"]}</strong>'
        f"{sources}<p>{'<br>'.join(remarks)}</p></td>{figures}</tr>"
    )
