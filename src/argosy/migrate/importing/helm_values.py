"""Reads values of the `argo-cd` Helm chart, in the spellings of its versions 4 to 10."""

from typing import Any

from argosy.argocd.settings_keys import CM, GPG_KEYS_CM, KNOWN_HOSTS_CM, PARAMS_CM, RBAC_CM, TLS_CERTS_CM
from argosy.argocd.tracking import CHART_TRACKING_LABEL
from argosy.argocd.workloads import DEX, NOTIFICATIONS, REDIS, REDIS_SECRET, SERVER, WORKLOADS
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, canonical_json, dig, without_none
from argosy.instances.model.defaults import TRACKING_LABEL
from argosy.migrate.importing import workloads
from argosy.migrate.importing.containers import Concealer
from argosy.migrate.importing.drafts import Draft
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest, Registration
from argosy.migrate.importing.manifests import as_text, gateways
from argosy.migrate.importing.routes import read_charts_route
from argosy.migrate.importing.workloads import ARGOCD_IMAGE, WorkloadDraft

_TOP_LEVEL = {"global", "configs", "redis-ha", "externalRedis", "crds", *(each.key for each in WORKLOADS)}
_MAPS = {
    "server.config": CM,
    "configs.cm": CM,
    "configs.params": PARAMS_CM,
    "server.rbacConfig": RBAC_CM,
    "configs.rbac": RBAC_CM,
    "configs.tlsCerts.data": TLS_CERTS_CM,
    "configs.tls.certificates": TLS_CERTS_CM,
    "configs.gpgKeys": GPG_KEYS_CM,
    "configs.gpg.keys": GPG_KEYS_CM,
    "configs.knownHosts.data": KNOWN_HOSTS_CM,
}
_WEBHOOKS = {
    "githubSecret": "githubSecretRef",
    "gitlabSecret": "gitlabSecretRef",
    "bitbucketServerSecret": "bitbucketServerSecretRef",
    "bitbucketUUID": "bitbucketUUIDSecretRef",
    "gogsSecret": "gogsSecretRef",
    "azureDevops.username": "azureDevOpsUsernameSecretRef",
    "azureDevops.password": "azureDevOpsPasswordSecretRef",
}
_LOGGERS = ("controller", "server", "reposerver", "applicationsetcontroller", "notificationscontroller")
_SIDECAR_FIELDS = ("image", "imagePullPolicy", "env", "envFrom", "resources", "securityContext")
_PLUGIN_MOUNTS = ("/var/run/argocd", "/home/argocd/cmp-server/", "/tmp")


def values_in(harvest: Harvest, documents: list[Obj]) -> Fields | None:
    """Merged as Helm merges its files, the last winning. None if none holds values of this chart."""
    merged: Obj = {}
    for document in documents:
        merged = deep_merge(merged, {} if "kind" in document or "apiVersion" in document else document)
    for key in ("argo-cd", "argocd"):
        if isinstance(merged.get(key), dict):
            # Helm shows an umbrella chart's `global` to its dependencies.
            shared = deep_merge(dig(merged, key, "global", default={}), dig(merged, "global", default={}))
            return harvest.read(merged[key] | {"global": shared}, f"{key}.")
    return harvest.read(merged, "") if merged.keys() & _TOP_LEVEL else None


def read_values(harvest: Harvest, values: Fields) -> None:
    harvest.namespace = harvest.namespace or values.take("namespaceOverride", str) or ""
    instance = harvest.workloads("the chart's values")
    if values.take("createClusterRoles", bool) is not False:
        instance.put("spec.scope", "Cluster", values.name("createClusterRoles"))
    _read_settings(harvest, values)
    _read_secrets(harvest, values)
    _read_registrations(harvest, values)
    _read_images(harvest, values)
    plugin_sidecars = _read_plugins(harvest, values)
    for workload in WORKLOADS:
        draft = WorkloadDraft(harvest, workload, values.name(workload.key))
        _read_workload(draft, values[workload.key], values["global"], plugin_sidecars)
    _read_redis(harvest, values)
    _read_entrances(harvest, values)
    if values.take("global.networkPolicy.create", bool) is False:
        instance.put("spec.networkPolicies.enabled", False, values.name("global.networkPolicy.create"))


def _read_settings(harvest: Harvest, values: Fields) -> None:
    for place, config_map in _MAPS.items():
        for key, value in (values.take(place, dict) or {}).items():
            # The chart leaves an empty value out of argocd-cm, but not out of the parameters.
            is_written = value is not None and (value != "" or config_map == PARAMS_CM)
            if key not in ("create", "annotations") and is_written:
                harvest.set(config_map, key, value, f"{values.name(place)}[{key}]")
            elif key == "annotations" and value:
                harvest.lose(f"{values.name(place)}.annotations", "add them with a patch")
    harvest.assume(CM, TRACKING_LABEL, CHART_TRACKING_LABEL, "the chart's default")
    if domain := values.take("global.domain", str):
        harvest.assume(CM, "url", f"https://{domain}", values.name("global.domain"))
    for aspect in ("level", "format"):
        if text := values.take(f"global.logging.{aspect}", str):
            for logger in _LOGGERS:
                harvest.assume(PARAMS_CM, f"{logger}.log.{aspect}", text, values.name("global.logging"))
    hosts, extra = (values.take(f"configs.ssh.{key}", str) for key in ("knownHosts", "extraHosts"))
    if hosts or extra:
        text = "\n".join(filter(None, (hosts, extra)))
        harvest.set(KNOWN_HOSTS_CM, "ssh_known_hosts", text, values.name("configs.ssh"))


def _read_secrets(harvest: Harvest, values: Fields) -> None:
    for theirs, ours in _WEBHOOKS.items():
        source = values.name(f"configs.secret.{theirs}")
        if secret := values.take(f"configs.secret.{theirs}", str, int):
            harvest.config.put(f"spec.webhooks.{ours}", harvest.hide(theirs, str(secret), source), source)
    for key in ("extra", "argocdServerAdminPassword"):
        if values.take(f"configs.secret.{key}"):
            harvest.lose(values.name(f"configs.secret.{key}"), "keep it in argocd-secret, as `adopt` does")


def _read_registrations(harvest: Harvest, values: Fields) -> None:
    for key, kind in (
        ("repositories", "repository"),
        ("credentialTemplates", "repo-creds"),
        ("clusterCredentials", "cluster"),
    ):
        place = f"configs.{key}"
        entries = values.take(place, dict) or {entry.get("name"): entry for entry in values.maps(place)}
        for name, entry in entries.items():
            source = f"{values.name(place)}[{name}]"
            if not isinstance(entry, dict):
                harvest.lose(source, "it is not a map")
                continue
            data = {"name": name} | entry if kind == "cluster" else dict(entry)
            metadata = {field: data.pop(field, None) or {} for field in ("labels", "annotations")}
            texts = {k: canonical_json(v) if isinstance(v, dict) else as_text(v) for k, v in data.items()}
            harvest.registrations.append(Registration(kind, str(name), texts, source, {}, metadata))


def _read_images(harvest: Harvest, values: Fields) -> None:
    instance, image = harvest.workloads(""), values["global.image"]
    if tag := image.take("tag", str):
        workloads.set_image(harvest, f"{image.take('repository', str) or ARGOCD_IMAGE}:{tag}", image.name())
    else:
        harvest.remark(image.name("tag"), "without it the version is the chart's; set spec.version to that")
    if policy := image.take("imagePullPolicy", str):
        instance.put("spec.images.pullPolicy", policy, image.name("imagePullPolicy"))
    if secrets := [entry.get("name") for entry in values.maps("global.imagePullSecrets")]:
        instance.put("spec.images.pullSecrets", secrets, values.name("global.imagePullSecrets"))


def _read_workload(draft: WorkloadDraft, own: Fields, shared: Fields, plugin_sidecars: list[Obj]) -> None:
    enabled = own.take("enabled", bool) is not False
    if enabled == (draft.workload is NOTIFICATIONS):
        draft.set("enabled", enabled, own.name("enabled"))
    if not enabled:
        return
    draft.copy(shared, "nodeSelector", "tolerations", "topologySpreadConstraints", "priorityClassName")
    draft.copy(shared, "env", "podLabels", "podAnnotations", volumes="extraVolumes")
    draft.copy(shared, volumeMounts="extraVolumeMounts")
    draft.copy(own, *workloads.POD_FIELDS, "replicas", "resources", "initContainers", args="extraArgs")
    draft.copy(own, "env", "volumes", "volumeMounts", replicas="replicaCount")
    draft.copy(own, env="extraEnv", volumes="extraVolumes", volumeMounts="extraVolumeMounts")
    for field in ("podLabels", "podAnnotations"):
        if entries := own.take(field, dict):
            draft.set(field, (shared.take(field, dict) or {}) | entries, own.name(field))
    if own.peek("image.tag") and (own.peek("image.repository") or draft.workload not in (REDIS, DEX)):
        repository = own.take("image.repository") or shared.peek("image.repository") or ARGOCD_IMAGE
        draft.set("image", f"{repository}:{own.take('image.tag')}", own.name("image"))
    sidecars = [sidecar for sidecar in own.maps("extraContainers") if sidecar not in plugin_sidecars]
    draft.add_sidecars(sidecars, own.name("extraContainers"))
    _read_patches(draft, own, shared)


def _read_patches(draft: WorkloadDraft, own: Fields, shared: Fields) -> None:
    for ours, theirs in (("envFrom", "envFrom"), ("envFrom", "extraEnvFrom"), ("lifecycle", "lifecycle")):
        draft.patch_container(ours, own.take(theirs), own.name(theirs))
    for field in workloads.PATCHED_POD_FIELDS:
        if value := own.take(field) or shared.take(field):
            draft.patch_pod({field: value}, own.name(field))
    if annotations := own.take("serviceAccount.annotations", dict):
        draft.patch("ServiceAccount", {"metadata": {"annotations": annotations}}, own.name("serviceAccount"))
    if draft.workload is SERVER:
        draft.copy(own, "service.type", "service.annotations")
        for field in workloads.SERVICE_FIELDS:
            if value := own.take(f"service.{field}"):
                draft.patch("Service", {"spec": {field: value}}, own.name(f"service.{field}"))


def _read_redis(harvest: Harvest, values: Fields) -> None:
    instance, external = harvest.workloads(""), values["externalRedis"]
    if values.peek("redis-ha.enabled") is True:
        values.take("redis-ha")
        workloads.locate(harvest, REDIS, "argocd-redis-ha-haproxy:6379", values.name("redis-ha"))
    elif host := external.take("host", str):
        instance.put("spec.redis.enabled", False, external.name())
        workloads.locate(harvest, REDIS, f"{host}:{external.take('port') or 6379}", external.name("host"))
        if username := external.take("username", str):
            instance.put("spec.locations.redis.username", username, external.name("username"))
        password, existing = external.take("password", str), external.take("existingSecret", str)
        if existing or password:
            in_existing = {"name": existing or REDIS_SECRET, "key": "redis-password"}
            ref = in_existing if existing else harvest.hide("redis", password, external.name("password"))
            instance.put("spec.locations.redis.passwordSecretRef", ref, external.name())


def _read_entrances(harvest: Harvest, values: Fields) -> None:
    domain = values.peek("global.domain")
    ingress, route, gateway = (values[f"server.{key}"] for key in ("ingress", "route", "httproute"))
    if ingress.take("enabled", bool):
        tls = ingress.maps("tls") or ingress.maps("extraTls")
        secret = tls[0].get("secretName") if tls else ingress.take("tls", bool) and "argocd-server-tls"
        host = ingress.take("hostname", str) or _first_host(harvest, ingress, "hosts") or domain
        fields = {"host": host, "className": ingress.take("ingressClassName"), "tlsSecretName": secret}
        fields |= {} if tls or secret else {"tls": False}
        workloads.expose(harvest, "ingress", fields | _marks(ingress), ingress.name())
    if route.take("enabled", bool):
        read_charts_route(harvest, {"host": route.take("hostname") or domain, **_marks(route)}, route)
    if gateway.take("enabled", bool):
        fields = {"host": _first_host(harvest, gateway, "hostnames") or domain, **_marks(gateway)}
        workloads.expose(harvest, "httpRoute", fields | gateways(gateway.maps("parentRefs")), gateway.name())


def _first_host(harvest: Harvest, ingress: Fields, key: str) -> Any:
    first, *more = ingress.take(key, list) or [None]
    if more:
        harvest.lose(f"{ingress.name(key)} {', '.join(map(str, more))}", "an instance has one; add a patch")
    return first


def _marks(ingress: Fields) -> Obj:
    return {field: ingress.take(field, dict) for field in ("labels", "annotations")}


def _read_plugins(harvest: Harvest, values: Fields) -> list[Obj]:
    """Returns the sidecars that became ConfigManagementPlugins."""
    values.take("configs.cmp.create")
    sidecars, taken = values.maps("repoServer.extraContainers"), []
    volumes = {volume.get("name"): volume for volume in values.maps("repoServer.volumes")}
    for name, plugin in (values.take("configs.cmp.plugins", dict) or {}).items():
        source = f"{values.name('configs.cmp.plugins')}[{name}]"
        mounting = (each for each in sidecars if f"{name}.yaml" in (m.get("subPath") for m in _mounts(each)))
        if (sidecar := next(mounting, None)) is None or not isinstance(plugin, dict):
            harvest.lose(source, "no container in repoServer.extraContainers runs it")
            continue
        mounts = [
            each for each in _mounts(sidecar) if not str(each.get("mountPath")).startswith(_PLUGIN_MOUNTS)
        ]
        used = [volumes[each] for each in dict.fromkeys(m.get("name") for m in mounts) if each in volumes]
        spec = plugin | without_none({field: sidecar.get(field) for field in _SIDECAR_FIELDS})
        spec |= {"volumes": used, "volumeMounts": mounts} if mounts else {}
        if "{{" in str(spec.get("image")):  # The chart's way to say Argo CD's own image.
            del spec["image"]
        taken.append(sidecar)
        for field in sorted(sidecar.keys() - {"name", "command", "volumeMounts", *_SIDECAR_FIELDS}):
            harvest.lose(f"{source} sidecar {field}", "a ConfigManagementPlugin has no field for it")
        spec = Concealer(harvest, name, source).container(spec)
        harvest.others.append(Draft.of("ConfigManagementPlugin", name, source, spec))
    return taken


def _mounts(container: Obj) -> list[Obj]:
    return Fields(container).maps("volumeMounts")
