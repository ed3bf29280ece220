"""`argosy uninstall`"""

from functools import partial
from pathlib import Path

import click

from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.durations import timeout_option
from argosy.core.marks import SYSTEM_NAMESPACE
from argosy.install.installation import find_present
from argosy.install.uninstaller import uninstall
from argosy.kube.client import Client
from argosy.kube.errors import KubeError


@click.command("uninstall")
@click.option("-n", "--namespace", help="The operator's namespace.  [default: where it is installed]")
@click.option(
    "--keep-manifests",
    is_flag=True,
    help="Leave the operator's rights, Service and monitoring to the tool that applied them, such as Helm.",
)
@timeout_option("5m", "How long each wait may take.")
@cluster_options
def command(
    namespace: str | None, keep_manifests: bool, timeout: int, kubeconfig: Path | None, context: str | None
) -> None:
    """Take Argosy off a cluster, and leave everything running.

    Removes the operator, its rights, its webhook and its finalizers. Every Argo CD, namespace and workload
    stays, and so do Argosy's CRDs and resources: installing again picks them up as they are.
    """
    report = partial(click.echo, err=True)

    async def work(client: Client) -> None:
        present = await find_present(client)
        found = present.installation.namespace if present else namespace or SYSTEM_NAMESPACE
        if namespace not in (None, found):
            raise KubeError(f"Argosy is installed in {found}, not in {namespace}")
        await uninstall(client, found, keep_manifests=keep_manifests, report=report, timeout=timeout)

    with_cluster(kubeconfig, context, work)
    report("Argosy is uninstalled. Its CRDs and resources stay, and all that it made keeps running.")
