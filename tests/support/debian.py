"""Programs that conda-forge lacks: taken from PATH, or else unpacked from Debian into the user's cache."""

import os
import shutil
import tempfile
from pathlib import Path

from tests.support.cluster import run_program

_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "argosy" / "debian"


def debian_program(name, *packages):
    """`packages` are those that hold it in different releases. This needs no root and installs nothing."""
    cached = _CACHE / name
    if found := shutil.which(name) or shutil.which(cached):
        return Path(found)
    assert shutil.which("apt-get"), f"put {name} on PATH: without apt-get, it cannot be fetched"
    _CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
        folder = Path(scratch)
        (folder / "lists" / "partial").mkdir(parents=True)
        apt = ["-o", f"Dir::State::Lists={folder / 'lists'}", "-o", f"Dir::Cache={folder}"]
        run_program("apt-get", *apt, "update")
        package = next(p for p in packages if run_program("apt-cache", *apt, "show", p, check=False).stdout)
        run_program("env", f"--chdir={folder}", "apt-get", *apt, "download", package)
        run_program("dpkg", "--extract", *folder.glob("*.deb"), folder / "files")
        (folder / "files" / "usr" / "bin" / name).replace(cached)
    return cached
