"""What is broken or unusual in an input is listed or fixed, and takes nothing else along."""

import pytest

from argosy.argocd.workloads import SERVER
from argosy.core.apikinds import DEPLOYMENT, INGRESS, SECRET
from argosy.core.objects import dig
from argosy.migrate.importing.importer import import_documents
from argosy.migrate.importing.manifests import workload_of
from tests.migrate.outcome import Outcome, deployment, settings

CUSTOM = "resource.customizations"


@pytest.mark.parametrize(
    ("name", "key", "text", "expected"),
    [
        ("argocd-cm", "timeout.reconciliation", "180", "is not a duration"),
        ("argocd-cm", "exec.enbled", "true", 'did you mean "exec.enabled"?'),
        ("argocd-cm", "oidc.config", "name: [", "is not valid YAML"),
        ("argocd-cm", "oidc.config", "name: A\nclientID: a", "issuer"),
        ("argocd-cm", f"{CUSTOM}.health.a.example_B", "if then", "CustomHealthCheck"),
        ("argocd-cm", f"{CUSTOM}.helth.a.example_B", "return {}", 'did you mean "health"?'),
        ("argocd-cm", f"{CUSTOM}.ignoreDifferences.all", "jsonPointer: [/a]", "jsonPointers"),
        ("argocd-cm", f"{CUSTOM}.useOpenLibs.a.example_B", "true", "no health check"),
        ("argocd-cm", CUSTOM, "- a", "is not a YAML map"),
        ("argocd-cm", "repositories", "url: a", "is not a YAML list"),
        ("argocd-cm", "repositories", "- url: https://me:hunter2@git.example.com/a", "credentials"),
        ("argocd-rbac-cm", "policy.csv", "p, role:a, applications", "line 1"),
        ("argocd-rbac-cm", "policy.default", "admin", 'did you mean "role:admin"?'),
        ("argocd-cmd-params-cm", "otlp.headers", "authorization=hunter2", "seems to hold a secret"),
        ("argocd-tls-certs-cm", "git.example.com", "no certificate", "tlsCertificates"),
    ],
)
def test_a_broken_key_is_listed_and_takes_no_other_along(name, key, text, expected):
    good = settings("argocd-cm", url="https://argocd.example.com")

    result = Outcome([good, settings(name, **{key: text})])

    ((lost, why),) = result.lost.items()
    assert lost.startswith(f"{name}/{key}")
    assert expected in why
    assert "hunter2" not in str(result.imported)
    assert result.imported.resources[0]["spec"] == {"url": "https://argocd.example.com"}


def test_a_rule_that_never_matches_does_not_take_the_policy_along():
    rules = ["p, role:dev, applications, list, */*, allow", "p, role:dev, applications, get, */*, allow"]

    result = Outcome([settings("argocd-rbac-cm", **{"policy.csv": "\n".join(rules)})])

    assert result.data("argocd-rbac-cm")["policy.csv"] == f"# {rules[0]}\n{rules[1]}\n"
    assert 'line 1 becomes a comment, as it never matches: "list"' in str(result.imported.notes)


@pytest.mark.parametrize(
    ("name", "key"),
    [("argocd-cm", "helm.valuesFileSchemes"), ("argocd-cmd-params-cm", "server.api.content.types")],
)
def test_an_empty_value_that_overrides_a_default_stays(name, key):
    assert Outcome([settings(name, **{key: ""})]).data(name) == {key: ""}


@pytest.mark.parametrize(
    ("url", "given", "expected"),
    [
        (
            "https://git.example.com/a.git",
            {"username": "", "password": "a"},
            {"username": "x-access-token", "password": "<old/password>"},
        ),
        (
            "git@git.example.com:a.git",
            {"username": "git", "sshPrivateKey": "a"},
            {"sshPrivateKey": "<old/sshPrivateKey>"},
        ),
    ],
)
def test_a_missing_or_idle_user_name_does_not_lose_the_repository(url, given, expected):
    labels = {"argocd.argoproj.io/secret-type": "repository"}

    result = Outcome([SECRET.new("old", "argocd", labels=labels, stringData={"url": url, **given})])

    assert result.secrets("repository") == {url: {"url": url, "type": "git", **expected}}


@pytest.mark.parametrize(
    ("name", "component", "expected"),
    [
        ("cd-argocd-server", "server", "server"),
        ("cd-repo-server", "repo-server", "repoServer"),
        ("cd-applicationset-controller", "controller", "applicationSet"),
        ("cd-redis-ha-server", "redis", None),
        ("argocd-metrics-server", None, None),
    ],
)
def test_an_add_on_is_not_taken_for_a_workload_that_adopt_replaces(name, component, expected):
    labels = {"app.kubernetes.io/part-of": "argocd", "app.kubernetes.io/component": component}

    workload = workload_of(DEPLOYMENT.new(name, "argocd", labels=labels))

    assert (workload and workload.key) == expected


def test_a_mangled_record_of_argosys_keys_counts_as_none():
    mangled = settings(url="https://argocd.example.com")
    mangled["metadata"]["annotations"] = {"argosy.dev/settings": "{"}

    assert import_documents([mangled]).resources[0]["spec"] == {"url": "https://argocd.example.com"}


def test_what_has_no_field_comes_along_as_a_patch():
    scratch = {"name": "scratch", "mountPath": "/tmp"}
    pod = {
        "volumes": [{"name": "scratch", "persistentVolumeClaim": {"claimName": "cache"}}],
        "securityContext": {"fsGroup": 999},
        "hostAliases": [{"ip": "10.0.0.1", "hostnames": ["git"]}],
    }
    containers = {"name": "repo", "volumeMounts": [scratch]}, {"name": "agent", "image": "agent:1"}

    result = Outcome([deployment("argocd-redis"), deployment("argocd-repo-server", *containers, **pod)])

    after = result.pod("argocd-repo-server")
    assert (after["hostAliases"], after["securityContext"]["fsGroup"]) == (pod["hostAliases"], 999)
    assert (after["automountServiceAccountToken"], after["containers"][1]["image"]) == (True, "agent:1")
    assert scratch in after["containers"][0]["volumeMounts"]
    assert pod["volumes"][0] in after["volumes"]


def test_a_secret_in_an_argument_is_left_out():
    container = {"name": "redis", "args": ["--requirepass", "hunter2", "--maxmemory", "1gb"]}
    redis = deployment("argocd-redis", container)

    imported = import_documents([redis])

    assert dig(imported.resources[0], "spec", "redis", "args") == ["--maxmemory", "1gb"]
    assert "hunter2" not in str(imported)


@pytest.mark.parametrize(
    "document",
    [
        {"server": {"ingress": {"enabled": True, "hostname": "cd.example.com"}}, "configs": {}},
        INGRESS.new("argocd-server", "argocd", spec={"rules": [{"host": "cd.example.com"}]}),
    ],
    ids=["values", "manifest"],
)
def test_an_ingress_without_a_tls_block_gains_none(document):
    server = deployment(SERVER.name)
    outcome = Outcome([document, server] if "kind" in document else [document])

    assert "tls" not in outcome.get("Ingress", "argocd-server")["spec"]


def test_kinds_in_lower_case_and_the_capabilities_of_admin_are_carried_over():
    keys = {
        "accounts.admin": "apiKey, login",
        f"{CUSTOM}.health.db.example.com_postgresql": 'return {status = "Healthy"}',
        f"{CUSTOM}.ignoreDifferences.db.example.com_postgresql": "jsonPointers:\n- /spec/replicas\n",
        "resource.exclusions": "- apiGroups:\n  - db.example.com\n  kinds:\n  - pg-backup\n",
    }

    result = Outcome([deployment("argocd-server"), settings("argocd-cm", **keys)])

    assert [note for note in result.imported.notes if note.key.startswith("argocd-cm")] == []
    assert result.data("argocd-cm").items() >= (keys | {"accounts.admin": "apiKey,login"}).items()
