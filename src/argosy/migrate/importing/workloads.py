"""The fields of an ArgoCDInstance, for settings that any source gives in Kubernetes' own terms."""

from collections.abc import Iterator
from typing import Any

from argosy.argocd.settings_keys import CM, PARAMS_CM
from argosy.argocd.versions import Version
from argosy.argocd.workloads import DEX, REDIS, REDIS_PASSWORD_KEY, REDIS_SECRET, REPO_SERVER, Workload
from argosy.core.objects import Obj
from argosy.instances.model.defaults import INSTALLATION_ID, TRACKING_LABEL, TRACKING_METHOD
from argosy.instances.wiring import LOCATING
from argosy.migrate.importing.containers import Concealer
from argosy.migrate.importing.drafts import HOLDS_SECRET
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.importing.secrets import is_secret

ARGOCD_IMAGE = "quay.io/argoproj/argocd"
POD_FIELDS = ("nodeSelector", "tolerations", "affinity", "topologySpreadConstraints", "priorityClassName")

_SERVICE_FIELDS = (
    *("loadBalancerClass", "loadBalancerIP", "loadBalancerSourceRanges", "externalIPs"),
    *("externalTrafficPolicy", "sessionAffinity"),
)
_TRACKING = {TRACKING_METHOD: "method", TRACKING_LABEL: "labelKey", INSTALLATION_ID: "installationID"}
_ADDRESSES = {"repo.server": REPO_SERVER, "redis.server": REDIS, "server.dex.server": DEX}


class WorkloadDraft:
    def __init__(self, harvest: Harvest, workload: Workload, source: str) -> None:
        self.workload = workload
        self._harvest = harvest
        self._instance = harvest.workloads(source)

    def set(self, field: str, value: Any, source: str) -> None:
        if value is not None:
            self._instance.put(f"spec.{self.workload.key}.{field}", value, source)

    def copy(self, fields: Fields, *names: str, **renamed: str) -> None:
        """`renamed` gives, for a field of ours, the other tool's name."""
        for ours, theirs in (dict(zip(names, names, strict=True)) | renamed).items():
            if ours in ("env", "volumes", "volumeMounts", "initContainers"):
                self.extend(ours, fields.maps(theirs), fields.name(theirs))
            elif ours == "args":
                self.add_arguments(fields.take(theirs, list) or [], fields.name(theirs))
            else:
                self.set(ours, fields.take(theirs), fields.name(theirs))

    def extend(self, field: str, items: list[Obj], source: str) -> None:
        for item in items:
            named = f"{source}[{item.get('name')}]"
            if field == "env" and self._locates(str(item.get("name")), item.get("value"), named):
                continue
            concealer = Concealer(self._harvest, self.workload.key, named)
            safe = concealer.variable(item) if field == "env" else concealer.container(item)
            self._instance.append(("spec", self.workload.key, field), safe, named)

    def add_arguments(self, words: list[Any], source: str) -> None:
        for flag, value, written in flags_in([str(word) for word in words]):
            if self._locates(flag, value, f"{source}[{flag}]"):
                continue
            if is_secret(flag, value) or any(is_secret("", word) for word in written):
                self._harvest.concealed.add(str(value))
                self._harvest.lose(f"{source}[{flag}]", "it holds a secret; pass that in a variable")
                continue
            for word in written:
                self._instance.append(("spec", self.workload.key, "args"), word, f"{source}[{flag}]")

    def add_sidecars(self, containers: list[Obj], source: str) -> None:
        for container in containers:
            named = f"{source}[{container.get('name')}]"
            safe = Concealer(self._harvest, self.workload.key, named).container(container)
            self.patch_pod({"containers": [safe]}, named)

    def keep_token(self, has_token: bool, source: str) -> None:
        """An instance's repo server has none, but a plugin may sign in with it. Redis has no use for one."""
        if self.workload is not REDIS and has_token == (self.workload is REPO_SERVER):
            self.patch_pod({"automountServiceAccountToken": has_token}, source)

    def patch_container(self, field: str, value: Any, source: str) -> None:
        if value:
            self.patch_pod({"containers": [{"name": self.workload.container, field: value}]}, source)

    def patch_pod(self, fields: Obj, source: str) -> None:
        self.patch(self.workload.api_kind.kind, {"spec": {"template": {"spec": fields}}}, source)

    def patch(self, kind: str, merge: Obj, source: str) -> None:
        target = {"kind": kind, "name": self.workload.name}
        self._instance.append("spec.patches", {"target": target, "merge": merge}, source)

    def _locates(self, word: str, value: Any, source: str) -> bool:
        """Moves a flag or a variable that says where a dependency runs to `spec.locations`."""
        if word in ("REDISDB", "--redisdb") and str(value).isdigit():
            self._instance.put("spec.locations.redis.database", int(value), source)
        elif word in LOCATING and word != "--sentinel" and isinstance(value, str):
            locate(self._harvest, LOCATING[word], value, source)
        else:
            return False
        return True


def as_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else "" if value is None else str(value)


def flags_in(words: list[str]) -> Iterator[tuple[str, str | None, list[str]]]:
    """Each flag with its value, and the words that spell the two."""
    starts = [index for index, word in enumerate(words) if index == 0 or word.startswith("-")]
    for start, end in zip(starts, [*starts[1:], len(words)], strict=False):
        flag, equals, value = words[start].partition("=")
        yield flag, value if equals else next(iter(words[start + 1 : end]), None), words[start:end]


def locate(harvest: Harvest, dependency: Workload, address: str, source: str) -> None:
    """An address of the install's own Service, under whatever name, needs no location."""
    instance = harvest.workloads(source)
    host = address.rpartition("://")[2].partition(":")[0]
    service, _, domain = host.partition(".")
    nearby = domain.partition(".")[0] in ("", harvest.namespace)
    is_own = nearby and service.endswith(dependency.name.removeprefix("argocd"))
    if not address or (is_own and instance.get(f"spec.{dependency.key}.enabled") is not False):
        return
    if is_secret("", address):
        harvest.lose(source, "it holds a password; give spec.locations with a passwordSecretRef")
        return
    instance.put(f"spec.locations.{dependency.key}.address", address, source)
    if nearby and service.endswith("-redis-ha-haproxy"):
        instance.put("spec.redis.enabled", False, source)
        password = {"name": REDIS_SECRET, "key": REDIS_PASSWORD_KEY}
        instance.put("spec.locations.redis.passwordSecretRef", password, source)
        harvest.remark(source, "Argosy uses this redis-ha, but does not manage it; keep it running")


def set_image(harvest: Harvest, image: str, source: str) -> None:
    instance, version = harvest.workloads(source), Version.of_image(image)
    if version:
        instance.put("spec.version", str(version), source)
    else:
        harvest.remark(source, "it does not tell Argo CD's version; set spec.version")
    if image != f"{ARGOCD_IMAGE}:{version}":
        instance.put("spec.images.argocd", image, source)


def add_pull_secrets(harvest: Harvest, pod: Fields) -> None:
    """An instance has one list for all its workloads."""
    instance, source = harvest.workloads(""), pod.name("imagePullSecrets")
    for name in filter(None, (secret.take("name", str) for secret in pod.items("imagePullSecrets"))):
        if harvest.is_first_named("imagePullSecrets", name):
            instance.append("spec.images.pullSecrets", name, source)


def read_service(draft: WorkloadDraft, spec: Fields) -> None:
    if not spec.expect("type", "ClusterIP"):
        draft.set("service.type", spec.take("type"), spec.name("type"))
    for field in _SERVICE_FIELDS:
        if spec.peek(field) != spec.default(field) and (value := spec.take(field)):
            draft.patch("Service", {"spec": {field: value}}, spec.name(field))


def expose(harvest: Harvest, field: str, ingress: Obj, source: str) -> None:
    instance = harvest.workloads(source)
    if isinstance(annotations := ingress.get("annotations"), dict):
        telling = [key for key, value in annotations.items() if is_secret(key, value)]
        ingress = ingress | {"annotations": {k: v for k, v in annotations.items() if k not in telling}}
        for key in telling:
            harvest.lose(f"{source} {key}", HOLDS_SECRET)
    given = {key: value for key, value in ingress.items() if value or (key, value) == ("tls", False)}
    instance.put(f"spec.server.{field}", given, source)
    # Behind an ingress, an instance's server drops TLS unless it is told otherwise.
    harvest.assume(PARAMS_CM, "server.insecure", "false", source)


def move_reserved_keys(harvest: Harvest) -> None:
    """An instance decides some settings itself, and has fields for them."""
    instance, params = harvest.instance, harvest.settings[PARAMS_CM]
    if instance is None:
        return
    for key, field in _TRACKING.items():
        if key in harvest.settings[CM] and harvest.settings[CM][key].text:
            instance.put(f"spec.tracking.{field}", *harvest.settings[CM].pop(key))
    for key, dependency in _ADDRESSES.items():
        if setting := params.pop(key, None):
            locate(harvest, dependency, *setting)
    if "redis.db" in params and params["redis.db"].text.isdecimal():
        text, source = params.pop("redis.db")
        instance.put("spec.locations.redis.database", int(text), source)
