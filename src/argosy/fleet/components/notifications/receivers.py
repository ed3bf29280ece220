"""What is wrong in a receiver, and how a message reaches it. A URL from a Secret stays in the request."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar

from argosy.core.effects import Effect, EffectError
from argosy.core.findings import Blocked, FieldPath, Finding, error, waiting
from argosy.core.world import World
from argosy.fleet.components.notifications.model import Receiver
from argosy.fleet.outbound.credentials import open_credentials
from argosy.fleet.outbound.request import TIME_LIMIT, Request, address_of, request_to

_URL_FORM = "write it like https://host:port/path, in ASCII and without a user name"


@dataclass(frozen=True)
class Post(Effect[bool]):
    """The operator repeats one that fails, with back-off, and one that succeeds only after a restart."""

    request: Request
    payload: bytes = field(repr=False)
    time_limit: ClassVar[float] = TIME_LIMIT + 5

    async def run(self) -> bool:
        status = (await self.request.send(json=self.payload)).status
        if not 200 <= status < 300:
            redirect = ", and no redirect is followed" if 300 <= status < 400 else ""
            raise EffectError(f"{self.request.address} answers HTTP {status}{redirect}")
        return True


def receiver_findings(receivers: Sequence[Receiver], path: FieldPath) -> Iterator[Finding]:
    first: dict[str, int] = {}
    for index, receiver in enumerate(receivers):
        if receiver.url and not address_of(receiver.url):
            yield error((*path, index, "url"), "has no valid host, port and path", _URL_FORM)
        yield from open_credentials(receiver, (*path, index), receiver.url or "")
        if (twin := first.setdefault(receiver.key, index)) != index:
            yield error((*path, index), f"has the same URL as notify[{twin}]", "join their events")


def name_of(receiver: Receiver) -> str:
    if ref := receiver.url_secret_ref:
        return f"the URL in Secret {ref.name} (key {ref.key})"
    return ":".join(map(str, address_of(receiver.url or "") or ()))


def request_for(receiver: Receiver, world: World, namespace: str) -> Request:
    """Raises `Blocked`. Even the host of a webhook can be its credential, so no text names a Secret's."""
    if not (ref := receiver.url_secret_ref):
        return request_to(receiver.url or "", receiver, world, namespace)
    url = world.secret_text(namespace, ref, "").strip()
    if not address_of(url):
        raise Blocked(waiting("", "it is no valid URL", _URL_FORM))
    try:
        return replace(request_to(url, receiver, world, namespace), address="its host")
    except Blocked as unfit:
        if (finding := unfit.findings[0]).reason != "HostNotAllowed":
            raise
        problem = "the Platform's outbound.allowedHosts does not list its host and port"
        raise Blocked(replace(finding, problem=problem)) from None
