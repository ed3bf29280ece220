"""`argosy fleet plan`"""

import sys
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import click
import msgspec

from argosy.api.errors import Ambiguous
from argosy.api.fleet.hotfix_forecast import HotfixForecast
from argosy.api.fleet.plan import ClusterForecast, Forecast, WaveForecast, plan_fleet
from argosy.api.fleet.times import moment_from
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.options import exit_on_refusal, file_namespace_option, output_option, paths_argument
from argosy.cli.problems import echo_problems
from argosy.cli.startup import short_lived
from argosy.cli.tables import table
from argosy.core.objects import canonical_json
from argosy.core.text import counted, printable

_AT_ONCE = "at once"


def _moment(context: click.Context, parameter: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else moment_from(text)
    except ValueError as error:
        raise click.BadParameter(f'"{text}" {error}') from None


@click.command()
@paths_argument
@file_namespace_option
@click.option("--live", is_flag=True, help="Take the clusters from the hub too, and show what would change.")
@cluster_options
@click.option("--cluster", "only", multiple=True, metavar="NAME", help="Show only this cluster. Repeatable.")
@click.option(
    "--at",
    callback=_moment,
    metavar="TIME",
    help="Count the waves' times from then, not from now. In UTC unless it has an offset.",
)
@output_option("text", "json")
@short_lived()
@exit_on_refusal(Ambiguous)
def plan(
    paths: tuple[str, ...],
    namespace: str,
    live: bool,
    kubeconfig: Path | None,
    context: str | None,
    only: tuple[str, ...],
    at: datetime | None,
    output: str,
) -> None:
    """Show which clusters get what, in which wave and how soon, and which override set each value.

    PATH holds FleetComponents or teams' files, and the clusters as TargetClusters or as Argo CD's cluster
    Secrets. It exits 1 if the files have errors or, with --live, if anything would change.
    """
    planned = plan_fleet(paths, namespace=namespace, at=at)
    if planned.errors or not live:
        echo_problems(planned.problems)
    if planned.errors:
        raise SystemExit(1)
    if live:
        forecasts = with_cluster(kubeconfig, context, planned.against)
        echo_problems(planned.problems_beside(forecasts))
        told = {str(problem.finding) for problem in planned.problems}
        for forecast in forecasts:
            for warning in (warning for warning in forecast.warnings if warning not in told):
                click.echo(printable(f"{forecast.namespace}/{forecast.name}: warning: {warning}"), err=True)
    else:
        forecasts = planned.forecasts(specs=output == "json")
    for forecast in forecasts if only else ():
        forecast.clusters = [cluster for cluster in forecast.clusters if cluster.cluster in only]
    if output == "json":
        _echo_json(forecasts)
    elif forecasts:
        click.echo("\n\n".join("\n".join(_lines(forecast, live)) for forecast in forecasts))
    if not any(forecast.clusters for forecast in forecasts):
        advice = "" if live or only else " Add the clusters' files, or use --live."
        click.echo(
            f"No cluster gets anything.{advice}" if forecasts else "There is no FleetComponent.", err=True
        )
    actions = {cluster.action for forecast in forecasts for cluster in forecast.clusters}
    raise SystemExit(1 if actions & {"add", "change", "remove"} else 0)


def _echo_json(forecasts: list[Forecast]) -> None:
    """A large fleet's specs take 30 MB, and three times that when indented, so only a person gets that."""
    document = msgspec.json.encode({"components": forecasts})
    click.echo(msgspec.json.format(document) if sys.stdout.isatty() else document, nl=False)
    click.echo()  # Adding the newline would copy it all.


def _lines(forecast: Forecast, live: bool) -> Iterator[str]:
    yield printable(f"FleetComponent {forecast.namespace}/{forecast.name}, version {forecast.version}")
    if live:
        actions = Counter(cluster.action for cluster in forecast.clusters)
        yield "  " + ", ".join(f"{actions[a]} to {a}" for a in ("remove", "add", "change", "keep"))
        for cluster in forecast.clusters:
            if cluster.action == "remove":
                wait = ", after approval" if forecast.removals_need_approval else ""
                yield printable(f"  {cluster.cluster}: remove{wait}")
    else:
        yield from _indented(
            [[field, canonical_json(value)] for field, value in forecast.settings.items()], 2
        )
    for wave in forecast.waves:
        yield f"  Wave {wave.name}: {', '.join(_rules(wave))}"
        for cluster in forecast.clusters:
            shown = cluster.stalled or cluster.action not in ("remove", "keep")
            shown = shown or any(hotfix.state != "present" for hotfix in cluster.hotfixes)
            yield from _cluster_lines(cluster) if shown and cluster.wave == wave.name else ()
    yield from _times(forecast)


def _times(forecast: Forecast) -> list[str]:
    """Up to the first window they are relative, and so the same whenever the command is run."""
    rows, relative = [], True
    for wave in (wave for wave in forecast.waves if wave.earliest_start or wave.waits_for):
        relative = relative and not wave.waits_for
        when = wave.earliest_start or "unknown"
        if relative:
            when = _after(datetime.fromisoformat(when) - datetime.fromisoformat(forecast.applied_at))
        partly = wave.earliest_start and wave.earliest_start != wave.earliest_last_start
        rows.append([wave.name, when, f"for some clusters, {wave.waits_for}" if partly else wave.waits_for])
    if all(when == _AT_ONCE for _, when, _ in rows):
        return []
    return ["  Earliest starts, if changes take no time and are approved at once:", *_indented(rows, 4)]


def _after(delay: timedelta) -> str:
    hours, rest = divmod(delay.seconds, 3600)
    parts = zip((delay.days, hours, *divmod(rest, 60)), "dhms", strict=True)
    return "after " + "".join(f"{count}{unit}" for count, unit in parts if count) if delay else _AT_ONCE


def _rules(wave: WaveForecast) -> Iterator[str]:
    yield counted(wave.clusters, "cluster")
    if wave.max_parallel < wave.clusters:
        yield f"{wave.max_parallel} at a time"
    if wave.approval == "Manual":
        yield "after approval"
    if wave.soak:
        yield f"then a soak of {wave.soak}"
    if wave.checks:
        yield f"checked by {' and '.join(wave.checks)}"


def _cluster_lines(cluster: ClusterForecast) -> list[str]:
    if cluster.stalled:
        return [printable(f"    {cluster.cluster}: stalls, because {cluster.stalled}")]
    action = f"{cluster.action}, " if cluster.action else ""
    overrides = f", with {', '.join(cluster.overrides)}" if cluster.overrides else ""
    if cluster.action == "change":
        rows = [
            [d.field, f"{canonical_json(d.before)} -> {canonical_json(d.after)}"] for d in cluster.differences
        ]
    else:
        rows = [[s.field, canonical_json(s.value), _origin(s.set_by, s.overridden)] for s in cluster.settings]
    title = printable(f"    {cluster.cluster}: {action}{cluster.version}{overrides}")
    return [title, *_indented(rows, 6), *(line for each in cluster.hotfixes for line in _hotfix_lines(each))]


def _hotfix_lines(hotfix: HotfixForecast) -> list[str]:
    remark = {
        "new": f"over {hotfix.over}",
        "present": "which it has",
        "kept": "which has left the spec, stays until the next revision",
        "off": "which was taken off, waits for `argosy fleet retry --hotfix`",
        "unfit": f"which does not fit its revision: {hotfix.cause}",
    }[hotfix.state]
    rows = [
        *(
            ["changes", d.field, f"{canonical_json(d.before)} -> {canonical_json(d.after)}"]
            for d in hotfix.changes
        ),
        *(["leaves", field, canonical_json(value)] for field, value in hotfix.leaves.items()),
    ]
    return [printable(f"      Hotfix {hotfix.name}, {remark}"), *_indented(rows, 8)]


def _indented(rows: list[list[str]], depth: int) -> list[str]:
    return [" " * depth + line for line in table(rows).splitlines()]


def _origin(set_by: str, overridden: list[str]) -> str:
    beaten = f", over {', '.join(overridden)}" if overridden else ""
    return f"set by {set_by}{beaten}" if set_by else "filled in"
