"""A team with an app and an Argo CD of its own is suspended, comes back, and is offboarded."""

import pytest

from argosy.argocd.application_status import REFRESH
from argosy.argocd.workloads import CONTROLLER, MANAGED_BY_LABEL, REDIS, REPO_SERVER
from argosy.core.apikinds import AUTOSCALER
from argosy.core.marks import PAUSED
from argosy.core.objects import annotations_of, dig, labels_of
from argosy.core.status import condition_of, is_ready
from tests.support.eventually import eventually
from tests.support.instances import application, greeting, instance
from tests.support.teams import may, member, named_team, xargoapp

pytestmark = pytest.mark.sandbox()

CORE = {"profile": "core", "applicationSet": {"enabled": False}}
OWN, MANAGED, APP = "pay-argocd", "pay-managed", "pay-app"


@pytest.fixture(scope="module")
def repository(sandbox, cluster):
    repository = sandbox.repository("app", greeting("first"))
    cluster.create_namespace("argocd")
    cluster.apply(instance("argocd", scope="Cluster", **CORE), named_team("pay"))
    cluster.apply(member(OWN), member(MANAGED, managedBy=OWN), member(APP))
    cluster.wait_ready("XNamespace", OWN)
    target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": REPO_SERVER.name}
    cluster.apply(AUTOSCALER.new("repo", OWN, spec={"scaleTargetRef": target, "maxReplicas": 3}))
    cluster.apply(instance(OWN, acceptNamespaces=[MANAGED], **CORE))
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    wait_own_argocd(cluster)
    source = {"repoURL": repository.url, "path": ".", "targetRevision": "main"}
    cluster.apply(xargoapp(APP, source=source), application(OWN, repository.url, MANAGED))
    wait_greetings(cluster, "first")
    return repository


def greetings(cluster):
    return [dig(cluster.get("ConfigMap", "greeting", each), "data", "text") for each in (APP, MANAGED)]


def wait_own_argocd(cluster):
    def is_at_work(obj):
        return is_ready(obj) and not condition_of(obj, "Warning") and MANAGED in obj["status"]["namespaces"]

    cluster.wait_for("ArgoCDInstance", "argocd", OWN, until=is_at_work)


def wait_greetings(cluster, text):
    """An Argo CD that has just started may have looked at an app before it learnt of the namespace."""

    def arrived():
        for name, home in ((APP, "argocd"), ("web", OWN)):
            app = cluster.get("Application", name, home)
            if dig(app, "status", "conditions") and REFRESH not in annotations_of(app):
                cluster.refresh(name, home)
        return greetings(cluster) == [text, text]

    eventually(arrived)


def replicas(cluster):
    workloads = (CONTROLLER, REDIS, REPO_SERVER)
    return [cluster.get(each.api_kind, each.name, OWN)["spec"]["replicas"] for each in workloads]


def scale_repo_server(cluster, count):
    patch = {"spec": {"replicas": count}}
    cluster.patch("Deployment", REPO_SERVER.name, OWN, patch=patch, subresource="scale", manager="autoscaler")


def pause_instance(cluster, value):
    cluster.patch("ArgoCDInstance", "argocd", OWN, patch={"metadata": {"annotations": {PAUSED: value}}})


def test_suspension_stops_a_team_and_can_be_undone(cluster, repository):
    scale_repo_server(cluster, 2)
    pause_instance(cluster, "true")
    cluster.wait_condition("ArgoCDInstance", "argocd", OWN, reason="Paused")

    cluster.apply(named_team("pay", suspended=True))
    cluster.wait_ready("Team", "pay")
    eventually(lambda: cluster.list("Pod", OWN) == [])
    eventually(lambda: not may(cluster, "pay-dev", "get", "secrets", OWN))
    cluster.wait_for("Namespace", MANAGED, until=lambda obj: MANAGED_BY_LABEL not in labels_of(obj))
    cluster.wait_for("AppProject", APP, "argocd", until=lambda obj: obj["spec"]["roles"] == [])
    cluster.wait_for("Application", APP, "argocd", until=lambda app: not dig(app, "spec", "syncPolicy"))

    pause_instance(cluster, None)
    cluster.wait_condition("ArgoCDInstance", "argocd", OWN, type="Warning", reason="TeamSuspended")
    scale_repo_server(cluster, 1)
    eventually(lambda: replicas(cluster) == [0, 0, 0])

    commit = repository.commit(greeting("second"))
    cluster.refresh(APP)
    seen = cluster.wait_for("XArgoApp", APP, until=lambda app: app["status"]["revision"] == commit)
    assert (seen["status"]["sync"], greetings(cluster)) == ("OutOfSync", ["first", "first"])
    cluster.wait_ready("XArgoApp", APP)

    cluster.apply(named_team("pay"))
    eventually(lambda: replicas(cluster) == [1, 1, 2])
    wait_own_argocd(cluster)
    cluster.refresh("web", OWN)
    wait_greetings(cluster, "second")
    eventually(lambda: may(cluster, "pay-dev", "get", "secrets", OWN))


def test_an_offboarded_team_s_argo_cd_stays_stopped_and_its_workloads_stay(cluster, repository):
    before = greetings(cluster)
    cluster.apply(named_team("pay", suspended=True))
    eventually(lambda: replicas(cluster) == [0, 0, 0])

    cluster.delete("Team", "pay", wait=False)
    cluster.delete("XArgoApp", APP)
    for name in (OWN, MANAGED, APP):
        cluster.delete("XNamespace", name)
    cluster.wait_for("Team", "pay", until=lambda team: team is None)

    cluster.wait_for("ArgoCDInstance", "argocd", OWN, until=lambda obj: "and is gone" in str(obj["status"]))
    assert (replicas(cluster), greetings(cluster)) == ([0, 0, 0], before)
