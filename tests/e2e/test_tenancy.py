"""Teams' files reach real Argo CD through the app-of-apps. The tests run in order, and tell one story."""

import functools
import json
import ssl
import threading
import urllib.error
import urllib.request
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from argosy.core.marks import PAUSED
from argosy.core.objects import dig
from argosy.core.status import condition_of
from argosy.files.writer import to_yaml, to_yaml_stream
from argosy.sandbox.programs import program
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.identity_provider import CLIENT, identity_provider
from tests.support.instances import application, greeting, instance
from tests.support.teams import may, xargoapp, xnamespace
from tests.support.tenancy import rules

pytestmark = pytest.mark.sandbox(programs_off=["argocd-applicationset-controller"])

TEAMS = "ArgoCD/app-of-apps/prod"
LDAP_GROUP = "cn=Zoë's team,ou=groups,dc=example"
ROLES = {"shop-audit": "viewer", "shop-dev": "edit", LDAP_GROUP: "admin"}
CORE = {"profile": "core", "applicationSet": {"enabled": False}}


def manifest(kind, name, namespace=None, api_version="v1", **fields):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return to_yaml({"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields})


def config_map(name, text):
    return manifest("ConfigMap", name, data={"text": text})


def team_file(name, url, path="plain", roles=None, **app):
    owner = {"team": name, "email": f"{name}@example.com"}
    roles = roles or {f"{name}-dev": "edit"}
    namespace = xnamespace(name, roles, owner=owner, apps=[f"{name}-*"])
    return to_yaml_stream(
        [namespace, xargoapp(name, roles=roles, source={"repoURL": url, "path": path}, **app)]
    )


def text_in(cluster, name, namespace):
    return dig(cluster.get("ConfigMap", name, namespace), "data", "text")


@pytest.fixture(scope="module")
def apps(sandbox):
    return sandbox.repository(
        "apps",
        {
            "plain/greeting.yaml": config_map("greeting", "hello"),
            "kustomize/kustomization.yaml": "resources: [base.yaml]\n",
            "kustomize/base.yaml": config_map("base", "kustomized"),
            "chart/Chart.yaml": "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
            "chart/values.yaml": "a: chart\nb: chart\nc: chart\nd: chart\n",
            "chart/templates/map.yaml": config_map("{{ .Release.Name }}", "{{ toJson .Values }}"),
            "settings/prod.yaml": "b: file\nc: file\n",
        },
    )


@pytest.fixture(scope="module")
def tenants(sandbox, cluster, apps):
    repository = sandbox.repository("tenants")
    cluster.argosy("init", repository.path, "--cluster", "prod", "--repo-url", repository.url)
    repository.commit({f"{TEAMS}/retail/shop.yml": team_file("shop", apps.url, roles=ROLES)})
    cluster.create_namespace("argocd")
    cluster.apply(
        instance("argocd", scope="Cluster", dex={"enabled": False}, applicationSet={"enabled": False})
    )
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    cluster.apply((repository.path / "platform/prod/app-of-apps.yaml").read_text())
    cluster.wait_for("Application", "app-of-apps", "argocd")
    return repository


@pytest.fixture(scope="module")
def push(cluster, tenants):
    def push(files):
        revision = tenants.commit(files)
        cluster.refresh("app-of-apps")
        return revision

    return push


@pytest.fixture
def set_rules(cluster):
    def set_rules(**tenancy):
        cluster.apply(rules(**tenancy))
        cluster.wait_ready("Platform", "default")

    yield set_rules
    set_rules()


@pytest.fixture(scope="module")
def argocd_as(cluster, tenants):
    """Calls Argo CD's API as a member of a group, and gives the status and the answer."""
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    url = f"https://{cluster.service_address('argocd-server', 'argocd', 443)}"

    def call(group, path, method="GET", body=None):
        headers = {"Authorization": f"Bearer {provider.token(group)}", "Content-Type": "application/json"}
        request = urllib.request.Request(f"{url}/api/v1/{path}", body, headers, method=method)
        try:
            with urllib.request.urlopen(request, context=context) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as refusal:
            return refusal.code, None
        except OSError:
            return None, None

    with identity_provider() as provider:
        oidc = to_yaml(
            {"name": "test", "issuer": provider.issuer, "clientID": CLIENT, "clientSecret": "none"}
        )
        cluster.patch("ConfigMap", "argocd-cm", "argocd", patch={"data": {"url": url, "oidc.config": oidc}})
        eventually(lambda: call("shop-dev", "applications/shop")[0] == 200)
        yield call


def test_a_commit_and_the_root_app_lead_to_two_running_teams(cluster, tenants, apps):
    shop = cluster.wait_ready("XArgoApp", "shop")
    cluster.wait_ready("XArgoApp", "example")
    cluster.wait_ready("XArgoApp", "app-of-apps")

    assert text_in(cluster, "greeting", "shop") == "hello"
    assert cluster.get("ConfigMap", "hello", "example")
    mirrored = [shop["status"][field] for field in ("sync", "health", "revision")]
    assert mirrored == ["Synced", "Healthy", apps.git("rev-parse", "HEAD")]
    tracked = cluster.get("Application", "app-of-apps", "argocd")["status"]["resources"]
    assert sorted((each["kind"], each["name"]) for each in tracked) == [
        (kind, name) for kind in ("XArgoApp", "XNamespace") for name in ("example", "shop")
    ]
    assert "argocd.argoproj.io" not in json.dumps(cluster.get("Namespace", "shop")["metadata"])
    assert "shop@example.com" in cluster.kubectl("get", "xnamespaces").stdout


def test_a_removed_team_keeps_its_namespace_and_workloads(cluster, apps, push):
    push({f"{TEAMS}/search.yaml": team_file("search", apps.url)})
    cluster.wait_ready("XArgoApp", "search")
    uid = cluster.get("ConfigMap", "greeting", "search")["metadata"]["uid"]

    push({f"{TEAMS}/search.yaml": None})
    for kind in ("XArgoApp", "XNamespace"):
        cluster.wait_for(kind, "search", until=lambda obj: obj is None)

    assert cluster.get("ConfigMap", "greeting", "search")["metadata"]["uid"] == uid
    assert cluster.get("Namespace", "search")["status"]["phase"] == "Active"
    assert cluster.get("ResourceQuota", "argosy", "search") and cluster.get(
        "NetworkPolicy", "argosy", "search"
    )
    assert cluster.list("RoleBinding", "search") == []
    assert not cluster.get("Application", "search", "argocd") and not cluster.get(
        "AppProject", "search", "argocd"
    )


def test_each_group_can_do_in_kubernetes_what_its_role_says(cluster, tenants):
    requests = [
        ("list", "pods", "shop"),
        ("create", "deployments.apps", "shop"),
        ("create", "rolebindings.rbac.authorization.k8s.io", "shop"),
        ("update", "resourcequotas", "shop"),
        ("patch", "namespaces", "shop"),
        ("list", "pods", "example"),
        ("list", "secrets", "argocd"),
        ("patch", "xnamespaces.argosy.dev", None),
        ("create", "xargoapps.argosy.dev", None),
    ]
    for count, group in enumerate(["strangers", *ROLES]):
        assert [request for request in requests if may(cluster, group, *request)] == requests[:count]
    answer = cluster.kubectl("-n", "shop", "get", "secrets", "--as=ada", "--as-group=shop-audit", check=False)
    assert "Forbidden" in answer.stderr


def test_each_group_can_do_in_argocd_what_its_role_says(argocd_as):
    requests = [
        "applications/get/shop/shop",
        "logs/get/shop/shop",
        "applications/sync/shop/shop",
        "applications/update/shop/shop",
        "applications/delete/shop/shop",
        "applications/override/shop/shop",
        "applications/create/shop/other",
        "exec/create/shop/shop",
        "projects/update/shop",
        "applications/get/example/example",
        "applications/get/app-of-apps/app-of-apps",
    ]
    for group, count in zip(["strangers", *ROLES], (0, 2, 3, 3), strict=True):
        answers = {request: argocd_as(group, f"account/can-i/{request}")[1]["value"] for request in requests}
        assert [request for request, answer in answers.items() if answer == "yes"] == requests[:count], group

    assert [app["metadata"]["name"] for app in argocd_as("shop-audit", "applications")[1]["items"]] == [
        "shop"
    ]
    assert argocd_as("shop-audit", "applications/shop/sync", "POST", b"{}")[0] == 403
    resource = "applications/shop/resource?namespace=shop&resourceName=greeting&version=v1&kind=ConfigMap"
    assert argocd_as("shop-dev", resource, "DELETE")[0] == 403
    assert argocd_as(LDAP_GROUP, "applications/shop", "DELETE")[0] == 403
    assert argocd_as(LDAP_GROUP, resource, "DELETE")[0] == 200


def test_kustomize_helm_and_several_sources(cluster, tenants, apps):
    def source(path, **options):
        return {"repoURL": apps.url, "path": path, **options}

    helm = {
        "releaseName": "cache",
        "valueFiles": ["$config/settings/prod.yaml"],
        "values": {"c": "{{ x }}", "d": None},
    }
    app = xargoapp("shop-mixed", destination={"namespace": "shop"}, deletionPolicy="Delete")
    del app["spec"]["source"]
    app["spec"]["sources"] = {
        "chart": source("chart", **helm),
        "config": {"repoURL": apps.url},
        "overlay": source("kustomize", kustomize={"namePrefix": "prod-"}),
    }
    cluster.apply(app)

    assert len(cluster.wait_ready("XArgoApp", "shop-mixed")["status"]["revision"].split(",")) == 3
    assert json.loads(text_in(cluster, "cache", "shop")) == {"a": "chart", "b": "file", "c": "{{ x }}"}
    assert text_in(cluster, "prod-base", "shop") == "kustomized"

    cluster.delete("XArgoApp", "shop-mixed")
    assert not text_in(cluster, "cache", "shop") and not cluster.get("AppProject", "shop-mixed", "argocd")


def test_a_chart_from_a_chart_repository(cluster, tenants, apps, tmp_path):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        run_program(program("helm"), "package", apps.path / "chart", "--destination", tmp_path)
        run_program(program("helm"), "repo", "index", tmp_path, "--url", url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        source = {"repoURL": url, "chart": "chart", "targetRevision": "1.0.0", "values": {"a": "app"}}

        cluster.apply(xargoapp("shop-chart", destination={"namespace": "shop"}, source=source))

        assert cluster.wait_ready("XArgoApp", "shop-chart")["status"]["revision"] == "1.0.0"
        assert json.loads(text_in(cluster, "shop-chart", "shop"))["a"] == "app"
        cluster.delete("XArgoApp", "shop-chart")
        server.shutdown()


RBAC = "rbac.authorization.k8s.io"
BINDING = {
    "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": "cluster-admin"},
    "subjects": [{"apiGroup": RBAC, "kind": "Group", "name": "shop-dev"}],
}
OUT_OF_BOUNDS = {
    "neighbour": ("ConfigMap", "planted", "example", "v1", {}),
    "system": ("ConfigMap", "planted", "kube-system", "v1", {}),
    "argocd": ("ConfigMap", "planted", "argocd", "v1", {}),
    "namespace": ("Namespace", "planted", None, "v1", {}),
    "cluster-role": ("ClusterRoleBinding", "planted", None, f"{RBAC}/v1", BINDING),
    "role": ("RoleBinding", "planted", "shop", f"{RBAC}/v1", BINDING),
    "quota": ("ResourceQuota", "argosy", "shop", "v1", {"spec": {"hard": {"pods": "9999"}}}),
    "own-argocd": ("ArgoCDInstance", "planted", "shop", "argosy.dev/v1", {"spec": {}}),
}


def test_an_app_cannot_leave_its_namespace_lift_its_quota_or_bind_a_role(cluster, tenants, apps):
    apps.commit({f"{name}/a.yaml": manifest(*case[:4], **case[4]) for name, case in OUT_OF_BOUNDS.items()})
    for name in OUT_OF_BOUNDS:
        source = {"repoURL": apps.url, "path": name, "targetRevision": "main"}
        cluster.apply(xargoapp(f"shop-{name}", source=source, destination={"namespace": "shop"}))

    for name, (kind, object_name, namespace, _, _) in OUT_OF_BOUNDS.items():
        stalled = cluster.wait_condition("XArgoApp", f"shop-{name}", type="Stalled")
        assert "not permitted in project" in stalled["message"] and kind in stalled["message"]
        assert object_name == "argosy" or cluster.get(kind, object_name, namespace) is None
        cluster.delete("XArgoApp", f"shop-{name}", wait=False)
    assert cluster.get("ResourceQuota", "argosy", "shop")["spec"]["hard"]["pods"] == "30"


def test_an_app_that_holds_a_role_names_a_way_out_that_works(cluster, tenants, apps, set_rules):
    apps.commit({"reader/role.yaml": manifest("Role", "reader", api_version=f"{RBAC}/v1")})
    source = {"repoURL": apps.url, "path": "reader", "targetRevision": "main"}
    cluster.apply(xargoapp("shop-reader", source=source, destination={"namespace": "shop"}))

    stalled = cluster.wait_condition("XArgoApp", "shop-reader", type="Stalled", reason="SyncFailed")
    assert 'add "shop-reader" to exceptApps' in stalled["message"] and "bind any role" in stalled["message"]

    set_rules(deniedKinds=[{"group": RBAC, "kind": "*", "exceptApps": ["shop-reader"]}])
    cluster.wait_ready("XArgoApp", "shop-reader")
    assert cluster.get("Role", "reader", "shop")
    cluster.delete("XArgoApp", "shop-reader")


def test_an_app_whose_pods_the_quota_refuses_says_so(cluster, tenants, apps):
    labels = {"app": "web"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "web", "image": "web"}]}}
    spec = {"selector": {"matchLabels": labels}, "template": template}
    apps.commit({"full/web.yaml": manifest("Deployment", "web", api_version="apps/v1", spec=spec)})
    cluster.apply(
        xnamespace("full", quota={"pods": 0}, deletionPolicy="Delete"),
        xargoapp("full", source={"repoURL": apps.url, "path": "full"}),
    )

    cause = "Deployment web: its Pods are refused: exceeded quota: argosy"
    cluster.wait_for("XArgoApp", "full", until=lambda app: cause in condition_of(app, "Ready")["message"])
    cluster.delete("XArgoApp", "full")
    cluster.delete("XNamespace", "full", wait=False)


def test_the_root_app_shows_a_broken_team_as_broken(cluster, apps, push):
    push({f"{TEAMS}/blog.yaml": team_file("blog", apps.url, path="missing")})

    stalled = cluster.wait_condition("XArgoApp", "blog", type="Stalled", reason="ComparisonError")
    assert "missing: app path does not exist" in stalled["message"]
    cluster.wait_condition("XArgoApp", "app-of-apps", type="Stalled", reason="Degraded")

    push({f"{TEAMS}/blog.yaml": team_file("blog", apps.url)})
    cluster.wait_ready("XArgoApp", "blog")
    cluster.wait_ready("XArgoApp", "app-of-apps")


def test_keys_without_a_value_leave_the_root_app_in_sync(cluster, apps, push):
    revision = push({f"{TEAMS}/blog.yaml": team_file("blog", apps.url, syncPolicy=None, destination=None)})

    cluster.wait_synced("app-of-apps", revision=revision)
    cluster.wait_ready("XArgoApp", "blog")


def test_a_renamed_or_emptied_folder_removes_nothing(cluster, tenants, push):
    tenants.git("mv", TEAMS, f"{TEAMS}uction")
    push({})
    stalled = cluster.wait_condition("XArgoApp", "app-of-apps", type="Stalled", reason="ComparisonError")
    assert "the cluster prod has no folder" in stalled["message"]

    push({f"{TEAMS}/.gitkeep": ""})
    stalled = cluster.wait_condition("XArgoApp", "app-of-apps", type="Stalled", reason="SyncError")
    assert "wipe out all resources" in stalled["message"]
    teams = [each["metadata"] for each in cluster.list("XNamespace")]
    assert [team["name"] for team in teams if "deletionTimestamp" not in team] == ["blog", "example", "shop"]

    tenants.git("revert", "--no-edit", "HEAD", "HEAD~")
    push({})
    cluster.wait_ready("XArgoApp", "app-of-apps")


def test_a_pause_stops_the_automatic_sync_and_outlasts_the_root_app(cluster, push):
    def is_automatic(app):
        return "automated" in dig(app, "spec", "syncPolicy", default={})

    cluster.argosy("pause", "XArgoApp", "blog")
    cluster.wait_for("Application", "blog", "argocd", until=lambda app: not is_automatic(app))
    cluster.patch("ConfigMap", "greeting", "blog", patch={"data": {"text": "by hand"}})
    cluster.wait_for(
        "Application", "blog", "argocd", until=lambda app: app["status"]["sync"]["status"] != "Synced"
    )
    cluster.wait_synced("app-of-apps", revision=push({}))
    assert PAUSED in cluster.get("XArgoApp", "blog")["metadata"]["annotations"]
    assert text_in(cluster, "greeting", "blog") == "by hand"

    cluster.argosy("resume", "XArgoApp", "blog")
    eventually(lambda: text_in(cluster, "greeting", "blog") == "hello")


def test_a_withdrawn_grant_stops_the_app_and_a_new_one_starts_it_at_once(cluster, tenants, apps):
    def grant(*names):
        cluster.apply(xnamespace("shared", apps=list(names)))

    grant("guest")
    cluster.apply(
        xargoapp("guest", source={"repoURL": apps.url, "path": "plain"}, destination={"namespace": "shared"})
    )
    cluster.wait_ready("XArgoApp", "guest")

    grant()
    cluster.wait_condition("XArgoApp", "guest", type="Stalled", reason="NotGranted")
    cluster.wait_for(
        "Application", "guest", "argocd", until=lambda app: condition_of(app, "InvalidSpecError")
    )
    assert text_in(cluster, "greeting", "shared") == "hello"

    grant("guest")
    cluster.wait_ready("XArgoApp", "guest", timeout=90)


def test_a_team_s_own_argocd_deploys_through_managed_by(sandbox, cluster):
    controller = "system:serviceaccount:till-gitops:argocd-application-controller"

    def controller_may_deploy(namespace):
        arguments = ("create", "configmaps", "-n", namespace, "--as", controller)
        return cluster.kubectl("auth", "can-i", *arguments, check=False).returncode == 0

    cluster.apply(xnamespace("till-gitops"), xnamespace("till", managedBy="till-gitops"))
    cluster.wait_ready("XNamespace", "till-gitops")
    cluster.wait_ready("XNamespace", "till")
    cluster.apply(instance("till-gitops", **CORE))
    cluster.wait_ready("ArgoCDInstance", "argocd", "till-gitops")
    cluster.apply(application("till-gitops", sandbox.repository("till", greeting("own")).url, "till"))

    eventually(lambda: text_in(cluster, "greeting", "till") == "own")
    assert controller_may_deploy("till") and not controller_may_deploy("shop")

    cluster.delete("XNamespace", "till")
    eventually(lambda: not cluster.list("RoleBinding", "till"))
    assert not controller_may_deploy("till")
    assert text_in(cluster, "greeting", "till") == "own"


def test_root_follows_apps_leaves_a_failing_app_to_its_team_but_not_a_refused_file(
    cluster, apps, push, set_rules
):
    def blog_and_root_become(reason, health):
        def they_have():
            # Again and again: new health checks make Argo CD drop its cache, and miss changes meanwhile.
            cluster.refresh("app-of-apps")
            blog, root = cluster.get("XArgoApp", "blog"), cluster.get("XArgoApp", "app-of-apps")
            assert condition_of(blog, "Ready")["reason"] == reason
            return root["status"]["health"] == health

        eventually(they_have)

    push({f"{TEAMS}/blog.yaml": team_file("blog", apps.url, path="missing")})
    blog_and_root_become("ComparisonError", "Degraded")

    set_rules(rootFollowsApps=False)
    blog_and_root_become("ComparisonError", "Healthy")

    push({f"{TEAMS}/blog.yaml": team_file("blog", apps.url, destination={"namespace": "shop"})})
    blog_and_root_become("NotGranted", "Degraded")
