"""A team's one file, through the root app and real Argo CD to three clusters. The tests tell one story."""

import json
from urllib.parse import urlsplit

import pytest
import yaml

from argosy.core.objects import dig
from argosy.core.status import condition_of, is_ready
from argosy.files.writer import to_yaml_stream
from argosy.fleet.components.application_set import COMPONENT_LABEL
from argosy.fleet.components.model import RolloutPolicy
from argosy.sandbox import programs
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, labelled
from tests.support.instances import instance
from tests.support.listeners import SilentServer
from tests.support.teams import groups_bound_in, team, xargoapp, xnamespace

pytestmark = pytest.mark.sandbox(clusters=3)

APP, FILE = "pay-checkout", "ArgoCD/app-of-apps/hub/payments.yaml"
WAVES = [{"name": "canary", "clusters": labelled(ring="canary")}, {"name": "rest", "approval": "Manual"}]
RELEASE = """
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  text: "%s {{ .Values.region }} x{{ .Values.replicas }}"
"""
SOURCE = {
    "chart/Chart.yaml": "{apiVersion: v2, name: checkout, version: 1.0.0}",
    "chart/values.yaml": "{region: nowhere, replicas: 1}",
    "chart/templates/release.yaml": RELEASE % "one",
    "plain/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: plain}, data: {text: plain}}",
}


class Company:
    def __init__(self, sandbox):
        self.hub = sandbox.hub
        self.remotes = dict(zip(("canary", "eu-1", "us-1"), sandbox.remotes, strict=True))
        self.source, self.tenants = sandbox.repository("checkout", SOURCE), sandbox.repository("tenants")
        self.hub.argosy("init", self.tenants.path, "--cluster", "hub", "--repo-url", self.tenants.url)
        self.tenants.commit({"ArgoCD/app-of-apps/hub/.keep": ""})

    def platform_file(self, name):
        return yaml.safe_load((self.tenants.path / "platform/hub" / name).read_text())

    def allow_hosts(self, *more):
        platform = self.platform_file("platform.yaml")
        platform["spec"]["outbound"] = {"allowedHosts": [urlsplit(self.source.url).netloc, *more]}
        self.hub.apply(platform)

    def set_team(self, **spec):
        self.hub.apply(team(names=["pay-*"], roles={"pay-all": "view"}, clusters={}, **spec))

    def register(self, name, remote=None, **labels):
        self.hub.apply(bootstrapped(name, "argocd", self.remotes[remote or name].kubeconfig_text(), **labels))

    def file(self, **app):
        values = {"region": "${cluster.labels.region}"}
        source = {"repoURL": self.source.url, "path": "chart", "targetRevision": "main", "values": values}
        app = {
            "roles": {"pay-dev": "edit"},
            "source": source,
            "overrides": [{"name": "us", "clusters": labelled(region="us"), "values": {"replicas": 4}}],
            "follow": {"interval": "5s"},
            "rolloutPolicy": "standard",
            **app,
        }
        namespace = xnamespace(APP, {"pay-dev": "edit"}, clusters=labelled(env="prod"), apps=["pay-*"])
        return to_yaml_stream([namespace, xargoapp(APP, **app)])

    def merge(self, text):
        self.tenants.commit({FILE: text})
        self.hub.refresh("app-of-apps")

    def until(self, holds, app=APP):
        """The app's status, once it is so at the present spec."""

        def is_so(obj):
            return obj["status"]["observedGeneration"] == obj["metadata"]["generation"] and holds(obj)

        return self.hub.wait_for("XArgoApp", app, until=is_so)["status"]

    def runs_on(self, *clusters, app=APP):
        return self.until(lambda obj: is_ready(obj) and list(states(obj)) == list(clusters), app)

    def approve(self):
        self.until(lambda obj: condition_of(obj, "Ready")["reason"] == "AwaitingApproval")
        return self.hub.argosy("fleet", "approve", APP).stdout

    def applications(self, app=APP):
        return self.hub.list("Application", "argocd", labels={COMPONENT_LABEL: f"app.{app}"})

    def syncing(self):
        return ["automated" in each["spec"]["syncPolicy"] for each in self.applications()]

    def workloads(self, name=APP, namespace=APP, field=("data", "text")):
        """By cluster, of those that have one that is not being deleted."""
        clusters = self.remotes | {"hub": self.hub}
        found = {cluster: each.get("ConfigMap", name, namespace) for cluster, each in clusters.items()}
        return {cluster: dig(obj, *field) for cluster, obj in found.items() if obj}

    def uids(self, name=APP, namespace=APP):
        return self.workloads(name, namespace, ("metadata", "uid"))

    def wait_gone(self, app):
        eventually(lambda: not (self.hub.get("XArgoApp", app) or self.applications(app)))


def states(app):
    return {row["name"]: row["state"] for row in dig(app, "status", "clusters", default=())}


@pytest.fixture(scope="module")
def company(sandbox, cluster):
    company = Company(sandbox)
    cluster.create_namespace("argocd")
    company.allow_hosts()
    cluster.apply(instance("argocd", scope="Cluster", profile="core"))
    cluster.apply(RolloutPolicy.api_kind().new("standard", "argocd", spec={"waves": WAVES}))
    company.set_team()
    company.register("canary", env="prod", region="eu", ring="canary")
    company.register("eu-1", env="prod", region="eu")
    company.register("lab", "us-1", env="test")
    for name in ("canary", "eu-1", "lab"):
        cluster.wait_ready("TargetCluster", name, "argocd")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    cluster.apply(company.platform_file("app-of-apps.yaml"))
    cluster.wait_for("Application", "app-of-apps", "argocd")
    return company


def test_one_merged_file_gives_a_team_its_namespace_quota_roles_and_app_on_two_clusters(company):
    company.merge(company.file())
    assert f"FleetComponent argocd/app.{APP}" in company.approve()
    status = company.runs_on("canary", "eu-1")
    company.hub.wait_ready("XNamespace", APP)

    assert company.workloads() == {"canary": "one eu x1", "eu-1": "one eu x1"}
    for name in ("canary", "eu-1"):
        assert company.remotes[name].get("ResourceQuota", "argosy", APP)["spec"]["hard"]["pods"] == "30"
        assert groups_bound_in(company.remotes[name], APP) == {"pay-dev", "pay-all"}
    assert [each.get("Namespace", APP) for each in (company.hub, company.remotes["us-1"])] == [None, None]
    assert [row["wave"] for row in status["clusters"]] == ["canary", "rest"]


def test_a_new_commit_goes_to_the_canary_first(company):
    two = company.source.commit({"chart/templates/release.yaml": RELEASE % "two"})
    company.until(
        lambda obj: (obj["status"]["phase"], states(obj)["eu-1"]) == ("AwaitingApproval", "Waiting")
    )
    assert company.workloads() == {"canary": "two eu x1", "eu-1": "one eu x1"}

    company.approve()
    company.hub.argosy("fleet", "status", APP, "--wait", "--revision", two)
    assert company.runs_on("canary", "eu-1")["revision"] == two
    assert company.workloads() == {"canary": "two eu x1", "eu-1": "two eu x1"}
    history = json.loads(company.hub.argosy("fleet", "history", APP, "-o", "json").stdout)
    assert two in [each["version"] for each in history["revisions"]]


def test_a_cluster_that_joins_later_gets_the_app_with_its_own_values(company):
    company.hub.delete("TargetCluster", "lab", "argocd")
    company.register("us-1", env="prod", region="us")
    company.runs_on("canary", "eu-1", "us-1")
    assert company.workloads()["us-1"] == "two us x4"
    assert "us-1" in company.hub.argosy("status", "xapp", APP, check=False).stdout


def test_the_teams_groups_have_their_rights_on_each_clusters_application(company, tmp_path):
    roles = company.hub.get("AppProject", APP, "argocd")["spec"]["roles"]
    lines = [line for role in roles for line in role["policies"]]
    lines += [f"g, {group}, proj:{APP}:{role['name']}" for role in roles for group in role["groups"]]
    (tmp_path / "policy.csv").write_text("\n".join(lines))

    def may_sync(group, application):
        question = ("admin", "settings", "rbac", "can", group, "sync", "applications", f"{APP}/{application}")
        options = ("--policy-file", tmp_path / "policy.csv", "--kubeconfig", company.hub.kubeconfig)
        return run_program(programs.argocd(), *question, *options, check=False).stdout.strip()

    first, *_, last = (each["metadata"]["name"] for each in company.applications())
    asked = [("pay-dev", first), ("pay-dev", last), ("pay-all", first)]
    assert [may_sync(*each) for each in asked] == ["Yes", "Yes", "No"]


def test_suspending_the_team_or_pausing_the_app_stops_it_on_every_cluster(company):
    def pause(value):
        company.hub.patch("XArgoApp", APP, patch={"metadata": {"annotations": {"argosy.dev/paused": value}}})

    company.set_team(suspended=True)
    eventually(lambda: company.syncing() == [False] * 3)
    company.until(lambda obj: is_ready(obj) and set(states(obj).values()) == {"Held"})
    eventually(lambda: company.hub.argosy("status", "--team", "payments", check=False).returncode == 0)
    refused = company.hub.argosy("resume", "fleetcomponent", f"app.{APP}", check=False)
    assert "remove `suspended`" in refused.stderr
    company.set_team()
    eventually(lambda: company.syncing() == [True] * 3)

    pause("true")
    eventually(lambda: company.syncing() == [False] * 3)
    pause(None)
    eventually(lambda: company.syncing() == [True] * 3)
    company.runs_on("canary", "eu-1", "us-1")


def test_a_teams_app_cannot_make_the_operator_contact_a_forbidden_host(company):
    with SilentServer() as listener:
        source = {"repoURL": f"http://{listener.address}/app.git", "values": {"unset": None}}
        company.hub.apply(xargoapp("pay-probe", source=source, follow={}, destination={"namespace": APP}))
        refusal = company.hub.wait_condition("XArgoApp", "pay-probe", reason="LookUpFailed")
        assert "outbound.allowedHosts does not list" in refusal["message"]
        assert listener.callers == []
        made = company.hub.get("FleetComponent", "app.pay-probe", "argocd")
        assert made["spec"]["source"]["values"] == {"unset": None}

        company.allow_hosts(listener.address)
        eventually(lambda: listener.callers)
        company.hub.delete("XArgoApp", "pay-probe")


def test_moving_an_app_from_the_hub_and_back_deletes_no_workload_and_keeps_its_release(company):
    def place(**where):
        company.hub.apply(xnamespace("pay-ledger", deletionPolicy="Delete", **where))

    def uids():
        return company.uids("pay-ledger", "pay-ledger")

    place()
    source = {"repoURL": company.source.url, "path": "chart"}
    company.hub.apply(xargoapp("pay-ledger", source=source, deletionPolicy="Delete"))
    company.hub.wait_ready("XArgoApp", "pay-ledger")
    on_the_hub = uids()

    place(clusters={"names": ["eu-1"]})
    company.runs_on("eu-1", app="pay-ledger")
    eventually(lambda: not company.hub.get("Application", "pay-ledger", "argocd"))
    on_both = uids()
    assert (list(on_both), on_both["hub"]) == (["eu-1", "hub"], on_the_hub["hub"])

    place()
    company.runs_on(app="pay-ledger")
    eventually(lambda: not company.applications("pay-ledger"))
    assert uids() == on_both


def test_narrowing_under_delete_keeps_the_workloads_and_deleting_the_app_does_not(company, tmp_path):
    def plain(*clusters):
        source = {"repoURL": company.source.url, "path": "plain"}
        where = {"destination": {"namespace": APP}, "clusters": {"names": list(clusters)}}
        return xargoapp("pay-plain", source=source, deletionPolicy="Delete", **where)

    company.hub.apply(plain("canary", "eu-1", "us-1"))
    company.runs_on("canary", "eu-1", "us-1", app="pay-plain")
    before = company.uids("plain")
    (tmp_path / "narrow.yaml").write_text(to_yaml_stream([plain("canary")]))
    diff = company.hub.argosy("diff", tmp_path / "narrow.yaml", check=False)
    assert f"leaves its workloads in {APP} behind on eu-1, us-1" in diff.stdout + diff.stderr

    company.hub.apply(plain("canary"))
    company.runs_on("canary", app="pay-plain")
    eventually(lambda: len(company.applications("pay-plain")) == 1)
    assert company.uids("plain") == before and len(before) == 3

    company.hub.delete("XArgoApp", "pay-plain")
    assert company.uids("plain") == {name: before[name] for name in ("eu-1", "us-1")}


def test_deleting_the_file_under_retain_deletes_no_workload(company):
    before = company.uids()
    company.merge(None)
    company.wait_gone(APP)
    eventually(lambda: not company.hub.get("XNamespace", APP))

    assert company.uids() == before and len(before) == 3
    assert company.hub.get("AppProject", APP, "argocd") is None
