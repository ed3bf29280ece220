"""What an Application's status really says.

It has no observedGeneration, and old status outlives a change of spec: Healthy and Synced may describe
what was there before. Everything here reads a whole Application and a trimmed one alike.
"""

import re
from dataclasses import dataclass
from typing import Any

from argosy.argocd.numbers import as_floats
from argosy.core.conditions import bounded
from argosy.core.objects import Obj, dig, digest, without_none

REFRESH = "argocd.argoproj.io/refresh"
RESOURCES_FINALIZER = "resources-finalizer.argocd.argoproj.io"

_MAX_TEXT = 1000
_MAX_LISTED = 3
_NAMES = ("kind", "namespace", "name")
_RUNNING = ("Running", "Terminating")
_FAILED = ("Failed", "Error")
_UNREADY = ("Degraded", "Progressing", "Suspended")
_UNNAMED = "a resource of the app is Degraded; Argo CD names it with controller.resource.health.persist"


@dataclass(frozen=True)
class Problem:
    reason: str
    """Argo CD's condition type (such as ComparisonError), or SyncFailed, or Degraded."""
    message: str
    """Argo CD's own words, with the failing resource where it names one."""


@dataclass(frozen=True)
class AppState:
    sync: str
    health: str
    revisions: tuple[str, ...]
    """By source, resolved: a commit, a chart version or a digest."""
    current: bool
    """The status describes the wanted sources and destination."""
    operating: bool
    problem: Problem | None
    compared_at: str
    """Like `finished_at`, a timestamp of the controller's clock in whole seconds, or empty."""
    finished_at: str
    unready: str = ""
    """The first few resources that are not healthy, each with Argo CD's reason."""

    def done(self, since: str = "", healthy: tuple[str, ...] = ("Healthy",)) -> bool:
        """Synced and healthy at the wanted spec, by a comparison after the last sync and after `since`."""
        settled = self.current and not self.operating and self.problem is None
        fresh = self.compared_at != "" and self.compared_at >= max(since, self.finished_at)
        return settled and fresh and self.sync == "Synced" and self.health in healthy


def state_of(app: Obj | None, wanted: Obj | None = None) -> AppState:
    """`wanted` is the spec that the Application should have; by default, the one that it has."""
    status = dig(app, "status", default={})
    spec = dig(app, "spec", default={})
    target = _target(wanted or spec)
    applied = wanted is None or _target(spec) == target
    current = applied and _target(dig(status, "sync", "comparedTo", default={})) == target
    home = dig(spec, "destination", "namespace")
    return AppState(
        sync=dig(status, "sync", "status") or "Unknown",
        health=dig(status, "health", "status") or "Unknown",
        revisions=_revisions(dig(status, "sync", default={})),
        current=current,
        operating=dig(app, "operation") is not None or dig(status, "operationState", "phase") in _RUNNING,
        problem=_problem(status, target, current, home) if applied else None,
        compared_at=dig(status, "reconciledAt", default=""),
        finished_at=dig(status, "operationState", "finishedAt", default=""),
        unready=_causes(_unready(status), home),
    )


def unready_resources(app: Obj | None) -> list[tuple[str, str]]:
    """The kind and name of those that `AppState.unready` describes."""
    return [(r.get("kind", ""), r.get("name", "")) for r in _unready(dig(app, "status", default={}))]


def source_types(app: Obj | None) -> list[str]:
    """For each of `sources`, the tool that Argo CD has rendered it with, such as Helm."""
    return list(dig(app, "status", "sourceTypes", default=()))


def own_namespace(app: Obj) -> Obj | None:
    """How the Namespace to which it deploys compared, if that is one of its resources."""
    name = dig(app, "spec", "destination", "namespace")
    resources = dig(app, "status", "resources", default=())
    return next((r for r in resources if r.get("kind") == "Namespace" and r.get("name") == name), None)


def lists_health(app: Obj) -> bool:
    """Whether its resources' health is in its status, as with `controller.resource.health.persist`."""
    return bool(dig(app, "status", "resourceHealthSource") != "appTree")


def last_sync_failed(app: Obj) -> bool:
    """Whichever revision it was of."""
    return dig(app, "status", "operationState", "phase") in _FAILED


def has_resources_finalizer(app: Obj) -> bool:
    """In any of its spellings. With it, the Application's workloads go when it does."""
    return any(
        each.startswith(RESOURCES_FINALIZER) for each in dig(app, "metadata", "finalizers", default=())
    )


def last_synced(app: Obj) -> list[Obj]:
    """The sources of the last sync that succeeded, each with only its `targetRevision`."""
    last = dig(app, "status", "history", default=[])[-1:]
    sources = (source for entry in last for source in entry.get("sources") or [entry.get("source")])
    return [kept for source in sources if (kept := _only(source, "targetRevision"))]


def last_synced_revisions(app: Obj) -> tuple[str, ...]:
    """What those sources were resolved to."""
    return next(map(_revisions, dig(app, "status", "history", default=[])[-1:]), ())


def trim(app: Obj) -> Obj:
    """Keeps metadata and spec, and of the status only what this module reads."""
    kept: Obj = {key: app[key] for key in ("apiVersion", "kind", "metadata", "spec") if key in app}
    if app.get("operation") is not None:
        kept["operation"] = {}
    if status := app.get("status"):
        sync = _only(status.get("sync"), "status", "revision", "revisions")
        kept["status"] = without_none(
            {
                "sync": sync | {"comparedTo": _target(dig(status, "sync", "comparedTo", default={}))},
                "health": _only(status.get("health"), "status", "message"),
                "reconciledAt": status.get("reconciledAt"),
                "sourceTypes": status.get("sourceTypes"),
                "conditions": [_only(error, "type", "message") for error in _errors(status)] or None,
                "resources": _trimmed_resources(app) or None,
                "resourceHealthSource": status.get("resourceHealthSource"),
                "history": _trimmed_history(app),
                "operationState": _trimmed_operation(status.get("operationState")),
            }
        )
    return kept


def _trimmed_resources(app: Obj) -> list[Obj]:
    unready, namespace = _unready(app["status"]), own_namespace(app)
    kept = unready if namespace is None or namespace in unready else [*unready, namespace]
    compared = ("status", "requiresPruning")
    return [_only(r, *_NAMES, "health", *(compared if r is namespace else ())) for r in kept]


def _trimmed_history(app: Obj) -> list[Obj] | None:
    sources = last_synced(app)
    return [{"sources": sources, "revisions": list(last_synced_revisions(app))}] if sources else None


def _trimmed_operation(operation: Obj | None) -> Obj | None:
    if not operation:
        return None
    kept = _only(operation, "phase", "startedAt", "finishedAt")
    if _has_failed(operation):
        result = operation.get("syncResult") or {}
        failed = [_only(r, *_NAMES, "status", "hookPhase", "message") for r in _failed(operation)]
        kept |= _only(operation, "message", "retryCount")
        kept["syncResult"] = _only(result, "revision", "revisions") | _target(result) | {"resources": failed}
    return kept


def _only(fields: Obj | None, *keys: str) -> Obj:
    kept = {key: fields[key] for key in keys if fields and key in fields}
    if kept.get("message"):
        kept["message"] = _text(kept["message"])
    return kept


def _target(block: Obj) -> Obj:
    """Digests of the sources and the destination in a spec, a comparison or a sync's result."""
    if "sourcesDigest" in block:
        return _only(block, "sourcesDigest", "destinationDigest")
    sources = block.get("sources") or [block.get("source") or {}]
    return {
        "sourcesDigest": digest(_without_zeros(sources)),
        "destinationDigest": digest(_without_zeros(block.get("destination") or {})),
    }


def _without_zeros(value: Any) -> Any:
    """Go drops some empty fields and adds others. In Helm's values all count, but numbers get rounded."""
    if isinstance(value, list):
        return [_without_zeros(item) for item in value]
    if isinstance(value, dict):
        fields = (
            (key, as_floats(item) if key == "valuesObject" else _without_zeros(item))
            for key, item in value.items()
        )
        return {key: item for key, item in fields if item}
    return value


def _revisions(block: Obj) -> tuple[str, ...]:
    return tuple(block.get("revisions") or filter(None, [block.get("revision")]))


def _problem(status: Obj, target: Obj, current: bool, home: str | None) -> Problem | None:
    if current and (failure := _sync_failure(status, target, home)):
        return failure
    for error in _errors(status):
        # An invalid spec is never compared, so that error cannot wait for `current`.
        if current or error["type"] in ("InvalidSpecError", "DeletionError"):
            return Problem(error["type"], _text(error.get("message", "")))
    if current and dig(status, "health", "status") == "Degraded":
        degraded = [r for r in _unready(status) if r["health"]["status"] == "Degraded"]
        overall = dig(status, "health", "message") or _UNNAMED
        return Problem("Degraded", _causes(degraded, home) or _text(overall))
    return None


def _sync_failure(status: Obj, target: Obj, home: str | None) -> Problem | None:
    """The last sync's failure, if it was of this revision of these sources and still matters."""
    operation = status.get("operationState") or {}
    result = operation.get("syncResult") or {}
    if (
        not _has_failed(operation)
        or _target(result)["sourcesDigest"] != target["sourcesDigest"]
        or _revisions(result) != _revisions(status.get("sync") or {})
    ):
        return None
    failed = _failed(operation)
    # A failed hook leaves the app Synced. Any other failure is over once the objects are as they should be.
    if dig(status, "sync", "status") == "Synced" and all(r.get("status") == "SyncFailed" for r in failed):
        return None
    causes = "; ".join(_about(resource, resource.get("message"), home) for resource in failed)
    # The count and time of the next attempt would make each attempt a new message.
    summary = re.sub(r"\.? Retrying attempt #\d+ at .*", "", operation.get("message", ""))
    return Problem("SyncFailed", _text(causes or summary))


def _has_failed(operation: Obj) -> bool:
    phase = operation.get("phase")
    return phase in _FAILED or (phase in _RUNNING and bool(operation.get("retryCount")))


def _errors(status: Obj) -> list[Obj]:
    conditions = status.get("conditions") or ()
    return [condition for condition in conditions if condition.get("type", "").endswith("Error")][
        :_MAX_LISTED
    ]


def _unready(status: Obj) -> list[Obj]:
    """From 3.0 on, Argo CD lists resources' health only with `controller.resource.health.persist`."""
    resources = status.get("resources") or ()
    unready = (r for r in resources if dig(r, "health", "status") in _UNREADY)
    return sorted(unready, key=lambda r: _UNREADY.index(r["health"]["status"]))[:_MAX_LISTED]


def _causes(resources: list[Obj], home: str | None) -> str:
    causes = [_about(resource, dig(resource, "health", "message"), home) for resource in resources]
    return _text("; ".join(causes)) if causes else ""


def _failed(operation: Obj) -> list[Obj]:
    resources = dig(operation, "syncResult", "resources", default=())
    return [r for r in resources if r.get("status") == "SyncFailed" or r.get("hookPhase") in _FAILED][
        :_MAX_LISTED
    ]


def _about(resource: Obj, message: str | None, home: str | None) -> str:
    """One outside the app's own namespace is named with its own: a root may hold forty called argocd."""
    name, namespace = resource.get("name"), resource.get("namespace")
    if home and namespace and namespace != home:
        name = f"{namespace}/{name}"
    return f"{resource.get('kind')} {name}: {message or 'no cause given'}"


def _text(message: str) -> str:
    """Argo CD's errors can repeat a URL with its password."""
    return bounded(re.sub(r"(?<=://)[^/\s@]+@", "***@", message), _MAX_TEXT)
