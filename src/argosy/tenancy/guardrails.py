"""The quota, default requests and network policy of a team's namespace."""

from collections.abc import Iterator

from argosy.argocd import workloads
from argosy.argocd.workloads import DEX, REDIS, REPO_SERVER
from argosy.core.apikinds import LIMIT_RANGE, NETWORK_POLICY, RESOURCE_QUOTA
from argosy.core.fields import amount_of
from argosy.core.findings import Finding, did_you_mean, error, warning
from argosy.core.marks import API_VERSION
from argosy.core.objects import ApiKind, Obj
from argosy.core.world import World
from argosy.platform.model import EgressRule, TenancyRules
from argosy.platform.model.guardrails import STANDARD_QUOTA_NAMES
from argosy.tenancy.metadata import NAME_LABEL
from argosy.tenancy.model import Limits, NetworkPolicies, Quota, XNamespace

GUARDRAIL_KINDS = (LIMIT_RANGE, RESOURCE_QUOTA, NETWORK_POLICY)
GUARDRAIL_NAME = "argosy"

_INSTANCE = ApiKind(API_VERSION, "ArgoCDInstance")
# A quota on these refuses every container that states no limit, so only the team can ask for one.
_ONLY_ON_REQUEST = ("limits.cpu", "limits.memory")
# To any address, since a node's own cache is in no namespace. OpenShift's servers listen on 5353.
_DNS = (
    {"ports": [{"port": 53, "protocol": protocol} for protocol in ("UDP", "TCP")]},
    {
        "to": [{"namespaceSelector": {"matchLabels": {NAME_LABEL: "openshift-dns"}}}],
        "ports": [{"port": 5353, "protocol": protocol} for protocol in ("UDP", "TCP")],
    },
)


def check_quota(quota: Quota, rules: TenancyRules) -> Iterator[Finding]:
    if quota.resources and quota.resources not in rules.sizes:
        remedy = did_you_mean(quota.resources, rules.sizes, f"use one of {', '.join(sorted(rules.sizes))}")
        problem = f'"{quota.resources}" is not one of the Platform\'s sizes'
        yield error("spec.quota.resources", problem, remedy, "Forbidden")
    for field in ("cpu", "memory", "pods", "storage"):
        amount = getattr(quota, field)
        if amount is not None and amount_of(str(amount)) > amount_of(limit := _most(field, rules)):
            problem = f"{amount} is more than the Platform allows"
            yield error(f"spec.quota.{field}", problem, f"ask for at most {limit}", "Forbidden")
    yield from _check_hard(quota.hard, rules.max_hard)


def _check_hard(asked: dict[str, str], allowed: dict[str, str]) -> Iterator[Finding]:
    for name, amount in asked.items():
        path = ("spec", "quota", "hard", name)
        if name not in allowed:
            remedy = "remove it, or have the platform team add it there"
            if name not in STANDARD_QUOTA_NAMES:  # Those resemble each other, and are no slips.
                remedy = did_you_mean(name, allowed, remedy)
            yield error(path, "is not among the Platform's tenancy.maxHard", remedy, "Forbidden")
        elif amount_of(amount) > amount_of(allowed[name]):
            problem = f"{amount} is more than the Platform allows"
            yield error(path, problem, f"ask for at most {allowed[name]}", "Forbidden")


def _most(field: str, rules: TenancyRules) -> str:
    if field == "storage":
        return rules.max_storage
    return max((str(getattr(size, field)) for size in rules.sizes.values()), key=amount_of)


def guardrails(team: XNamespace, rules: TenancyRules, world: World, *, adopted: bool) -> list[Obj]:
    """An adopted Namespace gets only what its file names: anything more could stop what runs there."""
    spec = team.spec
    quota = spec.quota or (None if adopted else Quota())
    network = spec.network_policies or (None if adopted else NetworkPolicies())
    objects = []
    # First, because a quota refuses every Pod without requests.
    if quota or spec.limits:
        objects.append(_limit_range(team.name, spec.limits, rules))
    if quota:
        objects.append(resource_quota(team.name, quota, rules))
    if network:
        pods = _covered_pods(team.name, world) if spec.clusters is None else {}
        objects.append(_network_policy(team.name, network, rules, pods))
    return objects


def size_name(quota: Quota | None, rules: TenancyRules, *, adopted: bool) -> str:
    if quota is None:
        return "none" if adopted else rules.default_size
    explicit = any(amount is not None for amount in (quota.cpu, quota.memory, quota.pods))
    return "custom" if explicit else quota.resources or rules.default_size


def _limit_range(namespace: str, limits: Limits | None, rules: TenancyRules) -> Obj:
    own, default = limits or rules.container_defaults, rules.container_defaults
    requests = {"cpu": own.cpu or default.cpu, "memory": own.memory or default.memory}
    spec = {"limits": [{"type": "Container", "defaultRequest": requests}]}
    return LIMIT_RANGE.new(GUARDRAIL_NAME, namespace, spec=spec)


def resource_quota(namespace: str, quota: Quota, rules: TenancyRules) -> Obj:
    size = rules.sizes[quota.resources or rules.default_size]
    hard = {
        "requests.cpu": quota.cpu or size.cpu,
        "requests.memory": quota.memory or size.memory,
        "requests.storage": quota.storage or rules.max_storage,
        "pods": str(size.pods if quota.pods is None else quota.pods),
    }
    hard |= {name: most for name, most in rules.max_hard.items() if name not in _ONLY_ON_REQUEST}
    return RESOURCE_QUOTA.new(GUARDRAIL_NAME, namespace, spec={"hard": hard | quota.hard})


def _network_policy(namespace: str, network: NetworkPolicies, rules: TenancyRules, pods: Obj) -> Obj:
    """One object, so that there is no moment at which the denial holds and its exceptions do not."""
    peers: list[Obj] = [{"podSelector": {}}] if network.allow_all_inside_namespace else []
    names = sorted(set(network.allow_from_namespaces))
    selectors = [
        *({"matchLabels": {NAME_LABEL: name}} for name in names),
        *(allowed.model_dump(by_alias=True, exclude_defaults=True) for allowed in rules.allow_ingress_from),
    ]
    peers += [{"namespaceSelector": selector} for selector in selectors]
    # A rule with no peers would let everyone in.
    ingress = {"ingress": [{"from": peers}]} if peers else {}
    spec = {"podSelector": pods, "policyTypes": ["Ingress"], **ingress}
    if network.egress is not None:
        inside: list[Obj] = [{"to": [{"podSelector": {}}]}] if network.allow_all_inside_namespace else []
        allowed = map(_egress_rule, [*rules.allow_egress_to, *network.egress])
        spec |= {"policyTypes": ["Ingress", "Egress"], "egress": [*_DNS, *inside, *allowed]}
    return NETWORK_POLICY.new(GUARDRAIL_NAME, namespace, spec=spec)


def _egress_rule(rule: EgressRule) -> Obj:
    peer: Obj
    if rule.cidr:
        peer = {"ipBlock": {"cidr": rule.cidr} | ({"except": rule.except_} if rule.except_ else {})}
    else:
        peer = {"namespaceSelector": {"matchLabels": {NAME_LABEL: rule.namespace}}}
        if rule.pod_selector:
            peer["podSelector"] = rule.pod_selector.model_dump(by_alias=True, exclude_defaults=True)
    ports: list[Obj] = [{"port": port, "protocol": rule.protocol or "TCP"} for port in rule.ports]
    if rule.protocol and not ports:
        ports = [{"protocol": rule.protocol}]
    return {"to": [peer]} | ({"ports": ports} if ports else {})


def check_egress(team: XNamespace, rules: TenancyRules, world: World) -> Iterator[Finding]:
    egress = team.spec.network_policies and team.spec.network_policies.egress
    if egress is None or any(rule.cidr for rule in [*egress, *rules.allow_egress_to]):
        return
    if world.list(_INSTANCE, team.name):
        problem = "has no cidr, so the Argo CD in this namespace cannot reach the API server"
        remedy = "add the addresses and port from `kubectl get endpointslice kubernetes -n default`"
        yield warning("spec.networkPolicies.egress", problem, remedy)


def _covered_pods(namespace: str, world: World) -> Obj:
    """All but an instance's backends. Policies add up, so this one would open what theirs close.

    A Pod that no policy selects is open to all, so a backend is left out only while its own policy exists.
    """
    if not world.list(_INSTANCE, namespace):
        return {}
    backends = [
        workload.name
        for workload in (DEX, REDIS, REPO_SERVER)
        if world.get(NETWORK_POLICY.ref(workload.network_policy, namespace))
    ]
    others = {"key": workloads.NAME_LABEL, "operator": "NotIn", "values": backends}
    return {"matchExpressions": [others]} if backends else {}
