"""The status of an app on clusters: what its component says, once that has seen the present spec."""

from collections.abc import Iterator, Sequence

from argosy.core.findings import Finding, failure, warning
from argosy.core.marks import PAUSED, is_paused
from argosy.core.objects import Obj, annotations_of, dig, ref_of, without_none
from argosy.core.plan import Plan, Progress
from argosy.core.status import condition_of
from argosy.core.text import some
from argosy.platform.model import TenancyRules
from argosy.tenancy.delivery.sites import Site
from argosy.tenancy.denials import remedy_for
from argosy.tenancy.on_clusters.component import is_stalled, why_unready
from argosy.tenancy.on_clusters.steering import rests_with_its_team

# The worst first. Argo CD ranks health so.
_SYNC = ("Unknown", "OutOfSync", "Synced")
_HEALTH = ("Unknown", "Degraded", "Missing", "Progressing", "Suspended", "Healthy")


def status_from(component: Obj | None, namespace: str, sites: Sequence[Site] = ()) -> Obj:
    """Also with those of `sites` that the component does not know yet."""
    reported: list[Obj] = dig(component, "status", "tenant", "clusters", default=[])
    known = {row["name"] for row in reported}
    rows = [*(_not_reached(site) for site in sites if site.cluster.name not in known), *reported]
    staying = [row for row in rows if row["state"] != "Leaving"]
    revisions = {row.get("revision") for row in staying}
    return without_none(
        {
            "destination": namespace,
            "sync": _worst([row.get("sync", "Unknown") for row in staying], _SYNC),
            "health": _worst([row.get("health", "Missing") for row in staying], _HEALTH),
            "revision": revisions.pop() if len(revisions) == 1 else None,
            "component": component and ref_of(component).name,
            "phase": dig(component, "status", "phase"),
            "clusters": rows or None,
        }
    )


def _not_reached(site: Site) -> Obj:
    message = "the rollout has not reached it" if site.ready else why_unready(site)
    return {
        "name": site.cluster.name,
        "state": "Stalled" if is_stalled(site) else "Waiting",
        "message": message,
    }


def _worst(values: Sequence[str], ranks: Sequence[str]) -> str:
    return next((rank for rank in ranks if rank in values), "Unknown")


def is_observed(component: Obj | None) -> bool:
    generation = dig(component, "metadata", "generation")
    return component is not None and dig(component, "status", "observedGeneration", default=-1) == generation


def judge(plan: Plan, app: str, component: Obj, rules: TenancyRules) -> None:
    """By a component that has observed the app's present spec."""
    ready, ref = condition_of(component, "Ready") or {}, ref_of(component)
    reason, message = ready.get("reason", "Progressing"), ready.get("message", "")
    rows = dig(component, "status", "tenant", "clusters", default=[])
    plan.findings += _warnings(component)
    if condition_of(component, "Stalled"):
        causes = "\n".join([message, *(row.get("message", "") for row in rows)])
        plan.findings.append(failure("", message, remedy_for(causes, app, rules) or "", reason))
    elif rests_with_its_team(component):
        return  # As on the hub, the app is Ready once it is as the suspension wants it.
    elif is_paused(component) or condition_of(component, "Paused"):
        why = annotations_of(component).get(PAUSED, "it is being resumed")
        plan.progress = Progress("RolloutPaused", f"Nothing syncs while {ref} is paused ({why})")
    elif ready.get("status") != "True":
        plan.progress = Progress(reason, message)
    elif aside := [f"{row['name']} is {row['state'].lower()}" for row in rows if row["state"] != "Healthy"]:
        # The platform may count a component as done without such clusters. The app does not run there.
        plan.progress = Progress("ClustersLeftOut", f"Not every cluster is known to run it: {some(aside)}")
    else:
        plan.summary = message


def _warnings(component: Obj) -> Iterator[Finding]:
    if (condition := condition_of(component, "Warning")) and condition["reason"] != "NoClusters":
        yield warning("", condition["message"], "", condition["reason"])
