"""`argosy import`"""

from pathlib import Path

import click

from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.migrating import (
    documents_in,
    echo_notes,
    notes_as_json,
    refusals_exit,
    selector_option,
    write_files,
)
from argosy.cli.options import echo_json, output_option
from argosy.core.objects import Obj
from argosy.core.selectors import Selector
from argosy.core.text import counted
from argosy.files.writer import to_yaml_stream
from argosy.kube.client import Client
from argosy.migrate import live
from argosy.migrate.importing.importer import import_documents
from argosy.migrate.importing.overlays import built_files
from argosy.migrate.importing.tenants import import_teams


@click.command("import")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option("--from-cluster", is_flag=True, help="Read the Argo CD that runs in the namespace.")
@click.option("--tenants", is_flag=True, help="Read the cluster's teams instead.")
@selector_option
@click.option(
    "--output-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="With --tenants: write one file for each team into this folder.",
)
@click.option("--strict", is_flag=True, help="Exit with 1 if anything is not carried over.")
@click.option("-n", "--namespace", help="The namespace of the resources.  [default: the input's]")
@output_option("yaml", "json")
@cluster_options
def command(
    paths: tuple[str, ...],
    from_cluster: bool,
    tenants: bool,
    selector: Selector,
    output_dir: Path | None,
    strict: bool,
    namespace: str | None,
    output: str,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """Print the Argosy resources for an existing Argo CD, or for its teams.

    PATH holds Argo CD's ConfigMaps, Secrets and workloads, ApplicationSets, an ArgoCD resource of
    argocd-operator, or values of the argo-cd Helm chart. Nothing is changed, and no secret value is printed.
    What cannot be carried over is listed on standard error, by key.
    """
    if bool(paths) == (from_cluster or tenants):
        raise click.UsageError("give either PATH, or --from-cluster or --tenants")
    if not tenants and (output_dir or selector.requirements):
        raise click.UsageError("--output-dir and --selector go only with --tenants")

    async def read_install(client: Client) -> list[Obj]:
        return await live.read_install(client, namespace or client.connection.namespace)

    with refusals_exit():
        if tenants:
            objects = with_cluster(kubeconfig, context, lambda c: live.read_teams(c, selector))
            teams = import_teams(objects, only_some=bool(selector.requirements))
            resources, notes = [obj for file in teams.files.values() for obj in file], teams.notes
        else:
            documents = (
                documents_in(built_files(paths)) if paths else with_cluster(kubeconfig, context, read_install)
            )
            imported = import_documents(documents, namespace)
            resources, notes = imported.resources, imported.notes
    echo_notes(notes)
    if output_dir:
        write_files(teams.files, output_dir)
    elif output == "json":
        echo_json({"apiVersion": "v1", "kind": "List", "items": resources, "notes": notes_as_json(notes)})
    else:
        click.echo(to_yaml_stream(resources), nl=False)
    lost = sum(note.lost for note in notes)
    click.echo(f"Imported {counted(len(resources), 'resource')}; {lost:,} not carried over.", err=True)
    if strict and lost:
        raise SystemExit(1)
