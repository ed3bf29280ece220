"""`argosy adopt`"""

import asyncio
from pathlib import Path

import click

from argosy.cli.changes import as_json, echo_changes, tally
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.durations import timeout_option
from argosy.cli.migrating import (
    documents_in,
    echo_notes,
    notes_as_json,
    refusals_exit,
    selector_option,
    write_files,
)
from argosy.cli.options import echo_json, output_option
from argosy.core.apikinds import APPLICATION_SET, SECRET
from argosy.core.selectors import Selector
from argosy.core.text import counted
from argosy.kube.client import Client
from argosy.migrate.adopting import application_set, install, teams
from argosy.migrate.adopting import undo as undoing
from argosy.migrate.adopting.files import files_of
from argosy.migrate.adopting.record import INSTALL
from argosy.migrate.adopting.steps import Proposal, Session


@click.command("adopt")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True))
@click.option("-n", "--namespace", help="Where the Argo CD runs.  [default: the context's]")
@click.option("--workloads", is_flag=True, help="The second step: take over its workloads too.")
@click.option("--tenants", is_flag=True, help="Take over teams instead: those in PATH, or else all.")
@click.option("--applicationset", "set_name", metavar="NAME", help="Take over this ApplicationSet instead.")
@selector_option
@click.option("--undo", is_flag=True, help="Hand back all that was taken over.")
@click.option(
    "--output-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the adopted resources into this folder, for git. Also with --dry-run.",
)
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
@timeout_option("10m", "How long each wait may take.")
@output_option("text", "json")
@cluster_options
def command(
    paths: tuple[str, ...],
    namespace: str | None,
    workloads: bool,
    tenants: bool,
    set_name: str | None,
    selector: Selector,
    undo: bool,
    output_dir: Path | None,
    dry_run: bool,
    yes: bool,
    timeout: int,
    output: str,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """Take over a running Argo CD in place: its settings, and later its workloads. Or its teams,
    or an ApplicationSet.

    It shows the changes first, and saves the old objects so that --undo can put them back. An interrupted
    run is finished by running it again.
    """
    _check_usage(bool(paths or selector.requirements), workloads, tenants, set_name, undo, output_dir)

    async def propose(session: Session) -> Proposal:
        here = namespace or session.client.connection.namespace
        if set_name:
            step = application_set.propose_undo if undo else application_set.propose
            return await step(session, APPLICATION_SET.ref(set_name, here))
        if undo:
            return await undoing.propose(
                session, await teams.record_ref(session) if tenants else SECRET.ref(INSTALL, here)
            )
        if tenants:
            return await teams.propose(session, documents_in(paths) if paths else None, selector)
        return await install.propose(session, here, workloads=workloads)

    async def work(client: Client) -> None:
        session = Session(client, timeout, lambda text: click.echo(f"{text}...", err=True))
        proposal = await propose(session)
        files, left_out = await files_of(session, proposal) if output_dir else ({}, [])
        proposal.notes.extend(left_out)
        _show(proposal, output)
        if not (dry_run or yes):
            await asyncio.to_thread(click.confirm, "Go ahead?", abort=True, err=True)
        if output_dir:  # First, so that a folder that cannot take them leaves the cluster as it is.
            write_files(files, output_dir)
            click.echo(f"Wrote {counted(len(files), 'file')} into {output_dir}.", err=True)
        if not dry_run:
            await proposal.carry_out()
            click.echo(proposal.outcome, err=True)

    with refusals_exit():
        with_cluster(kubeconfig, context, work)


def _check_usage(
    picks_teams: bool,
    workloads: bool,
    tenants: bool,
    set_name: str | None,
    undo: bool,
    output_dir: Path | None,
) -> None:
    if workloads and (tenants or undo):
        raise click.UsageError("--workloads goes with neither --tenants nor --undo")
    if set_name is not None and (workloads or tenants or not set_name):
        raise click.UsageError(
            "--applicationset needs a name, and goes with neither --workloads nor --tenants"
        )
    if picks_teams and (undo or not tenants):
        raise click.UsageError("PATH and --selector go only with --tenants, and not with --undo")
    if output_dir and undo:
        raise click.UsageError("--output-dir does not go with --undo")


def _show(proposal: Proposal, output: str) -> None:
    if output == "json":
        echo_json({"changes": list(map(as_json, proposal.changes)), "notes": notes_as_json(proposal.notes)})
    else:
        echo_changes(proposal.changes)
        echo_notes(proposal.notes)
        click.echo(tally(proposal.changes), err=True)
