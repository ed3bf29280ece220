"""docs/tutorial.md, run as it stands."""

import os
import re
import sys
from pathlib import Path

from tests.support.cluster import run_program

TUTORIAL = (Path(__file__).parents[2] / "docs/tutorial.md").read_text()


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", TUTORIAL, re.MULTILINE | re.DOTALL)


def test_the_tutorial_works_and_prints_what_it_says(tmp_path):
    (tmp_path / "gitconfig").write_text("[user]\nname = Reader\nemail = reader@example.com\n")
    env = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "XDG_STATE_HOME": str(tmp_path),
        "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
    }
    try:
        run = run_program("bash", "-ec", "".join(['cd "$XDG_STATE_HOME"\n', *blocks("sh")]), env=env)
    finally:
        run_program("argosy", "sandbox", "down", env=env, check=False)

    assert len(blocks("text")) == 5
    for printed in blocks("text"):
        assert printed in run.stdout
    assert "These would be made." in run.stdout
