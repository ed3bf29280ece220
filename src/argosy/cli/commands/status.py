"""`argosy status`"""

from collections import Counter
from pathlib import Path

import click
import msgspec

from argosy.api.channels import channels_of
from argosy.api.status import Limit, ResourceStatus, read_status
from argosy.cli.channels import channel_line
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.options import echo_json, output_option
from argosy.cli.tables import table
from argosy.core.objects import ApiKind
from argosy.core.text import printable


@click.command("status")
@click.argument("kind", required=False)
@click.argument("name", required=False)
@click.option("-n", "--namespace", help="Only the resources in this namespace.")
@click.option("-A", "--all-namespaces", is_flag=True, help="In all namespaces, which is the default.")
@output_option("text", "json")
@cluster_options
def command(
    kind: str | None,
    name: str | None,
    namespace: str | None,
    all_namespaces: bool,
    output: str,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """Show what is ready, what is not, and why. Problems come first.

    KIND is written as for kubectl, and may be one that a Blueprint defines. With a NAME, the resource's
    conditions and objects are shown too. The exit code is 1 if anything is not ready.
    """
    within = None if all_namespaces else namespace
    statuses, limits = with_cluster(
        kubeconfig,
        context,
        lambda hub: read_status(hub, kind, name, namespace, all_namespaces=all_namespaces),
    )
    _echo_limits(limits, within)
    if output == "json":
        channels = msgspec.to_builtins(channels_of(statuses))
        echo_json({"resources": [status.dump() for status in statuses], "channels": channels})
    elif statuses:
        click.echo("\n\n".join(map(_details, statuses)) if name else _listing(statuses))

    if not statuses:
        missing = f"no {kind} named {name}" if name else f"no {kind or 'resources'}"
        click.echo(f"Found {missing}{f' in {within}' if within else ''}.", err=True)
    elif not name:
        for channel in channels_of(statuses):
            click.echo(channel_line(channel), err=True)
        counts = Counter(status.state.lower() for status in statuses)
        click.echo(", ".join(f"{count:,} {state}" for state, count in counts.items()), err=True)
    is_fine = all(status.state == "Ready" for status in statuses) and (statuses or not name)
    raise SystemExit(0 if is_fine else 1)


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
    if dumped["inventory"]:
        lines += ["", "OBJECTS"]
    for entry in dumped["inventory"]:
        ref = ApiKind(entry["apiVersion"], entry["kind"]).ref(entry["name"], entry.get("namespace"))
        lines.append(f"{ref}{' (some fields)' if entry.get('patch') else ''}")
    return "\n".join(lines)
