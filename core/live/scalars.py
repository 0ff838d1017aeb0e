"""A causal filter, and soft limits, for one sample at a time."""

from math import exp


def share(dt: float, lag: float) -> float:
    """How much of the way to its input a first-order filter goes in `dt`. No lag: all of it."""
    return 1 - exp(-dt / lag) if lag > 0 else 1.0


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def excess(value: float, width: float) -> float:
    """The positive part of `value`, with the corner rounded over `width` to either side."""
    return max(value, 0.0) if abs(value) >= width else (value + width) ** 2 / (4 * width)
