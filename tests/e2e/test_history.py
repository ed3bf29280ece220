"""History and `rollback --to`, with real Argo CD. The tests take turns on one component."""

import json
import os
import re
import select
import socket
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from argosy.cli.main import main
from argosy.core.apikinds import (
    CLUSTER_ROLE,
    CRD,
    FLEET_REVISION,
    RESOURCE_QUOTA,
    ROLE_BINDING,
    SERVICE_ACCOUNT,
    VALIDATING_WEBHOOKS,
)
from argosy.core.objects import dig
from argosy.sandbox import programs
from tests.support.cluster import run_program
from tests.support.eventually import eventually
from tests.support.fleet import bootstrapped, component
from tests.support.instances import instance

pytestmark = pytest.mark.sandbox(clusters=1)

DOCS = Path(__file__).parents[2] / "docs"
SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: mesh}\ndata: {version: '%s'}\n"
APPROVER = "system:serviceaccount:argocd:ada"


class Fleet:
    def __init__(self, sandbox, kubeconfig):
        self.hub, (self.remote,), self._kubeconfig = sandbox.hub, sandbox.remotes, kubeconfig
        self.repository = sandbox.repository("mesh", {"README": "mesh"})
        for version in ("1.0.0", "1.1.0", "1.2.0", "1.3.0"):
            self.repository.commit({"mesh.yaml": SETTINGS % version})
            self.repository.git("tag", version)

    def release(self, version, manager="pipeline", **spec):
        source = {"repoURL": self.repository.url, "targetRevision": version}
        self.hub.apply(component(source=source, **spec), manager=manager)

    def until(self, version, reason="Reconciled"):
        self.remote.wait_for(
            "ConfigMap", "mesh", "mesh", until=lambda o: dig(o, "data", "version") == version
        )
        phase = "Complete" if reason == "Reconciled" else reason
        there = {"version": version, "phase": phase, "healthy": 1}.items()
        self.hub.wait_for("FleetComponent", "mesh", "argocd", until=lambda o: there <= o["status"].items())

    def run(self, *arguments, exit_code=0):
        """As an approver, who may read no Secret and edit nothing."""
        result = CliRunner().invoke(
            main, ["fleet", *arguments, "--kubeconfig", str(self._kubeconfig), "-n", "argocd"]
        )
        assert result.exit_code == exit_code, result.output
        return result.output

    def history(self, *arguments):
        return json.loads(self.run("history", "mesh", *arguments, "-o", "json"))

    def outcomes(self):
        return [(each["version"], each["outcome"]) for each in self.history()["revisions"]]


@pytest.fixture(scope="module")
def fleet(sandbox, cluster, tmp_path_factory):
    cluster.create_namespace("argocd")
    grant = {
        "roleRef": {"apiGroup": CLUSTER_ROLE.group, "kind": "ClusterRole", "name": "argosy-approver"},
        "subjects": [{"kind": "ServiceAccount", "name": "ada", "namespace": "argocd"}],
    }
    cluster.apply(
        instance("argocd", scope="Cluster", profile="core"),
        SERVICE_ACCOUNT.new("ada", "argocd"),
        ROLE_BINDING.new("ada", "argocd", **grant),
        *bootstrapped("eu-1", "argocd", sandbox.remotes[0].kubeconfig_text()),
    )
    kubeconfig = tmp_path_factory.mktemp("ada") / "kubeconfig"
    kubeconfig.write_text(cluster.kubeconfig_text(cluster.token("ada", "argocd")))
    cluster.wait_ready("TargetCluster", "eu-1", "argocd")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    return Fleet(sandbox, kubeconfig)


def trial_answer(cluster):
    """What the API server says to a new record."""
    spec = {"component": "none", "revision": "1-a", "startedAt": "2030"}
    trial = json.dumps(FLEET_REVISION.new("trial", "argocd", spec=spec))
    flags = ("--dry-run=server", "--request-timeout=2s", "--filename=-")
    return cluster.kubectl("create", *flags, input=trial, check=False).stderr


def warning_of(cluster):
    return cluster.wait_condition("FleetComponent", "mesh", "argocd", type="Warning", status="True")[
        "message"
    ]


def test_it_tells_who_approved_and_who_took_the_approvers_away(fleet, sandbox, cluster):
    fleet.release("1.0.0")
    fleet.until("1.0.0")
    approvers = {"groups": ["system:serviceaccounts:argocd"]}
    fleet.release(
        "1.1.0", rollout={"waves": [{"name": "prod", "approval": "Manual", "approvers": approvers}]}
    )
    cluster.wait_condition("FleetComponent", "mesh", "argocd", reason="AwaitingApproval")
    fleet.run("approve", "mesh", "--reason", "CHG-1042")
    sandbox.restart_operator()
    fleet.until("1.1.0")
    unguarded = {"spec": {"rollout": {"waves": [{"name": "prod"}]}}}
    cluster.patch("FleetComponent", "mesh", "argocd", patch=unguarded, manager="kubectl-edit")

    eventually(lambda: len(fleet.history("1.1.0")["actions"]) == 3)
    told = fleet.history("1.1.0")
    assert [(each.get("user") or each["manager"], each.get("reason")) for each in told["actions"]] == [
        ("pipeline", None),
        (APPROVER, "CHG-1042"),
        ("kubectl-edit", None),
    ]
    assert told["differences"] == [{"field": "source.targetRevision", "before": "1.0.0", "after": "1.1.0"}]
    assert re.search(rf"{APPROVER} +Approve wave prod +CHG-1042", fleet.run("history", "mesh"))


def test_a_rollout_goes_on_while_the_api_server_refuses_its_history(fleet, cluster):
    full = {"count/fleetrevisions.argosy.dev": "0"}
    cluster.apply(RESOURCE_QUOTA.new("history", "argocd", spec={"hard": full}))
    cluster.patch(RESOURCE_QUOTA, "history", "argocd", patch={"status": {"hard": full}}, subresource="status")
    eventually(lambda: "quota" in trial_answer(cluster))

    fleet.release("1.2.0")
    fleet.until("1.2.0")
    cluster.wait_ready("FleetComponent", "mesh", "argocd")
    eventually(lambda: "quota" in warning_of(cluster))
    assert len(fleet.outcomes()) == 2

    cluster.delete(RESOURCE_QUOTA, "history", "argocd")
    fleet.release("1.3.0")
    fleet.until("1.3.0")
    eventually(lambda: fleet.outcomes() == [(f"1.{minor}.0", "Complete") for minor in range(4)])


def test_steering_goes_on_while_a_write_of_history_gets_no_answer(fleet, cluster):
    """The listener accepts a connection, and never begins the handshake."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        rule = {"apiGroups": ["argosy.dev"], "apiVersions": ["v1"], "resources": ["fleetrevisions"]}
        hook = {
            "name": "silent.example.com",
            "clientConfig": {"url": f"https://127.0.0.1:{silent.getsockname()[1]}/"},
            "rules": [rule | {"operations": ["CREATE", "UPDATE"]}],
            "timeoutSeconds": 30,
            "sideEffects": "None",
            "admissionReviewVersions": ["v1"],
        }
        cluster.apply(VALIDATING_WEBHOOKS.new("silent", webhooks=[hook]))
        eventually(lambda: trial_answer(cluster) and select.select([silent], [], [], 0)[0])

        fleet.run("hold", "mesh", "eu-1", "--for", "1h")
        fleet.run("hold", "mesh", "eu-1", "--release")

        eventually(lambda: "no answer came within 3 s" in warning_of(cluster))
        cluster.delete(VALIDATING_WEBHOOKS, "silent")
    eventually(lambda: [each["action"] for each in fleet.history("1.3.0")["actions"]] == ["Hold", "Release"])


def test_it_survives_the_manuals_backup_and_restore(fleet, cluster, tmp_path):
    manual = (DOCS / "operating.md").read_text(encoding="utf-8")
    back_up, restore = re.findall(r"```sh\n(kubectl [^`]*backup\.yaml[^`]*)```", manual)
    path = f"{programs.program('kubectl').parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    env = {"KUBECONFIG": str(cluster.kubeconfig), "PATH": path, "HOME": str(tmp_path)}
    before = fleet.history(), fleet.history("--cluster", "eu-1")
    run_program("bash", "-ec", f"cd {tmp_path}\n{back_up}", env=env)

    for plural in ("fleetcomponents", "fleetrevisions"):
        cluster.delete(CRD, f"{plural}.argosy.dev")
    cluster.argosy("install")
    run_program("bash", "-ec", f"cd {tmp_path}\n{restore}", env=env)

    cluster.wait_ready("FleetComponent", "mesh", "argocd")
    eventually(lambda: (fleet.history(), fleet.history("--cluster", "eu-1")) == before)
    cluster.kubectl("wait", "--for=condition=Ready", "argosy", "--all", "-n", "argocd")
    assert "FleetRevision" not in cluster.argosy("status", "-n", "argocd").stdout


def test_a_rollback_names_any_kept_revision_and_history_agrees_with_argo_cd(fleet, cluster):
    assert 'no revision "9" is kept' in fleet.run("rollback", "mesh", "--to", "9", exit_code=1)

    assert "version 1.0.0" in fleet.run("rollback", "mesh", "--to", "1.0.0", "--reason", "INC-7")

    fleet.until("1.0.0", "RolledBack")
    stalled = cluster.wait_condition("FleetComponent", "mesh", "argocd", reason="RolledBack")
    assert "the fleet differs from the spec, which has version 1.3.0" in stalled["message"]
    (app,) = cluster.list("Application", "argocd", {"argosy.dev/component": "mesh"})
    synced = app["status"]["history"]
    stays = eventually(lambda: len(found := fleet.history("--cluster", "eu-1")["stays"]) == 5 and found)
    assert [stay["version"] for stay in stays] == [sync["source"]["targetRevision"] for sync in synced]
    for stay, sync in zip(stays, synced, strict=True):
        assert stay["since"] <= sync["deployedAt"] <= (stay["until"] or "~")


def test_the_limit_prunes_it_and_it_goes_with_its_component(fleet, cluster):
    cluster.patch("FleetComponent", "mesh", "argocd", patch={"spec": {"revisionHistoryLimit": 1}})
    eventually(lambda: fleet.outcomes() == [("1.0.0", "Complete"), ("1.3.0", "RolledBack")])

    cluster.delete("FleetComponent", "mesh", "argocd")

    assert cluster.list(FLEET_REVISION, "argocd") == []
