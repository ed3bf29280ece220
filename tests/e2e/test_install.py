"""The life of an installation, from a bare cluster on. The tests share one cluster and run in order.

A sandbox cannot run the operator's image, so a process stands in for its Pods. tests/kubelet runs those.
"""

import os
import re
import sys
from pathlib import Path

import pytest

from argosy.core.apikinds import CRD, PROMETHEUS_RULE
from argosy.core.crd import definition
from argosy.core.marks import FINALIZER, SYSTEM_NAMESPACE, VERSION_NEUTRAL, WEBHOOK_SERVICE
from argosy.core.objects import ApiKind, annotations_of, ref_of
from argosy.install.argocd_crds import argocd_crds
from argosy.install.installation import VERSION_LABEL, Installation
from argosy.install.manifests import manifests, operator_objects
from argosy.kinds import CATALOG
from argosy.sandbox import programs
from tests.blueprints.builders import ANYTHING
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.repository_server import repository_server

pytestmark = pytest.mark.sandbox(install=False)

IMAGE = "localhost/argosy:test"
PASSWORD = "s3cr3t-t0ken"
NOTE = ApiKind("notes.example.com/v1", "Note")
NOTES = """
apiVersion: argosy.dev/v1
kind: Blueprint
metadata: {name: notes}
spec:
  defines: {group: notes.example.com, kind: Note, scope: Namespaced}
  resources:
    - template: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${metadata.name}"}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: notes, labels: {argosy.dev/aggregate-to-operator: "true"}}
rules:
  - {apiGroups: [notes.example.com], resources: [notes, notes/status], verbs: [get, list, watch, patch]}
"""
APPS = ("platform", "app-of-apps", "example")
MADE = ("Namespace", "Deployment", "StatefulSet", "Pod", "Service", "ConfigMap", "Secret", "Application")


@pytest.fixture(scope="module")
def tenants(sandbox):
    """A private repository, as `argosy init` writes it."""
    repository = sandbox.repository("tenants")
    with repository_server(sandbox.folder.git, PASSWORD) as server:
        url = f"{server.url}/tenants"
        sandbox.hub.argosy("init", repository.path, "--cluster=hub", f"--repo-url={url}")
        edit(repository, "platform.yaml", r" +large: .*\n", "")
        yield repository, ["--bootstrap", url, "--cluster=hub", "--username=deploy", "--password-file=-"]


def edit(repository, name, pattern, replacement):
    path = f"platform/hub/{name}"
    return repository.commit({path: re.sub(pattern, replacement, (repository.path / path).read_text())})


def run_operator(sandbox):
    to_this_machine = {"spec": {"type": "ExternalName", "externalName": "localhost"}}
    sandbox.hub.patch("Service", WEBHOOK_SERVICE, SYSTEM_NAMESPACE, patch=to_this_machine)
    sandbox.start_operator()


def resources(cluster):
    return [obj for kind in (*(kind.api_kind for kind in CATALOG.kinds), NOTE) for obj in cluster.list(kind)]


def wait_settled(cluster):
    """When a Blueprint's health check is added, Argo CD stops watching until its next refresh."""
    eventually(lambda: all(FINALIZER in obj["metadata"]["finalizers"] for obj in resources(cluster)))
    for ref in (ref_of(obj) for obj in resources(cluster) if obj["kind"] != "XArgoApp"):
        cluster.wait_ready(ref.api_kind, ref.name, ref.namespace)
    for name in reversed(APPS):
        cluster.refresh(name)
        cluster.wait_ready("XArgoApp", name)


def all_that_was_made(cluster):
    objects = (obj for kind in MADE for obj in cluster.list(kind))
    return {
        str(ref_of(obj)): obj["metadata"]["uid"]
        for obj in objects
        if obj["metadata"].get("namespace") != SYSTEM_NAMESPACE
    }


def test_monitoring_without_prometheus_is_refused_untouched(cluster):
    refused = cluster.argosy("install", "--monitoring", check=False)

    assert (refused.returncode, "install the Prometheus operator" in refused.stderr) == (2, True)
    assert cluster.list(CRD) == []


def test_install_leaves_the_crds_of_argo_cd_that_are_there(cluster):
    theirs = argocd_crds()[0] | {"metadata": {"name": "applications.argoproj.io"}}
    monitoring = (ApiKind(PROMETHEUS_RULE.api_version, kind) for kind in ("PodMonitor", "PrometheusRule"))
    shape = {"namespaced": True, "columns": ()}
    cluster.apply(theirs, [definition(k, ANYTHING, plural=f"{k.kind.lower()}s", **shape) for k in monitoring])

    cluster.argosy(
        "install", "--image", IMAGE, "--image-pull-secret=login", "--monitoring", "--env=NO_PROXY=a"
    )

    assert VERSION_NEUTRAL not in annotations_of(cluster.get(CRD, "applications.argoproj.io"))
    eventually(lambda: [pod["status"]["containerStatuses"] for pod in cluster.list("Pod", SYSTEM_NAMESPACE)])


def test_installing_again_changes_nothing_and_a_wait_says_what_is_wrong(cluster):
    def stored():
        wanted = manifests(Installation(monitoring=True))
        live = (cluster.run(cluster.client.get(ref_of(obj))) for obj in wanted)
        return [obj["metadata"].get("generation") or obj["metadata"]["resourceVersion"] for obj in live]

    before = stored()

    again = cluster.argosy("install", "--wait", "--timeout=1", check=False)

    assert stored() == before
    assert again.returncode == 1
    assert f"the operator is not ready: the sandbox cannot run {IMAGE}" in again.stderr


def test_bootstrap_leads_to_a_running_team_also_after_a_wrong_address(sandbox, cluster, tenants):
    _, bootstrap = tenants
    cluster.argosy("install", "--bootstrap=git://127.0.0.1:1/mistyped", "--cluster=hub")
    run_operator(sandbox)
    for name in APPS[:2]:
        cluster.wait_for("Application", name, "argocd")

    done = cluster.argosy(
        "install", "--upgrade-argocd-crds", "--no-monitoring", *bootstrap, input=f"{PASSWORD}\n"
    )
    cluster.wait_ready("Repository", "platform-repository", "argocd")
    for name in APPS[:2]:
        cluster.refresh(name)  # Argo CD may have tried the new address before it had the password.

    assert PASSWORD not in done.stdout + done.stderr
    assert VERSION_NEUTRAL in annotations_of(cluster.get(CRD, "applications.argoproj.io"))
    assert cluster.list(PROMETHEUS_RULE) == []
    for name in APPS:
        cluster.wait_ready("XArgoApp", name)
    assert cluster.get("ConfigMap", "hello", "example")["data"] == {"message": "Hello from git"}
    assert sorted(cluster.get("Platform", "default")["spec"]["tenancy"]["sizes"]) == ["medium", "small"]


def test_a_commit_changes_the_platform_and_the_instance(cluster, tenants):
    repository, _ = tenants
    edit(repository, "platform.yaml", "pods: 30", "pods: 31")
    edit(repository, "argocd.yaml", "scope: Cluster", "scope: Cluster\n  dex: {enabled: false}")
    repository.commit({"platform/hub/notes.yaml": NOTES})

    cluster.refresh("platform")

    cluster.wait_for(
        "ResourceQuota", "argosy", "example", until=lambda obj: obj["spec"]["hard"]["pods"] == "31"
    )
    cluster.wait_for("Deployment", "argocd-dex-server", "argocd", until=lambda obj: obj is None)
    cluster.wait_ready("Blueprint", "notes")
    eventually(lambda: cluster.apply(NOTE.new("reminder", "example", spec={})))
    wait_settled(cluster)


def test_bootstrapping_again_undoes_nothing_of_git(cluster, tenants):
    _, bootstrap = tenants
    before = [obj["metadata"]["generation"] for obj in resources(cluster)]

    cluster.argosy("install", *bootstrap, input=PASSWORD)

    assert [obj["metadata"]["generation"] for obj in resources(cluster)] == before


def test_uninstall_leaves_everything_running_and_installing_again_picks_it_up(sandbox, cluster, tenants):
    repository, _ = tenants
    before, count = all_that_was_made(cluster), len(resources(cluster))

    cluster.argosy("uninstall")  # The operator's process runs on, and must not be able to undo it.

    assert [obj["metadata"].get("finalizers") for obj in resources(cluster)] == [None] * count
    assert cluster.list("ValidatingWebhookConfiguration") == []
    assert not any(cluster.run(cluster.client.get(ref_of(obj))) for obj in operator_objects(Installation()))
    assert cluster.list("Secret", SYSTEM_NAMESPACE) == cluster.list("Pod", SYSTEM_NAMESPACE) == []
    sandbox.operator.kill()
    hello = "examples/hello/hello.yaml"
    revision = repository.commit({hello: (repository.path / hello).read_text().replace("Hello", "Hi")})
    for app in APPS:
        cluster.refresh(app)
        cluster.wait_synced(app, revision=revision)
    assert "deleted" not in cluster.argosy("uninstall").stderr
    earlier = len(cluster.writes())
    cluster.patch(CRD, "platforms.argosy.dev", patch={"metadata": {"labels": {VERSION_LABEL: "99.0.0"}}})
    assert "add --downgrade" in cluster.argosy("install", "--image", IMAGE, check=False).stderr

    cluster.argosy("install", "--image", IMAGE, "--downgrade")
    run_operator(sandbox)

    wait_settled(cluster)
    assert all_that_was_made(cluster) == before
    ours = {kind.plural for kind in CATALOG.kinds} | {"notes", "events", "validatingwebhookconfigurations"}
    writes = [write for write in cluster.writes()[earlier:] if write.namespace != SYSTEM_NAMESPACE]
    assert [write for write in writes if write.resource.removesuffix("/status") not in ours] == []


def test_the_manuals_backup_survives_the_loss_of_the_crds(sandbox, cluster, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/operating.md").read_text(encoding="utf-8")
    back_up, restore = re.findall(r"```sh\n(kubectl [^`]*backup\.yaml[^`]*)```", manual)
    path = f"{programs.program('kubectl').parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = {"KUBECONFIG": str(cluster.kubeconfig), "PATH": path, "HOME": str(tmp_path)}
    before, names = all_that_was_made(cluster), [ref_of(obj) for obj in resources(cluster)]
    run_program("bash", "-ec", f"cd {tmp_path}\n{back_up}", env=env)

    for kind in (*CATALOG.kinds, *CATALOG.records):
        cluster.delete(CRD, f"{kind.plural}.argosy.dev", wait=False)
    eventually(lambda: not [crd for crd in cluster.list(CRD) if crd["spec"]["group"] == "argosy.dev"])
    cluster.argosy("install")
    run_program("bash", "-ec", f"cd {tmp_path}\n{restore}", env=env)

    assert [ref_of(obj) for obj in resources(cluster)] == names
    wait_settled(cluster)
    assert all_that_was_made(cluster) == before
