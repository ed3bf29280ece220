"""`argosy status`"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import click
import msgspec

from argosy.api.channels import channels_of
from argosy.api.left_behind import LeftBehind
from argosy.api.status import Limit, ResourceStatus, read_status
from argosy.api.team_status import TeamReport, read_team
from argosy.cli.channels import channel_line
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.leader import minding_the_operator
from argosy.cli.options import echo_json, output_option
from argosy.cli.tables import table
from argosy.cli.teams import budget_text, left_behind_text
from argosy.core.objects import ApiKind, Obj
from argosy.core.text import printable

_CLUSTER_COLUMNS = ("CLUSTER", "STATE", "MESSAGE")


@click.command("status")
@click.argument("kind", required=False)
@click.argument("name", required=False)
@click.option("-n", "--namespace", help="Only the resources in this namespace.")
@click.option("-A", "--all-namespaces", is_flag=True, help="In all namespaces, which is the default.")
@click.option("--team", metavar="NAME", help="All that this team has, and how much of its budget.")
@output_option("text", "json")
@cluster_options
def command(
    kind: str | None,
    name: str | None,
    namespace: str | None,
    all_namespaces: bool,
    team: str | None,
    output: str,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """Show what is ready, what is not, and why. Problems come first.

    KIND is written as for kubectl, and may be one that a Blueprint defines. With a NAME, the resource's
    conditions, clusters and objects are shown too. With neither, so are the Namespaces that teams left
    behind. The exit code is 1 if anything is not ready.
    """
    if kind and name is None and "/" in kind:
        kind, name = kind.split("/", 1)
    within = None if all_namespaces else namespace
    if team is not None:
        if kind or within or not team:
            raise click.UsageError("--team takes a team's name, and goes with neither KIND nor --namespace")
        _show_team(
            with_cluster(kubeconfig, context, minding_the_operator(lambda hub: read_team(hub, team))), output
        )

    statuses, limits, left_behind = with_cluster(
        kubeconfig,
        context,
        minding_the_operator(
            lambda hub: read_status(hub, kind, name, namespace, all_namespaces=all_namespaces)
        ),
    )
    _echo_limits(limits, within)
    if output == "json":
        echo_json(_dumped(statuses, left_behind))
    elif name and statuses:
        click.echo("\n\n".join(map(_details, statuses)))
    elif statuses or left_behind:
        click.echo("\n\n".join(_tables(statuses, left_behind)))

    if not statuses:
        missing = f"no {kind} named {name}" if name else f"no {kind or 'resources'}"
        click.echo(f"Found {missing}{f' in {within}' if within else ''}.", err=True)
    elif not name:
        for channel in channels_of(statuses):
            click.echo(channel_line(channel), err=True)
        _echo_counts(statuses)
    is_fine = all(status.state == "Ready" for status in statuses) and (statuses or not name)
    raise SystemExit(0 if is_fine else 1)


def _show_team(report: TeamReport, output: str) -> NoReturn:
    statuses = report.resources
    if report.unread:
        click.echo(
            f"Not shown, as you may not list {', '.join(report.unread)} in all its namespaces.", err=True
        )
    if output == "json":
        echo_json(_dumped(statuses, report.left_behind) | {"team": report.dump()})
    else:
        click.echo("\n\n".join([*_tables(statuses, report.left_behind, clusters=True), budget_text(report)]))
    if statuses:
        _echo_counts(statuses)
    raise SystemExit(0 if all(status.state == "Ready" for status in statuses) else 1)


def _dumped(statuses: list[ResourceStatus], left_behind: list[LeftBehind]) -> Obj:
    return {
        "resources": [status.dump() for status in statuses],
        "channels": msgspec.to_builtins(channels_of(statuses)),
        "leftBehind": msgspec.to_builtins(left_behind),
    }


def _tables(
    statuses: list[ResourceStatus], left_behind: list[LeftBehind], *, clusters: bool = False
) -> Iterator[str]:
    if statuses:
        yield _listing(statuses)
    if rows := [(str(each.ref), *row) for each in statuses if clusters for row in _cluster_rows(each)]:
        yield table([("RESOURCE", *_CLUSTER_COLUMNS), *rows])
    if left_behind:
        yield left_behind_text(left_behind)


def _cluster_rows(status: ResourceStatus) -> list[tuple[str, str, str]]:
    return [(each["name"], each["state"], each.get("message", "")) for each in status.clusters]


def _echo_counts(statuses: list[ResourceStatus]) -> None:
    counts = Counter(status.state.lower() for status in statuses)
    click.echo(", ".join(f"{count:,} {state}" for state, count in counts.items()), err=True)


def _echo_limits(limits: list[Limit], within: str | None) -> None:
    for own in dict.fromkeys(limit.namespace for limit in limits):
        kinds = ", ".join(limit.kind for limit in limits if limit.namespace == own)
        where = f"in {within}" if within else "in all namespaces; -n looks in one"
        shown = f"Shown only for {own}" if own else "Not shown"
        click.echo(f"{shown}, as you may not list {kinds} {where}.", err=True)


def _listing(statuses: list[ResourceStatus]) -> str:
    rows = (
        (
            status.state,
            status.ref.api_kind.kind,
            status.ref.namespace or "-",
            status.ref.name,
            status.message + (f"\nwarning: {status.warning}" if status.warning else ""),
        )
        for status in statuses
    )
    return table([("STATE", "KIND", "NAMESPACE", "NAME", "MESSAGE"), *rows])


def _details(status: ResourceStatus) -> str:
    dumped = status.dump()
    lines = [
        f"{status.ref}: {status.state}",
        *(f"  {printable(line)}" for line in status.message.split("\n")),
    ]
    if conditions := [
        (c["type"], c["status"], c["reason"], c.get("message", "")) for c in dumped["conditions"]
    ]:
        lines += ["", table([("CONDITION", "STATUS", "REASON", "MESSAGE"), *conditions])]
    if status.clusters:
        lines += ["", table([_CLUSTER_COLUMNS, *_cluster_rows(status)])]
    if dumped["inventory"]:
        lines += ["", "OBJECTS"]
    for entry in dumped["inventory"]:
        ref = ApiKind(entry["apiVersion"], entry["kind"]).ref(entry["name"], entry.get("namespace"))
        lines.append(f"{ref}{' (some fields)' if entry.get('patch') else ''}")
    return "\n".join(lines)
