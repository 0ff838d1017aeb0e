"""Suit the process to a great many operations on middling arrays."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

_KEPT = 30 * 2**20  # Bytes: just under the most that glibc will take as its mark.


@contextmanager
def lean_numerics() -> Iterator[None]:
    """Linear algebra stays on one thread. Surefoot's products are too small to share: the other
    threads would only spin, and on a busy machine each product would wait for them."""
    _keep_memory()
    with _libraries().limit(limits=1, user_api="blas"):
        yield


@cache
def _keep_memory() -> None:
    """glibc hands freed memory back to the system, to be faulted in again for the next array, until
    it has seen a larger block freed. This one is never touched, so it costs nothing."""
    np.empty(_KEPT, np.uint8)


@cache
def _libraries() -> "ThreadpoolController":
    import scipy.linalg  # noqa: F401  It brings its own library, and only loaded ones are found.
    from threadpoolctl import ThreadpoolController  # Enabling the add-on must need no wheel.

    return ThreadpoolController()
