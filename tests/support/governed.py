"""An instance and its settings under a Platform, following their plans without a cluster."""

from datetime import UTC, datetime

from argosy.core.marks import is_paused
from argosy.core.merging import deep_merge
from argosy.core.objects import ref_of
from argosy.core.stamping import stamped_child
from argosy.core.status import status_of
from argosy.instances.kinds import INSTANCE
from argosy.kinds import CATALOG
from tests.support.instance_plans import live_world, platform
from tests.support.instances import instance
from tests.support.settings import Install

PLATFORM = next(kind for kind in CATALOG.kinds if kind.api_kind.kind == "Platform")
NOW = datetime(2026, 1, 1, tzinfo=UTC)
DROPPED_IN_3_3 = "controller.self.heal.backoff.cooldown.seconds"
SMALL = {"dex": {"enabled": False}, "applicationSet": {"enabled": False}}


def told(plan):
    return [f"{finding.severity.value}: {finding}" for finding in plan.findings]


class Governed(Install):
    def __init__(self, rules, *objects, **spec):
        self.objects, self._applied = {}, {}
        self.put(platform(**rules), instance("argocd", **SMALL | spec), *objects).run()

    @property
    def instance(self):
        return self.get("ArgoCDInstance", "argocd")

    def world(self, **options):
        return live_world(self.objects.values(), **options)

    def rule(self, **rules):
        return self.put(platform(**rules)).run()

    def instance_plan(self):
        return INSTANCE.plan(self.instance, self.world())

    def run(self):
        for _ in range(8):
            before = dict(self.objects)
            if not is_paused(self.instance):
                self._follow(self.instance_plan())
            if self.fold().objects == before:
                return self
        raise AssertionError("the instance never settles")

    def container(self, name="argocd-server", kind="Deployment"):
        return self.get(kind, name)["spec"]["template"]["spec"]["containers"][0]

    def running(self):
        return self.container()["image"].rpartition(":")[2]

    def _follow(self, plan):
        for child in plan.objects:
            obj = stamped_child(child, ref_of(self.instance))
            is_shared = obj["kind"] in ("ConfigMap", "Secret")
            self.objects[child.ref] = deep_merge(self.objects.get(child.ref), obj) if is_shared else obj
        for edit in plan.edits:
            self.edit(edit.ref.name, edit.ref.api_kind.kind, **edit.merge)
        self.objects[ref_of(self.instance)] = self.instance | {
            "status": status_of(self.instance, plan, [], NOW)
        }
