"""Deletes a TargetCluster, and waits until it is gone."""

from argosy.api.clusters.hub import Report, clusters_beside, handover_ref, ready_condition, states, why
from argosy.api.errors import Refused
from argosy.core.findings import did_you_mean
from argosy.core.marks import is_paused
from argosy.core.objects import Obj, Ref, annotations_of, dig, is_deleting, ref_of
from argosy.fleet.clusters.model import DELETE_WORKLOADS, FORCE_DELETE
from argosy.kube.client import Client


async def leave_cluster(
    hub: Client, cluster: Ref, *, delete_workloads: bool, force: bool, seconds: float, report: Report
) -> None:
    """With both options, the workloads get their time to go before the rest is forced."""
    obj = await _leavable(hub, cluster)
    reachable = dig(obj, "status", "reachable") is not False
    if not force or (delete_workloads and reachable):
        try:
            await _delete(hub, obj, {DELETE_WORKLOADS} if delete_workloads else set(), seconds, report)
            force = False
        except Refused as stuck:
            if not force:
                raise
            report(str(stuck))
    if force:
        await _delete(hub, obj, {FORCE_DELETE}, seconds, report)
        if account := dig(obj, "status", "serviceAccount"):
            report(f"If the cluster did not answer, it still has ServiceAccount {account}; delete it there")
    await hub.delete(handover_ref(cluster))


async def _leavable(hub: Client, cluster: Ref) -> Obj:
    clusters = await clusters_beside(hub, cluster)
    if cluster.name not in clusters:
        remedy = did_you_mean(cluster.name, clusters, "`argosy status targetcluster -A` lists them")
        raise Refused(f"there is no {cluster}; {remedy}")
    if is_paused(clusters[cluster.name]):
        raise Refused(f"{cluster} is paused; `argosy resume` it first")
    return clusters[cluster.name]


async def _delete(hub: Client, obj: Obj, options: set[str], seconds: float, report: Report) -> None:
    cluster, uid = ref_of(obj), obj["metadata"]["uid"]
    marks = {option: "true" if option in options else None for option in (DELETE_WORKLOADS, FORCE_DELETE)}
    marked = await hub.patch(cluster, {"metadata": {"annotations": marks}})
    await hub.delete(cluster, uid=uid)
    # What status says of an attempt with other options says nothing of this one.
    repeated = is_deleting(obj) and annotations_of(obj) == annotations_of(marked)
    told = None if repeated else ready_condition(marked).get("message")
    now: Obj | None = marked
    async for now in states(hub, cluster, seconds):
        if dig(now, "metadata", "uid") != uid:
            return
        condition = ready_condition(now)
        if condition.get("message", told) != told:
            if condition["reason"] in ("RevocationFailed", "ApplicationComesBack"):
                break
            report(told := condition["message"])
    raise Refused(f"{cluster} is still leaving: {why(now)}")
