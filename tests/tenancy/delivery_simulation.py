"""An XNamespace with `clusters`, planned over and over. tests/e2e/test_delivery.py has the real Argo CD."""

from datetime import UTC, datetime

from argosy.argocd import application_status
from argosy.core import marks
from argosy.core.apikinds import APPLICATION, NAMESPACE
from argosy.core.merging import merge_patch
from argosy.core.objects import annotations_of, api_kind_of, dig, is_deleting, labels_of, ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.stamping import stamped_child
from argosy.core.status import condition_of, status_of
from argosy.core.world import Api, Mode
from argosy.engine.inventory import Inventory
from argosy.tenancy.delivery.applications import CLUSTER, STAGE
from argosy.tenancy.delivery.retries import RETRIED
from argosy.tenancy.kinds import XNAMESPACE
from argosy.tenancy.model.travel import objects_in
from tests.support.delivery import answered, platform, roaming_team
from tests.support.fleet import registered

REF = XNAMESPACE.api_kind.ref("shop")


def shop(annotations=None, **spec):
    spec = {"owner": {"team": "payments"}, "clusters": {}, "roles": {"developers": "edit"}} | spec
    return REF.api_kind.new(REF.name, annotations=annotations, spec=spec)


class Hub:
    def __init__(self, *objects, clusters=("a", "b"), kind=XNAMESPACE):
        self.objects, self.kind, self.now = {}, kind, datetime(2030, 1, 1, tzinfo=UTC)
        self.apis = {APPLICATION: Api("applications", True)}
        self.put(NAMESPACE.new("argocd"), platform(), roaming_team(), shop(), *map(registered, clusters))
        self.put(*objects)

    def put(self, *objects):
        for obj in objects:
            stored = self.objects.get(ref_of(obj), {})
            lasting = {key: dig(stored, "metadata", key) for key in ("deletionTimestamp",)}
            kept = {"status": stored.get("status"), "metadata": {"generation": 1, **lasting}}
            self.objects[ref_of(obj)] = merge_patch(obj, kept)

    def drop(self, obj):
        del self.objects[ref_of(obj)]

    def world(self, mode=Mode.LIVE):
        stored = self.objects.values()
        seen = (application_status.trim(obj) if api_kind_of(obj) == APPLICATION else obj for obj in stored)
        return Snapshot(seen, mode=mode, now=self.now, apis=self.apis)

    def plan(self, mode=Mode.LIVE):
        obj = self.objects[REF]
        return (self.kind.teardown if is_deleting(obj) else self.kind.plan)(obj, self.world(mode))

    def step(self):
        """What the engine would do with one plan."""
        plan = self.plan()
        for child in plan.objects:
            retried = annotations_of(self.objects.get(child.ref)).get(RETRIED)
            self.put(
                merge_patch(stamped_child(child, REF), {"metadata": {"annotations": {RETRIED: retried}}})
            )
        for edit in plan.edits:
            self.objects[edit.ref] = merge_patch(self.objects[edit.ref], edit.merge)
        planned = {*(child.ref for child in plan.objects), *plan.keep}
        is_complete = not (plan.blocked or is_deleting(self.objects[REF]))
        for ref in self.children():
            retained = marks.RETAIN in annotations_of(self.objects[ref])
            if ref in plan.remove or (is_complete and ref not in planned and not retained):
                self._delete(ref)
            elif is_complete and ref not in planned:
                released = {"labels": {marks.OWNER_LABEL: None}}
                released["annotations"] = {marks.RELEASED_BY: marks.owner_id(REF)}
                self.objects[ref] = merge_patch(self.objects[ref], {"metadata": released})
        inventory = Inventory(tuple(self.children())).dump()
        self.objects[REF] |= {"status": status_of(self.objects[REF], plan, inventory, self.now)}
        return plan

    def _delete(self, ref):
        if dig(self.objects[ref], "metadata", "finalizers"):
            self.objects[ref]["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"
        else:
            del self.objects[ref]

    def settle(self, **found):
        """With an Argo CD that answers at once. By cluster, what a comparison finds; None for no answer."""
        for _ in range(4):
            self.step()
            for app in self.applications():
                answer = found.get(annotations_of(app)[CLUSTER], "Missing")
                if answer and is_deleting(app):
                    self.drop(app)
                elif answer:
                    app["status"] = answered(app, answer, self.now)
        self.step()
        return self

    def delete(self):
        self.objects[REF]["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z"

    def children(self):
        return [ref for ref, obj in self.objects.items() if marks.is_owned_by(obj, REF)]

    def applications(self):
        return [
            obj for obj in self.objects.values() if STAGE in labels_of(obj) and obj["kind"] == "Application"
        ]

    def app(self, cluster, stage):
        found = (app for app in self.applications() if annotations_of(app)[CLUSTER] == cluster)
        return next((app for app in found if labels_of(app)[STAGE] == stage), None)

    def stages(self, cluster):
        return sorted(
            labels_of(app)[STAGE] for app in self.applications() if annotations_of(app)[CLUSTER] == cluster
        )

    def sent(self, cluster):
        """By kind and name, what goes there with the Namespace."""
        return {
            (obj["kind"], obj["metadata"]["name"]): obj for obj in objects_in(self.app(cluster, "namespace"))
        }

    def groups(self, cluster):
        roles = self.app(cluster, "roles")
        bindings = objects_in(roles) if roles and not is_deleting(roles) else []
        return {subject["name"] for binding in bindings for subject in binding["subjects"]}

    @property
    def status(self):
        return self.objects[REF]["status"]

    @property
    def states(self):
        return {each["name"]: each["state"] for each in self.status.get("clusters", ())}

    def condition(self, name="Ready"):
        return condition_of(self.objects[REF], name)
