"""Growing an immutable array without copying all of it each time."""

from collections.abc import Callable
from typing import Any, TypeVar

from numpy.typing import NDArray

A = TypeVar("A", bound=NDArray[Any])

RATIO = 16


def appended(parts: tuple[A, ...], new: A, join: Callable[[list[A]], A]) -> tuple[A, ...]:
    """Keeps each part many times the size of the next, so there are few, and large ones are seldom copied."""
    while parts and len(parts[-1]) <= RATIO * len(new):
        parts, new = parts[:-1], join([parts[-1], new])
    return (*parts, new)
