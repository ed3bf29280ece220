"""For commands that run in editors and hooks, where starting and stopping are most of the time."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def short_lived() -> Iterator[None]:
    """Import and work inside it. All that is built lives to the end, so looking for garbage finds none."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # Spares a search of all packages.
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
