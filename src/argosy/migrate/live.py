"""What `import` and `adopt` read from a cluster, with the rights of their user."""

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.settings_keys import CM, RBAC_CM
from argosy.argocd.workloads import CONFIG_MAPS, NOTIFICATIONS_CM, PART_OF
from argosy.core import apikinds
from argosy.core.objects import ApiKind, Obj, dig, labels_of
from argosy.core.selectors import EVERYTHING, Selector
from argosy.core.snapshot import Snapshot
from argosy.kube.client import Client
from argosy.migrate.importing.importer import MigrationError
from argosy.migrate.importing.manifests import workload_of
from argosy.platform.model import Platform, platform_of

INGRESS_KINDS = (apikinds.INGRESS, apikinds.OPENSHIFT_ROUTE, apikinds.HTTP_ROUTE)
_WORKLOADS = (apikinds.DEPLOYMENT, apikinds.STATEFUL_SET)
_COMPANIONS = (apikinds.SERVICE, apikinds.SERVICE_ACCOUNT, apikinds.NETWORK_POLICY, *INGRESS_KINDS)
_TEAMS_KINDS = (apikinds.ROLE_BINDING, apikinds.RESOURCE_QUOTA, apikinds.LIMIT_RANGE)


async def listed(
    client: Client, api_kind: ApiKind, namespace: str | None = None, selector: Selector = EVERYTHING
) -> list[Obj]:
    """Nothing, of a kind that the cluster does not serve."""
    return await client.list(api_kind, namespace, selector) if await client.api(api_kind) else []


async def read_install(client: Client, namespace: str) -> list[Obj]:
    config_maps = [await client.get(apikinds.CONFIG_MAP.ref(name, namespace)) for name in CONFIG_MAPS]
    if config_maps[CONFIG_MAPS.index(CM)] is None:
        raise MigrationError(
            f"there is no Argo CD in {namespace}, as it has no {CM}; name its namespace with -n"
        )
    objects = [obj for obj in config_maps if obj]
    notifications = await client.get(apikinds.CONFIG_MAP.ref(NOTIFICATIONS_CM, namespace))
    objects += [notifications] if notifications and notifications.get("data") else []
    objects += await client.list(apikinds.SECRET, namespace, Selector.having(TYPE_LABEL))
    for api_kind in (*_WORKLOADS, *_COMPANIONS):
        objects += filter(_is_part, await listed(client, api_kind, namespace))
    for binding in await client.list(apikinds.CLUSTER_ROLE_BINDING):
        if any(subject.get("namespace") == namespace for subject in binding.get("subjects") or ()):
            objects.append(binding)
    return objects


def _is_part(obj: Obj) -> bool:
    named = str(dig(obj, "metadata", "name")).startswith("argocd-")
    return named or PART_OF.items() <= labels_of(obj).items() or workload_of(obj) is not None


async def read_teams(client: Client, selector: Selector = EVERYTHING) -> list[Obj]:
    """`selector` chooses among the Namespaces."""
    objects = await listed(client, Platform.api_kind())
    argocd = platform_of(Snapshot(objects)).tenancy.instance_namespace
    objects += await client.list(apikinds.NAMESPACE, selector=selector)
    for api_kind in _TEAMS_KINDS:
        objects += await client.list(api_kind)
    for api_kind in (apikinds.APPLICATION, apikinds.APP_PROJECT):
        objects += await listed(client, api_kind, argocd)
    # These too say what an app may do in its project.
    settings = [await client.get(apikinds.CONFIG_MAP.ref(name, argocd)) for name in (CM, RBAC_CM)]
    objects += filter(None, settings)
    objects += await client.list(apikinds.SECRET, argocd, Selector.of({TYPE_LABEL: "repository"}))
    return objects
