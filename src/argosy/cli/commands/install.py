"""`argosy install`"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from argosy.cli.bootstrap_options import bootstrap_from, bootstrap_options
from argosy.cli.cluster import cluster_options, with_cluster
from argosy.cli.durations import timeout_option
from argosy.core.apikinds import SECRET
from argosy.core.fields import DNS_LABEL, DNS_NAME
from argosy.core.marks import SYSTEM_NAMESPACE
from argosy.core.objects import ref_of
from argosy.files.writer import to_yaml_stream
from argosy.install.argocd_crds import argocd_crds
from argosy.install.bootstrap import Bootstrap
from argosy.install.installation import DEFAULT_IMAGE, find_present, version_of_crds
from argosy.install.installer import install, until_operator_ready
from argosy.install.manifests import manifests
from argosy.install.upgrade import Request
from argosy.install.waiting import NotInTime
from argosy.kube.client import Client

_report = partial(click.echo, err=True)


def _like(pattern: str, example: str) -> Callable[[str], str]:
    def checked(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"write it like {example}")
        return text

    return checked


@click.command("install")
@click.option(
    "--image",
    type=_like(r"[A-Za-z0-9][-\w./:@]*", "registry.example.com/argosy:1.2.3"),
    metavar="IMAGE",
    help=f"The operator's image.  [default: {DEFAULT_IMAGE}]",
)
@click.option(
    "--image-pull-secret",
    "pull_secrets",
    type=_like(DNS_NAME, "registry-login"),
    metavar="NAME",
    multiple=True,
    help="A Secret in the operator's namespace that pulls it. Can be repeated.",
)
@click.option(
    "-n",
    "--namespace",
    type=_like(rf"(?=.{{1,63}}$){DNS_LABEL}", SYSTEM_NAMESPACE),
    metavar="NAME",
    help=f"Where the operator runs.  [default: {SYSTEM_NAMESPACE}]",
)
@click.option(
    "--env",
    type=_like(r"[A-Za-z_][A-Za-z0-9_]*=.*", "HTTPS_PROXY=http://proxy:3128"),
    metavar="NAME=VALUE",
    multiple=True,
    help="A variable for the operator, such as HTTPS_PROXY. An empty value removes it. Can be repeated.",
)
@click.option("--monitoring/--no-monitoring", default=None, help="Add a PodMonitor and alert rules.")
@click.option(
    "--upgrade-argocd-crds",
    is_flag=True,
    help="Replace Argo CD's CRDs, if the cluster has them, with ones that suit every version.",
)
@click.option("--downgrade", is_flag=True, help="Allow this version to replace a newer one.")
@click.option("--print", "only_print", is_flag=True, help="Print the manifests, and contact no cluster.")
@click.option("--wait", is_flag=True, help="Return once the operator, and what --bootstrap made, is ready.")
@timeout_option("10m", "How long each wait may take.")
@bootstrap_options
@cluster_options
def command(
    image: str | None,
    pull_secrets: tuple[str, ...],
    namespace: str | None,
    env: tuple[str, ...],
    monitoring: bool | None,
    upgrade_argocd_crds: bool,
    downgrade: bool,
    only_print: bool,
    wait: bool,
    timeout: int,
    kubeconfig: Path | None,
    context: str | None,
    **for_bootstrap: Any,
) -> None:
    """Put Argosy on a cluster, or upgrade it.

    Applies Argosy's CRDs, its rights and the operator, and Argo CD's CRDs where they are missing. On a
    cluster that has Argosy, the image, its pull secrets, the namespace, variables and monitoring stay
    unless given.
    """
    variables = dict(variable.split("=", 1) for variable in env)
    request = Request(namespace, image, pull_secrets or None, monitoring, downgrade, variables)
    bootstrap = bootstrap_from(**for_bootstrap)
    if only_print:
        _print(request, bootstrap)
        return

    async def work(client: Client) -> None:
        present = await find_present(client)
        only_bootstrap = bootstrap and request == Request() and not upgrade_argocd_crds
        if present and present.by_helm and only_bootstrap:
            installation = present.installation
        else:
            request.check_downgrade(await version_of_crds(client))
            installation = request.applied_to(present)
            await install(
                client, installation, upgrade_argocd_crds=upgrade_argocd_crds, report=_report, timeout=timeout
            )
        if installation.image == DEFAULT_IMAGE:
            _report(f"No registry has {DEFAULT_IMAGE}: load it onto the nodes, or name another with --image.")
        if bootstrap:
            await bootstrap.apply(client, _report)
        if wait:
            await _wait(client, installation.namespace, bootstrap, timeout)

    with_cluster(kubeconfig, context, work)
    _report("Argosy is ready." if wait else "Argosy is installed. With --wait, this waits until it is ready.")


def _print(request: Request, bootstrap: Bootstrap | None) -> None:
    objects = [*argocd_crds(), *manifests(request.applied_to(None))]
    for obj in bootstrap.objects() if bootstrap else ():
        if obj["kind"] == SECRET.kind:
            _report(f"{ref_of(obj)} is not printed. Create it, with the key {', '.join(obj['data'])}.")
        else:
            objects.append(obj)
    click.echo(to_yaml_stream(objects), nl=False)


async def _wait(client: Client, namespace: str, bootstrap: Bootstrap | None, timeout: int) -> None:
    try:
        _report("Waiting for the operator")
        await until_operator_ready(client, namespace, timeout)
        if bootstrap:
            _report("Waiting for Argo CD and the two roots")
            await bootstrap.until_ready(client, timeout)
    except NotInTime as late:
        raise click.ClickException(str(late)) from None
