"""A Kustomize overlay is refused until it is built, by a remedy that works."""

import shlex
import subprocess

import pytest
import yaml

from argosy.sandbox.programs import program
from tests.migrate.outcome import deployment, settings
from tests.migrate.test_import import run

LIMITS = {"limits": {"memory": "512Mi"}}
PATCH = deployment("argocd-server") | {
    "spec": {"template": {"spec": {"containers": [{"name": "argocd-server", "resources": LIMITS}]}}}
}


def write(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, documents in files.items():
        (folder / f"{name}.yaml").write_text(yaml.safe_dump_all(documents))
    return folder


def test_the_command_in_the_refusal_imports_the_whole_install(tmp_path):
    install = map(deployment, ("argocd-server", "argocd-repo-server", "argocd-redis"))
    write(tmp_path / "base", install=install, kustomization=[{"resources": ["install.yaml"]}])
    kustomization = {"resources": ["../base"], "patches": [{"path": "memory.yaml"}]}
    overlay = write(tmp_path / "in production", memory=[PATCH], kustomization=[kustomization])

    refused = run(overlay)
    kubectl, *arguments = shlex.split(refused.stderr.split("`")[1].removesuffix("| argosy import -"))
    built = subprocess.run([program(kubectl), *arguments], capture_output=True, check=True).stdout

    assert (refused.exit_code, refused.stdout) == (1, "")
    assert next(yaml.safe_load_all(run("-", text=built).stdout))["spec"]["server"] == {"resources": LIMITS}


@pytest.mark.parametrize(
    "documents",
    [
        [PATCH],
        [settings() | {"$patch": "delete"}],
        [deployment("argocd-server"), deployment("argocd-server")],
        [settings(), {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}],
    ],
)
def test_a_part_of_an_overlay_is_refused(documents):
    result = run("-", text=yaml.safe_dump_all(documents))

    assert (result.exit_code, result.stdout) == (1, "")
    assert "kubectl kustomize" in result.stderr


@pytest.mark.parametrize(
    ("kustomization", "code"),
    [
        ({"resources": ["settings.yaml"]}, 0),
        ({"resources": []}, 1),
        ({"resources": ["settings.yaml", "https://example.com/install.yaml"]}, 1),
        ({"resources": ["settings.yaml"], "namespace": "other"}, 1),
    ],
)
def test_a_kustomization_that_only_lists_its_folder_needs_no_build(tmp_path, kustomization, code):
    write(tmp_path, settings=[settings(url="https://cd.example.com")], kustomization=[kustomization])

    assert run("--strict", tmp_path).exit_code == code
