"""The fleet's simulated hub, with a team's XArgoApp in front of the component.

What delivers the namespace is only played. tests/e2e/test_apps_on_clusters.py has all of it for real.
"""

from contextlib import suppress

from argosy.core.apikinds import APP_PROJECT, APPLICATION, FLEET_COMPONENT, NAMESPACE
from argosy.core.marks import is_owned_by, is_paused
from argosy.core.merging import merge_patch
from argosy.core.objects import dig, labels_of, ref_of, with_metadata
from argosy.core.plan import Child
from argosy.core.snapshot import Snapshot
from argosy.core.stamping import stamped_child
from argosy.core.status import condition_of, status_of
from argosy.core.world import Api, Mode
from argosy.fleet.components.application_set import COMPONENT_LABEL
from argosy.fleet.components.model import RolloutPolicy
from argosy.tenancy.delivery.applications import Carrier
from argosy.tenancy.kinds import XARGOAPP
from tests.fleet.components.simulation import Hub, waves
from tests.support import teams
from tests.support.fleet import CHART, compared, labelled, registered

NAME = "app.shop"
APP = XARGOAPP.api_kind.ref("shop")
CARRIER = Carrier("shop", "payments", "argocd", {"repoURL": "git://127.0.0.1:1/t.git", "targetRevision": "a"})
CLUSTERS = [
    registered("a", env="prod", ring="canary", region="eu"),
    registered("b", env="prod", region="us"),
    registered("c", env="test", region="eu"),
]


def policy(name="standard", **rules):
    return RolloutPolicy.api_kind().new(name, "argocd", spec=waves(**rules))


def team(**spec):
    return teams.team(**{"clusters": {}} | spec)


def namespace(**spec):
    return teams.xnamespace("shop", **{"clusters": labelled(env="prod")} | spec)


def app(**spec):
    return teams.xargoapp("shop", **({"source": None} if "sources" in spec else {"source": CHART}) | spec)


def delivery(cluster, *, found="Synced"):
    """The Application that carries the namespace. With "OutOfSync", it has found someone else's there."""
    server, objects = f"https://127.0.0.1:1/{cluster}", [NAMESPACE.new("shop")]
    obj = (
        CARRIER.guardrails(cluster, server, objects)
        if found == "Synced"
        else CARRIER.comparison(cluster, server)
    )
    entry = {"version": "v1", "kind": "Namespace", "name": "shop", "status": found}
    status = compared(obj, sync=found) | {"resources": [entry]}
    return stamped_child(Child(obj), ref_of(namespace())) | {"status": status}


class TeamHub(Hub):
    def __init__(self, *objects, delivered="ab"):
        self.tool = "Directory"
        """What Argo CD finds in a folder. None: it says nothing."""
        self.app_events = []
        super().__init__(NAMESPACE.new("argocd"), *CLUSTERS, policy(), team(), namespace())
        self.put(*map(delivery, delivered))
        self.write(*objects)

    def write(self, *objects):
        """As a merged file would, and lets all happen that follows at once."""
        for obj in objects:
            self._store(obj)
        self.run()

    def _store(self, obj):
        old = self.objects.get(ref_of(obj), {})
        generation = dig(old, "metadata", "generation", default=0) + (old.get("spec") != obj.get("spec"))
        self.put(
            with_metadata(obj, generation=generation) | {"status": obj.get("status", old.get("status", {}))}
        )

    def mark(self, ref, **metadata):
        self.put(merge_patch(self.objects[ref], {"metadata": metadata}))
        self.run()

    def world(self, *changed, mode=Mode.LIVE):
        objects = self.objects | {ref_of(obj): obj for obj in changed}
        apis = {APPLICATION: Api("applications", True)}
        return Snapshot(objects.values(), mode=mode, now=self.now, apis=apis)

    def preview(self, *changed):
        world = self.world(*changed, mode=Mode.PREVIEW)
        return XARGOAPP.plan(world.get(APP) | {"status": self.objects[APP]["status"]}, world)

    def reconcile(self):
        if obj := self.objects.get(APP):
            self.app_plan = plan = (XARGOAPP.while_paused if is_paused(obj) else XARGOAPP.plan)(
                obj, self.world()
            )
            for child in plan.objects:
                self._apply(stamped_child(child, APP))
            for edit in plan.edits:
                with suppress(KeyError):
                    self._store(merge_patch(self.objects[edit.ref], edit.merge))
            if not (plan.blocked or is_paused(obj)):
                self._prune({child.ref for child in plan.objects})
            self.app_events += plan.events
            self.put(obj | {"status": status_of(obj, plan, [], self.now)})
        super().reconcile()

    def _apply(self, obj):
        """What others have put on it stays."""
        old = self.objects.get(ref_of(obj), {})
        annotations = dig(old, "metadata", "annotations", default={}) | obj["metadata"]["annotations"]
        self._store(with_metadata(obj, annotations=annotations))

    def _prune(self, planned):
        for ref in [ref for ref, obj in self.objects.items() if is_owned_by(obj, APP) and ref not in planned]:
            if dig(self.objects.pop(ref), "metadata", "finalizers"):
                self.deleted_workloads.append(ref.name)

    def compare(self, application):
        if COMPONENT_LABEL in labels_of(application):
            super().compare(application)
        elif is_owned_by(application, APP) and self.tool:
            tools = [self.tool for _ in application["spec"].get("sources", ())]
            self.put(application | {"status": compared(application, self.now) | {"sourceTypes": tools}})

    @property
    def project(self):
        return self.objects[APP_PROJECT.ref("shop", "argocd")]["spec"]

    @property
    def made(self):
        return self.objects.get(FLEET_COMPONENT.ref(NAME, "argocd"))

    @property
    def app_status(self):
        return self.objects[APP]["status"]

    def app_ready(self):
        condition = condition_of(self.objects[APP], "Ready")
        return condition["reason"], condition["message"]

    def states(self):
        return {row["name"]: row["state"] for row in self.app_status.get("clusters", ())}

    def specs(self):
        return {cluster: each["spec"] for cluster, each in self.apps(NAME).items()}

    def syncing(self):
        return sorted(name for name, spec in self.specs().items() if "automated" in spec["syncPolicy"])

    def allowed_clusters(self):
        return [entry["server"].rpartition("/")[2] for entry in self.project["destinations"]]
