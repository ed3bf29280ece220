"""Programs that conda-forge lacks: taken from PATH, or else unpacked from Debian into the user's cache."""

import contextlib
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
    with _fresh_apt(name) as (folder, apt):
        package = next(p for p in packages if run_program("apt-cache", *apt, "show", p, check=False).stdout)
        (_unpack(folder, apt, [package]) / "usr" / "bin" / name).replace(cached)
    return cached


def debian_files(*packages):
    """A folder with all the files of these packages, as they would lie under `/`."""
    cached = _CACHE / "+".join(packages)
    if not cached.exists():
        with _fresh_apt(", ".join(packages)) as (folder, apt):
            _unpack(folder, apt, packages).replace(cached)
    return cached


@contextlib.contextmanager
def _fresh_apt(wanted):
    """A scratch folder with current package lists, and the options by which apt uses it."""
    assert shutil.which("apt-get"), f"without apt-get, {wanted} cannot be fetched"
    _CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
        folder = Path(scratch)
        (folder / "lists" / "partial").mkdir(parents=True)
        apt = ["-o", f"Dir::State::Lists={folder / 'lists'}", "-o", f"Dir::Cache={folder}"]
        run_program("apt-get", *apt, "update")
        yield folder, apt


def _unpack(folder, apt, packages):
    run_program("env", f"--chdir={folder}", "apt-get", *apt, "download", *packages)
    for archive in folder.glob("*.deb"):
        run_program("dpkg", "--extract", archive, folder / "files")
    return folder / "files"
