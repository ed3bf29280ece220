"""Commits of git repositories, as trees.

Files are written from git's objects, never checked out, so no hook, filter or submodule comes into play.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from argosy.argocd.version_ranges import range_in
from argosy.core.findings import did_you_mean
from argosy.core.objects import digest
from argosy.files.limits import MIB
from argosy.manifests import SourceError, limits
from argosy.manifests.cache import Cache
from argosy.manifests.once import Once
from argosy.manifests.programs import Programs
from argosy.manifests.trees import SUBMODULE, Tree

COMMIT = re.compile(r"[0-9a-f]{40}")
_SHORT_COMMIT = re.compile(r"[0-9a-fA-F]{7,40}")
_PROTOCOLS = ("file", "git", "http", "https", "ssh")
"""Any other would start a program that the URL names."""
_SETTINGS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", "-c", "gc.auto=0")
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
_LINK, _GITLINK = b"120000", b"160000"


class Git:
    def __init__(self, programs: Programs, cache: Cache) -> None:
        self._programs, self._cache = programs, cache
        self._once = Once()

    def run(self, folder: Path, *arguments: str, stdin: bytes = b"") -> bytes:
        """With the user's settings and credentials."""
        env = {key: value for key, value in os.environ.items() if key not in _OF_A_HOOK}
        allowed = env.get("GIT_ALLOW_PROTOCOL", ":".join(_PROTOCOLS)).split(":")
        env["GIT_ALLOW_PROTOCOL"] = ":".join(each for each in _PROTOCOLS if each in allowed)
        env["GIT_TERMINAL_PROMPT"] = "0"
        return self._programs.run("git", [*_SETTINGS, *arguments], folder, env, stdin=stdin)

    def text(self, folder: Path, *arguments: str) -> str:
        return os.fsdecode(self.run(folder, *arguments)).strip()

    def local(self, repository: Path, commit: str) -> Tree:
        def export() -> Tree:
            entry = self._cache.entry(f"commit-{commit}", lambda into: self._export(repository, commit, into))
            return Tree(entry, commit)

        return self._once(commit, export)

    def remote(self, url: str, revision: str, tag_prefix: str = "") -> Tree:
        return self._once((url, revision, tag_prefix), lambda: self._remote(url, revision, tag_prefix))

    def _remote(self, url: str, revision: str, tag_prefix: str) -> Tree:
        wanted = self._resolve(url, revision, tag_prefix)
        # By repository too: a commit that another one has may be missing in this one.
        name = f"git-{digest(url)}-{wanted}"

        def fetch() -> Tree:
            entry = self._cache.entry(name, lambda into: self._fetch(url, wanted, into))
            return Tree(entry / "files", (entry / "commit").read_text())

        return self._once(name, fetch)

    def _resolve(self, url: str, revision: str, tag_prefix: str) -> str:
        if COMMIT.fullmatch(revision):
            return revision
        refs = self._once(("refs", url), lambda: self._refs(url))
        if versions := range_in(revision.removeprefix(tag_prefix)):
            start = f"refs/tags/{tag_prefix}"
            if tag := versions.highest(name.removeprefix(start) for name in refs if name.startswith(start)):
                return refs[start + tag]
        for name in (revision, f"refs/heads/{revision}", f"refs/tags/{revision}"):
            if name in refs:
                return refs[name]
        if _SHORT_COMMIT.fullmatch(revision):
            return revision.lower()
        known = (name.split("/", 2)[-1] for name in refs)
        remedy = did_you_mean(revision, known, "push it, or fix targetRevision")
        raise SourceError(f'{url} has no branch or tag "{revision}"', remedy)

    def _refs(self, url: str) -> dict[str, str]:
        with self._cache.scratch() as scratch:
            lines = self._reaching(url, scratch, ["ls-remote", "--", url]).splitlines()
        # The commit of an annotated tag follows the tag, and takes its place.
        return {name.removesuffix("^{}"): commit for commit, name in (line.split("\t", 1) for line in lines)}

    def _fetch(self, url: str, wanted: str, into: Path) -> None:
        with self._cache.scratch() as bare:
            self.run(bare, "init", "--quiet", "--bare", "--template=")
            fetch = ["--git-dir=.", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules"]
            try:
                self.run(bare, *fetch, "--depth=1", "--", url, wanted)
            except SourceError:  # Not every server hands out a commit by its name, and none by a short one.
                self._reaching(
                    url, bare, [*fetch, "--", url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
                )
            try:
                commit = self.text(bare, "--git-dir=.", "rev-parse", "--verify", f"{wanted}^{{commit}}")
            except SourceError:
                raise SourceError(f"{url} has no commit {wanted}", "push it, or fix targetRevision") from None
            (into / "commit").write_text(commit)
            (into / "files").mkdir()
            self._export(bare, commit, into / "files", "--git-dir=.")

    def _reaching(self, url: str, folder: Path, arguments: Sequence[str]) -> str:
        try:
            return self.text(folder, *arguments)
        except SourceError as failure:
            remedy = "check the URL, and that `git ls-remote` can read it without a prompt"
            raise SourceError(f"cannot fetch {url}: {failure}", remedy) from None

    def _export(self, repository: Path, commit: str, into: Path, *options: str) -> None:
        listing = self.run(repository, *options, "ls-tree", "-r", "-z", "--full-tree", commit).split(b"\0")[
            :-1
        ]
        entries = [_entry(line) for line in listing]
        if len(entries) > limits.MAX_DOWNLOAD_FILES:
            most = f"{limits.MAX_DOWNLOAD_FILES:,} files or {limits.MAX_DOWNLOAD // MIB} MiB"
            raise SourceError(f"the commit {commit} has more than {most}")
        wanted = b"".join(name + b"\n" for mode, name, _ in entries if mode != _GITLINK)
        blobs, at = self.run(repository, *options, "cat-file", "--batch", stdin=wanted), 0
        links, folders = {}, {into}
        for mode, _, path in entries:
            if {"", ".", "..", ".git"} & set(path.split("/")):
                raise SourceError(f"the commit {commit} holds the illegal path {path}")
            file, data = into / path / SUBMODULE if mode == _GITLINK else into / path, b""
            if mode != _GITLINK:
                start = blobs.index(b"\n", at) + 1
                if not (size := blobs[at:start].split()[-1]).isdigit():
                    raise SourceError(f"the repository lacks {path} of {commit}", "fetch that commit whole")
                data, at = blobs[start : start + int(size)], start + int(size) + 1
            if file.parent not in folders:
                file.parent.mkdir(parents=True, exist_ok=True)
                folders.add(file.parent)
            if mode == _LINK:
                links[file] = os.fsdecode(data)
            else:
                file.write_bytes(data)
        for file, target in links.items():  # Last, so that nothing is written through one.
            file.symlink_to(target)


def _entry(line: bytes) -> tuple[bytes, bytes, str]:
    """The mode, the object's name and the path, in a line of `git ls-tree`."""
    about, _, path = line.partition(b"\t")
    mode, _, name = about.split()
    return mode, name, os.fsdecode(path)
