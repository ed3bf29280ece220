"""XNamespace: a team's namespace."""

from typing import Annotated

from pydantic import Field

from argosy.argocd.cluster_selector import ClusterSelector
from argosy.core.fields import DnsLabel, Email, Owner, text_type
from argosy.core.model import Model, Resource
from argosy.core.objects import Obj
from argosy.tenancy.model.common import MAX_GROUPS, DeletionPolicy
from argosy.tenancy.model.guardrails import Limits, NetworkPolicies, Quota

_app_glob = text_type(r"[-*.a-z0-9]+", 63, "is not an app's name or a glob; write it like checkout-*")


class NamespaceOwner(Owner):
    """Who answers for a namespace. If there is a Team of the team's name, its rules hold."""

    email: Email | None = None  # type: ignore[assignment]
    """Where to reach the team. Required, unless its Team gives it."""


class XNamespaceSpec(Model):
    """A team's namespace."""

    owner: NamespaceOwner
    """Who answers for it. Shown on the Namespace."""
    clusters: ClusterSelector | None = None
    """The clusters on which it is made, of those that its Team may use. Without it: the hub."""
    roles: dict[str, str] = Field(default={}, max_length=MAX_GROUPS)
    """For each group, its role in the namespace: view, edit, admin or another of the Platform's."""
    quota: Quota | None = None
    """How much it may request. Without it: the Platform's default size, or in an adopted Namespace, none."""
    limits: Limits | None = None
    """The requests of a container that states none. They come with every quota."""
    network_policies: NetworkPolicies | None = None
    """Who may connect. Without it: only its own Pods, or in an adopted Namespace, whoever could before."""
    apps: list[Annotated[str, *_app_glob]] = Field(default=[], max_length=200)
    """XArgoApps that may deploy here, as names or globs, besides the one of this name."""
    managed_by: DnsLabel | None = None
    """The namespace of a team's own Argo CD, which may then deploy here."""
    deletion_policy: DeletionPolicy = "Retain"
    """What deleting the XNamespace does: Retain keeps the Namespace and all in it, Delete deletes them."""
    parameters: Obj = {}
    """Free values for the platform team's Blueprints."""


class XNamespace(Resource):
    """A team's namespace, with its owner, roles, quota and network policy.

    Its labels and annotations are copied to the Namespace.
    """

    spec: XNamespaceSpec
    """The namespace as the team wants it."""


class NamespaceClusterStatus(Model):
    """The namespace on one cluster."""

    name: str
    """The cluster's name."""
    state: str
    """Ready, Delivering, Conflict, Failed, Unreachable, Withdrawing, Deleting or LeftBehind."""
    message: str | None = None
    """What is wrong there. Only the first few clusters have one."""


class XNamespaceStatus(Model):
    """How the namespace fares."""

    size: str | None = None
    """The name of its quota's size, or "custom" or "none"."""
    adopted: bool | None = None
    """True if someone else made the Namespace and handed it over."""
    ready_clusters: str | None = None
    """With `clusters`: on how many of them it is ready, such as 2/3."""
    clusters: list[NamespaceClusterStatus] | None = None
    """Each of its clusters, and each on which it was left behind. Those that need attention come first."""
    withdrawing: list[str] | None = None
    """The clusters on which a role that was withdrawn may still stand."""
