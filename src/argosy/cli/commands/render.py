"""`argosy render`"""

from typing import Any

import click

from argosy import api
from argosy.api.errors import NotFound
from argosy.cli.manifest_options import check_usage, manifest_options, options_from
from argosy.cli.options import (
    echo_json,
    exit_on_refusal,
    file_namespace_option,
    output_option,
    paths_argument,
)
from argosy.cli.problems import echo_problems


@click.command("render")
@paths_argument
@file_namespace_option
@output_option("yaml", "json")
@manifest_options
@exit_on_refusal(NotFound)
def command(paths: tuple[str, ...], namespace: str, output: str, manifests: bool, **given: Any) -> None:
    """Print the objects that the operator would write for files, with no cluster.

    With --manifests, print instead what Argo CD would deploy for each app and component, and name what
    cannot be rendered. PATH is a file, a folder, or - for standard input. The values of Secrets are never
    printed. If there are errors, only those are printed, and the exit code is 1.
    """
    check_usage(manifests, given)
    if manifests:
        return _render_manifests(paths, namespace, output, given)
    rendering = api.render(paths, namespace=namespace)
    echo_problems(rendering.problems)
    if rendering.errors:
        raise SystemExit(1)
    if output == "json":
        echo_json({"apiVersion": "v1", "kind": "List", "items": rendering.objects})
    else:
        click.echo(rendering.yaml, nl=False)
    return None


def _render_manifests(paths: tuple[str, ...], namespace: str, output: str, given: dict[str, Any]) -> None:
    from argosy.api.manifests import render_manifests
    from argosy.cli.changes import unrendered_json, unrendered_line
    from argosy.core.text import printable
    from argosy.files.writer import to_yaml

    with options_from(given) as options:
        deployment = render_manifests(paths, options, namespace=namespace)
    echo_problems(deployment.problems)
    for unrendered in deployment.unrendered:
        click.echo(unrendered_line(unrendered), err=True)
    if deployment.errors:
        raise SystemExit(1)
    if output == "json":
        applications = [
            {
                "owner": str(each.owner),
                "cluster": each.cluster,
                "wave": each.wave,
                "name": each.application,
                "count": len(each.objects),
            }
            for each in deployment.manifests
        ]
        items = [obj for each in deployment.manifests for obj in each.objects]
        rest = {
            "applications": applications,
            "notRendered": list(map(unrendered_json, deployment.unrendered)),
        }
        echo_json({"apiVersion": "v1", "kind": "List", "items": items, **rest})
        return
    for each in deployment.manifests:
        origin = printable(f"# Deployed by {each.owner} to {each.cluster}")
        click.echo("".join(f"---\n{origin}\n{to_yaml(obj)}" for obj in each.objects), nl=False)
    for unrendered in deployment.unrendered:
        click.echo(f"# {unrendered_line(unrendered)}")
