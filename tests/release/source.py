"""The source of the pinned release, from the repository's history."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

COMMIT = "9443ecc2bade62e7edf5815aea3a37f6d684b3f1"
ROOT = Path(__file__).parents[2]
DATA = Path(__file__).parent / "data"


@contextlib.contextmanager
def released_source(commit=COMMIT):
    """Within it, every Python that is started imports Argosy from the release. Gives the source's folder."""
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit, "src", "charts"], capture_output=True)
    assert archive.returncode == 0, (
        f"this clone lacks the released commit {commit}; run `git fetch --unshallow` "
        f"({archive.stderr.decode().strip()})"
    )
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
        with mock.patch.dict(os.environ, PYTHONPATH=f"{folder}/src"):
            assert python("-c", "import argosy; print(argosy.__file__)").startswith(folder)
            yield Path(folder)


def python(*arguments, input=None):
    done = subprocess.run([sys.executable, *arguments], cwd=ROOT, input=input, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
