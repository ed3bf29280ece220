"""`argosy cluster join` and `argosy cluster leave`"""

from functools import partial
from pathlib import Path

import click

from argosy.api.clusters.join import Joining, join_cluster
from argosy.api.clusters.leave import leave_cluster
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.durations import timeout_option
from argosy.cli.options import echo_json, exit_on_refusal, output_option
from argosy.core.text import printable
from argosy.fleet.clusters.addresses import check_server
from argosy.fleet.clusters.model import TargetCluster
from argosy.kube.kubeconfig import load_connection

_namespace_option = click.option(
    "-n", "--namespace", default="argocd", show_default=True, help="The namespace of the hub's Argo CD."
)
_timeout_option = timeout_option("5m", "How long to wait for the operator.")


def _report(message: str) -> None:
    """It can hold what a remote cluster said."""
    click.echo(printable(message), err=True)


def _pairs(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> dict[str, str]:
    for word in words:
        if "=" not in word:
            raise click.BadParameter(f'"{word}" is not KEY=VALUE')
    return dict(word.split("=", 1) for word in words)


def _server(context: click.Context, parameter: click.Parameter, url: str | None) -> str | None:
    try:
        return url and check_server(url)
    except ValueError as unusable:
        raise click.BadParameter(f"it {unusable}") from None


@click.group("cluster")
def command() -> None:
    """Add a cluster to the fleet, or take one out."""


@command.command()
@click.argument("name")
@click.option("--from-context", required=True, help="The kubeconfig context of the cluster that joins.")
@click.option(
    "--from-kubeconfig",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file with that context, if it is not the hub's.",
)
@click.option("--label", "labels", multiple=True, callback=_pairs, metavar="KEY=VALUE", help="Repeatable.")
@click.option(
    "--annotation", "annotations", multiple=True, callback=_pairs, metavar="KEY=VALUE", help="Repeatable."
)
@click.option(
    "--manage-namespace",
    "namespaces",
    multiple=True,
    help="Give Argo CD only this namespace there. Repeatable.  [default: the whole cluster]",
)
@click.option(
    "--service-account-namespace",
    default="kube-system",
    show_default=True,
    help="Where to create Argo CD's ServiceAccount there.",
)
@click.option("--server", callback=_server, help="The cluster's URL from the hub, if it is not yours.")
@output_option("text", "json")
@_namespace_option
@_timeout_option
@cluster_options
@exit_on_refusal()
def join(
    name: str,
    from_context: str,
    from_kubeconfig: Path | None,
    labels: dict[str, str],
    annotations: dict[str, str],
    namespaces: tuple[str, ...],
    service_account_namespace: str,
    server: str | None,
    output: str,
    namespace: str,
    timeout: int,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """Register a cluster with the hub's Argo CD, as the TargetCluster NAME.

    The context's credential plugin runs here, and your credentials stay here: the hub gets a
    ServiceAccount of its own. Running it again is safe, and fixes a token that was lost.
    """
    cluster = TargetCluster.api_kind().ref(name, namespace)
    joining = Joining(cluster, labels, annotations, namespaces, service_account_namespace, server)
    admin = partial(load_connection, from_kubeconfig or kubeconfig, from_context)
    joined = with_cluster(
        kubeconfig, context, lambda hub: join_cluster(hub, admin(), joining, timeout, _report)
    )
    status = joined["status"]
    facts = ("server", "kubernetesVersion", "serviceAccount", "tokenExpiresAt")
    if output == "json":
        result = {"name": name, "namespace": namespace, **{fact: status.get(fact) for fact in facts}}
        echo_json(result)
    else:
        click.echo(f"{name} has joined: {status['server']}, as {status['serviceAccount']}")


@command.command()
@click.argument("name")
@click.option("--delete-workloads", is_flag=True, help="Delete what its Applications deployed, too.")
@click.option("--force", is_flag=True, help="Do not wait for what cannot be done, as on a dead cluster.")
@_namespace_option
@_timeout_option
@cluster_options
@exit_on_refusal()
def leave(
    name: str,
    delete_workloads: bool,
    force: bool,
    namespace: str,
    timeout: int,
    kubeconfig: Path | None,
    context: str | None,
) -> None:
    """Take the TargetCluster NAME out of the fleet. Its workloads go on running.

    Removes its Applications, revokes Argo CD's ServiceAccount there, and then unregisters it.
    """
    cluster = TargetCluster.api_kind().ref(name, namespace)
    options = {"delete_workloads": delete_workloads, "force": force}
    with_cluster(
        kubeconfig,
        context,
        lambda hub: leave_cluster(hub, cluster, **options, seconds=timeout, report=_report),
    )
    click.echo(f"{name} has left")
