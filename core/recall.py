"""What one bake has worked out, for the next bake of the same shot to use again.

A result is found by the content of all that it was made from, so it cannot be stale.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields, is_dataclass
from functools import lru_cache, partial, wraps
from hashlib import sha256
from typing import Any, ParamSpec, TypeVar

import numpy as np

Given = ParamSpec("Given")
Made = TypeVar("Made")

_SHOTS = 3  # That are kept: so many characters may be updated in turn.


@dataclass
class Recall:
    """`earlier` are the results that the last bake used, and `results` those that this one has.

    A stage that mends its own last result keeps that in `last`.
    """

    earlier: dict[bytes, Any] = field(default_factory=dict)
    results: dict[bytes, Any] = field(default_factory=dict)
    last: dict[str, Any] = field(default_factory=dict)


in_use: ContextVar[Recall | None] = ContextVar("recall", default=None)


@contextmanager
def recalling(stamp: str) -> Iterator[None]:
    """Bakes that have the same `stamp` share what they work out. With none, nothing is kept."""
    if recall := _recall_of(stamp) if stamp else None:
        recall.earlier, recall.results = recall.results, {}
    token = in_use.set(recall)
    try:
        yield
    finally:
        in_use.reset(token)


@lru_cache(_SHOTS)
def _recall_of(_stamp: str) -> Recall:
    return Recall()


def recalled(function: Callable[Given, Made]) -> Callable[Given, Made]:
    """For a slow function of nothing but its arguments, whose result no caller changes."""

    @wraps(function)
    def once(*given: Given.args, **named: Given.kwargs) -> Made:
        if (recall := in_use.get()) is None:
            return function(*given, **named)
        key = digest((function, given, named))
        if key not in recall.results:
            # What it was given is kept too, so that nothing else can take one of those ids.
            known = recall.earlier.get(key)
            recall.results[key] = known or (function(*given, **named), given, named)
        return recall.results[key][0]

    return once


def digest(thing: Any) -> bytes:
    """The same for equal data. A large thing may give its own, as `digest`, and what is equal only
    to itself is known by its id."""
    return sha256(b"".join(_spelled(thing))).digest()


def _spelled(thing: Any) -> Iterator[bytes]:
    if thing is None or isinstance(thing, str | int | float | np.generic):
        yield f"{thing!r},".encode()
    elif isinstance(thing, np.ndarray):
        yield f"{thing.dtype.str}{thing.shape}".encode()
        yield sha256(np.ascontiguousarray(thing).data).digest() if thing.size else b""
    elif isinstance(thing, tuple | list):
        yield b"("
        for each in thing:
            yield from _spelled(each)
        yield b")"
    elif isinstance(thing, dict):
        yield from _spelled(list(thing.items()))
    elif isinstance(thing, partial):
        yield from _spelled((thing.func, thing.args, thing.keywords))
    elif hasattr(thing, "digest"):
        yield thing.digest
    elif is_dataclass(thing) and type(thing).__eq__ is not object.__eq__:
        own = (getattr(thing, each.name) for each in fields(thing))
        yield from _spelled([type(thing).__name__, *own])
    else:
        yield f"at {id(thing)},".encode()
