import json

import pytest
from click.testing import CliRunner

from argosy.cli.commands import validate
from argosy.files.writer import to_yaml
from tests.settings.mistakes import MISTAKES, PASSWORD, WEB
from tests.support.instances import instance
from tests.support.settings import (
    HOST_KEY,
    Install,
    basic,
    config,
    credentials,
    health_check,
    plugin,
    ref,
    repository,
    secret,
)


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mistakes")
    for name, (obj, _, _) in {"instance": (instance("argocd"), "", ""), **MISTAKES}.items():
        (folder / f"{name}.yaml").write_text(to_yaml(obj))
    return CliRunner().invoke(validate.command, [str(folder), "-o", "json"])


@pytest.mark.parametrize("name", MISTAKES)
def test_validate_refuses_it_and_names_the_field(validated, name):
    _, field, word = MISTAKES[name]
    errors = [
        (each["field"], f"{each['problem']}; {each['remedy']}")
        for each in json.loads(validated.stdout)["findings"]
        if each["file"].endswith(f"/{name}.yaml") and each["severity"] == "error"
    ]
    assert any(at == field and word in text for at, text in errors), errors


def test_no_refusal_repeats_a_credential(validated):
    assert validated.exit_code == 1
    assert PASSWORD not in validated.output
    assert "InternalError" not in validated.output


def test_all_mistakes_come_at_once_even_while_a_secret_is_missing():
    wrong = config(
        oidc={"name": "a", "issuer": "login", "clientID": "a", "clientSecretRef": ref()},
        rbac={"csv": "g, a\ng, b", "enforceLogs": True},
        extra={"cm": {"exec.enable": "true"}, "params": {"redis.db": "one"}},
    )
    errors = [finding.field for finding in Install(wrong).plan(wrong).findings if finding.fails_validation]

    assert sorted(errors) == [
        "spec.extra.cm[exec.enable]",
        "spec.extra.params[redis.db]",
        "spec.oidc.issuer",
        "spec.rbac.csv",
        "spec.rbac.csv",
        "spec.rbac.enforceLogs",
    ]


OIDC = {"name": "a", "issuer": "https://a", "clientID": "a"}
SEES = {"resource": "applications", "actions": ["get"]}
ADVICE = [
    ("v2.14.1", config(rbac={"enforceLogs": True}), "spec.rbac.enforceLogs: is deprecated, and Argo CD 3.0"),
    ("v2.14.1", config(extra={"cm": {"repositories": "[]"}}), "ignores it; use a Repository for each entry"),
    (
        "v3.4.3",
        config(extra={"cm": {"kustomize.version.v4": "/k"}}),
        "deprecated; use spec.kustomize.versions",
    ),
    ("v3.4.3", repository(WEB, insecureIgnoreHostKey=True), "is deprecated; use spec.insecure"),
    ("v3.4.3", config(extra={"cm": {"ui.bannercontent": "a"}}), "use spec.ui.banner.content"),
    ("v3.4.3", config(extra={"cm": {"project.links": "- {title: a, url: b, zzz: c}"}}), "check its spelling"),
    ("v3.9.0", config(extra={"cm": {"brand.new": "a"}}), "the newest that Argosy knows"),
    ("v2.12.3", config(additionalURLs=["https://a"]), "spec.additionalURLs: needs Argo CD 2.13"),
    ("v2.12.3", config(tracking={"installationID": "a"}), "needs Argo CD 2.12.7"),
    ("v3.0.6", repository("oci://localhost/a", type="oci"), "spec.type: needs Argo CD 3.1"),
    ("v2.13.0", plugin(provideGitCreds=True), "spec.provideGitCreds: needs Argo CD 2.14"),
    ("v2.12.3", health_check(kind="*"), "can hide this check at random"),
    ("v3.4.3", health_check(group="*", kind="*"), "does not match the core group"),
    ("v3.4.3", health_check(group="", kind="*Map"), "matches kinds of every group"),
    ("v3.4.3", health_check(lua="return {status = obj.status.phase}"), "has no status yet"),
    ("v3.4.3", health_check(kind="widgets"), "spec.kind: matches only objects whose kind is spelt just so"),
    (
        "v3.4.3",
        config(resources={"inclusions": [{"apiGroups": ["apps"], "kinds": ["deployment"]}]}),
        "kinds[0]: matches only",
    ),
    ("v3.4.3", config(accounts={"admin": {"enabled": True}}), "overrides spec.admin.enabled"),
    ("v3.4.3", config(admin={"enabled": False}, accounts={"admin": {}}), "no way to sign in"),
    ("v3.4.3", config(rbac={"csv": "g, admins, role: admin"}), 'did you mean "role:admin"?'),
    ("v3.4.3", config(oidc=OIDC), "until Argo CD knows its URL"),
    ("v3.4.3", config(oidc={**OIDC, "clientID": "$sso:id"}), "Secret sso does not exist"),
    ("v3.4.3", config(oidc={**OIDC, "clientID": "$git:password"}), "does not see Secret git"),
    ("v3.4.3", config(admin={"enabled": False}), "leaves no way to sign in"),
    ("v3.4.3", config(rbac={"defaultRole": "readonly"}), "see every application and its logs"),
    ("v3.4.3", config(rbac={"groups": {"admin": "readonly"}}), "always makes a user or group named admin"),
    ("v3.4.3", config(rbac={"csv": "p, ops, clusters, get, *, allow"}), "no g line starts with it"),
    ("v3.4.3", config(rbac={"roles": {"dev": {"rules": [SEES]}}}), "but not their logs"),
    (
        "v3.4.3",
        config(resources={"exclusions": [{"kinds": ["Backup"]}]}),
        "takes the place of the exclusions",
    ),
    ("v3.4.3", config(tracking={"method": "label"}), "until their next sync"),
    ("v3.4.3", config(parameters={"server": {"insecure": True}}), "no effect on main-argocd-server"),
    (
        "v3.4.3",
        config(extra={"params": {"server.metrics.listen.address": "::"}}),
        "does not change the address",
    ),
    ("v3.4.3", config(extra={"params": {"application.namespaces": "a"}}), "Roles are not enough"),
    ("v3.4.3", credentials("https://localhost/org"), "merely starts like it"),
    ("v3.4.3", repository("http://localhost/a", auth=basic()), "without encryption"),
    (
        "v3.4.3",
        repository("git@localhost:a", auth={"ssh": {"privateKeySecretRef": ref()}}),
        "not its .pub file",
    ),
    ("v3.4.3", plugin(generate={"command": ["sh", "-c", "envsubst < a"]}), "image does not have"),
    ("v3.4.3", plugin(discover={"fileName": "*.yaml"}), "nearly every application"),
]


@pytest.mark.parametrize(("version", "obj", "words"), ADVICE, ids=[words for _, _, words in ADVICE])
def test_a_trap_draws_a_warning(version, obj, words):
    findings = Install(obj, secret(password=HOST_KEY), version=version).findings(obj)

    assert all(finding.startswith("warning: ") for finding in findings), findings
    assert any(words in finding for finding in findings), findings


@pytest.mark.parametrize(
    ("version", "status", "words"),
    [
        ("v2.14.1", True, "v2.14.1 has all"),
        ("v2.12.3", False, "needs Argo CD 2.13"),
        ("v3.0.0", False, "dropped"),
        ("latest", None, "tag"),
    ],
)
def test_compatible_follows_the_image(version, status, words):
    obj = config(additionalURLs=["https://localhost"], rbac={"enforceLogs": True})
    (condition,) = Install(obj, version=version).plan(obj).conditions

    assert (condition.type, condition.status) == ("Compatible", status)
    assert words in condition.message
