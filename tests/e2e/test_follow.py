"""`follow` with real Argo CD and two real clusters. Each test has a component and a repository of its own."""

import pytest
import yaml

from argosy.argocd.repository_secret import repository_secret
from argosy.core.objects import dig
from argosy.fleet.components.application_set import application_name
from tests.support.fleet import bootstrapped, component, labelled
from tests.support.instances import greeting, instance
from tests.support.registry import helm, packaged_chart
from tests.support.repository_server import repository_server

pytestmark = pytest.mark.sandbox(clusters=2)

CLUSTERS = ("canary", "prod")
FOLLOW = {"interval": "5s"}
WAVES = [{"name": "canary", "clusters": labelled(ring="canary")}, {"name": "prod", "approval": "Manual"}]


@pytest.fixture(scope="module")
def hub(sandbox, cluster):
    cluster.create_namespace("argocd")
    cluster.apply(instance("argocd", scope="Cluster", profile="core"))
    for name, remote in zip(CLUSTERS, sandbox.remotes, strict=True):
        cluster.apply(bootstrapped(name, "argocd", remote.kubeconfig_text(), ring=name))
    for name in CLUSTERS:
        cluster.wait_ready("TargetCluster", name, "argocd")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    return cluster


def until(hub, name, holds):
    """The status, once it is as wanted at the present spec."""

    def is_so(obj):
        status = obj.get("status", {})
        return status.get("observedGeneration") == obj["metadata"]["generation"] and holds(status)

    return hub.wait_for("FleetComponent", name, "argocd", until=is_so)["status"]


def followed(status, field):
    return [source.get(field) for source in dig(status, "follow", "sources", default=())]


def awaits_approval(hub, name, *resolved):
    return until(
        hub, name, lambda s: (s.get("phase"), followed(s, "resolved")) == ("AwaitingApproval", [*resolved])
    )


def texts(sandbox, namespace, name):
    return [dig(remote.get("ConfigMap", name, namespace), "data", "text") for remote in sandbox.remotes]


def app(hub, name, cluster):
    return hub.get("Application", application_name(name, cluster), "argocd")


def test_three_quick_commits_reach_production_as_two_revisions_each_after_approval(sandbox, hub, tmp_path):
    repository = sandbox.repository("mesh", {})
    zero = repository.commit(greeting("0"))
    source = {"repoURL": repository.url, "targetRevision": "main"}
    hub.apply(component(source=source))
    hub.wait_ready("FleetComponent", "mesh", "argocd")

    follow = FOLLOW | {"paths": ["greeting.yaml"]}
    hub.apply(mesh := component(source=source, follow=follow, rollout={"waves": WAVES}))
    pinned = until(hub, "mesh", lambda status: status["running"] == zero and status["healthy"] == 2)
    assert pinned["revision"].startswith("1-")

    one = repository.commit(greeting("1"))
    awaits_approval(hub, "mesh", one)
    repository.commit(greeting("2"))
    three = repository.commit(greeting("3"))
    until(hub, "mesh", lambda status: followed(status, "waiting") == [three])
    # On the branch itself, this would take production to the newest commit.
    hub.refresh(application_name("mesh", "prod"), "argocd")
    assert hub.wait_synced(application_name("mesh", "prod"), "argocd", revision=zero)
    assert texts(sandbox, "mesh", "greeting") == ["1", "0"]
    assert (
        f"{three[:7]}, for the rollout of revision 2-"
        in hub.argosy("fleet", "status", "mesh", check=False).stdout
    )

    hub.argosy("fleet", "approve", "mesh")
    awaits_approval(hub, "mesh", three)
    assert texts(sandbox, "mesh", "greeting") == ["3", "1"]

    elsewhere = repository.commit({"README": "More words"})
    hub.argosy("fleet", "approve", "mesh")
    hub.argosy("fleet", "status", "mesh", "--wait", "--revision", elsewhere, "--timeout", "5m")
    assert texts(sandbox, "mesh", "greeting") == ["3", "3"]
    history = [entry["revision"] for entry in app(hub, "mesh", "prod")["status"]["history"]]
    assert list(dict.fromkeys(history)) == [zero, one, three]

    (tmp_path / "mesh.yaml").write_text(yaml.safe_dump(mesh))
    forecast = hub.argosy("fleet", "plan", "--live", "-o", "json", str(tmp_path / "mesh.yaml")).stdout
    assert forecast.count('"keep"') == 2


def test_ranges_resolve_as_argocd_resolves_them_and_a_chart_moves_with_its_value_files(
    sandbox, hub, tmp_path
):
    def publish(*versions):
        for version in versions:
            helm(tmp_path, "package", tmp_path / "greeting", "--version", version, "--destination", tmp_path)
        helm(tmp_path, "repo", "index", tmp_path)

    def tag(name):
        commit = repository.commit({"values.yaml": f"text: {name}"})
        repository.git("tag", "--annotate", "--message", name, name)
        return commit

    packaged_chart(tmp_path)
    publish("1.9.0", "1.10.0", "1.11.0-rc.1", "2.0.0")
    repository = sandbox.repository("values", {})
    for name in ("v1.10.0", "v1.9.0", "v1.11.0-rc.1", "v2.0.0"):
        tag(name)
    with repository_server(tmp_path, "right") as server:
        login = {
            "url": server.url,
            "type": "helm",
            "name": "charts",
            "username": "deploy",
            "password": "right",
        }
        chart = {"repoURL": server.url, "chart": "greeting", "targetRevision": "^1.2"}
        sources = {
            "chart": chart | {"valueFiles": ["$values/values.yaml"]},
            "values": {"repoURL": repository.url, "targetRevision": "1.x"},
        }
        hub.apply(repository_secret("charts", "argocd", "repository", login))
        hub.apply(component("plain", sources=sources, clusters={"names": ["canary"]}))
        hub.apply(component("shop", sources=sources, follow=FOLLOW, rollout={"waves": WAVES}))
        hub.wait_ready("FleetComponent", "plain", "argocd")
        awaits_approval(hub, "shop", *app(hub, "plain", "canary")["status"]["sync"]["revisions"])
        assert texts(sandbox, "shop", "shop") == ["v1.10.0", None]

        publish("1.12.0")
        commit = tag("v1.12.0")
        until(hub, "shop", lambda status: followed(status, "waiting") == ["1.12.0", commit])
        hub.argosy("fleet", "approve", "shop")
        awaits_approval(hub, "shop", "1.12.0", commit)
        assert texts(sandbox, "shop", "shop") == ["v1.12.0", "v1.10.0"]
        assert app(hub, "shop", "canary")["status"]["sync"]["revisions"] == ["1.12.0", commit]
