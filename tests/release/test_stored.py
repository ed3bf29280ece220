"""What the release stored is read whole and left as it is, and its rollouts go on."""

import json
from datetime import timedelta

import pytest

from argosy.api.fleet.history import History
from argosy.core.objects import ApiKind, annotations_of, dig, labels_of, merge_patch, ref_of, timestamp
from argosy.core.stamping import stamped_child
from argosy.core.status import condition_of
from tests.release import stored
from tests.release.replay import WORKLOADS, Hub
from tests.release.scene import CLUSTERS, RESTARTED_FOR_A_FIX, ROLLOUTS
from tests.release.source import python, released_source

REFRESH = "argocd.argoproj.io/refresh"


def recorded_hub():
    return Hub(stored.load(), stored.facts()["now"])


@pytest.fixture
def hub():
    return recorded_hub()


class Rollout:
    """A stored rollout. Argo CD stands still, but for `refresh`."""

    def __init__(self, name):
        self.name, self.hub = name, recorded_hub()
        self.ref = ApiKind("argosy.dev/v1", "FleetComponent").ref(name, "argocd")
        self.revision = self.hub.objects[self.ref]["status"]["revision"]

    def step(self, **later):
        """The reason of Ready, and the serial number of each cluster's revision."""
        self.hub.now += timedelta(**later or {"seconds": 10})
        reason, lines = self.hub.reconcile(self.ref), self.hub.assignments(self.name)
        return reason, *(int(lines[cluster]["revision"].partition("-")[0]) for cluster in CLUSTERS)

    def order(self, **orders):
        annotations = {"argosy.dev/orders": json.dumps({"revision": self.revision, **orders})}
        self.hub.edit(self.ref, {"metadata": {"annotations": annotations}})

    def release(self, version):
        self.hub.edit(
            self.ref, {"metadata": {"generation": 3}, "spec": {"source": {"targetRevision": version}}}
        )

    def refresh(self, cluster, **status):
        """Argo CD looks at the cluster again, and finds it as it was, or as `status` says."""
        labels = {"argosy.dev/component": self.name, "argosy.dev/cluster": cluster}
        (ref,) = (ref for ref, obj in self.hub.objects.items() if labels.items() <= labels_of(obj).items())
        status["reconciledAt"] = timestamp(self.hub.now)
        self.hub.edit(ref, {"metadata": {"annotations": {REFRESH: None}}, "status": status})


def test_every_resource_fares_as_it_did(hub):
    before = {str(ref): condition_of(hub.objects[ref], "Ready")["reason"] for ref in hub.resources()}
    assert {name: outlook["reason"] for name, outlook in hub.outlook().items()} == before
    assert {"Reconciled", "Soaking", "AwaitingApproval", "Halted", "RolledBack"} <= set(before.values())


def test_nothing_is_pruned_or_deleted(hub):
    for ref in hub.resources():
        plan = hub.plan(ref)
        planned = {*plan.keep, *(each.ref for each in (*plan.objects, *plan.patches))}
        held = {ref_of(entry | {"metadata": entry}) for entry in hub.objects[ref]["status"]["inventory"]}
        assert (held - planned, plan.remove, plan.delete) == (set(), [], []), ref


def test_no_pod_template_changes(hub):
    """A change would restart the Pods of every Argo CD."""
    changed = hub.pod_templates().items() ^ stored.facts()["podTemplates"].items()
    assert {what for what, _ in changed if what.rpartition("/")[2] not in RESTARTED_FOR_A_FIX} == set()


def test_every_secret_keeps_its_values_and_a_clusters_token_is_read(hub):
    before = {ref: obj["data"] for ref, obj in hub.objects.items() if ref.api_kind.kind == "Secret"}
    written = {child.ref.name for ref in hub.resources() for child in hub.plan(ref).objects}
    assert {"argosy-account-main", "cluster-main", "argocd-redis"} <= written

    hub.outlook()

    for ref, data in before.items():
        assert data.items() <= hub.objects[ref]["data"].items(), ref


def test_each_setting_keeps_its_holder_and_its_value(hub):
    def record(obj):
        return json.loads(annotations_of(obj)["argosy.dev/settings"])

    plan = hub.plan_folds()["settings"]
    patches = {patch.ref: patch.obj for patch in plan.patches if patch.ref.api_kind.kind not in WORKLOADS}
    shared = [ref for ref in hub.objects if "argosy.dev/settings" in annotations_of(hub.objects[ref])]

    assert "argocd-cm" in [ref.name for ref in shared]
    assert plan.edits == []
    for ref in (ref for ref in shared if ref.namespace == "argocd"):
        before, now = hub.objects[ref], patches[ref]
        for holder, slots in record(before).items():
            assert set(slots) <= set(record(now)[holder])
            # The instance's own defaults are Argosy's to improve.
            for key in (slot.partition("|")[0] for slot in slots if holder != "ArgoCDInstance"):
                assert now["data"][key] == before["data"][key]


@pytest.mark.parametrize("name", ROLLOUTS)
def test_a_rollout_plans_to_the_very_same_application_set(name):
    rollout = Rollout(name)
    plan = rollout.hub.plan(rollout.ref)
    (child,) = (child for child in plan.objects if child.ref.api_kind.kind == "ApplicationSet")
    before, now = rollout.hub.objects[child.ref], stamped_child(child, rollout.ref)

    assert now["spec"] == before["spec"]
    assert annotations_of(now) == annotations_of(before)
    assert plan.events == []
    status = rollout.hub.objects[rollout.ref]["status"]
    if status["phase"] == "RolledBack":
        # The release named the version that was rolled back, and counted no cluster as healthy.
        status = status | {"version": "1.0.0", "healthy": len(CLUSTERS)}
    for field in status.keys() - {"conditions", "inventory", "observedGeneration"}:
        assert _covers(dig(plan.status, field), status[field]), field


@pytest.mark.parametrize("name", ROLLOUTS)
def test_a_rollout_shows_in_history_from_the_upgrade_on(name):
    rollout = Rollout(name)
    rollout.step()
    hub, status = rollout.hub, rollout.hub.objects[rollout.ref]["status"]
    history = History(
        hub.objects[rollout.ref], [o for o in hub.objects.values() if o["kind"] == "FleetRevision"]
    )

    previous, present = history.records
    assert (previous.revision, previous.reached_fleet) == (status["previousRevision"], True)
    under_way = status["phase"] in ("Soaking", "AwaitingApproval")
    assert (present.revision, present.outcome) == (
        rollout.revision,
        "Progressing" if under_way else status["phase"],
    )
    for cluster, line in hub.assignments(name).items():
        assert [(s.revision, s.found) for s in history.stays_on(cluster)] == [(line["revision"], True)]


def _covers(now, before):
    if isinstance(before, list):
        return len(now) == len(before) and all(map(_covers, now, before))
    if isinstance(before, dict):
        return all(_covers(now.get(key), before[key]) for key in before.keys() - {"message", "cause"})
    return now == before


def soaking():
    rollout = Rollout("soaking")
    assert rollout.step(minutes=50) == ("Soaking", 2, 1)
    assert rollout.step(minutes=10)[1:] == (2, 1), "what Argo CD said before the soak's end proves nothing"
    rollout.refresh("canary")
    assert rollout.step() == ("Progressing", 2, 2)
    return rollout


def approval():
    rollout = Rollout("approval")
    assert rollout.step(days=1) == ("AwaitingApproval", 2, 1)
    rollout.order(approve=["rest"])
    assert rollout.step() == ("Progressing", 2, 2)
    return rollout


def updating():
    rollout = Rollout("updating")
    assert rollout.step(minutes=5) == ("Progressing", 2, 1)
    rollout.refresh("canary", health={"status": "Healthy"}, resources=[])
    assert rollout.step() == ("Progressing", 2, 2)
    return rollout


def halted():
    rollout = Rollout("halted")
    assert rollout.step(days=1) == ("Halted", 2, 1)
    rollout.release("3.0.0")
    assert rollout.step() == ("Progressing", 3, 1)
    return rollout


def rolled_back():
    rollout = Rollout("rolled-back")
    assert rollout.step(days=1) == ("RolledBack", 1, 1)
    rollout.order(retries=1)
    assert rollout.step() == ("Progressing", 2, 1)
    return rollout


def ordered_back():
    rollout = Rollout("ordered-back")
    assert rollout.step(days=1) == ("RolledBack", 1, 1)
    rollout.release("3.0.0")
    assert rollout.step() == ("Progressing", 3, 1)
    return rollout


def held():
    rollout = Rollout("settled")
    assert rollout.step(days=1) == ("Reconciled", 2, 2)
    assert rollout.hub.assignments("settled")["main"]["held"]
    assert rollout.step(days=1)[1:] == (2, 2)
    assert "held" not in rollout.hub.assignments("settled")["main"]
    return rollout


def begun_anew():
    rollout = Rollout("approval")
    hub = rollout.hub
    hub.objects = {
        ref: obj for ref, obj in hub.objects.items() if "argosy.dev/component" not in labels_of(obj)
    }
    hub.objects[rollout.ref] = merge_patch(hub.objects[rollout.ref], {"status": None})
    hub.reconcile(rollout.ref)
    assert "revision" in hub.assignments("approval")["canary"]
    return rollout


SEQUELS = (soaking, approval, updating, halted, rolled_back, ordered_back, held, begun_anew)


@pytest.mark.parametrize("sequel", SEQUELS)
def test_a_rollout_waits_as_it_did_and_then_goes_on(sequel):
    sequel()


def test_the_release_reads_what_is_stored_now_and_comes_to_the_same(hub):
    """Its operator may lead again during an upgrade, and does after a downgrade."""
    hub.outlook()
    for patch in hub.plan_folds()["settings"].patches:
        if patch.ref.api_kind.kind not in WORKLOADS:
            hub.edit(patch.ref, patch.obj)
    cases = [(hub, None), *((rollout.hub, rollout.name) for rollout in (sequel() for sequel in SEQUELS))]
    calls = json.dumps([[each.dump(), "outlook", name] for each, name in cases])

    with released_source():
        outlooks = json.loads(python("-m", "tests.release.replay", input=calls))

    assert outlooks == [each.outlook(name) for each, name in cases]


def test_a_clone_that_lacks_the_release_is_told_so():
    with (
        pytest.raises(AssertionError, match=r"lacks the released commit .*git fetch"),
        released_source("1" * 40),
    ):
        pass
