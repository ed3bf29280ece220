"""`argosy sandbox up|down`"""

import contextlib
import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from argosy.cli.cluster import ClusterFailure, with_cluster
from argosy.sandbox import SandboxError
from argosy.sandbox.folder import Folder, default_root
from argosy.sandbox.requirements import check_platform

MOST_CLUSTERS = 10

_dir_option = click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=default_root,
    callback=lambda context, option, root: Folder(root),
    help="The sandbox's folder; each holds one.  [default: ~/.local/state/argosy/sandbox]",
)


@click.group("sandbox")
def command() -> None:
    """Run real local clusters with Argosy on them, with no Docker and no root."""


@command.command()
@_dir_option
@click.option(
    "--clusters",
    type=click.IntRange(0, MOST_CLUSTERS),
    default=0,
    help="How many clusters to start besides the hub.",
)
@click.option("--demo", is_flag=True, help="Then install an Argo CD, and let it sync a team's app.")
@click.option(
    "--kubernetes",
    metavar="VERSION",
    help="The minor of Kubernetes, 1.30 to 1.34, each at one patch.  [default: the newest]",
)
def up(folder: Folder, clusters: int, demo: bool, kubernetes: str | None) -> None:
    """Start a sandbox, and return once it is ready.

    It leaves DIR/kubeconfig, with the contexts hub, cluster-1 and so on, and DIR/bin, with kubectl and
    argocd. It prints the shell commands that put both to use: eval "$(argosy sandbox up)"
    """
    with _on_supported_platform():
        from argosy.sandbox import lifecycle
        from argosy.sandbox.demo.run import run_demo

        summary = lifecycle.up(folder, clusters, _say, _build_of(kubernetes) if kubernetes else None)
        tips = []
        if demo:
            tips = with_cluster(folder.kubeconfig, "hub", lambda hub: run_demo(hub, folder, summary, _say))
    _say("\nThe sandbox is ready. To use it:\n")
    click.echo(f"export KUBECONFIG={shlex.quote(str(folder.kubeconfig))}")
    click.echo(f'export PATH={shlex.quote(str(folder.bin))}:"$PATH"')
    for tip in tips:
        _say("\n".join(["", f"# {tip.purpose}", *tip.commands]))
    where = "" if folder.root == default_root().resolve() else f" --dir {shlex.quote(str(folder.root))}"
    _say(f"\nA repository in {folder.git}/NAME is served as git://127.0.0.1:{summary.git_port}/NAME")
    _say(f"It runs until: argosy sandbox down{where}")
    _say("Each Argo CD controller serves its metrics on every interface. All else listens on loopback.")


@command.command()
@_dir_option
def down(folder: Folder) -> None:
    """End a sandbox's processes and remove its data, except for the logs."""
    with _on_supported_platform():
        from argosy.sandbox import lifecycle

        was_up = lifecycle.down(folder)
    _say(f"The sandbox in {folder.root} is down" if was_up else f"No sandbox runs in {folder.root}")


def _build_of(version: str) -> str:
    from argosy.sandbox.programs import KUBERNETES_VERSIONS, kubernetes_build

    build = kubernetes_build(version)
    if build is None:
        problem = f"the sandbox has no Kubernetes {version}; choose from {', '.join(KUBERNETES_VERSIONS)}"
        raise click.BadParameter(problem, param_hint="--kubernetes")
    _say(f"The clusters run Kubernetes {build}")
    return build


def _say(message: str) -> None:
    click.echo(message, err=True)


@contextlib.contextmanager
def _on_supported_platform() -> Iterator[None]:
    """The sandbox's modules are imported inside it, as they cannot be on every platform."""
    try:
        check_platform()
        yield
    except (SandboxError, OSError) as error:
        raise ClusterFailure(str(error)) from None
