"""Import, then render: Argo CD must be told what it was told before."""

import json
import subprocess
from functools import cache
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from argosy.argocd.repository_secret import fields_of
from argosy.cli.main import main
from argosy.files.loader import load, load_text
from argosy.migrate.importing.harvest import SECRET_NAME
from argosy.migrate.importing.importer import import_documents
from argosy.sandbox.programs import program
from tests.migrate.outcome import Outcome, settings

HERE = Path(__file__).parent
INPUTS = sorted(path.name for path in (HERE / "inputs").iterdir())
CUSTOM = "resource.customizations"


def documents(name):
    return [document.obj for document in load([HERE / "inputs" / name]).documents]


def run(*arguments, text=None):
    return CliRunner().invoke(main, ["import", *map(str, arguments)], input=text)


@cache
def outcome(name):
    return Outcome(documents(name))


@pytest.mark.parametrize("name", INPUTS)
def test_the_output_passes_validate_and_shows_no_secret(name):
    result = run(HERE / "inputs" / name)

    assert result.exit_code == 0
    assert "hunter2" not in result.stdout + result.stderr
    assert CliRunner().invoke(main, ["validate", "-"], input=result.stdout).exit_code == 0


def test_plain_settings_come_back_as_they_were():
    result, (cm, rbac, params, *_) = outcome("manifests.yaml"), documents("manifests.yaml")
    respelt = {"accounts.ci", "timeout.reconciliation", CUSTOM, "repositories", "repository.credentials"}

    for before in (cm, rbac, params):
        after = result.data(before["metadata"]["name"])
        for key in before["data"].keys() - respelt:
            is_yaml = not (key.endswith(".csv") or ".health." in key)
            read = yaml.safe_load if is_yaml else str
            assert read(after[key]) == read(before["data"][key]), key
    assert result.data("argocd-cm")["timeout.reconciliation"] == "90s"
    assert result.data("argocd-cm")["accounts.ci"].replace(" ", "") == "apiKey,login"
    assert result.lost == {}


def test_every_spelling_of_a_customization_becomes_typed():
    result = outcome("manifests.yaml")
    data = result.data("argocd-cm")
    (config,) = (obj for obj in result.imported.resources if obj["kind"] == "ArgoCDConfig")

    assert "cm" not in config["spec"]["extra"]
    assert "legacy" in data[f"{CUSTOM}.health.example.com_Widget"]
    assert data[f"{CUSTOM}.useOpenLibs.example.com_Widget"] == "true"
    assert "/spec/replicas" in data[f"{CUSTOM}.ignoreDifferences.example.com_Widget"]
    assert yaml.safe_load(data[CUSTOM]) == {
        "*.crossplane.io/*": {"health.lua": 'return {status = "Progressing"}\n'}
    }


def test_repositories_and_clusters_refer_to_their_credentials():
    result = outcome("manifests.yaml")
    repositories, cluster = (
        result.secrets("repository"),
        result.secrets("cluster")["https://eu-1.example.com:6443"],
    )

    assert repositories["https://git.example.com/shop/deploy.git"] == {
        "url": "https://git.example.com/shop/deploy.git",
        "type": "git",
        "project": "shop",
        "enableLfs": "true",
        "username": "<shop/username>",
        "password": "<shop/password>",
    }
    assert repositories["https://git.example.com/legacy/app.git"]["password"] == "<legacy/token>"
    assert repositories["https://charts.example.com"].items() >= {"type": "helm", "name": "charts"}.items()
    assert result.secrets("repo-creds")["git@git.example.com:platform/"]["sshPrivateKey"] == "<legacy/ssh>"
    assert (cluster["name"], sorted(cluster["namespaces"].split(","))) == ("eu-1", ["billing", "shop"])
    assert json.loads(cluster["config"]) == {
        "bearerToken": "cluster-hunter2",
        "tlsClientConfig": {"insecure": True},
    }


def test_helm_values_bring_their_settings_and_the_charts_defaults():
    result = outcome("helm-values.yaml")
    data, params = result.data("argocd-cm"), result.data("argocd-cmd-params-cm")
    secrets = [each["config"]["clientSecret"] for each in yaml.safe_load(data["dex.config"])["connectors"]]

    assert (data["url"], data["exec.enabled"]) == ("https://cd.example.com", "true")
    assert data["application.instanceLabelKey"] == "argocd.argoproj.io/instance"
    assert (params["reposerver.parallelism.limit"], params["server.log.format"]) == ("10", "json")
    assert secrets == [f"${SECRET_NAME}:dex.github.clientSecret", "$dex.gitlab.secret"]
    assert result.imported.secrets["dex.github.clientSecret"] == "dex-hunter2"
    assert fields_of(result.get("Secret", "argocd-secret"))["webhook.github.secret"] == "webhook-hunter2"
    assert result.secrets("repo-creds")["https://github.com/example/"]["password"] == "template-hunter2"
    assert result.secrets("repository")["registry.example.com/charts"]["enableOCI"] == "true"
    assert set(result.lost) == {
        "argo-cd.configs.secret.argocdServerAdminPassword",
        "argo-cd.crds.install",
        "argo-cd.server.autoscaling",
    }


def test_helm_values_bring_their_workloads():
    result = outcome("helm-values.yaml")
    pod, ingress = result.pod("argocd-repo-server"), result.get("Ingress", "argocd-server")["spec"]

    assert [each["image"] for each in pod["containers"]] == [
        "quay.io/argoproj/argocd:v3.2.1",
        "registry.example.com/envsubst:1",
    ]
    assert (pod["nodeSelector"]["pool"], pod["tolerations"][0]["key"]) == ("platform", "dedicated")
    assert "install-ksops" in [each["name"] for each in pod["initContainers"]]
    assert "/usr/local/bin/ksops" in [each["mountPath"] for each in pod["containers"][0]["volumeMounts"]]
    assert result.env("argocd-repo-server")["SOPS_AGE_KEY"]["secretKeyRef"]["name"] == SECRET_NAME
    assert result.env("argocd-server")["REDIS_SERVER"] == "cache.example.com:6379"
    assert result.get("Deployment", "argocd-redis") is None
    assert result.get("StatefulSet", "argocd-application-controller")["spec"]["replicas"] == 2
    assert "role/argocd" in str(result.get("ServiceAccount", "argocd-application-controller"))
    assert (ingress["rules"][0]["host"], ingress["tls"][0]["secretName"]) == (
        "cd.example.com",
        "argocd-server-tls",
    )


def test_the_older_spellings_of_helm_values():
    result = outcome("helm-values-old.yaml")

    assert result.data("argocd-rbac-cm")["policy.default"] == "role:readonly"
    assert "--insecure" in result.pod("argocd-server")["containers"][0]["args"]
    assert result.get("Ingress", "argocd-server")["spec"]["tls"][0]["secretName"] == "argo-tls"
    assert result.env("argocd-server")["REDIS_SERVER"] == "argocd-redis-ha-haproxy:6379"
    assert result.get("Deployment", "argocd-applicationset-controller")["spec"]["replicas"] == 2
    assert result.get("Deployment", "argocd-notifications-controller")
    assert list(result.secrets("repository")) == ["https://git.example.com/shop/deploy.git"]
    assert list(result.lost) == ["server.ingress.hosts[1]"]


def test_openshift_gitops():
    result = outcome("openshift-gitops.yaml")
    data, params = result.data("argocd-cm"), result.data("argocd-cmd-params-cm")

    assert (data["admin.enabled"], data["accounts.tekton"]) == ("false", "apiKey")
    assert data["application.resourceTrackingMethod"] == "annotation+label"
    assert yaml.safe_load(data["resource.exclusions"]) == [
        {"apiGroups": ["tekton.dev"], "kinds": ["TaskRun", "PipelineRun"]}
    ]
    assert "Healthy" in data[f"{CUSTOM}.health.operators.coreos.com_Subscription"]
    assert "/spec/host" in data[f"{CUSTOM}.ignoreDifferences.route.openshift.io_Route"]
    assert "openshift-controller-manager" in data[f"{CUSTOM}.ignoreDifferences.all"]
    assert (params["application.namespaces"], params["reposerver.log.level"]) == ("team-a,team-b", "debug")
    assert "policy.default" not in result.data("argocd-rbac-cm")
    assert result.env("argocd-repo-server")["ARGOCD_EXEC_TIMEOUT"] == "180s"
    assert result.env("argocd-application-controller")["ARGOCD_CONTROLLER_REPLICAS"] == "3"
    assert result.get("Route", "argocd-server")["spec"]["tls"]["termination"] == "reencrypt"
    assert result.imported.resources[0]["kind"] == "Platform"
    assert set(result.lost) == {
        "spec.grafana.enabled",
        "spec.sso.dex.openShiftOAuth",
    }


def test_the_operators_v1alpha1():
    result = outcome("operator-v1alpha1.yaml")

    assert result.pod("argocd-server")["containers"][0]["image"] == "registry.example.com/argocd:v2.12.3"
    assert result.data("argocd-rbac-cm")["policy.default"] == "role:readonly"
    assert f"${SECRET_NAME}:dex.ldap.bindPW" in result.data("argocd-cm")["dex.config"]
    assert f"{CUSTOM}.health.example.com_Widget" in result.data("argocd-cm")
    assert result.get("Ingress", "argocd-server")["spec"]["ingressClassName"] == "traefik"
    assert result.get("Deployment", "argocd-applicationset-controller") is None
    assert list(result.lost) == ["spec.configManagementPlugins"]


def test_the_marks_of_an_argocd_resource_go_to_the_instance():
    metadata = {"name": "cd", "labels": {"team": "platform", "app.kubernetes.io/instance": "root"}}
    imported = import_documents(
        [{"apiVersion": "argoproj.io/v1beta1", "kind": "ArgoCD", "metadata": metadata}]
    )

    assert imported.resources[0]["metadata"]["labels"] == {"team": "platform"}
    assert not [note for note in imported.notes if note.lost]


@pytest.mark.parametrize("prefix", ["argocd", "cd-argocd"])
def test_workloads_give_only_what_is_not_standard(prefix):
    command = [program("helm"), "template", "cd", HERE / "chart", "-n=argocd", f"--set=prefix={prefix}"]
    text = subprocess.run(command, capture_output=True, check=True).stdout

    instance = import_documents(document.obj for document in load_text(text).documents).resources[0]

    token = {"secretKeyRef": {"name": SECRET_NAME, "key": "repoServer.VAULT_TOKEN"}}
    assert instance["spec"] == {
        "version": "v3.4.3",
        "scope": "Cluster",
        "dex": {"enabled": False},
        "applicationSet": {"enabled": False},
        "networkPolicies": {"enabled": False},
        "repoServer": {
            "resources": {"requests": {"cpu": "10m"}},
            "env": [
                {"name": "ARGOCD_EXEC_TIMEOUT", "value": "3m"},
                {"name": "VAULT_TOKEN", "valueFrom": token},
            ],
        },
        "tracking": {
            "method": "annotation",
            "labelKey": "argocd.argoproj.io/instance",
            "installationID": "the-old-one",
        },
    }


def test_the_namespace_is_the_options_else_the_inputs():
    def namespaces(*arguments):
        items = json.loads(run(HERE / "inputs" / "manifests.yaml", "-o", "json", *arguments).stdout)["items"]
        return {item["metadata"]["namespace"] for item in items}

    assert (namespaces(), namespaces("-n", "other")) == ({"gitops"}, {"other"})


def test_a_file_from_windows_gives_the_same():
    text = (HERE / "inputs" / "helm-values.yaml").read_text()

    assert run("-", text="\ufeff" + text.replace("\n", "\r\n")).stdout == run("-", text=text).stdout != ""


@pytest.mark.parametrize(
    ("arguments", "text", "code", "expected"),
    [
        (["-"], "kind: Pod\nmetadata: {name: a}", 1, "holds no settings"),
        (["-"], "a: [", 1, "is not valid YAML"),
        (["-"], "kind: ConfigMap\nmetadata: {name: argocd-cm}\ndata: [a]", 1, "is not shaped"),
        (
            ["-", HERE / "inputs" / "manifests.yaml"],
            yaml.safe_dump(settings()),
            1,
            "in each of argocd, gitops",
        ),
        ([], None, 2, "give either PATH"),
        (["-", "-l", "a=b"], None, 2, "only with --tenants"),
        (["--tenants", "-l", "a!=b"], None, 2, "write it like"),
    ],
)
def test_wrong_input_is_refused(arguments, text, code, expected):
    result = run(*arguments, text=text)

    assert (result.exit_code, result.stdout) == (code, "")
    assert expected in result.stderr


@pytest.mark.parametrize(("text", "code"), [("server: {replicas: 2}", 0), ("server: {replica: 2}", 1)])
def test_strict_fails_only_if_something_is_not_carried_over(text, code):
    lenient, strict = run("-", text=text), run("-", "--strict", text=text)

    assert (lenient.exit_code, strict.exit_code) == (0, code)
    assert (strict.stdout, strict.stderr) == (lenient.stdout, lenient.stderr)
