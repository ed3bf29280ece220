"""The settings kinds at work, on an ArgoCDInstance and on an Argo CD that Argosy did not install."""

import psutil
import pytest

from argosy.argocd.application_status import REFRESH
from argosy.argocd.workloads import CONTROLLER, REPO_SERVER, SERVER
from argosy.core.apikinds import APP_PROJECT, CONFIG_MAP, CRD
from argosy.core.marks import ADOPT, GROUP
from argosy.core.objects import annotations_of, dig, is_deleting
from argosy.core.status import condition_of
from argosy.instances.first_password import INITIAL_PASSWORD_SECRET
from argosy.offline.evaluation import evaluate_objects
from argosy.sandbox import programs
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.instances import application, greeting, instance
from tests.support.repository_server import repository_server
from tests.support.settings import (
    CERTIFICATE,
    basic,
    config,
    credentials,
    health_check,
    plugin,
    ref,
    repository,
    secret,
)
from tests.support.ssh_server import ssh_server

OURS, THEIRS = "argocd", "legacy"
LEAN = {"applicationSet": {"enabled": False}, "dex": {"enabled": False}}
THEIR_KEYS = {
    "resource.respectRBAC": "normal",
    "ui.cssurl": "./theirs.css",
    "url": "https://theirs.localhost",
}
WORKLOADS = (CONTROLLER, SERVER, REPO_SERVER)

both = pytest.mark.parametrize("namespace", [OURS, THEIRS])


def plain_manifests():
    """Argo CD 2.12 with no mark of Argosy on it, as someone might keep it in Git."""
    settling = evaluate_objects([instance(THEIRS, version="v2.12.3", **LEAN)]).settling
    for _, child in settling.children.values():
        obj = _unmarked(child.obj)
        if (obj["kind"], obj["metadata"]["name"]) == ("ConfigMap", "argocd-cm"):
            obj["data"] = obj.get("data", {}) | THEIR_KEYS
        yield obj


def _unmarked(value):
    if isinstance(value, dict):
        return {key: _unmarked(member) for key, member in value.items() if not key.startswith(f"{GROUP}/")}
    return value


@pytest.fixture(scope="module", autouse=True)
def installs(cluster):
    for namespace in (OURS, THEIRS):
        cluster.create_namespace(namespace)
    cluster.apply(widget_crd(), instance(OURS, **LEAN))
    cluster.apply(list(plain_manifests()), manager="plain")
    cluster.wait_ready("ArgoCDInstance", "argocd", OURS)
    settle(cluster, THEIRS)
    for namespace in (OURS, THEIRS):
        cluster.wait_for(APP_PROJECT, "default", namespace)


def widget_crd():
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": "shop.example.com",
        "scope": "Namespaced",
        "names": {"kind": "Widget", "plural": "widgets"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    role = f"""
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata: {{name: widgets, labels: {{rbac.authorization.k8s.io/aggregate-to-admin: "true"}}}}
        rules: [{{apiGroups: [{spec["group"]}], resources: [widgets], verbs: ["*"]}}]
    """
    return [CRD.new("widgets.shop.example.com", spec=spec), role]


def settle(cluster, namespace):
    """Once all workloads are rolled out, their Pod templates."""
    live = {w.key: cluster.wait_ready(w.api_kind, w.name, namespace) for w in WORKLOADS}
    return {key: workload["spec"]["template"] for key, workload in live.items()}


@pytest.fixture(scope="module")
def private(sandbox):
    with repository_server(sandbox.folder.git, "first") as server:
        yield server


@pytest.fixture(scope="module")
def probed(sandbox):
    """Its Repositories stay, and are probed again after the restart, so no test may change its password."""
    with repository_server(sandbox.folder.git, "right-password") as server:
        yield server


def reachable(cluster, name, namespace, reason):
    cluster.wait_condition("Repository", name, namespace, type="Reachable", reason=reason)


@pytest.mark.parametrize(
    ("namespace", "by"), [(OURS, "repository"), (OURS, "prefix"), (THEIRS, "repository")]
)
def test_an_app_syncs_from_a_private_repository_before_and_after_a_rotation(
    sandbox, cluster, private, namespace, by
):
    name, private.password = f"{namespace}-{by}", "first-password"
    git, url = sandbox.repository(f"{name}/app"), f"{private.url}/{name}/app"
    if by == "repository":
        access = repository(url, name, namespace, auth=basic(name))
    else:
        access = credentials(f"{private.url}/{name}/", name, namespace, auth=basic(name))
    cluster.apply(access, secret(name, namespace, password="first-password\n"))
    (written,) = cluster.wait_ready(access["kind"], name, namespace)["status"]["inventory"]
    first = git.commit(greeting("one", name))
    cluster.apply(application(namespace, url, name=name))
    cluster.wait_synced(name, namespace, revision=first)

    private.password = "second-password"
    second = git.commit(greeting("two", name))
    cluster.apply(secret(name, namespace, password="second-password"))
    eventually(lambda: cluster.secret(written["name"], namespace)["password"] == "second-password")
    until_refreshed(cluster, name, namespace, lambda status: status["sync"].get("revision") == second)
    cluster.wait_for(CONFIG_MAP, name, namespace, until=lambda obj: obj["data"] == {"text": "two"})

    cluster.delete("Application", name, namespace)
    cluster.delete(access["kind"], name, namespace)
    assert cluster.secret(written["name"], namespace) is None


def test_apps_sync_by_an_ssh_key_and_by_a_token_from_hosts_that_a_config_trusts(sandbox, cluster, tmp_path):
    (tmp_path / "pem").write_text(CERTIFICATE.pem + CERTIFICATE.key_pem)
    with (
        ssh_server(sandbox.folder.git, sandbox.run) as ssh,
        repository_server(sandbox.folder.git, "the-token", tmp_path / "pem") as https,
    ):
        ways = {
            "ssh": (f"{ssh.url}{sandbox.folder.git}/ssh", {"privateKeySecretRef": ref("key", "ways")}),
            "bearer": (f"{https.url}/bearer", {"tokenSecretRef": ref("token", "ways")}),
        }
        trust = config("trust", sshKnownHosts=ssh.known_host, tlsCertificates={"localhost": CERTIFICATE.pem})
        cluster.apply(trust, secret("ways", key=ssh.private_key, token="the-token"))
        for name, (url, auth) in ways.items():
            sandbox.repository(name, greeting("private", name))
            cluster.apply(repository(url, name, auth={name: auth}))
        for name, (url, _) in ways.items():
            reachable(cluster, name, OURS, "Reachable")
            cluster.apply(application(OURS, url, name=name))
        for name in ways:
            until_refreshed(cluster, name, OURS, lambda status: dig(status, "sync", "status") == "Synced")
            assert cluster.get(CONFIG_MAP, name, OURS)["data"] == {"text": "private"}
            cluster.delete("Application", name, OURS)
            cluster.delete("Repository", name, OURS)


def until_refreshed(cluster, name, namespace, holds):
    """A refresh can come just before Argo CD has seen the change that it is about."""

    def probe():
        app = cluster.get("Application", name, namespace)
        done = "status" in app and holds(app["status"])
        if not done and REFRESH not in annotations_of(app):
            cluster.refresh(name, namespace)
        return done

    eventually(probe, explain=lambda: str(cluster.get("Application", name, namespace).get("status")))


def test_status_tells_reachable_wrong_credentials_and_not_found_apart(sandbox, cluster, probed):
    public = sandbox.repository("probed", greeting("one"))
    cluster.apply(
        secret("probed", password="wrong-password"),
        repository(f"{probed.url}/probed", "private", auth=basic("probed")),
        repository(public.url, "public"),
        repository(f"{public.url}-other", "missing"),
        repository(public.url, "public", THEIRS),
    )
    reachable(cluster, "private", OURS, "WrongCredentials")
    reachable(cluster, "public", OURS, "Reachable")
    reachable(cluster, "missing", OURS, "NotFound")
    reachable(cluster, "public", THEIRS, "NotProbed")

    cluster.apply(secret("probed", password="right-password"))
    reachable(cluster, "private", OURS, "Reachable")

    shown = repr((cluster.list("Repository"), cluster.list("Event"))) + sandbox.operator.log()
    assert "-password" not in shown


WIDGET = "apiVersion: shop.example.com/v1\nkind: Widget\nmetadata:\n  name: one\n"
WIDGET_CHECK = """
if obj.status ~= nil and obj.status.ready then return {status = "Healthy"} end
return {status = "Progressing"}
"""


@pytest.mark.parametrize(("namespace", "group"), [(OURS, "*.example.com"), (THEIRS, "shop.example.com")])
def test_a_health_check_turns_a_resource_from_progressing_to_healthy(sandbox, cluster, namespace, group):
    cluster.apply(health_check("widget", namespace, group=group, lua=WIDGET_CHECK))
    cluster.wait_ready("CustomHealthCheck", "widget", namespace)
    git = sandbox.repository(f"widget-{namespace}", {"widget.yaml": WIDGET})
    cluster.apply(application(namespace, git.url, name="widget"))
    cluster.wait_synced("widget", namespace)
    until_refreshed(cluster, "widget", namespace, lambda status: status["health"]["status"] == "Progressing")

    cluster.patch("Widget", "one", namespace, patch={"status": {"ready": True}})

    until_refreshed(cluster, "widget", namespace, lambda status: status["health"]["status"] == "Healthy")


@both
def test_a_plugin_renders_an_app_and_is_rolled_when_it_changes(sandbox, cluster, namespace):
    def templates(word):
        generate = {"command": ["sh", "-c", f"sed s/WORD/{word}/ *.tmpl"]}
        return plugin(namespace=namespace, discover={"fileName": "*.tmpl"}, generate=generate)

    before = settle(cluster, namespace)
    git = sandbox.repository(f"plugin-{namespace}", {"a.tmpl": greeting("WORD", "rendered")["rendered.yaml"]})
    for word in ("first", "second") if namespace == OURS else ("first",):
        cluster.apply(templates(word))
        cluster.wait_ready("ConfigManagementPlugin", "templates", namespace)
        cluster.apply(application(namespace, git.url, name="plugin"))
        until_refreshed(
            cluster,
            "plugin",
            namespace,
            lambda _, word=word: dig(cluster.get(CONFIG_MAP, "rendered", namespace), "data", "text") == word,
        )

    cluster.delete("Application", "plugin", namespace)
    cluster.delete("ConfigManagementPlugin", "templates", namespace)
    assert settle(cluster, namespace) == before


def test_a_plugin_clones_with_the_credentials_of_its_repository(sandbox, cluster, private):
    private.password, url = "lent-password", f"{private.url}/lent"
    sandbox.repository("lent", greeting("cloned", "lent") | {"again.txt": ""})
    clone = f"git clone -q {url} copy >&2 && cat copy/lent.yaml"
    lent = {"provideGitCreds": True, "discover": {"fileName": "again.txt"}}
    plugins = [plugin(name, generate={"command": ["sh", "-c", clone]}, **lent) for name in ("one", "two")]
    before = settle(cluster, OURS)
    cluster.apply(
        secret("lent", password=private.password), repository(url, "lent", auth=basic("lent")), *plugins
    )
    for name in ("one", "two"):
        cluster.wait_ready("ConfigManagementPlugin", name, OURS)
    cluster.apply(application(OURS, url, name="lent"))
    until_refreshed(cluster, "lent", OURS, lambda status: dig(status, "sync", "status") == "Synced")
    assert cluster.get("Application", "lent", OURS)["status"]["sourceType"] == "Plugin"
    assert cluster.get(CONFIG_MAP, "lent", OURS)["data"] == {"text": "cloned"}

    cluster.delete("Application", "lent", OURS)
    cluster.delete("Repository", "lent", OURS)
    cluster.delete("ConfigManagementPlugin", "one", OURS)
    main, _ = cluster.get("Deployment", REPO_SERVER.name, OURS)["spec"]["template"]["spec"]["containers"]
    assert "ARGOCD_ASK_PASS_SOCK" in [variable["name"] for variable in main["env"]]
    cluster.delete("ConfigManagementPlugin", "two", OURS)
    assert settle(cluster, OURS) == before


@both
def test_a_local_account_can_do_just_what_its_rbac_says(cluster, namespace):
    hashed = run_program(programs.argocd(), "account", "bcrypt", "--password=releaser-password").stdout
    rule = {"resource": "applications", "actions": ["get", "sync"], "objects": ["default/widget"]}
    accounts = {"releaser": {"passwordHashSecretRef": ref("hash", "releaser")}}
    accounts["admin"] = {"capabilities": ["apiKey"]}
    rbac = {"roles": {"release": {"rules": [rule], "subjects": ["releaser"]}}}
    cluster.apply(
        secret("releaser", namespace, hash=hashed), config("people", namespace, accounts=accounts, rbac=rbac)
    )
    cluster.wait_ready("ArgoCDConfig", "people", namespace)

    argocd = eventually(lambda: cluster.argocd(namespace, "releaser", "releaser-password"))

    def can(action, name):
        return argocd("account", "can-i", action, "applications", f"default/{name}").stdout.strip()

    assert [can("sync", "widget"), can("sync", "other"), can("delete", "widget")] == ["yes", "no", "no"]
    assert "permission denied" in argocd("proj", "create", "mine", check=False).stderr
    admin = cluster.argocd(namespace, "admin", cluster.secret(INITIAL_PASSWORD_SECRET, namespace)["password"])
    assert admin("account", "generate-token").stdout.count(".") == 2


@both
def test_a_start_up_parameter_restarts_only_its_readers(cluster, namespace):
    before = settle(cluster, namespace)

    cluster.apply(
        config("tuning", namespace, parameters={"repoServer": {"logLevel": "debug"}}, exec={"enabled": True})
    )

    cluster.wait_ready("ArgoCDConfig", "tuning", namespace)
    eventually(lambda: settle(cluster, namespace) != before)
    after = settle(cluster, namespace)
    assert [key for key in after if after[key] != before[key]] == ["repoServer"]
    (pod,) = (pod for pod in cluster.list("Pod", namespace, REPO_SERVER.selector) if not is_deleting(pod))
    process = psutil.Process(int(pod["status"]["containerStatuses"][0]["containerID"].removeprefix("pid://")))
    assert process.environ()["ARGOCD_REPO_SERVER_LOGLEVEL"] == "debug"


def their_cm(cluster):
    return cluster.get(CONFIG_MAP, "argocd-cm", THEIRS)["data"]


def test_our_edited_key_is_put_back_with_an_event_that_names_the_editor(cluster):
    edit = {"data": {"exec.enabled": "false", "help.chatText": "Theirs"}}
    cluster.patch(CONFIG_MAP, "argocd-cm", THEIRS, patch=edit, manager="someone")

    eventually(lambda: their_cm(cluster)["exec.enabled"] == "true")
    assert their_cm(cluster)["help.chatText"] == "Theirs"
    eventually(lambda: any("someone changed" in event["message"] for event in cluster.list("Event", THEIRS)))


def test_a_restarted_operator_writes_nothing(sandbox, cluster):
    cluster.wait_ready("ArgoCDInstance", "argocd", OURS)
    sandbox.operator.stop()
    before = cluster.writes()

    sandbox.start_operator()
    cluster.apply(config("marker", THEIRS))
    cluster.wait_ready("ArgoCDConfig", "marker", THEIRS)

    assert [write for write in cluster.writes()[len(before) :] if write.name != "marker"] == []


def test_a_foreign_key_is_taken_only_once_it_is_handed_over_and_deleting_removes_just_ours(cluster):
    cluster.apply(config("address", THEIRS, url=THEIR_KEYS["url"]))
    stalled = cluster.wait_condition("ArgoCDConfig", "address", THEIRS, type="Stalled", reason="Conflict")
    assert "argocd-cm/url was written by someone else" in stalled["message"]

    cluster.patch(CONFIG_MAP, "argocd-cm", THEIRS, patch={"metadata": {"annotations": {ADOPT: "url"}}})
    taken = cluster.wait_ready("ArgoCDConfig", "address", THEIRS)
    assert (taken["status"]["keys"], taken["status"]["argocdVersion"]) == (["argocd-cm/url"], "v2.12.3")
    assert condition_of(taken, "Compatible")["status"] == "True"

    for obj in cluster.list("ArgoCDConfig", THEIRS) + cluster.list("CustomHealthCheck", THEIRS):
        cluster.delete(obj["kind"], obj["metadata"]["name"], THEIRS)
    original = next(obj["data"] for obj in plain_manifests() if obj["metadata"]["name"] == "argocd-cm")
    del original["url"]
    eventually(lambda: their_cm(cluster) == original | {"help.chatText": "Theirs"})
    assert [key for key in cluster.secret("argocd-secret", THEIRS) if "releaser" in key] == []


def test_deleting_the_crd_removes_no_setting(cluster):
    before = cluster.get(CONFIG_MAP, "argocd-cm", OURS)["data"]

    cluster.delete(CRD, "argocdconfigs.argosy.dev")
    cluster.apply(health_check("later", kind="Gadget", group="example.org"))
    cluster.wait_ready("CustomHealthCheck", "later", OURS)

    assert cluster.get(CONFIG_MAP, "argocd-cm", OURS)["data"].items() > before.items()
    assert before["accounts.releaser"] == "login"
