"""The verbs of the Kubernetes API, for any kind. Use as `async with Client(connection) as client`."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, Self
from urllib.parse import quote

import msgspec

from argosy.core.objects import Api, ApiKind, Obj, Ref, api_kind_of, json_for_yaml, ref_of, without_none
from argosy.core.selectors import EVERYTHING, Selector
from argosy.kube.connection import Connection
from argosy.kube.errors import ApiError, NotServed, Unreachable
from argosy.kube.transport import Transport

JSON = "application/json"
MERGE_PATCH = "application/merge-patch+json"
JSON_PATCH = "application/json-patch+json"
_APPLY_PATCH = "application/apply-patch+yaml"
_METADATA = "application/json;as=PartialObjectMetadata{};g=meta.k8s.io;v=v1"
# Small, because the operator lists many kinds at once when it starts, and its peak memory stays with it.
_PAGE_SIZE = 100
_WATCH_GRACE_SECONDS = 5

BEFORE_WRITE: ContextVar[Callable[[], None] | None] = ContextVar("before_write", default=None)
"""What every client that this task makes calls before a write. So an effect's checks the Lease."""


class Client:
    def __init__(
        self,
        connection: Connection,
        *,
        manager: str = "argosy-cli",
        seconds: float = 30,
        max_answer_bytes: int | None = None,
    ) -> None:
        self.connection = connection
        self.manager = manager
        self.before_write = BEFORE_WRITE.get()
        self._seconds = seconds
        self._max_answer_bytes = max_answer_bytes
        self._transport = Transport(connection)
        self._apis: dict[ApiKind, Api] = {}

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._transport.close()

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        *,
        params: Mapping[str, str | None] | None = None,
        content_type: str = JSON,
        accept: str = JSON,
    ) -> Obj:
        check = None if method == "GET" else self.before_write
        headers = {"Accept": accept, "Content-Type": content_type}
        encoded = None if body is None else _encoded(body, content_type)
        query = without_none(params or {})
        sending = self._transport.send(method, path, query, headers, encoded, self._seconds, check)
        async with sending as response:
            answer = bytearray()
            async for chunk in response.content.iter_any():
                answer += chunk
                if self._max_answer_bytes and len(answer) > self._max_answer_bytes:
                    raise Unreachable(f"{self.connection.server} sent over {self._max_answer_bytes} bytes")
            return self._decoded(answer)

    async def api(self, api_kind: ApiKind, *, refresh: bool = False) -> Api | None:
        """None if the kind is not served. That answer is never remembered: a CRD can arrive any time."""
        if refresh or api_kind not in self._apis:
            try:
                served = (await self.request("GET", _root(api_kind))).get("resources", [])
            except ApiError as refusal:
                if refusal.code != 404:
                    raise
                served = []
            self._apis.pop(api_kind, None)
            for entry in served:
                if "/" not in entry["name"]:
                    self._apis[ApiKind(api_kind.api_version, entry["kind"])] = Api(
                        entry["name"], entry["namespaced"]
                    )
        return self._apis.get(api_kind)

    def learn(self, apis: Mapping[ApiKind, Api]) -> None:
        """From a discovery of all groups at once, which spares `api` a request for each."""
        self._apis |= apis

    async def path(self, api_kind: ApiKind, namespace: str | None = None, *rest: str | None) -> str:
        """`rest` is a name, and then a subresource."""
        api = await self.api(api_kind)
        if api is None:
            raise NotServed(*api_kind)
        scope = ("namespaces", namespace) if namespace and api.namespaced else ()
        steps = [step for step in (*scope, api.plural, *rest) if step is not None]
        if any(step in ("", ".", "..") or "/" in step for step in steps):
            raise ApiError(404, {"message": f"{'/'.join(steps)} is not a legal name"})
        return "/".join([_root(api_kind), *(quote(step, safe="") for step in steps)])

    async def get(self, ref: Ref, *, metadata_only: bool = False) -> Obj | None:
        accept = _METADATA.format("") if metadata_only else JSON
        try:
            return await self.request("GET", await self.path(*ref), accept=accept)
        except ApiError as refusal:
            if refusal.code == 404:
                return None
            raise

    async def pages(
        self,
        api_kind: ApiKind,
        namespace: str | None = None,
        selector: Selector = EVERYTHING,
        *,
        metadata_only: bool = False,
        size: int | None = None,
    ) -> AsyncIterator[tuple[list[Obj], str]]:
        """Each page's objects, and the resource version from which a watch goes on."""
        path = await self.path(api_kind, namespace)
        params = {"limit": str(size or _PAGE_SIZE), "labelSelector": str(selector) or None}
        accept = _METADATA.format("List") if metadata_only else JSON
        while True:
            page = await self.request("GET", path, params=params, accept=accept)
            yield (
                [_typed(item, api_kind) for item in page["items"] or []],
                page["metadata"]["resourceVersion"],
            )
            params["continue"] = page["metadata"].get("continue")
            if not params["continue"]:
                return

    async def list(
        self, api_kind: ApiKind, namespace: str | None = None, selector: Selector = EVERYTHING
    ) -> list[Obj]:
        return [obj async for objects, _ in self.pages(api_kind, namespace, selector) for obj in objects]

    async def watch(
        self,
        api_kind: ApiKind,
        resource_version: str,
        namespace: str | None = None,
        selector: Selector = EVERYTHING,
        *,
        metadata_only: bool = False,
        seconds: int = 60,
    ) -> AsyncIterator[tuple[str, Obj]]:
        """Event types (BOOKMARK too) and objects, for `seconds`. A watch gone silent is `Unreachable`."""
        params = {
            "watch": "true",
            "allowWatchBookmarks": "true",
            "resourceVersion": resource_version,
            "timeoutSeconds": str(seconds),
            "labelSelector": str(selector),
        }
        path = await self.path(api_kind, namespace)
        headers = {"Accept": _METADATA.format("") if metadata_only else JSON}
        async with self._transport.send(
            "GET", path, params, headers, None, seconds + _WATCH_GRACE_SECONDS
        ) as response:
            unfinished = b""
            async for chunk in response.content.iter_any():
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                for event in map(self._decoded, lines):
                    if event["type"] == "ERROR":
                        raise ApiError(event["object"].get("code", 500), event["object"])
                    yield event["type"], _typed(event["object"], api_kind)

    async def create(self, obj: Obj, *, dry_run: bool = False) -> Obj:
        path = await self.path(api_kind_of(obj), obj["metadata"].get("namespace"))
        return await self.request("POST", path, obj, params=self._write_params(None, dry_run))

    async def update(self, obj: Obj, *, subresource: str | None = None) -> Obj:
        path = await self.path(*ref_of(obj), subresource)
        return await self.request("PUT", path, obj, params={"fieldManager": self.manager})

    async def apply(
        self, obj: Obj, *, manager: str | None = None, force: bool = True, dry_run: bool = False
    ) -> Obj:
        """Server-side apply. With `resourceVersion: "1"` it only creates; with a `uid` it only updates."""
        params = {**self._write_params(manager, dry_run), "force": str(force).lower()}
        path = await self.path(*ref_of(obj))
        return await self.request("PATCH", path, obj, params=params, content_type=_APPLY_PATCH)

    async def patch(
        self,
        ref: Ref,
        patch: Any,
        *,
        content_type: str = MERGE_PATCH,
        subresource: str | None = None,
        manager: str | None = None,
        dry_run: bool = False,
    ) -> Obj:
        path = await self.path(*ref, subresource)
        params = self._write_params(manager, dry_run)
        return await self.request("PATCH", path, patch, params=params, content_type=content_type)

    async def delete(
        self,
        ref: Ref,
        *,
        uid: str | None = None,
        resource_version: str | None = None,
        propagation: str = "Background",
    ) -> Obj | None:
        """The object if finalizers still hold it; None if it is gone, or was already."""
        preconditions = without_none({"uid": uid, "resourceVersion": resource_version})
        try:
            answer = await self.request(
                "DELETE",
                await self.path(*ref),
                {"propagationPolicy": propagation, "preconditions": preconditions},
            )
        except ApiError as refusal:
            if refusal.code == 404:
                return None
            raise
        return answer if answer.get("metadata", {}).get("deletionTimestamp") else None

    def _write_params(self, manager: str | None, dry_run: bool) -> dict[str, str | None]:
        return {
            "fieldManager": manager or self.manager,
            "fieldValidation": "Strict",
            "dryRun": "All" if dry_run else None,
        }

    def _decoded(self, body: bytes | bytearray) -> Obj:
        try:
            return msgspec.json.decode(body, type=dict)
        except msgspec.DecodeError:
            raise Unreachable(
                f"{self.connection.server} does not answer as a Kubernetes API server"
            ) from None


def _encoded(body: Any, content_type: str) -> bytes:
    return json_for_yaml(body).encode() if content_type == _APPLY_PATCH else msgspec.json.encode(body)


@lru_cache(maxsize=1024)
def _root(api_kind: ApiKind) -> str:
    return f"/{'apis' if api_kind.group else 'api'}/{quote(api_kind.api_version)}"


def _typed(obj: Obj, api_kind: ApiKind) -> Obj:
    """Items of a built-in list name no kind, and metadata-only objects name their own."""
    obj["apiVersion"], obj["kind"] = api_kind
    return obj
