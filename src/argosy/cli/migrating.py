"""What `import` and `adopt` share."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import click

from argosy.core.findings import Blocked
from argosy.core.objects import Obj
from argosy.core.selectors import Selector
from argosy.files.loader import load
from argosy.files.writer import to_yaml_stream
from argosy.migrate.importing.drafts import Note
from argosy.migrate.importing.importer import MigrationError


def _selector(_: click.Context, __: click.Parameter, text: str | None) -> Selector:
    pairs = [part.strip().split("=") for part in text.split(",")] if text else []
    if not all(len(pair) == 2 and pair[0] and not pair[0].endswith("!") for pair in pairs):
        raise click.BadParameter("write it like team=payments,stage=test")
    return Selector.of(dict(pairs))


selector_option = click.option(
    "-l",
    "--selector",
    metavar="KEY=VALUE,...",
    callback=_selector,
    help="With --tenants: only the Namespaces with these labels.",
)


@contextmanager
def refusals_exit() -> Iterator[None]:
    try:
        yield
    except (MigrationError, Blocked) as refused:
        raise click.ClickException(str(refused)) from None


def documents_in(paths: Iterable[str]) -> list[Obj]:
    """Half an input would mean something else, so one that cannot be read to its end is refused."""
    loaded = load(paths)
    if loaded.problems:
        raise MigrationError("\n".join(map(str, loaded.problems)))
    for document in loaded.documents:
        for flaw in document.flaws:
            click.echo(f"{flaw.file}:{flaw.line}: {flaw.finding}", err=True)
    return [document.obj for document in loaded.documents]


def write_files(files: Mapping[str, list[Obj]], folder: Path) -> None:
    """`files` is by the stem of each name. One that is there already, and says the same, stays as it is."""
    paths = {folder / f"{stem}.yaml": resources for stem, resources in files.items()}
    for path, resources in paths.items():
        if path.exists() and [document.obj for document in load([path]).documents] != resources:
            raise click.ClickException(
                f"nothing was written, as {path} says something else; remove it, or choose another folder"
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, resources in paths.items():
            if not path.exists():
                path.write_text(to_yaml_stream(resources), encoding="utf-8")
    except OSError as failed:
        raise click.ClickException(f"cannot write {failed.filename}: {failed.strerror}") from None


def echo_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        click.echo(str(note), err=True)


def notes_as_json(notes: Iterable[Note]) -> list[Obj]:
    return [{"key": note.key, "message": note.text, "carriedOver": not note.lost} for note in notes]
