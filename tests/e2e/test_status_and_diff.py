"""`argosy status`, `pause`, `resume` and `diff`, against the operator at work."""

import json
import re

import pytest
import yaml
from click.testing import CliRunner

from argosy.cli.main import main
from argosy.core.apikinds import (
    CLUSTER_ROLE,
    CLUSTER_ROLE_BINDING,
    CONFIG_MAP,
    ROLE,
    ROLE_BINDING,
    SECRET,
    SERVICE_ACCOUNT,
)
from argosy.core.marks import AGGREGATE_TO_OPERATOR, API_VERSION
from argosy.core.objects import ApiKind, encode_data, ref_of, with_metadata
from argosy.core.status import is_ready
from argosy.files.writer import to_yaml_stream
from tests.support.eventually import eventually
from tests.support.fleet import component
from tests.support.instances import instance
from tests.support.teams import settle, xargoapp, xnamespace

pytestmark = pytest.mark.sandbox(pods=False)

SHOP = xnamespace("shop", {"developers": "edit", "auditors": "view"})
TEAMS = ApiKind("example.com/v1", "Teams")
EDIT_PROBE = ("-n", "argocd", "label", "application", "shop", "a=b", "--dry-run=server")
FROZEN_APPLICATIONS = """
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: freeze}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [argoproj.io], apiVersions: ["*"], operations: [UPDATE], resources: [applications]}
  validations: [{expression: "false", message: Applications are frozen}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: freeze}
spec: {policyName: freeze, validationActions: [Deny]}
"""


def ours(kind, name, namespace=None, **spec):
    return ApiKind(API_VERSION, kind).new(name, namespace, spec=spec)


@pytest.fixture(scope="module")
def argosy(cluster):
    def run(*arguments, files=(), kubeconfig=cluster.kubeconfig):
        arguments = [*arguments, "--kubeconfig", str(kubeconfig)]
        return CliRunner().invoke(main, arguments, input=to_yaml_stream(files), catch_exceptions=False)

    return run


@pytest.fixture(scope="module")
def changes(argosy):
    def diff(*files, flags=()):
        result = argosy("diff", "-", "-o", "json", *flags, files=files)
        report = json.loads(result.stdout)
        assert not [finding for finding in report["findings"] if finding["severity"] == "error"], report
        assert result.exit_code == bool(report["changes"])
        return [(change["action"], change["kind"], change["name"]) for change in report["changes"]]

    return diff


@pytest.fixture(scope="module", autouse=True)
def shop(cluster):
    cluster.apply(SHOP)
    cluster.wait_ready("XNamespace", "shop")


def test_status_puts_problems_first_and_says_why(cluster, argosy):
    assert argosy("status").exit_code == 0
    cluster.create_namespace("taken")
    settle(cluster, *cluster.apply(xnamespace("taken")))

    result = argosy("status")
    assert result.exit_code == 1
    assert [line.split()[:4] for line in result.stdout.splitlines()[1:]] == [
        ["Stalled", "XNamespace", "-", "taken"],
        ["Ready", "XNamespace", "-", "shop"],
    ]
    assert "argosy.dev/adopt" in result.stdout
    assert argosy("status", "-n", "shop").stdout == ""
    cluster.delete("XNamespace", "taken")


def test_status_of_one_resource_lists_its_objects(argosy):
    result = argosy("status", "xns", "shop")
    assert argosy("status", "xns/shop").stdout.startswith("XNamespace shop: Ready")
    assert result.exit_code == 0
    assert {"XNamespace shop: Ready", "Namespace shop"} <= set(result.stdout.splitlines())
    assert argosy("status", "xns", "absent").exit_code == 1
    assert argosy("status", "widgets").exit_code == 2


def test_pause_holds_until_resume(cluster, argosy, changes):
    assert (
        argosy("pause", "XNamespace", "shop", "--reason", "an incident").output
        == "XNamespace shop is paused.\n"
    )
    (status,) = json.loads(argosy("status", "-o", "json").stdout)["resources"]
    assert (status["state"], "an incident" in status["message"]) == ("Paused", True)
    (quota,) = cluster.list("ResourceQuota", "shop")
    cluster.delete("ResourceQuota", quota["metadata"]["name"], "shop")
    assert changes(SHOP) == []

    assert argosy("resume", "XNamespace", "shop").output == "XNamespace shop is resumed.\n"
    eventually(lambda: cluster.list("ResourceQuota", "shop"))
    cluster.wait_ready("XNamespace", "shop")
    assert argosy("pause", "XNamespace", "absent").exit_code == 2


def test_a_pause_that_cannot_be_carried_out_says_why_everywhere(cluster, argosy, tmp_path):
    cluster.create_namespace("argocd")
    cluster.apply(xargoapp("shop"))
    cluster.wait_for("Application", "shop", "argocd")
    cluster.apply(FROZEN_APPLICATIONS)
    eventually(lambda: "frozen" in cluster.kubectl(*EDIT_PROBE, check=False).stderr)

    refused = argosy("pause", "XArgoApp", "shop")
    assert (refused.exit_code, refused.stdout) == (1, "")
    assert "Applications are frozen" in refused.stderr
    (status,) = json.loads(argosy("status", "XArgoApp", "-o", "json").stdout)["resources"]
    assert (status["state"], status["reason"]) == ("Stalled", "PauseFailed")
    assert "Applications are frozen" in status["message"]
    argosy("ui", "--export", str(tmp_path / "page.html"))
    page = (tmp_path / "page.html").read_text()
    assert re.search(r'"state":"Stalled"[^{}]*"reason":"PauseFailed"', page)
    assert "Applications are frozen" in page

    cluster.delete("ValidatingAdmissionPolicyBinding", "freeze")
    assert argosy("pause", "XArgoApp", "shop").exit_code == 0
    assert cluster.get("Application", "shop", "argocd")["spec"]["syncPolicy"] == {}


def test_resume_says_what_stalls_it_and_brings_the_automatic_sync_back(cluster, argosy):
    cluster.create_namespace("argocd")
    cluster.apply(xargoapp("shop"))
    cluster.wait_for("Application", "shop", "argocd")
    assert argosy("pause", "XArgoApp", "shop").exit_code == 0
    cluster.apply(FROZEN_APPLICATIONS)
    eventually(lambda: "frozen" in cluster.kubectl(*EDIT_PROBE, check=False).stderr)
    resumed = argosy("resume", "XArgoApp", "shop")
    assert (resumed.exit_code, resumed.stdout) == (0, "XArgoApp shop is resumed.\n")
    assert "It is stalled" in resumed.stderr and "Applications are frozen" in resumed.stderr

    cluster.delete("ValidatingAdmissionPolicyBinding", "freeze")
    cluster.wait_for("Application", "shop", "argocd", until=lambda app: app["spec"]["syncPolicy"])
    cluster.delete("XArgoApp", "shop")


def test_every_command_finds_a_namespaced_resource_the_same_way(cluster, argosy, tmp_path):
    def add_mesh(namespace):
        cluster.create_namespace(namespace)
        cluster.apply(with_metadata(component(), namespace=namespace))

    def context_in(namespace, token=None):
        config = yaml.safe_load(cluster.kubeconfig_text(token))
        config["contexts"][0]["context"]["namespace"] = namespace
        (tmp_path / "config").write_text(yaml.safe_dump(config))
        return {"kubeconfig": tmp_path / "config"}

    add_mesh("east")
    assert argosy("pause", "FleetComponent", "mesh").output == "FleetComponent east/mesh is paused.\n"
    assert argosy("resume", "FleetComponent", "mesh").output == "FleetComponent east/mesh is resumed.\n"
    eventually(lambda: "nothing has failed" in argosy("fleet", "retry", "mesh").stderr)

    add_mesh("west")
    for command, code in (("pause FleetComponent", 2), ("fleet retry", 1), ("fleet status --wait", 2)):
        several = argosy(*command.split(), "mesh")
        assert (several.exit_code, several.stderr) == (
            code,
            "Error: mesh is in east, west; choose one with -n\n",
        )
    for command, code in (("pause FleetComponent", 2), ("fleet retry", 1)):
        misspelt = argosy(*command.split(), "mseh")
        assert (misspelt.exit_code, 'did you mean "mesh"?' in misspelt.stderr) == (code, True)
    assert "west/mesh is not" in argosy("resume", "FleetComponent", "mesh", **context_in("west")).output
    assert "east/mesh is not" in argosy("resume", "FleetComponent", "mesh", "-n", "east").output

    rule = {"apiGroups": ["argosy.dev"], "resources": ["fleetcomponents"], "verbs": ["get", "list", "patch"]}
    role = {"apiGroup": ROLE.group, "kind": ROLE.kind, "name": "on-call"}
    subject = {"kind": SERVICE_ACCOUNT.kind, "name": "on-call"}
    cluster.apply(
        SERVICE_ACCOUNT.new("on-call", "east"),
        ROLE.new("on-call", "east", rules=[rule]),
        ROLE_BINDING.new("on-call", "east", roleRef=role, subjects=[subject]),
    )
    confined = context_in("east", cluster.token("on-call", "east"))
    eventually(lambda: "east/mesh is paused" in argosy("pause", "FleetComponent", "mesh", **confined).output)
    status = argosy("status", "FleetComponent", "mesh", **confined)
    assert status.stdout.startswith("FleetComponent east/mesh: Paused")
    assert status.stderr.startswith("Shown only for east")
    assert argosy("status", "FleetComponent", "-A", **confined).exit_code == 2

    argosy("resume", "FleetComponent", "mesh", "-n", "east")
    for namespace in ("east", "west"):
        cluster.delete("FleetComponent", "mesh", namespace)


def test_diff_foretells_the_operators_writes_with_deletions_first(cluster, changes):
    assert changes(SHOP) == []
    changed = xnamespace("shop", {"developers": "edit", "leads": "admin"}, quota={"cpu": 0.5})
    foretold = changes(changed)
    assert [(action, kind) for action, kind, _ in foretold] == [
        ("delete", "RoleBinding"),
        ("update", "ResourceQuota"),
        ("update", "XNamespace"),
        ("create", "RoleBinding"),
    ]

    before = len(cluster.writes())
    cluster.apply(changed)
    cluster.wait_ready("XNamespace", "shop")
    written = {write.name for write in cluster.writes()[before:] if write.resource != "events"}
    assert written == {name for _, _, name in foretold}
    assert changes(changed) == []
    cluster.apply(SHOP)
    cluster.wait_ready("XNamespace", "shop")


def test_diff_shows_the_teams_that_a_platform_change_reaches(argosy):
    platform = ours("Platform", "default", tenancy={"maxStorage": "5Gi"})
    lines = argosy("diff", "-", files=[platform]).stdout.splitlines()
    assert lines[0].startswith("update ResourceQuota shop/")
    assert {"-     requests.storage: 1Ti", "+     requests.storage: 5Gi"} <= set(lines)


def test_diff_shows_old_errors_new_errors_and_changes_each_apart(cluster, argosy):
    cluster.create_namespace("squatted")
    teams = [xnamespace("squatted"), xnamespace("root", {"ops": "admin"})]
    settle(cluster, *cluster.apply(teams))
    platform = ours("Platform", "default", tenancy={"maxStorage": "5Gi"})
    roles = {name: {"clusterRole": name} for name in ("edit", "view")}
    stricter = ours("Platform", "default", tenancy={"maxStorage": "5Gi", "roles": roles})

    for files in ([platform], [platform, *teams]):
        result = argosy("diff", "-", files=files)
        assert "+     requests.storage: 5Gi" in result.stdout
        assert "already:\n" in result.stderr and "Namespace squatted" in result.stderr
        assert "New errors" not in result.stderr

    result = argosy("diff", "-", files=[stricter])
    old, _, new = result.stderr.partition("New errors:\n")
    assert ("squatted" in old, "XNamespace root" in old) == (True, False)
    assert ("squatted" in new, "XNamespace root" in new) == (False, True)
    report = json.loads(argosy("diff", "-", "-o", "json", files=[stricter, *teams]).stdout)
    assert {(each["resource"], each["new"]) for each in report["findings"]} == {
        ("XNamespace squatted", False),
        ("XNamespace root", True),
    }
    assert {"ResourceQuota", "Platform"} <= {change["kind"] for change in report["changes"]}
    for team in teams:
        cluster.delete("XNamespace", team["metadata"]["name"])


def test_diff_shows_no_resource_that_would_be_denied_and_prunes_none_that_it_cannot_read(cluster, argosy):
    leaking = xargoapp("shop", source={"repoURL": "https://ada:hunter2@git.example.com/shop.git"})
    result = argosy("diff", "-", files=[leaking])
    assert (result.exit_code, "New errors" in result.stderr, "hunter2" in result.output) == (1, True, False)

    settle(cluster, *cluster.apply(xnamespace("misspelt")))
    result = argosy("diff", "-", "--prune", files=[SHOP, xnamespace("misspelt") | {"kind": "XNamspace"}])
    assert (result.exit_code, result.stdout) == (1, "")
    cluster.delete("XNamespace", "misspelt")


@pytest.mark.parametrize(
    "marks",
    [
        lambda app: {
            "annotations": {
                "argocd.argoproj.io/tracking-id": "root:argosy.dev/XNamespace:argocd/tracked",
                "argocd.argoproj.io/installation-id": app,
            }
        },
        lambda app: {"labels": {"argocd.argoproj.io/instance": app}},
        lambda app: {"labels": {"example.com/synced-by": app}},
    ],
    ids=["installation-id", "the chart's label", "a label of one's choice"],
)
def test_diff_takes_tracking_marks_for_no_change_and_prunes_by_them(cluster, changes, marks):
    settings = {"application.instanceLabelKey": "example.com/synced-by"}
    labels = {"app.kubernetes.io/part-of": "argocd"}
    cluster.apply(CONFIG_MAP.new("argocd-cm", "default", labels=labels, data=settings))
    apps = {"tracked": "one", "sibling": "one", "stranger": "two"}
    cluster.apply([with_metadata(xnamespace(name), **marks(app)) for name, app in apps.items()])
    for name in apps:
        cluster.wait_ready("XNamespace", name)

    assert changes(xnamespace("tracked")) == []
    pruned = changes(xnamespace("tracked"), flags=["--prune"])
    assert [name for _, kind, name in pruned if kind == "XNamespace"] == ["sibling"]
    for name in apps:
        cluster.delete("XNamespace", name)


def test_a_null_that_kubectl_drops_is_a_warning_of_diff_and_of_admission(cluster, argosy):
    source = {"repoURL": "https://charts.example.com", "chart": "a", "targetRevision": "1.0.0"}
    overrides = [{"clusters": {}, "values": {"limits": {"cpu": None}}}]
    agent = ours("FleetComponent", "agent", "default", source=source, overrides=overrides)
    field = "spec.overrides[0].values.limits.cpu: is null"
    assert f"warning: {field}" in argosy("diff", "-", files=[agent]).stderr

    for flags, limits in (([], {}), (["--server-side"], {"cpu": None})):
        warnings = cluster.kubectl("apply", *flags, "-f", "-", input=json.dumps(agent)).stderr
        stored = cluster.get("FleetComponent", "agent", "default")
        assert stored["spec"]["overrides"][0]["values"] == {"limits": limits}
        assert (f"Warning: {field}" in warnings) == (not limits)
        cluster.delete("FleetComponent", "agent", "default")


def test_diff_with_prune_shows_what_goes_with_a_removed_file(cluster, changes):
    settle(cluster, *cluster.apply(xnamespace("leaver")))
    assert changes(SHOP) == []
    pruned = [(action, kind) for action, kind, _ in changes(SHOP, flags=["--prune"])]
    assert pruned[:2] == [("delete", "XNamespace"), ("delete", "RoleBinding")]
    assert ("release", "Namespace") in pruned
    cluster.delete("XNamespace", "leaver")


def test_diff_of_an_instance_and_its_settings_prints_no_secret(cluster, argosy, changes):
    def repository(key):
        auth = {"basic": {"username": "deploy", "passwordSecretRef": {"name": "git", "key": key}}}
        return ours("Repository", "shop", "gitops", url="https://127.0.0.1:1/shop.git", auth=auth)

    passwords = {"old": "correct-horse", "new": "battery-staple"}
    cluster.create_namespace("gitops")
    files = [instance("gitops"), repository("old")]
    cluster.apply(SECRET.new("git", "gitops", data=encode_data(passwords)))
    foretold = changes(*files)
    cluster.apply(files)
    eventually(lambda: changes(*files) == [])
    assert all(cluster.get(kind, name, "gitops") for _, kind, name in foretold)
    assert ("create", "Deployment", "argocd-server") in foretold

    for output in ("text", "json"):
        shown = argosy("diff", "-", "-o", output, files=[repository("new")]).output
        assert "(hidden, new)" in shown
        assert not any(value in shown for value in (*passwords.values(), *encode_data(passwords).values()))
    config = ours("ArgoCDConfig", "main", "gitops", url="https://argocd.example.com")
    assert "+   url: https://argocd.example.com" in argosy("diff", "-", files=[config]).stdout.splitlines()


def test_a_blueprints_kind_has_status_and_diff(cluster, argosy, changes):
    schema = {"type": "object", "properties": {"names": {"type": "array", "items": {"type": "string"}}}}
    defines = {
        "group": TEAMS.group,
        "kind": TEAMS.kind,
        "plural": "teams",
        "scope": "Cluster",
        "schema": schema,
    }
    entry = {"forEach": {"team": "${spec.names}"}, "template": xnamespace("${team}")}
    blueprint = ours("Blueprint", "teams", defines=defines, resources=[entry])
    rule = {"apiGroups": [TEAMS.group], "resources": ["*"], "verbs": ["*"]}
    both = TEAMS.new("all", spec={"names": ["red", "blue"]})
    assert ("create", "Namespace", "blue") in changes(blueprint, both)

    cluster.apply(CLUSTER_ROLE.new("teams", labels={AGGREGATE_TO_OPERATOR: "true"}, rules=[rule]), blueprint)
    eventually(lambda: cluster.apply(both))
    eventually(lambda: is_ready(cluster.get(TEAMS, "all")))
    assert argosy("status", "teams", "all").exit_code == 0
    assert "Found no teams.argosy.dev" in argosy("status", "teams.argosy.dev").stderr
    assert changes(blueprint, both) == []
    fewer = changes(TEAMS.new("all", spec={"names": ["red"]}))
    assert fewer[0] == ("delete", "XNamespace", "blue")
    assert ("release", "Namespace", "blue") in fewer


def test_diff_needs_only_the_right_to_read_and_names_one_that_is_missing(cluster, argosy, tmp_path):
    account = SERVICE_ACCOUNT.new("reader", "default")
    role = {"apiGroup": CLUSTER_ROLE.group, "kind": CLUSTER_ROLE.kind, "name": "reader"}
    subject = {"kind": SERVICE_ACCOUNT.kind, "name": "reader", "namespace": "default"}
    cluster.apply(account, CLUSTER_ROLE_BINDING.new("reader", roleRef=role, subjects=[subject]))
    kubeconfig = tmp_path / "kubeconfig"
    kubeconfig.write_text(cluster.kubeconfig_text(cluster.token(ref_of(account).name, "default")))

    for refused in (
        argosy("diff", "-", files=[SHOP], kubeconfig=kubeconfig),
        argosy("status", kubeconfig=kubeconfig),
    ):
        assert refused.exit_code == 2
        assert "you may not" in refused.stderr

    cluster.apply(
        CLUSTER_ROLE.new("reader", rules=[{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}])
    )
    eventually(lambda: argosy("diff", "-", files=[SHOP], kubeconfig=kubeconfig).stderr == "No changes.\n")


def test_a_pause_that_no_operator_confirms_says_so_and_exits_0(sandbox, argosy):
    sandbox.operator.stop()
    result = argosy("pause", "XNamespace", "shop", "--timeout", "1")
    assert (result.exit_code, result.stdout) == (0, "XNamespace shop is paused.\n")
    assert "has not confirmed it within 1 s" in result.stderr
