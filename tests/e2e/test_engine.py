"""The rules that hold for every kind, shown on a team's resources."""

import json

import msgspec
import pytest

from argosy.core import marks
from argosy.core.apikinds import APPLICATION, CONFIG_MAP, CRD
from argosy.core.crd import crd_of
from argosy.core.findings import Severity
from argosy.core.merging import deep_merge, merge_patch
from argosy.core.objects import annotations_of, labels_of, ref_of
from argosy.core.status import condition_of
from argosy.engine.refusals import explain
from argosy.kube.errors import ApiError
from argosy.platform.kinds import PLATFORM
from argosy.platform.model import Platform
from tests.support.eventually import eventually
from tests.support.flood import costliest, flooding
from tests.support.settings import config
from tests.support.teams import children_of, groups_bound_in, make_namespace, settle, xargoapp, xnamespace

pytestmark = pytest.mark.sandbox(pods=False)

ODD_APPLICATIONS = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"
METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"


@pytest.fixture(scope="module", autouse=True)
def argocd_namespace(cluster):
    cluster.create_namespace("argocd")


def annotate(cluster, kind, name, annotations):
    cluster.patch(kind, name, patch={"metadata": {"annotations": annotations}})


def event_messages(cluster, name, reason):
    events = cluster.list("Event", "default")
    return [e["message"] for e in events if (e["involvedObject"]["name"], e["reason"]) == (name, reason)]


def uids(objects):
    return {ref_of(obj): obj["metadata"]["uid"] for obj in objects}


def catch_up(cluster, name):
    """Work is taken in order, so once a new resource is Ready, all that came before it had its turn."""
    make_namespace(cluster, name)


def test_the_api_server_lets_an_apply_only_create_or_only_update(cluster):
    wanted = CONFIG_MAP.new("pinned", "default", data={"a": "1"})
    only_create = deep_merge(wanted, {"metadata": {"resourceVersion": "1"}})
    (created,) = cluster.apply(only_create)
    with pytest.raises(ApiError) as refusal:
        cluster.apply(only_create, manager="another")
    assert refusal.value.code == 409

    cluster.delete("ConfigMap", "pinned", "default")
    with pytest.raises(ApiError):
        cluster.apply(deep_merge(wanted, {"metadata": {"uid": created["metadata"]["uid"]}}))
    assert cluster.get("ConfigMap", "pinned", "default") is None


@pytest.mark.parametrize("mistake", [{"dtaa": {}}, {"data": {"count": 1}}])
def test_an_object_against_its_schema_stalls_although_the_api_server_calls_it_its_own_fault(cluster, mistake):
    with pytest.raises(ApiError) as refusal:
        cluster.apply(CONFIG_MAP.new("mistaken", "default", **mistake))

    finding = explain(refusal.value, "apply", CONFIG_MAP.ref("mistaken", "default"), None)
    assert (refusal.value.code, finding.severity) == (500, Severity.FAILURE)
    assert next(iter(mistake)) in finding.problem


def test_a_deleted_child_comes_back(cluster):
    make_namespace(cluster, "deleted")
    (binding,) = cluster.list("RoleBinding", "deleted")
    cluster.delete("RoleBinding", binding["metadata"]["name"], "deleted")
    eventually(lambda: groups_bound_in(cluster, "deleted") == {"developers"})


def test_an_edit_is_undone_with_an_event_that_names_the_editor_and_foreign_fields_stay(cluster):
    make_namespace(cluster, "edited")
    name = cluster.list("RoleBinding", "edited")[0]["metadata"]["name"]
    edit = {"subjects": [{"kind": "Group", "name": "intruders"}], "metadata": {"labels": {"theirs": "kept"}}}
    cluster.patch("RoleBinding", name, "edited", patch=edit, manager="night-shift")

    eventually(lambda: groups_bound_in(cluster, "edited") == {"developers"})
    assert labels_of(cluster.get("RoleBinding", name, "edited"))["theirs"] == "kept"
    (message,) = eventually(lambda: event_messages(cluster, "edited", "DriftRepaired"))
    assert "subjects" in message
    assert "night-shift changed" in message


def test_a_status_that_someone_else_wrote_is_put_right(cluster):
    make_namespace(cluster, "overwritten")
    cluster.patch("XNamespace", "overwritten", patch={"status": {"size": "huge"}}, subresource="status")
    cluster.wait_for("XNamespace", "overwritten", until=lambda obj: obj["status"]["size"] == "small")


def test_a_child_that_lost_its_label_is_taken_back(cluster):
    resource = make_namespace(cluster, "unlabelled")
    name = cluster.list("RoleBinding", "unlabelled")[0]["metadata"]["name"]
    cluster.patch("RoleBinding", name, "unlabelled", patch={"metadata": {"labels": None}})
    cluster.wait_for(
        "RoleBinding", name, "unlabelled", until=lambda obj: marks.is_owned_by(obj, ref_of(resource))
    )


def test_nothing_is_repaired_while_the_owner_is_paused(cluster):
    make_namespace(cluster, "paused")
    annotate(cluster, "XNamespace", "paused", {marks.PAUSED: "incident 7"})
    assert "incident 7" in cluster.wait_condition("XNamespace", "paused", type="Paused")["message"]
    cluster.delete("RoleBinding", cluster.list("RoleBinding", "paused")[0]["metadata"]["name"], "paused")
    catch_up(cluster, "after-paused")
    assert groups_bound_in(cluster, "paused") == set()

    annotate(cluster, "XNamespace", "paused", {marks.PAUSED: None})
    assert condition_of(cluster.wait_ready("XNamespace", "paused"), "Paused") is None
    assert groups_bound_in(cluster, "paused") == {"developers"}


def test_a_dropped_role_loses_its_binding(cluster):
    make_namespace(cluster, "dropped", roles={"developers": "edit", "auditors": "view"})
    assert groups_bound_in(cluster, "dropped") == {"developers", "auditors"}
    make_namespace(cluster, "dropped", roles={"developers": "edit"})
    assert groups_bound_in(cluster, "dropped") == {"developers"}


def test_a_block_can_be_emptied_by_server_side_apply(cluster):
    make_namespace(cluster, "emptied")
    cluster.apply(merge_patch(xnamespace("emptied"), {"spec": {"roles": {"developers": None}}}))
    cluster.wait_ready("XNamespace", "emptied")
    assert groups_bound_in(cluster, "emptied") == set()


def test_a_foreign_namespace_is_not_taken_until_it_is_handed_over(cluster):
    cluster.create_namespace("foreign")
    before = cluster.get("Namespace", "foreign")
    cluster.apply(xnamespace("foreign"))
    stalled = cluster.wait_condition("XNamespace", "foreign", type="Stalled", reason="Conflict")
    assert marks.ADOPT in stalled["message"]
    assert cluster.get("Namespace", "foreign") == before
    assert groups_bound_in(cluster, "foreign") == set()

    annotate(cluster, "Namespace", "foreign", {marks.ADOPT: "true"})
    cluster.wait_ready("XNamespace", "foreign")
    assert marks.ADOPT not in annotations_of(cluster.get("Namespace", "foreign"))


def test_a_hand_over_that_git_puts_back_stays_until_the_object_is_released(cluster):
    make_namespace(cluster, "from-git")
    annotate(cluster, "Namespace", "from-git", {marks.ADOPT: "true"})
    make_namespace(cluster, "from-git", roles={"testers": "view"})
    assert marks.ADOPT in annotations_of(cluster.get("Namespace", "from-git"))

    cluster.delete("XNamespace", "from-git")
    assert marks.ADOPT not in annotations_of(cluster.get("Namespace", "from-git"))


def test_a_foreign_child_is_neither_overwritten_nor_deleted(cluster):
    make_namespace(cluster, "squatted")
    cluster.apply(APPLICATION.new("squatted", "argocd", spec={"project": "theirs"}))
    before = cluster.get("Application", "squatted", "argocd")
    cluster.apply(xargoapp("squatted"))
    cluster.wait_condition("XArgoApp", "squatted", type="Stalled", reason="Conflict")
    cluster.delete("XArgoApp", "squatted")
    assert cluster.get("Application", "squatted", "argocd") == before


def test_a_copy_in_another_namespace_is_no_child_although_it_bears_the_label(cluster):
    make_namespace(cluster, "original")
    cluster.create_namespace("copier")
    (binding,) = cluster.list("RoleBinding", "original")
    metadata = {key: binding["metadata"][key] for key in ("name", "labels", "annotations")}
    metadata |= {"namespace": "copier", "finalizers": ["example.com/hold"]}
    (copy,) = cluster.apply(binding | {"metadata": metadata})

    team = make_namespace(cluster, "original", roles={"testers": "view"})
    assert "copier" not in {entry.get("namespace") for entry in team["status"]["inventory"]}
    cluster.delete("XNamespace", "original")
    assert cluster.list("RoleBinding", "copier") == [copy]


def test_teardown_goes_last_made_first_and_says_what_it_waits_for(cluster):
    make_namespace(cluster, "ordered")
    settle(cluster, *cluster.apply(xargoapp("ordered")))
    cluster.patch(
        "Application", "ordered", "argocd", patch={"metadata": {"finalizers": ["example.com/hold"]}}
    )
    cluster.delete("XArgoApp", "ordered", wait=False)
    waiting = cluster.wait_condition("XArgoApp", "ordered", reason="DeletingApplication")
    assert "Application argocd/ordered" in waiting["message"]
    assert {child["kind"] for child in children_of(cluster, xargoapp("ordered"))} == {
        "AppProject",
        "Application",
    }

    cluster.patch("Application", "ordered", "argocd", patch={"metadata": {"finalizers": None}})
    cluster.wait_for("XArgoApp", "ordered", until=lambda obj: obj is None)
    assert children_of(cluster, xargoapp("ordered")) == []


def test_teardown_names_a_child_that_will_not_go_and_the_way_out(cluster):
    make_namespace(cluster, "held")
    name = cluster.list("RoleBinding", "held")[0]["metadata"]["name"]
    cluster.patch("RoleBinding", name, "held", patch={"metadata": {"finalizers": ["example.com/hold"]}})
    cluster.delete("XNamespace", "held", wait=False)
    message = cluster.wait_condition("XNamespace", "held", reason="Deleting")["message"]
    assert f"RoleBinding held/{name}" in message
    assert marks.FINALIZER in message

    cluster.patch("RoleBinding", name, "held", patch={"metadata": {"finalizers": None}})
    cluster.wait_for("XNamespace", "held", until=lambda obj: obj is None)


def test_a_spoilt_network_policy_keeps_no_group_in_its_role(cluster):
    make_namespace(cluster, "spoilt")
    cluster.patch(
        "NetworkPolicy", "argosy", "spoilt", patch={"metadata": {"labels": {marks.OWNER_LABEL: "x"}}}
    )
    cluster.wait_condition("XNamespace", "spoilt", type="Stalled", status="True", reason="Conflict")

    cluster.apply(xnamespace("spoilt", roles={"testers": "view"}))
    eventually(lambda: groups_bound_in(cluster, "spoilt") == {"testers"})


def test_a_namespace_that_sends_its_costliest_requests_holds_up_no_other(sandbox, cluster):
    with pytest.raises(ApiError, match="line 1 never matches"):
        cluster.apply(config(rbac={"csv": f"p, role:a, {'[' * 100_000}, get, */*, allow"}))
    assert 'argosy_admissions_total{kind="ArgoCDConfig",result="denied"} 1.0' in sandbox.operator.metrics()

    kinds = len(costliest())
    with flooding(cluster) as answers:
        while len(answers) < kinds:
            cluster.apply(config(url="https://argocd.localhost"), dry_run=True)
        make_namespace(cluster, "beside-the-flood")
    assert "argosy_leader 1.0" in sandbox.operator.metrics()
    assert "cannot get or renew the lease" not in sandbox.operator.log()


def test_kubectl_is_told_every_mistake_at_once(cluster):
    mistaken = json.dumps(xnamespace("mistaken", roles={"developers": "edti", "system:masters": "view"}))
    result = cluster.kubectl("apply", "-f", "-", input=mistaken, check=False)
    assert result.returncode == 1
    assert 'did you mean "edit"?' in result.stderr
    assert "system:masters" in result.stderr


def nested(levels):
    return b'{"a":' * levels + b"1" + b"}" * levels


def test_objects_of_any_shape_or_depth_hold_up_no_other(cluster):
    shapes = [
        {"spec": {"source": "text", "sources": 1}, "status": {"conditions": "text"}},
        {"spec": {}, "status": {"resources": [1], "sync": [], "operationState": 7}},
    ]
    for index, shape in enumerate([*shapes, {"spec": {"deep": [msgspec.Raw(nested(4000))]}}]):
        body = APPLICATION.new(f"odd-{index}", "argocd", **shape)
        cluster.run(cluster.client.request("POST", ODD_APPLICATIONS, body, accept=METADATA_ONLY))
    make_namespace(cluster, "after-odd")
    settle(cluster, *cluster.apply(xargoapp("after-odd")))
    cluster.delete("Application", "after-odd", "argocd")
    cluster.wait_for("Application", "after-odd", "argocd")
    cluster.kubectl("delete", "applications", "odd-0", "odd-1", "odd-2", "--namespace=argocd")

    with pytest.raises(ApiError, match="nested more than 100 levels"):
        cluster.apply(xnamespace("deep", parameters=json.loads(nested(101))))
    with pytest.raises(ApiError, match="more than 50,000 values"):
        cluster.apply(xnamespace("wide", parameters={"list": [0] * 50_000}))


def test_a_restart_with_nothing_changed_writes_nothing(sandbox, cluster):
    make_namespace(cluster, "restarted")
    settle(cluster, *cluster.apply(xargoapp("restarted")))
    assert sandbox.operator.stop() == 0
    before = len(cluster.writes())
    sandbox.start_operator()
    resources = len(cluster.list("XNamespace")) + len(cluster.list("XArgoApp"))

    def reconciled():
        lines = sandbox.operator.metrics().splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith("argosy_resources{"))

    eventually(lambda: reconciled() == resources)
    assert cluster.writes()[before:] == []


def test_what_changed_while_the_operator_was_down_is_caught_up(sandbox, cluster):
    make_namespace(cluster, "unattended", roles={"developers": "edit", "auditors": "view"})
    make_namespace(cluster, "unattended-gone")
    sandbox.operator.stop()

    with pytest.raises(ApiError, match="failed calling webhook"):
        cluster.apply(xnamespace("unattended"))
    annotate(cluster, "XNamespace", "unattended", {marks.PAUSED: "false"})
    cluster.patch(
        "XNamespace", "unattended", patch={"metadata": {"finalizers": [marks.FINALIZER, "example.com/a"]}}
    )
    cluster.delete("XNamespace", "unattended-gone", wait=False)
    cluster.delete("ValidatingWebhookConfiguration", marks.OPERATOR_NAME)
    eventually(lambda: cluster.apply(xnamespace("unattended")))
    cluster.patch("XNamespace", "unattended", patch={"status": None}, subresource="status")
    cluster.patch("XNamespace", "unattended", patch={"metadata": {"finalizers": [marks.FINALIZER]}})

    sandbox.start_operator()
    cluster.wait_ready("XNamespace", "unattended")
    assert groups_bound_in(cluster, "unattended") == {"developers"}
    cluster.wait_for("XNamespace", "unattended-gone", until=lambda obj: obj is None)
    assert groups_bound_in(cluster, "unattended-gone") == set()
    assert cluster.get("Namespace", "unattended-gone")["status"]["phase"] == "Active"


def test_the_platforms_rules_do_not_lapse_with_its_crd(sandbox, cluster):
    cluster.apply(Platform.api_kind().new("default", spec={"tenancy": {"defaultSize": "large"}}))
    cluster.apply(xnamespace("large"))
    cluster.wait_for("XNamespace", "large", until=lambda obj: obj["status"]["size"] == "large")
    before = cluster.list("ResourceQuota", "large")[0]["spec"]
    cluster.wait_ready("Platform", "default")

    cluster.delete(CRD, "platforms.argosy.dev")
    cluster.wait_condition("XNamespace", "large", reason="KindNotServed")
    assert cluster.list("ResourceQuota", "large")[0]["spec"] == before

    # It comes back after the operator has missed it, and before the operator has given it up.
    eventually(lambda: 'argosy_watch_failures_total{kind="Platform"}' in sandbox.operator.metrics())
    cluster.kubectl("apply", "--server-side", "-f", "-", input=json.dumps(crd_of(PLATFORM)))
    cluster.wait_ready("XNamespace", "large")


def test_deleting_the_crds_removes_nothing(cluster):
    team = [xnamespace("survivor", deletionPolicy="Delete"), xargoapp("survivor", deletionPolicy="Delete")]
    make_namespace(cluster, "survivor", deletionPolicy="Delete")
    settle(cluster, *cluster.apply(team[1]))
    before = uids(child for resource in team for child in children_of(cluster, resource))
    assert {ref.api_kind.kind for ref in before} >= {"Namespace", "RoleBinding", "AppProject", "Application"}

    for crd in cluster.list(CRD):
        if crd["spec"]["group"] == marks.GROUP:
            cluster.delete(CRD, crd["metadata"]["name"])

    after = [child for resource in team for child in children_of(cluster, resource)]
    assert uids(after) == before
    assert not any("deletionTimestamp" in child["metadata"] for child in after)
