"""The files of one revision of a source. Every read goes through here, and none leaves the source."""

import hashlib
import os
import posixpath
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from argosy.files.limits import MIB
from argosy.manifests import SourceError, Unsupported, limits
from argosy.manifests.once import Once

SUBMODULE = ".argosy-submodule"
"""Stands in an exported commit where a submodule's files would be."""


@dataclass(frozen=True, eq=False)
class Files:
    """Contents, by relative path."""

    contents: Mapping[str, bytes]

    @cached_property
    def digest(self) -> str:
        whole = hashlib.sha256()
        for name, data in sorted(self.contents.items()):
            whole.update(b"%b\0%d\0%b" % (os.fsencode(name), len(data), data))
        return whole.hexdigest()

    def write(self, folder: Path) -> None:
        for parent in {posixpath.dirname(name) for name in self.contents} | {""}:
            (folder / parent).mkdir(parents=True, exist_ok=True)
        for name, data in self.contents.items():
            (folder / name).write_bytes(data)


class Budget:
    """Counts what one rendering reads."""

    def __init__(self) -> None:
        self._bytes = self._files = 0

    def spend(self, size: int) -> None:
        self._bytes += size
        self._files += 1
        if self._bytes > limits.MAX_INPUT or self._files > limits.MAX_INPUT_FILES:
            most = f"{limits.MAX_INPUT // MIB} MiB or {limits.MAX_INPUT_FILES:,} files"
            raise SourceError(f"the source has more than {most}", "give the app a folder of its own")


class Tree:
    """Paths are relative to its root, which is ""."""

    def __init__(self, root: Path, revision: str, ignored: frozenset[str] = frozenset()) -> None:
        """`ignored` are paths that git ignores. They would not be pushed, so they do not exist here."""
        self.root = str(root.resolve())
        self.revision = revision
        self.once = Once()
        self._ignored = ignored
        self._found: dict[str, tuple[str, int]] = {"": ("", stat.S_IFDIR)}

    def real(self, path: str) -> str:
        """Without `..` and symbolic links."""
        return self._find(path)[0]

    def is_folder(self, path: str) -> bool:
        return stat.S_ISDIR(self._find(path)[1])

    def is_file(self, path: str) -> bool:
        return stat.S_ISREG(self._find(path)[1])

    def read(self, path: str, budget: Budget | None = None) -> bytes:
        if not self.is_file(path):
            raise SourceError(
                f"there is no file {normal(path)} in the source", "check the path, and commit it"
            )
        try:
            with Path(self.root, self.real(path)).open("rb") as file:
                (budget or Budget()).spend(os.fstat(file.fileno()).st_size)
                return file.read()
        except OSError as failure:
            raise SourceError(f"{path} cannot be read: {failure.strerror}") from None

    def names(self, folder: str) -> list[str]:
        return self.once(("names", folder), lambda: self._names(self.real(folder)))

    def walk(self, folder: str, *, follow: bool, budget: Budget, below: str = "") -> Iterator[str]:
        """All but folders, by their paths from `folder`. With `follow`, also through links to folders."""
        if below.count("/") > limits.MAX_NESTING:
            raise SourceError(f"{folder or '.'} has a loop of links, or over {limits.MAX_NESTING} levels")
        here = self.real(posixpath.join(folder, below))
        for name in self.names(here):
            budget.spend(0)
            path = posixpath.join(here, name)
            if self.is_folder(path) and (follow or self.real(path) == path):
                yield from self.walk(folder, follow=follow, budget=budget, below=f"{below}{name}/")
            else:
                yield below + name

    def files(self, folder: str) -> Files:
        def read_all() -> Files:
            budget = Budget()
            paths = {
                name: posixpath.join(folder, name) for name in self.walk(folder, follow=True, budget=Budget())
            }
            return Files(
                {name: self.read(path, budget) for name, path in paths.items() if self.is_file(path)}
            )

        return self.once(("files", folder), read_all)

    def _names(self, folder: str) -> list[str]:
        try:
            names = sorted(entry.name for entry in Path(self.root, folder).iterdir())
        except OSError as failure:
            raise SourceError(f"{folder} cannot be read: {failure.strerror}") from None
        if SUBMODULE in names:
            raise _submodule(folder)
        return [name for name in names if not self._is_hidden(posixpath.join(folder, name))]

    def _find(self, path: str, links: int = 0) -> tuple[str, int]:
        """Its real path and its mode, which is 0 if it is absent. It looks at nothing outside the root."""
        if path not in self._found:
            parent, name = posixpath.split(normal(path))
            if name == ".." or parent.startswith(("../", "/")) or parent == "..":
                raise SourceError(f"{path} is outside the source", "keep what it needs in its repository")
            if path.count("/") > 2 * limits.MAX_NESTING or links > limits.MAX_NESTING // 10:
                raise SourceError(f"{path[:200]} is nested too deeply, or is a loop of links")
            self._found[path] = (
                self._step(self._find(parent, links)[0], name, links) if name else self._found[""]
            )
        return self._found[path]

    def _step(self, folder: str, name: str, links: int) -> tuple[str, int]:
        path = posixpath.join(folder, name)
        try:
            mode = 0 if self._is_hidden(path) else os.lstat(f"{self.root}/{path}").st_mode
        except (OSError, ValueError):
            if os.path.lexists(f"{self.root}/{folder}/{SUBMODULE}"):
                raise _submodule(folder) from None
            return path, 0
        if not stat.S_ISLNK(mode):
            return path, mode
        target = normal(posixpath.join(folder, Path(self.root, path).readlink()))
        if target == ".." or target.startswith(("../", "/")):
            raise SourceError(f"{path} is a link that leads outside the source", "commit the file itself")
        return self._find(target, links + 1)

    def _is_hidden(self, path: str) -> bool:
        # .git may hold credentials.
        parts = path.split("/")
        if ".git" in map(str.lower, parts):
            return True
        return bool(self._ignored) and any(
            "/".join(parts[:n]) in self._ignored for n in range(1, len(parts) + 1)
        )


def normal(path: str) -> str:
    return "" if (cleaned := posixpath.normpath(path)) == "." else cleaned


def _submodule(folder: str) -> Unsupported:
    return Unsupported(f"{folder} is a git submodule")
