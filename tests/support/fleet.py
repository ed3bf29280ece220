"""Manifests for tests and benchmarks of FleetComponents, and stand-ins for Argo CD's controllers."""

import json
from datetime import UTC, datetime

from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.argocd.cluster_secret import cluster_secret
from argosy.core.apikinds import APP_PROJECT, APPLICATION, SECRET
from argosy.core.objects import encode_data, timestamp
from argosy.fleet.clusters.model import TargetCluster
from argosy.fleet.components.application_set import (
    ASSIGNMENT,
    CLUSTER_LABEL,
    COMPONENT_LABEL,
    application_metadata,
    application_spec,
    assignment_of,
)
from argosy.fleet.components.model import FleetComponent
from argosy.fleet.windows.model import ChangeWindow

NAMESPACE = "argocd"
CHART = {"repoURL": "https://127.0.0.1:1/charts", "chart": "mesh", "targetRevision": "1.0.0"}


def registered(name, annotations=None, namespace=NAMESPACE, **labels):
    """The Secret of a cluster that nothing serves."""
    server = f"https://127.0.0.1:1/{name}"
    return cluster_secret(
        f"cluster-{name}", namespace, name=name, server=server, labels=labels, annotations=annotations
    )


def kubeconfig_secret(name, namespace, text, labels=None):
    return SECRET.new(name, namespace, labels=labels, data=encode_data({"value": text}))


def bootstrapped(name, namespace, kubeconfig, **labels):
    """A TargetCluster and its Secret."""
    spec = {"bootstrap": {"kubeconfigSecretRef": {"name": name}}}
    target = TargetCluster.api_kind().new(name, namespace, labels=labels, spec=spec)
    return [kubeconfig_secret(name, namespace, kubeconfig), target]


def fleet_project():
    spec = {
        "sourceRepos": ["*"],
        "destinations": [{"server": "*", "namespace": "*"}],
        "clusterResourceWhitelist": [{"group": "", "kind": "Namespace"}],
    }
    return APP_PROJECT.new("fleet", NAMESPACE, spec=spec)


def component(name="mesh", namespace=NAMESPACE, **spec):
    source = {} if "sources" in spec else {"source": CHART}
    return FleetComponent.api_kind().new(name, namespace, spec=source | spec)


def change_window(name="production", **spec):
    return ChangeWindow.api_kind().new(name, NAMESPACE, spec=spec)


def labelled(**labels):
    return {"matchLabels": labels}


def large_fleet_labels(count):
    """By cluster: one canary in fifty, three clouds, and seven regions."""
    return {
        f"cluster-{number:03}": {
            "ring": "canary" if number % 50 == 0 else "main",
            "cloud": ("aws", "gcp", "azure")[number % 3],
            "region": f"region-{number % 7}",
        }
        for number in range(count)
    }


def large_component(name, clusters, version="1.0.0", **rollout):
    """With 2 kB of values, an override for each cloud, and one for every tenth cluster."""
    values = {
        "clusterName": "${cluster.name}",
        "region": "${cluster.labels.region}",
        "proxy": {"replicas": 2, "logLevel": "warn"},
        "features": {f"feature{number}": {"enabled": True, "weight": number} for number in range(50)},
    }
    by_cloud = [
        {"name": cloud, "clusters": labelled(cloud=cloud), "values": {"proxy": {"replicas": replicas}}}
        for replicas, cloud in enumerate(("aws", "gcp", "azure"), 3)
    ]
    by_name = [
        {"name": cluster, "clusters": {"names": [cluster]}, "values": {"proxy": {"shard": number}}}
        for number, cluster in enumerate(list(clusters)[::10])
    ]
    waves = [{"name": "canary", "clusters": labelled(ring="canary")}, {"name": "rest"}]
    return component(
        name,
        source=CHART | {"targetRevision": version, "values": values},
        overrides=by_cloud + by_name,
        rollout={"waves": waves} | rollout,
    )


def compared(app, now=None, sync="Synced", health="Healthy"):
    """The status that Argo CD's controller gives an Application when it compares it."""
    spec = app["spec"]
    target = {key: spec[key] for key in ("source", "sources", "destination") if key in spec}
    revisions = [source["targetRevision"] for source in spec.get("sources") or [spec["source"]]]
    resolved = {"revisions": revisions} if "sources" in spec else {"revision": revisions[0]}
    return {
        "sync": {"status": sync, "comparedTo": target, **resolved},
        "health": {"status": health},
        "reconciledAt": timestamp(now or datetime.now(UTC)),
    }


def generated(state, member):
    """The Application that Argo CD's ApplicationSet controller makes. tests/e2e runs the real one."""
    asked = application_metadata(state, member)
    app = APPLICATION.new(
        member.application,
        NAMESPACE,
        labels=asked.get("labels", {}) | {COMPONENT_LABEL: state.component, CLUSTER_LABEL: member.cluster},
        annotations=asked.get("annotations", {}) | {ASSIGNMENT: assignment_of(state, member)},
        spec=json.loads(application_spec(state, member, "default")),
    )
    app["metadata"]["finalizers"] = [RESOURCES_FINALIZER] if member.purge else []
    app["metadata"]["ownerReferences"] = [{"kind": "ApplicationSet", "name": state.component}]
    return app
