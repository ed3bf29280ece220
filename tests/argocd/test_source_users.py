"""Sources in the kinds that have them: XArgoApp and FleetComponent."""

import pytest

from argosy.argocd.workloads import CONTROLLER
from argosy.core.parsing import parse
from argosy.core.snapshot import Snapshot
from argosy.files.loader import load_text
from argosy.fleet.components.kinds import FLEET_COMPONENT
from argosy.fleet.components.model import FleetComponentSpec
from argosy.fleet.components.revisions import content_of, revision_name, revision_of
from argosy.offline.misreadings import lost_digits
from tests.support.fleet import component
from tests.support.settings import Install, credentials, repository
from tests.support.sources import CHART, EVERY_FIELD, GIT
from tests.support.teams import xargoapp, xnamespace
from tests.support.tenancy import findings_of, plan_of, reconciled, rules, spec_of

SHOP = reconciled(xnamespace("shop"))


def revision(**spec):
    return revision_of("mesh", content_of(parse(FleetComponentSpec, {"clusters": {}, **spec})))


def component_findings(*others, **spec):
    return list(FLEET_COMPONENT.plan(component(clusters={}, **spec), Snapshot(others)).findings)


@pytest.mark.parametrize("source", EVERY_FIELD.values(), ids=EVERY_FIELD)
def test_an_applications_source_reaches_argocd_unchanged(source):
    overridden = revision(source={"repoURL": "https://other"}, overrides=[{"clusters": {}, "source": source}])

    assert spec_of(plan_of(xargoapp("shop", source=source), *SHOP), "Application")["source"] == source
    assert revision(source=source).variant(()).spec["source"] == source
    assert overridden.variant((0,)).spec["source"] == source


def test_an_override_merges_with_values_however_they_are_written():
    source = CHART | {"helm": {"valuesObject": {"a": 1}}}
    merged = revision(source=source, overrides=[{"clusters": {}, "values": {"b": 2}}]).variant((0,))

    assert merged.spec["source"]["helm"]["valuesObject"] == {"a": 1, "b": 2}


def test_no_clusters_fact_is_pasted_into_yaml_text():
    (finding,) = component_findings(source=CHART | {"helm": {"values": "a: ${cluster.annotations.a}"}})

    assert finding.blocks and "placeholder" in finding.problem
    assert component_findings(source=CHART | {"helm": {"values": "a: $${cluster.name}"}}) == []


def test_a_revision_keeps_the_name_and_the_applications_that_the_first_release_gave_it():
    sources = {
        "chart": CHART
        | {"repoURL": "oci://example.com/charts", "values": {"a": 1}, "helm": {"skipCrds": True}},
        "patched": GIT | {"kustomize": {"replicas": [{"name": "web", "count": 2}]}},
    }
    spec = {"sources": sources, "overrides": [{"clusters": {}, "sources": {"chart": {"helm": {}}}}]}
    content = content_of(parse(FleetComponentSpec, {"clusters": {}, **spec}))

    assert (revision_name(1, content), revision(**spec).variant((0,)).id) == ("1-c41e67c0", "0407ce74a79c")


@pytest.mark.parametrize(("version", "warned"), [("v2.12.3", True), ("v2.13.0", False), ("latest", False)])
def test_a_field_that_argocd_would_ignore_draws_a_warning(version, warned):
    pod = {"containers": [{"name": "main", "image": f"argocd:{version}"}]}
    controller = CONTROLLER.api_kind.new(CONTROLLER.name, "argocd", spec={"template": {"spec": pod}})
    change = {"kustomize": {"kubeVersion": "1.31.0"}}

    plan = plan_of(xargoapp("shop", source=GIT | change), *SHOP, controller)
    findings = component_findings(controller, source=GIT, overrides=[{"clusters": {}, "source": change}])

    assert findings_of(plan) == [("warning", "spec.source.kustomize.kubeVersion")] * warned
    assert [each.field for each in findings] == ["spec.overrides[0].source.kustomize.kubeVersion"] * warned


@pytest.mark.parametrize(
    ("host", "warned"), [("10.0.0.1:5000", True), ("10.0.0.1", False), ("registry.example.com:5000", False)]
)
def test_a_registry_at_an_address_with_a_port_needs_a_repository(host, warned):
    url = f"oci://{host}/charts"
    app, access = xargoapp("shop", source=CHART | {"repoURL": url}), repository(url, type="helm")
    (written,) = Install(access).plan(access).objects

    assert findings_of(plan_of(app, *SHOP)) == [("warning", "spec.source.repoURL")] * warned
    assert findings_of(plan_of(app, *SHOP, written.obj)) == []


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("oci://example.com/charts/", "example.com/charts"),
        ("example.com/charts/", "example.com/charts"),
        ("https://example.com/charts/", "https://example.com/charts/"),
    ],
)
def test_only_a_registry_loses_its_final_slash(written, url):
    source = CHART | {"repoURL": written}

    assert spec_of(plan_of(xargoapp("shop", source=source), *SHOP), "Application")["source"]["repoURL"] == url
    assert revision(source=source).variant(()).spec["source"]["repoURL"] == url


def test_a_tag_prefix_does_not_stand_in_for_a_pinned_revision():
    pinned = rules(privilegedApps=[{"name": "infra", **GIT}])

    assert findings_of(plan_of(xargoapp("infra", source=GIT), pinned)) == []
    assert findings_of(plan_of(xargoapp("infra", source=GIT | {"tagPrefix": "unreviewed/"}), pinned)) == [
        ("error", "metadata.name")
    ]


@pytest.mark.parametrize(
    ("url", "accepted"),
    [
        ("https://acme@dev.azure.com/Acme/shop/_git/deploy", True),
        ("https://acme@acme.visualstudio.com/shop/_git/deploy", True),
        ("https://ada@bitbucket.org/acme/deploy.git", True),
        ("https://ada@bitbucket.example.com/scm/acme/deploy.git", True),
        ("https://oauth2@git.example.com/acme/deploy.git", True),
        ("https://hunter2@dev.azure.com/acme/shop/_git/deploy", False),
        ("https://acme:hunter2@dev.azure.com/acme/shop/_git/deploy", False),
        ("https://git@hunter2@git.example.com/deploy.git", False),
        (f"https://{'hunter2' * 5}@bitbucket.org/acme/deploy.git", False),
    ],
)
def test_a_url_may_hold_a_user_name_but_nothing_that_could_be_a_token(url, accepted):
    access = repository(url)
    plans = plan_of(xargoapp("shop", source={"repoURL": url}), *SHOP), Install(access).plan(access)

    for findings in (*(plan.findings for plan in plans), component_findings(source={"repoURL": url})):
        assert ["holds credentials" in each.problem for each in findings] == [True] * (not accepted)
        assert "hunter2" not in repr(findings)


@pytest.mark.parametrize(
    ("prefix", "accepted"),
    [
        ("https://acme@dev.azure.com/", True),
        ("https://acme@dev.azure.com/acme", True),
        (f"https://{'a' * 52}@dev.azure.com/", False),
        ("https://hunter2@git.example.com/", False),
    ],
)
def test_a_prefix_may_end_before_the_path_repeats_the_organisation(prefix, accepted):
    access = credentials(prefix)

    assert any("holds credentials" in each for each in Install(access).findings(access)) is not accepted


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("https://acme@dev.azure.com/acme/a", True),
        ("https://dev.azure.com@example.com/dev.azure.com/acme/a", False),
    ],
)
def test_the_platforms_source_repos_go_by_the_host_and_not_by_the_user_name(url, allowed):
    platform = rules(sourceRepos=["https://dev.azure.com*/acme/*"])

    assert plan_of(xargoapp("shop", source={"repoURL": url}), *SHOP, platform).blocked is not allowed


@pytest.mark.parametrize(
    ("url", "found"),
    [
        ("git@example.com:it's", True),
        ("ssh://git@example.com/it%27s", True),
        ("https://example.com/it's", False),
    ],
)
def test_a_quote_that_argocd_would_paste_into_an_ssh_command(url, found):
    app, access = xargoapp("shop", source={"repoURL": url}), repository(url)

    assert findings_of(plan_of(app, *SHOP)) == [("error", "spec.source.repoURL")] * found
    assert findings_of(Install(access).plan(access)) == [("warning", "spec.url")] * found


def test_a_version_that_yaml_shortens_is_noticed_in_helms_own_form_too():
    text = "{apiVersion: argosy.dev/v1, kind: XArgoApp, spec: {source: {helm: {valuesObject: {tag: 1.10}}}}}"
    (document,) = load_text(text, "app.yaml").documents

    assert [finding.field for finding in lost_digits(document)] == ["spec.source.helm.valuesObject.tag"]
