"""The real command refuses input past each limit within a cap on memory and processor time."""

import subprocess
import sys
from pathlib import Path

import pytest

from argosy.files.limits import MAX_FILE_BYTES, MAX_FILE_VALUES, MAX_FILES, MAX_VALUES, MIB
from tests.support.excess import alias_bomb, alias_tower

CAPPED = ["prlimit", f"--as={1024 * MIB}", "--cpu=60", sys.executable, "-m", "argosy", "validate"]
NEARLY_FULL = f"[{'a,' * (MAX_FILE_VALUES - 2)}]"

EXCESSES = {
    "size": (["#" * (MAX_FILE_BYTES + 1)], "larger than 16 MiB"),
    "nesting": (["[" * (MAX_FILE_BYTES - 1)], "more than 100 levels"),
    "nesting by alias": ([alias_tower()], "more than 100 levels"),
    "values": (["- a\n" * (MAX_FILE_BYTES // 4)], "500,000 values"),
    "values by alias": ([alias_bomb("x")], "500,000 values"),
    "text by alias": ([alias_bomb("x" * 100_000)], "64 MiB of text"),
    "values in all": ([NEARLY_FULL] * (MAX_VALUES // MAX_FILE_VALUES + 1), "2,000,000 values"),
    "files": ([""] * (MAX_FILES + 1), "50,000 files"),
}


def assert_refused(words, *paths, **options):
    result = subprocess.run([*CAPPED, *paths], capture_output=True, text=True, **options)
    assert (result.returncode, result.stderr) == (1, "Checked 0 resources: 1 error, 0 warnings.\n")
    assert words in result.stdout


@pytest.mark.parametrize(("texts", "words"), EXCESSES.values(), ids=EXCESSES)
def test_input_past_a_limit_is_refused(tmp_path, texts, words):
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.yaml").write_text(text)

    assert_refused(words, tmp_path)


def test_input_without_an_end_is_refused():
    with Path("/dev/zero").open("rb") as endless:
        assert_refused("larger than 16 MiB", "-", stdin=endless)
    assert_refused("larger than 16 MiB", "/dev/zero")
