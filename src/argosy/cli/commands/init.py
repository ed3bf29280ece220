"""`argosy init`"""

import json
import subprocess
import textwrap
from dataclasses import replace
from pathlib import Path

import click

from argosy.cli.scaffold import checked_scaffold
from argosy.core.editor_schemas import ANY_KIND, schema_files
from argosy.files.writer import to_yaml
from argosy.kinds import CATALOG
from argosy.tenancy.repository.layout import CHART, PLATFORM, SCHEMAS, TEAMS
from argosy.tenancy.repository.upgrade import delivery_folder, missing_deliveries

_PLACEHOLDER = "https://git.example.com/platform/tenants.git"


@click.command("init")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--cluster", default="production", show_default=True, help="The name of the cluster's folders.")
@click.option("--repo-url", help="Where Argo CD will fetch this repository.  [default: DIR's git origin]")
@click.option("--revision", default="HEAD", show_default=True, help="The branch that the cluster follows.")
@click.option("--delivery", is_flag=True, help="Write only the chart that carries teams to other clusters.")
def command(folder: Path, cluster: str, repo_url: str | None, revision: str, delivery: bool) -> None:
    """Write a tenants repository to DIR: one file per team, and the root apps that sync them.

    No existing file is changed, so running it again with another --cluster adds that cluster.
    """
    repo_url = repo_url or _origin_of(folder) or _PLACEHOLDER
    scaffold = checked_scaffold(repo_url, cluster, revision, "--repo-url")
    scaffold = replace(scaffold, delivery_folder=delivery_folder(folder))
    for name, text in (scaffold.delivery_files() if delivery else scaffold.files() | _editor_files()).items():
        _write_new(folder / name, text)
    for file, source in missing_deliveries(folder, scaffold):
        click.echo(f"To put teams on other clusters, add to spec.tenancy in {file}:", err=True)
        click.echo(textwrap.indent(to_yaml({"delivery": source}), "    ").rstrip(), err=True)
    if delivery:
        click.echo("Next: commit and push.", err=True)
        return
    if repo_url == _PLACEHOLDER:
        click.echo(f"Replace {_PLACEHOLDER} in these files with the repository's address.", err=True)
    if top := _enclosing_repository(folder):
        click.echo(f"The root apps need these files at the top of a repository, not below {top}.", err=True)
    click.echo(f"Next: commit and push, then read {folder / 'README.md'}.", err=True)


def _enclosing_repository(folder: Path) -> Path | None:
    folder = folder.resolve()
    top = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    return None if top == folder else top


def _origin_of(folder: Path) -> str | None:
    if not (folder / ".git").exists():
        return None
    command = ["git", "-C", str(folder), "remote", "get-url", "origin"]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()
    except FileNotFoundError:
        return None


def _editor_files() -> dict[str, str]:
    globs = [
        f"{folder}/**/*.{suffix}" for folder in (f"{CHART}/{TEAMS}", PLATFORM) for suffix in ("yaml", "yml")
    ]
    settings = {"yaml.schemas": {f"./{SCHEMAS}/{ANY_KIND}": globs}}
    schemas = {f"{SCHEMAS}/{name}": text for name, text in schema_files(CATALOG.kinds).items()}
    return {".vscode/settings.json": json.dumps(settings, indent=2) + "\n", **schemas}


def _write_new(path: Path, text: str) -> None:
    if path.is_file():
        if path.parent.name != SCHEMAS:
            click.echo(f"Kept {path}", err=True)
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as failed:
        raise click.UsageError(f"cannot write {path}: {failed.strerror}") from None
    click.echo(path)
