"""Answers admission requests with the findings of the same planner that would run afterwards."""

import asyncio
from typing import Any

import msgspec
from aiohttp import web

from argosy.core.fairness import Slots
from argosy.core.findings import Blocked, Finding, Severity, error
from argosy.core.kind import Kind
from argosy.core.nulls import nulls_lost
from argosy.core.objects import ApiKind, Obj
from argosy.core.plan import Plan
from argosy.core.status import bounded
from argosy.engine import metrics
from argosy.engine.registry import Registry
from argosy.engine.world import LiveWorld, Waiter

PATH = "/validate"
TIMEOUT_SECONDS = 10
# Two objects of etcd's largest size, with room to spare.
MAX_REQUEST_BYTES = 8 << 20
MAX_WAITING_BYTES = 32 << 20
"""Of one tenant's requests together."""

MAX_NESTING = 100
# pydantic and libyaml take a whole spec in one call, which nothing interrupts.
MAX_VALUES = 50_000

_ANSWER_SECONDS = TIMEOUT_SECONDS - 1
_MAX_LISTED = 50


class _Kind(msgspec.Struct):
    group: str
    version: str
    kind: str


class _Request(msgspec.Struct, rename="camel"):
    """The objects stay undecoded until it is their tenant's turn."""

    uid: str
    kind: _Kind
    object: msgspec.Raw
    old_object: msgspec.Raw = msgspec.Raw(b"null")
    name: str = ""
    namespace: str = ""
    user_info: Obj = {}

    @property
    def tenant(self) -> str:
        return self.namespace or f"user {self.user_info.get('username')}"


class _Review(msgspec.Struct):
    request: _Request


class Admission:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._waiting_bytes = Slots(share=MAX_WAITING_BYTES)

    async def handle(self, http: web.Request) -> web.Response:
        """It is cancelled, and its plan with it, when the API server gives the request up."""
        try:
            request = msgspec.json.decode(body := await http.read(), type=_Review).request
        except msgspec.DecodeError:
            raise web.HTTPBadRequest(text="this is not an AdmissionReview") from None
        kind = self._registry.kinds.get(
            ApiKind(f"{request.kind.group}/{request.kind.version}", request.kind.kind)
        )
        if kind is None:
            verdict = _denial(503, "this replica of Argosy does not know the kind yet; try again")
        else:
            with metrics.ADMISSION_SECONDS.time():
                verdict = await self._judge(kind, request, len(body))
            metrics.ADMISSIONS.labels(request.kind.kind, "allowed" if verdict["allowed"] else "denied").inc()
        review = {
            "apiVersion": "admission.k8s.io/v1",
            "kind": "AdmissionReview",
            "response": {"uid": request.uid, **verdict},
        }
        return web.Response(body=msgspec.json.encode(review), content_type="application/json")

    async def _judge(self, kind: Kind[Any], request: _Request, size: int) -> Obj:
        async def plan_in(world: LiveWorld) -> Plan:
            subject = kind.api_kind.ref(request.name, request.namespace)
            return await world.plan(lambda _: _plan(kind, request, world), subject, kind.plan_seconds)

        if not self._waiting_bytes.take(request.tenant, size):
            limit = f"{MAX_WAITING_BYTES >> 20} MiB"
            return _denial(
                429, f"over {limit} of requests from {request.tenant} wait for Argosy; send fewer at once"
            )
        # A turn of its own: it cannot wait behind the same tenant's reconciles and probes.
        waiter = Waiter(self._registry.world, f"admission for {request.tenant}")
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                return _verdict((await waiter.until_known(plan_in)).findings)
        except TimeoutError:
            return _denial(503, f"Argosy could not check this within {_ANSWER_SECONDS} s; try again")
        finally:
            waiter.close()
            self._waiting_bytes.give_back(request.tenant, size)


def _plan(kind: Kind[Any], request: _Request, world: LiveWorld) -> Plan:
    obj = world.candidate = msgspec.json.decode(request.object)
    world.previous = msgspec.json.decode(request.old_object)
    if excess := _excess(obj.get("spec")):
        raise Blocked(error("spec", excess, ""))
    return Plan(findings=[*kind.plan(obj, world).findings, *nulls_lost(obj)])


def _excess(spec: object) -> str | None:
    level, values = [spec], 0
    for _ in range(MAX_NESTING + 1):
        parts = [part for part in level if isinstance(part, dict | list)]
        if not parts:
            return None
        if (values := values + sum(map(len, parts))) > MAX_VALUES:
            return f"holds more than {MAX_VALUES:,} values; split it"
        level = [member for part in parts for member in (part.values() if isinstance(part, dict) else part)]
    return f"is nested more than {MAX_NESTING} levels deep; flatten it"


def _verdict(findings: list[Finding]) -> Obj:
    errors = _listed([finding for finding in findings if finding.severity is Severity.ERROR])
    warnings = _listed([finding for finding in findings if finding.severity is not Severity.ERROR])
    if not errors:
        return {"allowed": True, "warnings": warnings}
    message = errors[0] if len(errors) == 1 else "".join(f"\n  {line}" for line in errors)
    return {**_denial(400, message), "warnings": warnings}


def _listed(findings: list[Finding]) -> list[str]:
    # The API server drops a warning that holds a line break.
    lines = list(dict.fromkeys(bounded(" ".join(str(finding).split())) for finding in findings))
    more = [f"and {len(lines) - _MAX_LISTED} more"] if len(lines) > _MAX_LISTED else []
    return lines[:_MAX_LISTED] + more


def _denial(code: int, message: str) -> Obj:
    return {"allowed": False, "status": {"code": code, "message": message}}
