"""The changes that lose data, that Kubernetes refuses, or that give someone more rights."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from argosy.core.objects import Obj, annotations_of, canonical_json, dig
from argosy.core.text import elided, some
from argosy.preview.changes import Change

_RBAC = "rbac.authorization.k8s.io"
_LOSSES = {
    ("apiextensions.k8s.io", "CustomResourceDefinition"): "every object of its kind is deleted with it",
    ("", "Namespace"): "everything in it is deleted with it",
    ("", "PersistentVolumeClaim"): "its data may be deleted with it",
    ("", "PersistentVolume"): "its data may be deleted with it",
    ("apps", "StatefulSet"): "one of another name does not get its volumes",
}
# A field's default follows it, so that writing the default out is no change.
_IMMUTABLE = {
    ("apps", "Deployment"): "spec.selector",
    ("apps", "DaemonSet"): "spec.selector",
    ("apps", "ReplicaSet"): "spec.selector",
    ("apps", "StatefulSet"): "spec.selector spec.serviceName spec.volumeClaimTemplates "
    "spec.podManagementPolicy=OrderedReady",
    ("batch", "Job"): "spec.selector spec.template spec.completionMode=NonIndexed",
    ("", "Service"): "spec.clusterIP spec.loadBalancerClass",
    ("", "Secret"): "type=Opaque",
    ("", "PersistentVolumeClaim"): "spec.accessModes spec.storageClassName spec.selector spec.dataSource "
    "spec.volumeName spec.volumeMode=Filesystem",
    (_RBAC, "RoleBinding"): "roleRef.kind roleRef.name",
    (_RBAC, "ClusterRoleBinding"): "roleRef.kind roleRef.name",
    ("apiextensions.k8s.io", "CustomResourceDefinition"): "spec.scope spec.names.kind",
    (
        "storage.k8s.io",
        "StorageClass",
    ): "provisioner parameters reclaimPolicy=Delete volumeBindingMode=Immediate",
    ("scheduling.k8s.io", "PriorityClass"): "value preemptionPolicy=PreemptLowerPriority",
    ("networking.k8s.io", "IngressClass"): "spec.controller",
    ("node.k8s.io", "RuntimeClass"): "handler",
}
_HOOKS = ("argocd.argoproj.io/hook", "helm.sh/hook")
_MAX_COMPARISONS = 100_000
"""For one rule. Beyond that, it counts as wider."""


def judged(change: Change) -> Change:
    """With its danger, if it has one. It must hold the whole objects."""
    kind = (change.ref.api_kind.group, change.ref.api_kind.kind)
    if change.action == "delete":
        return replace(change, danger=_LOSSES.get(kind, ""))
    before, after = change.before, change.after or {}
    dangers = [*(_refusals(kind, before, after) if before else ()), *_rights(kind, before or {}, after)]
    return replace(change, danger=elided("; ".join(dangers), 500))


def _refusals(kind: tuple[str, str], before: Obj, after: Obj) -> Iterator[str]:
    if any(hook in annotations_of(after) for hook in _HOOKS):  # A hook is made anew for each sync.
        return
    fields = _IMMUTABLE.get(kind, "").split()
    if kind in (("", "ConfigMap"), ("", "Secret")) and before.get("immutable"):
        fields += ["data", "binaryData", "immutable"]
    for field, _, default in (each.partition("=") for each in fields):
        old, new = (dig(obj, *field.split(".")) or default for obj in (before, after))
        if old != new:
            yield f"{field} is immutable"
    if kind[1] == "CustomResourceDefinition" and (lost := sorted(_served(before) - _served(after))):
        yield f"it no longer serves {some(lost)}"


def _served(crd: Obj) -> set[str]:
    return {str(each.get("name")) for each in _maps(dig(crd, "spec", "versions")) if each.get("served", True)}


def _rights(kind: tuple[str, str], before: Obj, after: Obj) -> Iterator[str]:
    if kind[0] != _RBAC:
        return
    rules = _maps(before.get("rules"))
    if wider := [rule for rule in _maps(after.get("rules")) if not _is_covered(rule, rules)]:
        yield f"wider RBAC: {some([_in_words(rule) for rule in wider], 3)}"
    selectors = (dig(obj, "aggregationRule", "clusterRoleSelectors") for obj in (before, after))
    had, has = ({canonical_json(each) for each in _maps(listed)} for listed in selectors)
    if has - had or _aggregated(after) - _aggregated(before):
        yield "wider RBAC: ClusterRoles gain each other's rules"
    is_same_role = dig(before, "roleRef", "name") == dig(after, "roleRef", "name")
    if gained := sorted(_subjects(after) - (_subjects(before) if is_same_role else set())):
        yield f"wider RBAC: {dig(after, 'roleRef', 'name')} for {some(gained, 3)}"


def _aggregated(role: Obj) -> set[str]:
    labels = dig(role, "metadata", "labels") or {}
    return {key for key, value in labels.items() if "/aggregate-to-" in key and value == "true"}


def _subjects(binding: Obj) -> set[str]:
    return {
        f"{each.get('kind')} {'/'.join(str(each[key]) for key in ('namespace', 'name') if each.get(key))}"
        for each in _maps(binding.get("subjects"))
    }


def _is_covered(rule: Obj, rules: list[Obj]) -> bool:
    if rule in rules:
        return True
    fields = (
        ("verbs", "nonResourceURLs") if rule.get("nonResourceURLs") else ("verbs", "apiGroups", "resources")
    )
    grants = itertools.product(
        _texts(rule, "resourceNames") or [""], *(_texts(rule, field) for field in fields)
    )
    for count, (name, *values) in enumerate(grants):
        with_name = (each for each in rules if name in (_texts(each, "resourceNames") or [name]))
        if count * len(rules) > _MAX_COMPARISONS or not any(
            all(_allows(_texts(each, field), str(value)) for field, value in zip(fields, values, strict=True))
            for each in with_name
        ):
            return False
    return True


def _allows(patterns: list[str], value: str) -> bool:
    """A star stands for all, for the rest of a URL, or for the resource before a subresource."""
    if value.startswith("/"):
        return any(value == each or (each.endswith("*") and value.startswith(each[:-1])) for each in patterns)
    return bool({value, "*", f"*/{value.partition('/')[2]}"}.intersection(patterns))


def _in_words(rule: Obj) -> str:
    things = _texts(rule, "resources") or _texts(rule, "nonResourceURLs")
    return f"{'/'.join(_texts(rule, 'verbs'))} on {'/'.join(things)}"


def _texts(rule: Obj, field: str) -> list[str]:
    return [str(each) for each in rule[field]] if isinstance(rule.get(field), list) else []


def _maps(value: Any) -> list[Obj]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
