"""Why the Pods of a workload do not run, which neither its own status nor Argo CD's health says."""

import re
from collections.abc import Iterator

from argosy.core.apikinds import DEPLOYMENT, EVENT, POD
from argosy.core.objects import Obj, dig, is_deleting, labels_of
from argosy.core.status import bounded, condition_of
from argosy.core.world import Poll, World

WORKLOAD_KINDS = ("DaemonSet", "Deployment", "Job", "Pod", "StatefulSet")

_Key = tuple[str, str]
"""A kind and a name."""

_MAX_TEXT = 400
_FINISHED = ("Succeeded", "Failed")
# A kubelet reports these only as Events. Each counts only in the phase that it can hold up.
_EVENT_REASONS = {
    "Pending": ("FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox"),
    "Running": ("Unhealthy",),
}
# It names the Pod, which has another name at each attempt.
_REFUSAL_PREFIX = re.compile(r'^.{0,600}?pods "[^"]*" is forbidden: ')


def pod_failure(world: World, namespace: str, kind: str, name: str) -> str | None:
    """Ask only about a workload that is not ready: the namespace is polled for as long as anyone asks."""
    return (world.poll(_FAILURES, namespace) or {}).get((kind, name))


def _failures(objects: list[Obj]) -> dict[_Key, str]:
    """For each workload the latest: a refusal to create a Pod, or the trouble of a Pod that exists."""
    events = sorted((obj for obj in objects if obj["kind"] == EVENT.kind), key=_last_seen)
    pods = [
        obj for obj in objects if obj["kind"] == POD.kind and dig(obj, "status", "phase") not in _FINISHED
    ]
    warnings: dict[str, list[Obj]] = {}
    for event in events:
        warnings.setdefault(dig(event, "involvedObject", "uid"), []).append(event)
    failures, last_created = {}, {}
    for pod in sorted(pods, key=_created):
        last_created[key := _workload_of(pod)] = _created(pod)
        if failure := _failure_of(pod, warnings.get(dig(pod, "metadata", "uid"), [])):
            failures[key] = failure
    for event in events:
        key = _refused_workload(event)
        if event.get("reason") == "FailedCreate" and _last_seen(event) >= last_created.get(key, ""):
            failures[key] = f"its Pods are refused: {_REFUSAL_PREFIX.sub('', event.get('message', ''))}"
    return {key: bounded(" ".join(text.split()), _MAX_TEXT) for key, text in failures.items()}


_FAILURES = Poll(
    ((POD, ",".join(f"status.phase!={phase}" for phase in _FINISHED)), (EVENT, "type=Warning")), _failures
)


def _failure_of(pod: Obj, warnings: list[Obj]) -> str | None:
    if is_deleting(pod) or dig(condition_of(pod, "Ready"), "status") == "True":
        return None
    scheduled = condition_of(pod, "PodScheduled")
    if scheduled and scheduled["status"] == "False":
        return f"a Pod cannot be scheduled: {scheduled.get('message') or scheduled.get('reason')}"
    reasons = _EVENT_REASONS.get(dig(pod, "status", "phase"), ())
    told = (event.get("message") for event in reversed(warnings) if event.get("reason") in reasons)
    return next(_container_failures(pod), None) or next(told, None)


def _container_failures(pod: Obj) -> Iterator[str]:
    for field in ("initContainerStatuses", "containerStatuses"):
        for status in dig(pod, "status", field, default=[]):
            name, waiting = status["name"], dig(status, "state", "waiting", default={})
            ended = dig(status, "state", "terminated") or dig(status, "lastState", "terminated")
            if waiting.get("message") and waiting.get("reason") != "CrashLoopBackOff":
                yield f"container {name} cannot start ({waiting.get('reason')}): {waiting['message']}"
            elif ended and not status.get("ready") and (waiting or ended["exitCode"]):
                # The same words between two crashes. Its message can be a part of its log, so is left out.
                yield f"container {name} keeps exiting with code {ended['exitCode']} ({ended.get('reason')})"


def _workload_of(pod: Obj) -> _Key:
    owners = dig(pod, "metadata", "ownerReferences", default=[])
    owner = next((owner for owner in owners if owner.get("controller")), None)
    if owner is None:
        return POD.kind, pod["metadata"]["name"]
    if template_hash := labels_of(pod).get("pod-template-hash"):
        return DEPLOYMENT.kind, owner["name"].removesuffix(f"-{template_hash}")
    return owner["kind"], owner["name"]


def _refused_workload(event: Obj) -> _Key:
    """A ReplicaSet is taken for a Deployment's, whose name it bears with a hash."""
    kind, name = (dig(event, "involvedObject", field, default="") for field in ("kind", "name"))
    return (DEPLOYMENT.kind, name.rpartition("-")[0]) if kind == "ReplicaSet" else (kind, name)


def _created(pod: Obj) -> str:
    return str(dig(pod, "metadata", "creationTimestamp", default=""))


def _last_seen(event: Obj) -> str:
    return str(event.get("lastTimestamp") or "")
