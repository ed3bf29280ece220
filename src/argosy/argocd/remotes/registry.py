"""The tags of an image or a chart in an OCI registry, and their digests."""

import hashlib
import re
from urllib.parse import quote

import msgspec

from argosy.argocd.remotes.remote import NO_SUCH_REPOSITORY, Refusal, TooLarge
from argosy.argocd.remotes.web import Web
from argosy.core.effects import EffectError

_MAX_BODY = 4 << 20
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


async def tags_of(web: Web, name: str) -> list[str]:
    tags: list[str] = []
    while len(tags) <= _MAX_TAGS:
        # The next page's link could lead to another host, so only its presence counts.
        query = f"?n=1000&last={quote(tags[-1], safe='')}" if tags else ""
        answer = web.accepted(await web.from_registry(f"{_path(name)}/tags/list{query}", _MAX_BODY))
        try:
            page = msgspec.json.decode(answer.body, type=_Page).tags or []
        except msgspec.DecodeError:
            raise EffectError("the registry's list of tags cannot be read, or is too long") from None
        tags += page
        if not (page and "next" in answer.headers.get("Link", "")):
            return [tag for tag in tags if _TAG.fullmatch(tag)]
    raise TooLarge(f"it has more than {_MAX_TAGS} tags")


async def digest_of(web: Web, name: str, tag: str) -> str | None:
    if not _TAG.fullmatch(tag):
        return None
    answer = await web.from_registry(f"{_path(name)}/manifests/{tag}", _MAX_BODY, accept=_MANIFESTS)
    if answer.status == 404:
        return None
    if len(web.accepted(answer).body) > _MAX_BODY:
        raise TooLarge(f"its manifest is larger than {_MAX_BODY >> 20} MiB")
    return f"sha256:{hashlib.sha256(answer.body).hexdigest()}"


def _path(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise Refusal("NotFound", NO_SUCH_REPOSITORY)
    return f"/v2/{name}"
