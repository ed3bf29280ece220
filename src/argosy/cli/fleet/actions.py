"""`argosy fleet approve`, `retry`, `rollback`, `skip` and `hold`"""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import click

from argosy.api.fleet.actions import Rollout
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.durations import seconds
from argosy.cli.options import F, exit_on_refusal, hub_namespace_option
from argosy.core.fields import MAX_LINE
from argosy.core.text import printable


def _not_empty(context: click.Context, parameter: click.Parameter, revision: str | None) -> str | None:
    """A pipeline's unset variable must not stand for any revision."""
    if revision == "":
        raise click.BadParameter("is empty")
    return revision


def _one_line(context: click.Context, parameter: click.Parameter, reason: str) -> str:
    if len(line := " ".join(reason.split())) > MAX_LINE or not line.isprintable():
        raise click.BadParameter(f"must be printable text of at most {MAX_LINE} characters")
    return line


def _component_options(command: F) -> F:
    reviewed = "The revision that you have reviewed: its name, hash or version. Any other is refused."
    command = click.option("--reason", default="", callback=_one_line, help="Why, for the history.")(command)
    command = click.option("--revision", metavar="X", callback=_not_empty, help=reviewed)(command)
    return click.argument("component")(hub_namespace_option(cluster_options(command)))


_hotfix_option = click.option(
    "--hotfix",
    metavar="NAME",
    callback=_not_empty,
    help="For this hotfix, whose edition --revision then names.",
)


@exit_on_refusal()
def _steer(
    act: Callable[[Rollout], Awaitable[str]],
    component: str,
    namespace: str | None,
    kubeconfig: Path | None,
    context: str | None,
    revision: str | None,
    reason: str,
    hotfix: str | None = None,
) -> None:
    said = with_cluster(
        kubeconfig, context, lambda hub: act(Rollout(hub, component, namespace, revision, reason, hotfix))
    )
    for line in said.splitlines():
        click.echo(printable(line))


@click.command()
@_component_options
@_hotfix_option
@click.option("--skip-soak", is_flag=True, help="Also let the present wave pass without its soak.")
@click.option("--wave", metavar="NAME", help="Approve this wave, and nothing else.")
@click.option("--removals", is_flag=True, help="Approve the removals that wait, and nothing else.")
def approve(skip_soak: bool, wave: str | None, removals: bool, **target: Any) -> None:
    """Let the next manual wave start, or removals past the limit go ahead.

    An approval holds for the revision that is being rolled out, and for no later one. A wave with
    approvers starts once enough of them have run this.
    """
    if removals and (wave or skip_soak):
        raise click.UsageError("--removals goes with neither --wave nor --skip-soak")
    _steer(lambda rollout: rollout.approve(wave=wave, removals=removals, skip_soak=skip_soak), **target)


@click.command()
@_component_options
@_hotfix_option
def retry(**target: Any) -> None:
    """Try the failed clusters again or, after a rollback, the whole rollout."""
    _steer(Rollout.retry, **target)


@click.command()
@_component_options
@_hotfix_option
@click.option(
    "--to",
    metavar="REVISION",
    callback=_not_empty,
    help="An earlier one, which `argosy fleet history` lists.",
)
def rollback(to: str | None, **target: Any) -> None:
    """Return every cluster to the last revision that reached the whole fleet.

    The component's spec stays as it is. The rollback holds until that changes, or until `retry`.
    """
    if to and target.get("hotfix"):
        raise click.UsageError("--to does not go with --hotfix")
    _steer((lambda rollout: rollout.rollback_to(to)) if to else Rollout.rollback, **target)


@click.command()
@_component_options
@click.argument("cluster")
@click.option("--undo", is_flag=True, help="Take the cluster into the rollout again.")
def skip(cluster: str, undo: bool, **target: Any) -> None:
    """Let the rollout go on without one cluster, which keeps what it has until the next revision."""
    _steer(lambda rollout: rollout.skip(cluster, undo=undo), **target)


@click.command()
@_component_options
@click.argument("cluster")
@click.option("--for", "duration", callback=seconds, metavar="DURATION", help="How long, such as 2h.")
@click.option("--release", is_flag=True, help="End the hold now.")
def hold(cluster: str, duration: int | None, release: bool, **target: Any) -> None:
    """Stop syncing and changing one cluster for a while, to fix it by hand."""
    if release == (duration is not None):
        raise click.UsageError("give either --for DURATION or --release")
    _steer(lambda rollout: rollout.hold(cluster, duration or 0), **target)
