"""Both ends of `managedBy`: what the instance does with an invitation, and what the XNamespace says."""

import pytest

from argosy.core.apikinds import CONFIG_MAP
from argosy.core.marks import OWNER_LABEL
from argosy.core.merging import merge_patch
from argosy.core.objects import decode_data
from tests.support import tenancy
from tests.support.instance_plans import find, installed, live, objects_of, offline, said, warned
from tests.support.instances import instance
from tests.support.teams import xnamespace

DEV, BANK = (xnamespace(name, managedBy="shop") for name in ("shop-dev", "bank"))
INVITATIONS = tenancy.reconciled(DEV, BANK)


def listed(plan):
    return decode_data(find(plan, "Secret", "argocd-in-cluster"))["namespaces"].decode()


def bound(plan):
    return {obj["metadata"]["namespace"] for obj in objects_of(plan, "RoleBinding")}


def with_binding_in_bank(change):
    def is_it(obj):
        return obj["metadata"].get("namespace") == "bank" and obj["metadata"]["name"].startswith("argocd")

    world = installed(instance(), *INVITATIONS)
    return [merge_patch(obj, change) if is_it(obj) else obj for obj in world if change or not is_it(obj)]


def verdict(team, *world):
    plan = tenancy.plan_of(team, *world)
    assert not plan.blocked
    return next((each.reason for each in (*plan.findings, plan.progress) if each), None)


@pytest.mark.parametrize(
    ("accepted", "namespaces"), [(None, "bank,shop,shop-dev"), (["shop-*"], "shop,shop-dev"), ([], "shop")]
)
def test_an_instance_deploys_only_where_it_accepts(accepted, namespaces):
    obj = instance(acceptNamespaces=accepted)
    world = installed(instance(), *INVITATIONS)
    plan = live(obj, *world)

    assert listed(plan) == ",".join(sorted(bound(plan))) == ",".join(plan.status["namespaces"]) == namespaces
    assert verdict(BANK, obj, *world) == (None if accepted is None else "NotAccepted")


def test_a_blocked_instance_neither_gains_nor_loses_a_namespace_by_its_list():
    world = installed(instance(acceptNamespaces=["shop-*"]), *INVITATIONS)
    invalid = instance(acceptNamespaces=["Bank"])
    plan = live(invalid, *world)

    assert "spec.acceptNamespaces[0]: is not a namespace or a glob" in said(plan)
    assert (listed(plan), plan.remove) == ("shop,shop-dev", [])
    assert (verdict(DEV, invalid, *world), verdict(BANK, invalid, *world)) == (None, "BindingPending")


def test_the_list_is_of_no_use_with_scope_cluster():
    assert "has no effect" in warned(offline(instance("argocd", scope="Cluster", acceptNamespaces=[])))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (None, "BindingPending"),
        ({"roleRef": {"name": "view"}}, "BindingPending"),
        ({"roleRef": {"kind": "Role"}}, "BindingPending"),
        (
            {"subjects": [{"kind": "ServiceAccount", "name": "argocd-server", "namespace": "shop"}]},
            "BindingPending",
        ),
        ({"metadata": {"deletionTimestamp": "2026-01-01T00:00:00Z"}}, "BindingFailed"),
        ({"metadata": {"labels": {OWNER_LABEL: None}, "annotations": None}}, "BindingFailed"),
    ],
)
def test_a_namespace_whose_binding_does_not_work_is_kept_from_argocd_and_told(change, reason):
    world = [instance(), *with_binding_in_bank(change)]

    assert listed(live(*world)) == "shop,shop-dev"
    assert (verdict(DEV, *world), verdict(BANK, *world)) == (None, reason)


def test_a_missing_argocd_draws_a_warning_and_one_of_another_make_none():
    assert verdict(DEV) == "ArgoCDNotFound"
    assert verdict(DEV, CONFIG_MAP.new("argocd-cm", "shop")) is None
