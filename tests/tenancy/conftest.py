import json
import shutil

import pytest
from click.testing import CliRunner

from argosy.cli.main import main


class Tenants:
    """A fresh tenants repository for the cluster prod, as the working directory."""

    def __init__(self, path):
        self.path = path

    def argosy(self, *arguments):
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def write(self, name, text, folder="ArgoCD/app-of-apps/prod"):
        file = self.path / folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())

    def replace(self, name, old, new):
        text = (self.path / name).read_text()
        assert old in text
        (self.path / name).write_text(text.replace(old, new))

    def findings(self, path="."):
        return json.loads(self.argosy("validate", "-o", "json", path).stdout)["findings"]


@pytest.fixture(scope="session")
def initialised(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tenants")
    assert Tenants(folder).argosy("init", str(folder), "--cluster", "prod").exit_code == 0
    return folder


@pytest.fixture
def tenants(initialised, tmp_path, monkeypatch):
    shutil.copytree(initialised, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Tenants(tmp_path)
