"""Argosy as users get it: installed by pip, far from this checkout."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from argosy.sandbox.git import Repository
from tests.support.cluster import run_program

ROOT = Path(__file__).parents[2]
GREETING = "kubectl -n checkout get configmap greeting -o jsonpath='{.data.message}'"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("user")
    run_program(sys.executable, "-m", "venv", "--without-pip", home / "venv")
    return home


@pytest.fixture(scope="module")
def source(home):
    """Only the files that the Dockerfile copies, so that they too are shown to be enough."""
    folder = home / "source"
    folder.mkdir()
    for line in re.findall(r"^COPY (?!--from)(.*) \S+$", (ROOT / "Dockerfile").read_text(), re.MULTILINE):
        for name in line.split():
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, folder)
    return folder


def run(home, *command):
    return run_program("env", "--unset=PYTHONPATH", f"--chdir={home}", *command)


def pip(home, *arguments):
    return run(home, sys.executable, "-m", "pip", "--python=venv", *arguments)


def assert_runs_the_demo(home, requirement):
    pip(home, "install", "--no-compile", f"--constraint={ROOT / 'constraints.txt'}", requirement)
    try:
        up = run(home, "venv/bin/argosy", "sandbox", "up", "--demo", "--dir=sandbox")
        assert run_program("bash", "-ec", f"{up.stdout}\n{GREETING}").stdout == "Hello from git"
        assert str(home / "venv") in (home / "sandbox/bin/argosy").read_text()
    finally:
        run(home, "venv/bin/argosy", "sandbox", "down", "--dir=sandbox")
        pip(home, "uninstall", "--yes", "argosy")


def test_an_install_from_git_runs_the_demo(home, source):
    repository = Repository(shutil.copytree(source, home / "repository"), url="")
    repository.git("init")
    repository.git("config", "user.name", "Argosy tests")
    repository.git("config", "user.email", "tests@localhost")
    repository.commit({".gitignore": (ROOT / ".gitignore").read_text()})

    # pip before 24.1 takes no git+file URL that lacks a host.
    assert_runs_the_demo(home, f"argosy[sandbox] @ git+file://localhost{repository.path}")


def test_the_wheel_holds_every_file_and_runs_the_demo(home, source):
    pip(home, "wheel", "--no-deps", "--wheel-dir=dist", source)
    [wheel] = (home / "dist").iterdir()

    files = {str(path.relative_to(source / "src")) for path in (source / "src").rglob("*") if path.is_file()}
    with zipfile.ZipFile(wheel) as archive:
        assert files - set(archive.namelist()) == set()
    assert_runs_the_demo(home, f"{wheel}[sandbox]")
