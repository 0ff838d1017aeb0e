"""The one error that users see."""

from collections.abc import Iterable


class SurefootError(Exception):
    """Bad input. The message names the thing, the cause and the way out, on one line."""


class NoWalkError(SurefootError):
    """The animation holds no walk that could follow a route. Another action might."""


def place(point: Iterable[float]) -> str:
    """A position as it appears in messages."""
    return "(" + ", ".join(f"{round(float(value), 1) + 0.0:.1f}" for value in point) + ")"
