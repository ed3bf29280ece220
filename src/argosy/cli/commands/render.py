"""`argosy render`"""

import click

from argosy.cli.options import echo_json, file_namespace_option, output_option, paths_argument
from argosy.offline.evaluation import evaluate, in_order
from argosy.offline.rendering import as_yaml, objects_of
from argosy.cli.problems import as_text
from argosy.offline.worlds import worlds_of


@click.command("render")
@paths_argument
@file_namespace_option
@output_option("yaml", "json")
def command(paths: tuple[str, ...], namespace: str, output: str) -> None:
    """Print the objects that the operator would write for files, with no cluster.

    PATH is a file, a folder, or - for standard input. The values of Secrets are never printed. If the
    files have errors, only those are printed, and the exit code is 1.
    """
    evaluations = [evaluate(world, namespace=namespace) for world in worlds_of(paths)]
    for problem in in_order(problem for each in evaluations for problem in each.problems):
        click.echo(as_text(problem), err=True)
    if any(each.failed for each in evaluations):
        raise SystemExit(1)
    if output == "json":
        objects = [obj for each in evaluations for obj in objects_of(each.settling)]
        echo_json({"apiVersion": "v1", "kind": "List", "items": objects})
    else:
        click.echo("".join(as_yaml(each.settling) for each in evaluations), nl=False)
