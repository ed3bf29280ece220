"""The commands that come with a sandbox, in its `bin` folder."""

import shlex
import sys

from argosy.sandbox import programs
from argosy.sandbox.folder import Folder, replace_file

_FIND_ARGOCD = "from argosy.sandbox import programs; print(programs.argocd())"


def provide(folder: Folder) -> None:
    python = f"{shlex.quote(sys.executable)} -P"  # imports nothing from the user's working directory
    scripts = {
        "argosy": f"{python} -m argosy",
        "argocd": f'"$({python} -c {shlex.quote(_FIND_ARGOCD)})"',  # downloaded on first use
    }
    for name, command in scripts.items():
        replace_file(folder.bin / name, f'#!/bin/sh\nexec {command} "$@"\n'.encode(), 0o755)
    for name in ("helm", "kubectl", "kustomize"):
        (folder.bin / name).symlink_to(programs.program(name))
