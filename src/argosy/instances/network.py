"""Services, and the NetworkPolicies that say who may use them."""

from typing import NamedTuple

from argosy.argocd.workloads import (
    APPLICATION_SET_CONTROLLER,
    CONTROLLER,
    DEX,
    NAME_LABEL,
    NOTIFICATIONS,
    REDIS,
    REPO_SERVER,
    SERVER,
    Workload,
)
from argosy.core.apikinds import NETWORK_POLICY, SERVICE
from argosy.core.objects import Obj, without_none
from argosy.instances.context import Context
from argosy.instances.ingress import service_annotations
from argosy.instances.model import InstanceSpec
from argosy.instances.model.exposure import Expose, Peer, ServiceOptions
from argosy.instances.programs import REDIS_TLS_PORT
from argosy.instances.resolver import DEPENDENCIES, PORTS


class Port(NamedTuple):
    name: str
    number: int
    target: int | None = None
    app_protocol: str | None = None

    @property
    def on_pod(self) -> int:
        return self.target or self.number

    def dump(self) -> Obj:
        fields = {"name": self.name, "port": self.number, "targetPort": self.on_pod, "protocol": "TCP"}
        return without_none({**fields, "appProtocol": self.app_protocol})


SERVICES: dict[Workload, dict[str, tuple[Port, ...]]] = {
    REDIS: {REDIS.name: (Port("tcp-redis", 6379),)},
    REPO_SERVER: {REPO_SERVER.name: (Port("server", 8081), Port("metrics", 8084))},
    # Dex speaks TLS there, and Istio would take a port called `http` for plain text.
    DEX: {DEX.name: (Port("http", 5556, app_protocol="TCP"), Port("grpc", 5557), Port("metrics", 5558))},
    CONTROLLER: {"argocd-metrics": (Port("metrics", 8082),)},
    SERVER: {
        SERVER.name: (Port("http", 80, 8080), Port("https", 443, 8080)),
        "argocd-server-metrics": (Port("metrics", 8083),),
    },
    APPLICATION_SET_CONTROLLER: {
        APPLICATION_SET_CONTROLLER.name: (Port("webhook", 7000), Port("metrics", 8080))
    },
    NOTIFICATIONS: {"argocd-notifications-controller-metrics": (Port("metrics", 9001),)},
}


def exposure_of(spec: InstanceSpec, workload: Workload) -> Expose | None:
    return getattr(spec.workload(workload), "expose", None)


def external_name(workload: Workload) -> str:
    return f"{workload.name}-external"


def services(context: Context) -> list[Obj]:
    made = []
    for workload in context.spec.running:
        for name, ports in SERVICES[workload].items():
            options = _server_options(context.spec) if name == SERVER.name else ServiceOptions()
            made.append(_service(context, workload, name, ports, options))
        if expose := exposure_of(context.spec, workload):
            made.append(_external_service(context, workload, expose))
    return made


def _server_options(spec: InstanceSpec) -> ServiceOptions:
    annotations = service_annotations(spec.server.route) | spec.server.service.annotations
    return spec.server.service.model_copy(update={"annotations": annotations})


def network_policies(context: Context) -> list[Obj]:
    if not context.spec.network_policies.enabled:
        return []
    return [
        NETWORK_POLICY.new(
            workload.network_policy,
            context.namespace,
            labels=workload.labels,
            spec={
                "podSelector": {"matchLabels": workload.selector},
                "policyTypes": ["Ingress"],
                "ingress": _ingress_rules(context, workload),
            },
        )
        for workload in context.spec.running
    ]


def _service(
    context: Context, workload: Workload, name: str, ports: tuple[Port, ...], options: ServiceOptions
) -> Obj:
    return SERVICE.new(
        name,
        context.namespace,
        labels=workload.labels | {NAME_LABEL: name},
        annotations=options.annotations,
        spec={"type": options.type, "selector": workload.selector, "ports": [port.dump() for port in ports]},
    )


def _external_service(context: Context, workload: Workload, expose: Expose) -> Obj:
    """A Service of its own, so that neither metrics nor redis' plain port are published with it."""
    service = _service(context, workload, external_name(workload), (_exposed_port(workload, expose),), expose)
    if expose.type != "ClusterIP":
        # Otherwise callers arrive from a node's address, and the NetworkPolicy cannot tell who they are.
        service["spec"]["externalTrafficPolicy"] = "Local"
    if expose.type == "LoadBalancer" and (ranges := [peer.cidr for peer in expose.allow_from if peer.cidr]):
        service["spec"]["loadBalancerSourceRanges"] = ranges
    return service


def _exposed_port(workload: Workload, expose: Expose) -> Port:
    if workload is REDIS and expose.tls_secret_name:
        return Port("tls-redis", REDIS_TLS_PORT)
    return SERVICES[workload][workload.name][0]


def _ingress_rules(context: Context, workload: Workload) -> list[Obj]:
    """Users, webhooks and scrapers come from anywhere. What other workloads depend on is closed."""
    ports = [port for ports in SERVICES[workload].values() for port in ports]
    closed = [port for port in ports if workload in PORTS and port.name != "metrics"]
    rules = []
    if opened := [port for port in ports if port not in closed]:
        rules.append(_allow(opened))
    # A rule with no callers would let everyone in.
    if callers := [{"podSelector": {"matchLabels": w.selector}} for w in _callers(context.spec, workload)]:
        rules.append(_allow(closed) | {"from": callers})
    if expose := exposure_of(context.spec, workload):
        rules.append(
            _allow([_exposed_port(workload, expose)]) | {"from": list(map(_peer, expose.allow_from))}
        )
    return rules


def _callers(spec: InstanceSpec, workload: Workload) -> list[Workload]:
    return [caller for caller in spec.running if workload in DEPENDENCIES.get(caller, ())]


def _allow(ports: list[Port]) -> Obj:
    return {"ports": [{"port": number, "protocol": "TCP"} for number in sorted({p.on_pod for p in ports})]}


def _peer(peer: Peer) -> Obj:
    if peer.cidr:
        return {"ipBlock": {"cidr": peer.cidr}}
    selectors = {"namespaceSelector": peer.namespace_selector, "podSelector": peer.pod_selector}
    fields = {
        name: selector.model_dump(by_alias=True, exclude_defaults=True)
        for name, selector in without_none(selectors).items()
    }
    if peer.namespace:
        fields["namespaceSelector"] = {"matchLabels": {"kubernetes.io/metadata.name": peer.namespace}}
    return fields
