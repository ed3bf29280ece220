import pytest

from argosy.core.findings import Blocked
from argosy.core.snapshot import Snapshot
from argosy.kinds import CATALOG
from argosy.platform.kinds import GOVERNED, PLATFORM
from argosy.platform.model import Platform, matches, platform_of
from tests.support.teams import xnamespace
from tests.support.tenancy import findings_of, rules


def platform(name="default", **spec):
    return Platform.api_kind().new(name, spec=spec)


def test_no_platform_and_an_empty_one_mean_the_defaults():
    assert platform_of(Snapshot()) == platform_of(Snapshot([platform(tenancy=None)]))
    assert platform_of(Snapshot([platform("other", tenancy={"maxStorage": 1})])).tenancy.max_storage == "1Ti"


def test_an_invalid_platform_is_never_taken_for_the_defaults():
    with pytest.raises(Blocked, match="the Platform is invalid"):
        platform_of(Snapshot([rules(deniedGroups="everyone")]))


@pytest.mark.parametrize(
    ("text", "glob", "expected"),
    [
        ("a/b/c", "a/*", True),
        ("ab", "a?", False),
        ("a", "[a]", False),
        ("axb", "a.b", False),
        ("a\nb", "a*", True),
    ],
)
def test_only_the_star_is_special_in_a_glob(text, glob, expected):
    assert matches(text, [glob]) == expected


def test_a_glob_of_many_stars_does_not_backtrack_without_end():
    assert not matches("a" * 63, ["*a" * 31 + "b"])


@pytest.mark.parametrize(
    ("namespace", "host", "port", "allowed"),
    [
        ("argocd", "anywhere", 22, True),
        ("shop", "anywhere", 443, False),
        ("shop", "GIT.example.com.", 22, True),
        ("shop", "git.example.com.evil.test", 443, False),
        ("shop", "eu.charts.example.com", 443, True),
        ("shop", "eu.charts.example.com", 80, False),
        ("shop", "::1", 8080, True),
    ],
)
def test_outbound(namespace, host, port, allowed):
    hosts = ["git.example.com", "*.charts.example.com:443", "[::1]"]
    spec = platform_of(Snapshot([platform(outbound={"allowedHosts": hosts})]))

    assert spec.may_contact(namespace, host, port) == allowed


@pytest.mark.parametrize(
    ("obj", "findings"),
    [
        (platform(), []),
        (platform(instances={"defaultVersion": "3.4.3"}), []),
        (rules(deniedKinds=[{"group": "*", "kind": "*"}]), []),
        (platform("main"), [("error", "metadata.name")]),
        (platform(instances={"minVersion": "v3.10.0"}), [("error", "spec.instances.defaultVersion")]),
        (platform(outbound={"allowedHosts": ["https://git"]}), [("error", "spec.outbound.allowedHosts[0]")]),
        (rules(defaultSize="smal"), [("error", "spec.tenancy")]),
        (rules(privilegedApps=[{"name": "a", "path": "b"}]), [("error", "spec.tenancy.privilegedApps[0]")]),
        (
            rules(roles={"a": {"applicationActions": ["gett"]}}),
            [("error", "spec.tenancy.roles.a.applicationActions[0]")],
        ),
        (rules(instanceNamespace="gitops"), [("warning", "spec.tenancy.instanceNamespace")]),
        (rules(deniedKinds=[{"kind": "*"}]), [("warning", "spec.tenancy.deniedKinds")] * 2),
    ],
)
def test_findings(obj, findings):
    assert findings_of(PLATFORM.plan(obj, Snapshot([obj]))) == findings


def test_it_is_held_while_a_resource_of_any_other_kind_exists():
    assert set(GOVERNED) == {kind.api_kind for kind in CATALOG.kinds} - {PLATFORM.api_kind}
    assert "XNamespace shop" in PLATFORM.teardown(platform(), Snapshot([xnamespace("shop")])).progress.message
    assert PLATFORM.teardown(platform(), Snapshot()).progress is None
