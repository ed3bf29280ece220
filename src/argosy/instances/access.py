"""What an instance may do in the cluster.

With scope Namespaces it gets `admin` and no more, so its creator gains nothing: in its own namespace, and
in those that it accepts and that carry its label, which only someone who may edit Namespaces can set.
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
from argosy.instances.model.invitations import ADMIN_ROLE, admin_binding, is_admin_in
from argosy.instances.rules import OWN_NAMESPACE_RULES, cluster_rules
from argosy.platform.model import PLATFORM_NAME, Platform

IN_CLUSTER_SECRET = "argocd-in-cluster"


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
    if context.spec.is_confined:
        children.append(Child(_admin_binding(context, context.namespace)))
        if not _rival_secret(context):
            children.append(
                Child(_in_cluster_secret(context.instance.ref, _accepted(context), context.world))
            )
    return children


def grants_elsewhere(context: Context) -> list[Child]:
    namespaces = _accepted(context) if context.spec.is_confined else []
    return [Child(_admin_binding(context, namespace)) for namespace in namespaces]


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
    if context.spec.is_confined and (rival := _rival_secret(context)):
        problem = (
            f"Secret {rival} already tells Argo CD about this cluster, so Argosy does not list namespaces"
        )
        yield warning(
            "spec.scope", problem, "delete it, or keep its `namespaces` current", "ClusterSecretExists"
        )


def destinations(context: Context) -> list[str] | None:
    if not context.spec.is_confined:
        return None
    return _reachable(context.instance.ref, _accepted(context), context.world)


def withdrawn(instance: Ref, world: World) -> list[Ref]:
    """The rights that others have taken back. They go whatever else fails, which pruning would not."""
    children = [ref_of(child) for child in world.children(instance)]
    managed = {instance.namespace, *_inviting(instance, world)}
    refs = [ref for ref in children if ref.api_kind == ROLE_BINDING and ref.namespace not in managed]
    # A Platform that is invalid, or missing as in the middle of a restore, withdraws nothing.
    valid = [platform for platform in world.resources(Platform) if platform.name == PLATFORM_NAME]
    if valid and not valid[0].spec.trusts(instance.namespace):
        refs += [ref for ref in children if ref.api_kind in (CLUSTER_ROLE_BINDING, CLUSTER_ROLE)]
    return refs


def is_admin_binding(instance: Ref, ref: Ref, world: World) -> bool:
    """The only object that an instance makes in another namespace."""
    return ref == admin_binding(instance, ref.namespace)


def is_elsewhere(instance: Ref, child: Ref) -> bool:
    """Whatever another namespace does to its binding is its own trouble, which its XNamespace reports."""
    return child.namespace not in ("", instance.namespace)


def revocation(obj: Obj, world: World) -> Plan:
    """All that is done for an instance whose plan is blocked."""
    instance = ref_of(obj)
    listing = is_owned_by(world.get(SECRET.ref(IN_CLUSTER_SECRET, instance.namespace)), instance)
    objects = [Child(_in_cluster_secret(instance, _inviting(instance, world), world))] if listing else []
    return Plan(objects=objects, remove=withdrawn(instance, world))


def while_paused(obj: Obj, world: World) -> Plan:
    """The pause is the instance's own, and must not hold on to what another namespace has taken back."""
    return revocation(obj, world) if withdrawn(ref_of(obj), world) else Plan()


def _inviting(instance: Ref, world: World) -> list[str]:
    """The other namespaces that bear its label. Nothing can be granted in one that is being deleted."""
    labelled = world.list(NAMESPACE, selector=Selector.of({MANAGED_BY_LABEL: instance.namespace}))
    names = (namespace["metadata"]["name"] for namespace in labelled if not is_deleting(namespace))
    return [name for name in names if name != instance.namespace]


def _accepted(context: Context) -> list[str]:
    return list(filter(context.spec.accepts, _inviting(context.instance.ref, context.world)))


def _reachable(instance: Ref, others: list[str], world: World) -> list[str]:
    """Only where its right has arrived: what Argo CD may not list in one namespace, it drops in all."""
    if world.mode is Mode.LIVE or is_paused(world.get(instance)):
        others = [namespace for namespace in others if is_admin_in(namespace, instance, world)]
    return sorted([instance.namespace, *others])


def _admin_binding(context: Context, namespace: str) -> Obj:
    ref = admin_binding(context.instance.ref, namespace)
    deployers = [workload for workload in (CONTROLLER, SERVER) if context.spec.runs(workload)]
    fields = _binding(context, CLUSTER_ROLE.ref(ADMIN_ROLE), deployers)
    return ROLE_BINDING.new(ref.name, ref.namespace, labels=PART_OF, **fields)


def _in_cluster_secret(instance: Ref, others: list[str], world: World) -> Obj:
    return cluster_secret(
        IN_CLUSTER_SECRET,
        instance.namespace,
        name=IN_CLUSTER_NAME,
        server=IN_CLUSTER_SERVER,
        namespaces=_reachable(instance, others, world),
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
