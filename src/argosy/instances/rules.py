"""The Kubernetes permissions that each of Argo CD's programs needs."""

from argosy.argocd.workloads import (
    APPLICATION_SET_CONTROLLER,
    CONTROLLER,
    DEX,
    NOTIFICATIONS,
    SERVER,
    Workload,
)
from argosy.core.objects import Obj
from argosy.instances.context import Context

_READ = "get list watch"
_WRITE = f"{_READ} create update patch delete"
_ARGO = "argoproj.io"


def _rule(group: str, resources: str, verbs: str, **more: list[str]) -> Obj:
    return {"apiGroups": [group], "resources": resources.split(), "verbs": verbs.split(), **more}


_READ_SETTINGS = _rule("", "configmaps secrets", _READ)
_MANAGE_APPS = _rule(_ARGO, "applications applicationsets appprojects", _WRITE)
_RECORD_EVENTS = _rule("", "events", "create list")
_GENERATE_APPS = [
    _rule(_ARGO, "applications applicationsets applicationsets/finalizers", _WRITE),
    _rule(_ARGO, "applicationsets/status", "get patch update"),
    _rule(_ARGO, "appprojects", _READ),
    _rule("", "events", f"{_READ} create patch"),
    _READ_SETTINGS,
]
_NOTIFY = [_rule(_ARGO, "applications appprojects", f"{_READ} update patch"), _READ_SETTINGS]

OWN_NAMESPACE_RULES = {
    CONTROLLER: [_READ_SETTINGS, _MANAGE_APPS, _RECORD_EVENTS, _rule("apps", "deployments", _READ)],
    SERVER: [_rule("", "configmaps secrets", _WRITE), _MANAGE_APPS, _RECORD_EVENTS],
    APPLICATION_SET_CONTROLLER: [
        *_GENERATE_APPS,
        _rule("coordination.k8s.io", "leases", "create"),
        _rule(
            "coordination.k8s.io",
            "leases",
            "get update",
            resourceNames=["58ac56fa.applicationsets.argoproj.io"],
        ),
    ],
    DEX: [_READ_SETTINGS],
    NOTIFICATIONS: _NOTIFY,
}


def cluster_rules(context: Context, workload: Workload) -> list[Obj]:
    """For scope Cluster. What only a setting needs is granted only with that setting."""
    apps_anywhere = bool(context.params.get("application.namespaces"))
    if workload is CONTROLLER:
        return [_rule("*", "*", "*"), {"nonResourceURLs": ["*"], "verbs": ["*"]}]
    if workload is SERVER:
        return _server_rules(apps_anywhere, terminal=context.config.get("exec.enabled") == "true")
    if workload is APPLICATION_SET_CONTROLLER and context.params.get("applicationsetcontroller.namespaces"):
        return _GENERATE_APPS
    return _NOTIFY if workload is NOTIFICATIONS and apps_anywhere else []


def _server_rules(apps_anywhere: bool, *, terminal: bool) -> list[Obj]:
    return [
        _rule("*", "*", "get patch delete"),
        _rule("", "events", "create list" if apps_anywhere else "list"),
        _rule(_ARGO, "applications applicationsets", _WRITE if apps_anywhere else _READ),
        _rule("batch", "jobs", "create"),
        _rule(_ARGO, "workflows", "create"),
        *([_rule("", "pods/exec", "create")] if terminal else []),
    ]
