"""The objects of one kind, kept current by a watch, as far as the user may read them."""

import asyncio
from collections.abc import Callable

from argosy.argocd import application_status
from argosy.core.apikinds import APPLICATION
from argosy.core.objects import ApiKind, Obj, Ref, ref_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError

_RETRY_SECONDS = 2
_REFUSED_SECONDS = 10


class Feed:
    """With no namespace it reads all or, `or_own` and for someone who may not list all, the context's."""

    def __init__(
        self,
        client: Client,
        api_kind: ApiKind,
        changed: Callable[[], None],
        namespace: str | None = None,
        selector: Selector = EVERYTHING,
        *,
        or_own: bool = False,
    ) -> None:
        self.api_kind = api_kind
        self.objects: dict[Ref, Obj] = {}
        self.refusal: ApiError | None = None
        """Why it holds nothing: the kind is forbidden, or not served."""
        self.confined_to: str | None = None
        """The one namespace that it reads, where it was to read all."""
        self.failure: KubeError | None = None
        """Why what it holds may be out of date."""
        self._client, self._changed, self._namespace, self._selector = client, changed, namespace, selector
        self._may_confine = or_own and namespace is None
        self._version: str | None = None

    async def read(self) -> None:
        self.refusal, self.confined_to = await self._list_widest()
        if self.refusal:
            self.objects = {}
        self.failure = None
        self._changed()

    async def keep_current(self) -> None:
        """Until it is cancelled. It outlasts a cluster that is away, and notices rights that change."""
        while True:
            try:
                await self._follow()
            except KubeError as failed:
                self._version = None
                if not (isinstance(failed, ApiError) and failed.code in (404, 410)):
                    self.failure = failed
                    self._changed()
                await asyncio.sleep(_RETRY_SECONDS)

    async def _follow(self) -> None:
        if self._version is None:
            await self.read()
        try:
            while not self.refusal:
                await self._take_events()
                if self.confined_to:
                    await self.read()
        except ApiError as refusal:
            if refusal.code != 403:  # Someone may list and not watch.
                raise
        self._version = None
        await asyncio.sleep(_REFUSED_SECONDS)

    async def _list_widest(self) -> tuple[ApiError | None, str | None]:
        refusal = await self._list(self._namespace)
        if refusal and refusal.code == 403 and self._may_confine:
            api, own = await self._client.api(self.api_kind), self._client.connection.namespace
            if api and api.namespaced and await self._list(own) is None:
                return None, own
        return refusal, None

    async def _list(self, namespace: str | None) -> ApiError | None:
        listed: dict[Ref, Obj] = {}
        try:
            async for page, version in self._client.pages(self.api_kind, namespace, self._selector):
                listed |= {ref_of(obj): _trimmed(obj) for obj in page}
                self._version = version
        except ApiError as refusal:
            if refusal.code in (403, 404):
                return refusal
            raise
        self.objects = listed
        return None

    async def _take_events(self) -> None:
        namespace = self.confined_to or self._namespace
        async for event, obj in self._client.watch(
            self.api_kind, self._version or "", namespace, self._selector
        ):
            self._version = obj["metadata"]["resourceVersion"]
            if event == "BOOKMARK":
                continue
            if event == "DELETED":
                self.objects.pop(ref_of(obj), None)
            else:
                self.objects[ref_of(obj)] = _trimmed(obj)
            self._changed()


def _trimmed(obj: Obj) -> Obj:
    obj["metadata"].pop("managedFields", None)
    return application_status.trim(obj) if obj["kind"] == APPLICATION.kind else obj
