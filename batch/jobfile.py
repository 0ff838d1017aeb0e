"""Read a job file. All that is wrong with the file itself is found before any job starts."""

import os
import tomllib
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..core.errors import SurefootError
from .job import BatchJob
from .patterns import WRITTEN, combinations, named_outright
from .spelling import Command, check_keys

_OWN_KEYS = {"time_limit": 3600, "thumbnail": True}
_LONGEST_LIMIT = 7 * 24 * 3600  # s
_DESTINATIONS = {"goal", "sit", "stops"}

Table = dict[str, Any]


def read_jobs(file: Path, parsers: Mapping[str, ArgumentParser]) -> list[BatchJob]:
    """Each command's jobs in turn, in the file's order. `parsers` has the commands by name."""
    commands = [Command(name, parser) for name, parser in parsers.items()]
    document, folder = _load(file), file.absolute().parent
    jobs: list[BatchJob] = []
    outright: set[str] = set()
    with _blaming(f'"{file}"'):
        check_keys(document, ["defaults", *parsers])
    with _blaming(f'"{file}", [defaults]'):
        defaults = _table(document.get("defaults", {}), *commands)
    for command in commands:
        tables = document.get(command.name, [])
        for number, table in enumerate(tables if isinstance(tables, list) else [tables], 1):
            with _blaming(f'"{file}", [[{command.name}]] number {number}'):
                options = _inherit(_table(table, command), defaults, command)
                read = [key for key in command.file_keys if key in options and key not in WRITTEN]
                chosen = combinations(options, read, folder)
                jobs += [_job(command, each, read, folder) for each in chosen]
                outright.update(name for key in read for name in named_outright(options[key]))
    with _blaming(f'"{file}"'):
        return _independent(jobs, outright)


def _load(file: Path) -> Table:
    try:
        return tomllib.loads(file.read_bytes().decode("utf-8-sig"))
    except OSError as error:
        raise SurefootError(f'Cannot read "{file}": {error.strerror}.') from error
    except UnicodeDecodeError as error:
        raise SurefootError(f'"{file}" is not UTF-8 text. Save it as UTF-8.') from error
    except (ValueError, RecursionError) as error:
        is_escape = "escaped" in str(error).lower() or "hex" in str(error)
        hint = "Write paths with / or in 'single quotes'" if is_escape else "Mend it"
        raise SurefootError(f'"{file}" is not TOML: {error}. {hint}.') from error


@contextmanager
def _blaming(where: str) -> Iterator[None]:
    try:
        yield
    except SurefootError as error:
        raise SurefootError(f"{where}: {' '.join(str(error).splitlines())}") from error
    except UnicodeEncodeError as error:
        raise SurefootError(
            f"{where}: This system's locale cannot spell {error.object!a}. Set PYTHONUTF8=1."
        ) from error


def _table(given: Any, *commands: Command) -> Table:
    if not isinstance(given, dict):
        raise SurefootError("It is not a table. Put each key = value on a line under the heading.")
    table = {key.replace("-", "_"): value for key, value in given.items()}
    if len(table) < len(given):
        raise SurefootError("A key is given twice, with - and with _. Keep one.")
    check_keys(table, {*_OWN_KEYS, *(key for command in commands for key in command.keys)})
    return table


def _inherit(table: Table, defaults: Table, command: Command) -> Table:
    """A job takes the defaults that its command knows. Its own destination replaces theirs."""
    known = {*_OWN_KEYS, *command.keys}
    if _DESTINATIONS & table.keys():
        known -= _DESTINATIONS
    options = _OWN_KEYS | {key: defaults[key] for key in defaults if key in known} | table
    for key in ("input", "output"):
        if key not in options:
            raise SurefootError(f'It has no {key}. Add a line such as {key} = "walk.blend".')
    return options


def _job(command: Command, options: Table, read: list[str], folder: Path) -> BatchJob:
    limit, thumbnail = options.pop("time_limit"), options.pop("thumbnail")
    if type(limit) not in (int, float) or not 0 < limit <= _LONGEST_LIMIT:
        raise SurefootError(
            f"time_limit is {limit!r}. Give seconds as a number, above 0 and up to a week."
        )
    if not isinstance(thumbnail, bool):
        raise SurefootError(f"thumbnail is {thumbnail!r}. Write true or false, without quotes.")
    return BatchJob(
        name=options["output"],
        folder=folder,
        words=command.spell(options),
        sources={key: options[key] for key in read},
        writes=tuple(options[key] for key in WRITTEN if key in options),
        time_limit=limit,
        thumbnail=thumbnail,
    )


def _independent(jobs: list[BatchJob], outright: set[str]) -> list[BatchJob]:
    """Jobs run in any order, so none may touch another's result. Wildcards pass over results."""
    results = {_identity(job, name) for job in jobs for name in job.writes}
    kept, written = [], set()
    for job in jobs:
        fed = [name for name in job.sources.values() if _identity(job, name) in results]
        if clashes := [name for name in fed if name in outright or _writes(job, name)]:
            raise SurefootError(
                f'"{clashes[0]}" is both read and written. Write the result to another file, '
                "and run jobs that need it in a second batch."
            )
        if fed:
            continue
        for name in job.writes:
            if _identity(job, name) in written:
                raise SurefootError(
                    f'"{name}" would be written twice. Give each job its own, as with '
                    '"{input}-{scene}.fbx".'
                )
            written.add(_identity(job, name))
        kept.append(job)
    if not kept:
        raise SurefootError("It holds no jobs. Add a [[bake]] table with an input and an output.")
    return kept


def _writes(job: BatchJob, name: str) -> bool:
    return _identity(job, name) in (_identity(job, each) for each in job.writes)


def _identity(job: BatchJob, name: str) -> str:
    """Without case, since the same job file may run on Windows or macOS."""
    return os.path.realpath(job.folder / name).casefold()
