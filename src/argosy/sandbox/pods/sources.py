"""What a Pod reads from its cluster: ConfigMaps, Secrets, tokens and its own fields."""

import base64
import re

from argosy.core.objects import ApiKind, Obj, Ref, decode_data, dig
from argosy.kube.client import Client
from argosy.sandbox.pods import CannotStart
from argosy.sandbox.ports import LOOPBACK
from argosy.sandbox.tokens import request_token


class Sources:
    def __init__(self, pod: Obj, client: Client) -> None:
        self.read: set[Ref] = set()
        self._pod = pod
        self._client = client
        self._objects: dict[Ref, Obj | None] = {}
        self._tokens: dict[str | None, str] = {}

    def forget(self) -> None:
        """Read ConfigMaps and Secrets afresh from now on."""
        self._objects.clear()

    async def data(self, api_kind: ApiKind, reference: Obj, reason: str) -> dict[str, bytes]:
        """The data of a Secret or ConfigMap. If it is required and missing, the Pod waits with `reason`."""
        ref = api_kind.ref(reference["name"], self._pod["metadata"]["namespace"])
        self.read.add(ref)
        if ref not in self._objects:
            self._objects[ref] = await self._client.get(ref)
        obj = self._objects[ref]
        if obj is None and not reference.get("optional"):
            raise CannotStart(reason, f'{api_kind.kind.lower()} "{ref.name}" not found')
        if api_kind.kind == "Secret":
            return decode_data(obj)
        text = {key: value.encode() for key, value in dig(obj, "data", default={}).items()}
        return text | {k: base64.b64decode(v) for k, v in dig(obj, "binaryData", default={}).items()}

    async def token(self, audience: str | None) -> str:
        """Bound to the Pod, so it ends with it."""
        if audience not in self._tokens:
            metadata = self._pod["metadata"]
            pod = {"apiVersion": "v1", "kind": "Pod", "name": metadata["name"], "uid": metadata["uid"]}
            self._tokens[audience] = await request_token(
                self._client,
                metadata["namespace"],
                self._pod["spec"]["serviceAccountName"],
                {"boundObjectRef": pod, "audiences": [audience] if audience else []},
            )
        return self._tokens[audience]

    def field(self, path: str) -> str:
        if path in ("status.podIP", "status.hostIP"):
            return LOOPBACK
        if match := re.fullmatch(r"metadata\.(\w+)\['(.*)'\]", path):
            return str(dig(self._pod, "metadata", *match.groups(), default=""))
        return str(dig(self._pod, *path.split("."), default=""))
