"""`argosy ui` as a user starts it."""

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path


@contextlib.contextmanager
def argosy_ui(kubeconfig, *contexts):
    """Gives the page's URL."""
    command = [sys.executable, "-m", "argosy", "ui", "--port=0", f"--kubeconfig={kubeconfig}"]
    with subprocess.Popen(
        [*command, *(f"--context={name}" for name in contexts)], stdout=subprocess.PIPE
    ) as ui:
        try:
            yield ui.stdout.readline().decode().strip()
        finally:
            ui.terminate()
    assert ui.returncode == 0


@contextlib.contextmanager
def watching_fleet(hub, *arguments):
    """Gives a function that returns all that `fleet status --watch` has printed, with single spaces."""
    command = [sys.executable, "-m", "argosy", "fleet", "status", "--watch", "--kubeconfig", hub.kubeconfig]
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen([*command, *arguments], stdout=log, stderr=log) as watch,
    ):
        try:
            yield lambda: " ".join(Path(log.name).read_text().split())
        finally:
            watch.kill()
