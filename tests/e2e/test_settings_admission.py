"""What the API server refuses, and what Argo CD's own tools make of the rest. No Argo CD runs here."""

import re
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import yaml

from argosy.argocd.lua import LuaRun
from argosy.argocd.workloads import PART_OF
from argosy.core.apikinds import CONFIG_MAP
from argosy.core.objects import canonical_json
from argosy.core.snapshot import Snapshot
from argosy.core.status import is_ready
from argosy.files.writer import to_yaml, to_yaml_stream
from argosy.kube.errors import ApiError
from argosy.sandbox import programs
from argosy.settings.own_health import READY_CONDITION_CHECK
from tests.settings.everything import EVERYTHING, SECRET_VALUES
from tests.settings.mistakes import MISTAKES, PASSWORD
from tests.support.cluster import OPERATOR, run_program
from tests.support.eventually import eventually
from tests.support.instances import instance
from tests.support.samples import SAMPLES, repo_server
from tests.support.settings import Install, config, health_check, repository, secret

pytestmark = pytest.mark.sandbox(pods=False)


@pytest.fixture(scope="module", autouse=True)
def argocd_namespace(cluster):
    cluster.create_namespace("argocd")
    cluster.apply(instance("argocd", version="v3.4.3"))
    cluster.wait_for("Deployment", "argocd-server", "argocd")


def test_kubectl_apply_refuses_each_mistake_and_names_the_field(cluster, tmp_path):
    for name, (obj, _, _) in MISTAKES.items():
        (tmp_path / f"{name}.yaml").write_text(to_yaml(obj))

    result = cluster.kubectl("apply", "-f", tmp_path, check=False)

    refusals = re.split(r"^(?=Error from server)", result.stderr, flags=re.MULTILINE)
    by_name = {found[1]: text for text in refusals if (found := re.search(r'/([-\w]+)\.yaml"', text))}
    assert len(MISTAKES) >= 60
    assert result.stdout == ""
    assert {
        name: by_name.get(name) for name, (_, at, _) in MISTAKES.items() if at not in by_name.get(name, "")
    } == {}
    assert PASSWORD not in result.stderr


def test_kubectl_warns_of_a_deprecated_field_and_names_its_successor(cluster):
    obj = repository("https://localhost/shop.git", insecureIgnoreHostKey=True)

    result = cluster.kubectl("apply", "--dry-run=server", "-f", "-", input=to_yaml(obj))

    assert "Warning: spec.insecureIgnoreHostKey: is deprecated; use spec.insecure" in result.stderr


def test_an_endless_loop_is_refused_and_holds_up_no_other_request(sandbox, cluster):
    # Neither script occurs in another test, since the operator remembers how a script fared.
    cluster.apply(health_check(lua="return {} -- starts a worker"), dry_run=True)
    # With its worker stopped, the script stays under way for as long as the other requests take.
    (worker,) = psutil.Process(sandbox.operator.pid).children()
    worker.suspend()
    with ThreadPoolExecutor() as threads:
        endless = threads.submit(cluster.apply, health_check(lua="repeat until false"), dry_run=True)
        for name in ("one", "two", "three"):
            cluster.apply(config(name, url="https://localhost"), dry_run=True)
        assert not endless.done()
        worker.resume()

    with pytest.raises(ApiError, match=r"spec\.lua: does not end in time"):
        endless.result()


@pytest.fixture(scope="module")
def everything(cluster):
    spec = {name: value for name, value in EVERYTHING.items() if name != "tracking"}
    cluster.apply(
        secret("sso", **SECRET_VALUES), config(**spec), health_check(group="*.example.com", kind="*")
    )
    cluster.wait_ready("CustomHealthCheck", "widget", "argocd")
    return cluster.wait_ready("ArgoCDConfig", "main", "argocd")


def argocd(cluster, version, *arguments, name="argocd", **options):
    env = {
        "KUBECONFIG": str(cluster.kubeconfig),
        "ARGOCD_BINARY_NAME": name,
        "HOME": str(cluster.kubeconfig.parent),
    }
    return run_program(programs.argocd(version), *arguments, "--namespace=argocd", env=env, **options)


@pytest.mark.parametrize("version", ["2.12.3", "3.4.3"])
def test_argocd_accepts_every_setting(cluster, everything, version):
    report = argocd(cluster, version, "admin", "settings", "validate", "--load-cluster-settings").stdout

    assert "❌" not in report
    assert {"✅ accounts", "✅ general", "✅ kustomize", "✅ resource-overrides"} <= set(report.splitlines())
    assert "Policy is valid" in argocd(cluster, version, "admin", "settings", "rbac", "validate").stdout


def test_argocd_reads_the_policy_as_it_was_meant(cluster, everything):
    def can(*request):
        return argocd(
            cluster, "3.4.3", "admin", "settings", "rbac", "can", *request, check=False
        ).stdout.strip()

    assert can('CN=Équipe "A",OU=IT', "sync", "applications", "shop/web") == "Yes"
    assert can("ci", "sync", "applications", "shop/db") == "No"


def test_dex_gets_its_connector_with_the_secret(cluster, everything):
    generated = argocd(cluster, "3.4.3", "gendexcfg", "--disable-tls", "--out=/dev/stdout", name="argocd-dex")
    dex = yaml.safe_load(generated.stdout)

    assert dex["connectors"][0]["config"]["clientSecret"] == SECRET_VALUES["github"]
    assert dex["connectors"][0]["config"]["redirectURI"] == "https://localhost:8443/api/dex/callback"
    assert (dex["expiry"], dex["staticClients"][-1]["id"]) == ({"idTokens": "1h"}, "other")


def test_check_upgrade_reads_the_cluster(cluster, everything):
    result = cluster.argosy("check-upgrade", "--to", "3.2", check=False)

    assert result.returncode == 1
    assert "ArgoCDConfig argocd/main: error: spec.hydrator.authorName: needs Argo CD 3.4" in result.stdout


WIDGET = {
    "apiVersion": "shop.example.com/v1",
    "kind": "Widget",
    "metadata": {"name": "a", "generation": 2},
    "status": {"observedGeneration": 2, "conditions": [{"type": "Stalled", "status": "True"}], "size": 3},
}
SKIPPING = """
local text = type(string) .. type(table.unpack) .. table.getn({unpack({1, 2})})
for number = 1, obj.status.size do
  if number == 2 then goto continue end
  text = text .. number / 2
  ::continue::
end
return {status = "Healthy", message = text}
"""


@pytest.mark.parametrize(
    ("script", "open_libs"),
    [
        (READY_CONDITION_CHECK, False),
        (
            "return {status = 'Healthy', message = type(string) .. type(math) .. type(os) .. type(table)}",
            False,
        ),
        ("return {status = 'Healthy', message = obj.status.size / 2 .. require('os').date('!%Y', 0)}", False),
        ("return {status = 'Missing', message = string.format('%d', math.max(obj.status.size, 1))}", True),
        (SKIPPING, False),
    ],
    ids=["own kinds", "closed libraries", "numbers and dates", "open libraries", "goto"],
)
def test_a_script_gives_here_what_it_gives_in_argocd(cluster, tmp_path, script, open_libs):
    data = Install(health_check(group="*.example.com", lua=script, useOpenLibs=open_libs)).fold().data()
    (tmp_path / "cm").write_text(to_yaml(CONFIG_MAP.new("argocd-cm", labels=PART_OF, data=data)))
    (tmp_path / "obj").write_text(to_yaml_stream([WIDGET]))
    (ours,) = Snapshot().outcome(LuaRun(script, open_libs, (canonical_json(WIDGET),))).value.results

    command = ["admin", "settings", "resource-overrides", "health", tmp_path / "obj"]
    theirs = run_program(programs.argocd(), *command, "--argocd-cm-path", tmp_path / "cm")

    assert theirs.stdout.splitlines() == [f"STATUS: {ours.status}", f"MESSAGE: {ours.message}"]


def test_argocd_finds_the_check_for_a_kind_in_lower_case(tmp_path):
    data = Install(health_check(kind="postgresql", lua='return {status = "Suspended"}')).fold().data()
    (tmp_path / "cm").write_text(to_yaml(CONFIG_MAP.new("argocd-cm", labels=PART_OF, data=data)))
    (tmp_path / "obj").write_text(to_yaml({"apiVersion": "example.com/v1", "kind": "postgresql"}))

    command = ["admin", "settings", "resource-overrides", "health", tmp_path / "obj"]
    theirs = run_program(programs.argocd(), *command, "--argocd-cm-path", tmp_path / "cm")

    assert "STATUS: Suspended" in theirs.stdout


def reconciles(sandbox, kind):
    samples = re.findall(rf'argosy_reconciles_total{{kind="{kind}",.*}} (\S+)', sandbox.operator.metrics())
    return sum(map(float, samples))


def test_one_edit_among_many_settings_reconciles_no_other(sandbox, cluster, everything):
    kinds, count = ("ArgoCDConfig", "CustomHealthCheck", "Repository"), 25
    resources = [SAMPLES[kind].make(number, 1)[0] for kind in kinds for number in range(count)]
    for obj in cluster.apply(secret(password="a-password"), resources)[1:]:
        cluster.wait_ready(obj["kind"], obj["metadata"]["name"], "argocd")
    before = sum(reconciles(sandbox, kind) for kind in kinds)

    cluster.apply(SAMPLES["ArgoCDConfig"].make(0, 2))
    cluster.wait_ready("ArgoCDConfig", "robot-0", "argocd")

    assert cluster.get(CONFIG_MAP, "argocd-cm", "argocd")["data"]["accounts.robot-0.enabled"] == "false"
    assert 0 < sum(reconciles(sandbox, kind) for kind in kinds) - before < count


POLICY = """
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: frozen}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {frozen: "true"}}
    resourceRules: [{apiGroups: ["*"], apiVersions: [v1], operations: [UPDATE], resources: ["*"]}]
  validations: [{expression: "!request.userInfo.username.contains('argosy')", message: it is frozen}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: frozen}
spec: {policyName: frozen, validationActions: [Deny]}
"""


def test_a_refused_write_gives_its_cause_to_those_whom_it_holds_up(cluster):
    def freeze(kind, name, value):
        cluster.patch(kind, name, "frozen", patch={"metadata": {"labels": {"frozen": value}}})

    def stalled(name):
        return cluster.wait_condition("ArgoCDConfig", name, "frozen", type="Stalled", reason="Refused")[
            "message"
        ]

    cluster.create_namespace("frozen")
    cluster.apply(POLICY, repo_server("frozen"), CONFIG_MAP.new("argocd-cmd-params-cm", "frozen"))
    cluster.apply(config("old", "frozen", url="https://localhost"))
    cluster.wait_ready("ArgoCDConfig", "old", "frozen")
    freeze(CONFIG_MAP, "argocd-cm", "true")
    freeze("Deployment", "main-argocd-repo-server", "true")
    eventually(
        lambda: (
            "it is frozen"
            in cluster.kubectl(
                "label",
                "--dry-run=server",
                f"--as={OPERATOR}",
                "-n=frozen",
                "cm/argocd-cm",
                "a=b",
                check=False,
            ).stderr
        )
    )

    cluster.apply(config("new", "frozen", exec={"enabled": True}))
    assert re.search(r"cannot patch ConfigMap frozen/argocd-cm: .*it is frozen", stalled("new"))
    assert is_ready(cluster.get("ArgoCDConfig", "old", "frozen"))

    cluster.apply(config("start-up", "frozen", parameters={"repoServer": {"logLevel": "debug"}}))
    assert "cannot patch Deployment frozen/main-argocd-repo-server" in stalled("start-up")

    cluster.delete("ArgoCDConfig", "old", "frozen", wait=False)
    cluster.wait_for("ArgoCDConfig", "old", "frozen", until=lambda obj: "it is frozen" in str(obj["status"]))

    freeze(CONFIG_MAP, "argocd-cm", None)
    cluster.wait_ready("ArgoCDConfig", "new", "frozen")
    eventually(lambda: cluster.get("ArgoCDConfig", "old", "frozen") is None)

    cluster.patch(CONFIG_MAP, "argocd-cm", "frozen", patch={"immutable": True})
    cluster.apply(config("new", "frozen", exec={"enabled": False}))
    assert "immutable" in stalled("new")

    label = {"target": {"kind": "ConfigMap"}, "merge": {"metadata": {"labels": {"frozen": "true"}}}}
    cluster.create_namespace("unborn")
    cluster.apply(instance("unborn", patches=[label]))
    refused = cluster.wait_condition("ArgoCDInstance", "argocd", "unborn", type="Stalled", reason="Refused")
    assert "cannot patch ConfigMap unborn/argocd-cm" in refused["message"]
