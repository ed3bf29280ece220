"""Puts Argosy on a cluster. Safe to repeat, and to upgrade with."""

from functools import partial

from argosy.core.apikinds import CLUSTER_ROLE, CRD, DEPLOYMENT, POD
from argosy.core.kind import Catalog
from argosy.core.marks import OPERATOR_NAME
from argosy.core.objects import ApiKind, Obj, api_kind_of, dig, is_deleting, labels_of, ref_of
from argosy.core.selectors import Selector
from argosy.core.status import condition_of, is_rolled_out
from argosy.install.argocd_crds import argocd_crds
from argosy.install.installation import VERSION_LABEL, Installation
from argosy.install.manifests import manifests
from argosy.install.monitoring import monitoring_objects
from argosy.install.rbac import admin_roles
from argosy.install.waiting import Report, until_clear
from argosy.install.workload import POD_LABELS
from argosy.kinds import CATALOG
from argosy.kube.client import Client
from argosy.kube.errors import KubeError

FIELD_MANAGER = "argosy-install"


async def install(
    client: Client,
    installation: Installation,
    *,
    upgrade_argocd_crds: bool = False,
    catalog: Catalog = CATALOG,
    report: Report = lambda message: None,
    timeout: float = 120,
) -> None:
    """Returns once all kinds are served and admins may use them. The operator may still be starting."""
    await _settle_monitoring(client, installation, report)
    argocd = []
    for crd in argocd_crds():
        if upgrade_argocd_crds or await client.get(ref_of(crd), metadata_only=True) is None:
            argocd.append(crd)
        else:
            report(f"{ref_of(crd)} is there already, and is left as it is")
    objects = [*argocd, *manifests(installation, catalog)]
    for obj in objects:
        if await _is_foreign_namespace(client, obj):
            continue
        if is_deleting(await client.apply(obj, manager=FIELD_MANAGER)):
            raise KubeError(f"{ref_of(obj)} is being deleted; install again once it is gone")
        report(f"{ref_of(obj)} applied")
    for crd in (obj for obj in objects if api_kind_of(obj) == CRD):
        await until_clear(partial(_unserved, client, crd), timeout)
    for role in admin_roles(catalog):
        await until_clear(partial(_unaggregated, client, role), timeout)


async def until_operator_ready(client: Client, namespace: str, timeout: float) -> None:
    await until_clear(partial(_unready, client, namespace), timeout)


async def _settle_monitoring(client: Client, installation: Installation, report: Report) -> None:
    """Comes first, so that a cluster without the Prometheus operator is refused untouched."""
    for ref in map(ref_of, monitoring_objects(installation.namespace)):
        if installation.monitoring and await client.api(ref.api_kind) is None:
            kind = ref.api_kind.kind
            raise KubeError(
                f"the cluster has no {kind}; install the Prometheus operator, or drop --monitoring"
            )
        if not installation.monitoring and VERSION_LABEL in labels_of(await client.get(ref)):
            await client.delete(ref)
            report(f"{ref} deleted")


async def _is_foreign_namespace(client: Client, obj: Obj) -> bool:
    """Others' Pods may run there, which our Pod Security level would shut out."""
    live = await client.get(ref_of(obj)) if obj["kind"] == "Namespace" else None
    return live is not None and not is_deleting(live) and VERSION_LABEL not in labels_of(live)


async def _unserved(client: Client, crd: Obj) -> str | None:
    established = dig(condition_of(await client.get(ref_of(crd)), "Established"), "status") == "True"
    spec = crd["spec"]
    api_kind = ApiKind(f"{spec['group']}/{spec['versions'][0]['name']}", spec["names"]["kind"])
    if established and await client.api(api_kind):
        return None
    return f"{ref_of(crd)} is not served; look at its status with kubectl"


async def _unaggregated(client: Client, role: Obj) -> str | None:
    rules = dig(await client.get(CLUSTER_ROLE.ref("admin")), "rules", default=[])
    if all(rule in rules for rule in role["rules"]):
        return None
    return f"{ref_of(role)} is not part of admin; see that the controller manager runs"


async def _unready(client: Client, namespace: str) -> str | None:
    deployment = await client.get(DEPLOYMENT.ref(OPERATOR_NAME, namespace))
    if is_rolled_out(deployment):
        return None
    causes = [dig(condition_of(deployment, "ReplicaFailure"), "message")]
    for pod in await client.list(POD, namespace, Selector.of(POD_LABELS)):
        causes.append(dig(condition_of(pod, "PodScheduled"), "message"))
        for container in dig(pod, "status", "containerStatuses", default=[]):
            causes.append(dig(container, "state", "waiting", "message"))
    cause = next(filter(None, causes), f"see `kubectl -n {namespace} describe pods`")
    return f"the operator is not ready: {cause}"
