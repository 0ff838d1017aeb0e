"""A table of options as a command line. The command's own parser says what each one is."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Mapping
from contextlib import redirect_stderr
from difflib import get_close_matches
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any

from ..cli.arguments import build_parser
from ..core.errors import SurefootError

COMMANDS = ("bake", "track")
_STOP_KEYS = ("goal", "sit", "arrive", "wait")


@cache
def _parser(command: str) -> ArgumentParser:
    commands: Any = next(each for each in build_parser()._actions if each.dest == "command")
    return commands.choices[command]


@cache
def _actions(command: str) -> dict[str, Action]:
    """By key, which is the long flag with underscores."""
    return {
        (each.option_strings or [each.dest])[-1].lstrip("-").replace("-", "_"): each
        for each in _parser(command)._actions
        if each.dest != "help"
    }


def keys_of(command: str) -> list[str]:
    return [*_actions(command), *["stops"] * ("goal" in _actions(command))]


def file_keys(command: str) -> list[str]:
    return [key for key, action in _actions(command).items() if action.type is Path]


def check_keys(given: Iterable[str], known: Iterable[str]) -> None:
    known = sorted(known)
    for key in given:
        if key not in known:
            near = get_close_matches(key.lower(), known, 1)
            hint = f'Did you mean "{near[0]}"?' if near else f"Use one of: {', '.join(known)}."
            raise SurefootError(f'There is no key "{key}" here. {hint}')


def spell(command: str, options: Mapping[str, Any]) -> tuple[str, ...]:
    """The words after `surefoot`, in an order that does not depend on the table's."""
    if sum(key in options for key in ("goal", "sit", "stops")) > 1:
        raise SurefootError("The order of goal, sit and stops is unclear. List them all in stops.")
    pairs = [(key, options[key]) for key in sorted(options.keys() - {"input", "stops", "arrive"})]
    pairs += _stops(options.get("stops", []))
    pairs += [("arrive", options["arrive"])] if "arrive" in options else []
    flags = [word for key, value in pairs for word in _words(key, _actions(command)[key], value)]
    words = (command, *flags, "--", options["input"])
    parse(words)
    return words


def parse(words: Iterable[str]) -> Namespace:
    command, *rest = words
    try:
        with redirect_stderr(StringIO()) as complaint:
            return _parser(command).parse_args(rest, Namespace(command=command))
    except SystemExit:
        raise SurefootError(complaint.getvalue().partition(": ")[2].strip()) from None


def _stops(stops: Any) -> Iterator[tuple[str, Any]]:
    for stop in stops if isinstance(stops, list) else [None]:
        if not (isinstance(stop, dict) and ("goal" in stop) != ("sit" in stop)):
            raise SurefootError(
                'Write stops as [{ goal = "Door", arrive = 90 }, { sit = "Sofa" }].'
            )
        check_keys(stop, _STOP_KEYS)
        yield from ((key, stop[key]) for key in _STOP_KEYS if key in stop)


def _words(key: str, action: Action, value: Any) -> list[str]:
    flag = action.option_strings[-1]
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise SurefootError(f"{key} is {value!r}. Write true or false, without quotes.")
        return [flag] * value
    values = [value]
    if key == "frames" and isinstance(value, list):
        values = ["-".join(map(str, value))]
    elif key == "bone" and isinstance(value, dict):
        values = [f"{role}={name}" for role, name in sorted(value.items())]
    elif isinstance(action.default, list) and isinstance(value, list):  # The flag may repeat.
        values = value
    for each in values:
        if type(each) not in (str, int, float) or each in ("", "--"):
            raise SurefootError(f"{key} is {each!r}. Give one {action.metavar or 'value'}.")
    return [f"{flag}={each}" for each in values]  # Joined, since a name may start with a dash.
