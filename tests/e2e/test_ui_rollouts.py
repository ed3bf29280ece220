"""`argosy ui` in Chromium while real Argo CD rolls out to two clusters, each its own API server."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, dig
from tests.support.browser import check_accessibility, chromium, greens, tab
from tests.support.delivery import chart_files, platform, roaming_team
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, change_window, component, labelled
from tests.support.instances import instance
from tests.support.prometheus import Prometheus
from tests.support.teams import xargoapp, xnamespace
from tests.support.ui import argosy_ui, go_to, run_copied

pytestmark = pytest.mark.sandbox(clusters=2)

CLUSTERS = {"canary": "prod-test", "eu-1": "prod"}
CHART = {
    "Chart.yaml": "apiVersion: v2\nname: mesh\nversion: 1.0.0\n",
    "templates/settings.yaml": (
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"
        "data:\n  level: '{{ .Values.level }}'\n"
    ),
}


class Rollouts:
    def __init__(self, sandbox, prometheus):
        self.hub, self._prometheus = sandbox.hub, prometheus
        self.repository = sandbox.repository("mesh", CHART)

    def release(self, version, errors=0.002, **rest):
        self.repository.commit({"version": version})
        self.repository.git("tag", version)
        query = {"url": self._prometheus.url, "query": f"vector({errors})", "max": 0.01}
        checks = [{"name": "errors", "interval": "1s", "prometheus": query}]
        waves = [
            {"name": "first", "clusters": labelled(env="prod-test"), "checks": checks},
            {"name": "rest", **rest},
        ]
        source = {"repoURL": self.repository.url, "path": ".", "targetRevision": version}
        self.hub.apply(component(source=source, rollout={"waves": waves, "onFailure": "Rollback"}))

    def until(self, phase, name="mesh"):
        def reached(obj):
            status = obj.get("status", {})
            return (status.get("phase"), status.get("observedGeneration")) == (
                phase,
                obj["metadata"]["generation"],
            )

        return self.hub.wait_for("FleetComponent", name, "argocd", until=reached)["status"]


@pytest.fixture(scope="module")
def rollouts(sandbox, cluster, tmp_path_factory):
    cluster.create_namespace("argocd")
    cluster.apply(instance("argocd", scope="Cluster"))
    for (name, env), remote in zip(CLUSTERS.items(), sandbox.remotes, strict=True):
        cluster.apply(bootstrapped(name, "argocd", remote.kubeconfig_text(), env=env))
    with Prometheus(tmp_path_factory.mktemp("prometheus"), lambda: ()) as prometheus:
        prometheus.start()
        for name in CLUSTERS:
            cluster.wait_ready("TargetCluster", name, "argocd")
        cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
        rollouts = Rollouts(sandbox, prometheus)
        rollouts.release("v1.0.0")
        rollouts.until("Complete")
        yield rollouts


@pytest.fixture(scope="module")
def only_tab(sandbox, rollouts):
    with (
        argosy_ui(sandbox.kubeconfig, "hub") as url,
        chromium() as browser,
        tab(browser, url, ignore_https_errors=True) as page,
    ):
        yield page


@pytest.fixture
def page(only_tab):
    go_to(only_tab, "Fleet")
    return only_tab


def part_of_panel(page, title):
    return page.locator("aside section").filter(has=page.get_by_role("heading", name=title))


def past_the_limit(plot):
    """In pixels. It raises TypeError if the page is drawn anew meanwhile."""
    return plot.locator("circle").bounding_box()["x"] - plot.locator(".limit").bounding_box()["x"]


def open_component(page, name="mesh"):
    page.locator(".matrix thead").get_by_role("link", name=name, exact=True).click()


def rows_found(page, words):
    page.get_by_role("searchbox").fill(words)
    return page.locator(".matrix tbody strong")


def test_a_link_leads_to_the_application_in_the_real_argo_cd(page, cluster):
    home = f"https://{cluster.service_address('argocd-server', 'argocd', 443)}"
    cluster.apply(ApiKind(API_VERSION, "ArgoCDConfig").new("argocd", "argocd", spec={"url": home}))
    page.get_by_role("link", name="mesh on eu-1: Healthy").click()
    link = page.get_by_role("link", name="Open in Argo CD")
    address = link.get_attribute("href")
    _, section, namespace, name = urlsplit(address).path.split("/")
    assert (address.startswith(home), section) == (True, "applications")
    # The server starts anew for its URL.
    app = json.loads(
        eventually(lambda: cluster.argocd()("app", "get", f"{namespace}/{name}", "-o", "json").stdout)
    )
    assert (
        app["spec"]["destination"]["server"]
        == cluster.get("TargetCluster", "eu-1", "argocd")["status"]["server"]
    )
    with (
        page.context.expect_event("request", lambda sent: sent.url == address),
        page.expect_popup() as opened,
    ):
        link.click()
    opened.value.close()


def test_a_rollback_shows_what_failed_where_and_what_runs_now(page, rollouts):
    rollouts.release("v2.0.0", errors=0.5)
    card = page.locator(".rollout")
    expect(card.locator(".subject")).to_have_text("meshRolled back")
    expect(card.locator(".course")).to_have_text("v2.0.0 failed on canary. Running now: v1.0.0")
    expect(card.locator(".waves > div")).to_have_text(["firstFailed", "restNot reached"])
    expect(rows_found(page, "Rolled back")).to_have_text(["canary"])
    expect(rows_found(page, "env=prod")).to_have_text(["eu-1"])
    page.keyboard.press("Escape")
    page.get_by_role("link", name="mesh on canary: Rolled back from v2.0.0 to v1.0.0").click()
    expect(page.locator("aside .cause")).to_contain_text("check errors failed: 0.5 is above 0.01")
    check_accessibility(page)

    open_component(page)
    plot = part_of_panel(page, "Checks")
    expect(plot).to_contain_text("errorsFailwave first · at most 0.01")
    assert eventually(lambda: past_the_limit(plot)) > 0
    expect(part_of_panel(page, "History").locator(".subject")).to_contain_text(
        ["v2.0.0Rolled back", "v1.0.0Complete"]
    )
    expect(page.locator("aside .command")).to_contain_text("argosy fleet retry mesh --revision 2-")
    check_accessibility(page)


def test_the_copied_command_approves_and_the_panel_shows_by_whom_and_the_window_that_follows(page, rollouts):
    opening = (datetime.now(UTC) + timedelta(days=2)).date().isoformat()
    freeze = {"from": "2020-01-01", "until": f"{opening}T08:00", "reason": "Stocktaking"}
    rollouts.hub.apply(change_window(clusters=labelled(env="prod"), deny=[freeze]))
    rollouts.release("v3.0.0", approval="Manual")
    revision = rollouts.until("AwaitingApproval")["revision"]
    open_component(page)
    expect(part_of_panel(page, "Approvals")).to_contain_text("restAwaits approval")
    plot = part_of_panel(page, "Checks")
    expect(plot).to_contain_text("errorsPass")
    assert eventually(lambda: past_the_limit(plot)) < 0

    line, output = run_copied(page, "Approve wave rest")

    assert line.startswith(
        f"argosy fleet approve mesh --wave rest --revision {revision} -n argocd --context hub"
    )
    assert "wave rest is approved" in output
    user = json.loads(rollouts.hub.kubectl("auth", "whoami", "-o", "json").stdout)["status"]["userInfo"][
        "username"
    ]
    expect(part_of_panel(page, "Approvals")).to_contain_text(f"restApprovedBy {user}.")
    expect(page.locator(".timeline li", has_text="Approve wave rest")).to_contain_text(f"by {user}")
    expect(part_of_panel(page, "Windows")).to_contain_text(
        "eu-1ChangeWindow production is closed (Stocktaking)"
    )
    expect(page.locator(".rollout time")).to_have_attribute("datetime", f"{opening}T08:00:00Z")
    check_accessibility(page)
    rollouts.hub.delete("ChangeWindow", "production", "argocd")
    rollouts.until("Complete")


def test_the_panel_shows_a_hotfix_and_the_commit_that_waits(page, rollouts):
    waves = [{"name": "first", "clusters": labelled(env="prod-test")}, {"name": "rest", "approval": "Manual"}]
    source = {"repoURL": rollouts.repository.url, "path": ".", "targetRevision": "main"}
    rollouts.hub.apply(component("dns", source=source, follow={"interval": "5s"}, rollout={"waves": waves}))
    hotfixes = [{"name": "loud", "clusters": labelled(env="prod-test"), "values": {"level": "debug"}}]
    rollouts.hub.patch("FleetComponent", "mesh", "argocd", patch={"spec": {"hotfixes": hotfixes}})
    rollouts.until("AwaitingApproval", "dns")
    commit = rollouts.repository.commit({"version": "next"})

    open_component(page)
    expect(part_of_panel(page, "Hotfixes")).to_contain_text("loudCompleteOn 1 cluster")
    open_component(page, "dns")
    expect(part_of_panel(page, "Follows")).to_contain_text(f"Waiting {commit[:7]} waits for")
    check_accessibility(page)


def test_teams_shows_a_budget_and_an_app_on_each_cluster(page, sandbox, rollouts):
    chart = sandbox.repository("delivery", chart_files())
    source = {"repoURL": rollouts.repository.url, "path": ".", "targetRevision": "v1.0.0"}
    rollouts.hub.apply(
        platform(chart.url),
        roaming_team(budget={"cpu": "8", "memory": "32768Mi", "namespaces": 3}),
        xnamespace("checkout", clusters={}),
        xargoapp("checkout", source=source),
    )
    go_to(page, "Teams")
    budget = page.locator(".budgets tbody tr", has_text="canary, eu-1")
    expect(budget.locator(".usage")).to_have_text(["2 of 8", "4 of 32 Gi", "1 of 3"])
    expect(page.locator(".app .cell")).to_have_text(["canary Healthy", "eu-1 Healthy"])
    expect(page.locator(".teams")).not_to_contain_text("No quota")
    check_accessibility(page)
    page.get_by_role("link", name="eu-1 Healthy").click()
    expect(page.locator("aside h2")).to_have_text("app.checkout on eu-1")
    expect(page.get_by_role("link", name="Open in Argo CD")).to_be_visible()


def test_a_cluster_that_does_not_answer_is_shown_as_last_known(page, sandbox, cluster):
    expect(page.get_by_role("link", name="mesh on eu-1: Healthy")).to_be_visible()
    sandbox.remotes[1].stop_api_server()
    sandbox.restart_operator()  # It probes at its start, and else once a minute.
    cluster.wait_for("FleetComponent", "mesh", "argocd", until=lambda obj: dig(obj, "status", "unreachable"))

    row = page.locator(".matrix tbody tr", has_text="eu-1")
    expect(row.get_by_role("rowheader")).to_contain_text("UnreachableLast known before")
    expect(page.locator(".matrix thead th", has_text="mesh")).to_contain_text("1/2")
    expect(rows_found(page, "Unreachable mesh")).to_have_text(["eu-1"])
    expect(page.locator(".legend")).to_have_text("1 Unreachable, last known")
    assert greens(page, ".matrix") == []
    row.get_by_role("link", name="mesh on eu-1: Unreachable, last known at v3.0.0").click()
    expect(page.locator("aside dd time")).to_be_visible()
    expect(page.locator("aside .cause")).to_contain_text("the cluster is unreachable")
    expect(page.locator("aside .command").first).to_contain_text("argosy status TargetCluster eu-1")
    check_accessibility(page)
    assert "last known: " in cluster.argosy("fleet", "status", "mesh", check=False).stdout
