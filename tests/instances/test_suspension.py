"""The Argo CD of a suspended Team, as plans."""

import pytest

from argosy.core.apikinds import DEPLOYMENT, NAMESPACE, PROMETHEUS_RULE
from argosy.core.objects import ref_of
from argosy.core.plan import Child
from argosy.core.stamping import stamped_child
from argosy.instances.kinds import INSTANCE
from argosy.instances.suspension import REPLICAS_BEFORE
from tests.support.instances import instance
from tests.support.teams import team
from tests.support.tenancy import live

ARGOCD = instance("shop")
HOME = NAMESPACE.new("shop", labels={"argosy.dev/team": "pay"}, annotations={"argosy.dev/governed-by": "pay"})
ALERTS = stamped_child(Child(PROMETHEUS_RULE.new("argocd", "shop")), ref_of(ARGOCD))


def server(replicas, before=None):
    notes = {REPLICAS_BEFORE: before} if before else None
    obj = DEPLOYMENT.new("argocd-server", "shop", annotations=notes, spec={"replicas": replicas})
    return stamped_child(Child(obj), ref_of(ARGOCD))


def scaling(plan):
    return [
        (e.merge["spec"]["replicas"], e.merge["metadata"]["annotations"][REPLICAS_BEFORE]) for e in plan.edits
    ]


@pytest.mark.parametrize("argocd", [ARGOCD, instance("shop", scope="Cluster")], ids=["valid", "refused"])
@pytest.mark.parametrize(
    ("teams", "workload", "edits"),
    [
        ([team("pay", suspended=True)], server(3), [(0, "3")]),
        ([team("pay", suspended=True)], server(0, "3"), []),
        ([team("pay", suspended=True)], server(1, "3"), [(0, "3")]),
        ([], server(0, "3"), []),
        ([team("pay")], server(0, "3"), [(3, None)]),
        ([team("pay")], server(0, "many"), [(1, None)]),
    ],
)
def test_it_stays_at_zero_until_its_team_says_otherwise(argocd, teams, workload, edits):
    plan = INSTANCE.plan(argocd, live(HOME, argocd, workload, *teams))

    assert (scaling(plan), plan.objects) == (edits, [])
    assert plan.blocked or ref_of(workload) in plan.keep


def test_its_alerts_go_while_it_is_suspended():
    plan = INSTANCE.plan(ARGOCD, live(HOME, ARGOCD, ALERTS, team("pay", suspended=True)))

    assert plan.remove == [ref_of(ALERTS)]
