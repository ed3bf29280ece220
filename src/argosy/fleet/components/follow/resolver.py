"""Finds out what the references in one repository stand for, by Argo CD's rules."""

import asyncio
import hashlib
from collections.abc import Sequence

from argosy.argocd.remotes import git, registry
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

_LISTING_SECONDS = 15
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
        self._index, self._versions = b"", dict[str, list[str]]()

    async def refresh(self) -> bool:
        """Whether anything has moved."""
        first, before = self._references[0], self.results
        try:
            if first.in_git:
                self.results = await self._in_git()
            elif self._remote.address.scheme in ("http", "https") and not self._is_registry:
                self.results = await self._in_index()
            else:
                async with asyncio.timeout(_LISTING_SECONDS), connected(self._remote) as web:
                    self.results = {each: await self._in_registry(web, each) for each in self._references}
        except TimeoutError:
            raise EffectError(f"{first}: no answer within {_LISTING_SECONDS} s") from None
        except EffectError as failure:
            raise failure if isinstance(failure, _Missing) else explained(first, failure) from None
        return self.results != before

    @property
    def _is_registry(self) -> bool:
        return self._remote.fields.get("enableOCI") == "true"

    async def _in_git(self) -> dict[Reference, Result]:
        async with asyncio.timeout(_LISTING_SECONDS), git.session(self._remote) as session:
            tips = await asyncio.to_thread(self._tips, session.listing)
        if self.paths and {tip.commit for tip in tips.values()} - {r.resolved for r in self.results.values()}:
            try:
                async with downloading(self._remote, git.SNAPSHOT), git.session(self._remote) as session:
                    tips = await asyncio.to_thread(self._tips, session.listing)
                    self.entries, self.too_large = await session.entries(tips.values(), self.paths), ""
            except TooLarge as limit:
                self.entries, self.too_large = (
                    {},
                    f"every commit of {self._references[0].url} counts: {limit}",
                )
        return {reference: self._result(tip) for reference, tip in tips.items()}

    def _tips(self, listing: git.Listing) -> dict[Reference, git.Tip]:
        tips = {}
        for reference in self._references:
            if not (tip := listing.resolve(reference.asked, reference.tag_prefix)):
                raise _Missing(reference)
            tips[reference] = tip
        return tips

    def _result(self, tip: git.Tip) -> Result:
        folder, _, name = tip.reference.removeprefix("refs/").partition("/")
        trees = digest([self.paths, self.entries[tip.commit]]) if tip.commit in self.entries else ""
        return Result(tip.commit, elided(name, _MAX_TAG) if folder == "tags" else "", trees)

    async def _in_index(self) -> dict[Reference, Result]:
        async with downloading(self._remote, _INDEX), connected(self._remote) as web:
            text = await web.file("/index.yaml", MAX_DOWNLOAD)
            if (index := (await asyncio.to_thread(hashlib.sha256, text)).digest()) != self._index:
                charts = {reference.chart for reference in self._references}
                self._versions = await unpacked(text, _INDEX, dict[str, list[str]], "versions", *charts)
                self._index = index
        return {each: Result(await _highest(each, self._versions[each.chart])) for each in self._references}

    async def _in_registry(self, web: Web, reference: Reference) -> Result:
        name = f"{self._remote.address.path.strip('/')}/{reference.chart}".strip("/")
        if reference.chart:
            # A tag cannot hold a plus sign, so Helm writes an underscore.
            versions = [tag.replace("_", "+") for tag in await registry.tags_of(web, name)]
            return Result(await _highest(reference, versions))
        found = await registry.digest_of(web, name, tag := reference.asked)
        if not found and range_in(tag):
            tag = await _highest(reference, await registry.tags_of(web, name))
            found = await registry.digest_of(web, name, tag)
        if not found:
            raise _Missing(reference)
        return Result(found, tag)


async def _highest(reference: Reference, versions: list[str]) -> str:
    wanted = range_in(reference.asked)
    if not (wanted and (highest := await asyncio.to_thread(wanted.highest, versions))):
        raise _Missing(reference)
    return highest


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
