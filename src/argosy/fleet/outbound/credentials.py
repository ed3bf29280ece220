"""Credentials that are written where all who may read the resource see them."""

from collections.abc import Iterator

from argosy.core.findings import FieldPath, Finding, warning
from argosy.fleet.outbound.model import Access

_HEADERS = ("authorization", "proxy-authorization", "x-api-key", "cookie")
_WEBHOOKS = ("https://hooks.slack.com/", "https://discord.com/api/webhooks/", "https://chat.googleapis.com/")
_PROBLEM = "is a credential that all who may read this resource can see"


def open_credentials(access: Access, path: FieldPath, url: str = "") -> Iterator[Finding]:
    if url.startswith(_WEBHOOKS):
        yield warning((*path, "url"), _PROBLEM, "put it into a Secret, and use urlSecretRef")
    for index, header in enumerate(access.headers):
        if header.value and header.name.lower() in _HEADERS:
            remedy = "put it into a Secret, and use valueSecretRef"
            yield warning((*path, "headers", index, "value"), _PROBLEM, remedy)
