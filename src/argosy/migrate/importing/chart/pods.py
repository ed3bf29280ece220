"""A workload's values, with those in `global` that the chart gives to each."""

from typing import Any

from argosy.argocd.workloads import CONTROLLER, DEX, NOTIFICATIONS, REDIS, REPO_SERVER, SERVER, Workload
from argosy.core.objects import Obj
from argosy.migrate.importing import workloads
from argosy.migrate.importing.chart.plugins import Plugins
from argosy.migrate.importing.chart.templates import Templates
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.importing.workloads import WorkloadDraft

_OVERRIDABLE = ("nodeSelector", "tolerations", "priorityClassName")
_PATCHED = ("dnsConfig", "dnsPolicy", "hostNetwork", "terminationGracePeriodSeconds")
_STANDARD_VOLUMES = {
    "gpgKeyring": "gpg-keyring",
    "helmWorkingDir": "helm-working-dir",
    "plugins": "plugins",
    "tmp": "tmp",
    "varFiles": "var-files",
}
_NODE, _ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
_PREFERRED, _REQUIRED = (f"{how}DuringSchedulingIgnoredDuringExecution" for how in ("preferred", "required"))


class PodValues:
    def __init__(self, harvest: Harvest, workload: Workload, values: Fields, templates: Templates) -> None:
        self._harvest = harvest
        self._workload = workload
        self._own, self._shared = values[workload.key], values["global"]
        self._draft = WorkloadDraft(harvest, workload, self._own.name())
        self._templates = templates

    def read(self, plugins: Plugins) -> None:
        draft, own = self._draft, self._own
        enabled = own.take("enabled", bool) is not False
        if enabled == (self._workload is NOTIFICATIONS):
            draft.set("enabled", enabled, own.name("enabled"))
        if not enabled:
            return
        draft.copy(own, "replicas", "resources", args="extraArgs")
        draft.copy(own, replicas="replicaCount")
        self._read_image()
        self._read_scheduling()
        self._read_marks()
        self._read_containers(plugins)
        self._read_volumes(plugins)
        self._read_pod()
        self._read_specials()

    def _either(self, key: str) -> Fields:
        """A workload's own value replaces the global one."""
        self._shared.explain(key, "every workload has its own", lost=False)
        return self._own[key] if self._own.peek(key) else self._shared[key]

    def _merged(self, key: str) -> Obj | None:
        self._shared.explain(key, "every workload has its own", lost=False)
        entries = self._shared.entries(key) | self._own.entries(key)
        for entry in entries.values():
            entry.settle()
        return {key: workloads.as_text(entry.peek()) for key, entry in entries.items()} or None

    def _read_image(self) -> None:
        own, shared = self._own["image"], self._shared["image"]
        if self._workload in (REDIS, DEX):
            repository, tag = own.effective("repository"), own.peek("tag")
        else:
            repository = own.peek("repository") or shared.effective("repository")
            tag = own.peek("tag") or shared.peek("tag")
        own.explain("repository", "without a tag it names no image; give one")
        if tag and any(own.peek(key) not in (None, "", own.default(key)) for key in ("repository", "tag")):
            own.settle("repository", "tag")
            if not own.peek("repository") and self._workload not in (REDIS, DEX):
                shared.settle("repository")
            self._draft.set("image", f"{repository}:{tag}", own.name())

    def _read_scheduling(self) -> None:
        draft, selector = self._draft, {"labelSelector": {"matchLabels": self._workload.selector}}
        for key in _OVERRIDABLE:
            if (given := self._either(key)).peek() != given.default():
                draft.set(key, given.take(), given.name())
        given = self._either("topologySpreadConstraints")
        draft.set(
            "topologySpreadConstraints", [selector | each for each in given.maps("")] or None, given.name()
        )
        if self._own.peek("affinity"):
            draft.copy(self._own, "affinity")
        else:
            preset = self._shared["affinity"]
            affinity = self._apart(preset, selector) | _on_nodes(preset["nodeAffinity"])
            draft.set("affinity", affinity or None, preset.name())

    def _apart(self, preset: Fields, selector: Obj) -> Obj:
        """To prefer that Pods are apart means nothing for one alone."""
        preset.expect("podAntiAffinity", "none", "soft", "hard")
        how = preset.effective("podAntiAffinity")
        are_several = self._own.peek("autoscaling.enabled") or self._own.peek("replicas") not in (None, 0, 1)
        if not (how == "hard" or (how == "soft" and are_several)):
            return {}
        term = selector | {"topologyKey": _ZONE if how == "hard" else _NODE}
        rules = {_PREFERRED: [{"weight": 100, "podAffinityTerm": term}]}
        return {
            "podAntiAffinity": rules
            | ({_REQUIRED: [selector | {"topologyKey": _NODE}]} if how == "hard" else {})
        }

    def _read_marks(self) -> None:
        draft, own, kind = self._draft, self._own, self._workload.api_kind.kind
        for key in ("podLabels", "podAnnotations"):
            draft.set(key, self._merged(key), self._either(key).name())
        for block in ("labels", "annotations"):
            key = f"{kind.lower()}{block.title()}"
            if marks := self._merged(key):
                draft.patch(kind, {"metadata": {block: marks}}, self._either(key).name())
            if marks := own.take(f"serviceAccount.{block}", dict):
                draft.patch("ServiceAccount", {"metadata": {block: marks}}, own.name("serviceAccount"))
        own.expect("serviceAccount.name", "", self._workload.name)
        own.explain("serviceAccount.name", f"it runs as {self._workload.name}, without that account's rights")

    def _read_containers(self, plugins: Plugins) -> None:
        draft, own, templates = self._draft, self._own, self._templates
        for variables in (self._shared["env"], own["env"], own["extraEnv"]):
            draft.extend("env", templates.maps(variables), variables.name())
        initial = filter(None, map(templates.container, own.items("initContainers")))
        draft.extend("initContainers", list(initial), own.name("initContainers"))
        staying = (each for each in own.items("extraContainers") if each.peek() not in plugins.sidecars)
        sidecars = filter(None, (templates.take(each, dict) for each in staying))
        draft.add_sidecars(list(sidecars), own.name("extraContainers"))
        for ours, theirs in (("envFrom", "envFrom"), ("envFrom", "extraEnvFrom"), ("lifecycle", "lifecycle")):
            draft.patch_container(ours, own.take(theirs), own.name(theirs))

    def _read_volumes(self, plugins: Plugins) -> None:
        draft, own = self._draft, self._own
        if self._workload is not REDIS:
            draft.copy(self._shared, volumes="extraVolumes", volumeMounts="extraVolumeMounts")
        volumes = [volume for volume in own.maps("volumes") if volume.get("name") not in plugins.volumes]
        draft.extend("volumes", volumes, own.name("volumes"))
        draft.copy(own, "volumeMounts", volumes="extraVolumes")
        draft.copy(own, volumeMounts="extraVolumeMounts")

    def _read_pod(self) -> None:
        draft, own = self._draft, self._own
        workloads.add_pull_secrets(self._harvest, self._own if own.peek("imagePullSecrets") else self._shared)
        given = {key: own[key] for key in _PATCHED} | {
            "hostAliases": self._shared["hostAliases"],
            "runtimeClassName": self._either("runtimeClassName"),
            "securityContext": (own if self._workload is REDIS else self._shared)["securityContext"],
        }
        for key, value in given.items():
            if value.peek() != value.default() and value.take():
                draft.patch_pod({key: value.peek()}, value.name())
        # The Pod's own word, which the chart always gives, wins over its ServiceAccount's.
        own.explain("serviceAccount.automountServiceAccountToken", "the Pod's own value wins", lost=False)
        has_token = own.take("automountServiceAccountToken", bool) is not False
        draft.keep_token(has_token, own.name("automountServiceAccountToken"))

    def _read_specials(self) -> None:
        draft, own = self._draft, self._own
        if self._workload is SERVER:
            workloads.read_service(draft, own["service"])
            draft.copy(own, "service.annotations")
            if labels := own.take("service.labels", dict):
                draft.patch("Service", {"metadata": {"labels": labels}}, own.name("service.labels"))
        elif self._workload is REPO_SERVER:
            for key, name in _STANDARD_VOLUMES.items():
                if volume := own.take(f"existingVolumes.{key}", dict):
                    draft.extend("volumes", [volume | {"name": name}], own.name("existingVolumes"))
        elif self._workload is CONTROLLER and (block := own["metrics.applicationLabels"]).take(
            "enabled", bool
        ):
            flags = [f"--metrics-application-labels={label}" for label in block.take("labels", list) or ()]
            draft.add_arguments(flags, block.name())


def _on_nodes(preset: Fields) -> Obj:
    how: Any = preset.effective("type")
    if how not in ("soft", "hard") or not (expressions := preset.take("matchExpressions", list)):
        preset.explain("", "the chart needs both matchExpressions and a type", lost=False)
        return {}
    preset.settle("type")
    term = {"matchExpressions": expressions}
    soft, hard = {_PREFERRED: [{"weight": 1, "preference": term}]}, {_REQUIRED: {"nodeSelectorTerms": [term]}}
    return {"nodeAffinity": soft if how == "soft" else hard}
