"""Puts Argosy on a cluster. Safe to repeat, and to upgrade with."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from argosy.core.apikinds import CLUSTER_ROLE, CRD
from argosy.core.kind import Catalog
from argosy.core.marks import SYSTEM_NAMESPACE
from argosy.core.objects import ApiKind, Obj, api_kind_of, dig, is_deleting, ref_of
from argosy.core.status import condition_of
from argosy.install.argocd_crds import argocd_crds
from argosy.install.manifests import DEFAULT_IMAGE, manifests
from argosy.install.rbac import admin_roles
from argosy.kinds import CATALOG
from argosy.kube.client import Client
from argosy.kube.errors import KubeError

FIELD_MANAGER = "argosy-install"
_POLL_SECONDS = 0.1


async def install(
    client: Client,
    *,
    image: str | None = DEFAULT_IMAGE,
    namespace: str = SYSTEM_NAMESPACE,
    upgrade_argocd_crds: bool = False,
    catalog: Catalog = CATALOG,
    report: Callable[[str], None] = lambda message: None,
    timeout: float = 120,
) -> None:
    """Returns once all kinds are served and admins may use them. `image=None` leaves the operator out."""
    objects = []
    for crd in argocd_crds():
        if upgrade_argocd_crds or await client.get(ref_of(crd)) is None:
            objects.append(crd)
        else:
            report(f"{ref_of(crd)} is there already, and is left as it is")
    objects += manifests(image=image, namespace=namespace, catalog=catalog)

    for obj in objects:
        if is_deleting(await client.apply(obj, manager=FIELD_MANAGER)):
            raise KubeError(f"{ref_of(obj)} is being deleted; install again once it is gone")
        report(f"{ref_of(obj)} applied")
    for crd in (obj for obj in objects if api_kind_of(obj) == CRD):
        await _until(partial(_is_served, client, crd), f"{ref_of(crd)} is not served", timeout)
    for role in admin_roles(catalog):
        await _until(partial(_is_aggregated, client, role), f"{ref_of(role)} is not part of admin", timeout)


async def _is_served(client: Client, crd: Obj) -> bool:
    established = dig(condition_of(await client.get(ref_of(crd)), "Established"), "status") == "True"
    spec = crd["spec"]
    api_kind = ApiKind(f"{spec['group']}/{spec['versions'][0]['name']}", spec["names"]["kind"])
    return established and await client.api(api_kind) is not None


async def _is_aggregated(client: Client, role: Obj) -> bool:
    rules = dig(await client.get(CLUSTER_ROLE.ref("admin")), "rules", default=[])
    return all(rule in rules for rule in role["rules"])


async def _until(holds: Callable[[], Awaitable[bool]], complaint: str, timeout: float) -> None:
    try:
        async with asyncio.timeout(timeout):
            while not await holds():  # noqa: ASYNC110 (the state is the cluster's)
                await asyncio.sleep(_POLL_SECONDS)
    except TimeoutError:
        raise KubeError(f"{complaint} after {timeout:g} s; look at its status with kubectl") from None
