"""The options of `--manifests`, which `render` and `diff` share. It imports nothing heavy."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from argosy.cli.options import F

if TYPE_CHECKING:
    from argosy.api.manifests import Options


class _MissingProgram(click.ClickException):
    exit_code = 2


def manifest_options(command: F) -> F:
    """Adds `manifests`, and the parameters that `options_from` takes."""
    options = (
        click.option("--manifests", is_flag=True, help="Render the workloads that Argo CD would deploy."),
        click.option(
            "--cluster",
            "clusters",
            metavar="NAME",
            multiple=True,
            help="Only for this cluster. May be repeated.",
        ),
        click.option(
            "--kube-version",
            metavar="VERSION",
            callback=_version,
            help="The Kubernetes version of clusters whose own is not known.",
        ),
        click.option(
            "--api-versions",
            metavar="API",
            multiple=True,
            help="An API that they serve, like example.com/v1/Kind. May be repeated.",
        ),
        click.option(
            "--repo-url",
            "repo_urls",
            metavar="URL",
            multiple=True,
            help="What sources call the repository at hand, if it is none of its remotes. May be repeated.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def check_usage(manifests: bool, given: dict[str, Any]) -> None:
    for parameter in click.get_current_context().command.params:
        if given.get(parameter.name or "") and not manifests:
            raise click.UsageError(f"{parameter.opts[0]} needs --manifests")


@contextmanager
def options_from(given: dict[str, Any]) -> Iterator["Options"]:
    """While it lasts, a terminal shows the progress."""
    from argosy.api.manifests import Options

    if not sys.stderr.isatty():
        yield Options(**given, fallback=_from_sandbox)
        return

    from rich import progress
    from rich.console import Console

    columns = (progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(
        *columns, progress.TimeElapsedColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("Planning", total=None)

        def show(work: str, done: int, total: int) -> None:
            if total:
                bar.update(task, description=work, completed=done, total=total, refresh=not done)

        yield Options(**given, fallback=_from_sandbox, progress=show)


def _version(context: click.Context, parameter: click.Parameter, value: str | None) -> str | None:
    if value is not None and not re.match(r"v?[0-9]+\.[0-9]+", value):
        raise click.BadParameter("write it like 1.33.0")
    return value


def _from_sandbox(name: str) -> Path:
    from argosy.sandbox import SandboxError, programs

    try:
        if programs.is_cached(*programs.BASE_PACKAGES):
            return programs.program(name)
        # The whole sandbox would take 800 MB.
        (package,) = (each for each in programs.BASE_PACKAGES if f"{name}==" in each)
        if not programs.is_cached(package):
            click.echo(f"{name} is not on the PATH; getting {package} from conda-forge.", err=True)
        return programs.install(package) / name
    except (ImportError, SandboxError) as failure:
        cause = str(failure) if isinstance(failure, SandboxError) else "Argosy lacks its extra `sandbox`"
        raise _MissingProgram(f"{name} is not on the PATH, and {cause}; install {name}") from None
