"""`argosy diff`"""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from argosy.api.changes import Comparison
from argosy.api.errors import Ambiguous, NotFound
from argosy.cli.changes import comparison_json, echo_comparison
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.condensing import condensed
from argosy.cli.manifest_options import check_usage, manifest_options, options_from
from argosy.cli.options import echo_json, exit_on_refusal, output_option
from argosy.cli.startup import short_lived


@click.command("diff")
# With --base, a path may be one that the change removes.
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(allow_dash=True))
@click.option(
    "-n", "--namespace", help="The namespace of resources that name none.  [default: the context's]"
)
@click.option(
    "--base", metavar="REF", help="Compare the working tree with this git revision, and need no cluster."
)
@click.option(
    "--prune", is_flag=True, help="Also show what goes with the resources that no file holds any more."
)
@manifest_options
@output_option("text", "json", "markdown")
@cluster_options
@exit_on_refusal(Ambiguous, NotFound)
def command(
    paths: tuple[str, ...],
    namespace: str | None,
    base: str | None,
    prune: bool,
    manifests: bool,
    output: str,
    kubeconfig: Path | None,
    context: str | None,
    **given: Any,
) -> None:
    """Show what files would change in the live cluster, deletions first.

    It only reads, with your rights, and prints no value of a Secret. Resources that the files affect are
    included, such as all teams for a change of the Platform. With --manifests, the workloads on every
    cluster are compared too. Errors that were there before are listed apart from new ones. Differences or
    errors exit 1.
    """
    check_usage(manifests, given)
    if base is None:
        comparison = _with_hub(paths, namespace, prune, given if manifests else None, kubeconfig, context)
    elif kubeconfig or context:
        raise click.UsageError(
            "--base compares with git and reads no cluster; leave out --kubeconfig and --context"
        )
    else:
        with short_lived(), options_from(given) as options:
            from argosy.api.manifests import diff_with_base

            comparison = diff_with_base(
                paths, base, options, manifests=manifests, namespace=namespace or "default"
            )

    is_review = manifests or base is not None
    if output == "json":
        echo_json(comparison_json(comparison, comparison.own_changes if is_review else comparison.changes))
    elif output == "markdown":
        from argosy.cli.markdown import as_markdown

        click.echo(as_markdown(condensed(comparison)), nl=False)
    else:
        echo_comparison(condensed(comparison), dangers=is_review)
        if base is not None and not manifests:
            click.echo("The workloads were not compared; --manifests does that.", err=True)
    raise SystemExit(1 if comparison.errors or comparison.differs else 0)


def _with_hub(
    paths: tuple[str, ...],
    namespace: str | None,
    prune: bool,
    given: dict[str, Any] | None,
    kubeconfig: Path | None,
    context: str | None,
) -> Comparison:
    from argosy.api.diff import diff

    for path in paths:
        if path != "-" and not (path and Path(path).exists()):
            raise click.BadParameter(f"Path {path!r} does not exist.", param_hint="'PATH...'")
    with nullcontext() if given is None else options_from(given) as options:
        return with_cluster(
            kubeconfig, context, lambda client: diff(client, paths, namespace, prune=prune, manifests=options)
        )
