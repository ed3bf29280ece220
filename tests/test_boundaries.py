"""What a tenant controls must not reach another's objects, or hold on to a right that was withdrawn."""

import pytest

from argosy.core.apikinds import APPLICATION, CLUSTER_ROLE, NAMESPACE, NETWORK_POLICY, ROLE_BINDING, SECRET
from argosy.core.marks import PAUSED
from argosy.core.objects import decode_data, ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.world import Mode
from argosy.fleet.clusters.kinds import CLUSTER_DISCOVERY, TARGET_CLUSTER
from argosy.instances.kinds import INSTANCE
from argosy.settings.kinds import PLUGIN
from argosy.tenancy.kinds import XARGOAPP, XNAMESPACE
from tests.support import instance_plans, tenancy
from tests.support.coroutines import guarded
from tests.support.instances import instance
from tests.support.settings import Install, config, plugin
from tests.support.teams import xargoapp, xnamespace

SHOP_DEV = xnamespace("shop-dev", managedBy="shop")
ARMOR = "-----BEGIN PGP PUBLIC KEY BLOCK-----\n"


@pytest.mark.parametrize(
    ("kind", "ref", "trusted"),
    [
        (XNAMESPACE, ROLE_BINDING.ref("argosy-admin", "shop"), True),
        (XNAMESPACE, ROLE_BINDING.ref("argosy-admin", "other"), False),
        (XARGOAPP, APPLICATION.ref("shop", "gitops"), True),
        (XARGOAPP, APPLICATION.ref("shop", "argocd"), False),
        (XARGOAPP, APPLICATION.ref("shop", "shop"), False),
        (INSTANCE, CLUSTER_ROLE.ref("any"), True),
        (INSTANCE, SECRET.ref("argocd-redis", "other"), False),
        (INSTANCE, ROLE_BINDING.ref("argocd-server", "other"), False),
        (TARGET_CLUSTER, SECRET.ref("cluster-shop", "home"), True),
        (TARGET_CLUSTER, SECRET.ref("cluster-shop", "other"), False),
        (CLUSTER_DISCOVERY, TARGET_CLUSTER.api_kind.ref("prod", "other"), False),
    ],
)
def test_the_owner_label_counts_only_where_the_owner_makes_objects(kind, ref, trusted):
    owner = kind.api_kind.ref("shop", "home" if kind.namespaced else None)
    world = Snapshot([tenancy.rules(instanceNamespace="gitops")])

    assert kind.trusts_label(owner, ref, world) == trusted


@pytest.mark.parametrize(
    ("kind", "obj"), [(XNAMESPACE, SHOP_DEV), (XARGOAPP, xargoapp("shop-dev")), (INSTANCE, instance("shop"))]
)
def test_every_child_is_found_again_after_a_restore_without_status(kind, obj):
    world = instance_plans.live_world([NAMESPACE.new("argocd"), *tenancy.reconciled(SHOP_DEV)])
    plan = kind.plan(obj, world)

    assert plan.objects
    assert [child.ref for child in plan.objects if not kind.trusts_label(ref_of(obj), child.ref, world)] == []


@pytest.mark.parametrize(
    ("spec", "field"),
    [
        ({"gpgKeys": {"0" * 16: ARMOR + "-: a: b\n" * 100 + "-"}}, f"spec.gpgKeys.{'0' * 16}"),
        ({"rbac": {"csv": "p," + " " * 400_000 + 'x"'}}, "spec.rbac.csv"),
    ],
    ids=["headers of a key", "spaces in a policy"],
)
def test_text_that_made_a_pattern_backtrack_is_refused_for_what_it_is(spec, field):
    obj = config(**spec)
    plan = guarded(lambda: Install(obj).plan(obj), obj["kind"])

    assert [finding.field for finding in plan.findings] == [field]


@pytest.mark.parametrize(("namespace", "severity"), [("shop", "error"), ("argocd", "warning")])
@pytest.mark.parametrize(
    "spec",
    [{"securityContext": {"privileged": True}}, {"volumes": [{"name": "a", "hostPath": {"path": "/"}}]}],
)
def test_a_plugin_is_held_to_the_pod_security_of_an_instance(spec, namespace, severity):
    plan = PLUGIN.plan(plugin(namespace=namespace, **spec), Snapshot())

    assert [(each.reason, each.severity.value) for each in plan.findings] == [("PodSecurity", severity)]
    assert bool(plan.patches) == (severity == "warning")


def test_nothing_that_an_editor_can_spoil_comes_before_the_teams_roles():
    plan = tenancy.plan_of(SHOP_DEV)

    assert [child.ref.api_kind for child in plan.objects if child.independent] == [
        NETWORK_POLICY,
        ROLE_BINDING,
    ]


@pytest.mark.parametrize("planner", [INSTANCE.while_paused, INSTANCE.teardown], ids=["paused", "deleting"])
def test_an_instance_keeps_no_withdrawn_right_by_pausing_or_by_a_teardown_that_hangs(planner):
    obj = tenancy.with_metadata(
        instance("shop"), annotations={PAUSED: "true"}, deletionTimestamp="2026-01-01T00:00:00Z"
    )
    world = instance_plans.installed(instance("shop"), *tenancy.reconciled(SHOP_DEV))

    def removed_abroad(objects):
        plan = planner(obj, Snapshot([obj, *objects], mode=Mode.PREVIEW))
        return [(ref.api_kind, ref.namespace) for ref in plan.remove if ref.namespace != "shop"]

    assert removed_abroad(world) == []
    assert removed_abroad(instance_plans.without(world, "Namespace", "shop-dev")) == [
        (ROLE_BINDING, "shop-dev")
    ]


def test_a_paused_instance_is_told_of_no_namespace_in_which_it_has_no_right():
    obj = tenancy.with_metadata(instance("shop"), annotations={PAUSED: "true"})
    before = instance_plans.installed(instance("shop"), *tenancy.reconciled(SHOP_DEV))
    invited = tenancy.reconciled(xnamespace("shop-test", managedBy="shop"))
    after = [*instance_plans.without(before, "Namespace", "shop-dev"), *invited]

    assert INSTANCE.while_paused(obj, Snapshot([obj, *before, *invited], mode=Mode.PREVIEW)).objects == []
    (listing,) = INSTANCE.while_paused(obj, Snapshot([obj, *after], mode=Mode.PREVIEW)).objects
    assert decode_data(listing.obj)["namespaces"] == b"shop"


def test_a_platform_that_is_missing_as_in_a_restore_withdraws_nothing():
    root = xargoapp("root", clusterResourceWhitelist=[{"group": "*", "kind": "*"}])
    platform = tenancy.rules(
        roles={"audit": {"clusterRole": "view", "applicationActions": ["get"]}},
        privilegedApps=[{"name": "root", "repoURL": root["spec"]["source"]["repoURL"]}],
    )
    resources = [
        xnamespace("shop", {"auditors": "audit"}),
        xargoapp("shop", roles={"auditors": "audit"}),
        root,
    ]
    restored = tenancy.reconciled(platform, *resources)[1:]

    for resource in resources:
        missing, emptied = (tenancy.plan_of(resource, *restored, *more) for more in ([], [tenancy.rules()]))
        assert missing.blocked and (missing.objects, missing.edits, missing.remove) == ([], [], [])
        assert emptied.objects or emptied.remove
