import pytest

from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.argocd.cluster_secret import IN_CLUSTER_SERVER, LEAVING_LABEL, cluster_secret
from argosy.core.apikinds import APPLICATION, APPLICATION_SET, CONFIG_MAP, NAMESPACE
from argosy.core.merging import deep_merge
from argosy.core.objects import dig, ref_of
from argosy.core.plan import Child
from argosy.core.stamping import stamped_child
from argosy.fleet.clusters.claims import server_label
from argosy.fleet.clusters.effects import Revoke
from argosy.fleet.clusters.leaving import teardown
from argosy.fleet.clusters.model import DELETE_WORKLOADS, DISCOVERED_BY, FORCE_DELETE
from tests.fleet.clusters.builders import (
    BOOTSTRAP,
    GIVEN,
    SERVER,
    Fleet,
    joined,
    platform,
    reasons,
    secret,
    target,
)

HOOK = "post-delete-finalizer.argocd.argoproj.io"
DELETED = {"deletionTimestamp": "2030-01-01T00:00:00Z"}
BY_A_SET = {"ownerReferences": [{"kind": "ApplicationSet", "name": "set"}]}


def app(name="web", destination=None, **metadata):
    obj = APPLICATION.new(name, "argocd", spec={"destination": destination or {"server": SERVER}})
    return deep_merge(obj, {"metadata": {"resourceVersion": "7", **metadata}})


def marked(children):
    membership, registered = children
    return [membership, deep_merge(registered, {"metadata": {"labels": {LEAVING_LABEL: "true"}}})]


def leave(*objects, options=(), cluster=None, **answers):
    cluster = deep_merge(cluster or target(), {"metadata": {"annotations": dict.fromkeys(options, "true")}})
    world = Fleet(cluster, *marked(joined(target())), *objects, **answers)
    return teardown(cluster, world), world


def ends(plan):
    return not (plan.progress or plan.blocked)


def test_the_cluster_is_marked_before_anything_goes():
    world = Fleet(*joined(target()), app())
    plan = teardown(target(), world)
    assert [edit.merge for edit in plan.edits] == [{"metadata": {"labels": {LEAVING_LABEL: "true"}}}]
    assert (plan.delete, world.asked, ends(plan)) == ([], [], False)


def test_its_applications_go_before_the_account():
    mine = [app("a", {"server": SERVER + "/"}), app("b", {"name": "eu-1"})]
    plan, world = leave(*mine, app("c", {"server": "https://other"}), app("d", {"name": "eu-2"}))
    assert (plan.delete, world.asked) == (list(map(ref_of, mine)), [])
    assert "Applications a, b to go" in plan.progress.message
    assert "--force" in plan.progress.message
    plan, world = leave()
    assert (len(world.asked_for(Revoke)), ends(plan)) == (1, True)


@pytest.mark.parametrize(
    ("options", "before", "after"),
    [
        ([], [RESOURCES_FINALIZER, f"{HOOK}/cleanup", "example.com/other"], ["example.com/other"]),
        ([], [f"{RESOURCES_FINALIZER}/background"], None),
        ([DELETE_WORKLOADS], [HOOK], [HOOK, RESOURCES_FINALIZER]),
        ([DELETE_WORKLOADS], [f"{RESOURCES_FINALIZER}/background"], [f"{RESOURCES_FINALIZER}/background"]),
        ([DELETE_WORKLOADS, FORCE_DELETE], [RESOURCES_FINALIZER], None),
    ],
)
def test_finalizers_decide_whether_workloads_stay(options, before, after):
    plan, _ = leave(app(finalizers=before), options=options)
    assert [edit.merge for edit in plan.edits] == [
        {"metadata": {"finalizers": after, "resourceVersion": "7"}}
    ]


@pytest.mark.parametrize(("options", "ended"), [([], False), ([FORCE_DELETE], True)])
def test_only_force_does_not_wait_for_an_application_that_another_finalizer_holds(options, ended):
    assert ends(leave(app(finalizers=["example.com/other"], **DELETED), options=options)[0]) == ended


class TestAGeneratedApplication:
    def application_set(self, **clusters):
        return APPLICATION_SET.new("set", "argocd", spec={"generators": [{"clusters": clusters}]})

    def test_goes_if_its_set_heeds_the_mark(self):
        selector = {"matchExpressions": [{"key": LEAVING_LABEL, "operator": "DoesNotExist"}]}
        assert leave(app(**BY_A_SET), self.application_set(selector=selector))[0].delete == [ref_of(app())]

    def test_is_left_to_a_set_that_would_put_its_finalizer_back(self):
        plan, _ = leave(app(finalizers=[RESOURCES_FINALIZER], **BY_A_SET), self.application_set())
        assert (plan.edits, plan.delete, ends(plan)) == ([], [], True)

    def test_holds_up_the_deletion_of_workloads_that_would_come_back(self):
        plan, world = leave(app(**BY_A_SET), self.application_set(), options=[DELETE_WORKLOADS])
        assert (reasons(plan), world.asked) == (["ApplicationComesBack"], [])
        assert "ApplicationSet argocd/set" in str(plan.findings[0])


def test_a_dead_cluster_names_the_way_out_and_force_takes_it():
    plan, _ = leave(down="no answer")
    assert reasons(plan) == ["RevocationFailed"]
    assert "`argosy cluster leave eu-1 -n argocd --force`" in str(plan.findings[0])
    plan, world = leave(down="no answer", options=[FORCE_DELETE])
    assert (len(world.asked_for(Revoke)), ends(plan)) == (1, True)


def test_an_invalid_spec_does_not_stop_it():
    plan, world = leave(cluster=target({"nonsense": 1}))
    assert (len(world.asked_for(Revoke)), ends(plan)) == (1, True)


def test_what_a_cut_off_join_left_is_revoked_if_that_can_be_done():
    world = Fleet(secret(), down="no answer")
    assert ends(teardown(target(), world))
    assert [caller.token for caller in world.asked_for(Revoke)[0].callers] == ["admin-token"]


def test_the_loser_of_a_server_leaves_the_winners_applications_alone():
    plan = teardown(target(GIVEN, "loser"), Fleet(*joined(target()), app()))
    assert (plan.edits, plan.delete, ends(plan)) == ([], [], True)


class TestOnlyWhatItReallyHolds:
    apps = (
        app("by-name", {"name": "eu-1"}),
        app("by-server", {"server": SERVER}),
        app("hub-by-name", {"name": "in-cluster"}),
        app("hub-by-server", {"server": IN_CLUSTER_SERVER}),
        app("hub-generated", {"server": IN_CLUSTER_SERVER}, **BY_A_SET),
        app("elsewhere", {"name": "eu-1", "server": "https://other"}),
        APPLICATION_SET.new("set", "argocd", spec={"generators": [{"selector": LEAVING_LABEL}]}),
    )

    def deleted(self, name, server, *others):
        cluster = target(GIVEN | {"server": server}, name)
        labels = {LEAVING_LABEL: "true", **server_label(server)}
        stored = Child(cluster_secret("own", "argocd", name=name, server=server, labels=labels))
        world = Fleet(stamped_child(stored, ref_of(cluster)), *self.apps, *others)
        return [ref.name for ref in teardown(cluster, world).delete]

    @pytest.mark.parametrize(
        ("name", "server", "expected"),
        [
            ("eu-1", SERVER, ["by-name", "by-server"]),
            ("in-cluster", SERVER, ["by-server"]),
            ("eu-1", IN_CLUSTER_SERVER, ["by-name", "hub-generated"]),
            ("in-cluster", IN_CLUSTER_SERVER, ["hub-generated"]),
            ("eu-2", "", []),
        ],
    )
    def test_the_hubs_applications_stay(self, name, server, expected):
        assert self.deleted(name, server) == expected

    @pytest.mark.parametrize(
        ("twin", "expected"),
        [
            ({"name": "eu-1", "server": "https://other"}, ["by-server"]),
            ({"name": "twin", "server": SERVER}, ["by-name"]),
            ({"name": "twin", "server": SERVER, "labels": server_label(SERVER)}, ["by-name"]),
        ],
    )
    def test_applications_that_another_secret_serves_stay(self, twin, expected):
        assert self.deleted("eu-1", SERVER, cluster_secret("twin", "argocd", **twin)) == expected

    @pytest.mark.parametrize(("account", "revoked"), [("shared", False), ("its-own", True)])
    def test_a_copy_leaves_the_originals_account(self, account, revoked):
        original = target() | {"status": {"server": SERVER, "serviceAccount": "kube-system/shared"}}
        copy = target({"bootstrap": BOOTSTRAP["bootstrap"] | {"serviceAccountName": account}}, "copy")
        world = Fleet(original, copy, secret())
        assert (ends(teardown(copy, world)), bool(world.asked)) == (True, revoked)


def test_leaving_contacts_no_host_and_reads_no_secret_that_joining_could_not():
    cluster = target(namespace="team")
    world = Fleet(*marked(joined(cluster, platform("*"))), secret(namespace="team"))
    assert (reasons(teardown(cluster, world)), world.asked) == (["RevocationFailed"], [])
    reaching = {"bootstrap": {"kubeconfigSecretRef": {"name": "admin", "namespace": "argocd"}}}
    world = Fleet(secret(), platform("*"))
    assert (ends(teardown(target(reaching, namespace="team"), world)), world.asked) == (True, [])


def test_a_note_is_left_for_discovery_unless_the_namespace_goes_too():
    discovered = target(labels={DISCOVERED_BY: "capi"})
    (note,) = leave(cluster=discovered)[0].objects
    assert (note.ref.name, note.retain, note.parting) == ("argosy-left-eu-1", True, True)
    assert dig(note.obj, "data", "fingerprint")
    assert leave()[0].objects == []
    assert (
        leave(deep_merge(NAMESPACE.new("argocd"), {"metadata": DELETED}), cluster=discovered)[0].objects == []
    )


@pytest.mark.parametrize(("finalizers", "marks"), [([], False), ([RESOURCES_FINALIZER], True)])
def test_where_argo_cd_deletes_applications_itself_the_mark_waits_for_their_finalizer(finalizers, marks):
    params = CONFIG_MAP.new(
        "argocd-cmd-params-cm", "argocd", data={"applicationsetcontroller.policy": "sync"}
    )
    heeding = APPLICATION_SET.new("set", "argocd", spec={"generators": [{"key": LEAVING_LABEL}]})
    cluster = deep_merge(target(), {"metadata": {"annotations": {DELETE_WORKLOADS: "true"}}})
    plan = teardown(
        cluster, Fleet(*joined(target()), params, heeding, app(finalizers=finalizers, **BY_A_SET))
    )
    assert (bool(plan.edits), reasons(plan)) == (marks, [] if marks else ["ApplicationSetPolicy"])


def test_where_argo_cd_deletes_applications_but_updates_none_the_finalizer_comes_from_here():
    params = CONFIG_MAP.new(
        "argocd-cmd-params-cm", "argocd", data={"applicationsetcontroller.policy": "create-delete"}
    )
    heeding = APPLICATION_SET.new("set", "argocd", spec={"generators": [{"key": LEAVING_LABEL}]})
    cluster = deep_merge(target(), {"metadata": {"annotations": {DELETE_WORKLOADS: "true"}}})
    generated = app(finalizers=["example.com/hold"], **BY_A_SET)

    plan = teardown(cluster, Fleet(*joined(target()), params, heeding, generated))

    (edit,) = plan.edits
    assert (edit.ref, reasons(plan)) == (ref_of(generated), [])
    assert edit.merge["metadata"]["finalizers"] == ["example.com/hold", RESOURCES_FINALIZER]
