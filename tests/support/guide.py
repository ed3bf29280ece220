"""Follows docs/adding-a-kind.md on a copy of the source."""

import re
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "adding-a-kind.md").read_text(encoding="utf-8")
FILES = re.findall(r"^```(python|diff|yaml)\n# (\S+)\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)


def follow_guide(folder):
    """Gives the environment in which Python runs the copy."""
    shutil.copytree(ROOT / "src", folder / "src")
    for language, name, text in FILES:
        file = folder / name
        if language == "diff":
            lines = text.splitlines(keepends=True)
            old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
            assert file.read_text().count(old) == 1
            text = file.read_text().replace(old, new)
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
    return {"PYTHONPATH": str(folder / "src")}
