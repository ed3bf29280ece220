"""Answers a `Poll` by listing a namespace again and again, for as long as a plan reads it."""

from dataclasses import dataclass, field
from typing import TypeVar

from argosy.core.effects import Effect, EffectError
from argosy.core.objects import ApiKind, Obj
from argosy.core.world import Poll
from argosy.kube.client import Client
from argosy.kube.errors import KubeError

T = TypeVar("T")

_MAX_OBJECTS = 500


@dataclass(frozen=True)
class Polling(Effect[T]):
    lifetime = 15

    client: Client = field(compare=False, repr=False)
    poll: Poll[T]
    namespace: str

    async def run(self) -> T:
        try:
            objects = [obj for listing in self.poll.listings for obj in await self._first_page(*listing)]
        except KubeError as failed:
            raise EffectError(str(failed)) from None
        return self.poll.summary(objects)

    async def _first_page(self, api_kind: ApiKind, field_selector: str) -> list[Obj]:
        params = {"limit": str(_MAX_OBJECTS), "fieldSelector": field_selector}
        page = await self.client.request(
            "GET", await self.client.path(api_kind, self.namespace), params=params
        )
        return [{**item, "kind": api_kind.kind} for item in page["items"] or []]
