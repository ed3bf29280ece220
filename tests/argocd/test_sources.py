import pytest

from argosy.argocd.sources import HasSources
from argosy.argocd.sync_policy import SyncPolicy
from argosy.core.findings import Blocked
from argosy.core.parsing import parse

GIT = {"repoURL": "git@host:team/app.git"}
AT_ROOT = GIT | {"targetRevision": "HEAD", "path": "."}
CHART = {"repoURL": "https://charts", "chart": "redis", "targetRevision": "1.10"}
ARTIFACT = {"repoURL": "oci://registry/app", "targetRevision": "1.0", "path": "."}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (GIT, AT_ROOT),
        (GIT | {"values": {}, "valueFiles": [], "kustomize": {}, "directory": {"recurse": False}}, AT_ROOT),
        (GIT | {"plugin": {}}, AT_ROOT | {"plugin": {}}),
        (GIT | {"plugin": {"name": "cue"}}, AT_ROOT | {"plugin": {"name": "cue"}}),
        (GIT | {"kustomize": {"images": ["a=b:1"]}}, AT_ROOT | {"kustomize": {"images": ["a=b:1"]}}),
        (
            CHART | {"releaseName": "r", "values": {"a": False}, "helm": {"skipCrds": True}},
            CHART | {"helm": {"releaseName": "r", "valuesObject": {"a": False}, "skipCrds": True}},
        ),
        (CHART | {"values": {"a": {"b": None}}}, CHART | {"helm": {"values": '{"a":{"b":null}}'}}),
        (CHART | {"repoURL": "oci://registry/charts"}, CHART | {"repoURL": "registry/charts"}),
        (ARTIFACT, ARTIFACT),
        (GIT | {"kustomize": {"labelIncludeTemplates": True}}, AT_ROOT),
    ],
)
def test_a_source_in_argocd_s_shape(written, expected):
    assert parse(HasSources, {"source": written}).argocd_sources() == {"source": expected}


def test_sources_come_in_name_order_and_lend_their_files_by_name():
    files = {"valueFiles": ["$config/prod.yaml", "$ARGOCD_APP_NAME/values.yaml"]}
    spec = parse(HasSources, {"sources": {"redis": CHART | files, "config": GIT, "extra": GIT}})

    assert spec.argocd_sources() == {
        "sources": [GIT | {"targetRevision": "HEAD", "ref": "config"}, AT_ROOT, CHART | {"helm": files}]
    }


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({}, "has no source"),
        ({"source": GIT, "sources": {"a": GIT}}, "both source and sources"),
        ({"source": CHART | {"path": "a"}}, "both chart and path"),
        ({"source": CHART | {"targetRevision": None}}, "no version"),
        ({"source": CHART | {"targetRevision": 1.10}}, "put it in quotes"),
        ({"source": GIT | {"path": "../other"}}, "leaves the repository"),
        ({"source": GIT | {"values": {"a": 1}, "kustomize": {"namePrefix": "a"}}}, "helm and kustomize"),
        ({"sources": {"a": CHART | {"valueFiles": ["$confg/a"]}, "config": GIT}}, 'did you mean "config"'),
        ({"source": {"repoURL": "https://user:hunter2@host/a"}}, "holds credentials"),
        ({"source": {"repoURL": "https://hunter2@host/a"}}, "holds credentials"),
        ({"source": CHART | {"values": {"a": 1}, "helm": {"valuesObject": {"b": 1}}}}, "helm.valuesObject"),
        ({"source": CHART | {"values": {"a": 1}, "helm": {"values": "b: 1"}}}, "as text"),
        ({"source": GIT | {"kustomize": {"replicas": [{"name": "a", "count": "two"}]}}}, "not a count"),
    ],
)
def test_refused(spec, words):
    with pytest.raises(Blocked, match=words) as refusal:
        parse(HasSources, spec)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ({}, {"automated": {"prune": True, "selfHeal": True}}),
        ({"automated": {"prune": False}}, {"automated": {"selfHeal": True}}),
        ({"automated": {"prune": False, "selfHeal": False}}, {"automated": {}}),
        (
            {"automated": {"enabled": False}, "retry": {"backoff": {"maxDuration": "1d"}}},
            {"retry": {"limit": 5, "backoff": {"duration": "5s", "factor": 2, "maxDuration": "86400s"}}},
        ),
    ],
)
def test_sync_policy(written, expected):
    assert parse(SyncPolicy, written).to_argocd() == expected


def test_a_misspelt_sync_option_is_refused():
    with pytest.raises(Blocked, match='did you mean "ServerSideApply=true"'):
        parse(SyncPolicy, {"syncOptions": ["ServersideApply=True"]})
