"""The tags of an image or a chart in an OCI registry, and their digests."""

import hashlib
import re
from urllib.parse import quote

import msgspec

from argosy.argocd.remotes.remote import NO_SUCH_REPOSITORY, Refusal, TooLarge
from argosy.argocd.remotes.web import Web
from argosy.core.effects import EffectError
from argosy.core.fairness import turn_of

MAX_ANSWER = 4 << 20
"""Bytes of a manifest, or of all pages of tags."""
_MAX_TAGS = 100_000
_NAME = re.compile(r"[a-z0-9][-a-z0-9._]*(/[a-z0-9][-a-z0-9._]*)*")
_TAG = re.compile(r"\w[-\w.]{0,127}", re.ASCII)
_MANIFESTS = (
    "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, "
    "application/vnd.docker.distribution.manifest.v2+json, "
    "application/vnd.docker.distribution.manifest.list.v2+json"
)


class _Page(msgspec.Struct):
    tags: list[str] | None = None


async def tags_of(web: Web, name: str, limit: int) -> list[str]:
    tags, query, room = list[str](), "", limit
    while len(tags) <= _MAX_TAGS:
        answer = web.accepted(await web.from_registry(f"{_path(name)}/tags/list{query}", room))
        if (room := room - len(answer.body)) < 0:
            raise TooLarge(f"its list of tags is larger than {limit >> 20} MiB")
        async with turn_of(web.remote.tenant):
            try:
                page = msgspec.json.decode(answer.body, type=_Page).tags or []
            except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                raise EffectError("the registry's list of tags cannot be read") from None
            tags += filter(_TAG.fullmatch, page[: _MAX_TAGS + 1])
        if len(page) > _MAX_TAGS:
            break
        # The next page's link could lead to another host, so only its presence counts.
        if not (page and "next" in answer.headers.get("Link", "")):
            return tags
        query = f"?n=1000&last={quote(page[-1], safe='')}"
    raise TooLarge(f"it has more than {_MAX_TAGS} tags")


async def digest_of(web: Web, name: str, tag: str, limit: int) -> str | None:
    if not _TAG.fullmatch(tag):
        return None
    answer = await web.from_registry(f"{_path(name)}/manifests/{tag}", limit, accept=_MANIFESTS)
    if answer.status == 404:
        return None
    if len(web.accepted(answer).body) > limit:
        raise TooLarge(f"its manifest is larger than {limit >> 20} MiB")
    return f"sha256:{hashlib.sha256(answer.body).hexdigest()}"


def _path(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise Refusal("NotFound", NO_SUCH_REPOSITORY)
    return f"/v2/{name}"
