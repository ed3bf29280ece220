"""What a tenant controls must not reach another's objects, or hold on to a right that was withdrawn."""

import pytest

from argosy.core.apikinds import APPLICATION, CLUSTER_ROLE, NAMESPACE, ROLE_BINDING, SECRET
from argosy.core.objects import ref_of
from argosy.core.snapshot import Snapshot
from argosy.engine.guard import guarded
from argosy.fleet.clusters.kinds import CLUSTER_DISCOVERY, TARGET_CLUSTER
from argosy.instances.kinds import INSTANCE
from argosy.settings.kinds import PLUGIN
from argosy.tenancy.kinds import XARGOAPP, XNAMESPACE
from tests.support import instance_plans, tenancy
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
