"""The generated CRDs and roles, on a real API server with no operator."""

import pytest

from argosy.core.apikinds import APPLICATION, CRD
from argosy.core.crd import crd_of
from argosy.core.status import condition_of
from argosy.install.installation import Installation
from argosy.install.installer import install
from argosy.kinds import CATALOG
from argosy.kube.errors import ApiError
from tests.support.shapes import ACCEPTED, REFUSED, SHAPES

pytestmark = pytest.mark.sandbox(pods=False, operator=False)


@pytest.fixture(scope="module", autouse=True)
def stored(cluster):
    cluster.apply(crd_of(SHAPES))

    def store(spec, name="sample", dry_run=True):
        fields = {} if spec is None else {"spec": spec}
        obj = SHAPES.api_kind.new(name, "default", **fields)
        return cluster.run(cluster.client.create(obj, dry_run=dry_run))

    return store


def test_every_kind_is_served_and_explained(cluster):
    for kind in CATALOG.kinds:
        assert condition_of(cluster.get(CRD, kind.crd_name), "Established")["status"] == "True"
        assert cluster.list(kind.api_kind) == []
    assert "Where to reach the team." in cluster.kubectl("explain", "xnamespace.spec.owner.email").stdout


def test_defaults_leave_unset_what_must_stay_unset(stored):
    part = {"size": 1}
    assert stored(None)["spec"] == {"byMap": part, "byModel": part, "preset": {"size": 5}, "mode": "On"}


def test_the_model_reads_the_stored_object_as_it_reads_the_file(stored):
    for spec in [{}, {"optional": {}}, {"preset": {"enabled": False}}, {"name": None}, *ACCEPTED]:
        written = SHAPES.model.model_validate(SHAPES.api_kind.new("sample", spec=spec))
        assert SHAPES.model.model_validate(stored(spec)).spec.dump() == written.spec.dump()


@pytest.mark.parametrize("spec", [*REFUSED, {"optional": {"size": 13}}, {"optional": {"size": 14}}], ids=str)
def test_a_wrong_shape_is_refused_and_named(stored, spec):
    with pytest.raises(ApiError, match=next(iter(spec))):
        stored(spec)


def test_a_name_has_a_length_limit(stored):
    stored({}, name="x" * 10)
    with pytest.raises(ApiError, match=r"metadata\.name"):
        stored({}, name="x" * 11)


def test_kubectl_shows_the_columns_under_the_category(cluster, stored):
    stored({}, dry_run=False)
    status = {
        "count": 7,
        "conditions": [{"type": "Ready", "status": "True", "reason": "R", "message": "fine"}],
    }
    cluster.patch(SHAPES.api_kind, "sample", "default", patch={"status": status}, subresource="status")
    heading, row = cluster.kubectl("get", "argosy", "--output=wide").stdout.splitlines()
    assert heading.split() == ["NAME", "MODE", "COUNT", "READY", "STATUS", "AGE"]
    assert row.split()[1:5] == ["On", "7", "True", "fine"]


def test_argo_cds_crds_lose_no_field(cluster):
    fields = {"spec": {"ofTomorrow": [{"a": 1}]}, "operation": {"sync": {}}, "status": {"new": True}}
    (application,) = cluster.apply(APPLICATION.new("app", "default", **fields))
    assert fields.items() <= application.items()


def test_only_admin_gains_rights_and_none_on_status_or_cluster_scoped_kinds(cluster):
    def resources_of(role, group):
        rules = cluster.get("ClusterRole", role)["rules"]
        ours = (rule for rule in rules if group in rule["apiGroups"])
        return {resource for rule in ours for resource in rule["resources"]}

    namespaced = {kind.plural for kind in CATALOG.kinds if kind.namespaced} | {"fleetrevisions"}
    assert resources_of("admin", "argosy.dev") == namespaced
    assert resources_of("admin", "argoproj.io") >= {"applications", "applicationsets", "appprojects"}
    assert resources_of("edit", "argosy.dev") == resources_of("edit", "argoproj.io") == set()


def test_install_replaces_argo_cds_crds_only_when_told_to(cluster):
    def schema():
        return cluster.get(CRD, "appprojects.argoproj.io")["spec"]["versions"][0]["schema"]

    ours, theirs = schema(), {"openAPIV3Schema": {"type": "object", "description": "Another tool's."}}
    change = [{"op": "replace", "path": "/spec/versions/0/schema", "value": theirs}]
    cluster.patch(CRD, "appprojects.argoproj.io", patch=change, content_type="application/json-patch+json")

    cluster.run(install(cluster.client, Installation(image=None)))
    assert schema() == theirs
    cluster.run(install(cluster.client, Installation(image=None), upgrade_argocd_crds=True))
    assert schema() == ours


def test_an_operation_without_a_phase_is_refused_as_by_argo_cds_own_crd(cluster):
    cluster.apply(APPLICATION.new("healed", "default", spec={}))
    remnant = {"operation": {"sync": {"autoHealAttemptsCount": None}}}

    with pytest.raises(ApiError, match=r"status\.operationState\.phase: Required value"):
        cluster.patch(APPLICATION, "healed", "default", patch={"status": {"operationState": remnant}})

    whole = remnant | {"phase": "Running", "ofALaterVersion": 1}
    stored = cluster.patch(APPLICATION, "healed", "default", patch={"status": {"operationState": whole}})
    assert stored["status"]["operationState"]["ofALaterVersion"] == 1
