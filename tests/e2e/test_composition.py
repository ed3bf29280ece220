"""The database example, with this module as the other operator, and the patches of project-rules.yaml."""

import pytest
import yaml

from argosy.blueprints.default_account import ADDED
from argosy.core.crd import definition
from argosy.core.merging import deep_merge
from argosy.core.objects import ApiKind, annotations_of, dig, labels_of
from argosy.core.status import condition_of
from tests.blueprints.builders import ANYTHING, example
from tests.support.eventually import eventually

pytestmark = pytest.mark.sandbox(pods=False)

POSTGRES = ApiKind("db.example.com/v1", "Postgres")
DATABASE, RIGHTS, ORDERS = example("database")
RULES, REGISTRY, LEDGER, APP = example("project-rules")
DEPENDENTS = (("ConfigMap", "orders-address", "shop"), ("ServiceAccount", "orders-client", "shop"))


def with_spec(obj, **spec):
    return deep_merge(obj, {"spec": spec})


def report(cluster, **status):
    """What the other operator does."""
    generation = cluster.wait_for(POSTGRES, "orders", "shop")["metadata"]["generation"]
    whole = {"observedGeneration": generation, "endpoint": None, "message": None} | status
    cluster.patch(POSTGRES, "orders", "shop", patch={"status": whole}, subresource="status")


def told(cluster, words, resource=("XDatabase", "orders", "shop")):
    def says(obj):
        return words in dig(condition_of(obj, "Ready"), "message", default="")

    return cluster.wait_for(*resource, until=says)


def versions(cluster):
    return [cluster.get(*each)["metadata"]["resourceVersion"] for each in DEPENDENTS]


def diff(cluster, tmp_path, *objects):
    (tmp_path / "files.yaml").write_text(yaml.safe_dump_all(objects))
    return cluster.argosy("diff", tmp_path / "files.yaml", check=False)


def test_the_address_arrives_once_the_database_runs(cluster):
    cluster.create_namespace("shop")
    cluster.apply(definition(POSTGRES, ANYTHING, plural="postgreses", namespaced=True, columns=()))
    cluster.apply(RIGHTS, DATABASE)
    cluster.wait_ready("Blueprint", "database")
    cluster.apply(ORDERS)

    report(cluster, phase="Creating", message="allocating storage")
    told(cluster, "is not ready: allocating storage, ConfigMap shop/orders-address waits for db")
    assert [cluster.get(*each) for each in DEPENDENTS] == [None, None]

    report(cluster, phase="Running", endpoint="orders.db:5432")
    assert cluster.wait_ready("XDatabase", "orders", "shop")["status"]["endpoint"] == "orders.db:5432"
    assert cluster.get(*DEPENDENTS[0])["data"] == {"host": "orders.db:5432"}
    table = cluster.kubectl("get", "xdatabases", "-n=shop").stdout.split()
    assert (table[1], table[6]) == ("ENDPOINT", "orders.db:5432")


def test_diff_knows_the_address_of_a_running_database_and_not_of_a_new_one(cluster, tmp_path):
    new = deep_merge(ORDERS, {"metadata": {"name": "stock"}})

    shown = diff(cluster, tmp_path, with_spec(ORDERS, size="30Gi"), new).stdout

    assert "30Gi" in shown
    assert "ConfigMap shop/stock-address" in shown
    assert "orders-address" not in shown
    assert "error" not in shown


@pytest.mark.parametrize("role", ["view", "edit"])
def test_view_and_edit_may_read_the_claims_of_their_namespace(cluster, role):
    cluster.kubectl("create", "rolebinding", role, "-n=shop", f"--clusterrole={role}", f"--user={role}")

    def may(verb, namespace):
        review = {"verb": verb, "namespace": namespace, "group": "platform.example.com"}
        spec = {"user": role, "resourceAttributes": review | {"resource": "xdatabases"}}
        asked = {"apiVersion": "authorization.k8s.io/v1", "kind": "SubjectAccessReview", "spec": spec}
        answer = cluster.kubectl("create", "-f-", "-ojsonpath={.status.allowed}", input=yaml.safe_dump(asked))
        return answer.stdout == "true"

    eventually(lambda: may("list", "shop"))
    assert (may("patch", "shop"), may("list", "default")) == (False, False)


def test_a_failure_shows_its_message_and_deletes_nothing(cluster):
    before = versions(cluster)

    report(cluster, phase="Failed", message="the disk is full")

    claim = told(cluster, "Postgres shop/orders is stalled: the disk is full")
    assert condition_of(claim, "Stalled")["status"] == "True"
    assert "endpoint" not in claim["status"]
    assert versions(cluster) == before


def test_the_status_of_before_an_edit_is_not_taken_for_ready(cluster):
    report(cluster, phase="Running", endpoint="orders.db:5432")
    cluster.wait_ready("XDatabase", "orders", "shop")

    cluster.apply(with_spec(ORDERS, size="40Gi"))
    cluster.wait_for(POSTGRES, "orders", "shop", until=lambda db: db["spec"]["storage"] == "40Gi")
    report(cluster, phase="Running", endpoint="stale", observedGeneration=1)
    cluster.wait_for("XDatabase", "orders", "shop", until=lambda it: it["status"].get("endpoint") == "stale")
    told(cluster, "Postgres shop/orders is being updated")
    assert cluster.get(*DEPENDENTS[0])["data"] == {"host": "orders.db:5432"}

    report(cluster, phase="Running", endpoint="moved.db:5432")
    cluster.wait_ready("XDatabase", "orders", "shop")
    assert cluster.get(*DEPENDENTS[0])["data"] == {"host": "moved.db:5432"}


def test_a_database_that_is_gone_deletes_nothing_and_teardown_needs_no_value_of_it(cluster):
    before, uid = versions(cluster), cluster.get(POSTGRES, "orders", "shop")["metadata"]["uid"]
    cluster.delete(POSTGRES, "orders", "shop", wait=False)
    cluster.wait_for(POSTGRES, "orders", "shop", until=lambda db: db and db["metadata"]["uid"] != uid)
    told(cluster, "Postgres shop/orders has no status yet")
    assert versions(cluster) == before

    seen = len(cluster.writes())
    cluster.delete("XDatabase", "orders", "shop")

    def deleted():
        return [it.resource for it in cluster.writes()[seen:] if it.verb == "delete" and it.code < 300]

    eventually(lambda: len(deleted()) >= 3)
    assert deleted() == ["serviceaccounts", "configmaps", "postgreses"]
    assert [cluster.get(*each) for each in (*DEPENDENTS, (POSTGRES, "orders", "shop"))] == [None] * 3


def project(cluster, until):
    return cluster.wait_for("AppProject", "ledger", "argocd", until=lambda it: it and until(it["spec"]))[
        "spec"
    ]


def roles(spec):
    return [role["name"] for role in spec.get("roles", ())]


def pull_secrets(cluster, *names):
    def holds(account):
        return account and [each["name"] for each in account.get("imagePullSecrets", ())] == list(names)

    return cluster.wait_for("ServiceAccount", "default", "ledger", until=holds)


def test_patches_reach_the_project_the_namespace_and_an_account_that_comes_later(cluster):
    cluster.create_namespace("argocd")
    cluster.apply(RULES, REGISTRY)
    for name in ("project-rules", "registry"):
        cluster.wait_ready("Blueprint", name)

    cluster.apply(LEDGER, APP)

    spec = project(cluster, bool)
    assert (roles(spec), spec["syncWindows"][0]["duration"]) == (["admin", "ci"], "64h")
    assert spec["signatureKeys"] == [{"keyID": "0123456789ABCDEF"}]
    cluster.wait_ready("XNamespace", "ledger")
    assert labels_of(cluster.get("Namespace", "ledger"))["example.com/registry"] == "internal"
    pull_secrets(cluster, "registry")


def test_diff_shows_a_new_pull_secret_as_one_change_to_the_account(cluster, tmp_path):
    patch = REGISTRY["spec"]["patches"][1] | {"merge": {"imagePullSecrets": [{"name": "mirror"}]}}

    shown = diff(cluster, tmp_path, with_spec(REGISTRY, patches=[patch])).stdout

    assert shown.count("update ServiceAccount ledger/default") == 1
    assert "- - name: registry\n+ - name: mirror" in shown


def test_pull_secrets_come_back_and_share_the_list_with_others(cluster):
    cluster.delete("ServiceAccount", "default", "ledger", wait=False)
    pull_secrets(cluster, "registry")
    cluster.wait_ready("XNamespace", "ledger")

    cluster.patch("ServiceAccount", "default", "ledger", patch={"imagePullSecrets": [{"name": "theirs"}]})

    pull_secrets(cluster, "theirs", "registry")


def test_patched_fields_stay_while_the_blueprint_fails(cluster):
    cluster.apply(with_spec(APP, parameters={"ciGroup": "a\np, b, *, *, *, allow"}, roles={"audit": "view"}))

    told(cluster, "roles[0].groups[0]", ("XArgoApp", "ledger"))
    spec = project(cluster, lambda spec: "view" in roles(spec))
    assert (spec["roles"][-1]["groups"], len(spec["syncWindows"])) == (["accounting-ci"], 1)


def test_patched_fields_stay_while_a_right_is_withdrawn_from_a_refused_app(cluster):
    tenancy = {"deniedGroups": ["audit"]}
    cluster.apply(ApiKind("argosy.dev/v1", "Platform").new("default", spec={"tenancy": tenancy}))

    spec = project(cluster, lambda spec: "view" not in roles(spec))

    assert (roles(spec), len(spec["syncWindows"]), len(spec["signatureKeys"])) == (["admin", "ci"], 1, 1)


def test_removing_a_patch_removes_its_fields(cluster):
    cluster.apply(APP, with_spec(RULES, patches=RULES["spec"]["patches"][1:]))
    spec = project(cluster, lambda spec: "syncWindows" not in spec)
    assert ("signatureKeys" in spec, roles(spec)) == (False, ["admin", "ci"])

    cluster.delete("Blueprint", "project-rules")
    cluster.delete("Blueprint", "registry")

    assert roles(cluster.get("AppProject", "ledger", "argocd")["spec"]) == ["admin"]
    assert "example.com/registry" not in labels_of(cluster.get("Namespace", "ledger"))
    pull_secrets(cluster, "theirs")
    cluster.wait_for("ServiceAccount", "default", "ledger", until=lambda account: not annotations_of(account))


def test_a_namespace_that_is_left_behind_loses_only_our_pull_secret(cluster):
    cluster.apply(REGISTRY)
    pull_secrets(cluster, "theirs", "registry")

    cluster.delete("XArgoApp", "ledger")
    cluster.delete("XNamespace", "ledger")

    account = cluster.get("ServiceAccount", "default", "ledger")
    assert (account["imagePullSecrets"], ADDED in annotations_of(account)) == ([{"name": "theirs"}], False)
