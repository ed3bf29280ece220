"""`argosy ui` as a user starts it."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.support.eventually import eventually


@contextlib.contextmanager
def argosy_ui(kubeconfig, *contexts):
    """Gives the page's URL."""
    with ui_process(kubeconfig, *(f"--context={name}" for name in contexts)) as (url, _):
        yield url


@contextlib.contextmanager
def ui_process(kubeconfig, *arguments):
    """Gives the page's URL and the process."""
    command = [sys.executable, "-m", "argosy", "ui", "--port=0", f"--kubeconfig={kubeconfig}", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as ui:
        try:
            yield ui.stdout.readline().decode().strip(), ui
        finally:
            ui.terminate()
    assert ui.returncode == 0


def go_to(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    expect(page).to_have_title(f"{view} · Argosy")


def run_copied(page, purpose):
    """Presses a command's button, and pastes what it copied into a shell. Gives the line and its output."""
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.evaluate("navigator.clipboard.writeText('')")
    page.get_by_role("button", name=f"Copy: {purpose}").first.click()
    line = eventually(lambda: page.evaluate("navigator.clipboard.readText()"))
    env = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    done = subprocess.run(["sh", "-c", line], env=env, capture_output=True, text=True, check=False)
    return line, done.stdout + done.stderr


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
