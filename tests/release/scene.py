"""What the release sets up on a sandbox with two more clusters, to be recorded or to be upgraded."""

from pathlib import Path

from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component, labelled

RESTARTED_FOR_A_FIX = {}
"""By the name of a workload, the fix for which an upgrade from the release may replace its Pods."""

SANDBOX = {"clusters": 2, "install": False}
CLUSTERS = ("canary", "main")
ROLLOUTS = {
    # Each goes from 1.0.0 to this version, and stops with this reason.
    "settled": ("1.1.0", "Reconciled"),
    "updating": ("1.2.0", "Progressing"),
    "soaking": ("1.1.0", "Soaking"),
    "approval": ("1.1.0", "AwaitingApproval"),
    "halted": ("2.0.0", "Halted"),
    "rolled-back": ("2.0.0", "RolledBack"),
    "ordered-back": ("1.1.0", "Reconciled"),
}
_CHARTS = {
    "1.0.0": "",
    "1.1.0": "",
    # Progressing until someone gives it an address.
    "1.2.0": "{apiVersion: v1, kind: Service, metadata: {name: gate}, "
    "spec: {type: LoadBalancer, ports: [{port: 80}]}}",
    "2.0.0": "{apiVersion: v1, kind: ConfigMap, metadata: {name: illegal}, data: {not a key: x}}",
}
_VERSION = "{apiVersion: v1, kind: ConfigMap, metadata: {name: version}, data: {version: %s}}"
LEGACY_SETTINGS = {"url": "https://argocd.example.com", "ui.bannercontent": "From before"}


def set_up(sandbox):
    hub = sandbox.hub
    sandbox.install_by_command()
    sandbox.start_operator()

    chart = sandbox.repository("chart", {"Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}"})
    for version, extra in _CHARTS.items():
        chart.commit({"templates/version.yaml": _VERSION % version, "templates/extra.yaml": extra})
        chart.git("tag", version)
    hub.create_namespace("argocd")
    resources = hub.apply(Path(__file__).with_suffix(".yaml").read_text().replace("$repository", chart.url))
    _register_clusters(sandbox)
    _adopt_settings(hub)
    for obj in resources:
        if obj["kind"] != "Secret":
            hub.wait_ready(obj["kind"], obj["metadata"]["name"], obj["metadata"].get("namespace"))
    eventually(lambda: _is_still(hub))
    _roll_out(hub, chart.url)


def until(hub, name, reason):
    hub.wait_condition("FleetComponent", name, "argocd", reason=reason)


def _is_still(hub):
    """A setting that arrived late has restarted its workload, and the old Pod is gone."""
    workloads = [obj for kind in ("Deployment", "StatefulSet") for obj in hub.list(kind, "argocd")]
    for obj in workloads:
        hub.wait_ready(obj["kind"], obj["metadata"]["name"], "argocd")
    return len(hub.list("Pod", "argocd")) == len(workloads)


def _register_clusters(sandbox):
    hub = sandbox.hub
    for name, remote in zip(CLUSTERS, sandbox.remotes, strict=True):
        hub.apply(bootstrapped(name, "argocd", remote.kubeconfig_text(), ring=name))
        hub.wait_ready("TargetCluster", name, "argocd")
        hub.delete("Secret", name, "argocd")


def _adopt_settings(hub):
    hub.create_namespace("legacy")
    labels = {"app.kubernetes.io/part-of": "argocd"}
    hub.apply(hub.api_kind("ConfigMap").new("argocd-cm", "legacy", labels=labels, data=LEGACY_SETTINGS))
    hub.argosy("adopt", "-n", "legacy", "--yes")


def _roll_out(hub, url):
    hub.apply(_component(name, url, "1.0.0") for name in ROLLOUTS)
    for name in ROLLOUTS:
        until(hub, name, "Reconciled")
    hub.apply(_component(name, url, version, gated=True) for name, (version, _) in ROLLOUTS.items())
    for name, (_, reason) in ROLLOUTS.items():
        until(hub, name, reason)
    hub.argosy("fleet", "rollback", "ordered-back")
    hub.argosy("fleet", "hold", "settled", "main", "--for", "48h")
    until(hub, "ordered-back", "RolledBack")
    eventually(lambda: "held: main" in str(hub.get("FleetComponent", "settled", "argocd")["status"]))
    eventually(lambda: "Service gate" in str(hub.get("FleetComponent", "updating", "argocd")["status"]))


def _component(name, url, version, gated=False):
    soak = {"soak": "1h"} if gated and name == "soaking" else {}
    approval = {"approval": "Manual"} if gated and name == "approval" else {}
    waves = [{"name": "first", "clusters": labelled(ring="canary"), **soak}, {"name": "rest", **approval}]
    return component(
        name,
        source={"repoURL": url, "targetRevision": version, "values": {"cluster": "${cluster.name}"}},
        overrides=[{"name": "large", "clusters": labelled(ring="main"), "values": {"replicas": 4}}],
        syncPolicy={"retry": {"limit": 1, "backoff": {"duration": "1s"}}},
        rollout={
            "waves": waves,
            "timeout": "2h",
            "onFailure": "Rollback" if name == "rolled-back" else "Halt",
        },
    )
