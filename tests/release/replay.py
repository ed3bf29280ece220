"""Plans stored objects without a cluster. It uses only what is public, so any release can run it."""

import json
import sys
from datetime import datetime

from argosy.core.apikinds import APPLICATION_SET
from argosy.core.objects import canonical_json, deep_merge, dig, digest, merge_patch, ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.stamping import stamped_child
from argosy.core.status import condition_of, status_of
from argosy.core.world import Api, Mode
from argosy.kinds import CATALOG

KINDS = {kind.api_kind: kind for kind in CATALOG.kinds}
WORKLOADS = ("Deployment", "StatefulSet")


class Hub:
    def __init__(self, objects, now):
        self.objects = {ref_of(obj): obj for obj in objects}
        self.now = datetime.fromisoformat(now)

    def dump(self):
        return {"objects": list(self.objects.values()), "now": self.now.isoformat()}

    def resources(self):
        return [ref for ref in self.objects if ref.api_kind in KINDS]

    def world(self):
        apis = {
            ref.api_kind: Api(f"{ref.api_kind.kind.lower()}s", bool(ref.namespace)) for ref in self.objects
        }
        apis |= {api_kind: Api(kind.plural, kind.namespaced) for api_kind, kind in KINDS.items()}
        return Snapshot(self.objects.values(), mode=Mode.LIVE, now=self.now, apis=apis)

    def plan(self, ref):
        return KINDS[ref.api_kind].plan(self.objects[ref], self.world())

    def plan_folds(self):
        return {fold.name: fold.plan("argocd", self.world()) for fold in CATALOG.folds}

    def edit(self, ref, merge):
        self.objects[ref] = merge_patch(self.objects[ref], merge)

    def reconcile(self, ref):
        """Stores a plan's children, edits and status. Gives the reason of the condition Ready."""
        plan = self.plan(ref)
        for child in plan.objects:
            written = json.loads(canonical_json(stamped_child(child, ref)))
            if child.ref.api_kind.kind in WORKLOADS:
                # It also holds what others have patched in, which only an API server can merge.
                del written["spec"]
            self.objects[child.ref] = deep_merge(self.objects.get(child.ref, {}), written)
        for edit in plan.edits:
            self.edit(edit.ref, edit.merge)
        obj = self.objects[ref]
        status = status_of(obj, plan, dig(obj, "status", "inventory", default=[]), self.now)
        self.objects[ref] = obj | {"status": json.loads(canonical_json(status))}
        return condition_of(self.objects[ref], "Ready")["reason"]

    def pod_templates(self):
        """A digest of each part of a Pod template, by who writes it to which workload."""
        plans = {str(ref): self.plan(ref) for ref in self.resources()} | self.plan_folds()
        return {
            f"{writer} writes {each.ref}": digest(template)
            for writer, plan in plans.items()
            for each in (*plan.objects, *plan.patches)
            if each.ref.api_kind.kind in WORKLOADS and (template := dig(each.obj, "spec", "template"))
        }

    def assignments(self, name):
        """By cluster, its line in a component's ApplicationSet."""
        stored = self.objects[APPLICATION_SET.ref(name, "argocd")]
        elements = stored["spec"]["generators"][0]["merge"]["generators"][0]["list"]["elementsYaml"]
        return {element["cluster"]: element for element in json.loads(elements)}

    def outlook(self, only=None):
        """Reconciles the resources, or those of one name, and tells what became of each."""
        return {str(ref): self._outcome(ref) for ref in self.resources() if only in (None, ref.name)}

    def _outcome(self, ref):
        self.reconcile(ref)  # Only the next plan sees what this one wrote.
        outcome = {"reason": self.reconcile(ref)}
        if ref.api_kind.kind == "FleetComponent":
            for cluster, line in self.assignments(ref.name).items():
                outcome[cluster] = [line.get(key) for key in ("revision", "variant", "since")]
        return outcome


if __name__ == "__main__":
    calls = json.load(sys.stdin)
    print(json.dumps([getattr(Hub(**hub), method)(*arguments) for hub, method, *arguments in calls]))
