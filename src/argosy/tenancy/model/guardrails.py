"""The parts of an XNamespace that limit it: quota, default requests and network policy."""

from pydantic import Field

from argosy.core.fields import DnsLabel, DnsName, Quantity
from argosy.core.model import Model
from argosy.platform.model import EgressRule, HardLimits


class Quota(Model):
    """How much the namespace may request."""

    resources: DnsName | None = None
    """One of the Platform's sizes, such as small, medium or large. Default: its defaultSize."""
    cpu: Quantity | None = None
    """The sum of CPU requests, instead of the size's."""
    memory: Quantity | None = None
    """The sum of memory requests, instead of the size's."""
    pods: int | None = Field(default=None, ge=0)
    """The number of Pods, instead of the size's."""
    storage: Quantity | None = None
    """The sum of PersistentVolumeClaims, such as 100Gi or 50G. Default: the Platform's maxStorage."""
    hard: HardLimits = {}
    """Other names of a ResourceQuota, such as services.loadbalancers, within the Platform's maxHard."""


class Limits(Model):
    """The requests of a container that states none."""

    cpu: Quantity | None = None
    """Its CPU request. Default: the Platform's containerDefaults."""
    memory: Quantity | None = None
    """Its memory request. Default: the Platform's containerDefaults."""


class NetworkPolicies(Model):
    """Who may connect to its Pods, besides the Platform's allowIngressFrom, and to what they may connect."""

    allow_all_inside_namespace: bool = True
    """Its own Pods may."""
    allow_from_namespaces: list[DnsLabel] = Field(default=[], max_length=200)
    """The Pods of these namespaces may."""
    egress: list[EgressRule] | None = Field(default=None, max_length=200)
    """Where its Pods may connect, besides each other, DNS and the Platform's allowEgressTo. Without it:
    anywhere. An empty list allows only those."""
