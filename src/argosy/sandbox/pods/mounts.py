"""Where the paths that a container names lie on this machine."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from argosy.core.objects import Obj

_WRITABLE_IN_IMAGE = ("/app/config", "/home/argocd", "/tmp")


class Mounts:
    def __init__(self, places: Mapping[str, Path]) -> None:
        self.places = dict(places)

    def translate(self, text: str) -> str:
        """The text with each path that lies in a mount replaced by its place on this machine."""
        longest_first = "|".join(map(re.escape, sorted(self.places, key=len, reverse=True)))
        path = rf"""(?<![^\s=:,"'])({longest_first})(?![^\s/:,;"'])"""
        return re.sub(path, lambda match: str(self.places[match[1]]), text)

    def add(self, path: str, source: Path) -> None:
        """Mount a folder or file. Inside another mount it shows as a link, for programs that look there."""
        outer = Path(self.translate(path))
        if path not in self.places and outer != Path(path) and not outer.is_symlink():
            outer.parent.mkdir(parents=True, exist_ok=True)
            if not outer.exists():
                outer.symlink_to(source)
        self.places[path] = source


def mount(container: Obj, root: Path, volumes: Path, image: Path) -> Mounts:
    """Lay out a container's own folders under `root`, and its Pod's volumes among them."""
    own = {path: root / path.lstrip("/") for path in _WRITABLE_IN_IMAGE}
    for folder in own.values():
        folder.mkdir(parents=True, exist_ok=True)
    mounts = Mounts(own)
    for each in sorted(container.get("volumeMounts", []), key=lambda each: len(each["mountPath"])):
        source = volumes / each["name"] / each.get("subPath", "")
        if not source.exists():
            source.mkdir(parents=True)
        mounts.add(str(PurePosixPath(each["mountPath"])), source)
    return Mounts({"/usr/local/bin": image, "/bin/cp": image / "cp", **mounts.places})
