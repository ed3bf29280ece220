"""Hotfixes with real Argo CD and three real clusters."""

import json
import re

import pytest

from argosy.core.objects import dig
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component, labelled
from tests.support.instances import instance

pytestmark = pytest.mark.sandbox(clusters=3)

RINGS = {"canary": "canary", "eu-1": "main", "us-1": "main"}
# The API server refuses a ConfigMap whose key has a space, so `key` can make a hotfix bad.
SETTINGS = """
apiVersion: v1
kind: ConfigMap
metadata: {name: mesh}
data:
  runs: "%s {{ .Values.image }} {{ .Values.ring }}"
  {{ .Values.key | default "key" | quote }}: ""
"""
# Its placeholder is not one that the revision has.
PATCH = {"name": "cve", "values": {"image": "patched-${cluster.name}"}}
BAD = {"name": "bad", "values": {"key": "not a key"}}


def test_a_patch_overtakes_an_upgrade_and_a_bad_one_stops_at_the_canary(sandbox, cluster):
    cluster.create_namespace("argocd")
    cluster.apply(instance("argocd", scope="Cluster", profile="core"))
    remotes = dict(zip(RINGS, sandbox.remotes, strict=True))
    for name, remote in remotes.items():
        cluster.apply(bootstrapped(name, "argocd", remote.kubeconfig_text(), ring=RINGS[name]))
    chart = sandbox.repository("mesh", {"Chart.yaml": "{apiVersion: v2, name: mesh, version: 1.0.0}"})
    for version in ("1.0.0", "2.0.0"):
        chart.commit({"templates/mesh.yaml": SETTINGS % version})
        chart.git("tag", version)
    for name in RINGS:
        cluster.wait_ready("TargetCluster", name, "argocd")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")

    def apply(version, *hotfixes, soak="1h"):
        values = {"image": "stock", "ring": "${cluster.labels.ring}"}
        canary = {"name": "canary", "clusters": labelled(ring="canary"), "soak": soak}
        cluster.apply(
            component(
                source={"repoURL": chart.url, "targetRevision": version, "values": values},
                syncPolicy={"retry": {"limit": 1, "backoff": {"duration": "1s"}}},
                rollout={"waves": [canary, {"name": "rest", "approval": "Manual"}], "onFailure": "Rollback"},
                hotfixes=list(hotfixes),
            )
        )

    def until(reason):
        return cluster.wait_condition("FleetComponent", "mesh", "argocd", reason=reason)["message"]

    def until_hotfix(name, phase, **counts):
        wanted = {"name": name, "phase": phase, **counts}.items()
        cluster.wait_for(
            "FleetComponent",
            "mesh",
            "argocd",
            until=lambda obj: any(
                wanted <= each.items() for each in dig(obj, "status", "hotfixes", default=())
            ),
        )

    def end_of_soak():
        return re.search(r"soaks until ([-\dT:]+Z)", until("Soaking"))[1]

    def running():
        return [dig(remote.get("ConfigMap", "mesh", "mesh"), "data", "runs") for remote in remotes.values()]

    def apps():
        found = cluster.list("Application", "argocd")
        return {app["metadata"]["labels"]["argosy.dev/cluster"]: app for app in found}

    apply("1.0.0", soak="0s")
    until("AwaitingApproval")
    cluster.argosy("fleet", "approve", "mesh")
    until("Reconciled")
    apply("2.0.0")
    end = end_of_soak()

    apply("2.0.0", PATCH)
    until_hotfix("cve", "Complete", clusters=3, lacking=0)
    production = ["1.0.0 patched-eu-1 main", "1.0.0 patched-us-1 main"]
    assert running() == ["2.0.0 patched-canary canary", *production]
    assert end_of_soak() == end

    before = {name: app["spec"] for name, app in apps().items()}
    apply("2.0.0", PATCH, BAD)
    assert "a valid config key" in until("HotfixHalted")
    (status,) = json.loads(cluster.argosy("fleet", "status", "mesh", "-o", "json", check=False).stdout)[
        "hubs"
    ]
    (mesh,) = status["components"]
    assert (mesh["phase"], [each["lacking"] for each in mesh["hotfixes"]]) == ("Soaking", [0, 3])
    assert [name for name, app in apps().items() if app["spec"] != before[name]] == ["canary"]

    assert "Taking hotfix bad off" in cluster.argosy("fleet", "rollback", "mesh", "--hotfix", "bad").stdout
    until_hotfix("bad", "RolledBack", clusters=0)
    assert {name: app["spec"] for name, app in apps().items()} == before
    assert apps()["canary"]["status"]["sync"]["status"] == "Synced"
    apply("2.0.0", PATCH)
    assert end_of_soak() == end

    apply("2.0.0", PATCH, soak="1s")
    until("AwaitingApproval")
    cluster.argosy("fleet", "rollback", "mesh")
    until("RolledBack")
    eventually(lambda: running() == ["1.0.0 patched-canary canary", *production])
