"""`spec.patches`: the way out for what has no field, within what the admin of a namespace could do anyway."""

from collections.abc import Iterator, Mapping
from typing import Any

from argosy.argocd.patching import merged
from argosy.argocd.pod_security import containers_of, entries, shortfall, violations
from argosy.argocd.workloads import NAME_LABEL, PART_OF
from argosy.core.findings import FieldPath, Finding, Hints, did_you_mean, error, warning
from argosy.core.marks import GROUP
from argosy.core.objects import Obj, dig
from argosy.instances.context import Context
from argosy.instances.model.instance import InstancePatch
from argosy.instances.wiring import LOCATING

_WORKLOADS = ("Deployment", "StatefulSet")
_OPEN = (*_WORKLOADS, "Service", "ServiceAccount", "Ingress", "Route", "NetworkPolicy", "PodDisruptionBudget")
# `admin` has no right on these, and their specs can reach far: into Prometheus' files, or other namespaces.
_PLATFORM_ONLY = ("HTTPRoute", "PrometheusRule", "ServiceMonitor")
_PATCHABLE = (*_OPEN, *_PLATFORM_ONLY, "ConfigMap")
_CLOSED = ("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding", "Secret", "AppProject")

_POD = ("spec", "template", "spec")
_IDENTITY = (("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace"), ("status",))
_STANDARD_LABELS = tuple(("metadata", "labels", label) for label in (NAME_LABEL, *PART_OF))
_WORKLOAD_IDENTITY = (
    ("spec", "selector"),
    ("spec", "template", "metadata", "labels", NAME_LABEL),
    (*_POD, "serviceAccount"),
    (*_POD, "serviceAccountName"),
)


def apply_patches(context: Context, objects: list[Obj]) -> tuple[list[Obj], list[Finding]]:
    findings: list[Finding] = []
    objects = list(objects)
    for number, patch in enumerate(context.spec.patches):
        path = ("spec", "patches", number)
        if refusals := list(_refusals(context, patch, path)):
            findings += refusals
            continue
        of_kind = {o["metadata"]["name"]: i for i, o in enumerate(objects) if o["kind"] == patch.target.kind}
        targets = [index for name, index in of_kind.items() if patch.target.name in (None, name)]
        if not targets:
            remedy = did_you_mean(patch.target.name or "", of_kind, "remove it, or switch its target on")
            findings.append(warning((*path, "target"), "matches none of the instance's objects", remedy))
        for index in targets:
            patched = merged(objects[index], patch.merge)
            findings += _consequences(context, objects[index], patched, (*path, "merge"))
            # One that has lost its name or its kind is refused above, and could not even be referred to.
            if all(dig(patched, *field) == dig(objects[index], *field) for field in _IDENTITY):
                objects[index] = patched
    return objects, findings


def pod_findings(context: Context, path: FieldPath, obj: Obj, before: Obj | None = None) -> Iterator[Finding]:
    """How a workload falls short of `restricted`, in ways that it did not before."""
    known = set(_violations(before))
    for fault in _violations(obj):
        if fault not in known:
            yield shortfall(path, f"{obj['metadata']['name']} {fault}", trusted=context.trusted)


def unknown_volumes(path: FieldPath, obj: Obj) -> Iterator[Finding]:
    """Only a warning, as another tool may add the volume to the live workload."""
    pod = dig(obj, *_POD)
    volumes = {str(volume.get("name")) for volume in entries(dig(pod, "volumes"))}
    hints = Hints(sorted(volumes))
    for container in containers_of(pod):
        for name in (str(mount.get("name")) for mount in entries(container.get("volumeMounts"))):
            if name not in volumes:
                problem = f'container {container.get("name")} mounts "{name}", which is not among its volumes'
                yield warning(path, problem, hints.remedy(name, "add it"), "UnknownVolume")


def _violations(workload: Obj | None) -> Iterator[str]:
    return violations(dig(workload, *_POD), dig(workload, "spec", "template", "metadata", "annotations"))


def _refusals(context: Context, patch: InstancePatch, path: FieldPath) -> Iterator[Finding]:
    kind = patch.target.kind
    if kind in _CLOSED:
        yield error(
            (*path, "target", "kind"), f"a patch cannot touch a {kind}", "make one of your own instead"
        )
    elif kind not in _PATCHABLE:
        remedy = did_you_mean(kind, _PATCHABLE, f"use one of {', '.join(_PATCHABLE)}")
        yield error((*path, "target", "kind"), "is not a kind that an instance makes", remedy)
    elif kind == "ConfigMap" or (kind in _PLATFORM_ONLY and not context.trusted):
        remedy = "use an ArgoCDConfig" if kind == "ConfigMap" else "make one of your own instead"
        for key in sorted(patch.merge.keys() - {"metadata", "apiVersion", "kind"}):
            yield error(
                (*path, "merge", key), f"of a {kind}, only labels and annotations can be patched", remedy
            )
    metadata = patch.merge.get("metadata", {})
    if not isinstance(metadata, dict):
        yield error((*path, "merge", "metadata"), "is not a map", "give labels or annotations in it")
    else:
        yield from _metadata_refusals(metadata, (*path, "merge", "metadata"))


def _metadata_refusals(metadata: Obj, path: FieldPath) -> Iterator[Finding]:
    for field, marks in metadata.items():
        if field in ("name", "namespace"):
            continue  # Harmless where it repeats the target's; `_consequences` refuses a change.
        if field not in ("labels", "annotations") or not isinstance(marks, Mapping):
            yield error((*path, field), "cannot be patched", "give only maps of labels and annotations here")
            continue
        for key, value in marks.items():
            if key.startswith(f"{GROUP}/"):
                yield error((*path, field, key), "is Argosy's own", "choose another key")
            elif not isinstance(value, str | None):
                yield error((*path, field, key), "must be text", "put it in quotes")


def _consequences(context: Context, before: Obj, after: Obj, path: FieldPath) -> Iterator[Finding]:
    is_workload = before["kind"] in _WORKLOADS
    fixed = [*_IDENTITY, *_STANDARD_LABELS, *(_WORKLOAD_IDENTITY if is_workload else ())]
    if before["kind"] == "Service" and not context.trusted:
        fixed.append(("spec", "externalIPs"))  # They would capture other Pods' traffic.
    changed = [field for field in fixed if dig(before, *field) != dig(after, *field)]
    for field in changed:
        yield error(
            (*path, *field), "cannot be patched", "remove it: a patch cannot move an object or lend it rights"
        )
    if is_workload and not changed:
        yield from pod_findings(context, path, after, before)
        yield from _workload_consequences(before, after, path)


def _workload_consequences(before: Obj, after: Obj, path: FieldPath) -> Iterator[Finding]:
    names = ", ".join(str(known.get("name")) for known in containers_of(dig(before, *_POD))[:10])
    for container in containers_of(dig(after, *_POD)):
        if not container.get("image"):
            remedy = f"give a new container one, or name one of {names}"
            yield error(path, f"container {container.get('name')} has no image", remedy)
    if before["kind"] == "StatefulSet" and dig(before, "spec", "replicas") != dig(after, "spec", "replicas"):
        yield error((*path, "spec", "replicas"), "the shards would not know", "use spec.controller.shards")
    if _locating(before) != _locating(after):
        yield error(path, "changes where a dependency is", "use spec.locations")


def _locating(workload: Obj) -> list[Any]:
    """What tells its main container where its dependencies are."""
    main = next(iter(entries(dig(workload, *_POD, "containers"))), None)
    args, variables = dig(main, "args"), entries(dig(main, "env"))
    flags = [arg for arg in args if str(arg).partition("=")[0] in LOCATING] if isinstance(args, list) else []
    return [*flags, *(variable for variable in variables if str(variable.get("name")) in LOCATING)]
