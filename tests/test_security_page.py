"""The security page rests on the tests that it names."""

import re
from pathlib import Path

TESTS = Path(__file__).parent


def test_every_test_that_the_page_names_exists():
    page = (TESTS.parent / "docs" / "security.md").read_text(encoding="utf-8")
    sources = "".join(file.read_text(encoding="utf-8") for file in TESTS.rglob("test_*.py"))
    named = set(re.findall(r"`(test_\w+)`", page))

    assert named
    assert named - set(re.findall(r"def (test_\w+)\(", sources)) == set()
