"""`argosy fleet history`"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

import click
import msgspec

from argosy.api.fleet.history import Difference, History, Stay, account_of, author_of, content_in
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.options import echo_json, exit_on_refusal, hub_namespace_option, output_option
from argosy.cli.tables import table
from argosy.core.objects import Obj, canonical_json
from argosy.core.text import counted, printable
from argosy.fleet.components.history.model import CHECK, DEPLOYED, Entry, FleetRevisionSpec


@click.command()
@click.argument("component")
@click.argument("revision", required=False)
@click.option("--cluster", metavar="NAME", help="Show what this cluster was given, and when.")
@output_option("text", "json")
@hub_namespace_option
@cluster_options
@exit_on_refusal()
def history(
    component: str,
    revision: str | None,
    cluster: str | None,
    output: str,
    namespace: str | None,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """List a component's revisions, with who did what and why.

    With a REVISION, shows how it differs from the one before, and all that happened to it. That is a
    revision's name, serial number, hash or version.
    """
    kept = with_cluster(kubeconfig, context, lambda hub: History.read(hub, component, namespace))
    if output == "json":
        echo_json(as_json(kept, revision, cluster))
    else:
        click.echo(as_text(kept, revision, cluster))


def as_json(kept: History, revision: str | None = None, cluster: str | None = None) -> Obj:
    head = {"component": kept.ref.name, "namespace": kept.ref.namespace}
    if cluster is not None:
        return head | {"cluster": cluster, "stays": msgspec.to_builtins(_stays(kept, revision, cluster))}
    if revision is None:
        return head | {"revisions": [_summary(kept, record) for record in kept.records]}
    before = kept.before(record := kept.named(revision))
    return {
        **head,
        **_summary(kept, record),
        "content": content_in(record) or None,
        "comparedWith": before and before.revision,
        "differences": msgspec.to_builtins(kept.differences(record)),
        "entries": [_dumped(entry) for entry in record.entries],
    }


def as_text(kept: History, revision: str | None = None, cluster: str | None = None) -> str:
    if cluster is not None:
        rows = [*map(_stay_row, _stays(kept, revision, cluster))]
        notes = [_omitted(record) for record in kept.records if record.omitted]
        if revision and not (rows or notes):
            return printable(f"{cluster} was not given revision {kept.named(revision).revision}")
        return "\n".join([table([("SINCE", "UNTIL", "REVISION", "VERSION", "HOTFIXES"), *rows]), *notes])
    if revision is not None:
        return "\n\n".join(_one_revision(kept, kept.named(revision)))
    return "\n\n".join(_all_revisions(kept)) if kept.records else f"{kept.ref} has no history yet"


def _stays(kept: History, revision: str | None, cluster: str) -> list[Stay]:
    name = revision and kept.named(revision).revision
    return [stay for stay in kept.stays_on(cluster) if name in (None, stay.revision)]


def _summary(kept: History, record: FleetRevisionSpec) -> Obj:
    return {
        **record.model_dump(by_alias=True, exclude={"component", "content", "entries", "delivered"}),
        "current": kept.is_current(record),
        "actions": [_dumped(entry) for entry in record.entries if entry.is_deed],
        "checks": [_dumped(entry) for entry in record.entries if entry.event == CHECK],
    }


def _dumped(entry: Entry) -> Obj:
    return entry.model_dump(by_alias=True, exclude_defaults=True)


def _all_revisions(kept: History) -> Iterator[str]:
    rows = [
        (
            f"{record.revision}{' *' if kept.is_current(record) else ''}",
            record.version or "-",
            _time(record.started_at, record.found),
            record.ended_at or "-",
            _outcome(record),
            _checks(record),
        )
        for record in kept.records
    ]
    yield table([("REVISION", "VERSION", "STARTED", "ENDED", "OUTCOME", "CHECKS"), *rows])
    if deeds := [(record, entry) for record in kept.records for entry in record.entries if entry.is_deed]:
        lines = [
            (e.time, record.revision, author_of(e) or "-", account_of(e), e.reason) for record, e in deeds
        ]
        yield table([("TIME", "REVISION", "WHO", "DID", "WHY"), *lines])


def _one_revision(kept: History, record: FleetRevisionSpec) -> Iterator[str]:
    yield printable(f"Revision {record.revision} of {kept.ref}, version {record.version}: {_outcome(record)}")
    before, differences = kept.before(record), kept.differences(record)
    if not content_in(record):
        yield "Its content was lost while history could not be written."
    elif differences:
        heading = (
            f"Changes from {printable(before.revision)}:" if before else "No earlier one is kept. It has:"
        )
        yield f"{heading}\n{indent(table(map(_difference_row, differences)), '  ')}"
    else:
        yield "It has the same content as the one before."
    rows = [(_time(entry.time, entry.found), _heading(entry), _told(entry)) for entry in record.entries]
    yield table([("TIME", "EVENT", "DETAIL"), *rows])
    if record.omitted:
        yield _omitted(record)


def _difference_row(difference: Difference) -> tuple[str, str]:
    before, after = difference.before, difference.after
    sides = " -> ".join(canonical_json(side) for side in (before, after) if side is not msgspec.UNSET)
    return (
        f"{'+' if before is msgspec.UNSET else '-' if after is msgspec.UNSET else '~'} {difference.field}",
        sides,
    )


def _stay_row(stay: Stay) -> tuple[str, ...]:
    until = "now" if stay.current else stay.until or "unknown"
    return _time(stay.since, stay.found), until, stay.revision, stay.version, ", ".join(stay.hotfixes)


def _outcome(record: FleetRevisionSpec) -> str:
    undone = record.reached_fleet and record.outcome != "Complete"
    return f"Complete, then {record.outcome}" if undone else record.outcome


def _checks(record: FleetRevisionSpec) -> str:
    """By the last word on each."""
    last = {(e.wave, e.check, *e.hotfixes): e for e in record.entries if e.event == CHECK}.values()
    own, of_hotfixes = (
        ", ".join(f"{count} {result}" for result, count in Counter(results).items())
        for results in ([e.result for e in last if not e.hotfixes], [e.result for e in last if e.hotfixes])
    )
    return "; ".join(filter(None, [own, of_hotfixes and f"hotfixes: {of_hotfixes}"])) or "-"


def _heading(entry: Entry) -> str:
    return "Running" if entry.found and entry.event == DEPLOYED else entry.event


def _told(entry: Entry) -> str:
    by = f", by {who}" if (who := author_of(entry)) else ""
    return f"{account_of(entry)}{by}{f': {entry.reason}' if entry.reason else ''}"


def _time(time: str, found: bool) -> str:
    return f"by {time}" if found else time


def _omitted(record: FleetRevisionSpec) -> str:
    return printable(
        f"Revision {record.revision} had no room for {counted(record.omitted, 'line')} of history."
    )
