"""Plans of ArgoCDInstances, and the worlds that they leave behind."""

import copy
import itertools
import secrets

from argosy.argocd.workloads import NOTIFICATIONS, WORKLOADS
from argosy.core import apikinds
from argosy.core.findings import Severity
from argosy.core.merging import merge_patch
from argosy.core.objects import encode_data, ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.stamping import stamped_child
from argosy.core.world import Api, Mode
from argosy.instances.kinds import INSTANCE
from argosy.offline import rendering
from argosy.offline.evaluation import evaluate_objects
from argosy.platform.model import Platform
from argosy.settings.model import SETTINGS_MARK

ARGOCD_APIS = (apikinds.APPLICATION, apikinds.APPLICATION_SET, apikinds.APP_PROJECT)
SWITCHES = [workload.key for workload in WORKLOADS if workload is not NOTIFICATIONS]
COMBINATIONS = [frozenset(on) for count in range(7) for on in itertools.combinations(SWITCHES, count)]


class RandomSnapshot(Snapshot):
    def random_bytes(self, count):
        return secrets.token_bytes(count)


def switched(on):
    return {key: {"enabled": key in on} for key in SWITCHES}


def offline(obj, *others):
    return INSTANCE.plan(obj, Snapshot([obj, *others]))


def rendered(*objects):
    """What `argosy render` prints, with the settings and the plugins."""
    return rendering.objects_of(evaluate_objects(list(objects)).settling)


def live_world(objects, apis=ARGOCD_APIS, **options):
    return RandomSnapshot(objects, mode=Mode.LIVE, apis=dict.fromkeys(apis, Api("", True)), **options)


def live(obj, *others, apis=ARGOCD_APIS):
    return INSTANCE.plan(obj, live_world([obj, *others], apis))


def installed(obj, *others):
    """`others` and the instance's children, once the settings have arrived and every Pod is ready."""
    world = {ref_of(other): other for other in others}
    for _ in range(3):
        plan = live(obj, *world.values())
        assert not plan.blocked, plan.findings
        for child in plan.objects:
            if child.if_absent and child.ref in world:
                continue
            stored = copy.deepcopy(stamped_child(child, ref_of(obj)))
            if child.ref.api_kind == apikinds.SECRET and "data" in stored:
                stored["data"] = world.get(child.ref, {}).get("data", {}) | stored["data"]
            world[child.ref] = stored
            stored["metadata"]["generation"] = 1
            if child.ref.name == "argocd-cm":
                stored["metadata"]["annotations"][SETTINGS_MARK] = "{}"
            if child.ref.api_kind.group == "apps":
                counts = ("replicas", "updatedReplicas", "readyReplicas")
                replicas = stored["spec"].setdefault("replicas", 1)
                stored["status"] = {"observedGeneration": 1, **dict.fromkeys(counts, replicas)}
        for edit in plan.edits:
            world[edit.ref] = merge_patch(world[edit.ref], edit.merge)
    return list(world.values())


def objects_of(plan_or_objects, kind=None):
    objects = plan_or_objects
    if not isinstance(objects, list):
        objects = [child.obj for child in plan_or_objects.objects]
    return [obj for obj in objects if kind in (None, obj["kind"])]


def names_of(plan, kind):
    return {obj["metadata"]["name"] for obj in objects_of(plan, kind)}


def find(plan, kind, name):
    (found,) = (obj for obj in objects_of(plan, kind) if obj["metadata"]["name"] == name)
    return found


def without(objects, kind, name):
    return [obj for obj in objects if obj is not find(objects, kind, name)]


def templates_of(plan):
    workloads = objects_of(plan, "Deployment") + objects_of(plan, "StatefulSet")
    return {obj["metadata"]["name"]: obj["spec"]["template"] for obj in workloads}


def pod_of(plan, workload):
    return templates_of(plan)[workload.name]["spec"]


def container_of(plan, workload):
    return pod_of(plan, workload)["containers"][0]


def env_of(plan, workload):
    return {v["name"]: v.get("value", v.get("valueFrom")) for v in container_of(plan, workload)["env"]}


def said(plan, severity=Severity.ERROR):
    return "\n".join(str(finding) for finding in plan.findings if finding.severity is severity)


def warned(plan):
    return said(plan, Severity.WARNING)


def platform(**instances):
    return Platform.api_kind().new("default", spec={"instances": instances})


def secret(name, data, namespace="shop"):
    return apikinds.SECRET.new(name, namespace, data=encode_data(data))
