import pytest

from argosy.engine.managed_fields import as_taken, drifted_fields, held_alone, lost_fields

DESIRED = {
    "kind": "Service",
    "metadata": {"name": "a", "finalizers": ["x"]},
    "spec": {"selector": {"app": "a"}, "ports": [{"port": 53, "name": "dns"}], "ips": [], "extra": {}},
}
PORT = 'k:{"port":53,"protocol":"TCP"}'
FIELDS = {
    "f:metadata": {"f:finalizers": {'v:"x"': {}}},
    "f:spec": {"f:selector": {}, "f:extra": {}, "f:ports": {PORT: {".": {}, "f:port": {}, "f:name": {}}}},
}


def without(fields, key, *rest):
    kept = {name: held for name, held in fields.items() if name != key}
    return {**kept, key: without(fields[key], *rest)} if rest else kept


def test_nothing_is_lost_where_all_is_held():
    assert lost_fields(DESIRED, FIELDS) == []


@pytest.mark.parametrize(
    ("taken", "lost"),
    [
        (("f:spec", "f:selector"), ["spec.selector.app"]),
        (("f:spec", "f:extra"), ["spec.extra"]),
        (("f:spec", "f:ports", PORT, "f:name"), ["spec.ports[0].name"]),
        (("f:spec", "f:ports"), ["spec.ports[0].port", "spec.ports[0].name"]),
        (("f:metadata",), ["metadata.finalizers[0]"]),
    ],
)
def test_a_field_that_left_our_set_is_lost(taken, lost):
    assert lost_fields(DESIRED, without(FIELDS, *taken)) == lost


def test_with_no_set_everything_is_lost():
    assert len(lost_fields(DESIRED, {})) == 5


def test_fields_that_a_restore_took_become_ours_alone_and_the_rest_stay_theirs():
    port = {".": {}, "f:port": {}, "f:name": {}, "f:protocol": {}}
    restored = {"f:spec": {".": {}, "f:selector": {}, "f:type": {}, "f:ports": {".": {}, PORT: port}}}
    records = [
        {"manager": "restore", "operation": "Update", "fieldsV1": restored},
        {"manager": "argosy", "operation": "Apply", "fieldsV1": FIELDS},
    ]
    held = held_alone({"metadata": {"managedFields": records}}, "argosy")
    assert [record["fieldsV1"] for record in held] == [{"f:spec": {".": {}, "f:type": {}}}, FIELDS]


@pytest.mark.parametrize(
    ("api_version", "wanted", "found", "lost"),
    [
        ("argoproj.io/v1alpha1", {"automated": {"prune": True}}, {}, ["spec.policy.automated.prune"]),
        ("argoproj.io/v1alpha1", {"automated": {}}, {"retry": {}}, ["spec.policy.automated"]),
        ("argoproj.io/v1alpha1", {"atomic": 1}, {"atomic": 1}, []),
        ("argoproj.io/v1alpha1", {}, {}, []),
        ("networking.k8s.io/v1", {"matchLabels": {}}, {}, []),
    ],
)
def test_a_map_that_lost_all_our_members_is_not_taken_for_one_held_whole(api_version, wanted, found, lost):
    desired = {"apiVersion": api_version, "kind": "A", "spec": {"policy": wanted}}
    assert drifted_fields(desired, {"f:spec": {"f:policy": {}}}, {"spec": {"policy": found}}) == lost


def test_a_list_or_map_that_is_taken_as_a_whole_is_named_and_not_its_members():
    theirs = {"f:spec": {"f:selector": {}, "f:ingress": {}}, "f:data": {"f:accounts.ci": {}}}
    live = {"metadata": {"managedFields": [{"fieldsV1": theirs}]}}
    lost = ["spec.selector.a", "spec.selector.b", "spec.ingress[0].from", "data.accounts.ci.enabled"]

    assert as_taken(lost, live) == ["spec.selector", "spec.ingress", "data.accounts.ci.enabled"]
