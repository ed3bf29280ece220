"""`argosy diff`"""

from pathlib import Path

import click

from argosy.cli.changes import echo_changes, tally
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.options import echo_json, output_option, paths_argument
from argosy.cli.worlds import only_world
from argosy.kube.client import Client
from argosy.cli import problems as problem_reports
from argosy.preview.comparison import Comparison, compare
from argosy.preview.reports import as_json
from argosy.api.discovery import served_kinds


@click.command("diff")
@paths_argument
@click.option(
    "-n", "--namespace", help="The namespace of resources that name none.  [default: the context's]"
)
@click.option(
    "--prune", is_flag=True, help="Also show what goes with the resources that no file holds any more."
)
@output_option("text", "json")
@cluster_options
def command(
    paths: tuple[str, ...],
    namespace: str | None,
    prune: bool,
    output: str,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """Show what files would change in the live cluster, deletions first.

    It only reads, with your rights, and prints no value of a Secret. Resources that the files affect are
    included, such as all teams for a change of the Platform. Differences or errors exit 1.
    """
    loaded = only_world(paths)

    async def work(client: Client) -> Comparison:
        await served_kinds(client)
        return await compare(client, loaded, namespace or client.connection.namespace, prune=prune)

    comparison = with_cluster(kubeconfig, context, work)
    problems, failed = comparison.evaluation.problems, comparison.evaluation.failed
    changes = [] if failed else comparison.changes
    if output == "json":
        findings = [problem_reports.as_json(problem) for problem in problems]
        echo_json({"changes": [as_json(change) for change in changes], "findings": findings})
    else:
        echo_changes(changes)
        for problem in problems:
            click.echo(problem_reports.as_text(problem), err=True)
        click.echo("Nothing is compared until the errors are fixed." if failed else tally(changes), err=True)
    raise SystemExit(1 if failed or changes else 0)
