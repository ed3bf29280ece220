"""`argosy ui` as a user starts it."""

import contextlib
import subprocess
import sys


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
