"""`argosy render`"""

import click

from argosy import api
from argosy.cli.options import echo_json, file_namespace_option, output_option, paths_argument
from argosy.cli.problems import echo_problems


@click.command("render")
@paths_argument
@file_namespace_option
@output_option("yaml", "json")
def command(paths: tuple[str, ...], namespace: str, output: str) -> None:
    """Print the objects that the operator would write for files, with no cluster.

    PATH is a file, a folder, or - for standard input. The values of Secrets are never printed. If the
    files have errors, only those are printed, and the exit code is 1.
    """
    rendering = api.render(paths, namespace=namespace)
    echo_problems(rendering.problems)
    if rendering.errors:
        raise SystemExit(1)
    if output == "json":
        echo_json({"apiVersion": "v1", "kind": "List", "items": rendering.objects})
    else:
        click.echo(rendering.yaml, nl=False)
