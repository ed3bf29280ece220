"""Who else still manages an install, and how to detach it without deleting anything."""

from collections.abc import AsyncIterator

from argosy.core.apikinds import APPLICATION, SECRET
from argosy.core.objects import ApiKind, Obj, Ref, annotations_of, dig, labels_of, ref_of
from argosy.core.selectors import Selector
from argosy.kube.client import Client
from argosy.migrate.importing.importer import MigrationError
from argosy.migrate.live import listed


def holds(app: Obj, ref: Ref) -> bool:
    """Whether the Application counts the object among its own."""
    wanted = (ref.api_kind.group, ref.api_kind.kind, ref.namespace, ref.name)
    return any(
        (each.get("group", ""), each["kind"], each.get("namespace", ""), each["name"]) == wanted
        for each in dig(app, "status", "resources", default=[])
    )


async def require_detached(client: Client, objects: list[Obj]) -> None:
    found = [how for manager in (_helm, _operator, _argocd) async for how in manager(client, objects)]
    if found:
        raise MigrationError("\n".join(found))


async def _helm(client: Client, objects: list[Obj]) -> AsyncIterator[str]:
    releases = {
        (marks["meta.helm.sh/release-name"], marks.get("meta.helm.sh/release-namespace", "")): obj
        for obj in objects
        if "meta.helm.sh/release-name" in (marks := annotations_of(obj))
    }
    for (name, namespace), obj in sorted(releases.items()):
        selector = Selector.of({"owner": "helm", "name": name})
        if await client.list(SECRET, namespace, selector):
            which = f"secret -n {namespace} -l owner=helm,name={name}"
            flux = "helm.toolkit.fluxcd.io/name" in labels_of(obj)
            yield (
                f"Helm still manages this Argo CD, as the release {name}. Do not uninstall it. "
                f"{'Suspend its HelmRelease, or Flux installs it again. ' if flux else ''}"
                "Make Helm forget it, which deletes none of its objects:\n"
                f"  kubectl get {which} -o yaml > {name}-release.yaml\n  kubectl delete {which}"
            )


async def _operator(client: Client, objects: list[Obj]) -> AsyncIterator[str]:
    owners = {
        ApiKind(owner["apiVersion"], owner["kind"]).ref(owner["name"], ref_of(obj).namespace)
        for obj in objects
        for owner in dig(obj, "metadata", "ownerReferences", default=[])
        if owner["kind"] == "ArgoCD"
    }
    for _, namespace, name in sorted(owners):
        which = f"argocd.argoproj.io {name} -n {namespace}"
        yield (
            f"argocd-operator still manages this Argo CD, through the ArgoCD {name}. Stop the operator "
            "(under OLM, delete its Subscription and its ClusterServiceVersion). Then free the objects:\n"
            f"  kubectl get {which} -o yaml > {name}-argocd.yaml\n"
            f"""  kubectl patch {which} --type=merge -p '{{"metadata":{{"finalizers":null}}}}'\n"""
            f"  kubectl delete {which} --cascade=orphan"
        )


async def _argocd(client: Client, objects: list[Obj]) -> AsyncIterator[str]:
    """Repositories are often kept in git without the install itself, and that is as much of a fight."""
    for app in await listed(client, APPLICATION):
        if held := next((ref for ref in map(ref_of, objects) if holds(app, ref)), None):
            _, namespace, name = ref_of(app)
            which = f"application.argoproj.io {name} -n {namespace}"
            yield (
                f"Argo CD still manages {held}, through the Application {name}. Take that out of whatever "
                "makes it. Then delete it without its objects:\n"
                f"""  kubectl patch {which} --type=merge -p '{{"metadata":{{"finalizers":null}}}}'\n"""
                f"  kubectl delete {which}"
            )
