import asyncssh
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec

from argosy.argocd.cluster_secret import TYPE_LABEL
from argosy.argocd.repository_secret import fields_of
from argosy.core.marks import ADOPT
from argosy.core.objects import deep_merge, ref_of
from argosy.core.stamping import stamped_child
from tests.support.settings import Install, basic, credentials, ref, repository, secret

WEB, SSH = "https://git.example.com/shop.git", "git@git.example.com:shop.git"
KEY = asyncssh.generate_private_key("ssh-ed25519").export_private_key().decode()
VALUES = secret(
    password="s3cret\n", user="robot", key=KEY.strip().replace("\n", "\r\n"), proxy="http://a:b@proxy"
)
APP = {
    "appID": 12,
    "installationID": 34,
    "privateKeySecretRef": ref("key"),
    "enterpriseBaseURL": "https://gh/api",
}


@pytest.mark.parametrize(
    ("obj", "fields"),
    [
        (repository(WEB, auth=basic()), {"username": "deploy", "password": "s3cret"}),
        (
            repository(
                WEB,
                auth={"basic": {"usernameSecretRef": ref("user"), "passwordSecretRef": ref(), "force": True}},
            ),
            {"username": "robot", "password": "s3cret", "forceHttpBasicAuth": "true"},
        ),
        (repository(SSH, auth={"ssh": {"privateKeySecretRef": ref("key")}}), {"sshPrivateKey": KEY}),
        (
            repository(
                WEB,
                auth={
                    "bearer": {"tokenSecretRef": ref()},
                    "tls": {"certSecretRef": ref("user"), "keySecretRef": ref("key")},
                },
            ),
            {"bearerToken": "s3cret", "tlsClientCertData": "robot", "tlsClientCertKey": KEY},
        ),
        (
            repository(WEB, auth={"githubApp": APP}),
            {
                "githubAppID": "12",
                "githubAppInstallationID": "34",
                "githubAppPrivateKey": KEY,
                "githubAppEnterpriseBaseUrl": "https://gh/api",
            },
        ),
        (
            repository(WEB, auth={"googleCloud": {"serviceAccountKeySecretRef": ref()}}),
            {"gcpServiceAccountKey": "s3cret"},
        ),
        (repository(WEB, auth={"azureWorkloadIdentity": True}), {"useAzureWorkloadIdentity": "true"}),
        (
            repository(WEB, project="shop", insecure=True, enableLFS=True, depth=1),
            {"project": "shop", "insecure": "true", "enableLfs": "true", "depth": "1"},
        ),
        (
            repository(WEB, proxySecretRef=ref("proxy"), noProxy=["a", "b"]),
            {"proxy": "http://a:b@proxy", "noProxy": "a,b"},
        ),
        (repository("git@example.com:a.git", proxy="socks5://proxy:1080"), {"proxy": "socks5://proxy:1080"}),
        (
            repository("example.com:5000/charts", type="helm", enableOCI=True),
            {"type": "helm", "name": "shop", "enableOCI": "true"},
        ),
        (
            repository("oci://example.com/charts", type="helm"),
            {"url": "example.com/charts", "type": "helm", "name": "shop", "enableOCI": "true"},
        ),
        (repository("https://acme@dev.azure.com/acme/shop/_git/deploy"), {}),
        (credentials("https://git.example.com/org/"), {"username": "deploy", "password": "s3cret"}),
    ],
)
def test_fields_become_the_keys_of_argocds_secret(obj, fields):
    plan = Install(obj, VALUES).plan(obj)
    (child,) = plan.objects
    url = obj["spec"].get("url") or obj["spec"]["urlPrefix"]

    assert plan.findings == []
    assert fields_of(child.obj) == {"url": url, "type": "git", **fields}
    assert child.obj["metadata"]["labels"] == {
        TYPE_LABEL: "repository" if "url" in obj["spec"] else "repo-creds"
    }
    assert "s3cret" not in repr((plan.status, plan.conditions, plan.summary))


def secrets_of(plan):
    return [fields_of(child.obj) for child in plan.objects]


@pytest.mark.parametrize(
    ("make", "url"), [(repository, "example.com/shop"), (credentials, "example.com/shop/")]
)
def test_the_type_oci_serves_the_charts_at_its_url_too(make, url):
    obj = make("oci://example.com/shop/", type="oci", plainHTTP=True, auth=basic())
    shared = {"username": "deploy", "password": "s3cret", "insecureOCIForceHttp": "true"}

    assert secrets_of(Install(obj, VALUES).plan(obj)) == [
        {"url": "oci://example.com/shop/", "type": "oci", **shared},
        {"url": url, "type": "helm", "enableOCI": "true", **shared},
    ]


def test_the_type_oci_leaves_its_charts_to_a_secret_that_is_meant_for_them():
    artifacts = repository("oci://example.com/shop", type="oci")
    charts = repository("example.com/shop", "charts", type="helm", enableOCI=True)
    install = Install(artifacts, charts)
    install.put(*(stamped_child(child, ref_of(artifacts)) for child in install.plan(artifacts).objects))
    (theirs,) = install.plan(charts).objects
    by_hand = secret("by-hand", labels={TYPE_LABEL: "repository"}, url="example.com/shop")

    for other in (stamped_child(theirs, ref_of(charts)), by_hand):
        plan = Install(artifacts, other).plan(artifacts)
        assert ([fields["type"] for fields in secrets_of(plan)], plan.findings) == (["oci"], [])


@pytest.mark.parametrize("url", ["oci://example.com/charts", "oci://example.com/charts/"])
def test_a_registry_of_charts_is_the_same_with_and_without_its_scheme(url):
    older = repository(url, "older", type="helm")
    newer = repository("example.com/charts", "newer", type="helm", enableOCI=True)
    install = Install(older, newer)

    assert install.findings(older) == []
    assert "older is for the same URL" in install.findings(newer)[0]


@pytest.mark.parametrize(
    ("obj", "words"),
    [
        (credentials("oci://10.0.0.1:5000/", type="helm"), "covers no chart"),
        (credentials("oci://example.com/charts", type="helm"), "give charts at this very URL a Repository"),
        (credentials("oci://example.com", type="helm"), "give charts at this very URL a Repository"),
        (repository("oci://example.com/charts", type="helm", plainHTTP=True), "needs Argo CD 3.5"),
    ],
)
def test_what_argocd_cannot_do_for_a_registry_of_charts_draws_a_warning(obj, words):
    (finding,) = Install(obj, VALUES).findings(obj)
    assert finding.startswith("warning") and words in finding


def test_every_missing_value_is_named_and_nothing_is_written():
    auth = {"basic": {"usernameSecretRef": ref("usr"), "passwordSecretRef": ref("empty")}}
    obj = repository(WEB, auth=auth)
    install = Install(obj, secret(user="a", empty="\n"))

    assert install.plan(obj).objects == []
    assert install.findings(obj) == [
        'waiting: spec.auth.basic.usernameSecretRef: Secret git has no key "usr"; did you mean "user"?',
        'waiting: spec.auth.basic.passwordSecretRef: key "empty" of Secret git is empty; fill it',
    ]


def test_a_key_with_a_passphrase_draws_a_warning():
    locked = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.BestAvailableEncryption(b"a"),
    )
    obj = repository(SSH, auth={"ssh": {"privateKeySecretRef": ref("key")}})

    assert "has a passphrase" in Install(obj, secret(key=locked)).findings(obj)[0]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (WEB, "https://git.example.com/shop", True),
        (WEB, "https://GIT.example.com/Shop.git", True),
        (SSH, "ssh://git@git.example.com/shop", True),
        (WEB, SSH, False),
        (WEB, "https://git.example.com/shop/", False),
    ],
)
def test_of_two_for_one_url_the_older_wins_and_the_other_is_told(one, other, same):
    older, younger = repository(one, "z"), repository(other, "a")
    install = Install(older, younger)

    assert install.findings(older) == []
    assert ["Repository argocd/z is for the same URL" in text for text in install.findings(younger)] == [
        True
    ] * same


def test_the_holder_of_a_url_wins_over_the_older():
    holder = repository(WEB, "holder")
    install = Install(repository(SSH, "older"), holder)
    install.put(
        stamped_child(install.plan(holder).objects[0], ref_of(holder)), older := repository(WEB, "older")
    )

    assert install.findings(holder) == []
    assert "Repository argocd/holder is for the same URL" in install.findings(older)[0]


def test_one_url_may_be_given_once_for_each_project():
    scoped = repository(WEB, "scoped", project="shop")

    assert Install(repository(WEB), scoped).findings(scoped) == []


@pytest.mark.parametrize(("uid", "retires"), [("first", False), ("made-anew", True)])
def test_a_retired_secret_that_git_puts_back_is_not_fought_over(uid, retires):
    in_git = secret(labels={TYPE_LABEL: "repository"}, url=WEB, password="a")
    in_git["metadata"]["annotations"] = {ADOPT: "true"}
    first, second = (deep_merge(repository(WEB), {"metadata": {"uid": each}}) for each in ("first", uid))
    (edit,) = Install(first, in_git).plan(first).edits
    synced = deep_merge(deep_merge(in_git, edit.merge), in_git)

    plan = Install(second, synced).plan(second)

    assert bool(plan.edits) is retires
    assert [each.reason for each in plan.findings] == ["RetiredSecretReturned"] * (not retires)


def test_a_foreign_secret_for_the_url_is_a_conflict_until_it_is_handed_over():
    obj = repository(WEB, auth=basic())
    install = Install(obj, secret(labels={TYPE_LABEL: "repository"}, url=WEB.upper(), password="a"))
    assert install.findings(obj)[0].startswith("conflict: spec.url: Secret git is for the same URL")

    install.annotate("git", {ADOPT: "true"}, "Secret")
    plan = install.plan(obj)

    assert len(plan.objects) == 1
    assert [(edit.ref.name, edit.merge["metadata"]["labels"]) for edit in plan.edits] == [
        ("git", {TYPE_LABEL: None})
    ]
