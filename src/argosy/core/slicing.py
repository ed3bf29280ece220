"""The operator may suspend a planner anywhere and run others, but not inside what is marked here."""

from collections.abc import Callable
from types import CodeType
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

UNSLICED: set[CodeType] = set()


def unsliced(function: F) -> F:
    """For what is short, and leaves shared state broken halfway, or calls back into Python from C++."""
    UNSLICED.add(function.__code__)
    return function
