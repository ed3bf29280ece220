"""Each Team's budget, and each team's namespace with its owner, its quota in use and its apps."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

import msgspec

from argosy.api.status import STATES, State, summarize
from argosy.core.conditions import condition_of
from argosy.core.marks import is_owned_by
from argosy.core.objects import Obj, dig, ref_of
from argosy.core.quantities import amount_of

_QUOTA_KEYS = {
    "cpu": "requests.cpu",
    "memory": "requests.memory",
    "pods": "pods",
    "storage": "requests.storage",
}
_UNITS = {"memory": "Gi", "storage": "Gi"}
_LEAST = Decimal("0.01")
_URGENCY = ("Missing", *STATES, "Unmanaged")


class Usage(msgspec.Struct, frozen=True):
    used: str | None
    """None until Kubernetes has counted."""
    limit: str
    share: float
    text: str
    """Both, in the one unit that every team's is given in."""


class App(msgspec.Struct, frozen=True):
    name: str
    state: State
    sync: str
    health: str
    application: tuple[str, str] | None
    """The namespace and name of its Application."""
    component: tuple[str, str] | None
    """The same of its FleetComponent, if it goes to other clusters."""
    clusters: list[Obj]
    """As in its status."""


class Team(msgspec.Struct, frozen=True):
    name: str
    state: State | Literal["Missing", "Unmanaged"]
    """The last two have no XNamespace. An app waits for a Missing one, and needs none in an Unmanaged one."""
    owner: dict[str, str]
    size: str
    quota: dict[str, Usage] | None
    apps: list[App]
    clusters: list[Obj] = []
    """As in its status. With any, it is not on the hub, and neither is its quota."""


class BudgetUse(msgspec.Struct, frozen=True):
    clusters: list[str]
    """Those on each of which the sums are these."""
    usage: dict[str, Usage]
    """Of what the budget limits."""


class Budget(msgspec.Struct, frozen=True):
    """Of one Team."""

    name: str
    state: State
    email: str
    suspended: bool
    uses: list[BudgetUse]
    """Empty if it has no budget."""


def budget_of(team: Obj) -> Budget:
    status, limits = summarize(team), dig(team, "spec", "budget", default={})
    is_empty = status.state == "Ready" and not dig(team, "status", "namespaces")
    nothing: Obj = {"clusters": []} | dict.fromkeys(limits, 0 if is_empty else None)
    uses = [
        BudgetUse(used["clusters"], {key: _usage(key, used.get(key), limits[key]) for key in limits})
        for used in (dig(team, "status", "used") or [nothing] if limits else ())
    ]
    email, suspended = dig(team, "spec", "email", default=""), dig(team, "spec", "suspended", default=False)
    return Budget(status.ref.name, status.state, email, suspended, uses)


def teams_of(namespaces: Iterable[Obj], apps: Iterable[Obj], quotas: Iterable[Obj]) -> list[Team]:
    """Those with a problem, or with an app that has one, first."""
    apps_in: dict[str, list[App]] = defaultdict(list)
    awaited = set()
    for app in sorted(apps, key=ref_of):
        apps_in[destination_of(app)].append(_app(app))
        if not _has_its_destination(app):
            awaited.add(destination_of(app))
    quotas_in: dict[str, list[Obj]] = defaultdict(list)
    for quota in quotas:
        quotas_in[ref_of(quota).namespace].append(quota)
    teams = [_team(obj, apps_in.pop(ref_of(obj).name, []), quotas_in[ref_of(obj).name]) for obj in namespaces]
    for name, strays in apps_in.items():
        teams.append(Team(name, "Missing" if name in awaited else "Unmanaged", {}, "", None, strays))
    return sorted(teams, key=_urgency)


def _has_its_destination(app: Obj) -> bool:
    """As the root app has, which deploys to Argo CD's own namespace."""
    return bool(application_of(app)) and dig(condition_of(app, "Ready"), "reason") != "NotGranted"


def _urgency(team: Team) -> tuple[int, str]:
    return min(map(_URGENCY.index, (team.state, *(app.state for app in team.apps)))), team.name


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
        clusters=dig(obj, "status", "clusters", default=[]),
    )


def _usages(quota: Obj) -> dict[str, Usage]:
    hard, used = dig(quota, "spec", "hard", default={}), dig(quota, "status", "used", default={})
    return {name: _usage(name, used.get(key), hard[key]) for name, key in _QUOTA_KEYS.items() if key in hard}


def _usage(resource: str, in_use: object, most: object) -> Usage:
    used, limit = None if in_use is None else str(in_use), str(most)
    share = amount_of(used or "0") / amount_of(limit) if amount_of(limit) else 1
    unit = _UNITS.get(resource, "")
    text = f"{_in(unit, used) if used else '?'} of {_in(unit, limit)} {unit}".rstrip()
    return Usage(used and _without_milli(used), _without_milli(limit), round(float(share), 3), text)


def _in(unit: str, quantity: str) -> str:
    number = amount_of(quantity) / amount_of(f"1{unit}")
    return f"<{_LEAST}" if 0 < number < _LEAST else f"{number:,.2f}".rstrip("0").removesuffix(".")


def _without_milli(quantity: str) -> str:
    """Kubernetes writes 7.5 cores as 7500m, which is hard to compare with a limit of 8."""
    return f"{amount_of(quantity).normalize():f}" if quantity.endswith("m") else quantity


def destination_of(app: Obj) -> str:
    stated = dig(app, "status", "destination") or dig(app, "spec", "destination", "namespace")
    return str(stated or ref_of(app).name)


def application_of(resource: Obj) -> tuple[str, str] | None:
    return _held(resource, "Application")


def component_of(app: Obj) -> tuple[str, str] | None:
    return _held(app, "FleetComponent")


def _held(resource: Obj, kind: str) -> tuple[str, str] | None:
    held = dig(resource, "status", "inventory", default=[])
    return next(((e.get("namespace", ""), e["name"]) for e in held if e["kind"] == kind), None)


def _app(obj: Obj) -> App:
    status = summarize(obj)
    return App(
        name=status.ref.name,
        state=status.state,
        sync=dig(obj, "status", "sync", default="Unknown"),
        health=dig(obj, "status", "health", default="Unknown"),
        application=application_of(obj),
        component=component_of(obj),
        clusters=dig(obj, "status", "clusters", default=[]),
    )
