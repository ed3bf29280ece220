"""`argosy ui`"""

import asyncio
import contextlib
import os
import signal
import webbrowser
from datetime import UTC, datetime
from pathlib import Path

import click

from argosy.api.overview import Overview
from argosy.cli.cluster import ClusterFailure, kubeconfig_option, with_clusters
from argosy.ui.commands import Commands
from argosy.ui.content import Hub
from argosy.ui.page import exported_page
from argosy.ui.server import serving


@click.command("ui")
@click.option("--context", "contexts", multiple=True, help="A kubeconfig context to show. Repeatable.")
@click.option("-n", "--namespace", help="Of namespaced kinds, read only this namespace.  [default: all]")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8484,
    show_default=True,
    help="The port on 127.0.0.1; 0 for any free one.",
)
@click.option("--open", "open_browser", is_flag=True, help="Open the page in your browser.")
@click.option(
    "--export",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the page to one file that needs no server, and exit.",
)
@kubeconfig_option
def command(
    contexts: tuple[str, ...],
    namespace: str | None,
    port: int,
    open_browser: bool,
    export: Path | None,
    kubeconfig: Path | None,
) -> None:
    """See the whole platform in a browser: problems, fleet, instances and teams.

    The page is read-only, is served on loopback, and shows what your own kubeconfig may read.
    """
    # An export is for other people, whose kubeconfig lies elsewhere.
    in_commands = kubeconfig.absolute() if kubeconfig and not export else None
    with_clusters(
        kubeconfig,
        list(dict.fromkeys(contexts)),
        lambda clients: _show(
            [Hub(Overview(c, namespace), Commands(c.connection.context, in_commands)) for c in clients],
            export,
            port,
            open_browser,
        ),
    )


async def _show(hubs: list[Hub], export: Path | None, port: int, open_browser: bool) -> None:
    """A context that is away is shown as such, as long as one answers."""
    await asyncio.gather(*(hub.overview.read(whole=bool(export)) for hub in hubs))
    failures = [f"{hub.context}: {hub.overview.failure}" for hub in hubs if hub.overview.failure]
    if len(failures) == len(hubs):
        raise ClusterFailure("\n".join(failures))
    for failure in failures:
        click.echo(f"Warning: {failure}", err=True)
    if export:
        _export(hubs, export)
    else:
        await _serve(hubs, port, open_browser)


def _export(hubs: list[Hub], file: Path) -> None:
    page = exported_page([hub.content() for hub in hubs], datetime.now(UTC))
    try:
        file.write_text(page, encoding="utf-8")
    except OSError as unwritable:
        raise click.UsageError(f"cannot write {file}: {unwritable.strerror}") from None
    click.echo(f"Wrote {file}", err=True)


async def _serve(hubs: list[Hub], port: int, open_browser: bool) -> None:
    async with contextlib.AsyncExitStack() as stack:
        try:
            url = await stack.enter_async_context(serving(hubs, port))
        except OSError as taken:
            cause = os.strerror(taken.errno or 0)
            raise click.UsageError(
                f"cannot listen on port {port}: {cause}; choose another with --port"
            ) from None
        following = asyncio.gather(*(hub.keep_current() for hub in hubs))
        for stop in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(stop, following.cancel)
        click.echo(url)
        click.echo("Serving until Ctrl-C.", err=True)
        if open_browser:
            await asyncio.to_thread(webbrowser.open, url)
        with contextlib.suppress(asyncio.CancelledError):
            await following
