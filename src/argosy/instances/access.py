"""What an instance may do in the cluster.

With scope Namespaces it gets `admin` and no more, so its creator gains nothing: in its own namespace, and
in those that carry its label, which only someone who may edit Namespaces can set.
"""

from collections.abc import Iterator, Sequence

from argosy.argocd.cluster_secret import (
    IN_CLUSTER_NAME,
    IN_CLUSTER_SERVER,
    cluster_secret,
    registered_clusters,
    server_identity,
)
from argosy.argocd.workloads import CONTROLLER, MANAGED_BY_LABEL, PART_OF, SERVER, Workload
from argosy.core.apikinds import (
    APP_PROJECT,
    CLUSTER_ROLE,
    CLUSTER_ROLE_BINDING,
    NAMESPACE,
    ROLE,
    ROLE_BINDING,
    SECRET,
    SERVICE_ACCOUNT,
)
from argosy.core.findings import Finding, warning
from argosy.core.marks import is_owned_by, is_paused
from argosy.core.names import unique_name
from argosy.core.objects import ApiKind, Obj, Ref, is_deleting, ref_of
from argosy.core.plan import Child, Plan
from argosy.core.selectors import Selector
from argosy.core.world import Mode, World
from argosy.instances.context import Context
from argosy.instances.rules import OWN_NAMESPACE_RULES, cluster_rules
from argosy.platform.model import PLATFORM_NAME, Platform

IN_CLUSTER_SECRET = "argocd-in-cluster"
_DEPLOYERS = (CONTROLLER, SERVER)


def service_accounts(context: Context) -> list[Obj]:
    return [
        SERVICE_ACCOUNT.new(workload.name, context.namespace, labels=workload.labels)
        for workload in context.spec.running
    ]


def grants(context: Context) -> list[Child]:
    """Rights come before the list of namespaces that relies on them."""
    children = []
    for workload in context.spec.running:
        if rules := OWN_NAMESPACE_RULES.get(workload):
            children += _role(context, workload, ROLE.ref(workload.name, context.namespace), rules)
        if context.spec.scope == "Cluster" and (rules := cluster_rules(context, workload)):
            name = unique_name(workload.name, context.namespace)
            children += _role(context, workload, CLUSTER_ROLE.ref(name), rules)
    if _is_confined(context):
        children += _admin_bindings(context)
        if not _rival_secret(context):
            children.append(Child(_in_cluster_secret(context.instance.ref, context.world)))
    return children


def default_project(context: Context) -> list[Child]:
    """The server makes this when it starts. Without one, no one would."""
    if context.spec.runs(SERVER) or not context.spec.runs(CONTROLLER):
        return []
    spec = {
        "sourceRepos": ["*"],
        "destinations": [{"server": "*", "namespace": "*"}],
        "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
    }
    return [Child(APP_PROJECT.new("default", context.namespace, spec=spec), retain=True, if_absent=True)]


def access_findings(context: Context) -> Iterator[Finding]:
    if _is_confined(context) and (rival := _rival_secret(context)):
        problem = (
            f"Secret {rival} already tells Argo CD about this cluster, so Argosy does not list namespaces"
        )
        yield warning(
            "spec.scope", problem, "delete it, or keep its `namespaces` current", "ClusterSecretExists"
        )


def destinations(context: Context) -> list[str] | None:
    return _reachable(context.instance.ref, context.world) if _is_confined(context) else None


def withdrawn(instance: Ref, world: World) -> list[Ref]:
    """The rights that others have taken back. They go whatever else fails, which pruning would not."""
    children = [ref_of(child) for child in world.children(instance)]
    managed = _managed(instance, world)
    refs = [ref for ref in children if ref.api_kind == ROLE_BINDING and ref.namespace not in managed]
    # A Platform that is invalid, or missing as in the middle of a restore, withdraws nothing.
    valid = [platform for platform in world.resources(Platform) if platform.name == PLATFORM_NAME]
    if valid and not valid[0].spec.trusts(instance.namespace):
        refs += [ref for ref in children if ref.api_kind in (CLUSTER_ROLE_BINDING, CLUSTER_ROLE)]
    return refs


def is_admin_binding(instance: Ref, ref: Ref, world: World) -> bool:
    """The only object that an instance makes in another namespace."""
    return ref == _admin_binding(instance, ref.namespace)


def revocation(obj: Obj, world: World) -> Plan:
    """All that is done for an instance whose plan is blocked."""
    instance = ref_of(obj)
    listing = is_owned_by(world.get(SECRET.ref(IN_CLUSTER_SECRET, instance.namespace)), instance)
    objects = [Child(_in_cluster_secret(instance, world))] if listing else []
    return Plan(objects=objects, remove=withdrawn(instance, world))


def while_paused(obj: Obj, world: World) -> Plan:
    """The pause is the instance's own, and must not hold on to what another namespace has taken back."""
    return revocation(obj, world) if withdrawn(ref_of(obj), world) else Plan()


def _is_confined(context: Context) -> bool:
    return context.spec.scope == "Namespaces" and any(map(context.spec.runs, _DEPLOYERS))


def _managed(instance: Ref, world: World) -> list[str]:
    """Its own namespace first. Nothing can be granted in one that is being deleted."""
    labelled = world.list(NAMESPACE, selector=Selector.of({MANAGED_BY_LABEL: instance.namespace}))
    names = (namespace["metadata"]["name"] for namespace in labelled if not is_deleting(namespace))
    return list(dict.fromkeys([instance.namespace, *names]))


def _reachable(instance: Ref, world: World) -> list[str]:
    """Only where its right has arrived: what Argo CD may not list in one namespace, it drops in all."""
    own, *others = _managed(instance, world)
    if world.mode is Mode.LIVE or is_paused(world.get(instance)):
        bindings = {namespace: world.get(_admin_binding(instance, namespace)) for namespace in others}
        others = [namespace for namespace in others if is_owned_by(bindings[namespace], instance)]
    return sorted([own, *others])


def _admin_binding(instance: Ref, namespace: str) -> Ref:
    return ROLE_BINDING.ref(unique_name("argocd", instance.namespace), namespace)


def _admin_bindings(context: Context) -> list[Child]:
    deployers = [workload for workload in _DEPLOYERS if context.spec.runs(workload)]
    fields = _binding(context, CLUSTER_ROLE.ref("admin"), deployers)
    refs = (
        _admin_binding(context.instance.ref, name) for name in _managed(context.instance.ref, context.world)
    )
    return [
        Child(
            ROLE_BINDING.new(ref.name, ref.namespace, labels=PART_OF, **fields),
            independent=ref.namespace != context.namespace,
        )
        for ref in refs
    ]


def _in_cluster_secret(instance: Ref, world: World) -> Obj:
    return cluster_secret(
        IN_CLUSTER_SECRET,
        instance.namespace,
        name=IN_CLUSTER_NAME,
        server=IN_CLUSTER_SERVER,
        namespaces=_reachable(instance, world),
    )


def _rival_secret(context: Context) -> str | None:
    """Argo CD must not have two Secrets for one server, and the one that was there first stays."""
    if context.live(SECRET, IN_CLUSTER_SECRET) is not None:
        return None
    here = server_identity(IN_CLUSTER_SERVER)
    clusters = registered_clusters(context.world, context.namespace)
    return next(
        (cluster.secret_name for cluster in clusters if server_identity(cluster.server) == here), None
    )


def _role(context: Context, workload: Workload, role: Ref, rules: list[Obj]) -> list[Child]:
    def new(api_kind: ApiKind, fields: Obj) -> Child:
        return Child(api_kind.new(role.name, role.namespace, labels=workload.labels, **fields))

    binding_kind = ROLE_BINDING if role.namespace else CLUSTER_ROLE_BINDING
    return [new(role.api_kind, {"rules": rules}), new(binding_kind, _binding(context, role, [workload]))]


def _binding(context: Context, role: Ref, workloads: Sequence[Workload]) -> Obj:
    return {
        "roleRef": {"apiGroup": role.api_kind.group, "kind": role.api_kind.kind, "name": role.name},
        "subjects": [
            {"kind": SERVICE_ACCOUNT.kind, "name": workload.name, "namespace": context.namespace}
            for workload in workloads
        ],
    }
