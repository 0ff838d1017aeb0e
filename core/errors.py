"""The one error that users see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class SurefootError(Exception):
    """Bad input. The message names the thing, the cause and the way out, on one line."""


class NoWalkError(SurefootError):
    """The animation holds no walk that could follow a route. Another action might."""


@contextmanager
def named(name: str) -> Iterator[None]:
    """Say whose bad input it is, where there are several characters."""
    try:
        yield
    except SurefootError as error:
        if f'"{name}"' in str(error):
            raise
        raise SurefootError(f'"{name}": {error}') from error


def place(point: Iterable[float]) -> str:
    """A position as it appears in messages."""
    return "(" + ", ".join(f"{round(float(value), 1) + 0.0:.1f}" for value in point) + ")"
