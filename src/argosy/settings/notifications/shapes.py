"""The shapes in which Argo CD reads the values of argocd-notifications-cm.

A shape is a type, a list of one shape, or a dict of fields, where the key `str` stands for any name.
"""

from collections.abc import Iterator
from typing import Any

from argosy.core.findings import FieldPath, Finding, did_you_mean, error, warning


class Secret(str):
    """Text that must not stand in a ConfigMap."""


def _texts(names: str) -> dict[Any, Any]:
    return dict.fromkeys(names.split(), str)


_MAP = {str: str}
_BASIC_AUTH = {"username": str, "password": Secret}
_HTTP = {
    "insecureSkipVerify": bool,
    "idleConnTimeout": str,
    **dict.fromkeys(("maxIdleConns", "maxIdleConnsPerHost", "maxConnsPerHost"), int),
}
_TEAMS = _texts("template title summary text themeColor facts sections potentialAction")

OPTIONS: dict[str, dict[Any, Any]] = {
    "alertmanager": {
        **_HTTP,
        **_texts("scheme apiPath"),
        "targets": [str],
        "basicAuth": _BASIC_AUTH,
        "bearerToken": Secret,
        "timeout": int,
    },
    "awssqs": _texts("queue account region endpointUrl key") | {"secret": Secret},
    "email": _texts("host from") | _BASIC_AUTH | {"port": int, "html": bool, "insecure_skip_verify": bool},
    "gcppubsub": _texts("topic project keyFile"),
    "github": _HTTP | _texts("appID installationID enterpriseBaseURL") | {"privateKey": Secret},
    "googlechat": _HTTP | {"webhooks": {str: Secret}},
    "grafana": _HTTP | {"apiUrl": str, "apiKey": Secret},
    "mattermost": _HTTP | {"apiURL": str, "token": Secret},
    "nats": _BASIC_AUTH | {"url": str, "headers": _MAP, "nkey": Secret},
    "newrelic": _HTTP | {"apiURL": str, "apiKey": Secret},
    "opsgenie": _HTTP | {"apiUrl": str, "apiKeys": {str: Secret}},
    "pagerduty": _texts("from serviceID") | {"token": Secret},
    "pagerdutyv2": {"serviceKeys": {str: Secret}},
    "pushover": {"token": Secret},
    "rocketchat": _texts("alias email icon avatar serverUrl") | {"password": Secret},
    "slack": {
        **_HTTP,
        **_texts("username icon apiURL"),
        "token": Secret,
        "signingSecret": Secret,
        "channels": [str],
        "disableUnfurl": bool,
    },
    "teams": _HTTP | {"recipientUrls": {str: Secret}},
    "teams-workflows": _HTTP | {"recipientUrls": {str: Secret}},
    "telegram": {"token": Secret},
    "webex": _HTTP | {"apiURL": str, "token": Secret},
    "webhook": {
        **_HTTP,
        **dict.fromkeys(("retryMax", "retryWaitMin", "retryWaitMax"), int),
        "url": str,
        "headers": [_texts("name value")],
        "basicAuth": _BASIC_AUTH,
    },
}
"""By the type of a service."""

TEMPLATE: dict[Any, Any] = {
    "message": str,
    "alertmanager": {"labels": _MAP, "annotations": _MAP, "generatorURL": str},
    "awssqs": {"messageAttributes": _MAP, "messageGroupId": str},
    "email": _texts("subject body"),
    "gcppubsub": {"attributes": _MAP},
    "github": {
        **_texts("repoURLPath revisionPath"),
        "status": _texts("state label targetURL"),
        "deployment": {
            **_texts("state environment environmentURL logURL reference"),
            "requiredContexts": [str],
            "autoMerge": bool,
            "transientEnvironment": bool,
        },
        "pullRequestComment": _texts("content commentTag"),
        "checkRun": {
            **_texts("name details_url status conclusion started_at completed_at"),
            "output": _texts("title summary text"),
        },
        "repositoryDispatch": _texts("event_type client_payload"),
    },
    "googlechat": _texts("cards cardsV2 threadKey"),
    "mattermost": _texts("attachments"),
    "newrelic": _texts("revision changelog description user"),
    "opsgenie": {
        **_texts("description priority alias note entity user"),
        "actions": [str],
        "tags": [str],
        "details": _MAP,
        "visibleTo": [_texts("type name id username")],
    },
    "pagerduty": _texts("title body urgency priorityId"),
    "pagerdutyv2": _texts("summary severity source component group class url dedupKey"),
    "rocketchat": _texts("attachments"),
    "slack": _texts("username icon attachments blocks groupingKey deliveryPolicy")
    | {"notifyBroadcast": bool},
    "teams": _TEAMS,
    "teams-workflows": _TEAMS | {"adaptiveCard": str},
    "webhook": {str: _texts("method path body")},
}
TRIGGER = [_texts("when oncePer description") | {"send": [str]}]
SUBSCRIPTIONS = [{"recipients": [str], "triggers": [str], "selector": str}]

_WANTED = {
    dict: ("a map", "write its fields as name: value, without a dash"),
    list: ("a list", "begin each item with a dash"),
    bool: ("true or false", "write one of them, without quotes"),
    int: ("a whole number", "write digits alone, without quotes; a wait is in nanoseconds"),
    str: ("text", "put it into quotes, or after |"),
}


def parts(value: Any, shape: Any, at: FieldPath = ()) -> Iterator[tuple[FieldPath, Any, Any]]:
    """The value and all below it, each with its shape. That of an unknown field is None."""
    yield at, value, shape
    if isinstance(shape, list) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from parts(item, shape[0], (*at, index))
    elif isinstance(shape, dict) and isinstance(value, dict):
        # Go matches a field's name in any letter case.
        fields = {name.lower(): inner for name, inner in shape.items() if name is not str}
        for name, member in value.items():
            yield from parts(member, shape.get(str) or fields.get(name.lower()), (*at, name))


def shape_findings(value: Any, shape: Any, at: FieldPath) -> Iterator[Finding]:
    """Argo CD ignores an unknown field, and takes a number or a flag for text."""
    shapes = {}
    for path, part, wanted in parts(value, shape, at):
        shapes[path] = wanted
        sort = type(wanted) if isinstance(wanted, dict | list) else str if wanted is Secret else wanted
        if wanted is None:
            yield warning(
                path, "is not a known field", did_you_mean(str(path[-1]), shapes[path[:-1]], "remove it")
            )
        elif part is not None and (isinstance(part, dict | list) if sort is str else type(part) is not sort):
            yield error(path, f"is not {_WANTED[sort][0]}", _WANTED[sort][1])
