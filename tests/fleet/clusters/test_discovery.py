import pytest

from argosy.core.merging import deep_merge
from argosy.core.objects import ApiKind, dig, labels_of, ref_of
from argosy.core.world import Api
from argosy.fleet.clusters.discovery_model import ClusterDiscovery
from argosy.fleet.clusters.kinds import CLUSTER_DISCOVERY, TARGET_CLUSTER
from argosy.fleet.clusters.leaving import teardown
from argosy.fleet.clusters.model import DISCOVERED_BY, SOURCE_MISSING
from tests.fleet.clusters.builders import CA, Fleet, applied, kubeconfig, reasons, secret, target

NAME = "cluster.x-k8s.io/cluster-name"
CLUSTER = ApiKind("cluster.x-k8s.io/v1beta2", "Cluster")
LABELS_FROM = {"labelsFrom": {"apiVersion": CLUSTER.api_version, "kind": CLUSTER.kind}}
SERVED = {CLUSTER: Api("clusters", True)}
SPEC = {
    "namespaces": ["clusters", "more"],
    "secrets": {"matchExpressions": [{"key": NAME, "operator": "Exists"}]},
    "nameFromLabel": NAME,
}


def discovery(namespace="argocd", **spec):
    return ClusterDiscovery.api_kind().new("capi", namespace, spec=SPEC | spec)


def source(cluster="eu-1", suffix="kubeconfig", namespace="clusters", labels=None, **data):
    return secret(f"{cluster.lower()}-{suffix}", namespace, {NAME: cluster, **(labels or {})}, **data)


def plan(*objects, apis=None, **spec):
    return CLUSTER_DISCOVERY.plan(discovery(**spec), Fleet(*objects, apis=apis))


def discovered(*objects):
    return applied(plan(*objects), discovery())


def kubeconfig_refs(result):
    return [dig(child.obj, "spec", "bootstrap", "kubeconfigSecretRef") for child in result.objects]


def test_a_secret_becomes_a_target_cluster_that_can_join():
    template = {"namespaces": ["apps"], "bootstrap": {"renewAfter": "1h"}}
    result = plan(source(), secret("unrelated", "clusters"), template=template)
    (child,) = result.objects
    assert (child.ref.namespace, child.ref.name, child.retain) == ("argocd", "eu-1", True)
    assert (child.obj["spec"]["namespaces"], child.obj["spec"]["bootstrap"]["renewAfter"]) == (["apps"], "1h")
    assert TARGET_CLUSTER.plan(child.obj, Fleet(source())).findings == []
    assert result.status == {"clusters": 1, "missing": 0, "left": 0}


def test_labels_come_from_the_secret_then_the_object_then_the_discovery():
    own = {"a": "secret", "b": "secret", "c": "secret", "app.kubernetes.io/instance": "infra"}
    cluster = CLUSTER.new("eu-1", "clusters", labels={"b": "object", "c": "object"})
    result = plan(source(labels=own), cluster, apis=SERVED, labels={"c": "discovery"}, **LABELS_FROM)
    expected = {"a": "secret", "b": "object", "c": "discovery", NAME: "eu-1", DISCOVERED_BY: "capi"}
    assert labels_of(result.objects[0].obj) == expected


@pytest.mark.parametrize("apis", [SERVED, {}])
def test_without_the_object_no_cluster_is_added_and_none_loses_labels(apis):
    (live,) = discovered(source())
    result = plan(source(), source("eu-2"), live, apis=apis, **LABELS_FROM)
    assert (result.objects, result.keep, set(reasons(result))) == ([], [ref_of(live)], {"NoLabels"})


def test_cluster_apis_other_secrets_of_a_cluster_are_passed_over():
    result = plan(
        source(suffix="ca", **{"tls.crt": CA}),
        source(suffix="0-machine", value="#cloud-config\nwrite_files: []"),
        source(suffix="1-machine", value="#cloud-config\nwrite_files:\n- content: |\n    contexts: []"),
        source(suffix="2-user-kubeconfig", value=kubeconfig(user={"exec": {"command": "aws"}})),
        source(),
    )
    assert kubeconfig_refs(result) == [{"name": "eu-1-kubeconfig", "namespace": "clusters", "key": "value"}]
    assert result.findings == []


@pytest.mark.parametrize(
    ("main", "users", "expected"),
    [
        ([source()], kubeconfig(user={"exec": {"command": "aws-iam-authenticator"}}), ["eu-1"]),
        ([source()], kubeconfig(), ["eu-1"]),
        ([], kubeconfig(user={"exec": {"command": "aws-iam-authenticator"}}), []),
        ([source()], kubeconfig("https://another.example.com"), ["eu-1", "eu-1-user"]),
        ([], kubeconfig(), ["eu-1-user"]),
    ],
)
def test_a_providers_kubeconfig_for_people_is_no_second_cluster(main, users, expected):
    result = plan(*main, source("eu-1-user", value=users))
    assert ([child.ref.name for child in result.objects], result.findings) == (expected, [])


def test_the_secret_that_registers_a_cluster_is_not_taken_for_a_source():
    own, spec = source(namespace="argocd"), {"namespaces": [], "nameFromLabel": None}
    (cluster,) = applied(plan(own, **spec), discovery())
    registered = applied(TARGET_CLUSTER.plan(cluster, Fleet(own)), cluster)
    assert NAME in labels_of(registered[1])
    assert plan(own, cluster, *registered, **spec).findings == []


def test_a_cluster_with_the_hubs_name_is_passed_over():
    result = plan(source("in-cluster"), source())
    assert ([child.ref.name for child in result.objects], reasons(result)) == (["eu-1"], ["NameTaken"])


def test_a_wrong_key_is_pointed_out():
    assert 'no kubeconfig under "config" in Secret clusters/eu-1' in str(
        plan(source(), key="config").findings[0]
    )


def test_names_are_made_legal_and_stay_apart():
    names = [child.ref.name for child in plan(source("EU_1"), source("eu-1", "other")).objects]
    assert [name[:5] for name in names] == ["eu-1", "eu-1-"]


@pytest.mark.parametrize(
    ("sources", "spec"), [([], {}), ([source()], {"secrets": {"matchLabels": {"ty": "po"}}})]
)
def test_a_secret_that_vanishes_marks_its_cluster_and_removes_nothing(sources, spec):
    (live,) = discovered(source())
    result = plan(live, *sources, **spec)
    assert (result.keep, result.remove, reasons(result)) == ([ref_of(live)], [], ["SourceMissing"])
    marked = deep_merge(live, result.edits[0].merge)
    assert "Secret clusters/eu-1-kubeconfig" in str(TARGET_CLUSTER.plan(marked, Fleet()).findings[0])
    assert [edit.merge for edit in plan(marked, source()).edits] == [
        {"metadata": {"annotations": {SOURCE_MISSING: None}}}
    ]


def test_a_namesake_in_another_namespace_never_takes_a_clusters_place():
    (live,) = discovered(source(namespace="more"))
    both = plan(live, source(), source(namespace="more"))
    assert (kubeconfig_refs(both)[0]["namespace"], reasons(both)) == ("more", ["NameTaken"])
    assert plan(live, source()).objects == []


def test_a_target_cluster_of_someone_elses_is_left_alone():
    result = plan(source(), source("eu-2"), target())
    assert ([child.ref.name for child in result.objects], reasons(result)) == (["eu-2"], ["NameTaken"])


def test_a_cluster_that_left_stays_away_but_a_new_one_of_its_name_joins():
    (live,) = discovered(source())
    leaving = deep_merge(live, {"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}})
    assert plan(source(), leaving).objects == []
    note = teardown(leaving, Fleet(source())).objects[0].obj
    rotated = source(value=kubeconfig(user={"token": "another"}))
    assert (plan(rotated, note).objects, plan(rotated, note).status["left"]) == ([], 1)
    assert len(plan(source(value=kubeconfig(ca=CA.replace("first", "second"))), note).objects) == 1


def test_a_team_looks_only_in_its_own_namespace():
    world = Fleet(source(), source("own", namespace="team"), apis={CLUSTER: Api("clusters", False)})
    denied = CLUSTER_DISCOVERY.plan(discovery("team", **LABELS_FROM), world)
    assert [finding.field for finding in denied.findings] == ["spec.namespaces", "spec.labelsFrom"]
    assert denied.objects == []
    own = CLUSTER_DISCOVERY.plan(discovery("team", namespaces=[]), world)
    assert kubeconfig_refs(own) == [{"name": "own-kubeconfig", "key": "value"}]
