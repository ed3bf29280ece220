"""`python -m argosy.reference DIR`"""

import sys
from pathlib import Path

from argosy.kinds import CATALOG
from argosy.reference.pages import pages

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, text in pages(CATALOG.kinds).items():
    (folder / name).write_text(text, encoding="utf-8")
