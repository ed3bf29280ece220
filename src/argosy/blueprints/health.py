"""What the status of an object of any kind says. Other operators' kinds can give it any shape."""

from argosy.argocd.application_status import state_of
from argosy.core.apikinds import APPLICATION, CRD, DEPLOYMENT, NAMESPACE, STATEFUL_SET
from argosy.core.objects import ApiKind, Obj, api_kind_of, canonical_json, dig
from argosy.core.status import bounded, is_rolled_out

_DAEMON_SET = ApiKind("apps/v1", "DaemonSet")
_JOB = ApiKind("batch/v1", "Job")
_CONDITIONS = {_JOB: "Complete", CRD: "Established"}
_PHASES = {NAMESPACE: "Active", ApiKind("v1", "PersistentVolumeClaim"): "Bound"}


def is_observed(obj: Obj) -> bool:
    """False if the status says that it is of an earlier spec. Some operators write the number as text."""
    generation = dig(obj, "metadata", "generation")
    observed = dig(obj, "status", "observedGeneration") or _condition(obj, "Ready").get("observedGeneration")
    named = [observed] if observed else [dig(each, "observedGeneration") for each in _conditions(obj)]
    return not (generation and any(named)) or str(generation) in map(str, named)


def why_stalled(obj: Obj) -> str | None:
    api_kind = api_kind_of(obj)
    if api_kind == DEPLOYMENT:
        progressing = _condition(obj, "Progressing")
        return _words(progressing) if progressing.get("reason") == "ProgressDeadlineExceeded" else None
    condition = _condition(obj, "Failed" if api_kind == _JOB else "Stalled")
    if condition.get("status") == "True":
        return _words(condition) or "it gives no reason"
    if str(dig(obj, "status", "phase")).lower() == "failed":
        return message_of(obj) or "its phase is Failed"
    return None


def message_of(obj: Obj) -> str:
    status, ready = dig(obj, "status"), _condition(obj, "Ready")
    is_unready = ready.get("status") != "True"
    return brief(dig(status, "message") or (is_unready and _words(ready)) or dig(status, "reason") or "")


def brief(message: object) -> str:
    return bounded(message if isinstance(message, str) else canonical_json(message), 500)


def why_not_ready(obj: Obj, *, reports: bool) -> str | None:
    """`reports` says that its kind has a Ready condition, so that the lack of one means not yet."""
    api_kind = api_kind_of(obj)
    if api_kind in (DEPLOYMENT, STATEFUL_SET):
        return None if is_rolled_out(obj) else _rolling_out(obj)
    if api_kind == _DAEMON_SET:
        counts = ("desiredNumberScheduled", "updatedNumberScheduled", "numberReady")
        wanted, updated, ready = (dig(obj, "status", count, default=0) for count in counts)
        is_ready = dig(obj, "status", "observedGeneration") and min(updated, ready) >= wanted
        return None if is_ready else f"has {min(updated, ready)} of {wanted} Pods ready"
    if api_kind == APPLICATION:
        state = state_of(obj)
        aspects = f"is {state.sync} and {state.health}" if state.current else "has not been compared yet"
        return None if state.done() else aspects
    if api_kind in _PHASES:
        phase = dig(obj, "status", "phase", default="Pending")
        return None if phase == _PHASES[api_kind] else f"is {phase}"
    name = _CONDITIONS.get(api_kind, "Ready")
    condition = _condition(obj, name)
    if condition.get("status") == "True" or not (condition or reports or api_kind in _CONDITIONS):
        return None
    return f"is not {name}" + (f" ({words})" if (words := _words(condition)) else "")


def _rolling_out(workload: Obj) -> str:
    wanted = dig(workload, "spec", "replicas", default=1)
    ready = min(dig(workload, "status", count, default=0) for count in ("updatedReplicas", "readyReplicas"))
    return f"has {ready} of {wanted} replicas ready" if ready < wanted else "is still replacing its Pods"


def _conditions(obj: Obj) -> list[Obj]:
    conditions = dig(obj, "status", "conditions")
    return conditions if isinstance(conditions, list) else []


def _condition(obj: Obj, name: str) -> Obj:
    return next((condition for condition in _conditions(obj) if dig(condition, "type") == name), {})


def _words(condition: Obj) -> str:
    return brief(condition.get("message") or condition.get("reason") or "")
