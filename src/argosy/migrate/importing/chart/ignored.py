"""The values that the chart would not act on. They are set aside before any reader gives them effect."""

from argosy.argocd.versions import Version
from argosy.argocd.workloads import (
    APPLICATION_SET_CONTROLLER,
    CONTROLLER,
    DEX,
    NOTIFICATIONS,
    REDIS,
    REPO_SERVER,
    SERVER,
    WORKLOADS,
)
from argosy.migrate.importing.fields import Fields
from argosy.migrate.importing.harvest import Harvest

_EXTRAS = (APPLICATION_SET_CONTROLLER, NOTIFICATIONS)
_READ_BY = {
    "enabled": (DEX, REDIS, *_EXTRAS),
    "replicas": (CONTROLLER, SERVER, REPO_SERVER, APPLICATION_SET_CONTROLLER),
    "replicaCount": (APPLICATION_SET_CONTROLLER,),
    "hostNetwork": (CONTROLLER, SERVER, REPO_SERVER),
    "lifecycle": (SERVER, REPO_SERVER),
    "hostAliases": (),
    **dict.fromkeys(
        ("env", "envFrom", "volumes", "volumeMounts"), (CONTROLLER, SERVER, REPO_SERVER, DEX, REDIS)
    ),
    **dict.fromkeys(("extraEnv", "extraEnvFrom", "extraVolumes", "extraVolumeMounts"), _EXTRAS),
}
"""The keys that only some workloads have."""
_UNTIL = {
    "applicationSet.enabled": (6, 9),
    **dict.fromkeys(("server.config", "server.rbacConfig", "server.ingress.hosts"), (6, 0)),
    **dict.fromkeys(("configs.tlsCerts", "configs.gpgKeys", "configs.knownHosts"), (6, 0)),
    "applicationSet.replicaCount": (6, 0),
}
"""For each old key, the first version of the chart that ignores it."""
_SINCE = {"server.ingress.hostname": (6, 0), "global.domain": (6, 1), "server.httproute": (8, 0)}
_SERVICE_TYPES = {
    **dict.fromkeys(("loadBalancerClass", "loadBalancerIP", "loadBalancerSourceRanges"), ("LoadBalancer",)),
    "externalTrafficPolicy": ("LoadBalancer", "NodePort"),
}
_SWITCHES = {
    **{f"configs.{block}": "create" for block in ("cm", "params", "rbac", "ssh", "tls", "cmp")},
    "configs.secret": "createSecret",
}


def set_ignored_aside(harvest: Harvest, values: Fields) -> None:
    for workload in WORKLOADS:
        for key in (key for key, readers in _READ_BY.items() if workload not in readers):
            values.set_aside(f"{workload.key}.{key}", "the chart ignores it for this workload")
        if values.peek(f"{workload.key}.autoscaling.enabled") is True:
            values.set_aside(f"{workload.key}.replicas", "the chart ignores it beside autoscaling")
        if values.effective(f"{workload.key}.serviceAccount.create") is False:
            values.set_aside(
                f"{workload.key}.serviceAccount.annotations", "the chart ignores it without create"
            )
    _set_old_keys_aside(harvest, values)
    for block, switch in _SWITCHES.items():
        if values[block].effective(switch) is False:
            why = f"the chart ignores it while {switch} is false; import the object that you make instead"
            values.set_aside(block, why)
    _set_idle_redis_aside(values)
    service = values["server.service"]
    for key, types in _SERVICE_TYPES.items():
        if service.effective("type") not in types:
            service.set_aside(key, f"the chart ignores it for the type {service.effective('type')}")


def is_created(values: Fields, block: str) -> bool:
    return not values.is_set_aside(f"configs.{block}")


def _set_old_keys_aside(harvest: Harvest, values: Fields) -> None:
    """Values do not name their chart's version, but some keys give it away."""
    signs = {place: since for place, since in _SINCE.items() if values.peek(place)}
    argocd = Version.of_image(f"argocd:{values.peek('global.image.tag')}")
    if argocd and argocd >= Version(2, 12):
        signs["global.image.tag"] = (7, 4)
    for place, until in _UNTIL.items():
        version = "{}.{}".format(*until)
        if sign := next((sign for sign, since in signs.items() if since >= until), None):
            values.set_aside(place, f"the chart ignores it since {version}, and {sign} points to a later one")
        elif values.peek(place) not in (None, True, {}, []):
            harvest.remark(values.name(place), f"it takes effect, but from {version} on the chart ignores it")


def _set_idle_redis_aside(values: Fields) -> None:
    is_ha = values.peek("redis-ha.enabled") is True
    if is_ha:
        values.set_aside("redis", "the chart ignores it beside redis-ha")
    if values.effective("redis-ha.haproxy.enabled" if is_ha else "redis.enabled") is not False:
        values.set_aside("externalRedis", "the chart does not connect to it while its own redis is on")
