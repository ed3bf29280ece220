"""`argosy ui` in Chromium, against a hub with real Argo CD that deploys to the hub itself."""

import asyncio
import contextlib
import signal
import socket

import pytest
import yaml
from playwright.sync_api import expect

from argosy.api.overview import Overview
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind
from argosy.install.workload import POD_LABELS
from argosy.kube.kubeconfig import load_connection
from tests.support.browser import check_accessibility, chromium, greens, tab
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component, fleet_project, labelled
from tests.support.instances import instance
from tests.support.proxy import running_proxy
from tests.support.teams import xargoapp, xnamespace
from tests.support.ui import argosy_ui, go_to, run_copied, ui_process, watching_fleet

MARKUP = "</script><!--<img src=x onerror=alert(1)><b>bold</b>"

CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: mesh\nversion: 1.0.0\n",
    "chart/templates/settings.yaml": (
        "{{ if .Values.complaint }}{{ fail .Values.complaint }}{{ end }}\n"
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"
        "data:\n  replicas: '{{ .Values.replicas }}'\n"
    ),
}

USERS = """
apiVersion: v1
kind: ServiceAccount
metadata: {name: visitor, namespace: argocd}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: visitor, namespace: argocd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
subjects: [{kind: ServiceAccount, name: visitor, namespace: argocd}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: editor, namespace: argocd}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: editor, namespace: argocd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{kind: ServiceAccount, name: editor, namespace: argocd}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: reader, namespace: argocd}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules:
  - {apiGroups: [argosy.dev], resources: ["*"], verbs: [list, watch]}
  - {apiGroups: [argoproj.io], resources: [applications], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: ServiceAccount, name: reader, namespace: argocd}]
"""
ODD_CONTEXT = "ada's hub; $(exit 1)"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def hub(sandbox, cluster):
    repository = sandbox.repository("charts", CHART)
    cluster.create_namespace("argocd")
    cluster.apply(
        instance("argocd", "hub", scope="Cluster", server={"enabled": False}), fleet_project(), USERS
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
    """With the contexts `hub`, `away`, and one for each of USERS: `visitor` is an admin of one namespace."""
    config = yaml.safe_load(hub.kubeconfig_text())
    for user in ("visitor", "editor", "reader"):
        config["users"].append({"name": user, "user": {"token": hub.token(user, "argocd")}})
        context = {"cluster": "hub", "user": user, "namespace": "argocd"}
        config["contexts"].append({"name": user, "context": context})
    config["contexts"] += [
        {"name": ODD_CONTEXT, "context": config["contexts"][0]["context"]},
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
    expect(page.locator(".teams tbody tr")).to_contain_text([MARKUP, MARKUP])
    assert page.locator("img, b").count() == 0


def open_cell(page, state):
    page.get_by_role("link", name="Fleet", exact=True).click()
    page.get_by_role("link", name=f"mesh on eu-1: {state}").click()
    return page.locator(".values tr", has_text="source.values.replicas")


def test_a_problem_comes_first_and_markup_in_it_or_in_an_owners_name_stays_text(browser, url):
    with tab(browser, url) as page:
        check_markup_is_text(page)
        expect(page.locator(".usage")).to_have_text(["0 of 2", "0 of 4 Gi", "0 of 30", "0 of 1,024 Gi"])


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
        expect(sections.nth(1)).to_contain_text(
            "You may not read these on visitor: Team, XArgoApp, XNamespace"
        )
        expect(sections.nth(2)).to_contain_text("Nothing is known of away: cannot reach")
        expect(sections.nth(2)).not_to_contain_text("No XNamespace")
        page.get_by_label("Context").select_option("visitor")
        expect(sections).to_have_count(1)
        expect(open_cell(page, "Healthy")).to_be_visible()
        expect(page.locator(".notice", has_text="You may read these only in argocd")).to_be_visible()


def test_someone_who_can_read_nothing_is_not_told_that_all_is_ready(browser, kubeconfig):
    with argosy_ui(kubeconfig, "editor", "away") as url, tab(browser, url) as page:
        for context, tile in (("editor", "not readable"), ("away", "not known")):
            page.get_by_label("Context").select_option(context)
            expect(page.locator(".tile .badge")).to_have_text([tile] * 5)
            expect(page.locator(".empty")).to_contain_text("It is not known whether all is well")
            assert greens(page) == []
        check_accessibility(page)


def test_without_application_sets_a_cell_is_unknown_and_not_unselected(browser, kubeconfig):
    with argosy_ui(kubeconfig, "reader") as url, tab(browser, url) as page:
        open_cell(page, "Unknown")
        expect(page.locator("aside")).to_contain_text("You may not read ApplicationSets")
        expect(page.locator("aside")).not_to_contain_text("does not select")


def test_what_the_namespace_option_leaves_out_is_not_taken_for_absent(browser, kubeconfig):
    with ui_process(kubeconfig, "-n", "default") as (url, _), tab(browser, url) as page:
        expect(page.locator(".tile", has_text="Clusters")).to_contain_text("only partly read")
        for view, words in (
            ("Fleet", "No clusters in default"),
            ("Instances", "No ArgoCDInstance in default"),
            ("Teams", "Not read, because of -n default"),
        ):
            go_to(page, view)
            expect(page.locator("main")).to_contain_text(words)
            expect(page.locator(".notice", has_text="With -n default")).to_be_visible()


@contextlib.contextmanager
def holding_back(hub, folder, is_held):
    """Gives a kubeconfig that leads through a proxy, and a function that lets the held requests go."""
    released = asyncio.Event()

    async def handle(request, forward):
        if is_held(request.path):
            await released.wait()
        return await forward(request.clone(headers={**request.headers, **token}))

    async def release():
        released.set()

    token, config = {"Authorization": f"Bearer {hub.connection.token}"}, yaml.safe_load(hub.kubeconfig_text())
    with running_proxy(hub) as proxy:
        proxy.handle, config["clusters"][0]["cluster"] = handle, {"server": proxy.url}
        (folder / "kubeconfig").write_text(yaml.safe_dump(config))
        yield folder / "kubeconfig", lambda: hub.run(release())


def test_the_first_view_comes_from_status_and_the_cells_fill_in(browser, hub, tmp_path):
    with (
        holding_back(hub, tmp_path, lambda path: "/application" in path) as (kubeconfig, release),
        argosy_ui(kubeconfig) as url,
        tab(browser, url) as page,
    ):
        replicas = open_cell(page, "Loading")
        expect(page.locator(".matrix thead")).to_contain_text("mesh1/1")
        expect(page.locator("#freshness")).to_have_text("Loading")
        release()
        expect(page.get_by_role("link", name="mesh on eu-1: Healthy")).to_be_visible()
        expect(replicas).to_be_visible()


def test_the_first_view_needs_one_discovery_and_asks_for_each_kind_once(sandbox, hub, tmp_path):
    asked = []
    with holding_back(hub, tmp_path, asked.append) as (kubeconfig, _):
        overview = Overview(sandbox.open_client(load_connection(kubeconfig)), None)
        eventually(lambda: asked.clear() or hub.run(overview.read()) or not overview.failure)
    lists = [path for path in asked if path != "/api/v1"]
    assert lists[0] == "/apis"
    assert len(set(lists)) == len(lists)
    assert [path for path in lists[1:] if path.startswith("/apis") and path.count("/") < 4] == []


def test_a_hub_that_hangs_is_out_of_date_like_one_that_refuses(sandbox, hub, tmp_path, monkeypatch):
    hanging = []
    with holding_back(hub, tmp_path, lambda _: hanging) as (kubeconfig, _):
        overview = Overview(sandbox.open_client(load_connection(kubeconfig)), None)
        eventually(lambda: hub.run(overview.read()) or not overview.failure)
        hanging.append(True)
        monkeypatch.setattr("argosy.api.overview._ANSWER_SECONDS", 0.1)
        hub.run(overview.read())
    reading = overview.reading()
    assert "no answer within" in reading.failure
    assert reading.heard_at
    assert reading.resources


def test_a_suspended_command_is_not_live_and_a_copied_command_runs_in_any_context(browser, kubeconfig):
    with ui_process(kubeconfig, "--context", ODD_CONTEXT) as (url, ui), tab(browser, url) as page:
        expect(page.locator("#freshness")).to_have_text("Live")
        assert MARKUP in run_copied(page, "See the details")[1]
        eventually(lambda: greens(page))
        ui.send_signal(signal.SIGSTOP)
        try:
            expect(page.locator("#freshness")).to_have_text("Not connected")
            expect(page.locator(".notice", has_text="does not answer").locator("time")).to_be_visible()
            assert greens(page) == []
        finally:
            ui.send_signal(signal.SIGCONT)
        expect(page.locator("#freshness")).to_have_text("Live")


def test_an_export_is_the_same_page_in_one_file(browser, hub, tmp_path):
    file = tmp_path / "platform.html"
    hub.argosy("ui", "--export", file)
    assert hub.connection.token not in file.read_text()
    with tab(browser, file.as_uri(), offline=True) as page:
        check_markup_is_text(page)
        expect(open_cell(page, "")).to_contain_text("2component")
        page.locator("aside").get_by_role("link", name="mesh", exact=True).click()
        expect(page.locator(".timeline").first).to_contain_text("on eu-1")


def test_what_stops_it_from_starting_is_named(hub, kubeconfig, url, tmp_path):
    port = url.rstrip("/").rpartition(":")[2]
    for arguments, words in (
        (["--port", port], "choose another with --port"),
        (["--kubeconfig", kubeconfig, "--context", "away"], "cannot reach"),
        (["--export", tmp_path / "missing" / "page.html"], "cannot write"),
    ):
        result = hub.argosy("ui", *arguments, check=False)
        assert (result.returncode, words in result.stderr) == (2, True), result.stderr


def test_each_app_is_in_teams_with_its_cause_and_is_found_by_its_owner(browser, sandbox, hub, url):
    source = {"repoURL": sandbox.repository("lost", CHART).url, "path": "nowhere"}
    hub.apply(
        xnamespace("ledger", owner={"team": "Accounts", "email": "books@example.com"}),
        xargoapp("ledger", source=source),
        xargoapp("stray", destination={"namespace": "legder"}),
    )
    with tab(browser, f"{url}#/teams") as page:
        expect(page.locator(".why", has_text="XArgoApp ledger")).to_contain_text("app path does not exist")
        expect(page.locator(".why", has_text="XArgoApp stray")).to_contain_text("legder")
        check_accessibility(page)
        page.get_by_role("searchbox").fill("Missing")
        expect(page.locator(".teams tbody tr").first).to_contain_text("legderMissing")
        go_to(page, "Overview")
        page.get_by_role("searchbox").fill("books@example.com")
        expect(page.locator(".problems .subject")).to_contain_text(["XArgoAppledgerAccounts"])
        expect(page.locator(".problems li")).to_have_count(1)
        page.keyboard.press("Escape")
        expect(page.locator(".problems li")).to_have_count(3)
        expect(page.get_by_role("searchbox")).to_have_value("")
        check_accessibility(page)
    for name in ("ledger", "stray"):
        hub.delete("XArgoApp", name, wait=False)


def test_an_instance_shows_its_channel_what_it_waits_for_and_what_nobody_has_checked(browser, hub, url):
    version = hub.get("ArgoCDInstance", "hub", "argocd")["status"]["version"]
    rules = {"instances": {"channels": {"stable": version}}}
    others = ("server", "repoServer", "redis", "applicationSet", "dex", "notifications")
    off = {name: {"enabled": False} for name in others}
    away = {"redis": {"address": "127.0.0.1:1"}, "repoServer": {"address": "127.0.0.1:2"}}
    unstartable = {"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "absent", "key": "a"}}}]}
    hub.create_namespace("edge")
    hub.apply(ApiKind(API_VERSION, "Platform").new("default", spec=rules))
    hub.apply(instance("edge", channel="stable", locations=away, controller=unstartable, **off))
    with tab(browser, f"{url}#/instances?q=remote") as page:
        card = page.locator("article")
        expect(card).to_contain_text("channel stable")
        expect(card.locator(".cause").first).to_contain_text("Waiting for argocd-application-controller")
        expect(card.locator(".location .badge")).to_have_text(["remote, not checked"] * 2)
        assert greens(page) == []
        check_accessibility(page)


def test_without_an_operator_nothing_is_green_and_the_commands_warn(browser, sandbox, hub, kubeconfig):
    commands = [("status", "FleetComponent", "mesh"), ("fleet", "status", "mesh")]
    assert not any("no operator" in hub.argosy(*command, check=False).stderr for command in commands)
    hub.wait_ready("FleetComponent", "mesh", "argocd")
    sandbox.operator.stop()
    try:
        for command in commands:
            done = hub.argosy(*command)
            assert "Warning: no operator has been at work" in done.stderr
            assert "operator" not in done.stdout
        with argosy_ui(kubeconfig) as url, tab(browser, url) as page:
            expect(page.locator(".notice", has_text="No operator is at work on hub")).to_be_visible()
            expect(page.locator("#freshness")).to_have_text("Out of date")
            assert greens(page) == []
            (label,) = map("=".join, POD_LABELS.items())
            expect(page.locator(".notice .command")).to_contain_text(f"describe pods -A -l {label} ")
            check_accessibility(page)
    finally:
        sandbox.start_operator()


def test_it_says_when_the_hub_is_away_and_then_catches_up(browser, hub, url):
    with tab(browser, f"{url}#/teams") as page, watching_fleet(hub) as watched:
        expect(page.locator("#freshness")).to_have_text("Live")
        eventually(lambda: "mesh" in watched())
        hub.stop_api_server()
        eventually(lambda: "hub may be out of date" in watched())
        expect(page.locator("#freshness")).to_have_text("Out of date")
        expect(page.locator(".notice", has_text="hub may be out of date").locator("time")).to_be_visible()
        for view in ("Overview", "Fleet", "Instances", "Teams"):
            go_to(page, view)
            assert greens(page) == []
        expect(page.locator(".teams")).to_contain_text("Shop")
        hub.start_api_server()
        hub.delete("XArgoApp", "shop", wait=False)
        expect(page.locator("#freshness")).to_have_text("Live")
        expect(page.locator(".teams tbody")).not_to_contain_text("XArgoApp shop")
