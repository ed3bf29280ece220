"""Argo CD never repeats a sync that has failed, and compares again only after minutes. So Argosy asks."""

from datetime import datetime, timedelta

from argosy.argocd.application_status import REFRESH
from argosy.core.objects import Obj, annotations_of, dig, timestamp
from argosy.core.plan import Edit
from argosy.tenancy.delivery.applications import Stage
from argosy.tenancy.delivery.delivered import Delivered, Found

RETRIED = "argosy.dev/retried"
"""On an Application: when Argosy last asked, and how many seconds it then waits."""

_FIRST_WAIT, _LONGEST_WAIT = 3, 120
_FRESH = timedelta(minutes=5)


def is_fresh(app: Delivered, now: datetime) -> bool:
    """Argo CD does not watch a Namespace that it has not synced, so an old answer may no longer hold."""
    return app.state.compared_at >= timestamp(now - _FRESH)


def retry(app: Delivered, now: datetime) -> Edit | datetime | None:
    """What to ask for now, or when to, if anything."""
    request = _request(app, now)
    if request is None:
        return None
    due, wait = _schedule(app, now)
    if now < due:
        return due
    request.setdefault("metadata", {}).setdefault("annotations", {})[RETRIED] = f"{timestamp(now)} {wait}"
    return Edit(app.ref, request)


def _request(app: Delivered, now: datetime) -> Obj | None:
    state = app.state
    if state.operating or app.synced or app.stage is Stage.LEFT_BEHIND or REFRESH in annotations_of(app.obj):
        return None
    policy = dig(app.obj, "spec", "syncPolicy", default={})
    # Of a chart that yields nothing, a sync would prune the guardrails.
    complete = app.stage is Stage.ROLES or app.found is not Found.NOT_IN_THE_CHART
    behind = state.current and state.sync == "OutOfSync" and complete and not app.deleting
    if app.sync_failed and behind and "automated" in policy:
        sync = {"prune": True, "syncOptions": policy.get("syncOptions", [])}
        return {"operation": {"initiatedBy": {"username": "argosy", "automated": True}, "sync": sync}}
    stale = app.stage is Stage.COMPARISON and state.current and not is_fresh(app, now)
    if stale or (state.problem and state.problem.reason not in ("Degraded", "SyncFailed")):
        return {"metadata": {"annotations": {REFRESH: "normal"}}}
    return None


def _schedule(app: Delivered, now: datetime) -> tuple[datetime, int]:
    """When the next try is due, and the wait after it. Trouble long after the last try is new trouble."""
    try:
        asked, seconds = annotations_of(app.obj)[RETRIED].split()
        due = datetime.fromisoformat(asked) + timedelta(seconds=int(seconds))
        goes_on = now - due < timedelta(seconds=_LONGEST_WAIT)
    except (KeyError, OverflowError, TypeError, ValueError):
        return now, _FIRST_WAIT
    return due, min(2 * int(seconds), _LONGEST_WAIT) if goes_on else _FIRST_WAIT
