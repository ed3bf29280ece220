"""The objects of one kind, kept current by a watch, as far as the user may read them."""

from collections.abc import Callable

from argosy.argocd import application_status
from argosy.core.apikinds import APPLICATION
from argosy.core.objects import ApiKind, Obj, Ref, ref_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.kube.client import Client
from argosy.kube.errors import ApiError, KubeError
from argosy.kube.reflector import Reflector

_RETRY_SECONDS = 2
_REFUSED_SECONDS = 10


class Feed(Reflector[Obj]):
    """With no namespace it reads all or, `or_own` and for someone who may not list all, the context's."""

    page_size = 500  # As kubectl's. Someone waits, and each page is a round trip.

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
        super().__init__(client, api_kind, selector)
        self.objects: dict[Ref, Obj] = {}
        self.answered = False
        """Whether its first list has come, or been refused."""
        self.refusal: ApiError | None = None
        """Why it holds nothing: the kind is forbidden, or not served."""
        self.confined_to: str | None = None
        """The one namespace that it reads, where it was to read all."""
        self.failure: KubeError | None = None
        """Why what it holds may be out of date."""
        self._changed, self._wanted = changed, namespace
        self._may_confine = or_own and namespace is None

    async def read(self) -> None:
        """Lists once. `run` then keeps it current, through outages and changes of rights."""
        try:
            await self.list()
        except ApiError as failure:
            if failure is not self.refusal:
                raise

    async def list(self) -> None:
        self.namespace = self._wanted
        try:
            await super().list()
        except ApiError as refusal:
            if refusal.code == 403 and self._may_confine and await self._list_own_namespace():
                return
            if refusal.code in (403, 404):
                self._hold({}, refusal)
            raise

    async def list_and_watch(self) -> None:
        await super().list_and_watch()
        if self.confined_to:
            self.version = None

    def keep(self, obj: Obj) -> Obj:
        obj["metadata"].pop("managedFields", None)
        return application_status.trim(obj) if self.api_kind == APPLICATION else obj

    def replace(self, listed: dict[Ref, Obj], version: str) -> None:
        self._hold(listed, None)

    def observe(self, obj: Obj, *, deleted: bool) -> None:
        if deleted:
            self.objects.pop(ref_of(obj), None)
        else:
            self.objects[ref_of(obj)] = self.keep(obj)
        self._changed()

    def failed(self, failure: KubeError) -> float:
        self.version = None
        code = failure.code if isinstance(failure, ApiError) else None
        if code not in (403, 404, 410):  # Someone may list and not watch.
            self.failure = failure
            self._changed()
        return _REFUSED_SECONDS if code == 403 or failure is self.refusal else _RETRY_SECONDS

    async def _list_own_namespace(self) -> bool:
        api = await self.client.api(self.api_kind)
        if api and api.namespaced:
            self.namespace = self.client.connection.namespace
            try:
                await super().list()
                return True
            except ApiError as refusal:
                if refusal.code != 403:
                    raise
        return False

    def _hold(self, objects: dict[Ref, Obj], refusal: ApiError | None) -> None:
        self.objects, self.refusal, self.failure = objects, refusal, None
        self.answered = True
        self.confined_to = self.namespace if self._may_confine and not refusal else None
        self._changed()
