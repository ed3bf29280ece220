"""The changes that lose data, that Kubernetes refuses, or that give someone more rights."""

import itertools
import math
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
    if wider := [gain for rule in _maps(after.get("rules")) if (gain := _gain(rule, rules))]:
        yield f"wider RBAC: {some(list(dict.fromkeys(wider)), 3)}"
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


def _gain(rule: Obj, rules: list[Obj]) -> str:
    """In words, the verbs and things of a rule that the others do not cover. Empty if they cover all."""
    if rule in rules:
        return ""
    is_urls = bool(rule.get("nonResourceURLs"))
    fields = ("verbs", "nonResourceURLs") if is_urls else ("verbs", "apiGroups", "resources")
    lists = [_texts(rule, "resourceNames") or [""], *(_texts(rule, field) for field in fields)]
    verbs, things = lists[1], lists[-1]
    if math.prod(map(len, lists)) * (len(rules) + 1) <= _MAX_COMPARISONS:
        gained = [
            values for name, *values in itertools.product(*lists) if not _covers(rules, name, fields, values)
        ]
        verbs, things = (list(dict.fromkeys(values[at] for values in gained)) for at in (0, -1))
    return f"{'/'.join(verbs)} on {'the URLs ' * is_urls}{' + '.join(things)}" if verbs and things else ""


def _covers(rules: list[Obj], name: str, fields: tuple[str, ...], values: list[str]) -> bool:
    return any(
        name in (_texts(rule, "resourceNames") or [name])
        and all(_allows(_texts(rule, field), value) for field, value in zip(fields, values, strict=True))
        for rule in rules
    )


def _allows(patterns: list[str], value: str) -> bool:
    """A star stands for all, for the rest of a URL, or for the resource before a subresource."""
    if value.startswith("/"):
        return any(value == each or (each.endswith("*") and value.startswith(each[:-1])) for each in patterns)
    return bool({value, "*", f"*/{value.partition('/')[2]}"}.intersection(patterns))


def _texts(rule: Obj, field: str) -> list[str]:
    return [str(each) for each in rule[field]] if isinstance(rule.get(field), list) else []


def _maps(value: Any) -> list[Obj]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
