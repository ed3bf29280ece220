"""Spoils good inputs at random. Whatever the input, the answer is findings, never a traceback.

This reaches the parsers that Argosy has of its own: locations, URLs, templates, policy lines and importers.
"""

import contextlib
import copy
import random
from pathlib import Path

import pytest

from argosy.files.loader import load, load_text
from argosy.files.writer import to_yaml_stream
from argosy.migrate.importing.importer import MigrationError, import_documents
from argosy.offline.evaluation import evaluate_objects
from argosy.offline.rendering import as_yaml
from tests.test_examples import blocks

ROUNDS = 12

_SPLINTERS = [
    *"${}[]()\"'\\,:/@#%*?=. \n\t\x00é²٣İ",
    *("${", "$${", "{{", "://", "[::", ":99999", "%zz", "..", "p, ", "g, ", "-1", "1e999", "9" * 5000),
]
_VALUES = [None, "", 0, -1, 2**70, 1.5, True, [], {}, [None], [[]], {"": None}, {"a": {"b": 1}}]


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def spoilt_text(text, rng):
    start = rng.randint(0, len(text))
    end = rng.choice([start, start + 1, len(text)])
    return text[:start] + "".join(rng.choices(_SPLINTERS, k=rng.randint(0, 2))) + text[end:]


def spoil(value, rng):
    container, key = rng.choice(list(places(value)))
    if isinstance(container[key], str) and rng.random() < 0.8:
        container[key] = spoilt_text(container[key], rng)
    elif isinstance(key, str) and rng.random() < 0.3:
        container[spoilt_text(key, rng)] = container.pop(key)
    else:
        container[key] = copy.deepcopy(rng.choice(_VALUES))


@pytest.mark.parametrize(("page", "example"), list(blocks()))
def test_a_spoilt_example_ends_in_findings(page, example):
    originals = [document.obj for document in load_text(example, page).documents]
    rng = random.Random(example.strip())
    for _ in range(ROUNDS):
        objects = copy.deepcopy(originals)
        spoil(rng.choice([obj["spec"] for obj in objects if obj.get("spec")] or objects), rng)
        evaluation = evaluate_objects(objects)
        assert "InternalError" not in [problem.finding.reason for problem in evaluation.problems], objects
        as_yaml(evaluation.settling)


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "migrate/inputs").iterdir()), ids=lambda path: path.name
)
def test_a_spoilt_input_is_imported_or_refused(path):
    originals = [document.obj for document in load([str(path)]).documents]
    rng = random.Random(path.name)
    for _ in range(ROUNDS):
        documents = copy.deepcopy(originals)
        for _ in range(5):
            spoil(rng.choice(documents), rng)
        with contextlib.suppress(MigrationError):
            to_yaml_stream(import_documents(documents).resources)
