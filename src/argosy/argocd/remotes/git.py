"""Lists a git repository's references, and fetches the trees of their tips. It needs no git program."""

import re
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Sequence
from contextlib import asynccontextmanager
from typing import NamedTuple

from dulwich.protocol import pkt_line

from argosy.argocd.remotes.ranking import highest
from argosy.argocd.remotes.remote import NO_SUCH_REPOSITORY, OffLimits, Refusal, Remote, TooLarge
from argosy.argocd.remotes.unpacking import MAX_DOWNLOAD, unpacked
from argosy.argocd.remotes.web import connected
from argosy.argocd.version_ranges import range_in, version_of
from argosy.core.fairness import turn_of

MAX_LISTING = 16 << 20
"""Bytes, for some 250,000 references."""
SNAPSHOT = "the commit's snapshot"

_CHUNK = 1 << 16
_LENGTH = re.compile(rb"[0-9a-f]{4}")
_REFERENCE = re.compile(rb"([0-9a-f]{40}) ([^\0\n]+)(?:\0(.*))?\n?")
_SERVICE = pkt_line(b"# service=git-upload-pack\n") + pkt_line(None)
_WISHES = (
    "multi_ack",
    "multi_ack_detailed",
    "side-band-64k",
    "ofs-delta",
    "shallow",
    "no-progress",
    "filter",
)


class Tip(NamedTuple):
    reference: str
    commit: str
    target: str
    """The commit, or the annotated tag that leads to it. A server may give only what it has listed."""


class Listing:
    """What git-upload-pack says first."""

    def __init__(self, tenant: str) -> None:
        self.capabilities: list[str] = []
        self._tenant = tenant
        self._hashes: dict[str, str] = {}

    def take(self, data: bytes) -> bytes | None:
        """Gives what is left after the last whole packet, or None at the end of the list."""
        start = 0
        while len(data) >= start + 4:
            length = int(data[start : start + 4], 16) if _LENGTH.match(data, start) else 1
            if length == 0:
                return None
            if length <= 4:
                raise Refusal("NotFound", NO_SUCH_REPOSITORY)
            if len(data) < start + length:
                break
            if match := _REFERENCE.fullmatch(data, start + 4, start + length):
                self._hashes[match[2].decode(errors="replace")] = match[1].decode()
                self.capabilities = self.capabilities or (match[3] or b"").decode(errors="replace").split()
            start += length
        return data[start:]

    async def resolve(self, revision: str, tag_prefix: str = "") -> Tip | None:
        """As Argo CD does. Where a branch and a tag have the same name, it is the branch."""
        if wanted := range_in(revision):
            start = f"refs/tags/{tag_prefix}"
            tags = (name.removeprefix(start) for name in self._hashes if name.startswith(start))
            tag = await highest(wanted, tags, self._tenant)
            revision = start + tag if tag else revision
        elif version_of(revision):
            revision = tag_prefix + revision
        for folder in ("", "refs/heads/", "refs/tags/", "refs/", "refs/remotes/"):
            if target := self._hashes.get(name := folder + revision):
                return Tip(name, self._hashes.get(name + "^{}", target), target)
        return None


class Session(NamedTuple):
    remote: Remote
    listing: Listing
    exchange: Callable[[bytes], Awaitable[bytes]]

    async def entries(self, tips: Collection[Tip], paths: Sequence[str]) -> dict[str, list[str]]:
        """By commit, what it has at each path: equal for equal content, and empty for none. Ask only once.

        It fetches no history, and no file's content from a server that can leave it out.
        """
        offered = self.listing.capabilities
        if "shallow" not in offered:
            raise TooLarge("the server gives a commit only with all its history")
        first, *others = sorted({tip.target for tip in tips})
        lines = [
            " ".join(["want", first, *(wish for wish in _WISHES if wish in offered)]),
            *(f"want {target}" for target in others),
            "deepen 1",
            *(["filter blob:none"] if "filter" in offered else []),
        ]
        request = b"".join(pkt_line(f"{line}\n".encode()) for line in lines)
        answer = await self.exchange(request + pkt_line(None) + pkt_line(b"done\n"))
        commits = " ".join({tip.commit for tip in tips})
        return await unpacked(self.remote, answer, SNAPSHOT, dict[str, list[str]], "trees", commits, *paths)


@asynccontextmanager
async def session(remote: Remote, max_listing: int) -> AsyncIterator[Session]:
    connect = _over_http if remote.address.scheme in ("http", "https") else _over_stream
    async with connect(remote, max_listing) as opened:
        yield opened


@asynccontextmanager
async def _over_http(remote: Remote, max_listing: int) -> AsyncIterator[Session]:
    async with connected(remote) as web:
        listed = await web.file("/info/refs?service=git-upload-pack", max_listing + len(_SERVICE))
        if not listed.startswith(_SERVICE):
            problem = "The server does not speak git's smart HTTP protocol"
            raise OffLimits(problem, "check the URL, or name the chart if it is a chart repository")
        starts = iter(range(len(_SERVICE), len(listed), _CHUNK))

        async def read(count: int) -> bytes:
            start = next(starts, len(listed))
            return listed[start : start + count]

        async def exchange(request: bytes) -> bytes:
            kind = "application/x-git-upload-pack"
            headers = {"content_type": f"{kind}-request", "accept": f"{kind}-result"}
            return await web.file("/git-upload-pack", MAX_DOWNLOAD, request, **headers)

        yield Session(remote, await _listing(remote, read, max_listing), exchange)


@asynccontextmanager
async def _over_stream(remote: Remote, max_listing: int) -> AsyncIterator[Session]:
    from argosy.argocd.remotes.streams import upload_pack  # SSH is slow to load.

    async with upload_pack(remote) as (reader, writer):
        asked = False

        async def exchange(request: bytes) -> bytes:
            nonlocal asked
            asked, answer = True, bytearray()
            writer.write(request)
            while len(answer) <= MAX_DOWNLOAD and (more := await reader.read(_CHUNK)):
                answer += more
            return bytes(answer)

        yield Session(remote, await _listing(remote, reader.read, max_listing), exchange)
        if not asked:
            # Or the server logs that we hung up.
            writer.write(pkt_line(None))


async def _listing(remote: Remote, read: Callable[[int], Awaitable[bytes]], limit: int) -> Listing:
    listing, pending, size = Listing(remote.tenant), b"", 0
    while size <= limit:
        if not (more := await read(_CHUNK)):
            raise Refusal("NotFound", NO_SUCH_REPOSITORY)
        async with turn_of(remote.tenant):
            if (rest := listing.take(pending + more)) is None:
                return listing
        pending, size = rest, size + len(more)
    raise TooLarge(f"its list of branches and tags is larger than {limit >> 20} MiB")
