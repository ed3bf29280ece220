"""`argosy install`"""

from functools import partial
from pathlib import Path

import click

from argosy.cli.cluster import cluster_options, with_cluster
from argosy.files.writer import to_yaml_stream
from argosy.install.argocd_crds import argocd_crds
from argosy.install.installer import install
from argosy.install.manifests import DEFAULT_IMAGE, manifests


@click.command("install")
@click.option("--print", "only_print", is_flag=True, help="Print the manifests, and contact no cluster.")
@click.option("--image", default=DEFAULT_IMAGE, show_default=True, help="The operator's image.")
@click.option(
    "--upgrade-argocd-crds",
    is_flag=True,
    help="Replace Argo CD's CRDs, if the cluster has them, with ones that suit every version.",
)
@cluster_options
def command(
    only_print: bool, image: str, upgrade_argocd_crds: bool, kubeconfig: Path | None, context: str | None
) -> None:
    """Put Argosy on a cluster, or upgrade it.

    Applies Argosy's CRDs, its rights and the operator, and Argo CD's CRDs where they are missing.
    """
    if only_print:
        click.echo(to_yaml_stream([*argocd_crds(), *manifests(image=image)]), nl=False)
        return
    report = partial(click.echo, err=True)
    work = partial(install, image=image, upgrade_argocd_crds=upgrade_argocd_crds, report=report)
    with_cluster(kubeconfig, context, work)
    report("Argosy is installed.")
