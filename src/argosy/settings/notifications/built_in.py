"""What `builtIn` adds. It takes only keys that no one else has, so it is at odds with no resource.

Any part of an app's status may be missing, and an app with several sources has `revisions` for `revision`.
Argo CD remembers what it sent by the text of `when`: to reword one sends its messages again.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from argosy.argocd.settings_keys import CM
from argosy.argocd.workloads import NOTIFICATIONS_CM
from argosy.core.objects import canonical_json, without_none
from argosy.settings.claims import Slot
from argosy.settings.limits import MAX_BUILT_IN_WEBHOOKS
from argosy.settings.notifications.keys import BUILT_IN_KEY, CONTEXT, Name, service_type_of
from argosy.settings.yaml_text import write_yaml

BUILT_IN = "builtIn"
"""Holds these keys in the ledger."""


class _Event(NamedTuple):
    news: str
    when: str
    once_per: str | None = None
    detail: str = '""'
    """A template's pipeline."""
    severity: str = "info"


_OPERATION = "app.status?.operationState"
_REVISIONS = f"[{_OPERATION}?.syncResult?.revision, {_OPERATION}?.syncResult?.revisions]"
_SUCCEEDED = f"{_OPERATION}?.phase == 'Succeeded'"

_EVENTS = {
    "created": _Event("was created", "true", "app.metadata.uid"),
    "deleted": _Event("is being deleted", "app.metadata.deletionTimestamp != nil", "app.metadata.uid"),
    "deployed": _Event(
        "is deployed and healthy",
        f"{_SUCCEEDED} && app.status?.sync?.status == 'Synced' && app.status?.health?.status == 'Healthy'",
        _REVISIONS,
    ),
    "health-degraded": _Event(
        "is degraded",
        "app.status?.health?.status == 'Degraded'",
        detail='dig "status" "health" "message" "" .app',
        severity="error",
    ),
    "sync-failed": _Event(
        "failed to sync",
        f"{_OPERATION}?.phase == 'Failed' || {_OPERATION}?.phase == 'Error'",
        f"{_OPERATION}?.startedAt",
        'dig "status" "operationState" "message" "" .app',
        "error",
    ),
    "sync-running": _Event("is syncing", f"{_OPERATION}?.phase == 'Running'"),
    "sync-status-unknown": _Event(
        "cannot be compared with its source",
        "app.status?.sync?.status == 'Unknown'",
        detail='dig "status" "conditions" list .app | first | default dict | dig "message" ""',
        severity="warning",
    ),
    "sync-succeeded": _Event("was synced", _SUCCEEDED, _REVISIONS),
}

NAMES = frozenset(
    name for event in _EVENTS for name in (Name("trigger", f"on-{event}"), Name("template", f"app-{event}"))
)

_FACTS = """\
{{- $synced := dig "status" "operationState" "syncResult" dict .app }}
{{- $revisions := dig "revisions" (list (dig "revision" "" $synced)) $synced | compact }}
{{- $detail := DETAIL | abbrev 1000 }}
{{- $url := "" }}
{{- with .context.argocdUrl }}
{{- $url = print (trimSuffix "/" .) "/applications/" $.app.metadata.namespace "/" $.app.metadata.name }}
{{- end }}
{{- $at := empty $revisions | ternary "" (print "Revision: " (join ", " $revisions)) }}
{{- /* An error can quote a manifest, which must not become a chat's mention or link. */}}
{{- $quoted := regexReplaceAll `\\B@` (list $detail $at | compact | join "\\n") "(at)" | replace "<" "(" }}
{{- $text := list (print .app.metadata.name " NEWS") $quoted $url | compact | join "\\n" -}}
"""
_PAYLOAD = (
    '{{ dict "event" "EVENT" "app" .app.metadata.name "namespace" .app.metadata.namespace'
    ' "project" .app.spec.project "revisions" $revisions "detail" $detail "url" $url "text" $text | toJson }}'
)


def built_in_values(settled: Mapping[Slot, Any]) -> dict[Slot, str]:
    """Nothing, unless some resource asks for them."""
    if Slot(NOTIFICATIONS_CM, BUILT_IN_KEY) not in settled:
        return {}
    services = (slot.key for slot in settled if slot.store == NOTIFICATIONS_CM)
    webhooks = sorted({key.rpartition(".")[2] for key in services if service_type_of(key) == "webhook"})
    data = built_in_data(tuple(webhooks[:MAX_BUILT_IN_WEBHOOKS]))
    values = {Slot(NOTIFICATIONS_CM, key): text for key, text in data.items()}
    if url := settled.get(Slot(CM, "url")):
        values[Slot(NOTIFICATIONS_CM, CONTEXT, "argocdUrl")] = url
    return values


@lru_cache(maxsize=16)
def built_in_data(webhooks: tuple[str, ...]) -> Mapping[str, str]:
    data = {}
    for name, event in _EVENTS.items():
        condition = {"description": f"The app {event.news}.", "when": event.when, "oncePer": event.once_per}
        data[f"trigger.on-{name}"] = write_yaml([without_none(condition) | {"send": [f"app-{name}"]}])
        data[f"template.app-{name}"] = _template(name, event, webhooks)
    return data


def _template(name: str, event: _Event, webhooks: tuple[str, ...]) -> str:
    facts = _FACTS.replace("DETAIL", event.detail).replace("NEWS", event.news)
    title, message = f"{{{{ .app.metadata.name }}}} {event.news}", f"{facts}{{{{ $text }}}}"
    blocks = {
        "message": message,
        "email": {"subject": title},
        "teams-workflows": {"title": title, "text": message},
        "pagerdutyv2": {"summary": title, "severity": event.severity, "source": "{{ .app.metadata.name }}"},
    }
    if not webhooks:
        return write_yaml(blocks)
    # Argo CD wants a request for each webhook by name. An alias keeps many of them small.
    request = canonical_json({"method": "POST", "body": facts + _PAYLOAD.replace("EVENT", name)})
    first, *others = map(canonical_json, webhooks)
    lines = [f"  {first}: &request {request}\n", *(f"  {other}: *request\n" for other in others)]
    return "".join([write_yaml(blocks), "webhook:\n", *lines])
