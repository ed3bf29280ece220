"""`argosy diff`"""

from pathlib import Path

import click

from argosy.api.diff import diff
from argosy.api.errors import Ambiguous
from argosy.cli import problems as problem_reports
from argosy.cli.changes import as_json, echo_changes, tally
from argosy.cli.channels import move_json, move_lines
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.options import echo_json, exit_on_refusal, output_option, paths_argument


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
@exit_on_refusal(Ambiguous)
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
    included, such as all teams for a change of the Platform. Errors that the cluster has already are
    listed apart from new ones. Differences or errors exit 1.
    """
    comparison = with_cluster(kubeconfig, context, lambda client: diff(client, paths, namespace, prune=prune))
    changes, problems, existing = comparison.changes, comparison.problems, comparison.existing
    errors = [problem for problem in problems if problem.severity == "error"]
    if output == "json":
        findings = [problem_reports.as_json(each) | {"new": each not in existing} for each in problems]
        moves = [move_json(move) for move in comparison.moves]
        echo_json({"changes": [as_json(change) for change in changes], "findings": findings, "moves": moves})
    else:
        echo_changes(changes)
        for line in move_lines(comparison.moves):
            click.echo(line)
        sections = {
            "Warnings": [problem for problem in problems if problem.severity == "warning"],
            "Errors that the cluster has already": [error for error in errors if error in existing],
            "New errors": [error for error in errors if error not in existing],
        }
        for heading, section in sections.items():
            if section:
                click.secho(f"{heading}:", bold=True, err=True)
                problem_reports.echo_problems(section)
        caveat = " What has an error is left as it is." if errors else ""
        click.echo(tally(changes) + caveat, err=True)
    raise SystemExit(1 if errors or changes else 0)
