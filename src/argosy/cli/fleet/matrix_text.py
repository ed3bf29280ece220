"""The matrix as text. Problems come first, and clusters that stand alike share a line."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from argosy.api.fleet.matrix import Cell, Component, Matrix
from argosy.cli.tables import table
from argosy.core.text import printable, some

_FEW = 5
"""Up to so many clusters that stand alike are listed one by one."""
_COLUMNS = 6


def hubs_text(hubs: Sequence[Matrix], *, detailed: bool, expand: bool) -> str:
    blocks = [_side_by_side(hubs)] if len(hubs) > 1 else []
    for hub in hubs:
        blocks += [printable(f"== {hub.context}")] if len(hubs) > 1 else []
        blocks += _details(hub, expand) if detailed else _overview(hub, expand)
    return "\n\n".join(filter(None, blocks))


def _side_by_side(hubs: Sequence[Matrix]) -> str:
    # Hubs may keep their Argo CD in namespaces of different names.
    by_name: dict[str, dict[int, str]] = defaultdict(dict)
    for index, hub in enumerate(hubs):
        for component in hub.components:
            summary = f"{_short(component.version)} {_count(component)} {component.phase}"
            by_name[_title(component, hub)][index] = summary
    rows = [[name, *(found.get(i, "-") for i in range(len(hubs)))] for name, found in by_name.items()]
    return table([["COMPONENT", *(hub.context for hub in hubs)], *rows])


def _overview(hub: Matrix, expand: bool) -> Iterator[str]:
    if not hub.components:
        return
    rows = [
        [_title(c, hub), _short(c.version), c.phase, c.wave or "-", _count(c), *_remarks(c)]
        for c in hub.components
    ]
    yield table([["COMPONENT", "VERSION", "PHASE", "WAVE", "HEALTHY", "RUNNING", "STATUS"], *rows])
    hotfixes = [[_title(c, hub), *row] for c in hub.components for row in _hotfix_rows(c)]
    yield table([["COMPONENT", *_HOTFIX_HEADER], *hotfixes]) if hotfixes else ""
    problems = [
        [_title(component, hub), *row]
        for component in hub.components
        for row in _cell_rows((cell for cell in component.cells if cell.is_problem), expand)
    ]
    yield table([["COMPONENT", *_CELL_HEADER], *problems]) if problems else ""
    for start in range(0, len(hub.components), _COLUMNS):
        yield _grid(hub, hub.components[start : start + _COLUMNS], expand)


def _remarks(component: Component) -> tuple[str, str]:
    notes, follow = [] if component.ready else [component.message], component.follow
    if follow:
        notes += [
            f"{_result(each.waiting, each.waiting_tag)} waits" for each in follow.sources if each.waiting
        ]
        notes += [follow.problem] if follow.problem and component.ready else []
    return _short(component.running) or "-", "; ".join(notes)


def _grid(hub: Matrix, components: Sequence[Component], expand: bool) -> str:
    columns = [{cell.cluster: cell for cell in component.cells} for component in components]
    clusters = (cluster for cluster in hub.clusters if any(cluster in column for column in columns))
    rows = _grouped(
        ((name, tuple(_brief(column.get(name)) for column in columns)) for name in clusters), expand
    )
    return table([["CLUSTER", *(_title(component, hub) for component in components)], *rows]) if rows else ""


def _details(hub: Matrix, expand: bool) -> Iterator[str]:
    for component in hub.components:
        undone = f", {component.rolled_back_from}, was rolled back" if component.rolled_back_from else ""
        version = f"{component.version} (revision {component.revision}{undone})"
        yield table(
            [
                ["Component:", f"{component.namespace}/{component.name}"],
                ["Version:", version if component.revision else "-"],
                ["Running:", component.running or "-"],
                *_follow_rows(component),
                ["Phase:", component.phase + (f", at wave {component.wave}" if component.wave else "")],
                ["Status:", component.message],
            ]
        )
        yield table([_HOTFIX_HEADER, *_hotfix_rows(component)]) if component.hotfixes else ""
        yield table([_CELL_HEADER, *_cell_rows(component.cells, expand)]) if component.cells else ""
        yield table([_CHECK_HEADER, *_check_rows(component)]) if component.checks else ""
        yield table([_BACKLOG_HEADER, *_backlog_rows(component)]) if component.notifications else ""


_BACKLOG_HEADER = ("RECEIVER", "UNDELIVERED", "SINCE", "DROPPED", "PROBLEM")


def _backlog_rows(component: Component) -> list[list[str]]:
    return [
        [each.receiver, str(each.pending), each.since or "-", str(each.dropped), each.problem]
        for each in component.notifications
    ]


_HOTFIX_HEADER = ("HOTFIX", "PHASE", "WAVE", "CLUSTERS", "LACKING", "STATUS")


def _hotfix_rows(component: Component) -> list[list[str]]:
    return [
        [each.name, each.phase, each.wave or "-", str(each.clusters), str(each.lacking), each.message]
        for each in component.hotfixes
    ]


def _follow_rows(component: Component) -> Iterator[list[str]]:
    if not (follow := component.follow):
        return
    for source in follow.sources:
        place = f"{source.target_revision} of {source.chart or source.repo_url}"
        yield ["Follows:", f"{place}, at {_result(source.resolved, source.tag) or '-'}"]
        if source.waiting:
            yield ["Waiting:", f"{_result(source.waiting, source.waiting_tag)}, for {follow.waits_for}"]
    yield from (["Warning:", text] for text in (follow.problem, follow.paths_problem) if text)


def _result(resolved: str, tag: str) -> str:
    return f"{_short(resolved)} ({tag})" if tag else _short(resolved)


_CELL_HEADER = ("CLUSTER", "WAVE", "VERSION", "SYNC", "HEALTH", "STATE", "CAUSE")
_CHECK_HEADER = ("CHECK", "WAVE", "CLUSTER", "RESULT", "VALUE")


def _check_rows(component: Component) -> Iterator[list[str]]:
    for check in component.checks:
        for each in check.values:
            yield [check.name, check.wave, each.cluster or "(all)", each.result, each.value]
        if (total := sum(check.clusters.values())) > len(check.values) and check.values[0].cluster:
            counts = ", ".join(f"{count} {result}" for result, count in check.clusters.items())
            yield [check.name, check.wave, f"(all {total})", check.result, counts]


def _cell_rows(cells: Iterable[Cell], expand: bool) -> list[list[str]]:
    def columns(cell: Cell) -> tuple[str, ...]:
        until = f"until {cell.held_until}" if cell.held_until else ""
        hotfixes = f"with hotfix {', '.join(cell.hotfixes)}" if cell.hotfixes else ""
        pinned = cell.pinned_by and f"pinned by {cell.pinned_by}"
        notes = filter(None, (cell.cause, _last_known(cell), until, hotfixes, pinned))
        shown = (cell.wave, _short(cell.version), cell.sync, cell.health, cell.state)
        return (*(text or "-" for text in shown), "; ".join(notes))

    return _grouped(((cell.cluster, columns(cell)) for cell in cells), expand)


def _last_known(cell: Cell) -> str:
    """With no time: Argo CD goes on comparing with its cache, long after the cluster last answered."""
    known = cell.last_known
    return f"last known: {known.sync} and {known.health}" if known and known.at else ""


def _grouped(rows: Iterable[tuple[str, tuple[str, ...]]], expand: bool) -> list[list[str]]:
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for cluster, columns in rows:
        alike[columns].append(cluster)
    return [
        [name, *columns]
        for columns, names in alike.items()
        for name in (names if expand or len(names) <= _FEW else [some(names, 1)])
    ]


def _brief(cell: Cell | None) -> str:
    if cell is None:
        return "-"
    state = f"{cell.sync}/{cell.health}" if cell.state == "Unhealthy" else cell.state
    return " ".join(filter(None, (_short(cell.version), state, cell.pinned_by and "(pinned)")))


def _title(component: Component, hub: Matrix) -> str:
    shared = sum(other.name == component.name for other in hub.components) > 1
    return f"{component.namespace}/{component.name}" if shared else component.name


def _count(component: Component) -> str:
    selected = [cell for cell in component.cells if cell.state != "Leaving"]
    return f"{component.healthy}/{len(selected)}"


def _short(version: str) -> str:
    return re.sub(r"\b([0-9a-f]{7})[0-9a-f]{33}\b", r"\1", version)
