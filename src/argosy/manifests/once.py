"""Work that several threads may ask for, and that is done once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from argosy.manifests import SourceError

T = TypeVar("T")


class Once:
    def __init__(self) -> None:
        self._locks: dict[Hashable, threading.Lock] = {}
        self._results: dict[Hashable, Any] = {}

    def __call__(self, key: Hashable, work: Callable[[], T]) -> T:
        """A `SourceError` is remembered too, so a missing chart is asked for once, not for each cluster."""
        if key not in self._results:
            with self._locks.setdefault(key, threading.Lock()):
                if key not in self._results:
                    try:
                        self._results[key] = work()
                    except SourceError as failure:
                        self._results[key] = failure
        result: T = self._results[key]
        if isinstance(result, SourceError):
            raise result.with_traceback(None)
        return result
