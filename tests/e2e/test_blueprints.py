"""The examples, and what becomes of them over time. The tests share one cluster and run in order."""

import re
import shlex

import pytest
import yaml

from argosy.core.crd import definition
from argosy.core.merging import deep_merge
from argosy.core.objects import ApiKind, dig
from argosy.core.status import condition_of
from argosy.kube.errors import ApiError
from tests.blueprints.builders import ANYTHING, example, extending
from tests.support.eventually import eventually

BUCKET = ApiKind("cloud.example.com/v1", "Bucket")
STORAGE, STORAGE_RIGHTS, FILES = example("storage")
OWNER_CARD, BILLING = example("owner-card")
SERVICE, SERVICE_RIGHTS, SEARCH = example("service")
ARGOCD = """
apiVersion: argosy.dev/v1
kind: ArgoCDInstance
metadata: {name: argocd, namespace: argocd}
spec: {scope: Cluster, profile: core, applicationSet: {enabled: false}}
"""


def with_spec(obj, **spec):
    return deep_merge(obj, {"spec": spec})


def names(cluster, kind, namespace=None, *, blueprint):
    found = cluster.list(kind, namespace, labels={"argosy.dev/blueprint": blueprint})
    return sorted(obj["metadata"]["name"] for obj in found)


def wait_gone(cluster, kind, name, namespace=None):
    cluster.wait_for(kind, name, namespace, until=lambda obj: obj is None)


def denial(cluster, obj):
    with pytest.raises(ApiError) as refused:
        cluster.apply(obj, dry_run=True)
    return str(refused.value)


def grant_what_is_asked_for(cluster, name, condition):
    rule = yaml.safe_load(re.search(r"add (\{.*?\}) to a ClusterRole", condition["message"])[1])
    cluster.apply(deep_merge(STORAGE_RIGHTS, {"metadata": {"name": name}, "rules": [rule]}))
    return rule


def test_an_extension_adds_to_every_namespace_and_checks_its_parameters(cluster):
    cluster.create_namespace("argocd")
    cluster.apply(ARGOCD, BILLING)
    cluster.wait_ready("XNamespace", "billing")
    cluster.apply(OWNER_CARD)

    card = cluster.wait_for("ConfigMap", "owner", "billing")

    assert card["data"] == {"team": "finance", "contact": "mailto:finance@example.com", "tier": "gold"}
    assert "tier: is not an allowed value" in denial(cluster, with_spec(BILLING, parameters={"tier": "tin"}))


def test_a_missing_right_is_reported_with_the_rule_that_mends_it(cluster):
    buckets = definition(BUCKET, ANYTHING, plural="buckets", namespaced=True, columns=())
    cluster.apply(buckets, STORAGE)

    own = cluster.wait_condition("Blueprint", "storage", reason="Forbidden")
    assert grant_what_is_asked_for(cluster, "own", own) == STORAGE_RIGHTS["rules"][0]
    cluster.wait_ready("Blueprint", "storage")
    cluster.apply(FILES)
    children = cluster.wait_condition("XStorage", "files", "billing", reason="Forbidden")
    assert grant_what_is_asked_for(cluster, "children", children) == STORAGE_RIGHTS["rules"][1]

    eventually(lambda: len(cluster.list(BUCKET, "billing")) == 3)


def test_an_instance_is_ready_when_the_other_operator_is_done(cluster):
    waiting = cluster.wait_condition("XStorage", "files", "billing", reason="ChildrenNotReady")
    assert "Bucket billing/files-exports-eu" in waiting["message"]

    for name in names(cluster, BUCKET, "billing", blueprint="storage"):
        cluster.patch(BUCKET, name, "billing", patch={"status": {"state": "Available"}}, subresource="status")

    cluster.wait_ready("XStorage", "files", "billing")
    card = cluster.get("ConfigMap", "files-invoices", "billing")
    assert card["data"] == {"INVOICES_BUCKETS": "files-invoices-eu,files-invoices-us"}


def test_a_namespaces_admin_may_use_the_kind_but_not_write_its_status(cluster):
    cluster.kubectl("create", "rolebinding", "ada", "-n=billing", "--clusterrole=admin", "--user=ada")

    def may(*what):
        return cluster.kubectl("auth", "can-i", *what, "-n=billing", "--as=ada", check=False).stdout.strip()

    eventually(lambda: may("create", "xstorages") == "yes")
    assert may("patch", "xstorages", "--subresource=status") == "no"


def test_admission_denies_what_is_wrong(cluster):
    defines = STORAGE["spec"]["defines"]
    narrower = deep_merge(defines, {"schema": {"properties": {"buckets": {"maxProperties": 1}}}})
    template = STORAGE["spec"]["resources"][1]["template"]

    def making(obj):
        return with_spec(STORAGE, resources=[{"template": obj}])

    assert "needs expireDays" in denial(cluster, with_spec(FILES, buckets={"open": {"public": True}}))
    assert "XStorage billing/files (spec.buckets has more" in denial(
        cluster, with_spec(STORAGE, defines=narrower)
    )
    assert "does not compile" in denial(cluster, making(template | {"data": "${spec.}"}))
    assert "closes a cycle" in denial(cluster, making(FILES))


def test_an_edit_that_fails_for_an_instance_keeps_its_objects(cluster):
    buckets, cards = STORAGE["spec"]["resources"]
    fragile = deep_merge(cards, {"template": {"metadata": {"name": "days-${bucket.value.expireDays}"}}})

    cluster.apply(with_spec(STORAGE, resources=[buckets, fragile]))

    failed = cluster.wait_condition("XStorage", "files", "billing", reason="ExpressionFailed")
    assert "${bucket.value.expireDays} failed on bucket.value.expireDays (not set)" in failed["message"]
    assert names(cluster, "ConfigMap", "billing", blueprint="storage") == ["files-exports", "files-invoices"]


def test_the_defined_kind_has_admission_of_its_own(cluster):
    cluster.apply(with_spec(STORAGE, resources=STORAGE["spec"]["resources"] + [_leaking("files")]))
    cluster.wait_ready("Blueprint", "storage")

    message = denial(cluster, deep_merge(FILES, {"metadata": {"name": "second"}}))

    assert "would make a ConfigMap in argocd, but XStorage billing/second reaches only its own" in message


def _leaking(spared):
    template = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "leak", "namespace": "argocd"}}
    return {"when": f"${{metadata.name != '{spared}'}}", "template": template}


def test_an_edit_that_removes_too_much_waits_for_approval(cluster, tmp_path):
    edit = with_spec(STORAGE, resources=STORAGE["spec"]["resources"][:1], maxRemovals=1)
    (tmp_path / "edit.yaml").write_text(yaml.safe_dump(edit))
    preview = cluster.argosy("diff", tmp_path / "edit.yaml", check=False)
    assert "would delete 2 objects" in preview.stdout + preview.stderr

    cluster.apply(edit)
    held = cluster.wait_condition("Blueprint", "storage", reason="AwaitingApproval")
    cluster.apply(with_spec(FILES, buckets={"logs": {}}))
    cluster.wait_for("ConfigMap", "files-logs", "billing")
    assert len(names(cluster, "ConfigMap", "billing", blueprint="storage")) == 3

    cluster.kubectl(*shlex.split(held["message"].partition("run: kubectl ")[2]))
    eventually(lambda: names(cluster, "ConfigMap", "billing", blueprint="storage") == [])


def test_a_service_becomes_two_namespaces_and_two_synced_apps(cluster, sandbox):
    manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: search}\n"
    repository = sandbox.repository(
        "search", {f"deploy/{stage}/a.yaml": manifest for stage in ("dev", "prod")}
    )
    cluster.apply(SERVICE, SERVICE_RIGHTS)
    cluster.wait_ready("Blueprint", "service")

    cluster.apply(with_spec(SEARCH, repoURL=repository.url))

    cluster.wait_ready("XService", "search")
    for name in ("search-dev", "search-prod"):
        cluster.wait_synced(name)
        assert cluster.get("ConfigMap", "search", name)
        assert cluster.get("ConfigMap", "owner", name)["data"]["team"] == "discovery"
    assert cluster.get("XNamespace", "search-prod")["spec"]["roles"] == {"discovery": "view"}
    assert cluster.kubectl("get", "xservices").stdout.split()[:3] == ["NAME", "TEAM", "READY"]


def test_an_instance_is_ready_with_patched_workloads(cluster):
    noted = {"target": {"kind": "Deployment"}, "merge": {"metadata": {"labels": {"noted": "yes"}}}}

    cluster.apply(extending(name="noted", kind="ArgoCDInstance", patches=[noted]))

    cluster.wait_ready("Blueprint", "noted")
    cluster.wait_condition("ArgoCDInstance", "argocd", "argocd", type="Patched", status="True")
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    assert {dig(each, "metadata", "labels", "noted") for each in cluster.list("Deployment", "argocd")} == {
        "yes"
    }


def test_a_restart_writes_nothing_and_what_was_dropped_meanwhile_goes(cluster, sandbox):
    cluster.wait_ready("ArgoCDInstance", "argocd", "argocd")
    sandbox.operator.stop()
    cluster.delete("XStorage", "files", "billing", wait=False)
    before = len(cluster.writes())
    sandbox.start_operator()

    wait_gone(cluster, "XStorage", "files", "billing")

    touched = {write.resource for write in cluster.writes()[before:]}
    assert touched <= {"xstorages", "buckets", "events", "validatingwebhookconfigurations"}
    assert len(cluster.list(BUCKET, "billing")) == 4


def test_dropping_a_stage_removes_its_resources_and_keeps_its_namespace(cluster):
    cluster.patch("XService", "search", patch={"spec": {"stages": ["prod"]}})

    wait_gone(cluster, "XNamespace", "search-dev")
    wait_gone(cluster, "XArgoApp", "search-dev")
    assert cluster.get("Application", "search-dev", "argocd") is None
    assert cluster.get("ConfigMap", "owner", "search-dev") is None
    assert dig(cluster.get("Namespace", "search-dev"), "status", "phase") == "Active"


def test_switching_deploy_off_removes_the_apps(cluster):
    cluster.patch("XService", "search", patch={"spec": {"deploy": False}})

    wait_gone(cluster, "XArgoApp", "search-prod")
    assert cluster.get("Application", "search-prod", "argocd") is None
    cluster.wait_ready("XService", "search")
    assert names(cluster, "XNamespace", blueprint="service") == ["search-prod"]


def test_deleting_an_extension_or_an_unused_kind_leaves_nothing(cluster):
    cluster.delete("Blueprint", "owner-card")
    cluster.delete("Blueprint", "storage")

    assert names(cluster, "ConfigMap", blueprint="owner-card") == []
    assert names(cluster, "CustomResourceDefinition", blueprint="storage") == []
    assert names(cluster, "ClusterRole", blueprint="storage") == []


def test_a_blueprint_waits_for_its_instances_which_go_even_if_it_is_forced_away(cluster):
    cluster.delete("Blueprint", "service", wait=False)
    held = cluster.wait_condition("Blueprint", "service", reason="InstancesExist")
    assert "XService search" in held["message"]

    cluster.patch("Blueprint", "service", patch={"metadata": {"finalizers": None}})
    cluster.wait_for(
        "XService", "search", until=lambda obj: "is gone" in condition_of(obj, "Ready")["message"]
    )
    assert cluster.get("XNamespace", "search-prod")

    cluster.delete("XService", "search")
    assert cluster.get("XNamespace", "search-prod") is None
