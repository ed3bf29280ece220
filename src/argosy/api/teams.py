"""Each team's namespace, with its owner, its quota in use and its apps."""

from collections import defaultdict
from collections.abc import Iterable

import msgspec

from argosy.api.status import STATES, State, summarize
from argosy.core.fields import amount_of
from argosy.core.marks import is_owned_by
from argosy.core.objects import Obj, dig, ref_of

_QUOTA_KEYS = {
    "cpu": "requests.cpu",
    "memory": "requests.memory",
    "pods": "pods",
    "storage": "requests.storage",
}


class Usage(msgspec.Struct, frozen=True):
    used: str | None
    """None until Kubernetes has counted."""
    limit: str
    share: float


class App(msgspec.Struct, frozen=True):
    name: str
    state: State
    sync: str
    health: str
    application: tuple[str, str] | None
    """The namespace and name of its Application."""


class Team(msgspec.Struct, frozen=True):
    name: str
    state: State
    owner: dict[str, str]
    size: str
    quota: dict[str, Usage] | None
    apps: list[App]


def teams_of(namespaces: Iterable[Obj], apps: Iterable[Obj], quotas: Iterable[Obj]) -> list[Team]:
    """Those with a problem, or with an app that has one, first."""
    apps_in: dict[str, list[App]] = defaultdict(list)
    for app in sorted(apps, key=ref_of):
        apps_in[_destination(app)].append(_app(app))
    quotas_in: dict[str, list[Obj]] = defaultdict(list)
    for quota in quotas:
        quotas_in[ref_of(quota).namespace].append(quota)
    teams = [_team(obj, apps_in[ref_of(obj).name], quotas_in[ref_of(obj).name]) for obj in namespaces]
    return sorted(teams, key=_urgency)


def _urgency(team: Team) -> tuple[int, str]:
    return min(map(STATES.index, (team.state, *(app.state for app in team.apps)))), team.name


def _team(obj: Obj, apps: list[App], quotas: list[Obj]) -> Team:
    status = summarize(obj)
    quota = next((quota for quota in quotas if is_owned_by(quota, status.ref)), None)
    return Team(
        name=status.ref.name,
        state=status.state,
        owner=dig(obj, "spec", "owner", default={}),
        size=dig(obj, "status", "size", default=""),
        quota=_usages(quota) if quota else None,
        apps=apps,
    )


def _usages(quota: Obj) -> dict[str, Usage]:
    hard, used = dig(quota, "spec", "hard", default={}), dig(quota, "status", "used", default={})
    return {name: _usage(used.get(key), hard[key]) for name, key in _QUOTA_KEYS.items() if key in hard}


def _usage(used: str | None, limit: str) -> Usage:
    share = amount_of(used or "0") / amount_of(limit) if amount_of(limit) else 1
    return Usage(used and _without_milli(used), _without_milli(limit), round(float(share), 3))


def _without_milli(quantity: str) -> str:
    """Kubernetes writes 7.5 cores as 7500m, which is hard to compare with a limit of 8."""
    return f"{amount_of(quantity).normalize():f}" if quantity.endswith("m") else quantity


def _destination(app: Obj) -> str:
    stated = dig(app, "status", "destination") or dig(app, "spec", "destination", "namespace")
    return str(stated or ref_of(app).name)


def application_of(resource: Obj) -> tuple[str, str] | None:
    held = dig(resource, "status", "inventory", default=[])
    return next(((e.get("namespace", ""), e["name"]) for e in held if e["kind"] == "Application"), None)


def _app(obj: Obj) -> App:
    status = summarize(obj)
    return App(
        name=status.ref.name,
        state=status.state,
        sync=dig(obj, "status", "sync", default="Unknown"),
        health=dig(obj, "status", "health", default="Unknown"),
        application=application_of(obj),
    )
