"""What Auto Update keeps between one character's bakes. Any other bake reads everything anew."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar
from uuid import uuid4

T = TypeVar("T")
Subject = Literal["character", "scenery"]


@dataclass
class Memory:
    """Its owner must `forget` a subject as soon as Blender reports a change to it."""

    kept: dict[tuple[Subject, str], tuple[object, Any]] = field(default_factory=dict)

    def forget(self, subject: Subject) -> None:
        self.kept = {name: each for name, each in self.kept.items() if name[0] != subject}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = _in_use.set(self)
        try:
            yield
        finally:
            _in_use.reset(token)


_in_use: ContextVar[Memory | None] = ContextVar("memory", default=None)


def is_remembering() -> bool:
    return _in_use.get() is not None


def remembered(subject: Subject, name: str, key: Callable[[], object], make: Callable[[], T]) -> T:
    """What `make` gave last time, if the `key` of all else that it depends on is the same."""
    if (memory := _in_use.get()) is None:
        return make()
    now, (then, value) = key(), memory.kept.get((subject, name), (None, None))
    if value is None or now != then:
        memory.kept[subject, name] = now, (value := make())
    return value


def until_sound(name: str, key: object, check: Callable[[], list[T]]) -> list[T]:
    """The faults that a `check` finds. Once it has found none, it waits for a change of scenery."""
    passed = remembered("scenery", name, lambda: key, lambda: [False])
    faults = [] if passed[0] else check()
    passed[0] = not faults
    return faults


def stamp(subject: Subject, *things: object) -> str:
    """Stays the same for as long as these very `things` are kept. It is empty if nothing is."""
    if not is_remembering():
        return ""
    # They are kept with it, so that no others can take their ids.
    return remembered(subject, "stamp", lambda: [*map(id, things)], lambda: (uuid4().hex, things))[
        0
    ]
