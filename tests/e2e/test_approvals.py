"""Who may open a wave, as a real API server sees it, and a dead cluster, as real Argo CD reports it."""

import json
import os
import re
from pathlib import Path

import pytest

from argosy.argocd.cluster_secret import cluster_secret
from argosy.core.apikinds import (
    ADMISSION_POLICY_BINDING,
    CLUSTER_ROLE,
    CLUSTER_ROLE_BINDING,
    ROLE_BINDING,
    SERVICE_ACCOUNT,
)
from argosy.core.objects import annotations_of, dig
from argosy.fleet.components.actions import authorship
from argosy.fleet.components.actions.annotations import ORDERS
from argosy.fleet.components.actions.model import RolloutAction
from argosy.fleet.components.model import RolloutPolicy
from argosy.install.rbac import APPROVER_ROLE
from argosy.sandbox import programs
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component, labelled
from tests.support.instances import greeting, instance

pytestmark = pytest.mark.sandbox(clusters=2)

SRE = "system:serviceaccounts:sre"
# By user, the namespace, which stands for a group. All but the last get the approvers' role.
USERS = {"one": "sre", "two": "sre", "other": "dev", "editor": "sre"}
DOCS = Path(__file__).parents[2] / "docs"


class Scene:
    """A canary and a cluster in production, whose wave takes two of the group `SRE`."""

    def __init__(self, sandbox, folder):
        self.hub, self.remotes, self._folder = sandbox.hub, sandbox.remotes, folder
        self.git, self._releases = sandbox.repository("mesh", greeting("0")), 0

    def policy(self, *, approvers=True, **rules):
        prod = {"name": "prod"} | ({"approvers": {"groups": [SRE], "count": 2}} if approvers else {})
        spec = {"waves": [{"name": "canary", "clusters": labelled(ring="canary")}, prod], **rules}
        self.hub.apply(RolloutPolicy.api_kind().new("standard", "argocd", spec=spec))

    def release(self, phase="AwaitingApproval"):
        """Gives the revision's name."""
        self._releases += 1
        self.text, self.version = str(self._releases), f"1.{self._releases}.0"
        self.git.commit(greeting(self.text))
        self.git.git("tag", self.version)
        source = {"repoURL": self.git.url, "targetRevision": self.version}
        retry = {"retry": {"limit": 1, "backoff": {"duration": "1s"}}}
        self.hub.apply(component(source=source, rolloutPolicy="standard", syncPolicy=retry))
        return self.until(version=self.version, phase=phase)["revision"]

    def until(self, **fields):
        def holds(obj):
            return fields.items() <= dig(obj, "status", default={}).items()

        return self.hub.wait_for("FleetComponent", "mesh", "argocd", until=holds)["status"]

    def in_production(self):
        return dig(self.remotes[1].get("ConfigMap", "greeting", "mesh"), "data", "text")

    def kubeconfig(self, user):
        file = self._folder / user
        if not file.exists():
            file.write_text(self.hub.kubeconfig_text(self.hub.token(user, USERS[user])))
        return f"--kubeconfig={file}"

    def fleet(self, user, *arguments):
        return self.hub.argosy("fleet", *arguments, "-n", "argocd", self.kubeconfig(user), check=False)

    def create(self, user, revision, *, says=None, groups=(SRE,)):
        """An approval written by hand. Gives kubectl's result."""
        by = {"user": name_of(says or user), "groups": [*groups]}
        spec = {"component": "mesh", "revision": revision, "action": "Approve", "wave": "prod", "by": by}
        action = RolloutAction.api_kind().new("", "argocd", spec=spec)
        action["metadata"] = {"generateName": "by-hand-", "namespace": "argocd"}
        arguments = ("create", "--filename=-", "--output=jsonpath={.metadata.name}", self.kubeconfig(user))
        return self.hub.kubectl(*arguments, input=json.dumps(action), check=False)

    def verdict(self, created):
        assert created.returncode == 0, created.stderr
        answered = self.hub.wait_for(
            "RolloutAction", created.stdout, "argocd", until=lambda obj: dig(obj, "status", "outcome")
        )
        return answered["status"]


def name_of(user):
    return f"system:serviceaccount:{USERS[user]}:{user}"


@pytest.fixture(scope="module")
def scene(sandbox, cluster, tmp_path_factory):
    for namespace in ("argocd", "sre", "dev"):
        cluster.create_namespace(namespace)
    accounts = [{"kind": "ServiceAccount", "name": user, "namespace": team} for user, team in USERS.items()]
    role = {"apiGroup": CLUSTER_ROLE.group, "kind": "ClusterRole", "name": APPROVER_ROLE}
    cluster.apply(
        instance("argocd", scope="Cluster", profile="core"),
        *(SERVICE_ACCOUNT.new(user, team) for user, team in USERS.items()),
        ROLE_BINDING.new("approvers", "argocd", roleRef=role, subjects=accounts[:-1]),
        *bootstrapped("canary", "argocd", sandbox.remotes[0].kubeconfig_text(), ring="canary"),
        unprobed(sandbox.remotes[1]),
    )
    cluster.wait_ready("TargetCluster", "canary", "argocd")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    scene = Scene(sandbox, tmp_path_factory.mktemp("users"))
    scene.policy(approvers=False)
    scene.release("Complete")
    scene.policy()
    return scene


def unprobed(remote):
    """A cluster's Secret, without a TargetCluster."""
    account = {"kind": "ServiceAccount", "name": "argocd", "namespace": "default"}
    role = {"apiGroup": CLUSTER_ROLE.group, "kind": "ClusterRole", "name": "cluster-admin"}
    remote.apply(
        SERVICE_ACCOUNT.new("argocd", "default"),
        CLUSTER_ROLE_BINDING.new("argocd", roleRef=role, subjects=[account]),
    )
    config = {"bearerToken": remote.token("argocd", "default"), "tlsClientConfig": {"insecure": True}}
    return cluster_secret("prod", "argocd", name="prod", server=remote.server, config=config)


def test_only_two_different_users_of_the_group_open_the_wave_for_the_revision_that_they_name(scene, cluster):
    before, reviewed = scene.text, scene.release()
    revision = scene.release()

    for command in ("approve", "status", "history"):
        lost = cluster.argosy("fleet", command, "mesh", scene.kubeconfig("one"), check=False)
        assert "name its namespace with -n" in lost.stderr
    stale = scene.fleet("one", "approve", "mesh", "--revision", reviewed)
    assert (stale.returncode, f"that is {revision}, version {scene.version}" in stale.stderr) == (1, True)
    assert "is not the current revision" in scene.verdict(scene.create("two", reviewed))["detail"]
    assert "spec.by.user is not the user" in scene.create("one", revision, says="two").stderr
    assert "names a group that its creator is not in" in scene.create("other", revision).stderr
    assert "is not one" in scene.verdict(scene.create("other", revision, groups=()))["detail"]

    first = scene.fleet("one", "approve", "mesh", "--revision", scene.version, "--reason", "CHG-1042")
    assert f"revision {revision}, version {scene.version}" in first.stdout, first.stderr
    again = scene.create("one", revision)
    assert "has agreed already" in scene.verdict(again)["detail"]
    change = json.dumps({"spec": {"by": {"user": name_of("two")}}})
    forged = cluster.kubectl(
        "patch", "rolloutaction", again.stdout, "-nargocd", "--type=merge", "-p", change, check=False
    )
    assert "spec cannot be changed" in forged.stderr
    orders = json.dumps({"revision": revision, "approve": ["prod"]})
    cluster.patch("FleetComponent", "mesh", "argocd", patch={"metadata": {"annotations": {ORDERS: orders}}})
    # Its verdict comes from a step that has seen all of the above.
    assert scene.fleet("other", "hold", "mesh", "canary", "--release").returncode == 0
    assert "by 1 more user" in scene.fleet("other", "status", "mesh").stdout
    assert scene.in_production() == before

    edit = cluster.kubectl("annotate", "fc", "mesh", "-nargocd", "a=b", scene.kubeconfig("two"), check=False)
    assert "forbidden" in edit.stderr
    assert scene.fleet("two", "approve", "mesh").returncode == 0
    scene.until(phase="Complete")
    assert scene.in_production() == scene.text


def test_without_the_admission_policy_no_action_counts_then_or_later(scene, cluster):
    before, revision = scene.text, scene.release()
    binding = next(obj for obj in authorship.policy_objects() if obj["kind"] == ADMISSION_POLICY_BINDING.kind)
    cluster.delete(ADMISSION_POLICY_BINDING, authorship.NAME)

    eventually(lambda: scene.verdict(scene.create("one", revision, groups=()))["outcome"] == "Unverified")
    forged = eventually(lambda: (made := scene.create("one", revision, says="two")).returncode == 0 and made)
    assert scene.verdict(forged)["outcome"] == "Unverified"
    assert "is missing; install Argosy's present manifests" in scene.fleet("one", "approve", "mesh").stderr

    cluster.apply(binding)
    assert "It takes 1 more" in eventually(lambda: scene.fleet("one", "approve", "mesh").stdout)
    assert scene.in_production() == before
    assert scene.fleet("two", "approve", "mesh").returncode == 0
    scene.until(phase="Complete")


def test_the_backup_and_restore_of_the_manual_work_beside_actions(scene, cluster, tmp_path):
    section = (DOCS / "operating.md").read_text().partition("## Back up and restore")[2].partition("\n## ")[0]
    back_up, restore = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)[:2]
    path = f"{programs.program('kubectl').parent}{os.pathsep}{os.environ['PATH']}"

    def shell(script):
        env = {"PATH": path, "KUBECONFIG": str(cluster.kubeconfig), "KUBECACHEDIR": str(tmp_path / "cache")}
        run_program("bash", "-eo", "pipefail", "-c", f'cd "$0"\n{script}', tmp_path, env=env)

    revision = scene.release()
    assert scene.fleet("one", "approve", "mesh").returncode == 0
    # A record that grows after the backup is a conflict, as the manual says.
    eventually(lambda: name_of("one") in scene.fleet("one", "history", "mesh", revision).stdout)
    shell(back_up)
    assert "kind: RolloutAction" not in (tmp_path / "backup.yaml").read_text()
    cluster.kubectl("delete", "rolloutactions,rolloutpolicies", "--all", "-nargocd")

    shell(restore)

    assert cluster.get("RolloutPolicy", "standard", "argocd")
    assert scene.fleet("two", "approve", "mesh").returncode == 0
    scene.until(phase="Complete")
    assert scene.in_production() == scene.text


def test_whoever_may_edit_but_not_create_actions_steers_by_annotation(scene, cluster):
    rules = [
        {"apiGroups": ["argosy.dev"], "resources": ["fleetcomponents"], "verbs": ["get", "list", "patch"]},
        {"apiGroups": ["argoproj.io"], "resources": ["applicationsets"], "verbs": ["get"]},
    ]
    account = {"kind": "ServiceAccount", "name": "editor", "namespace": "sre"}
    role = {"apiGroup": CLUSTER_ROLE.group, "kind": "ClusterRole", "name": "editor"}
    cluster.apply(
        CLUSTER_ROLE.new("editor", rules=rules),
        ROLE_BINDING.new("editor", "argocd", roleRef=role, subjects=[account]),
    )
    before = scene.text
    scene.release()

    assert "an annotation names no user" in scene.fleet("editor", "approve", "mesh").stderr
    assert "It is an annotation" in scene.fleet("editor", "rollback", "mesh").stdout

    scene.until(phase="RolledBack")
    assert json.loads(annotations_of(cluster.get("FleetComponent", "mesh", "argocd"))[ORDERS])["rollback"]
    assert scene.in_production() == before


def test_a_dead_cluster_is_deferred_rolls_nothing_back_and_catches_up(scene, cluster):
    scene.policy(approvers=False, onUnreachable="Defer", onFailure="Rollback")
    scene.remotes[1].stop_api_server()

    scene.release("Complete")
    assert (
        "deferred: prod"
        in cluster.wait_condition("FleetComponent", "mesh", "argocd", status="True")["message"]
    )

    scene.remotes[1].start_api_server()
    scene.until(healthy=2, phase="Complete")
    assert scene.in_production() == scene.text
