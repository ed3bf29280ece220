"""Rollouts with real Argo CD and three real clusters. The tests take turns on one component."""

import json

import pytest
import yaml

from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.core.apikinds import APPLICATION, CONFIG_MAP
from argosy.core.objects import annotations_of, dig
from argosy.fleet.components.actions.annotations import ORDERS
from argosy.fleet.components.application_set import application_name
from argosy.kube.errors import ApiError
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component, labelled
from tests.support.instances import greeting, instance
from tests.support.ui import watching_fleet

pytestmark = pytest.mark.sandbox(clusters=3)

CLUSTERS = {
    "canary": {"env": "prod", "ring": "canary", "region": "europe"},
    "eu-1": {"env": "prod", "region": "europe"},
    "us-1": {"env": "prod", "region": "america", "cloud": "aws"},
}
ALERT = '{{ $labels.pod }} is "down"'
SETTINGS = """
apiVersion: v1
kind: ConfigMap
metadata: {name: mesh}
data:
  version: "%s"
  values: {{ toJson .Values | quote }}
"""
ILLEGAL = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra}\ndata: {'not a key': x}\n"
GATE = """
apiVersion: v1
kind: Service
metadata: {name: gate}
spec: {type: LoadBalancer, ports: [{port: 80}]}
"""


class Fleet:
    def __init__(self, sandbox):
        self.hub = sandbox.hub
        self.remotes = dict(zip(CLUSTERS, sandbox.remotes, strict=True))
        self.chart = sandbox.repository(
            "mesh", {"Chart.yaml": "{apiVersion: v2, name: mesh, version: 1.0.0}"}
        )
        for version, extra in {
            "1.0.0": "",
            "1.1.0": "",
            "2.0.0": ILLEGAL,
            "2.1.0": GATE,
            "2.2.0": "",
            "2.3.0": "",
        }.items():
            self.chart.commit({"templates/mesh.yaml": SETTINGS % version, "templates/extra.yaml": extra})
            self.chart.git("tag", version)

    def register(self, name):
        self.hub.apply(bootstrapped(name, "argocd", self.remotes[name].kubeconfig_text(), **CLUSTERS[name]))
        self.hub.wait_ready("TargetCluster", name, "argocd")

    def mesh(self, version, canary=None, rest=None, on_failure="Halt", **spec):
        values = {"name": "${cluster.name}", "region": "${cluster.labels.region}", "alert": ALERT}
        values["proxy"] = {"replicas": 2, "logLevel": "warn"}
        waves = [
            {"name": "canary", "clusters": labelled(ring="canary"), **(canary or {})},
            {"name": "rest", **(rest or {})},
        ]
        defaults = {
            "source": {"repoURL": self.chart.url, "targetRevision": version, "values": values},
            "clusters": labelled(env="prod"),
            "overrides": [
                {"name": "aws", "clusters": labelled(cloud="aws"), "values": {"proxy": {"replicas": 4}}}
            ],
            "syncPolicy": {"retry": {"limit": 1, "backoff": {"duration": "1s"}}},
            "rollout": {"waves": waves, "onFailure": on_failure},
            "dependsOn": ["base"],
        }
        return component(**defaults | spec)

    def settings(self, name):
        return self.remotes[name].get("ConfigMap", "mesh", "mesh")

    def versions(self, *names):
        return [dig(self.settings(name), "data", "version") for name in names or CLUSTERS]

    def app(self, name, of="mesh"):
        return self.hub.get("Application", application_name(of, name), "argocd")

    def until(self, reason):
        return self.hub.wait_condition("FleetComponent", "mesh", "argocd", reason=reason)["message"]

    def until_healthy(self, count):
        self.hub.wait_for(
            "FleetComponent", "mesh", "argocd", until=lambda o: dig(o, "status", "healthy") == count
        )

    def run(self, *arguments, **options):
        return self.hub.argosy("fleet", *arguments, **options)

    def events(self):
        return [
            e["reason"] for e in self.hub.list("Event", "argocd") if e["involvedObject"]["name"] == "mesh"
        ]


@pytest.fixture(scope="module")
def fleet(sandbox, cluster):
    cluster.create_namespace("argocd")
    cluster.apply(instance("argocd", scope="Cluster", profile="core"))
    fleet = Fleet(sandbox)
    fleet.register("canary")
    fleet.register("eu-1")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    return fleet


def test_a_new_cluster_gets_its_components_in_order_with_its_overrides(fleet, sandbox, cluster):
    base = sandbox.repository("base", greeting("hello"))
    cluster.apply(component("base", source={"repoURL": base.url}), fleet.mesh("1.0.0"))
    fleet.until("Reconciled")
    assert fleet.versions() == ["1.0.0", "1.0.0", None]

    fleet.register("us-1")

    fleet.until_healthy(3)
    assert json.loads(fleet.settings("us-1")["data"]["values"]) == {
        "name": "us-1",
        "region": "america",
        "alert": ALERT,
        "proxy": {"replicas": 4, "logLevel": "warn"},
    }
    base_done = fleet.app("us-1", "base")["status"]["operationState"]["finishedAt"]
    assert base_done <= fleet.app("us-1")["metadata"]["creationTimestamp"]


def test_a_good_change_goes_wave_by_wave(fleet, cluster):
    cluster.apply(fleet.mesh("1.1.0", canary={"soak": "2s"}, rest={"approval": "Manual", "maxParallel": 1}))

    assert "argosy fleet approve mesh" in fleet.until("AwaitingApproval")
    assert fleet.versions() == ["1.1.0", "1.0.0", "1.0.0"]
    with watching_fleet(cluster, "--context=hub", "--context=hub") as watched:
        eventually(lambda: "mesh" + " 1.1.0 1/3 AwaitingApproval" * 2 in watched())
        assert "wave rest is approved" in fleet.run("approve", "mesh").stdout
        eventually(lambda: "mesh" + " 1.1.0 3/3 Complete" * 2 in watched())

    promoted = fleet.run("status", "mesh", "--wait", "--revision", "1.1.0", "--timeout", "3m")
    assert "3 of 3 clusters run 1.1.0" in promoted.stderr
    assert fleet.versions() == ["1.1.0"] * 3
    first, second = (fleet.app(name)["status"]["operationState"] for name in ("eu-1", "us-1"))
    assert first["finishedAt"] <= second["startedAt"]
    eventually(lambda: {"WaveApproved", "RolloutComplete"} <= set(fleet.events()))


def test_a_bad_change_stops_at_the_canary_and_rolls_back(fleet, cluster):
    def others():
        return [(fleet.app(name)["spec"], fleet.settings(name)) for name in ("eu-1", "us-1")]

    before = others()
    cluster.apply(fleet.mesh("2.0.0", on_failure="Rollback"))

    message = fleet.until("RolledBack")
    assert "failed on canary" in message
    assert "ConfigMap extra" in message
    assert "a valid config key" in message
    assert fleet.versions() == ["1.1.0"] * 3
    assert fleet.app("canary")["status"]["sync"]["status"] == "Synced"
    assert others() == before
    refused = fleet.run("status", "mesh", "--wait", "--revision", "2.0.0", check=False)
    assert refused.returncode == 1
    assert "ConfigMap extra" in refused.stdout


def test_the_operator_is_killed_mid_wave_and_the_rollout_ends_right(fleet, sandbox, cluster):
    def open_gate(name):
        """Nothing gives the Service an address, so the app is Progressing until now."""
        status = {"loadBalancer": {"ingress": [{"hostname": "localhost"}]}}
        fleet.remotes[name].wait_for("Service", "gate", "mesh")
        fleet.remotes[name].patch("Service", "gate", "mesh", patch={"status": status}, subresource="status")

    cluster.apply(fleet.mesh("2.1.0", rest={"maxParallel": 1}))
    open_gate("canary")
    eventually(lambda: fleet.versions("eu-1") == ["2.1.0"])

    eventually(lambda: "Service gate" in fleet.until("Progressing"))
    sandbox.operator.kill()
    sandbox.start_operator()
    assert fleet.versions() == ["2.1.0", "2.1.0", "1.1.0"]
    open_gate("eu-1")
    open_gate("us-1")

    fleet.until("Reconciled")
    assert fleet.versions() == ["2.1.0"] * 3


def test_a_rollback_holds_while_git_syncs_the_component(fleet, sandbox, cluster):
    repository = sandbox.repository("platform", {"mesh.yaml": yaml.safe_dump(fleet.mesh("2.1.0"))})
    root = {
        "project": "default",
        "source": {"repoURL": repository.url, "path": "."},
        "destination": {"server": "https://kubernetes.default.svc"},
        "syncPolicy": {"automated": {"selfHeal": True}},
    }
    cluster.apply(APPLICATION.new("root", "argocd", spec=root))
    cluster.wait_synced("root")

    assert "version 1.1.0" in fleet.run("rollback", "mesh").stdout
    # As the released command writes it.
    orders = {
        "revision": cluster.get("FleetComponent", "mesh", "argocd")["status"]["revision"],
        "rollback": True,
    }
    cluster.kubectl("annotate", "fleetcomponent", "mesh", "-n", "argocd", f"{ORDERS}={json.dumps(orders)}")
    cluster.patch("FleetComponent", "mesh", "argocd", patch={"spec": {"dependsOn": []}})

    cluster.wait_for("FleetComponent", "mesh", "argocd", until=lambda obj: obj["spec"]["dependsOn"])
    fleet.until("RolledBack")
    assert fleet.versions() == ["1.1.0"] * 3
    assert json.loads(annotations_of(cluster.get("FleetComponent", "mesh", "argocd"))[ORDERS])["rollback"]
    cluster.wait_synced("root")
    cluster.delete("Application", "root", "argocd")


def test_retry_syncs_again_and_a_held_cluster_is_left_alone(fleet, cluster):
    def fix(name, **fields):
        fleet.remotes[name].patch("ConfigMap", "mesh", "mesh", patch=fields)

    fleet.run("hold", "mesh", "eu-1", "--for", "2h")
    eventually(lambda: "automated" not in fleet.app("eu-1")["spec"]["syncPolicy"])
    fix("eu-1", data={"version": "by hand"})
    fix("canary", immutable=True)
    cluster.apply(fleet.mesh("2.2.0"))
    assert "immutable" in fleet.until("Halted")

    # Argo CD itself never syncs a revision again that has failed.
    fleet.remotes["canary"].delete("ConfigMap", "mesh", "mesh")
    fleet.run("retry", "mesh")

    assert "held: eu-1" in fleet.until("Reconciled")
    assert fleet.versions() == ["2.2.0", "by hand", "2.2.0"]
    refused = fleet.run("status", "mesh", "--wait", "--revision", "2.2.0", check=False)
    assert refused.returncode == 1
    assert "eu-1 is held until" in refused.stderr
    fleet.run("hold", "mesh", "eu-1", "--release")
    fleet.until_healthy(3)
    assert fleet.versions() == ["2.2.0"] * 3
    eventually(lambda: {"ClusterHeld", "RolloutRetried", "RollingBack"} <= set(fleet.events()))


def test_a_rollout_goes_on_after_a_restore_and_without_the_cluster_that_is_skipped(fleet, cluster):
    def backup(kind):
        obj = cluster.get(kind, "mesh", "argocd")
        metadata = {key: obj["metadata"].get(key) for key in ("name", "namespace", "labels", "annotations")}
        return {key: obj[key] for key in ("apiVersion", "kind", "spec")} | {"metadata": metadata}

    cluster.apply(fleet.mesh("2.3.0", rest={"approval": "Manual"}))
    fleet.until("AwaitingApproval")
    fleet.run("skip", "mesh", "us-1")
    backups, before = [backup("ApplicationSet"), backup("FleetComponent")], fleet.app("eu-1")["spec"]
    cluster.delete("FleetComponent", "mesh", "argocd")
    eventually(lambda: not any(map(fleet.app, CLUSTERS)))

    for obj in backups:
        cluster.run(cluster.client.create(obj))

    fleet.until("AwaitingApproval")
    assert eventually(lambda: fleet.app("eu-1"))["spec"] == before
    assert fleet.versions() == ["2.3.0", "2.2.0", "2.2.0"]
    fleet.run("approve", "mesh")
    assert "skipped: us-1" in fleet.until("Reconciled")
    assert fleet.versions() == ["2.3.0", "2.3.0", "2.2.0"]
    fleet.run("skip", "mesh", "us-1", "--undo")
    fleet.until_healthy(3)
    assert fleet.versions() == ["2.3.0"] * 3


def test_a_selector_typo_removes_nothing_until_it_is_approved(fleet, cluster):
    cluster.apply(fleet.mesh("2.3.0", clusters=labelled(env="prdo")))
    assert "3 clusters would lose the component" in fleet.until("RemovalsNeedApproval")
    assert all(fleet.app(name) for name in CLUSTERS)

    cluster.apply(fleet.mesh("2.3.0", clusters=labelled(region="europe"), maxRemovals=0))
    assert "us-1" in fleet.until("RemovalsNeedApproval")
    fleet.run("approve", "mesh")

    eventually(lambda: fleet.app("us-1") is None)
    assert fleet.versions() == ["2.3.0"] * 3


def test_a_cluster_leaves_while_a_component_is_paused(fleet, cluster):
    cluster.argosy("pause", "FleetComponent", "base", "-n", "argocd")
    eventually(lambda: "automated" not in fleet.app("us-1", "base")["spec"]["syncPolicy"])

    cluster.argosy("cluster", "leave", "us-1")

    eventually(lambda: fleet.app("us-1", "base") is None)
    assert fleet.remotes["us-1"].get(CONFIG_MAP, "greeting", "base")
    cluster.argosy("resume", "FleetComponent", "base", "-n", "argocd")
    assert (
        "2 of 2 clusters"
        in cluster.wait_condition("FleetComponent", "base", "argocd", status="True")["message"]
    )


def test_admission_refuses_a_mistake_and_names_its_field(fleet, cluster):
    override = {"clusters": {}, "values": {"zone": "${cluster.label.zone}"}}
    with pytest.raises(ApiError, match=r"overrides\[0\].values.zone: .* is not a known placeholder"):
        cluster.apply(fleet.mesh("2.3.0", overrides=[override]))


def test_workloads_go_only_with_the_policy_delete(fleet, cluster):
    cluster.apply(fleet.mesh("2.3.0", clusters=labelled(region="europe"), deletionPolicy="Delete"))
    fleet.until("Reconciled")
    assert RESOURCES_FINALIZER not in fleet.app("eu-1")["metadata"].get("finalizers", [])

    cluster.delete("FleetComponent", "base", "argocd")
    cluster.delete("FleetComponent", "mesh", "argocd", wait=False)
    fleet.until("RemovalsNeedApproval")
    fleet.run("approve", "mesh")

    cluster.wait_for("FleetComponent", "mesh", "argocd", until=lambda obj: obj is None)
    eventually(lambda: cluster.list("Application", "argocd") == [])
    assert fleet.versions() == [None, None, "2.3.0"]
    assert all(remote.get(CONFIG_MAP, "greeting", "base") for remote in fleet.remotes.values())
