"""`argosy schema`"""

from pathlib import Path

import click

from argosy.core.editor_schemas import ANY_KIND, schema_files
from argosy.kinds import CATALOG


@click.command("schema")
@click.argument(
    "folder", metavar="[DIR]", default="schemas", type=click.Path(file_okay=False, path_type=Path)
)
def command(folder: Path) -> None:
    """Write JSON Schemas for editors to DIR, by default ./schemas.

    There is one for each kind, and argosy.json for files that hold several kinds.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in schema_files(CATALOG.kinds).items():
            (folder / name).write_text(text, encoding="utf-8")
            click.echo(folder / name)
    except OSError as failed:
        raise click.BadParameter(f"cannot write {failed.filename}: {failed.strerror}") from None
    hint = f"# yaml-language-server: $schema={folder / ANY_KIND}"
    click.echo(
        f"To use them, start a file with this line (the path counts from that file):\n{hint}", err=True
    )
