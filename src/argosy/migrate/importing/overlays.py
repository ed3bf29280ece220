"""Kustomize's files say what to change, not what runs, so they are imported only once they are built."""

import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from argosy.files.loader import find_files, load
from argosy.migrate.importing.importer import MigrationError

_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")


def built_files(paths: Iterable[str]) -> Iterator[str]:
    """The files to read. Building is left to the user, as it may fetch bases and run plugins."""
    for path in paths:
        found = (Path(path) / name for name in _KUSTOMIZATIONS)
        if root := next(filter(Path.is_file, found), None):
            _require_plain(root)
        for file in find_files([path]):
            if Path(file).name not in _KUSTOMIZATIONS:
                yield file
            elif root is None or not root.samefile(file):
                raise _unbuilt(Path(file))


def _require_plain(kustomization: Path) -> None:
    """One that only lists the files of its folder builds to just those."""
    folder, documents = kustomization.parent, load([kustomization]).documents
    content = documents[0].obj if len(documents) == 1 else {}
    listed = content.get("resources")
    if not isinstance(listed, list) or content.keys() - {"apiVersion", "kind", "resources"}:
        raise _unbuilt(kustomization)
    present = {Path(file) for file in find_files([folder])} - {kustomization}
    if {folder / str(name) for name in listed} != present:
        raise _unbuilt(kustomization)


def _unbuilt(kustomization: Path) -> MigrationError:
    command = f"kubectl kustomize {shlex.quote(str(kustomization.parent))} | argosy import -"
    return MigrationError(
        f"{kustomization} is not built, and its files are no whole install; run `{command}`"
    )
