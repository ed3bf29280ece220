"""Answers admission requests with the findings of the same planner that would run afterwards."""

import asyncio
from functools import partial

import msgspec
from aiohttp import web

from argosy.core.findings import Finding, Severity
from argosy.core.nulls import nulls_lost
from argosy.core.objects import Obj, api_kind_of, ref_of
from argosy.core.plan import Plan
from argosy.core.status import bounded
from argosy.engine import metrics
from argosy.engine.guard import guarded
from argosy.engine.registry import Registry
from argosy.engine.world import LiveWorld, Waiter

PATH = "/validate"
TIMEOUT_SECONDS = 10
# Two objects of etcd's largest size, with room to spare.
MAX_REQUEST_BYTES = 8 << 20

MAX_NESTING = 100
# pydantic and libyaml take a whole spec in one call, which nothing interrupts.
MAX_VALUES = 50_000

_ANSWER_SECONDS = TIMEOUT_SECONDS - 1
_MAX_LISTED = 50


class Admission:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    async def handle(self, http: web.Request) -> web.Response:
        try:
            request = msgspec.json.decode(await http.read())["request"]
            uid, kind = request["uid"], ref_of(request["object"]).api_kind
        except (msgspec.DecodeError, KeyError, TypeError):
            raise web.HTTPBadRequest(text="this is not an AdmissionReview") from None
        with metrics.ADMISSION_SECONDS.time():
            verdict = await self._judge(request["object"], request.get("oldObject"))
        if kind in self._registry.kinds:
            metrics.ADMISSIONS.labels(kind.kind, "allowed" if verdict["allowed"] else "denied").inc()
        review = {
            "apiVersion": "admission.k8s.io/v1",
            "kind": "AdmissionReview",
            "response": {"uid": uid, **verdict},
        }
        return web.Response(body=msgspec.json.encode(review), content_type="application/json")

    async def _judge(self, obj: Obj, previous: Obj | None) -> Obj:
        kind = self._registry.kinds.get(api_kind_of(obj))
        if kind is None:
            return _denial(503, "this replica of Argosy does not know the kind yet; try again")
        if excess := _excess(obj.get("spec")):
            return _denial(400, f"spec: {excess}")

        async def plan_in(world: LiveWorld) -> Plan:
            world.candidate, world.previous = obj, previous
            return guarded(
                lambda: world.read(partial(kind.plan, obj)), ref_of(obj), seconds=kind.plan_seconds
            )

        waiter = Waiter(self._registry.world)
        try:
            async with asyncio.timeout(_ANSWER_SECONDS):
                return _verdict([*(await waiter.until_known(plan_in)).findings, *nulls_lost(obj)])
        except TimeoutError:
            return _denial(503, f"Argosy could not check this within {_ANSWER_SECONDS} s; try again")
        finally:
            waiter.close()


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
