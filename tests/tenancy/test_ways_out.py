"""What a team is told when its app may not hold an object, and what its failure does to the root."""

import asyncio
import json

import pytest

from argosy.argocd.customizations import Kinds
from argosy.argocd.lua import LuaRun
from argosy.platform.model import TenancyRules
from argosy.settings.own_health import READY_CONDITION_CHECK, own_checks
from argosy.tenancy.denials import remedy_for
from tests.support.tenancy import live, rules

RBAC = "rbac.authorization.k8s.io"
APPS = Kinds("argosy.dev", "XArgoApp")


def refused(*kinds):
    return "; ".join(f"resource {kind} is not permitted in project shop" for kind in kinds)


@pytest.mark.parametrize(
    ("kind", "words", "exception_helps"),
    [
        (f"{RBAC}:Role", "bind any role in its namespace", True),
        (":ResourceQuota", "overwrite its namespace's limits", True),
        ("argosy.dev:ArgoCDInstance", "make Argosy's resources", True),
        (f"{RBAC}:ClusterRole", "cluster-scoped", False),
        ("apiextensions.k8s.io:CustomResourceDefinition", "cluster-scoped", False),
    ],
)
def test_an_exception_is_offered_only_where_it_helps_and_with_its_price(kind, words, exception_helps):
    remedy = remedy_for(refused(kind), "shop", TenancyRules())

    assert words in remedy and ("exceptApps" in remedy) == exception_helps


def test_one_way_out_is_said_once_and_other_failures_get_none():
    assert (
        remedy_for(refused(f"{RBAC}:Role", f"{RBAC}:RoleBinding"), "shop", TenancyRules()).count("add") == 1
    )
    assert remedy_for("namespace other is not permitted in project 'shop'", "shop", TenancyRules()) is None
    assert remedy_for(refused(":Secret"), "app-of-apps", TenancyRules()) is None


def test_a_failure_from_before_the_exception_only_needs_another_sync():
    excepted = TenancyRules(deniedKinds=[{"group": RBAC, "kind": "*", "exceptApps": ["shop"]}])

    remedy = remedy_for(refused(f"{RBAC}:Role"), "shop", excepted)
    assert remedy == "the Platform now allows it, so sync again with `argocd app sync shop`"


def stalled(name, reason, generation=1):
    conditions = [
        {"type": "Ready", "status": "False", "reason": reason, "message": "no"},
        {"type": "Stalled", "status": "True"},
    ]
    status = {"observedGeneration": 1, "conditions": conditions}
    return json.dumps({"metadata": {"name": name, "generation": generation}, "status": status})


def test_without_root_follows_apps_a_root_still_shows_refused_files_and_other_roots():
    script = own_checks(live(rules(rootFollowsApps=False)), "argocd")[APPS]
    health = {
        stalled("shop", "SyncFailed"): "Healthy",
        stalled("shop", "Forbidden"): "Degraded",
        stalled("shop", "SyncFailed", generation=2): "Progressing",
        stalled("app-of-apps", "ComparisonError"): "Degraded",
        json.dumps({"metadata": {"name": "new", "generation": 1}}): "Progressing",
    }

    results = asyncio.run(LuaRun(script, False, tuple(health)).run()).results
    assert [result.status for result in results] == list(health.values())


def test_by_default_and_in_a_team_s_own_argocd_apps_count():
    assert own_checks(live(), "argocd")[APPS] == READY_CONDITION_CHECK
    assert own_checks(live(rules(rootFollowsApps=False)), "shop")[APPS] == READY_CONDITION_CHECK


def test_a_root_whose_resource_lacks_its_namespace_is_told_how_to_go_on():
    remedy = remedy_for(
        'ArgoCDInstance toys/argocd: namespaces "toys" not found', "app-of-apps", TenancyRules()
    )

    assert "make toys with an XNamespace" in remedy and "argocd app sync app-of-apps" in remedy
