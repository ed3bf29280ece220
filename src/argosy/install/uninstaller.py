"""Takes Argosy off a cluster. Resources, their CRDs and all that was made for them stay."""

from functools import partial

from argosy.core.apikinds import CRD, DEPLOYMENT, LEASE, SECRET, VALIDATING_WEBHOOKS
from argosy.core.marks import CATEGORY, FINALIZER, GROUP, OPERATOR_NAME, WEBHOOK_SECRET
from argosy.core.objects import ApiKind, Obj, Ref, dig, is_deleting, ref_of
from argosy.install.installation import Installation
from argosy.install.manifests import operator_objects
from argosy.install.waiting import Report, until_clear
from argosy.kube.client import Client
from argosy.kube.errors import ApiError

_WEBHOOK = VALIDATING_WEBHOOKS.ref(OPERATOR_NAME)


async def uninstall(
    client: Client, namespace: str, *, keep_manifests: bool, report: Report, timeout: float
) -> None:
    """The operator goes first, and then its rights: while it can, it puts webhook and finalizers back."""
    deployment = DEPLOYMENT.ref(OPERATOR_NAME, namespace)
    await _delete(client, deployment, report, propagation="Foreground")
    await until_clear(partial(_still_there, client, deployment), timeout)
    if not keep_manifests:
        for obj in reversed(operator_objects(Installation(namespace, monitoring=True))):
            await _delete(client, ref_of(obj), report)
    await until_clear(partial(_let_go, client, await _kinds(client), report), timeout)
    for ref in (SECRET.ref(WEBHOOK_SECRET, namespace), LEASE.ref(OPERATOR_NAME, namespace)):
        await _delete(client, ref, report)


async def _delete(client: Client, ref: Ref, report: Report, propagation: str = "Background") -> bool:
    if await client.get(ref, metadata_only=True) is None:
        return False
    await client.delete(ref, propagation=propagation)
    report(f"{ref} deleted")
    return True


async def _still_there(client: Client, deployment: Ref) -> str | None:
    if await client.get(deployment, metadata_only=True) is None:
        return None
    return f"the operator's Pods in {deployment.namespace} have not ended; once they have, run this again"


async def _kinds(client: Client) -> list[ApiKind]:
    """Argosy's own, and then those that Blueprints define, for which the chart's hook may lack rights."""
    specs = [crd["spec"] async for crds, _ in client.pages(CRD) for crd in crds if _is_ours(crd)]
    specs.sort(key=lambda spec: spec["group"] != GROUP)
    return [
        ApiKind(f"{spec['group']}/{spec['versions'][0]['name']}", spec["names"]["kind"]) for spec in specs
    ]


def _is_ours(crd: Obj) -> bool:
    return CATEGORY in dig(crd, "status", "acceptedNames", "categories", default=())


async def _let_go(client: Client, kinds: list[ApiKind], report: Report) -> str | None:
    """One sweep. The work is done when a sweep finds nothing."""
    found = await _delete(client, _WEBHOOK, report)
    for api_kind in kinds:
        pages = client.pages(api_kind, metadata_only=True)
        held = [obj async for page, _ in pages for obj in page if FINALIZER in _finalizers(obj)]
        for obj in held:
            await _release(client, obj, report)
        if held:
            report(f"{api_kind.kind}: finalizer removed from {len(held)}")
            found = True
    return "the webhook or finalizers keep coming back; stop what runs `argosy operator`" if found else None


async def _release(client: Client, obj: Obj, report: Report) -> None:
    others = [finalizer for finalizer in _finalizers(obj) if finalizer != FINALIZER]
    change = {"finalizers": others, "resourceVersion": obj["metadata"]["resourceVersion"]}
    try:
        await client.patch(ref_of(obj), {"metadata": change})
    except ApiError as refusal:
        if refusal.code not in (404, 409):  # The next sweep sees what became of it.
            raise
    else:
        if is_deleting(obj):
            report(f"{ref_of(obj)} was being deleted; what was still left of its objects stays")


def _finalizers(obj: Obj) -> list[str]:
    finalizers: list[str] = dig(obj, "metadata", "finalizers", default=[])
    return finalizers
