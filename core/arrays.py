"""Array types. Shapes are given in each docstring."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def among(numbers: Indices, some: Indices | list[int]) -> Mask:
    """`np.isin` for indices, and many times quicker."""
    table = np.zeros(max(numbers.max(initial=0), np.max(some, initial=0)) + 1, bool)
    table[some] = True
    return table[numbers]
