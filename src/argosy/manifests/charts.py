"""Charts from chart repositories and registries. Helm downloads them, with the user's credentials."""

import hashlib
import io
import os
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from argosy.argocd.version_ranges import version_of
from argosy.core.objects import Obj, digest
from argosy.manifests import SourceError, Unsupported, limits
from argosy.manifests.cache import Cache
from argosy.manifests.documents import map_in
from argosy.manifests.once import Once
from argosy.manifests.programs import Programs
from argosy.manifests.trees import Budget, Files, Tree, normal

_VERSION_SECONDS = 3600
"""For how long an exact version is taken to have the same digest."""
_ARCHIVE = "chart.tgz"
_ACCESS = {
    "username": "username",
    "caFile": "ca-file",
    "certFile": "cert-file",
    "keyFile": "key-file",
    "insecure_skip_tls_verify": "insecure-skip-tls-verify",
    "pass_credentials_all": "pass-credentials",
}


class Chart(NamedTuple):
    tree: Tree
    archive: Path


class Charts:
    def __init__(self, programs: Programs, cache: Cache) -> None:
        self._programs, self._cache = programs, cache
        self._once = Once()

    def get(self, url: str, name: str, version: str) -> Chart:
        """A URL without a scheme is a registry. `@name` is one of the user's Helm repositories."""
        return self._once((url, name, version), lambda: self._get(url.rstrip("/"), name, version))

    def _get(self, url: str, name: str, version: str) -> Chart:
        if url.startswith(("@", "alias:")):
            url = self._url_of(url.removeprefix("@").removeprefix("alias:"))
        if "://" in url and not url.startswith(("http://", "https://", "oci://")):
            raise Unsupported(f"{url} needs a Helm plugin")
        note = f"version-{digest([url, name, version], 32)}"
        if not (entry := self._known(note, version)):
            with self._cache.scratch() as scratch:
                archive = self._pull(url, name, version, scratch).read_bytes()
            entry = self._cache.entry(
                f"chart-{hashlib.sha256(archive).hexdigest()}", lambda into: _store(archive, into)
            )
            self._cache.note(note, entry.name)
        metadata = map_in((entry / "files/Chart.yaml").read_bytes(), "Chart.yaml")
        return Chart(Tree(entry / "files", str(metadata.get("version"))), entry / _ARCHIVE)

    def _known(self, note: str, version: str) -> Path | None:
        with suppress(OSError):
            file = self._cache.folder / note
            is_fresh = version_of(version) and time.time() - file.stat().st_mtime < _VERSION_SECONDS
            if (is_fresh or version.startswith("sha256:")) and (file.parent / file.read_text()).is_dir():
                return file.parent / file.read_text()
        return None

    def _pull(self, url: str, name: str, version: str, scratch: Path) -> Path:
        repositories = scratch / "repositories.yaml"
        # A chart repository could name a downloader plugin by the scheme of a chart's URL.
        own = {
            "HELM_PLUGINS": scratch / "none",
            "HELM_REPOSITORY_CACHE": scratch,
            "HELM_REPOSITORY_CONFIG": repositories,
        }
        env = os.environ | {key: str(path) for key, path in own.items()}
        options = [f"--version={version}"]
        try:
            if not url.startswith(("http://", "https://")):
                chart = "/".join(filter(None, ["oci:/", url.removeprefix("oci://"), name]))
                if version.startswith("sha256:"):
                    chart, options = f"{chart}@{version}", []
            else:
                self._add(url, scratch, env)
                chart = f"source/{name}"
            (into := scratch / "pulled").mkdir()
            self._programs.run("helm", ["pull", *options, "--", chart], into, env)
        except SourceError as failure:
            if not name and "mediatype" in str(failure).lower():
                raise Unsupported(f"{url} is an OCI artifact that is not a chart") from None
            said = str(failure).replace(" in source index. (try 'helm repo update')", "")
            remedy = (
                "check the name and the version; for credentials, `helm repo add` or `helm registry login`"
            )
            raise SourceError(
                f"cannot get the chart {name or url} {version} from {url}: {said}", remedy
            ) from None
        return next(into.iterdir())

    def _add(self, url: str, scratch: Path, env: dict[str, str]) -> None:
        """Adds the repository anew, as the user's copy of its index may be old."""
        entry = next((each for each in self._added if str(each.get("url")).rstrip("/") == url), {})
        options = [f"--{flag}={entry[key]}" for key, flag in _ACCESS.items() if entry.get(key)]
        options += ["--password-stdin"] * bool(entry.get("password"))
        arguments = ["repo", "add", *options, "--", "source", url]
        self._programs.run("helm", arguments, scratch, env, stdin=str(entry.get("password", "")).encode())

    def _url_of(self, alias: str) -> str:
        for each in self._added:
            if each.get("name") == alias:
                return str(each.get("url")).rstrip("/")
        raise SourceError(f'Helm knows no repository "{alias}"', f"run `helm repo add {alias} URL`")

    @cached_property
    def _added(self) -> list[Obj]:
        """The repositories of the user's `helm repo add`."""
        said = self._programs.run("helm", ["env", "HELM_REPOSITORY_CONFIG"], Path.cwd(), os.environ)
        file = Path(os.fsdecode(said).strip())
        return (map_in(file.read_bytes(), str(file)).get("repositories") or []) if file.is_file() else []


def unpacked(archive: bytes, budget: Budget) -> Iterator[tuple[str, bytes]]:
    """A chart's files, by their paths below its folder."""
    try:
        budget.spend(len(plain := zlib.decompressobj(wbits=31).decompress(archive, limits.MAX_INPUT + 1)))
        with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as members:
            for member in members:
                budget.spend(member.size if member.issparse() else 0)
                name = normal(member.name.partition("/")[2])
                if name.startswith(("/", "../")) or name == "..":
                    raise SourceError(f"a chart's archive holds the illegal path {member.name}")
                if name and member.isfile() and (file := members.extractfile(member)):
                    yield name, file.read()
    except (tarfile.TarError, zlib.error, EOFError) as failure:
        raise SourceError(f"a chart's archive cannot be read: {failure}") from None


def packed(name: str, files: Files) -> bytes:
    """The same files give the same bytes."""
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for path, data in sorted(files.contents.items()):
            member = tarfile.TarInfo(f"{name}/{path}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return zlib.compress(buffer.getvalue(), 1, wbits=31)


def _store(archive: bytes, into: Path) -> None:
    files = dict(unpacked(archive, Budget()))
    if "Chart.yaml" not in files:
        raise SourceError("the chart's archive has no Chart.yaml")
    Files(files).write(into / "files")
    (into / _ARCHIVE).write_bytes(archive)
