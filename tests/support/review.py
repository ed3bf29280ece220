"""A git repository with Argosy's files and sources in it, and the commands that review a change to it."""

import json
import os
import shlex

from click.testing import CliRunner

from argosy.cli.main import main
from argosy.files.writer import to_yaml_stream
from argosy.fleet.clusters.model import TargetCluster
from argosy.sandbox import programs
from argosy.sandbox.git import Repository
from tests.support.fleet import NAMESPACE
from tests.support.teams import xargoapp, xnamespace

URL = "https://127.0.0.1:1/tenants.git"


def stream(*objects):
    return to_yaml_stream(objects)


def config_map(name, **data):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}


def template(name="settings", **data):
    """A ConfigMap whose values are Helm's expressions."""
    entries = "".join(
        f"  {key}: {{{{ {expression} | toJson | quote }}}}\n" for key, expression in data.items()
    )
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n{entries}"


def chart(folder, *templates, version="1.0.0", values=None, **metadata):
    name = folder.rpartition("/")[2]
    return {
        f"{folder}/Chart.yaml": json.dumps(
            {"apiVersion": "v2", "name": name, "version": version, **metadata}
        ),
        f"{folder}/values.yaml": json.dumps(values or {}),
        **{f"{folder}/templates/{number}.yaml": text for number, text in enumerate(templates)},
    }


def team(name, **source):
    """The file of a team whose app is in the folder of its name."""
    app = xargoapp(name, source={"repoURL": URL, **({} if "chart" in source else {"path": name}), **source})
    return {f"argosy/{name}.yaml": stream(xnamespace(name), app)}


def clusters(labels):
    spec = {"bootstrap": {"kubeconfigSecretRef": {"name": "kubeconfig"}}}
    return stream(
        *(TargetCluster.api_kind().new(name, NAMESPACE, labels=labels[name], spec=spec) for name in labels)
    )


def repository_in(folder, url=URL):
    folder.mkdir(parents=True, exist_ok=True)
    repository = Repository(folder, url)
    repository.git("init", "--quiet", "--initial-branch=main", "--template=")
    with (folder / ".git/config").open("a") as settings:
        settings.write(f'[user]\nname = Reader\nemail = reader@example.com\n[remote "origin"]\nurl = {url}\n')
    return repository


def counting_programs(folder):
    """A Helm and a Kustomize that note each run in the file that is returned. The folder is for the PATH."""
    folder.mkdir()
    (log := folder / "runs").touch()
    for name in ("helm", "kustomize"):
        real = shlex.quote(str(programs.program(name)))
        (folder / name).write_text(
            f'#!/bin/sh\necho "{name} $1 $3" >> {shlex.quote(str(log))}\nexec {real} "$@"\n'
        )
        (folder / name).chmod(0o755)
    return log


def empty_cache(folder):
    """For XDG_CACHE_HOME: without sources, but with the sandbox's programs."""
    (folder / "argosy").mkdir(parents=True)
    (folder / "argosy/programs").symlink_to(programs.program("helm").parents[2])
    return str(folder)


class Review:
    def __init__(self, folder, monkeypatch):
        self.outside = folder
        self.repository = repository_in(folder / "tenants")
        self.path, self.commit, self.git = self.repository.path, self.repository.commit, self.repository.git
        self._log = counting_programs(folder / "bin")
        monkeypatch.chdir(self.path)
        monkeypatch.setenv("PATH", f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setenv("XDG_CACHE_HOME", empty_cache(folder / "cache"))
        monkeypatch.setenv("HELM_CONFIG_HOME", str(folder / "helm"))
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
        monkeypatch.setenv("KUBECONFIG", str(folder / "no-cluster"))

    def write(self, files):
        for name, text in files.items():
            if text is None:
                (self.path / name).unlink()
            else:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
                (self.path / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def argosy(self, *arguments):
        self._log.write_text("")
        return CliRunner().invoke(main, arguments, catch_exceptions=False)

    def diff(self, *arguments, path="argosy"):
        return self.argosy("diff", "--base", "HEAD", "--manifests", *arguments, path)

    def render(self, *arguments):
        return self.argosy("render", "--manifests", *arguments, "argosy")

    def objects(self, *arguments):
        run = self.render("-o", "json", *arguments)
        assert run.exit_code == 0, run.output
        return json.loads(run.stdout)["items"]

    @property
    def runs(self):
        """Of Helm and Kustomize, in the last command."""
        return sorted(self._log.read_text().splitlines())
