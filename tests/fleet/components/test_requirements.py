"""`requires` on the simulated hub: mesh needs certs."""

import pytest

from argosy.core.findings import Severity
from argosy.core.merging import deep_merge
from argosy.fleet.components.follow.state import Result
from argosy.fleet.components.requirements import version_named
from tests.fleet.components.simulation import Hub, chart, waves
from tests.fleet.components.test_checks import plan_of
from tests.fleet.components.test_follow import A, B, C, FollowingHub
from tests.fleet.components.test_hotfixes import fix, order, patch, release, running
from tests.support.fleet import component, registered

OLD, NEW = "1.0.0", "2.0.0"
COMMIT = "1" * 40


def certs(version, **fields):
    return chart(chart="certs", targetRevision=version) | fields


def in_git(revision, **fields):
    return {"repoURL": "git://127.0.0.1:1/certs", "targetRevision": revision, **(fields or {"path": "chart"})}


def upgrading(**spec):
    """Mesh 2.0.0 is released with its requirement. `spec` is that of certs."""
    hub = Hub(registered("a", ring="canary"), registered("b"))
    hub.apply("certs", **spec)
    hub.apply(rollout=waves())
    hub.run()
    hub.edit(requires={"certs": ">=1.16"})
    release(hub, NEW)
    return hub


def cell(hub, cluster):
    (mesh,) = (each for each in hub.matrix().components if each.name == "mesh")
    return next((each.state, each.cause) for each in mesh.cells if each.cluster == cluster)


def test_each_cluster_waits_until_it_runs_such_a_version_synced_and_healthy():
    hub = upgrading(source=certs("1.0.0"))
    hub.run(3600)
    assert "a: certs is at 1.0.0 here, not >=1.16" in hub.ready()[1]

    for health in (None, "Progressing"):
        hub.health = lambda cluster, version, it=health: (
            it if (cluster, version) == ("b", "1.16.0") else "Healthy"
        )
        hub.release("1.16.0", "certs")
        hub.run(60)
        assert (running(hub), cell(hub, "b")) == ([NEW, OLD], ("Waiting", "certs is not healthy here yet"))

    hub.health = lambda cluster, version: "Healthy"
    hub.run()
    assert (running(hub), hub.ready()[0]) == ([NEW, NEW], "Reconciled")


@pytest.mark.parametrize("field", ["overrides", "hotfixes"])
@pytest.mark.parametrize(("version", "pin", "expected"), [("1.16.0", "1.0.0", OLD), ("1.0.0", "1.16.0", NEW)])
def test_a_pin_counts_and_not_what_the_spec_says(field, version, pin, expected):
    pinned = {"name": "pin", "clusters": {"names": ["a"]}, "targetRevision": pin}
    assert running(upgrading(source=certs(version), **{field: [pinned]})) == [expected, OLD]


@pytest.mark.parametrize(("resolved", "expected"), [("1.15.9", OLD), ("v1.16.2", NEW)])
def test_a_charts_range_counts_as_what_argo_cd_made_of_it(resolved, expected):
    hub = upgrading(source=certs("1.x"))
    app = hub.apps("certs")["a"]
    hub.put(deep_merge(app, {"status": {"sync": {"revision": resolved}}}))
    hub.reconcile()
    hub.generate()
    assert running(hub) == [expected, OLD]


@pytest.mark.parametrize(
    "spec",
    [
        {"source": certs("v1.16.0")},
        {"source": in_git("v1.16.0")},
        {"source": {"repoURL": "oci://127.0.0.1:1/certs", "path": ".", "targetRevision": "1.16.0"}},
        {"sources": {"chart": certs("1.16.0"), "issuers": in_git("0.1.0")}},
        {"sources": {"chart": certs("1.16.0"), "webhook": chart(chart="webhook")}},
        {"sources": {"chart": in_git("1.16.0"), "values": in_git("main", ref="values")}},
        {"sources": {"chart": in_git("1.16.0"), "crds": in_git("v1.16.0", path="crds")}},
    ],
)
def test_where_the_version_is_found(spec):
    assert running(upgrading(**spec)) == [NEW, NEW]


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ({"source": in_git("main")}, "no version to compare, as it is at main;"),
        ({"source": in_git("1.x")}, "no version to compare, as it is at 1.x;"),
        ({"source": in_git(COMMIT)}, f"no version to compare, as it is at {COMMIT};"),
        ({"sources": {"a": in_git("main"), "b": in_git("1.16.0")}}, "its sources are at main, 1.16.0;"),
        ({"sources": {"a": chart(chart="a"), "b": certs("1.16.0", chart="b")}}, "are at 1.0.0, 1.16.0;"),
        ({"source": certs("1.16.0"), "clusters": {"names": ["b"]}}, "does not select this cluster"),
    ],
)
def test_without_a_version_the_cluster_stalls_and_says_why(spec, reason):
    hub = upgrading(**spec)
    assert (running(hub), hub.ready()[0], cell(hub, "a")[0]) == ([OLD, OLD], "ClusterStalled", "Stalled")
    assert reason in hub.ready()[1]


@pytest.mark.parametrize(
    ("release", "tag", "version"),
    [
        ("v1.16", "", "v1.16"),
        ("1.16.0_build.1", "", "1.16.0_build.1"),
        ("certs-1.16.0", "", "1.16.0"),
        ("certs/v1.16.0-rc.1", "", "v1.16.0-rc.1"),
        ("refs/tags/v1.16.0", "", "v1.16.0"),
        ("refs/tags/k8s-addons/1.16.0-2.1", "", "1.16.0-2.1"),
        (COMMIT, "1.16.0-2.1", "1.16.0-2.1"),
        (COMMIT, "chart-v1.16.0", "v1.16.0"),
        (COMMIT, "stable", None),
        ("1234567", "", None),
        ("v2", "", None),
        ("release-1.16", "", None),
        ("prepare-2.0.0", "", None),
        ("1.16.x", "", None),
    ],
)
def test_which_names_are_versions(release, tag, version):
    found = version_named(release, "certs", {release: tag})
    assert (found and found.text) == version


def test_a_followed_component_counts_as_the_tag_of_each_clusters_commit():
    hub = FollowingHub()
    hub.tips["1.x"] = Result(A, "v1.0.0")
    hub.apply("certs", source=in_git("1.x"), follow={}, rollout=waves({"soak": "1h"}))
    hub.run(3600)
    hub.apply(requires={"certs": ">=1.16"})
    hub.push(B, "1.x", tag="v1.16.0")
    hub.push(C, "1.x", tag="v1.17.0")
    assert (hub.versions(), cell(hub, "b")) == (
        {"a": OLD},
        ("Waiting", "certs is at v1.0.0 here, not >=1.16"),
    )
    hub.run(3600)
    assert hub.ready()[0] == "Reconciled"


def test_a_prerelease_fits_only_a_range_that_names_one():
    hub = upgrading(source=certs("1.17.0-rc.1"))
    assert running(hub) == [OLD, OLD]
    hub.edit(requires={"certs": ">=1.16.0-0"})
    hub.run()
    assert running(hub) == [NEW, NEW]


def test_a_rollback_goes_on_whatever_has_become_of_the_other():
    hub = upgrading(source=certs("1.16.0"))
    hub.release("1.0.0", "certs")
    hub.run()
    assert hub.ready()[0] == "Reconciled"
    order(hub, "rollback")
    assert running(hub) == [OLD, OLD]


def test_a_hotfix_does_not_wait_for_what_the_upgrade_requires():
    hub = upgrading(source=certs("1.0.0"))
    patch(hub, fix())
    assert running(hub) == [f"{OLD}+good"] * 2


def test_a_missing_component_and_a_circle_are_named():
    mesh = component(requires={"certs": "*"})
    (missing,) = plan_of(mesh).findings
    assert str(missing) == "spec.requires: FleetComponent certs does not exist; create it"
    others = component("certs", dependsOn=["dns"]), component("dns", requires={"mesh": "1.x"})
    (circle,) = plan_of(mesh, *others).findings
    assert str(circle).startswith("spec.requires: goes round in a circle: mesh -> certs -> dns -> mesh")


@pytest.mark.parametrize(
    ("requires", "complaint"),
    [
        *(({"certs": bad}, "is not a range of versions") for bad in ("", "latest", ">=", ">=1.16,", "=>>1")),
        ({"certs": 1.16}, "spec.requires.certs"),
        ({"certs": "1 " * 60}, "100"),
        ({"Certs": "*"}, "is not a legal name"),
        ({"mesh": "*"}, "spec.requires: names the component itself"),
    ],
)
def test_mistakes(requires, complaint):
    (finding,) = plan_of(component(requires=requires)).findings
    assert (finding.severity, complaint in str(finding)) == (Severity.ERROR, True), finding
