"""ClusterDiscovery, as users write it."""

from typing import Annotated

from pydantic import Field

from argosy.core.fields import (
    Annotations,
    DataKey,
    DnsLabel,
    LabelKey,
    Labels,
    LabelSelector,
    text_type,
)
from argosy.core.model import Model, Resource
from argosy.fleet.clusters.model import DEFAULT_KEY, BootstrapSettings, Registration

_api_version = text_type(
    r"([a-z0-9][-a-z0-9.]*/)?v[0-9][a-z0-9]*", 317, "is not an API version; write it like example.com/v1"
)
_kind = text_type(r"[A-Z][A-Za-z0-9]*", 63, "is not a kind; write it like Cluster")


class LabelSource(Model):
    """A kind whose object of the cluster's name, beside the Secret, has labels for the cluster."""

    api_version: Annotated[str, *_api_version]
    """Its API version."""
    kind: Annotated[str, *_kind]
    """Its kind."""


class ClusterTemplate(Registration):
    """Fields of each TargetCluster's spec."""

    bootstrap: BootstrapSettings = Field(default={}, validate_default=True)
    """How Argo CD's account is made and kept."""


class ClusterDiscoverySpec(Model):
    """Which Secrets are clusters."""

    namespaces: list[DnsLabel] = Field(default=[], max_length=1000)
    """Where to look. By default, in its own namespace; others need one of clusterScopedNamespaces."""
    secrets: LabelSelector
    """Selects the Secrets. Those that hold no kubeconfig under `key` are passed over."""
    key: DataKey = DEFAULT_KEY
    """The key that holds the kubeconfig."""
    name_from_label: LabelKey | None = None
    """The Secret's label that holds the cluster's name. By default, the cluster is named as the Secret."""
    labels_from: LabelSource | None = None
    """An object whose labels the cluster gets, over those of the Secret."""
    labels: Labels = {}
    """Labels for every cluster, over all others."""
    annotations: Annotations = {}
    """Annotations for every cluster."""
    template: ClusterTemplate = Field(default={}, validate_default=True)
    """Fields of each TargetCluster's spec."""


class ClusterDiscovery(Resource):
    """Turns every kubeconfig Secret that matches into a TargetCluster. It never removes one."""

    spec: ClusterDiscoverySpec
    """Which Secrets are clusters."""


class ClusterDiscoveryStatus(Model):
    """What was found."""

    clusters: int | None = None
    """How many TargetClusters it has made."""
    missing: int | None = None
    """How many of them have lost their Secret."""
    left: int | None = None
    """How many clusters it skips because they were made to leave."""
