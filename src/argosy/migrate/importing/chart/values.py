"""Finds the chart's values among the input, and reads those that are about the install as a whole."""

from argosy.argocd.workloads import REDIS, REPO_SERVER, WORKLOADS
from argosy.core.merging import deep_merge
from argosy.core.objects import Obj, dig
from argosy.migrate.importing import ingresses, workloads
from argosy.migrate.importing.chart.defaults import DEFAULTS
from argosy.migrate.importing.chart.ignored import set_ignored_aside
from argosy.migrate.importing.chart.plugins import Plugins, read_plugins
from argosy.migrate.importing.chart.pods import PodValues
from argosy.migrate.importing.chart.settings import read_settings
from argosy.migrate.importing.chart.templates import Templates
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest
from argosy.migrate.importing.routes import read_charts_route

_TOP_LEVEL = {"global", "configs", "redis-ha", "externalRedis", "crds", "commitServer"}
_ELSEWHERE = {
    "crds": "`argosy install` brings Argo CD's CRDs",
    "extraObjects": "apply these objects yourself",
    "nameOverride": "an instance's objects have the standard names",
    "fullnameOverride": "an instance's objects have the standard names",
    "notifications.secret": "keep it in argocd-notifications-secret, as `adopt` does",
    **{
        f"{key}.autoscaling": "keep the HorizontalPodAutoscaler, to which an instance leaves the replicas"
        for key in ("server", "repoServer")
    },
}


def values_in(harvest: Harvest, documents: list[Obj]) -> Fields | None:
    """Merged as Helm merges its files, the last winning. None if none holds values of this chart."""
    merged: Obj = {}
    for document in documents:
        merged = deep_merge(merged, document)
    key = next((key for key in ("argo-cd", "argocd") if isinstance(merged.get(key), dict)), None)
    if key is None and merged.keys() & {*_TOP_LEVEL, *(workload.key for workload in WORKLOADS)}:
        return harvest.read(merged, "", DEFAULTS)
    rest = harvest.read(merged, "")
    rest.explain("", "it is no value of the argo-cd chart")
    if key is None:
        return None
    # Helm shows an umbrella chart's `global` to its dependencies.
    shared = deep_merge(dig(merged, key, "global", default={}), rest.take("global") or {})
    return harvest.read(rest.take(key) | {"global": shared}, f"{key}.", DEFAULTS) if merged[key] else None


def read_values(harvest: Harvest, values: Fields, release_namespace: str) -> None:
    override = values.peek("namespaceOverride")
    if override and harvest.namespace in ("", override):
        harvest.namespace = values.take("namespaceOverride", str) or ""
    harvest.namespace = harvest.namespace or release_namespace
    instance, templates = (
        harvest.workloads("the chart's values"),
        Templates(harvest, values, release_namespace),
    )
    for place, why in _ELSEWHERE.items():
        values.explain(place, why)
    set_ignored_aside(harvest, values)
    if values.take("createClusterRoles", bool) is not False:
        instance.put("spec.scope", "Cluster", values.name("createClusterRoles"))
    read_settings(harvest, values)
    _read_images(harvest, values["global.image"])
    plugins = read_plugins(harvest, values, templates)
    for workload in WORKLOADS:
        if not values.is_set_aside(workload.key):
            PodValues(harvest, workload, values, templates).read(
                plugins if workload is REPO_SERVER else Plugins()
            )
    _read_redis(harvest, values)
    _read_monitoring(harvest, values)
    _read_entrances(harvest, values, templates)
    if values.take("global.networkPolicy.create", bool) is False:
        instance.put("spec.networkPolicies.enabled", False, values.name("global.networkPolicy.create"))


def _read_images(harvest: Harvest, image: Fields) -> None:
    if tag := image.take("tag", str):
        repository = image.take("repository", str) or workloads.ARGOCD_IMAGE
        workloads.set_image(harvest, f"{repository}:{tag}", image.name())
    else:
        harvest.remark(image.name("tag"), "without it the version is the chart's; set spec.version to that")
        image.explain("repository", "without a tag it names no image; set spec.images.argocd")
    if image.peek("imagePullPolicy") != image.default("imagePullPolicy") and image.take(
        "imagePullPolicy", str
    ):
        harvest.workloads("").put("spec.images.pullPolicy", image.peek("imagePullPolicy"), image.name())


def _read_redis(harvest: Harvest, values: Fields) -> None:
    instance, external = harvest.workloads(""), values["externalRedis"]
    if values.peek("redis-ha.enabled") is True and values.effective("redis-ha.haproxy.enabled"):
        values.take("redis-ha")
        workloads.locate(harvest, REDIS, "argocd-redis-ha-haproxy:6379", values.name("redis-ha"))
        harvest.remark(
            values.name("redis-ha"), "its address starts with the release's name, taken to be argocd"
        )
    elif host := external.take("host", str):
        instance.put("spec.redis.enabled", False, external.name())
        workloads.locate(harvest, REDIS, f"{host}:{external.take('port') or 6379}", external.name("host"))
        if existing := external.take("existingSecret", str):
            ref = {"name": existing, "key": "redis-password"}
            instance.put("spec.locations.redis.passwordSecretRef", ref, external.name())
            external.set_aside("password", "the chart takes the one in existingSecret")
        if username := external.take("username", str):
            instance.put("spec.locations.redis.username", username, external.name("username"))
        if password := external.take("password", str):
            ref = harvest.hide("redis", password, external.name("password"))
            instance.put("spec.locations.redis.passwordSecretRef", ref, external.name())


def _read_monitoring(harvest: Harvest, values: Fields) -> None:
    """The chart has a ServiceMonitor for each workload, and an instance one setting for all."""
    instance, monitors = harvest.workloads(""), list[Fields]()
    running = (
        each for each in WORKLOADS if each is not REDIS and values.peek(f"{each.key}.enabled") is not False
    )
    for metrics in (values[f"{workload.key}.metrics"] for workload in running):
        if metrics.peek("enabled") is True and metrics.take("serviceMonitor.enabled", bool):
            metrics.settle("enabled")
            monitors.append(metrics["serviceMonitor"])
        metrics.explain("enabled", "an instance always has its Services for metrics", lost=False)
    if not monitors:
        return
    switches = ", ".join(monitor.name("enabled") for monitor in monitors)
    instance.put("spec.monitoring.enabled", True, switches)
    harvest.remark(switches, "spec.monitoring covers every workload, and adds alert rules")
    interval = monitors[0].effective("interval")
    instance.put("spec.monitoring.interval", interval, monitors[0].name("interval"))
    for monitor in monitors:
        monitor.expect("interval", interval)
        monitor.explain("interval", f"an instance scrapes all alike, every {interval}")
        for key, label in (monitor.entries("selector") | monitor.entries("additionalLabels")).items():
            if label.take() is not None:
                instance.put(("spec", "monitoring", "labels", key), label.peek(), label.name())


def _read_entrances(harvest: Harvest, values: Fields, templates: Templates) -> None:
    ingress, route, gateway = (values[f"server.{key}"] for key in ("ingress", "route", "httproute"))

    def domain() -> str | None:
        given: str | None = values.take("global.domain", str)
        return given

    if ingress.take("enabled", bool):
        named = ingress.peek("hostname") or ingress.peek("hosts")
        host = templates.take(ingress["hostname"], str) or ingresses.first_host(ingress, "hosts")
        host = host if named else domain() or values.default("global.domain")
        fields = {block: templates.entries(ingress[block]) for block in ("labels", "annotations")}
        class_name = templates.take(ingress["ingressClassName"], str)
        given = {"host": host, "className": class_name, **fields, **_tls(ingress, host, templates)}
        workloads.expose(harvest, "ingress", given, ingress.name())
    if route.take("enabled", bool):
        read_charts_route(harvest, {"host": route.take("hostname") or domain(), **_marks(route)}, route)
    if gateway.take("enabled", bool):
        given = ingresses.read_http_route(gateway) | _marks(gateway)
        workloads.expose(harvest, "httpRoute", given | {"host": given["host"] or domain()}, gateway.name())


def _tls(ingress: Fields, host: str | None, templates: Templates) -> Obj:
    """Before 6.0, `tls` was a list."""
    if ingress.take("tls", bool):
        return {"tlsSecretName": "argocd-server-tls"}
    if ingress.items("tls"):
        return ingresses.read_tls(ingress, "tls", host)
    for entry in ingress.items("extraTls")[:1]:
        entry.expect("hosts", [host], [ingress.peek("hostname")])
        return {"tlsSecretName": templates.take(entry["secretName"], str)}
    return {"tls": False}


def _marks(ingress: Fields) -> Obj:
    return {field: ingress.take(field, dict) for field in ("labels", "annotations")}
