"""`argosy ui` in Chromium, against a hub with real Argo CD that deploys to the hub itself."""

import socket

import pytest
import yaml
from playwright.sync_api import expect

from tests.support.browser import chromium, tab
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component, fleet_project, labelled
from tests.support.instances import instance
from tests.support.teams import xargoapp, xnamespace
from tests.support.ui import argosy_ui, watching_fleet

MARKUP = "</script><!--<img src=x onerror=alert(1)><b>bold</b>"

CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: mesh\nversion: 1.0.0\n",
    "chart/templates/settings.yaml": (
        "{{ if .Values.complaint }}{{ fail .Values.complaint }}{{ end }}\n"
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"
        "data:\n  replicas: '{{ .Values.replicas }}'\n"
    ),
}

VISITOR = """
apiVersion: v1
kind: ServiceAccount
metadata: {name: visitor, namespace: argocd}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: visitor, namespace: argocd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{kind: ServiceAccount, name: visitor, namespace: argocd}]
"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def hub(sandbox, cluster):
    repository = sandbox.repository("charts", CHART)
    cluster.create_namespace("argocd")
    cluster.apply(
        instance("argocd", "hub", scope="Cluster", server={"enabled": False}), fleet_project(), VISITOR
    )
    cluster.apply(bootstrapped("eu-1", "argocd", cluster.kubeconfig_text(), cloud="aws"))
    cluster.apply(xnamespace("shop", owner={"team": "Shop", "email": "a@example.com", "systemOwner": MARKUP}))
    cluster.wait_ready("ArgoCDInstance", "hub", "argocd")
    chart = {"repoURL": repository.url, "path": "chart"}
    on_aws = {"name": "on-aws", "clusters": labelled(cloud="aws"), "values": {"replicas": 4}}
    mesh = {"source": chart | {"values": {"replicas": 2}}, "clusters": labelled(cloud="aws")}
    cluster.apply(
        component(project="fleet", overrides=[on_aws], **mesh),
        xargoapp("shop", source=chart | {"values": {"complaint": MARKUP}}),
    )
    return cluster


@pytest.fixture(scope="module")
def kubeconfig(hub, tmp_path_factory):
    """With the contexts `hub`, `visitor` (an admin of one namespace) and `away`."""
    config = yaml.safe_load(hub.kubeconfig_text())
    config["users"].append({"name": "visitor", "user": {"token": hub.token("visitor", "argocd")}})
    config["contexts"] += [
        {"name": "visitor", "context": {"cluster": "hub", "user": "visitor", "namespace": "argocd"}},
        {"name": "away", "context": {"cluster": "away"}},
    ]
    path = tmp_path_factory.mktemp("laptop") / "kubeconfig"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        server = f"https://127.0.0.1:{closed.getsockname()[1]}"
        config["clusters"].append({"name": "away", "cluster": {"server": server}})
        path.write_text(yaml.safe_dump(config))
        yield path


@pytest.fixture(scope="module")
def url(kubeconfig):
    with argosy_ui(kubeconfig) as url:
        yield url


def check_markup_is_text(page):
    problem = page.locator(".problems li", has_text="XArgoApp")
    expect(problem.locator(".cause").filter(has_text=MARKUP)).to_be_visible()
    expect(problem.locator(".remedy code")).to_have_text("argocd app get shop")
    assert page.locator("img, b").count() == 0
    page.get_by_role("link", name="Teams", exact=True).click()
    expect(page.locator(".teams tbody tr")).to_contain_text(MARKUP)
    assert page.locator("img, b").count() == 0


def open_cell(page, state):
    page.get_by_role("link", name="Fleet", exact=True).click()
    page.get_by_role("link", name=f"mesh on eu-1: {state}").click()
    return page.locator(".values tr", has_text="source.values.replicas")


def test_a_problem_comes_first_and_markup_in_it_or_in_an_owners_name_stays_text(browser, url):
    with tab(browser, url) as page:
        check_markup_is_text(page)
        expect(page.locator(".usage")).to_have_text(["0 of 2", "0 of 4Gi", "0 of 30", "0 of 1Ti"])


def test_an_instance_shows_where_each_workload_points(browser, url):
    with tab(browser, f"{url}#/instances") as page:
        controller = page.get_by_role("row").filter(
            has=page.get_by_role("rowheader", name="controller", exact=True)
        )
        expect(controller).to_contain_text("1/1 ready")
        expect(controller.locator("code")).to_contain_text(["argocd-redis", "argocd-repo-server"])


def test_a_cell_follows_a_rollout_without_a_reload(browser, hub, url):
    with tab(browser, url) as page:
        replicas = open_cell(page, "Healthy")
        expect(replicas).to_contain_text("4on-aws")
        hub.patch("FleetComponent", "mesh", "argocd", patch={"spec": {"overrides": []}})
        expect(replicas).to_contain_text("2component")
        hub.wait_for("ConfigMap", "settings", "mesh", until=lambda live: live["data"]["replicas"] == "2")
        expect(page.locator("aside .badge")).to_have_text("Healthy")


def test_each_context_shows_what_its_user_may_read_and_says_the_rest(browser, kubeconfig):
    with argosy_ui(kubeconfig, "hub", "visitor", "away") as url, tab(browser, f"{url}#/teams") as page:
        sections = page.locator("main section")
        expect(sections.nth(0)).to_contain_text("Shop")
        expect(sections.nth(1)).to_contain_text("You may not read these on visitor: XArgoApp, XNamespace")
        expect(sections.nth(2)).to_contain_text("away may be out of date: cannot reach")
        expect(sections.nth(2)).not_to_contain_text("No XNamespace")
        page.get_by_label("Context").select_option("visitor")
        expect(sections).to_have_count(1)
        expect(open_cell(page, "Healthy")).to_be_visible()
        expect(page.locator(".notice")).to_contain_text("You may read these only in argocd")


def test_an_export_is_the_same_page_in_one_file(browser, hub, tmp_path):
    file = tmp_path / "platform.html"
    hub.argosy("ui", "--export", file)
    assert hub.connection.token not in file.read_text()
    with tab(browser, file.as_uri(), offline=True) as page:
        check_markup_is_text(page)
        expect(open_cell(page, "")).to_contain_text("2component")


def test_what_stops_it_from_starting_is_named(hub, kubeconfig, url, tmp_path):
    port = url.rstrip("/").rpartition(":")[2]
    for arguments, words in (
        (["--port", port], "choose another with --port"),
        (["--kubeconfig", kubeconfig, "--context", "away"], "cannot reach"),
        (["--export", tmp_path / "missing" / "page.html"], "cannot write"),
    ):
        result = hub.argosy("ui", *arguments, check=False)
        assert (result.returncode, words in result.stderr) == (2, True), result.stderr


def test_it_says_when_the_hub_is_away_and_then_catches_up(browser, hub, url):
    with tab(browser, f"{url}#/teams") as page, watching_fleet(hub) as watched:
        expect(page.locator("#freshness")).to_have_text("Live")
        eventually(lambda: "mesh" in watched())
        hub.stop_api_server()
        eventually(lambda: "hub may be out of date" in watched())
        expect(page.locator("#freshness")).to_have_text("Out of date")
        expect(page.locator(".teams")).to_contain_text("Shop")
        hub.start_api_server()
        hub.delete("XArgoApp", "shop", wait=False)
        expect(page.locator("#freshness")).to_have_text("Live")
        expect(page.locator(".teams tbody")).not_to_contain_text("Stalled")
