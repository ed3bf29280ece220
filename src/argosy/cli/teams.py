"""A team's budget, and the Namespaces that were left behind, as text."""

from itertools import groupby

from argosy.api.left_behind import LeftBehind
from argosy.api.team_status import TeamReport
from argosy.cli.tables import table
from argosy.core.text import some

_COUNTED = ("cpu", "memory", "storage", "namespaces")


def budget_text(report: TeamReport) -> str:
    team = report.dump()
    if (budget := team["budget"]) is None:
        return "It has no budget." if report.team else "It has no Team, and so no budget."
    unused = dict.fromkeys(_COUNTED, 0) | {"clusters": ["each cluster"]}
    rows = (
        (
            some(used["clusters"]),
            *(f"{used[name]} of {budget[name]}" if name in budget else str(used[name]) for name in _COUNTED),
        )
        for used in team["used"] or [unused]
    )
    return table([("BUDGET ON", *map(str.upper, _COUNTED)), *rows])


def left_behind_text(left_behind: list[LeftBehind]) -> str:
    alike = groupby(left_behind, lambda each: (each.namespace, each.team))
    rows = ((*key, some([each.cluster for each in copies])) for key, copies in alike)
    return table([("NAMESPACE LEFT BEHIND", "TEAM", "ON"), *rows])
