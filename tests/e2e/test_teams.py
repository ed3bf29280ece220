"""A Team's names, budget, rights and end, on a real API server. No Argo CD runs here."""

import asyncio
import json

import pytest
import yaml
from click.testing import CliRunner

from argosy.cli.main import main
from argosy.core.apikinds import CLUSTER_ROLE, CLUSTER_ROLE_BINDING, NAMESPACE
from argosy.core.fields import amount_of
from argosy.core.marks import ADOPT, PAUSED
from argosy.core.objects import dig, ref_of
from argosy.core.status import condition_of, is_ready
from argosy.files.writer import to_yaml_stream
from argosy.kube.errors import ApiError
from tests.support.eventually import eventually
from tests.support.instances import instance
from tests.support.teams import groups_bound_in, may, member, named_team, settle, xargoapp, xnamespace
from tests.support.tenancy import with_metadata

pytestmark = pytest.mark.sandbox(pods=False)

LABEL = "argosy.dev/team"


@pytest.fixture(scope="module", autouse=True)
def argocd_namespace(cluster):
    cluster.create_namespace("argocd")


@pytest.fixture(scope="module")
def argosy(cluster):
    def run(*arguments, files=(), kubeconfig=cluster.kubeconfig):
        arguments = [*arguments, "--kubeconfig", str(kubeconfig)]
        return CliRunner().invoke(main, arguments, input=to_yaml_stream(files), catch_exceptions=False)

    return run


@pytest.fixture
def signed_in(cluster, tmp_path):
    def kubeconfig_of(group):
        config = yaml.safe_load(cluster.kubeconfig_text())
        config["users"][0]["user"] |= {"as": "ada", "as-groups": [group]}
        (tmp_path / group).write_text(json.dumps(config))
        return tmp_path / group

    return kubeconfig_of


def onboard(cluster, *resources):
    for obj in resources:
        cluster.apply(obj)
        if obj["kind"] == "XArgoApp":
            cluster.wait_condition("XArgoApp", obj["metadata"]["name"], reason="Comparing")
        else:
            cluster.wait_ready(obj["kind"], obj["metadata"]["name"])


def refused(cluster, obj, reason):
    cluster.apply(obj)
    return cluster.wait_condition(obj["kind"], obj["metadata"]["name"], type="Stalled", reason=reason)[
        "message"
    ]


def project_groups(cluster, app):
    roles = cluster.get("AppProject", app, "argocd")["spec"]["roles"]
    return {group for role in roles for group in role["groups"]}


def cpu_of(cluster, team):
    names = (ref_of(each).name for each in cluster.list("Namespace", labels={LABEL: team}))
    quotas = filter(None, (cluster.get("ResourceQuota", "argosy", name) for name in names))
    return sum(amount_of(quota["spec"]["hard"]["requests.cpu"]) for quota in quotas)


def test_a_team_cannot_reach_a_name_outside_its_team(cluster):
    onboard(cluster, named_team("pay"), named_team("shop"), member("pay-a", apps=["*"]), member("shop-a"))
    trespassers = [
        member("free", "pay"),
        member("shop-b", "pay"),
        xnamespace("pay-plain", owner={"team": "other", "email": "o@example.com"}),
        member("shop-c", managedBy="pay-a"),
        member("shop-d", apps=["pay-app"]),
        xargoapp("shop-app", destination={"namespace": "pay-a"}),
        xargoapp("pay-app", destination={"namespace": "shop-a"}),
        xargoapp("anyones", destination={"namespace": "pay-a"}),
    ]
    for obj in trespassers:
        refused(cluster, obj, "NotTheTeamsName")
        name = obj["metadata"]["name"]
        assert (cluster.get("Namespace", name), cluster.get("AppProject", name, "argocd")) == (None, None)


def test_of_two_teams_that_claim_a_name_the_holder_keeps_it_although_it_is_the_younger(cluster):
    onboard(cluster, named_team("alder"), named_team("birch"), member("birch-a"))

    message = refused(cluster, named_team("alder", names=["alder-*", "bir*"]), "Conflict")
    assert "bir* overlaps birch-* of the Team birch" in message
    refused(cluster, member("birch-b", "alder"), "NotTheTeamsName")
    onboard(cluster, member("birch-c"), member("alder-a"))
    assert cluster.get("Team", "alder")["status"]["names"] == ["alder-*"]


def test_a_team_cannot_pass_its_budget_by_creating_in_parallel(sandbox, cluster):
    onboard(cluster, named_team("rush", budget={"cpu": "7"}))

    async def create(numbers):
        namespaces = (member(f"rush-{number}", quota={"cpu": "2"}) for number in numbers)
        await asyncio.gather(*map(cluster.client.create, namespaces))

    def verdicts():
        ours = (each for each in cluster.list("XNamespace") if each["spec"]["owner"]["team"] == "rush")
        return sorted(dig(condition_of(each, "Ready"), "reason", default="") for each in ours)

    cluster.run(create(range(12)))
    sandbox.restart_operator()
    eventually(lambda: verdicts() == ["OverBudget"] * 9 + ["Reconciled"] * 3)

    quotas = {
        w.namespace for w in cluster.writes() if w.resource == "resourcequotas" and "rush" in w.namespace
    }
    assert (len(quotas), cpu_of(cluster, "rush")) == (3, 6)
    used = {"clusters": ["in-cluster"], "cpu": "6", "memory": "12Gi", "storage": "3Ti", "namespaces": 3}
    cluster.wait_for("Team", "rush", until=lambda team: team["status"]["used"] == [used])


def test_what_is_held_stays_and_what_was_left_behind_counts_until_it_is_gone(cluster, argosy):
    onboard(cluster, named_team("tight", budget={"cpu": "4"}), member("tight-a", quota={"cpu": "3"}))
    assert "to 5 cpu on the hub" in refused(cluster, member("tight-a", quota={"cpu": "5"}), "OverBudget")
    assert cpu_of(cluster, "tight") == 3

    onboard(cluster, named_team("tight", budget={"cpu": "2"}), member("tight-a", quota={"cpu": "3"}))
    cluster.wait_condition("Team", "tight", type="Warning", reason="OverBudget")

    cluster.delete("XNamespace", "tight-a")
    cluster.apply(member("tight-b", quota={"cpu": "1"}))
    cluster.wait_for("XNamespace", "tight-b", until=lambda obj: "(3, left behind)" in str(obj["status"]))
    assert {"team": "tight", "namespace": "tight-a", "cluster": "in-cluster"} in json.loads(
        argosy("status", "-o", "json").stdout
    )["leftBehind"]
    assert ["tight-a", "tight", "in-cluster"] in [
        line.split() for line in argosy("status").stdout.splitlines()
    ]

    cluster.delete("Namespace", "tight-a")
    cluster.wait_ready("XNamespace", "tight-b")


def test_an_adopted_namespace_gets_a_quota_under_a_budget(cluster):
    cluster.apply(NAMESPACE.new("heir-old", annotations={ADOPT: "true"}))
    onboard(cluster, named_team("heir", budget={"namespaces": 1}), member("heir-old"))

    assert cpu_of(cluster, "heir") == 2
    assert "2 namespaces" in refused(cluster, member("heir-new"), "OverBudget")


@pytest.mark.parametrize("trick", ["none", "mistake", "pause", "defect"])
def test_a_team_cannot_keep_a_role_that_its_team_withdraws(cluster, trick):
    name, group = f"{trick}-a", f"{trick}-dev"
    onboard(cluster, named_team(trick), member(name), xargoapp(name, roles={"developers": "view"}))
    assert groups_bound_in(cluster, name) == project_groups(cluster, name) == {"developers", group}

    if trick == "mistake":
        refused(cluster, member(name, managedBy="elsewhere"), "NotTheTeamsName")
        app = xargoapp(name, roles={"developers": "view"}, destination={"namespace": "elsewhere"})
        refused(cluster, app, "NotTheTeamsName")
    elif trick == "defect":
        refused(cluster, member(name, owner={"team": "other", "email": "o@example.com"}), "NotTheTeamsName")
        cluster.wait_condition("XArgoApp", name, reason="NotTheTeamsName")
    elif trick == "pause":
        for kind in ("XNamespace", "XArgoApp"):
            cluster.patch(kind, name, patch={"metadata": {"annotations": {PAUSED: "true"}}})
            cluster.wait_condition(kind, name, reason="Paused")
    assert groups_bound_in(cluster, name) == project_groups(cluster, name) == {"developers", group}

    cluster.apply(named_team(trick, roles={}))
    eventually(lambda: groups_bound_in(cluster, name) == project_groups(cluster, name) == {"developers"})
    eventually(lambda: not may(cluster, group, "get", "secrets", name))
    cluster.wait_for(CLUSTER_ROLE_BINDING, f"argosy:team:{trick}", until=lambda binding: binding is None)

    cluster.apply(named_team(trick, suspended=True))
    eventually(lambda: groups_bound_in(cluster, name) == project_groups(cluster, name) == set())
    cluster.wait_for("Application", name, "argocd", until=lambda app: not dig(app, "spec", "syncPolicy"))


def test_a_team_reads_its_own_resources_and_no_others(cluster, argosy, signed_in):
    budget = {"cpu": "10", "namespaces": 3}
    onboard(cluster, named_team("ours", budget=budget, roles={"ours-dev": "admin"}), member("ours-a"))
    onboard(cluster, xargoapp("ours-a"), named_team("theirs"), member("theirs-a"), xargoapp("theirs-a"))
    settle(cluster, *cluster.apply(named_team("empty")))
    cluster.apply(instance("ours-a"))
    ours = signed_in("ours-dev")

    def reads(kubeconfig, *what):
        return cluster.kubectl("--kubeconfig", kubeconfig, "get", *what, check=False).returncode == 0

    cluster.wait_for(CLUSTER_ROLE, "argosy:team:ours", until=lambda role: len(role["rules"]) == 3)
    eventually(lambda: reads(ours, "team/ours", "xnamespace/ours-a", "xargoapp/ours-a"))
    for plural, name in (("teams", "theirs"), ("xnamespaces", "theirs-a"), ("xargoapps", "theirs-a")):
        assert not may(cluster, "ours-dev", "get", f"{plural}.argosy.dev", name=name)
        assert not may(cluster, "ours-dev", "list", f"{plural}.argosy.dev")
        assert not may(cluster, "empty-dev", "get", f"{plural}.argosy.dev", name=name)
    assert not may(cluster, "ours-dev", "patch", "teams.argosy.dev", name="ours")

    cluster.wait_for("Team", "ours", until=lambda team: team["status"]["apps"] and is_ready(team))
    everything = {"Team/ours", "XNamespace/ours-a", "XArgoApp/ours-a", "ArgoCDInstance/argocd"}
    for kubeconfig in (ours, cluster.kubeconfig):
        report = json.loads(argosy("status", "--team", "ours", "-o", "json", kubeconfig=kubeconfig).stdout)
        assert {f"{each['kind']}/{each['name']}" for each in report["resources"]} == everything
        assert (report["team"]["budget"], report["team"]["used"][0]["cpu"]) == (budget, "2")
    text = argosy("status", "--team", "ours", kubeconfig=ours).stdout
    assert text.splitlines()[-1].split() == ["in-cluster", "2", "of", "10", "4Gi", "1Ti", "1", "of", "3"]
    assert "you may read neither" in argosy("status", "--team", "theirs", kubeconfig=ours).stderr
    assert 'did you mean "theirs"' in argosy("status", "--team", "thiers").stderr


def test_a_label_selects_what_a_team_has_and_cannot_be_borrowed(cluster):
    forger = with_metadata(xargoapp("plain"), labels={LABEL: "tagged"})
    onboard(
        cluster, named_team("tagged"), member("tagged-a"), xargoapp("tagged-a"), xnamespace("plain"), forger
    )

    def selected():
        kinds = ("Team", "XNamespace", "XArgoApp", "Namespace")
        return [ref_of(obj).name for kind in kinds for obj in cluster.list(kind, labels={LABEL: "tagged"})]

    eventually(lambda: selected() == ["tagged", "tagged-a", "tagged-a", "tagged-a"])
    assert "labels" not in cluster.get("XNamespace", "plain")["metadata"]
    with pytest.raises(ApiError, match=r"is not its owner\.team"):
        cluster.apply(with_metadata(xnamespace("plain"), labels={LABEL: "tagged"}))


def test_deleting_the_team_deletes_no_workload_and_frees_no_one(cluster):
    team = named_team("last", budget={"namespaces": 1})
    own_email = member("last-a", owner={"team": "last", "email": "a@example.com"})
    onboard(cluster, team, own_email, xargoapp("last-a"))
    cluster.apply(cluster.api_kind("ConfigMap").new("work", "last-a"))

    def is_as_before():
        roles = groups_bound_in(cluster, "last-a") & project_groups(cluster, "last-a")
        work = cluster.get("ConfigMap", "work", "last-a"), cluster.get("Application", "last-a", "argocd")
        return "last-dev" in roles and all(work)

    cluster.delete("Team", "last", wait=False)
    cluster.wait_condition("Team", "last", reason="InUse")
    refused(cluster, member("last-b"), "OverBudget")
    assert is_as_before()

    cluster.patch("Team", "last", patch={"metadata": {"finalizers": None}})
    for kind in ("XNamespace", "XArgoApp"):
        cluster.wait_condition(kind, "last-a", reason="TeamNotFound")
    assert is_as_before()

    onboard(cluster, team)
    cluster.wait_ready("XNamespace", "last-a")
    for kind, name in (("XArgoApp", "last-a"), ("XNamespace", "last-b"), ("XNamespace", "last-a")):
        cluster.delete(kind, name)
    cluster.delete("Team", "last")
    assert cluster.get("ConfigMap", "work", "last-a")
    assert cluster.get(CLUSTER_ROLE_BINDING, "argosy:team:last") is None


def test_diff_says_to_suspend_a_team_before_its_file_goes(cluster, argosy):
    tracked = {"labels": {"app.kubernetes.io/instance": "offboarding"}}
    staying, leaving = (with_metadata(obj, **tracked) for obj in (xnamespace("staying"), member("going-a")))
    onboard(cluster, named_team("going"), staying, leaving)
    settle(cluster, staying)
    cluster.apply(instance("going-a"))

    def advice():
        report = json.loads(argosy("diff", "--prune", "-o", "json", "-", files=[staying]).stdout)
        return [str(finding) for finding in report["findings"] if "suspend it first" in str(finding)]

    [finding] = advice()
    assert "the Argo CD in going-a goes on running" in finding
    onboard(cluster, named_team("going", suspended=True))
    assert advice() == []
