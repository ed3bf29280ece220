"""Replaces Deployments and StatefulSets while their Pods go on serving.

A selector cannot be changed, and other tools choose narrower ones than Argosy. So the old workload is deleted
without its Pods. The new one of the same name then finds those by their labels, and rolls them over.
"""

from collections.abc import Iterator

from argosy.argocd.workloads import CONTROLLER, Workload
from argosy.core.apikinds import SERVICE
from argosy.core.objects import ApiKind, Obj, Ref, dig, labels_of, ref_of
from argosy.core.selectors import Selector
from argosy.core.status import condition_of
from argosy.engine.inventory import Inventory
from argosy.migrate.adopting.record import Record
from argosy.migrate.adopting.steps import Session, is_foreign
from argosy.migrate.importing.manifests import workload_of

REPLICA_SET = ApiKind("apps/v1", "ReplicaSet")


async def roll_over(session: Session, instance: Ref, record: Record) -> None:
    client = session.client
    old = {ref_of(obj): (obj, workload_of(obj)) for obj in record.saved if ref_of(obj) in record.retired}
    remaining = [ref_of(obj) for obj in await session.existing(old) if is_foreign(obj)]
    await session.until_each([instance], "to take over", _has_reached_workloads)
    renamed = []
    for ref in remaining:
        workload = old[ref][1]
        if workload and workload.ref(ref.namespace) == ref:
            await client.delete(ref, propagation="Orphan")
        elif workload is CONTROLLER:  # Two at once would both sync.
            await client.delete(ref)
        else:
            renamed.append(ref)
    await session.until_ready([instance])
    for obj, workload in old.values():
        if workload and workload.ref(instance.namespace) != ref_of(obj):
            await _redirect_services(session, obj, workload, record.saved)
        await delete_orphans(session, obj)
    for ref in renamed:
        await client.delete(ref)


def _has_reached_workloads(instance: Obj | None) -> bool:
    """Its Services are made after all else that Pods need."""
    held = Inventory.of(instance or {}).children
    return bool(condition_of(instance, "Ready")) and any(ref.api_kind == SERVICE for ref in held)


def services_of(workloads: list[Obj], objects: list[Obj]) -> Iterator[Obj]:
    for service in (obj for obj in objects if obj["kind"] == SERVICE.kind):
        selector = dig(service, "spec", "selector", default={})
        pods = (labels_of(dig(workload, "spec", "template")) for workload in workloads)
        if selector and any(selector.items() <= labels.items() for labels in pods):
            yield service


async def _redirect_services(session: Session, old: Obj, workload: Workload, saved: list[Obj]) -> None:
    """Whatever still calls a Service by its old name, such as an Ingress, reaches the new Pods."""
    containers = dig(old, "spec", "template", "spec", "containers")
    numbers = {
        port.get("name"): port["containerPort"] for each in containers for port in each.get("ports", ())
    }
    for service in await session.existing(map(ref_of, services_of([old], saved))):
        if is_foreign(service):
            service["spec"]["selector"] = workload.selector
            for port in service["spec"].get("ports", ()):
                port["targetPort"] = numbers.get(port["targetPort"], port["targetPort"])
            await session.client.update(service)


async def delete_orphans(session: Session, workload: Obj) -> None:
    """The ReplicaSets that it left behind, and that its successor did not take for its own."""
    selector = Selector.of(dig(workload, "spec", "selector", "matchLabels", default={}))
    if selector.requirements:
        for replica_set in await session.client.list(REPLICA_SET, ref_of(workload).namespace, selector):
            if not dig(replica_set, "metadata", "ownerReferences"):
                await session.client.delete(ref_of(replica_set))
