"""Manifests of the settings kinds, and a namespace that follows the fold without a cluster."""

import copy
from datetime import UTC, datetime
from pathlib import Path

from argosy.argocd.workloads import CONFIG_MAPS, PART_OF, WORKLOADS
from argosy.core.apikinds import CONFIG_MAP, SECRET
from argosy.core.marks import API_VERSION
from argosy.core.merging import merge_patch
from argosy.core.objects import ApiKind, api_kind_of, decode_data, encode_data, ref_of
from argosy.core.snapshot import Snapshot
from argosy.core.status import status_of
from argosy.core.world import Mode
from argosy.engine.webhook.certificate import Certificate
from argosy.settings.kinds import FOLD, KINDS

HEALTHY = 'return {status = "Healthy"}'
SIGNING_KEY = (Path(__file__).parents[1] / "settings" / "signing_key.asc").read_text()
SIGNING_KEY_ID = "0CE60CE2D60EFBCF"
HOST_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB"
CERTIFICATE = Certificate.issue("localhost", datetime.now(UTC), None)


def resource(kind, name, spec, namespace="argocd"):
    return ApiKind(API_VERSION, kind).new(name, namespace, spec=spec)


def config(name="main", namespace="argocd", **spec):
    return resource("ArgoCDConfig", name, spec, namespace)


def health_check(name="widget", namespace="argocd", **spec):
    spec = {"group": "example.com", "kind": "Widget", "lua": HEALTHY, **spec}
    return resource("CustomHealthCheck", name, spec, namespace)


def repository(url, name="shop", namespace="argocd", **spec):
    return resource("Repository", name, {"url": url, **spec}, namespace)


def credentials(prefix, name="org", namespace="argocd", **spec):
    return resource("RepositoryCredentials", name, {"urlPrefix": prefix, "auth": basic(), **spec}, namespace)


def plugin(name="templates", namespace="argocd", **spec):
    spec = {"generate": {"command": ["sh", "-c", "cat *.tmpl"]}, **spec}
    return resource("ConfigManagementPlugin", name, spec, namespace)


def ref(key="password", name="git"):
    return {"name": name, "key": key}


def basic(secret="git"):
    return {"basic": {"username": "deploy", "passwordSecretRef": ref(name=secret)}}


def secret(name="git", namespace="argocd", labels=None, **values):
    return SECRET.new(name, namespace, labels=labels, data=encode_data(values))


def standard_install(version="v3.4.3", namespace="argocd"):
    """The objects that the settings kinds read of an Argo CD from a Helm release called `main`."""
    objects = [CONFIG_MAP.new(name, namespace, labels=PART_OF) for name in CONFIG_MAPS]
    objects.append(secret("argocd-secret", namespace, PART_OF, **{"server.secretkey": "signs tokens"}))
    for workload in WORKLOADS:
        image = {"redis": "redis:7.0.15", "dex": "dex:v2.45.0"}.get(workload.key, f"argocd:{version}")
        sockets = {"name": "sockets", "mountPath": "/home/argocd/cmp-server/plugins"}
        pod = {
            "containers": [{"name": "main", "image": image, "volumeMounts": [sockets]}],
            "initContainers": [
                {"name": "copy", "volumeMounts": [{"name": "bin", "mountPath": "/var/run/argocd"}]}
            ],
        }
        spec = {"selector": {"matchLabels": workload.selector}, "template": {"spec": pod}}
        objects.append(
            workload.api_kind.new(f"main-{workload.name}", namespace, labels=workload.labels, spec=spec)
        )
    return objects


class Install:
    """An Argo CD in `argocd`, and the resources beside it, in the order of their age."""

    def __init__(self, *objects, version="v3.4.3"):
        self.objects = {}
        self._applied = {}
        self.put(*standard_install(version), *objects)

    def put(self, *objects):
        for obj in copy.deepcopy(objects):
            stored = self.objects.get(ref_of(obj), {})
            created = f"2026-01-01T00:{len(self.objects):02}:00Z"
            obj["metadata"] |= {
                "creationTimestamp": stored.get("metadata", {}).get("creationTimestamp", created)
            }
            obj["metadata"]["generation"] = 1
            self.objects[ref_of(obj)] = obj
        return self

    def edit(self, name, kind="ConfigMap", **merge):
        at = self._ref(kind, name)
        self.objects[at] = merge_patch(self.objects[at], merge)

    def annotate(self, name, annotations, kind="ConfigMap"):
        self.edit(name, kind, metadata={"annotations": annotations})

    def get(self, kind, name):
        return self.objects[self._ref(kind, name)]

    def remove(self, kind, name):
        del self.objects[self._ref(kind, name)]

    def _ref(self, kind, name):
        return next(at for at in self.objects if (at.api_kind.kind, at.name) == (kind, name))

    def world(self, **options):
        return Snapshot(self.objects.values(), **{"mode": Mode.LIVE, **options})

    def plan(self, obj, **options):
        return _kind_of(obj).plan(self.objects[ref_of(obj)], self.world(**options))

    def findings(self, obj):
        return [f"{finding.severity.value}: {finding}" for finding in self.plan(obj).findings]

    def fold(self):
        """Follows the fold's plans until they change nothing. A patch takes back what it no longer holds."""
        for _ in range(5):
            before, plan = copy.deepcopy(self.objects), FOLD.plan("argocd", self.world())
            assert plan.findings == []
            for patch in plan.patches:
                released = _as_removal(self._applied.get(patch.ref, {}))
                self.objects[patch.ref] = merge_patch(
                    merge_patch(self.objects[patch.ref], released), patch.obj
                )
                self._applied[patch.ref] = patch.obj
            for edit in plan.edits:
                self.objects[edit.ref] = merge_patch(self.objects[edit.ref], edit.merge)
            if self.objects == before:
                return self
        raise AssertionError("the fold never settles")

    def delete(self, obj):
        """As the operator does it: teardown, the fold, and teardown again."""
        self.edit(
            obj["metadata"]["name"], obj["kind"], metadata={"deletionTimestamp": "2026-02-01T00:00:00Z"}
        )
        stored, world = self.objects[ref_of(obj)], self.world()
        stored["status"] = status_of(stored, _kind_of(obj).teardown(stored, world), [], world.now)
        assert _kind_of(obj).teardown(stored, self.fold().world()).progress is None
        del self.objects[ref_of(obj)]
        return self.fold()

    def data(self, name="argocd-cm"):
        if name == "argocd-secret":
            return {key: value.decode() for key, value in decode_data(self.get("Secret", name)).items()}
        return self.get("ConfigMap", name).get("data", {})

    def pod_marks(self):
        """By workload, the annotations whose change restarts it."""
        templates = {
            w.key: self.get(w.api_kind.kind, f"main-{w.name}")["spec"]["template"] for w in WORKLOADS
        }
        return {
            key: template.get("metadata", {}).get("annotations", {}) for key, template in templates.items()
        }


def _kind_of(obj):
    return next(kind for kind in KINDS if kind.api_kind == api_kind_of(obj))


def _as_removal(applied):
    def nulls(value):
        return {key: nulls(member) for key, member in value.items()} if isinstance(value, dict) else None

    removal = {key: nulls(applied[key]) for key in ("data", "spec") if key in applied}
    return removal | {"metadata": {"annotations": nulls(applied.get("metadata", {}).get("annotations", {}))}}
