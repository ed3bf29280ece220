"""Every example that a reader might copy passes `argosy validate`."""

import re
import textwrap
from pathlib import Path

import pytest

from argosy.core.marks import API_VERSION
from argosy.files.loader import load_text
from argosy.offline.evaluation import evaluate
from argosy.offline.worlds import worlds_of

ROOT = Path(__file__).parents[1]
FENCED = re.compile(r"^( *)```ya?ml\n(.*?)^\1```", re.MULTILINE | re.DOTALL)


def blocks():
    for page in sorted([ROOT / "README.md", *(ROOT / "docs").glob("*.md"), *(ROOT / "docs").glob("*/*.md")]):
        if page.name == "adding-a-kind.md":
            continue  # Its kind exists only where test_adding_a_kind.py has followed it.
        text = page.read_text(encoding="utf-8")
        for block in FENCED.finditer(text):
            if f"apiVersion: {API_VERSION}" in block[2]:
                lines_above = text.count("\n", 0, block.start(2))
                example = "\n" * lines_above + textwrap.dedent(block[2])
                yield pytest.param(page.name, example, id=f"{page.name}:{lines_above}")


def check(loaded):
    evaluation = evaluate(loaded)
    assert [str(problem) for problem in evaluation.problems if problem.severity == "error"] == []
    assert evaluation.intake.resources
    assert evaluate(loaded, thorough=False).problems == evaluation.problems, "validate and render disagree"


@pytest.mark.parametrize(("page", "example"), list(blocks()))
def test_an_example_in_the_docs_has_no_error(page, example):
    check(load_text(example, page))


EXAMPLES = [path for path in sorted((ROOT / "examples").iterdir()) if path.suffix != ".md"]


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
def test_an_example_in_the_examples_folder_has_no_error(path):
    for world in worlds_of([str(path)]):
        check(world)
