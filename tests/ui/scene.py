"""A made-up platform of any size. Its rollouts are the real planner's, with a stand-in for Argo CD."""

import asyncio
import contextlib
import itertools
import threading
import zlib

from argosy.api.overview import Reading
from argosy.core.apikinds import APPLICATION, APPLICATION_SET, FLEET_REVISION, RESOURCE_QUOTA
from argosy.core.effects import Outcome
from argosy.core.findings import failure, warning
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, ref_of
from argosy.core.plan import Child, Plan, Progress
from argosy.core.stamping import stamped_child
from argosy.core.status import status_of
from argosy.fleet.components.wave_checks.measurements import Measurement
from argosy.ui.content import Content
from argosy.ui.server import serving
from tests.fleet.components.simulation import COMPONENT, START, Hub
from tests.support.fleet import CHART, labelled, registered

_PLACES = [
    ("aws", "us-east"),
    ("gcp", "eu-west"),
    ("azure", "ap-south"),
    ("aws", "eu-north"),
    ("gcp", "us-west"),
]
_SOFTWARE = {
    "mesh": "1.8.0",
    "ingress": "4.11.3",
    "cert-manager": "1.16.2",
    "monitoring": "66.3.1",
    "dns": "1.15.0",
    "policies": "3.3.4",
    "backup": "8.1.0",
    "secrets": "0.12.1",
}
_TEAMS = ["checkout", "search", "payments", "catalogue", "identity", "shipping", "analytics", "support"]
_WAVES = [
    {"name": "canary", "clusters": labelled(ring="canary")},
    {"name": "staging", "clusters": labelled(ring="staging")},
    {"name": "rest", "maxParallel": "10%"},
]


def platform(clusters=140, components=8, teams=48, context="hub", more_values=None):
    labels = {
        f"{region}-{number // len(_PLACES) + 1:02}": {
            "ring": "canary" if number < 3 else "staging" if number < 20 else "main",
            "cloud": cloud,
        }
        for number, (cloud, region) in zip(range(clusters), itertools.cycle(_PLACES), strict=False)
    }
    fleet = [
        obj for name in _names(_SOFTWARE, components) for obj in _component(name, labels, more_values or {})
    ]
    objects = [
        *fleet,
        *(_cluster(name, labels[name]) for name in labels),
        *(obj for number, name in enumerate(_names(_TEAMS, teams)) for obj in _team(name, number)),
        *_instances(),
    ]
    own = [obj for obj in objects if _is_resource(obj)]
    return Reading(context, own, [obj for obj in objects if not _is_resource(obj)])


def _is_resource(obj):
    return obj["apiVersion"] == API_VERSION and obj["kind"] != FLEET_REVISION.kind


class Fixed:
    """A hub whose objects change only when a test says so."""

    def __init__(self, reading):
        self.context, self.changes, self._content = reading.context, 0, Content(reading)

    def show(self, reading):
        self._content = Content(reading, self._content)
        self.changes += 1

    def content(self):
        return self._content

    async def until_listed(self):
        pass


@contextlib.contextmanager
def served(*hubs):
    """Gives the page's URL."""
    loop, stack = asyncio.new_event_loop(), contextlib.AsyncExitStack()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield asyncio.run_coroutine_threadsafe(stack.enter_async_context(serving(hubs, 0)), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(stack.aclose(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def resource(kind, name, namespace=None, *, plan=None, inventory=(), labels=None, **spec):
    obj = ApiKind(API_VERSION, kind).new(name, namespace, labels=labels, spec=spec)
    obj["metadata"]["generation"] = 1
    return obj | {"status": status_of(obj, plan or Plan(), list(inventory), START)}


def _names(stems, count):
    numbered = (stem if lap == 1 else f"{stem}-{lap}" for lap in itertools.count(1) for stem in stems)
    return list(itertools.islice(numbered, count))


def _component(name, labels, more_values):
    hub = Hub(*(registered(cluster, **labels[cluster]) for cluster in labels))
    values = {"clusterName": "${cluster.name}", "proxy": {"replicas": 2, "logLevel": "warn"}, **more_values}
    spec = {
        "source": CHART
        | {"repoURL": "https://charts.example.com", "chart": name, "values": values}
        | {"targetRevision": _SOFTWARE.get(name, "2.0.1")},
        "clusters": labelled(cloud="aws") if name == "backup" else {},
        "overrides": [
            {"name": "aws", "clusters": labelled(cloud="aws"), "values": {"proxy": {"replicas": 4}}},
            {
                "name": "debug",
                "clusters": {"names": ["us-east-01"]},
                "values": {"proxy": {"logLevel": "debug"}},
            },
        ],
    }
    if name == "mesh":
        small = {"name": "canary", "clusters": labelled(ring="canary"), "values": {"proxy": {"replicas": 1}}}
        spec["overrides"].append(small)
    hub.apply(name, **spec)
    hub.run(1)
    hub.apply(name, **spec, rollout={"waves": _WAVES})
    if name == "mesh":
        slow = ("ap-south-02", "ap-south-04", "eu-north-01", "eu-west-03")
        hub.health = lambda cluster, version: (
            "Progressing" if (cluster in slow, version) == (True, "1.9.0") else "Healthy"
        )
        hub.release("1.9.0", name)
    if name == "ingress":
        hub.health = lambda cluster, version: (
            "Degraded" if (cluster, version) == ("us-east-01", "4.12.0") else "Healthy"
        )
        hub.release("4.12.0", name)
    if name == "monitoring":
        _await_second_approval(hub, name)
    if name == "dns":
        hub.edit(name, rollout={"onFailure": "Rollback"})
        hub.health = lambda *place: "Degraded" if place == ("eu-west-01", "1.16.0") else "Healthy"
        hub.release("1.16.0", name)
    hub.run(200)
    return [
        obj for kind in (COMPONENT, APPLICATION_SET, APPLICATION, FLEET_REVISION) for obj in hub.all(kind)
    ]


def _await_second_approval(hub, name):
    query = {"url": "https://metrics.example.com", "query": 'errors{cluster="${cluster.name}"}', "max": 0.01}
    canary = _WAVES[0] | {"checks": [{"name": "error-rate", "prometheus": query}]}
    staging = _WAVES[1] | {"approvers": {"groups": ["sre"], "count": 2}}
    hub.outcome = lambda asked: Outcome(
        Measurement("Pass", str((zlib.crc32(asked.request.url.encode()) % 80 + 5) / 10_000))
    )
    hub.edit(name, rollout={"waves": [canary, staging, _WAVES[2]]})
    hub.tick(3600)
    hub.release("67.0.0", name)
    hub.run(200)
    by = {"user": "on-call@example.com", "groups": ["sre"]}
    revision = hub.component(name)["status"]["revision"]
    hub.create_action(component=name, action="Approve", wave="staging", revision=revision, by=by)


def _cluster(name, labels):
    spec = {"server": f"https://{name}.k8s.example.com", "auth": {"gcp": {}}}
    plan = Plan(status={"server": spec["server"], "kubernetesVersion": "v1.34.3", "reachable": True})
    if name == "eu-north-07":
        plan.status["reachable"] = False
        remedy = "check the cluster, and the way to it from the hub"
        plan.findings = [
            failure("", "the cluster is unreachable: no answer within 10 s", remedy, "Unreachable")
        ]
    if name == "us-west-03":
        problem = "the credentials end at 2030-01-04T00:00:00Z, and Argosy cannot renew them"
        plan.findings = [warning("spec.auth", problem, "replace them in their Secret")]
    return resource("TargetCluster", name, "argocd", plan=plan, labels=labels, **spec)


def _team(name, number):
    stem = name.partition("-")[0]
    owner = {"team": stem.title(), "email": f"{stem}@example.com"}
    team = resource("XNamespace", name, owner=owner, plan=Plan(status={"size": "medium"}))
    load = (number * 37 + 20) % 100
    hard = {"requests.cpu": "8", "requests.memory": "16Gi", "pods": "100", "requests.storage": "100Gi"}
    used = [f"{load * 80}m", f"{load // 8 + 1}Gi", str(load // 2 + 3), f"{number % 5 * 10}Gi"]
    quota = RESOURCE_QUOTA.new(
        "argosy", name, spec={"hard": hard}, status={"used": dict(zip(hard, used, strict=True))}
    )
    plan = Plan(status={"destination": name, "sync": "Synced", "health": "Healthy"})
    if name == "payments":
        problem = 'Deployment api: "api" exceeded its progress deadline'
        plan.findings = [failure("", problem, f"see `argocd app get {name}`", "Degraded")]
        plan.status["health"] = "Degraded"
    if name == "search":
        plan.progress = Progress("Syncing", "Waiting for the app to be synced and healthy")
        plan.status["health"] = "Progressing"
    held = [
        {"apiVersion": APPLICATION.api_version, "kind": "Application", "namespace": "argocd", "name": name}
    ]
    app = resource("XArgoApp", name, plan=plan, inventory=held, source=CHART)
    return [team, stamped_child(Child(quota), ref_of(team)), app]


def _instances():
    def place(address, tls="unverified", remote=False):
        return {"address": address, "remote": remote, "tls": tls}

    def workload(replicas=1, **locations):
        return {"image": "argocd", "replicas": replicas, "readyReplicas": replicas, "locations": locations}

    redis, repo = place("argocd-redis:6379", "off"), place("argocd-repo-server:8081")
    whole = {
        "redis": workload(),
        "repoServer": workload(2, redis=redis),
        "controller": workload(redis=redis, repoServer=repo),
        "server": workload(2, redis=redis, repoServer=repo),
        "applicationSet": workload(repoServer=repo),
    }
    shared = {"redis": place("cache.example.com:6380", "verified", True) | {"database": 3}}
    shared["repoServer"] = place("repo.example.com:8081", "verified", True)
    statuses = {
        "argocd": {"version": "v3.4.3", "url": "https://argocd.example.com", "workloads": whole},
        "data-cd": {
            "version": "v3.1.9",
            "channel": "stable",
            "channelVersion": "v3.1.9",
            "namespaces": ["analytics", "warehouse"],
            "workloads": whole,
        },
        "edge": {
            "version": "v2.14.20",
            "namespaces": ["edge"],
            "workloads": {"controller": workload(**shared)},
        },
    }
    for namespace, status in statuses.items():
        scope = "Namespaces" if "namespaces" in status else "Cluster"
        yield resource("ArgoCDInstance", "main", namespace, plan=Plan(status=status), scope=scope)
