"""Two hubs with real Argo CD: the docs' pipeline between them, `requires`, and `notify` across a crash."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
import yaml

from argosy.argocd.cluster_secret import cluster_secret
from argosy.core.apikinds import SECRET
from argosy.core.objects import dig, encode_data
from argosy.sandbox import programs
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component
from tests.support.instances import greeting, instance
from tests.support.sandbox import running_sandbox
from tests.support.web import WebServer

pytestmark = pytest.mark.sandbox(clusters=1)

MANUAL = (Path(__file__).parents[2] / "docs/rollouts/promotion.md").read_text(encoding="utf-8")
(PIPELINE,) = re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)


def start_argocd(hub):
    """It deploys to its own cluster."""
    hub.create_namespace("argocd")
    itself = cluster_secret("hub", "argocd", name="hub", server="https://kubernetes.default.svc")
    hub.apply(instance("argocd", scope="Cluster", profile="core"), itself)


@pytest.fixture(scope="module")
def staging(sandbox, cluster):
    start_argocd(cluster)
    cluster.apply(bootstrapped("edge", "argocd", sandbox.remotes[0].kubeconfig_text()))
    cluster.wait_ready("TargetCluster", "edge", "argocd")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    return cluster


@pytest.fixture
def production(tmp_path):
    with running_sandbox(tmp_path / "production") as sandbox:
        start_argocd(sandbox.hub)
        yield sandbox.hub


def tagged(sandbox, name, *tags):
    repository = sandbox.repository(name)
    for tag in tags:
        repository.commit(greeting(tag))
        repository.git("tag", tag)
    return repository


def source(repository, revision):
    return {"repoURL": repository.url, "targetRevision": revision}


def pin_edge(version):
    return [{"name": "stay", "clusters": {"names": ["edge"]}, "targetRevision": version}]


def runs(cluster, name):
    return dig(cluster.get("ConfigMap", "greeting", name), "data", "text")


def kubeconfig_of(**hubs):
    config = {"apiVersion": "v1", "kind": "Config", "clusters": [], "users": [], "contexts": []}
    for name, hub in hubs.items():
        own = yaml.safe_load(hub.kubeconfig_text())
        for key in ("clusters", "users"):
            config[key].append(own[key][0] | {"name": name})
        config["contexts"].append({"name": name, "context": {"cluster": name, "user": name}})
    return yaml.safe_dump(config)


def test_the_pipeline_carries_a_followed_commit_past_a_pinned_cluster(sandbox, staging, production, tmp_path):
    repository = tagged(sandbox, "mesh", "1.0.0")
    commit = repository.commit(greeting("new"))
    staging.apply(component(source=source(repository, "HEAD"), follow={}, overrides=pin_edge("1.0.0")))
    production.apply(component(source=source(repository, "1.0.0")))
    (tmp_path / "kubeconfig").write_text(kubeconfig_of(staging=staging, production=production))
    folders = Path(sys.executable).parent, programs.program("kubectl").parent, programs.install("jq==1.8.1")
    env = {
        "PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]]),
        "KUBECONFIG": str(tmp_path / "kubeconfig"),
        "KUBECACHEDIR": str(tmp_path / "cache"),
    }

    done = run_program("sh", "-c", re.sub(r"--timeout \w+", "--timeout 5m", PIPELINE), env=env)

    assert "edge is pinned" in done.stderr
    assert [runs(each, "mesh") for each in (staging, *sandbox.remotes, production)] == ["new", "1.0.0", "new"]
    assert production.get("FleetComponent", "mesh", "argocd")["status"]["version"] == commit
    strict = staging.argosy("fleet", "status", "mesh", "--wait", "--revision", commit, check=False)
    assert (strict.returncode, "Blocked: 1 of 2 clusters" in strict.stderr) == (1, True)


def test_a_component_waits_on_the_cluster_where_the_other_is_pinned_too_low(sandbox, staging):
    certs, (edge,) = tagged(sandbox, "certs", "v1.0.0", "v1.16.0"), sandbox.remotes
    needy = source(tagged(sandbox, "needy", "2.0.0"), "2.0.0")
    staging.apply(
        component("certs", source=source(certs, "v1.16.0"), overrides=pin_edge("v1.0.0")),
        component("needy", source=needy, requires={"certs": ">=1.16"}),
    )

    def says():
        return staging.wait_condition("FleetComponent", "needy", "argocd", reason="Progressing")["message"]

    eventually(lambda: runs(staging, "needy") and "edge: certs is at v1.0.0 here, not >=1.16" in says())
    assert runs(edge, "needy") is None

    staging.apply(component("certs", source=source(certs, "v1.16.0")))

    staging.wait_ready("FleetComponent", "needy", "argocd")
    assert (runs(edge, "certs"), runs(edge, "needy")) == ("v1.16.0", "2.0.0")


def test_messages_outlast_a_receivers_outage_and_the_operators_death(sandbox, staging):
    def status():
        return staging.get("FleetComponent", "told", "argocd").get("status", {})

    def take(asked):
        taken.append(json.loads(asked.body))
        return 200, "ok"

    taken, told = [], source(tagged(sandbox, "told", "1.0.0"), "1.0.0")
    receiver = {"urlSecretRef": {"name": "slack", "key": "url"}, "events": ["Started", "Complete"]}
    with WebServer(lambda asked: (503, "hunter2")) as web:
        staging.apply(
            SECRET.new("slack", "argocd", data=encode_data({"url": f"{web.url}/hunter2"})),
            component("told", source=told, rollout={"notify": [receiver]}),
        )
        staging.wait_ready("FleetComponent", "told", "argocd")
        backlog = {"pending": 2, "problem": "its host answers HTTP 503"}
        eventually(lambda: backlog.items() <= status()["notifications"][0].items())
        written = [staging.list(kind, "argocd") for kind in ("FleetComponent", "ApplicationSet", "Event")]
        sandbox.operator.kill()
        refused, web.answer = {json.loads(asked.body)["id"] for asked in web.asked}, take

        sandbox.start_operator()

        gauge = r'argosy_fleet_pending_notifications{component="told".*} 0'
        eventually(lambda: re.search(gauge, sandbox.operator.metrics()))
    assert list({each["id"]: each["event"] for each in taken}.values()) == ["Started", "Complete"]
    assert refused == {taken[0]["id"]}
    eventually(lambda: "notifications" not in status())
    everything = json.dumps(written) + "".join(operator.log() for operator in sandbox.operators)
    assert not re.search(rf"hunter2|{web.address}\b", everything)
