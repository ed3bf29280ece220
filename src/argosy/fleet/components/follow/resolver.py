"""Finds out what the references in one repository stand for, by Argo CD's rules."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import TypeVar

from argosy.argocd.remotes import git, registry
from argosy.argocd.remotes.ranking import highest
from argosy.argocd.remotes.remote import Remote, TooLarge
from argosy.argocd.remotes.unpacking import MAX_DOWNLOAD, downloading, unpacked
from argosy.argocd.remotes.web import Web, connected
from argosy.argocd.version_ranges import range_in
from argosy.core.effects import EffectError
from argosy.core.objects import digest
from argosy.core.text import elided, some
from argosy.fleet.components.follow.look_up import Sighting, explained
from argosy.fleet.components.follow.references import Reference
from argosy.fleet.components.follow.state import Result

T = TypeVar("T")

_LISTING_SECONDS = 15
_SHORT_LISTING = 256 << 10
"""Bytes, for some 4,000 references."""
_AT_ONCE = 4
_MAX_TAG = 200
_INDEX = "its index.yaml"


class _Missing(EffectError):
    def __init__(self, reference: Reference) -> None:
        what = "branch or tag" if reference.in_git else "tag"
        problem = "no version is in that range" if range_in(reference.asked) else f"there is no such {what}"
        super().__init__(f"{reference}: {problem}; correct targetRevision, or publish it")


class Resolver:
    """It keeps what was costly to get, so that a commit is fetched and an index is read only once."""

    def __init__(self, remote: Remote, references: Sequence[Reference], paths: Sequence[str]) -> None:
        self._remote, self._references = remote, references
        self.paths = paths if references[0].in_git else ()
        self.results: dict[Reference, Result] = {}
        self.entries: dict[str, list[str]] = {}
        """By commit, what it has at each path."""
        self.too_large = ""
        self._index, self._versions = b"", dict[Reference, str | None]()
        self._lists_much = False

    async def refresh(self) -> bool:
        """Whether anything has moved."""
        first, before = self._references[0], self.results
        try:
            if first.in_git:
                self.results = await self._in_git()
            elif self._remote.address.scheme in ("http", "https") and not self._is_registry:
                self.results = await self._in_index()
            else:
                self.results = await self._listed(self._all_in_registry, registry.MAX_ANSWER)
        except TimeoutError:
            raise EffectError(f"{first}: no answer within {_LISTING_SECONDS} s") from None
        except EffectError as failure:
            raise failure if isinstance(failure, _Missing) else explained(first, failure) from None
        return self.results != before

    @property
    def _is_registry(self) -> bool:
        return self._remote.fields.get("enableOCI") == "true"

    async def _listed(self, read: Callable[[int], Awaitable[T]], limit: int) -> T:
        """A long list is a download, and waits for room. No short one waits for that."""
        if not self._lists_much:
            try:
                async with asyncio.timeout(_LISTING_SECONDS):
                    return await read(min(limit, _SHORT_LISTING))
            except TooLarge:
                self._lists_much = True
        async with downloading(self._remote, "its list"):
            return await read(limit)

    async def _in_git(self) -> dict[Reference, Result]:
        tips = await self._listed(self._list_tips, git.MAX_LISTING)
        if self.paths and {tip.commit for tip in tips.values()} - {r.resolved for r in self.results.values()}:
            try:
                async with (
                    downloading(self._remote, git.SNAPSHOT),
                    git.session(self._remote, git.MAX_LISTING) as session,
                ):
                    tips = await self._tips(session.listing)
                    self.entries, self.too_large = await session.entries(tips.values(), self.paths), ""
            except TooLarge as limit:
                self.entries, self.too_large = (
                    {},
                    f"every commit of {self._references[0].url} counts: {limit}",
                )
        return {reference: self._result(tip) for reference, tip in tips.items()}

    async def _list_tips(self, limit: int) -> dict[Reference, git.Tip]:
        async with git.session(self._remote, limit) as session:
            return await self._tips(session.listing)

    async def _tips(self, listing: git.Listing) -> dict[Reference, git.Tip]:
        return {
            each: _required(each, await listing.resolve(each.asked, each.tag_prefix))
            for each in self._references
        }

    def _result(self, tip: git.Tip) -> Result:
        folder, _, name = tip.reference.removeprefix("refs/").partition("/")
        trees = digest([self.paths, self.entries[tip.commit]]) if tip.commit in self.entries else ""
        return Result(tip.commit, elided(name, _MAX_TAG) if folder == "tags" else "", trees)

    async def _in_index(self) -> dict[Reference, Result]:
        async with downloading(self._remote, _INDEX), connected(self._remote) as web:
            text = await web.file("/index.yaml", MAX_DOWNLOAD)
            if (index := (await asyncio.to_thread(hashlib.sha256, text)).digest()) != self._index:
                charts = {reference.chart for reference in self._references}
                found = await unpacked(self._remote, text, _INDEX, dict[str, list[str]], "versions", *charts)
                self._versions = {
                    each: await self._highest(each, found[each.chart]) for each in self._references
                }
                self._index = index
        return {each: Result(_required(each, version)) for each, version in self._versions.items()}

    async def _all_in_registry(self, limit: int) -> dict[Reference, Result]:
        async with connected(self._remote) as web:
            return {each: await self._in_registry(web, each, limit) for each in self._references}

    async def _in_registry(self, web: Web, reference: Reference, limit: int) -> Result:
        name = f"{self._remote.address.path.strip('/')}/{reference.chart}".strip("/")
        if reference.chart:
            # A tag cannot hold a plus sign, so Helm writes an underscore.
            versions = (tag.replace("_", "+") for tag in await registry.tags_of(web, name, limit))
            return Result(_required(reference, await self._highest(reference, versions)))
        found = await registry.digest_of(web, name, tag := reference.asked, limit)
        if not found and range_in(tag):
            tag = _required(
                reference, await self._highest(reference, await registry.tags_of(web, name, limit))
            )
            found = await registry.digest_of(web, name, tag, limit)
        return Result(_required(reference, found), tag)

    async def _highest(self, reference: Reference, versions: Iterable[str]) -> str | None:
        wanted = range_in(reference.asked)
        return await highest(wanted, versions, self._remote.tenant) if wanted else None


def _required(reference: Reference, found: T | None) -> T:
    if not found:
        raise _Missing(reference)
    return found


async def refresh_all(resolvers: Sequence[Resolver]) -> bool:
    """Whether anything has moved."""
    moved = False
    for start in range(0, len(resolvers), _AT_ONCE):
        refreshes = (each.refresh() for each in resolvers[start : start + _AT_ONCE])
        for result in await asyncio.gather(*refreshes, return_exceptions=True):
            if isinstance(result, BaseException):
                raise result
            moved |= result
    return moved


def sighting_of(resolvers: Sequence[Resolver]) -> Sighting:
    results = {reference: result for each in resolvers for reference, result in each.results.items()}
    problem = next((each.too_large for each in resolvers if each.too_large), "")
    found: dict[str, bool] = {}
    for resolver in resolvers:
        for entries in resolver.entries.values():
            for path, entry in zip(resolver.paths, entries, strict=True):
                found[path] = found.get(path, False) or bool(entry)
    if not problem and (absent := [path for path, is_there in found.items() if not is_there]):
        problem = f"no repository has {some(absent)}; write each path from the repository's root"
    return Sighting(results, problem)
