"""Applications that Argosy did not make. tests/e2e has them with real garbage collection."""

import pytest

from argosy.argocd.application_status import RESOURCES_FINALIZER
from argosy.core.apikinds import APPLICATION, APPLICATION_SET
from argosy.core.marks import ADOPT
from argosy.core.objects import ref_of
from argosy.fleet.components.application_set import CLUSTER_LABEL, COMPONENT_LABEL
from tests.fleet.components.simulation import Hub, three_clusters
from tests.fleet.components.test_membership import delete_component
from tests.support.fleet import CHART, NAMESPACE, registered

BY_HAND = {"generators": [{"clusters": {}}], "template": {}}
OTHER_OWNER = {"kind": "Tenant", "name": "shop"}


def by_hand(**destination):
    labels = {COMPONENT_LABEL: "", CLUSTER_LABEL: ""}
    app = APPLICATION.new("old", NAMESPACE, labels=labels, spec={"source": CHART, "destination": destination})
    owners = [{"kind": "ApplicationSet", "name": "mesh"}, OTHER_OWNER]
    app["metadata"] |= {
        "ownerReferences": owners,
        "finalizers": [RESOURCES_FINALIZER],
        "resourceVersion": "7",
    }
    return app


@pytest.mark.parametrize("annotations", [{}, {ADOPT: "true"}])
def test_a_set_that_owns_them_is_not_adopted_and_nobody_is_told_to(annotations):
    theirs = APPLICATION_SET.new("mesh", NAMESPACE, annotations=annotations, spec=BY_HAND)
    hub = Hub(registered("a"), theirs, by_hand(name="a"))
    hub.apply()
    hub.reconcile()
    assert (hub.ready()[0], hub.writes, hub.plans["mesh"].edits) == ("Conflict", 0, [])
    assert ADOPT not in hub.ready()[1]


@pytest.mark.parametrize("destination", [{"name": "b"}, {"server": "https://127.0.0.1:1/b/"}])
@pytest.mark.parametrize("remove", [delete_component, lambda hub: hub.edit(clusters={"names": []})])
def test_they_are_orphaned_at_once_and_workloads_beside_them_are_never_deleted(destination, remove):
    hub = three_clusters(deletionPolicy="Delete", maxRemovals=3)
    hub.put(old := by_hand(**destination))
    hub.run()
    assert hub.objects[ref_of(old)]["metadata"]["ownerReferences"] == [OTHER_OWNER]

    remove(hub)
    hub.run(60)

    assert (hub.apps(), sorted(hub.deleted_workloads)) == ({}, ["a", "c"])
    assert ref_of(old) in hub.objects


@pytest.mark.parametrize("policy", ["Retain", "Delete"])
def test_an_adopted_set_that_git_has_put_back_outlives_the_component(policy):
    hub = three_clusters(deletionPolicy=policy)
    hub.put(hub.application_set() | {"spec": BY_HAND}, by_hand(name="a"))
    hub.component()["metadata"]["deletionTimestamp"] = hub.tick()
    hub.reconcile()
    plan = hub.plans["mesh"]
    assert (plan.keep, plan.edits, plan.progress) == ([ref_of(hub.application_set())], [], None)


@pytest.mark.parametrize("spec", [None, "text", {"sources": [7]}])
def test_an_application_of_any_shape_that_copies_the_label_harms_nothing(spec):
    hub = three_clusters()
    hub.put(APPLICATION.new("copy", NAMESPACE, labels={COMPONENT_LABEL: "mesh"}, spec=spec))
    hub.reconcile()
    assert (hub.ready()[0], hub.matrix().components[0].healthy) == ("Reconciled", 3)
