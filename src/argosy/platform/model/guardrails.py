"""The parts of a team's guardrails that the Platform writes: names in a quota, labels and egress rules.

What the API server refuses in one of them would stall every team, so it is refused here.
"""

import re
from ipaddress import ip_network
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from argosy.core.fields import Cidr, DnsLabel, LabelKey, Labels, LabelSelector, Quantity, amount_of
from argosy.core.findings import did_you_mean
from argosy.core.globs import matches
from argosy.core.model import Model

_SIZED = {
    "cpu": "cpu",
    "requests.cpu": "cpu",
    "memory": "memory",
    "requests.memory": "memory",
    "requests.storage": "storage",
    "pods": "pods",
}
STANDARD_QUOTA_NAMES = (
    "configmaps",
    "ephemeral-storage",
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "persistentvolumeclaims",
    "replicationcontrollers",
    "requests.ephemeral-storage",
    "resourcequotas",
    "secrets",
    "services",
    "services.loadbalancers",
    "services.nodeports",
)
_HUGE_PAGES = ("hugepages-", "requests.hugepages-")

_RESERVED_LABELS = ("argosy.dev/*", "argocd.argoproj.io/*", "kubernetes.io/metadata.name")
_POD_SECURITY = "pod-security.kubernetes.io/"
_LEVEL = (r"privileged|baseline|restricted", "privileged, baseline or restricted")
_VERSION = (r"latest|v1\.(0|[1-9][0-9]{0,8})", "latest, or a version like v1.30")
_POD_SECURITY_LABELS = {
    f"{_POD_SECURITY}{mode}{suffix}": values
    for mode in ("enforce", "audit", "warn")
    for suffix, values in (("", _LEVEL), ("-version", _VERSION))
}


def _quota_name(name: str) -> str:
    if name in _SIZED:
        raise ValueError(f"comes from the namespace's size; a team sets it with quota.{_SIZED[name]}")
    if "/" not in name and name not in STANDARD_QUOTA_NAMES and not name.startswith(_HUGE_PAGES):
        otherwise = "write it like services.loadbalancers, count/jobs.batch or requests.nvidia.com/gpu"
        raise ValueError(
            f"is no name in a ResourceQuota; {did_you_mean(name, STANDARD_QUOTA_NAMES, otherwise)}"
        )
    return name


def _whole_amounts(amounts: dict[str, str]) -> dict[str, str]:
    for name, amount in amounts.items():
        counts = not name.endswith(("cpu", "memory", "storage")) and not name.startswith(_HUGE_PAGES)
        if counts and amount_of(amount) % 1:
            raise ValueError(f"{name} is a count, and {amount} is not; write a whole number")
    return amounts


HardLimits = Annotated[
    dict[Annotated[LabelKey, AfterValidator(_quota_name)], Quantity],
    Field(max_length=100),
    AfterValidator(_whole_amounts),
]


def _namespace_labels(labels: dict[str, str]) -> dict[str, str]:
    for key, value in labels.items():
        if matches(key, _RESERVED_LABELS):
            raise ValueError(f"{key} is for Argosy, Argo CD or Kubernetes to set; remove it")
        if key in _POD_SECURITY_LABELS:
            pattern, choices = _POD_SECURITY_LABELS[key]
            if not re.fullmatch(pattern, value):
                raise ValueError(f'{key} cannot be "{value}"; write {choices}')
        elif key.startswith(_POD_SECURITY):
            remedy = did_you_mean(key, _POD_SECURITY_LABELS, "its modes are enforce, audit and warn")
            raise ValueError(f"{key} is not a label of Pod Security; {remedy}")
    return labels


NamespaceLabels = Annotated[Labels, Field(max_length=100), AfterValidator(_namespace_labels)]


class EgressRule(Model):
    """A namespace or a range of addresses to which Pods may connect."""

    namespace: DnsLabel | None = None
    """The Pods of this namespace."""
    pod_selector: LabelSelector | None = None
    """Only these Pods of `namespace`."""
    cidr: Cidr | None = None
    """A range of addresses outside the cluster, such as 203.0.113.0/24."""
    except_: list[Cidr] = Field(default=[], alias="except", max_length=100)
    """Ranges within `cidr` that are left out."""
    ports: list[Annotated[int, Field(ge=1, le=65535)]] = Field(default=[], max_length=100)
    """The ports of the Pods or hosts, not those of a Service before them. Default: all, by any protocol."""
    protocol: Literal["TCP", "UDP", "SCTP"] | None = None
    """Only this protocol. Default: TCP if there are `ports`."""

    @model_validator(mode="after")
    def _names_one_place(self) -> Self:
        if self.namespace and self.cidr:
            raise ValueError("has both namespace and cidr; give each an entry of its own")
        if not (self.namespace or self.cidr):
            raise ValueError("names no destination; add namespace or cidr")
        if self.cidr and self.pod_selector:
            raise ValueError("has a podSelector, which selects within a namespace; remove it or cidr")
        for excluded in self.except_:
            if not (self.cidr and _lies_within(excluded, self.cidr)):
                raise ValueError(f"excepts {excluded}, which is not a part of its cidr; remove it")
        return self


def _lies_within(part: str, whole: str) -> bool:
    inner, outer = ip_network(part), ip_network(whole)
    return inner.prefixlen > outer.prefixlen and inner.network_address in outer
