"""One try at a repository, with the credentials and the trust that Argo CD has for it."""

import re
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from argosy.argocd.remotes.remote import NO_SUCH_REPOSITORY, Reason, Refusal, Remote
from argosy.core.effects import Effect

_REFERENCES = re.compile(rb"0000|[0-9a-f]{4}[0-9a-f]{4}")


class Verdict(NamedTuple):
    reason: Reason | Literal["Reachable", "Unreachable"]
    message: str
    """Our own words only: a server's could repeat a credential, or show what is not a repository."""


REACHABLE = Verdict("Reachable", "The repository answers")


@dataclass(frozen=True)
class Probe(Remote, Effect[Verdict]):
    """Fails where the server gives no answer, so that it is soon tried again."""

    lifetime: ClassVar[float | None] = 300

    async def run(self) -> Verdict:
        try:
            if self.address.scheme in ("ssh", "git"):
                return await self._try_upload_pack()
            from argosy.settings.repositories.probe_web import probe_web

            return await probe_web(self)
        except Refusal as refusal:
            return Verdict(refusal.reason, str(refusal))

    async def _try_upload_pack(self) -> Verdict:
        from argosy.argocd.remotes.streams import upload_pack

        async with upload_pack(self) as (reader, _):
            found = _REFERENCES.match(await reader.read(8))
            return REACHABLE if found else Verdict("NotFound", NO_SUCH_REPOSITORY)
