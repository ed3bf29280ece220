from pathlib import Path

import pytest

from argosy.core.crd import crd_of, schema_in
from argosy.kinds import CATALOG
from argosy.reference.pages import pages
from tests.support.shapes import SHAPES

REFERENCE = Path(__file__).parents[2] / "docs" / "reference"


def test_the_pages_are_current():
    stored = {page.name: page.read_text(encoding="utf-8") for page in REFERENCE.iterdir()}
    generated = pages(CATALOG.kinds)
    stale = [name for name in stored | generated if stored.get(name) != generated.get(name)]
    assert stale == [], "run `make docs`"


def undescribed(schema, path):
    for name, field in schema.get("properties", {}).items():
        # Kubernetes allows no description on metadata, and brings its own.
        if (path, name) != ("", "metadata"):
            yield from [] if field.get("description") else [f"{path}.{name}"]
            yield from undescribed(field, f"{path}.{name}")
    for key in schema.keys() & {"items", "additionalProperties"}:
        yield from undescribed(schema[key], path)


@pytest.mark.parametrize("kind", CATALOG.kinds, ids=lambda kind: kind.plural)
def test_every_field_has_a_description(kind):
    schema = schema_in(crd_of(kind))
    assert schema["description"]
    assert list(undescribed(schema, "")) == []


def test_a_block_that_occurs_often_has_one_table():
    page = pages([SHAPES])["shapes.md"]
    assert [line for line in page.splitlines() if line.startswith("## ")] == [
        "## spec",
        "## spec.byMap",
        "## status",
    ]
    assert '| `preset` | [fields](#specbymap) | `{"size": 5}` | A block with a default of its own. |' in page
    assert "| `parts` | map of [fields](#specbymap) |  | Named blocks. |" in page
