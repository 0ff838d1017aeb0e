"""A table of options as a command line. The command's own parser says what each one is."""

from argparse import Action, ArgumentParser
from collections.abc import Iterable, Iterator, Mapping
from contextlib import redirect_stderr
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Any

from ..core.errors import SurefootError
from ..options import HOLD_OPTIONS, OF_CHARACTER, OPTIONS, STOP_OPTIONS

_STOP_KEYS = ("goal", "sit", *STOP_OPTIONS)
_HOLD_KEYS = ("hold", *HOLD_OPTIONS)


class Command:
    """What a kind of table may hold. A key is a long flag, with underscores."""

    def __init__(self, name: str, parser: ArgumentParser) -> None:
        self.name, self._parser = name, parser
        self._actions = {
            (each.option_strings or [each.dest])[-1].lstrip("-").replace("-", "_"): each
            for each in parser._actions
            if each.dest != "help"
        }
        self.keys = [*self._actions, *["stops", "holds", "crowd"] * ("goal" in self._actions)]
        self.file_keys = [key for key, action in self._actions.items() if action.type is Path]

    def spell(self, options: Mapping[str, Any]) -> tuple[str, ...]:
        """The words after `surefoot`, in an order that does not depend on the table's."""
        flags = self._flags({key: value for key, value in options.items() if key != "crowd"})
        for member in _members(options):
            own = {key: value for key, value in member.items() if key != "armature"}
            flags += self._flags({"armature": member["armature"]}) + self._flags(own)
        words = [*flags, "--", options["input"]]
        try:
            with redirect_stderr(StringIO()) as complaint:
                self._parser.parse_args(words)
        except SystemExit:
            raise SurefootError(complaint.getvalue().partition(": ")[2].strip()) from None
        return (self.name, *words)

    def _flags(self, options: Mapping[str, Any]) -> list[str]:
        if sum(key in options for key in ("goal", "sit", "stops")) > 1:
            raise SurefootError(
                "The order of goal, sit and stops is unclear. List them all in stops."
            )
        # These belong to the last stop, so they follow it. A stop's other keys serve them all.
        last = [key for key in ("arrive", *STOP_OPTIONS.keys() - OPTIONS.keys()) if key in options]
        first = sorted(
            options.keys() - {"input", "stops", "goal", "sit", "holds", *_HOLD_KEYS, *last}
        )
        pairs = [(key, options[key]) for key in (*first, "goal", "sit") if key in options]
        pairs += [*_stops(options.get("stops", [])), *((key, options[key]) for key in sorted(last))]
        pairs += _holds(options)
        return [word for key, value in pairs for word in _words(key, self._actions[key], value)]


def check_keys(given: Iterable[str], known: Iterable[str]) -> None:
    known = sorted(known)
    for key in given:
        if key not in known:
            near = get_close_matches(key.lower(), known, 1)
            hint = f'Did you mean "{near[0]}"?' if near else f"Use one of: {', '.join(known)}."
            raise SurefootError(f'There is no key "{key}" here. {hint}')


def _members(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    crowd = options.get("crowd", [])
    if crowd and "armature" in options:
        raise SurefootError("It has an armature and a crowd. Name each armature in the crowd.")
    for member in crowd if isinstance(crowd, list) else [None]:
        if not (isinstance(member, dict) and "armature" in member):
            raise SurefootError(
                'Write crowd as [{ armature = "Ann", goal = "Door" }, { armature = "Bo", ... }].'
            )
        own = {key.replace("-", "_"): value for key, value in member.items()}
        check_keys(own, {*OF_CHARACTER, *_STOP_KEYS, *_HOLD_KEYS})
        yield own


def _stops(stops: Any) -> Iterator[tuple[str, Any]]:
    for stop in stops if isinstance(stops, list) else [None]:
        if not (isinstance(stop, dict) and ("goal" in stop) != ("sit" in stop)):
            raise SurefootError(
                'Write stops as [{ goal = "Door", arrive = 90 }, { sit = "Sofa" }].'
            )
        check_keys(stop, _STOP_KEYS)
        yield from ((key, stop[key]) for key in _STOP_KEYS if key in stop)


def _holds(options: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    yield from ((key, options[key]) for key in _HOLD_KEYS if key in options)
    holds = options.get("holds", [])
    for hold in holds if isinstance(holds, list) else [None]:
        if not (isinstance(hold, dict) and "hold" in hold):
            raise SurefootError(
                'Write holds as [{ hold = "Handle", hand = "left", during = [40, 90] }].'
            )
        check_keys(hold, _HOLD_KEYS)
        yield from ((key, hold[key]) for key in _HOLD_KEYS if key in hold)


def _words(key: str, action: Action, value: Any) -> list[str]:
    flag = action.option_strings[-1]
    if action.nargs == 0:
        if not isinstance(value, bool):
            raise SurefootError(f"{key} is {value!r}. Write true or false, without quotes.")
        return [flag] * value
    values = [value]
    if key in ("frames", "during", "lock") and isinstance(value, list):
        is_several = key == "lock" and all(isinstance(each, list | str) for each in value)
        spans = value if is_several else [value]
        values = [each if isinstance(each, str) else "-".join(map(str, each)) for each in spans]
    elif key == "bone" and isinstance(value, dict):
        values = [f"{role}={name}" for role, name in sorted(value.items())]
    elif isinstance(action.default, list) and isinstance(value, list):  # The flag may repeat.
        values = value
    for each in values:
        if type(each) not in (str, int, float) or each in ("", "--"):
            raise SurefootError(f"{key} is {each!r}. Give one {action.metavar or 'value'}.")
    return [f"{flag}={each}" for each in values]  # Joined, since a name may start with a dash.
