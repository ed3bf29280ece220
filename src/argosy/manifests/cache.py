"""Downloads, by commit or digest. An entry appears whole and never changes, so runs can share it unlocked."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from argosy.manifests import SourceError


class Cache:
    def __init__(self) -> None:
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
        self.folder = home.resolve() / "argosy" / "sources"

    def entry(self, name: str, fill: Callable[[Path], None]) -> Path:
        """The folder of that name. If it is new, `fill` writes its files."""
        entry = self.folder / name
        if not entry.is_dir():
            with self.scratch() as scratch:
                (draft := scratch / "entry").mkdir()
                fill(draft)
                try:
                    draft.rename(entry)
                except OSError:
                    if not entry.is_dir():  # Otherwise another run was quicker.
                        raise
        return entry

    def note(self, name: str, text: str) -> None:
        with self.scratch() as scratch:
            (scratch / name).write_text(text)
            (scratch / name).replace(self.folder / name)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        scratch = None
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Sources may be private.
            scratch = Path(tempfile.mkdtemp(prefix=".", dir=self.folder))
            yield scratch
        except OSError as failure:
            problem = f"cannot write to {self.folder}: {failure.strerror}"
            raise SourceError(problem, "set XDG_CACHE_HOME to a folder with room") from None
        finally:
            if scratch:
                shutil.rmtree(scratch, ignore_errors=True)
