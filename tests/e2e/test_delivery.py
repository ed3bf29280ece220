"""An XNamespace on other clusters, with real Argo CD and three of them. The tests build on one another."""

import json
import re

import pytest

from argosy.core.apikinds import CONFIG_MAP, NAMESPACE
from argosy.core.marks import PAUSED
from argosy.core.objects import annotations_of, dig, is_deleting, labels_of, with_metadata
from argosy.core.status import condition_of
from argosy.tenancy.delivery.applications import CLUSTER, STAGE
from tests.support.delivery import Clusters, chart_files, roaming_team
from tests.support.eventually import eventually
from tests.support.fleet import labelled
from tests.support.teams import XNAMESPACE, groups_bound_in, may

pytestmark = pytest.mark.sandbox(clusters=3)

LABELS = {
    "eu": {"env": "prod", "tier": "apps"},
    "us": {"env": "prod", "tier": "apps"},
    "vault": {"env": "prod", "tier": "secrets"},
}
ROLES = {"developers": "edit", "auditors": "view"}
TEXTS = {
    "example.com/template": '{{ fail "run" }} <no value> $ARGOCD_APP_NAME ${HOME}',
    "example.com/lines": "one\n---\nkind: Secret\n",
    "example.com/words": "Zoë 🚢 \u2028 'no' # 1e3",
    "example.com/number": "0x10",
}
FREEZE = """
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: freeze}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: ["*"], apiVersions: [v1], operations: [DELETE], resources: [rolebindings]}
  validations: [{expression: "false", message: roles are frozen}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: freeze}
spec: {policyName: freeze, validationActions: [Deny]}
"""
DROP_VIEWERS = ("delete", "rolebinding", "argosy-view", "-n", "ledger", "--dry-run=server")
OWNER_CARD = """
apiVersion: argosy.dev/v1
kind: Blueprint
metadata: {name: owner-card}
spec:
  extends: XNamespace
  selector: {matchLabels: {card: "yes"}}
  resources:
    - template:
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: owner, namespace: "${metadata.name}"}
        data: {team: "${spec.owner.team}"}
  patches:
    - {target: {kind: ResourceQuota}, merge: {spec: {hard: {secrets: "9"}}}}
"""


def team(**spec):
    return roaming_team(**{"clusters": labelled(tier="apps"), **spec})


def namespace(name="checkout", annotations=None, **spec):
    defaults = {"owner": {"team": "payments"}, "clusters": labelled(env="prod"), "roles": ROLES}
    return XNAMESPACE.new(name, annotations=annotations, spec=defaults | spec)


def checkout(**spec):
    return namespace(annotations=TEXTS | {"helm.sh/hook": "pre-install"}, **spec)


def put_workload(cluster, name):
    return cluster.apply(CONFIG_MAP.new("orders", name, data={"count": "7"}))


def still_runs(cluster, name):
    return bool(cluster.get("ConfigMap", "orders", name)) and not is_deleting(cluster.get("Namespace", name))


def is_guarded(cluster, name):
    return all(cluster.get(kind, "argosy", name) for kind in ("ResourceQuota", "LimitRange", "NetworkPolicy"))


def application(clusters, name, cluster, stage):
    found = (app for app in clusters.applications(name) if annotations_of(app)[CLUSTER] == cluster)
    return next((app for app in found if labels_of(app)[STAGE] == stage), None)


def diff_of(cluster, resource):
    shown = cluster.argosy("diff", "-", input=json.dumps(resource), check=False)
    return " ".join((shown.stdout + shown.stderr).split())


@pytest.fixture(scope="module")
def clusters(sandbox):
    clusters = Clusters(sandbox, LABELS, namespaceLabels={"pod-security.kubernetes.io/enforce": "baseline"})
    clusters.hub.apply(team())
    clusters.register("eu", "vault")
    return clusters


def test_a_namespace_arrives_with_its_quota_and_roles(clusters, cluster):
    cluster.apply(checkout(quota={"resources": "medium"}))

    cluster.wait_ready("XNamespace", "checkout")

    eu = clusters["eu"]
    assert labels_of(eu.get("Namespace", "checkout"))["pod-security.kubernetes.io/enforce"] == "baseline"
    assert eu.get("ResourceQuota", "argosy", "checkout")["spec"]["hard"]["requests.cpu"] == "8"
    assert is_guarded(eu, "checkout")
    assert groups_bound_in(eu, "checkout") == set(ROLES)
    assert cluster.get("Namespace", "checkout") is None


def test_a_teams_text_stays_text_on_the_way(clusters):
    annotations = annotations_of(clusters["eu"].get("Namespace", "checkout"))

    assert {key: annotations[key] for key in TEXTS} == TEXTS
    assert "helm.sh/hook" not in annotations


def test_a_team_cannot_reach_a_cluster_outside_its_team(clusters, cluster):
    cluster.apply(namespace("keys", clusters={"names": ["vault"]}))

    cluster.wait_condition("XNamespace", "keys", type="Stalled", status="True", reason="ClusterNotAllowed")

    assert clusters.applications("keys") == []
    assert {annotations_of(app)[CLUSTER] for app in clusters.applications("checkout")} == {"eu"}
    assert [clusters["vault"].get("Namespace", name) for name in ("keys", "checkout")] == [None, None]
    cluster.delete("XNamespace", "keys")


def test_a_cluster_that_joins_gets_its_teams(clusters, cluster):
    clusters.register("us")

    status = clusters.wait_states("checkout", eu="Ready", us="Ready")["status"]

    assert status["readyClusters"] == "2/2"
    assert is_guarded(clusters["us"], "checkout")
    assert groups_bound_in(clusters["us"], "checkout") == set(ROLES)
    shown = cluster.argosy("status", "xnamespace", "checkout", check=False).stdout
    assert re.search(r"^CLUSTER +STATE +MESSAGE\neu +\w+\nus +\w+$", shown, re.MULTILINE)


def test_a_dropped_role_is_gone_on_each_cluster(clusters, cluster):
    cluster.apply(checkout(roles={"developers": "edit"}))

    clusters.wait_states("checkout", eu="Ready", us="Ready")

    for name in ("eu", "us"):
        assert groups_bound_in(clusters[name], "checkout") == {"developers"}
        assert clusters[name].get("ResourceQuota", "argosy", "checkout")["spec"]["hard"]["pods"] == "30"


def test_a_role_that_the_platform_redefines_is_bound_anew(clusters, cluster):
    roles = {"edit": {"clusterRole": "view"}, "view": {"clusterRole": "view"}}
    cluster.apply(clusters.platform(roles=roles))

    clusters["eu"].wait_for(
        "RoleBinding", "argosy-edit", "checkout", until=lambda binding: binding["roleRef"]["name"] == "view"
    )

    cluster.apply(clusters.platform())
    eventually(lambda: may(clusters["eu"], "developers", "create", "configmaps", "checkout"))


def test_a_team_cannot_take_an_existing_namespace_until_it_is_handed_over(clusters, cluster):
    eu = clusters["eu"]
    marks = {"labels": {"istio-injection": "enabled"}, "annotations": {"argosy.dev/team": "payments"}}
    eu.kubectl("apply", "-f", "-", input=json.dumps(NAMESPACE.new("ledger", **marks)))
    put_workload(eu, "ledger")
    before = eu.get("Namespace", "ledger")

    cluster.apply(namespace("ledger"))

    refused = clusters.wait_states("ledger", eu="Conflict", us="Ready")
    assert "adoptNamespaces" in condition_of(refused, "Stalled")["message"]
    comparison = application(clusters, "ledger", "eu", "comparison")["metadata"]["name"]
    by_hand = {"operation": {"initiatedBy": {"username": "admin"}, "sync": {"prune": True}}}
    cluster.patch("Application", comparison, "argocd", patch=by_hand)
    cluster.wait_for(
        "Application",
        comparison,
        "argocd",
        until=lambda app: dig(app, "status", "operationState", "phase") == "Failed",
    )
    assert eu.get("Namespace", "ledger") == before
    assert groups_bound_in(eu, "ledger") == set()

    cluster.apply(team(adoptNamespaces=["ledger"]))

    clusters.wait_states("ledger", eu="Ready", us="Ready")
    assert groups_bound_in(eu, "ledger") == set(ROLES)
    assert labels_of(eu.get("Namespace", "ledger"))["istio-injection"] == "enabled"
    assert eu.list("NetworkPolicy", "ledger") == eu.list("ResourceQuota", "ledger") == []
    assert is_guarded(clusters["us"], "ledger")
    assert still_runs(eu, "ledger")


def test_a_team_cannot_keep_a_withdrawn_role(clusters, cluster):
    """Not by spoiling a guardrail, nor by a file that the Platform refuses."""
    us = clusters["us"]
    us.patch("NetworkPolicy", "argosy", "ledger", patch={"metadata": {"finalizers": ["example.com/stay"]}})
    us.delete("NetworkPolicy", "argosy", "ledger", wait=False)
    cluster.apply(namespace("ledger", quota={"resources": "large"}))
    small = {"small": {"cpu": "2", "memory": "4Gi", "pods": 30}}

    cluster.apply(clusters.platform(sizes=small, deniedGroups=["auditors"]))

    cluster.wait_condition("XNamespace", "ledger", type="Stalled", status="True", reason="Forbidden")
    for name in ("eu", "us"):
        eventually(lambda name=name: groups_bound_in(clusters[name], "ledger") == {"developers"})
    us.patch("NetworkPolicy", "argosy", "ledger", patch={"metadata": {"finalizers": None}})
    cluster.apply(clusters.platform())
    cluster.wait_ready("XNamespace", "ledger")


def test_status_names_a_cluster_where_a_role_still_stands_and_argosy_syncs_again(clusters, cluster):
    us = clusters["us"]
    us.apply(FREEZE)
    eventually(lambda: us.kubectl(*DROP_VIEWERS, check=False).returncode)

    cluster.apply(namespace("ledger", roles={"developers": "edit"}))

    stuck = clusters.wait_states("ledger", eu="Ready", us="Failed")
    assert stuck["status"]["withdrawing"] == ["us"]
    assert "a withdrawn role may still stand on us" in condition_of(stuck, "Stalled")["message"]
    assert "frozen" in stuck["status"]["clusters"][0]["message"]

    us.delete("ValidatingAdmissionPolicyBinding", "freeze")

    assert "withdrawing" not in clusters.wait_states("ledger", eu="Ready", us="Ready")["status"]
    assert groups_bound_in(us, "ledger") == {"developers"}


def test_what_a_blueprint_adds_travels_and_goes_when_it_no_longer_applies(clusters, cluster):
    us = clusters["us"]
    cluster.apply(OWNER_CARD)
    carded = namespace("ledger", roles={"developers": "edit"})

    cluster.apply(with_metadata(carded, labels={"card": "yes"}))

    assert us.wait_for("ConfigMap", "owner", "ledger")["data"] == {"team": "payments"}
    us.wait_for("ResourceQuota", "argosy", "ledger", until=lambda quota: "secrets" in quota["spec"]["hard"])

    cluster.apply(carded)

    eventually(lambda: us.get("ConfigMap", "owner", "ledger") is None)
    us.wait_for(
        "ResourceQuota", "argosy", "ledger", until=lambda quota: "secrets" not in quota["spec"]["hard"]
    )


def test_a_paused_namespace_is_left_alone_on_its_clusters(clusters, cluster):
    def automatic():
        apps = (application(clusters, "ledger", name, "namespace") for name in ("eu", "us"))
        return ["automated" in app["spec"]["syncPolicy"] for app in apps]

    cluster.patch("XNamespace", "ledger", patch={"metadata": {"annotations": {PAUSED: "true"}}})
    cluster.wait_condition("XNamespace", "ledger", type="Paused", status="True")
    assert automatic() == [False] * 2
    clusters["us"].delete("ResourceQuota", "argosy", "ledger")

    cluster.patch("XNamespace", "ledger", patch={"metadata": {"annotations": {PAUSED: None}}})

    clusters["us"].wait_for("ResourceQuota", "argosy", "ledger")
    eventually(lambda: automatic() == [True] * 2)


def test_narrowing_under_delete_takes_the_roles_and_deletes_no_workload(clusters, cluster):
    us = clusters["us"]
    put_workload(us, "checkout")
    cluster.apply(checkout(deletionPolicy="Delete"))
    narrowed = checkout(deletionPolicy="Delete", clusters={"names": ["eu"]})
    assert "leaves Namespace checkout behind on us" in diff_of(cluster, narrowed)

    cluster.apply(narrowed)

    clusters.wait_states("checkout", eu="Ready", us="LeftBehind")
    assert groups_bound_in(us, "checkout") == set()
    assert still_runs(us, "checkout")
    assert is_guarded(us, "checkout")


def test_a_team_gets_back_what_it_left_behind(clusters, cluster):
    cluster.apply(checkout())

    clusters.wait_states("checkout", eu="Ready", us="Ready")

    assert groups_bound_in(clusters["us"], "checkout") == set(ROLES)


def test_a_cascading_delete_of_its_application_deletes_no_workload(clusters, cluster):
    us, app = clusters["us"], application(clusters, "checkout", "us", "namespace")
    quota = us.get("ResourceQuota", "argosy", "checkout")
    cascade = {"metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}}
    cluster.patch("Application", app["metadata"]["name"], "argocd", patch=cascade)

    cluster.delete("Application", app["metadata"]["name"], "argocd", wait=False)

    def is_back():
        again = application(clusters, "checkout", "us", "namespace")
        return again and again["metadata"]["uid"] != app["metadata"]["uid"]

    eventually(is_back)
    assert still_runs(us, "checkout")
    assert us.get("ResourceQuota", "argosy", "checkout")["metadata"]["uid"] == quota["metadata"]["uid"]


def test_deleting_the_chart_deletes_nothing_and_a_team_can_still_be_suspended(clusters, cluster):
    us = clusters["us"]
    clusters.wait_states("checkout", eu="Ready", us="Ready")

    clusters.repository.commit(dict.fromkeys(chart_files()) | {"README.md": "Gone"})
    for app in clusters.applications("checkout"):
        cluster.refresh(app["metadata"]["name"], "argocd")

    clusters.wait_states("checkout", eu="Failed", us="Failed")
    assert still_runs(us, "checkout")
    assert is_guarded(us, "checkout")
    assert groups_bound_in(us, "checkout") == set(ROLES)

    cluster.apply(team(suspended=True))

    for name in ("eu", "us"):
        eventually(lambda name=name: groups_bound_in(clusters[name], "checkout") == set())
    clusters.repository.commit(chart_files())
    cluster.apply(team())
    eventually(lambda: groups_bound_in(us, "checkout") == set(ROLES))
    clusters.wait_states("checkout", eu="Ready", us="Ready")


def test_a_namespace_that_leaves_the_hub_keeps_its_workloads_there(clusters, cluster):
    on_hub = namespace("refunds", deletionPolicy="Delete")
    del on_hub["spec"]["clusters"]
    cluster.apply(on_hub)
    cluster.wait_ready("XNamespace", "refunds")
    put_workload(cluster, "refunds")
    moved = namespace("refunds", deletionPolicy="Delete")
    assert "leaves Namespace refunds behind on the hub" in diff_of(cluster, moved)

    cluster.apply(moved)

    clusters.wait_states("refunds", eu="Ready", us="Ready")
    assert groups_bound_in(cluster, "refunds") == set()
    assert still_runs(cluster, "refunds")
    assert is_guarded(cluster, "refunds")


def test_deleting_under_delete_deletes_the_namespace_where_it_is_held(clusters, cluster):
    cluster.delete("XNamespace", "refunds")

    assert [clusters[name].get("Namespace", "refunds") for name in ("eu", "us")] == [None, None]
    assert still_runs(cluster, "refunds")
    assert clusters.applications("refunds") == []
    assert cluster.list("AppProject", "argocd", labels={"argosy.dev/xnamespace": "refunds"}) == []


def test_a_cluster_that_does_not_answer_is_not_ready_and_catches_up(clusters, cluster):
    us = clusters["us"]
    us.stop_api_server()
    try:
        cluster.apply(checkout(roles={"developers": "edit"}))

        def is_stuck(obj):
            return condition_of(obj, "Stalled") and obj["status"].get("withdrawing") == ["us"]

        assert (
            cluster.wait_for("XNamespace", "checkout", until=is_stuck)["status"]["clusters"][0]["name"]
            == "us"
        )
    finally:
        us.start_api_server()

    clusters.wait_states("checkout", eu="Ready", us="Ready")
    assert groups_bound_in(us, "checkout") == {"developers"}


def test_deleting_the_team_or_the_file_under_retain_deletes_no_workload(clusters, cluster):
    us = clusters["us"]
    cluster.delete("Team", "payments", wait=False)
    clusters.wait_states("ledger", eu="Ready", us="Ready")

    cluster.delete("XNamespace", "checkout")

    assert groups_bound_in(us, "ledger") == {"developers"}
    assert groups_bound_in(us, "checkout") == set()
    assert still_runs(us, "checkout")
    assert is_guarded(us, "checkout")
    assert [labels_of(app)[STAGE] for app in clusters.applications("checkout")] == ["left-behind"] * 2


def test_a_cluster_that_leaves_loses_the_roles_first(clusters, cluster):
    cluster.delete("TargetCluster", "eu", "argocd")

    assert groups_bound_in(clusters["eu"], "ledger") == set()
    assert still_runs(clusters["eu"], "ledger")
    clusters.wait_states("ledger", us="Ready")
