"""An Argo CD that Helm installed moves in and out, and so do its teams. The tests run in order."""

import contextlib
import json
import ssl
import threading
import urllib.request
from itertools import starmap
from pathlib import Path

import pytest
import yaml

from argosy.argocd.application_status import REFRESH
from argosy.core.apikinds import APP_PROJECT
from argosy.core.crd import definition
from argosy.core.merging import deep_merge
from argosy.core.objects import ApiKind, annotations_of, dig, labels_of
from argosy.migrate.adopting.steps import MANAGER
from argosy.sandbox.programs import program
from argosy.tenancy.model import XArgoApp
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.instances import application, greeting
from tests.support.repository_server import repository_server

CHART = Path(__file__).parents[1] / "migrate" / "chart"
ARGOCD = ApiKind("argoproj.io/v1beta1", "ArgoCD")
ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
OWNER = "argosy.dev/owner"
TRACKING = "argocd.argoproj.io/tracking-id"
FINALIZER = "resources-finalizer.argocd.argoproj.io"
SETTINGS = ("argocd-cm", "argocd-cmd-params-cm", "argocd-rbac-cm")

WORKLOAD = """
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 0
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "redis:8-alpine"}]}
"""
TEAMS = """
{{- range $team, $policy := .Values.teams }}
---
apiVersion: v1
kind: Namespace
metadata: {name: {{ $team }}, labels: {team: {{ $team }}}, annotations: {contact: {{ $team }}@example.com}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developers, namespace: {{ $team }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ $team }}-dev}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: compute, namespace: {{ $team }}}
spec: {hard: {requests.cpu: "3", requests.memory: 6Gi, pods: "20"}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: welcome, namespace: {{ $team }}}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: {{ $team }}, namespace: argocd, finalizers: [resources-finalizer.argocd.argoproj.io]}
spec:
  project: default
  source: {repoURL: "{{ $.Values.url }}", path: web, targetRevision: main}
  destination: {server: "https://kubernetes.default.svc", namespace: {{ $team }}}
  syncPolicy: {automated: {{ toJson $policy }}}
{{- end }}
"""


class Install:
    """The Helm release, an app from a private repository, and a login from before."""

    def __init__(self, sandbox, server, repository):
        self.cluster, self.repository = sandbox.hub, repository
        self.url = f"{server.url}/{repository.path.name}"
        self.folder = sandbox.folder.state
        self.helm("install", "--create-namespace")
        self.cluster.wait_ready("Deployment", "argocd-server", "argocd")
        self.address = self.cluster.service_address("argocd-server", "argocd", 443)
        self.password = eventually(lambda: self.cluster.secret("argocd-initial-admin-secret", "argocd"))[
            "password"
        ]
        self.token = self.log_in()
        self.cluster.apply(application("argocd", self.url, "default", finalizers=[FINALIZER]))
        self.cluster.wait_synced("web")
        self.uids, self.settings = self._uids(), self.settings_now()

    def helm(self, verb, *options):
        values = f"--set=repository={self.url}"
        env = {"KUBECONFIG": str(self.cluster.kubeconfig), "HOME": str(self.folder)}
        run_program(program("helm"), verb, "argocd", CHART, "-n=argocd", values, *options, env=env)

    def call(self, path, body=None, token=None):
        headers = {
            "Content-Type": "application/json",
            **({"Authorization": f"Bearer {token}"} if token else {}),
        }
        request = urllib.request.Request(
            f"https://{self.address}{path}", body and json.dumps(body).encode(), headers
        )
        handlers = (
            urllib.request.ProxyHandler({}),
            urllib.request.HTTPSHandler(context=ssl._create_unverified_context()),
        )
        with urllib.request.build_opener(*handlers).open(request, timeout=30) as answer:
            return json.load(answer)

    def log_in(self):
        return self.call("/api/v1/session", {"username": "admin", "password": self.password})["token"]

    def adopt(self, *options, **more):
        return self.cluster.argosy("adopt", "-n", "argocd", "--timeout=150", *options, **more)

    def settings_now(self):
        return {name: self.cluster.get("ConfigMap", name, "argocd")["data"] for name in SETTINGS}

    def _uids(self):
        objects = (
            self.cluster.get("Application", "web", "argocd"),
            self.cluster.get("ConfigMap", "greeting", "default"),
        )
        return [obj["metadata"]["uid"] for obj in objects]

    def assert_still_works(self, text):
        revision = self.repository.commit(greeting(text))
        self.cluster.refresh("web")
        self.cluster.wait_synced("web", revision=revision)
        card = self.cluster.get("ConfigMap", "greeting", "default")
        assert (card["data"]["text"], annotations_of(card)["argocd.argoproj.io/installation-id"]) == (
            text,
            "the-old-one",
        )
        assert self._uids() == self.uids
        assert self.call("/api/v1/session/userinfo", token=self.token)["loggedIn"]
        assert self.log_in()

    @contextlib.contextmanager
    def without_outage(self):
        """A connection that a stopping Pod had accepted may fail, so an outage is three failures in a row."""
        answers, done = [], threading.Event()

        def watch():
            while not done.wait(0.3):
                try:
                    answers.append("+" if self.call("/api/version") else "-")
                except OSError:
                    answers.append("-")

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()
        assert "+" in answers
        assert "---" not in "".join(answers)


@pytest.fixture(scope="module")
def install(sandbox):
    # Early, because the garbage collector takes its time to learn of a kind.
    sandbox.hub.apply(definition(ARGOCD, ANYTHING, plural="argocds", namespaced=True, columns=()))
    repository = sandbox.repository("private", greeting("first"))
    with repository_server(repository.path.parent, "git-hunter2") as server:
        yield Install(sandbox, server, repository)


def versions(cluster):
    objects = (obj for kind in ("ConfigMap", "Secret", "Deployment") for obj in cluster.list(kind, "argocd"))
    return {
        obj["metadata"]["uid"]: obj["metadata"].get("generation") or obj["metadata"]["resourceVersion"]
        for obj in objects
    }


def marked(cluster, kind, namespace):
    objects = cluster.list(kind, namespace)
    return [obj["metadata"]["name"] for obj in objects if "argosy" in json.dumps(obj)]


def follow_the_advice(install, refusal):
    commands = [line for line in refusal.stderr.splitlines() if line.startswith("  kubectl")]
    script = f'cd "$0" && kubectl() {{ command {program("kubectl")} "$@"; }} && {" && ".join(commands)}'
    env = {"KUBECONFIG": str(install.cluster.kubeconfig), "HOME": str(install.folder)}
    run_program("sh", "-c", script, install.folder, env=env)


def test_it_refuses_while_another_tool_manages_the_install_and_says_how_to_detach(install, cluster, sandbox):
    rules = yaml.safe_dump(
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-tls-certs-cm"}}
    )
    repository = sandbox.repository("itself", {"settings.yaml": rules})
    cluster.apply(application("argocd", repository.url, name="itself", finalizers=[FINALIZER]))
    cluster.wait_synced("itself")

    refusal = install.adopt("--yes", check=False)

    assert refusal.returncode == 1
    assert "Helm still manages this Argo CD, as the release argocd" in refusal.stderr
    assert "through the Application itself" in refusal.stderr
    follow_the_advice(install, refusal)
    assert cluster.get("ConfigMap", "argocd-tls-certs-cm", "argocd")


def test_it_shows_the_diff_first_and_changes_nothing_without_consent(install, cluster):
    before = versions(cluster)

    printed = cluster.argosy("import", "--from-cluster", "-n", "argocd")
    dry = install.adopt("--workloads", "--dry-run")
    declined = install.adopt(input="n\n", check=False)

    assert "create ArgoCDConfig argocd/argocd" in dry.stdout
    assert "update Deployment argocd/argocd-repo-server" in dry.stdout
    assert "argocd-cm/ui.bannerposition: not carried over" in dry.stderr
    assert "kind: ArgoCDInstance" in printed.stdout
    assert "hunter2" not in printed.stdout + printed.stderr + dry.stdout + dry.stderr
    assert declined.returncode == 1
    assert versions(cluster) == before


def assert_fit_for_git(cluster, folder):
    """Returns the kinds in it."""
    text = "".join(path.read_text() for path in sorted(folder.iterdir()))
    objects = list(yaml.safe_load_all(text))

    def specs():
        names = ((obj["kind"], obj["metadata"]["name"], obj["metadata"].get("namespace")) for obj in objects)
        return [(live["metadata"]["generation"], live["spec"]) for live in starmap(cluster.get, names)]

    assert all(obj.keys() == {"apiVersion", "kind", "metadata", "spec"} for obj in objects)
    assert all(obj["metadata"].keys() <= {"name", "namespace", "labels", "annotations"} for obj in objects)
    assert "hunter2" not in text
    cluster.argosy("validate", folder)
    before = specs()
    cluster.kubectl("apply", "--server-side", "-f", folder)
    assert specs() == before
    for obj in objects:  # Else a field would stay when it is taken out of the file.
        live = cluster.get(obj["kind"], obj["metadata"]["name"], obj["metadata"].get("namespace"))
        held = [each["fieldsV1"] for each in live["metadata"]["managedFields"] if each["manager"] == MANAGER]
        assert held == [{"f:spec": {}}]
    return {obj["kind"] for obj in objects}


def test_the_first_step_takes_the_settings_and_leaves_the_workloads(install, cluster, tmp_path):
    install.adopt("--yes", "--output-dir", tmp_path)
    assert assert_fit_for_git(cluster, tmp_path) >= {"ArgoCDConfig", "Repository", "CustomHealthCheck"}

    cluster.patch(
        "ArgoCDConfig", "argocd", "argocd", patch={"spec": {"ui": {"banner": {"content": "Moved"}}}}
    )
    data = eventually(
        lambda: (now := install.settings_now()["argocd-cm"])["ui.bannercontent"] == "Moved" and now
    )
    assert (data["ui.bannerposition"], data["installationID"]) == ("sideways", "the-old-one")
    assert list(yaml.safe_load(data["resource.customizations"])) == ["*.example.org/*"]
    assert "argocd.argoproj.io/secret-type" not in labels_of(cluster.get("Secret", "shop", "argocd"))
    assert OWNER not in labels_of(cluster.get("Deployment", "argocd-server", "argocd"))
    outdated = install.adopt("--workloads", "--yes", "--output-dir", tmp_path, check=False)
    assert "argocdconfig-argocd.yaml says something else" in outdated.stderr
    assert cluster.list("ArgoCDInstance", "argocd") == []
    install.assert_still_works("settings")


def test_the_second_step_takes_the_workloads_with_no_outage(install, cluster, tmp_path):
    options = ("--workloads", "--yes", "--output-dir", tmp_path)
    with install.without_outage():
        interrupted = install.adopt(*options, "--timeout=1", check=False)
        assert "run the same command to go on" in interrupted.stderr
        install.adopt(*options)

    assert assert_fit_for_git(cluster, tmp_path) >= {"ArgoCDInstance", "ArgoCDConfig"}
    repo_server = cluster.get("Deployment", "argocd-repo-server", "argocd")
    assert OWNER in labels_of(repo_server)
    assert {"name": "ARGOCD_EXEC_TIMEOUT", "value": "3m"} in dig(repo_server, "spec", "template", "spec")[
        "containers"
    ][0]["env"]
    assert install.settings_now()["argocd-cm"]["ui.bannercontent"] == "Moved"
    assert all(dig(obj, "metadata", "ownerReferences") for obj in cluster.list("ReplicaSet", "argocd"))
    install.assert_still_works("workloads")


@pytest.fixture(scope="module")
def teams(install, sandbox):
    """The old app-of-apps, synced. Gives a function for the UIDs of all that must not be made anew."""
    cluster, policies = sandbox.hub, {"shop": {"prune": True, "selfHeal": True}, "billing": {}}
    url = sandbox.repository("workloads", {"web/web.yaml": WORKLOAD}).url
    chart = {
        "Chart.yaml": "{apiVersion: v2, name: teams, version: 1.0.0}",
        "values.yaml": yaml.safe_dump({"url": url, "teams": policies}),
        "templates/teams.yaml": TEAMS,
    }
    cluster.apply(
        application("argocd", sandbox.repository("root", chart).url, name="root", finalizers=[FINALIZER])
    )
    for name in ("root", *policies):
        cluster.wait_synced(name)

    def uids():
        objects = []
        for team in policies:
            objects += [cluster.get("Namespace", team), cluster.get("Application", team, "argocd")]
            objects += [cluster.get("Deployment", "web", team), cluster.get("ConfigMap", "welcome", team)]
        assert not any(dig(obj, "metadata", "deletionTimestamp") for obj in objects)
        return [obj["metadata"]["uid"] for obj in objects]

    return uids


def test_a_team_is_handed_over_and_back(install, cluster, teams):
    before, spec = teams(), cluster.get("Application", "shop", "argocd")["spec"]

    install.adopt("--tenants", "-l", "team=shop", "--yes")
    assert [obj["metadata"]["name"] for obj in cluster.list("XArgoApp")] == ["shop"]
    assert TRACKING in annotations_of(cluster.get("Namespace", "billing"))
    install.adopt("--tenants", "--undo", "--yes")

    assert cluster.list("XArgoApp") == cluster.list("XNamespace") == []
    assert cluster.get("Application", "shop", "argocd")["spec"] == spec
    assert [obj["metadata"]["name"] for obj in cluster.list("RoleBinding", "shop")] == ["developers"]
    assert cluster.get("Application", "root", "argocd")["spec"]["syncPolicy"]["automated"]["selfHeal"]
    assert TRACKING in annotations_of(cluster.get("Namespace", "shop"))
    assert teams() == before


def test_teams_move_off_the_old_root_which_is_then_deleted_with_cascade(install, cluster, teams, tmp_path):
    before = teams()
    cluster.argosy("import", "--tenants", "--output-dir", tmp_path / "teams")
    assert sorted(path.name for path in (tmp_path / "teams").iterdir()) == ["billing.yaml", "shop.yaml"]

    install.adopt("--tenants", tmp_path / "teams", "--yes", "--output-dir", tmp_path / "adopted")
    assert assert_fit_for_git(cluster, tmp_path / "adopted") == {"XNamespace", "XArgoApp"}
    cluster.patch("Application", "root", "argocd", patch={"metadata": {"finalizers": [FINALIZER]}})
    cluster.delete("Application", "root", "argocd")

    for team in ("shop", "billing"):
        cluster.wait_ready("XArgoApp", team)
        assert [obj["metadata"]["name"] for obj in cluster.list("RoleBinding", team)] == ["argosy-edit"]
        assert [obj["spec"]["hard"]["requests.cpu"] for obj in cluster.list("ResourceQuota", team)] == ["3"]
    assert cluster.get("Application", "billing", "argocd")["spec"]["syncPolicy"] == {"automated": {}}
    assert teams() == before


def test_an_app_that_a_deny_window_holds_stays_held(install, cluster, sandbox, tmp_path):
    anywhere = {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}
    freeze = {"kind": "deny", "schedule": "* * * * *", "duration": "1h", "namespaces": ["ledger"]}
    app = application("argocd", sandbox.repository("ledger", greeting("held")).url, "ledger", name="ledger")
    cluster.create_namespace("ledger", {"team": "ledger"})
    cluster.apply(APP_PROJECT.new("prod", "argocd", spec=anywhere | {"syncWindows": [freeze]}))
    # Argosy's projects inherit from this one, and prod does not. At first it has another window.
    cluster.apply(APP_PROJECT.new("freezes", "argocd", spec={"syncWindows": [freeze | {"duration": "2h"}]}))
    ours = {"matchExpressions": [{"key": OWNER, "operator": "Exists"}]}
    inherited = {"globalProjects": [{"projectName": "freezes", "labelSelector": ours}]}
    cluster.patch("ArgoCDConfig", "argocd", "argocd", patch={"spec": inherited})
    eventually(lambda: "globalProjects" in install.settings_now()["argocd-cm"])
    by_hand = XArgoApp.api_kind().new("ledger", spec={"source": app["spec"]["source"]})
    (tmp_path / "ledger.yaml").write_text(yaml.safe_dump(by_hand))

    def assert_held_in(project):
        for _ in range(2):  # A sync that one comparison starts is on the Application before the next ends.
            seen = eventually(compared_anew)
        assert seen["spec"]["project"] == project and seen["spec"]["syncPolicy"]["automated"]
        assert "operation" not in seen and "operationState" not in seen["status"]
        assert cluster.get("ConfigMap", "greeting", "ledger") is None

    def compared_anew():
        cluster.refresh("ledger")
        seen = cluster.wait_for(
            "Application", "ledger", "argocd", until=lambda a: REFRESH not in annotations_of(a)
        )
        return dig(seen, "status", "sync", "status") in ("Synced", "OutOfSync") and seen

    cluster.apply(deep_merge(app, {"spec": {"project": "prod"}}))
    left = install.adopt("--tenants", "-l", "team=ledger", "--yes")
    refused = install.adopt("--tenants", tmp_path, "--yes", check=False)
    assert refused.returncode == 1
    assert all("stays in the project prod, as its deny window" in run.stderr for run in (left, refused))
    assert_held_in("prod")

    cluster.patch("AppProject", "freezes", "argocd", patch={"spec": {"syncWindows": [freeze]}})
    install.adopt("--tenants", tmp_path, "--yes")
    assert_held_in("ledger")

    cluster.patch("AppProject", "freezes", "argocd", patch={"spec": {"syncWindows": None}})
    # The controller keeps what a project inherits until that project itself changes.
    cluster.patch("AppProject", "ledger", "argocd", patch={"metadata": {"annotations": {"thawed": "true"}}})
    eventually(lambda: cluster.refresh("ledger") or cluster.get("ConfigMap", "greeting", "ledger"))


def test_undo_hands_the_install_back_to_helm(install, cluster):
    with install.without_outage():
        install.adopt("--undo", "--yes")

    assert install.settings_now() == install.settings
    for kind in ("ArgoCDInstance", "ArgoCDConfig", "Repository", "CustomHealthCheck"):
        assert cluster.list(kind, "argocd") == []
    for kind in ("ConfigMap", "Secret", "Deployment", "StatefulSet", "Service", "ServiceAccount", "Role"):
        assert marked(cluster, kind, "argocd") == (["argosy-adoption-tenants"] if kind == "Secret" else [])
    cluster.kubectl("create", "-f", install.folder / "argocd-release.yaml")
    install.helm("upgrade")
    install.assert_still_works("back")


def test_an_operators_install_is_detached_and_its_settings_alone_go_in_and_back(install, cluster):
    rendered = run_program(program("helm"), "template", "cd", CHART, "-n=team", "--set=prefix=cd-argocd")
    cluster.create_namespace("team")
    (resource,) = cluster.apply(deep_merge(ARGOCD.new("cd", "team"), {"metadata": {"finalizers": ["a.b/c"]}}))
    owner = {
        "apiVersion": ARGOCD.api_version,
        "kind": "ArgoCD",
        "name": "cd",
        "uid": resource["metadata"]["uid"],
    }
    for obj in yaml.safe_load_all(rendered.stdout):
        if obj["kind"] == "ConfigMap" or obj["metadata"]["name"].endswith(("-redis", "-repo-server")):
            cluster.apply(deep_merge(obj, {"metadata": {"ownerReferences": [owner]}}))

    refusal = cluster.argosy("adopt", "-n", "team", "--yes", check=False)
    assert "argocd-operator still manages this Argo CD" in refusal.stderr
    follow_the_advice(install, refusal)
    before = cluster.get("ConfigMap", "argocd-cm", "team")["data"]
    cluster.argosy("adopt", "-n", "team", "--yes")
    assert "argocd-cm" in marked(cluster, "ConfigMap", "team")
    cluster.argosy("adopt", "-n", "team", "--undo", "--yes")

    assert cluster.get("ConfigMap", "argocd-cm", "team")["data"] == before
    assert [marked(cluster, kind, "team") for kind in ("ConfigMap", "Secret", "Deployment")] == [[], [], []]


def test_workloads_with_other_names_are_replaced_behind_their_old_services(cluster):
    cluster.argosy("adopt", "-n", "team", "--workloads", "--yes", "--timeout=150")

    names = [obj["metadata"]["name"] for obj in cluster.list("Deployment", "team")]
    assert names == ["argocd-redis", "argocd-repo-server"]
    service = cluster.get("Service", "cd-argocd-repo-server", "team")["spec"]
    assert service["selector"] == {"app.kubernetes.io/name": "argocd-repo-server"}
    assert service["ports"][0]["targetPort"] == 8081


def test_undo_after_an_upgrade_names_the_version_that_it_puts_back_before_it_asks(cluster):
    def declined():
        return cluster.argosy("adopt", "-n", "team", "--undo", input="n\n", check=False).stderr

    assert "goes back" not in declined()
    cluster.patch("ArgoCDInstance", "argocd", "team", patch={"spec": {"version": "v3.4.4"}})
    cluster.wait_for(
        "Deployment", "argocd-repo-server", "team", until=lambda obj: ":v3.4.4" in str(obj["spec"])
    )

    assert "Argo CD goes back from v3.4.4 to v3.4.3" in declined().partition("Go ahead?")[0]
