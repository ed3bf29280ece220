import json
from typing import Annotated, Literal

import jsonschema
import pytest
from pydantic import Field

from argosy.core.crd import crd_of, schema_in
from argosy.core.editor_schemas import ANY_KIND, schema_files
from argosy.core.model import Model
from argosy.core.openapi import schema_of
from tests.support.shapes import ACCEPTED, REFUSED, SHAPES

FIELDS = schema_in(crd_of(SHAPES))["properties"]
SPEC = FIELDS["spec"]["properties"]


def test_a_blocks_default_holds_only_what_was_given():
    defaults = {name: field["default"] for name, field in SPEC.items() if "default" in field}
    assert defaults == {"byMap": {}, "byModel": {}, "preset": {"size": 5}, "mode": "On"}


def test_a_field_is_described_by_its_docstring_before_that_of_its_type():
    assert SPEC["optional"]["description"] == "A block that may be left out."
    assert SPEC["name"]["description"] == "An inherited field."
    assert SPEC["parts"]["additionalProperties"]["description"] == "A part."


def test_status_has_the_common_fields_and_its_own_without_defaults():
    assert list(FIELDS["status"]["properties"]) == ["observedGeneration", "conditions", "inventory", "count"]
    assert '"default"' not in json.dumps(FIELDS["status"])


class Tree(Model):
    branches: list["Tree"] = []


class Pair(Model):
    pair: tuple[int, str]


class Left(Model):
    side: Literal["left"]


class Right(Model):
    side: Literal["right"]


class Tagged(Model):
    either: Annotated[Left | Right, Field(discriminator="side")]


@pytest.mark.parametrize(("model", "words"), [(Tree, "contains itself"), (Pair, "tuple"), (Tagged, "union")])
def test_what_a_crd_cannot_say_is_refused(model, words):
    with pytest.raises(TypeError, match=words):
        schema_of(model)


@pytest.fixture(scope="module", params=["shapes.json", ANY_KIND])
def editor(request):
    schema = json.loads(schema_files([SHAPES])[request.param])
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_an_editor_takes_and_refuses_what_the_api_server_does(editor):
    def is_valid(spec):
        return editor.is_valid(SHAPES.api_kind.new("a", spec=spec))

    assert [spec for spec in ACCEPTED + REFUSED if is_valid(spec)] == ACCEPTED


def test_an_editor_passes_over_other_tools_kinds_but_not_a_misspelt_one():
    editor = jsonschema.Draft7Validator(json.loads(schema_files([SHAPES])[ANY_KIND]))
    assert editor.is_valid({"apiVersion": "v1", "kind": "Shapes", "spec": 1})
    assert not editor.is_valid({"apiVersion": "argosy.dev/v1", "kind": "Shape"})
