"""`argosy operator`"""

import gc
import sys
from pathlib import Path
from typing import Any

import click

from argosy.cli.cluster import ClusterFailure, cluster_options
from argosy.core.marks import SYSTEM_NAMESPACE
from argosy.engine.leadership import LeadershipLost
from argosy.engine.logs import configure_logs
from argosy.engine.operator import Options, run_operator
from argosy.kinds import CATALOG
from argosy.kube.errors import KubeError
from argosy.kube.kubeconfig import load_connection

_PORT = click.IntRange(1, 65535)


@click.command(context_settings={"show_default": True})
@cluster_options
@click.option("-n", "--namespace", default=SYSTEM_NAMESPACE, help="Where its Lease and certificate live.")
@click.option(
    "--address",
    default="127.0.0.1,::1",
    help="Where it listens, with commas. One that the machine lacks is skipped.",
)
@click.option("--webhook-port", default=9443, type=_PORT, help="Serves admission.")
@click.option("--webhook-service-port", default=443, type=_PORT, help="The port of the webhook's Service.")
@click.option("--metrics-port", default=8080, type=_PORT, help="Serves /metrics, /healthz and /readyz.")
@click.option("--lease-seconds", default=15, type=click.IntRange(1), help="How long a silent leader leads.")
@click.option("--workers", default=16, type=click.IntRange(1), help="Resources that it works on at once.")
@click.option("--log-level", default="info", type=click.Choice(["debug", "info", "warning", "error"]))
def command(kubeconfig: Path | None, context: str | None, log_level: str, **options: Any) -> None:
    """Run the operator.

    `argosy install` and `argosy sandbox up` do this for you. Every replica answers admission, and the
    one that holds the Lease reconciles. It stops on SIGTERM, and exits with 1 if it loses the lead.
    """
    import uvloop  # Only here: Windows lacks it, and has use for the other commands.

    configure_logs(log_level)
    # Plans make many short-lived containers and few cycles, so the default collects far too eagerly.
    gc.freeze()
    gc.set_threshold(20_000)
    # The threads that talk to Lua need the interpreter's lock often, also while a plan keeps it busy.
    sys.setswitchinterval(0.0005)
    # The API server stores objects up to 10,000 levels deep, and one of them must not blind a watch.
    sys.setrecursionlimit(11_000)
    failure: click.ClickException | None = None
    try:
        uvloop.run(run_operator(CATALOG, load_connection(kubeconfig, context), Options(**options)))
    except* LeadershipLost as group:
        failure = click.ClickException(str(group.exceptions[0]))
    except* (KubeError, OSError) as group:
        failure = failure or ClusterFailure(str(group.exceptions[0]))
    if failure:  # Raised inside `except*`, it could reach click as a group, and show as a traceback.
        raise failure
