"""The git repository at hand: its working tree, its other revisions, and the sources that mean it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from argosy.argocd.repository_urls import address_of
from argosy.manifests import SourceError
from argosy.manifests.git import COMMIT, Git
from argosy.manifests.once import Once
from argosy.manifests.trees import Tree

_USUAL_BRANCHES = ("main", "master")


class Checkout:
    def __init__(self, git: Git, folder: Path, urls: Iterable[str] = ()) -> None:
        """`urls` name it beside its remotes. Raises `SourceError` if the folder is in no repository."""
        self._git = git
        self.root = Path(git.text(folder, "rev-parse", "--show-toplevel")).resolve()
        self._aliases = {_identity(url) for url in (str(self.root), *urls)}
        self._base = ""
        self._once = Once()

    @cached_property
    def working_tree(self) -> Tree:
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        ignored = os.fsdecode(self._git.run(self.root, "ls-files", *options)).split("\0")
        revision = self._commit("HEAD") or "0" * 40
        return Tree(self.root, revision, frozenset(path.rstrip("/") for path in ignored if path))

    def base(self, revision: str) -> Tree:
        """The revision that the working tree is to be merged into."""
        if not (commit := self._commit(revision)):
            remedy = "name a branch, tag or commit; in a shallow clone, fetch it first"
            raise SourceError(f'the repository {self.root} has no revision "{revision}"', remedy)
        self._base = revision
        return self._git.local(self.root, commit)

    def is_also(self, url: str) -> None:
        self._aliases.add(_identity(url))

    def is_at(self, url: str) -> bool:
        return _identity(url) in self._aliases or _identity(url) in self._remotes

    def follows(self, revision: str) -> bool:
        """Whether a source at this revision gets what the working tree holds, once that is merged."""
        return revision in ("", "HEAD") or revision.removeprefix("refs/heads/") in self._branches

    def pinned(self, revision: str) -> Tree | None:
        """A commit or tag that is here already, so that it takes neither the network nor credentials."""
        name = revision if COMMIT.fullmatch(revision) else f"refs/tags/{revision.removeprefix('refs/tags/')}"
        commit = self._once(name, lambda: self._commit(name))
        return self._git.local(self.root, commit) if commit else None

    @cached_property
    def _remotes(self) -> set[str]:
        return {
            _identity(line.split()[1]) for line in self._ask("remote", "-v").splitlines() if line.split()[1:]
        }

    @cached_property
    def _branches(self) -> set[str]:
        """The present one, the base, and the default."""
        names = {self._ask("symbolic-ref", "--quiet", "HEAD")}
        if self._base:
            names.add(
                self._ask("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", self._base)
            )
        defaults = self._ask("for-each-ref", "--format=%(symref)", "refs/remotes/*/HEAD").split()
        full = filter(None, (*names, *defaults))
        branches = {
            name.split("/", 3 if name.startswith("refs/remotes/") else 2)[-1]
            for name in full
            if not name.startswith("refs/tags/")
        }
        return branches if defaults else branches.union(_USUAL_BRANCHES)

    def _commit(self, revision: str) -> str:
        return self._ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def _ask(self, *arguments: str) -> str:
        with suppress(SourceError):
            return self._git.text(self.root, *arguments)
        return ""


@lru_cache(maxsize=4096)
def _identity(url: str) -> str:
    """Equal for the SSH and HTTPS forms of one repository."""
    if url.startswith(("/", "file://")):
        return os.path.realpath(url.removeprefix("file://")).removesuffix(".git").rstrip("/")
    try:
        address = address_of(url)
    except ValueError:
        return url
    port = "" if address.scheme == "ssh" or address.port in (80, 443) else f":{address.port}"
    return f"{address.host}{port}/{address.path.strip('/').lower().removesuffix('.git')}"
