"""Others delete, edit, mutate, refuse and imitate what Argosy writes."""

import itertools
import json
import threading
from contextlib import contextmanager, suppress

import pytest

from argosy.core import marks
from argosy.core.apikinds import CONFIG_MAP, NETWORK_POLICY, RESOURCE_QUOTA, SECRET
from argosy.core.objects import annotations_of, encode_data, is_deleting, ref_of
from argosy.core.status import condition_of
from argosy.kube.errors import ApiError
from tests.support.eventually import eventually
from tests.support.mutator import mutating
from tests.support.settings import config, health_check, repository
from tests.support.teams import groups_bound_in, make_namespace, settle, xargoapp, xnamespace

pytestmark = pytest.mark.sandbox(pods=False)


@pytest.fixture(scope="module", autouse=True)
def argocd_namespace(cluster):
    cluster.create_namespace("argocd")


@contextmanager
def again_and_again(deed):
    stop = threading.Event()

    def repeat():
        while not stop.wait(0.02):
            with suppress(ApiError):
                deed()

    (thread := threading.Thread(target=repeat)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def writes_to(cluster, resource, namespace):
    return [each for each in cluster.writes() if (each.resource, each.namespace) == (resource, namespace)]


def test_a_fight_over_one_child_slows_down_and_delays_no_withdrawal(cluster):
    make_namespace(cluster, "fought", roles={"developers": "edit", "auditors": "view"})
    with again_and_again(lambda: cluster.delete("NetworkPolicy", "argosy", "fought", wait=False)):
        stalled = cluster.wait_condition("XNamespace", "fought", type="Stalled", reason="Contested")
        assert "NetworkPolicy fought/argosy keeps being deleted" in stalled["message"]
        assert len(writes_to(cluster, "networkpolicies", "fought")) < 25

        cluster.apply(xnamespace("fought", roles={"auditors": "view"}))
        eventually(lambda: groups_bound_in(cluster, "fought") == {"auditors"})
    cluster.wait_for("NetworkPolicy", "argosy", "fought")
    cluster.wait_ready("XNamespace", "fought")
    repair = "Made NetworkPolicy fought/argosy again, which was deleted"
    (event,) = (event for event in cluster.list("Event", "default") if event["message"] == repair)
    assert event["count"] > 5


@pytest.mark.parametrize(
    ("name", "change"),
    [("changed", {"project": "default"}), ("added", {"revisionHistoryLimit": 3})],
)
def test_status_names_the_controller_that_keeps_changing_or_adding_a_field(cluster, name, change):
    make_namespace(cluster, name)
    settle(cluster, *cluster.apply(xargoapp(name)))

    with again_and_again(
        lambda: cluster.patch("Application", name, "argocd", patch={"spec": change}, manager="tuner")
    ):
        stalled = cluster.wait_condition("XArgoApp", name, type="Stalled", reason="Contested")
        assert f"tuner keeps undoing what Argosy writes to Application argocd/{name}" in stalled["message"]
        cluster.delete("XArgoApp", name)


def test_a_fight_over_a_key_is_told_to_its_holder_alone_and_without_a_break(cluster):
    cluster.create_namespace("keys")
    cluster.apply(CONFIG_MAP.new("argocd-cm", "keys"))
    cluster.apply(health_check("bystander", "keys"), config("holder", "keys", url="https://a.example.com"))
    cluster.wait_ready("CustomHealthCheck", "bystander", "keys")
    cluster.wait_ready("ArgoCDConfig", "holder", "keys")

    def told():
        events = cluster.list("Event", "keys")
        return {(each["involvedObject"]["name"], each["reason"]): each["count"] for each in events}

    edit = {"data": {"url": "https://b.example.com"}}
    with again_and_again(lambda: cluster.patch(CONFIG_MAP, "argocd-cm", "keys", patch=edit, manager="helm")):
        cluster.wait_condition("ArgoCDConfig", "holder", "keys", type="Stalled", reason="Contested")
        eventually(lambda: told()["holder", "DriftRepaired"] >= 12)
        assert told().keys() == {("holder", "DriftRepaired"), ("holder", "Contested")}
        assert told()["holder", "Contested"] == 1
    cluster.wait_ready("ArgoCDConfig", "holder", "keys")


def test_a_secret_that_a_webhook_changes_is_written_once_and_status_says_so(cluster):
    stamps = itertools.count()

    def mutate(secret):
        annotations = {**annotations_of(secret), "example.com/stamp": str(stamp := next(stamps))}
        data = {**secret.get("data", {}), **encode_data({"url": f"https://127.0.0.1:1/{stamp}"})}
        return [
            {"op": "add", "path": "/metadata/annotations", "value": annotations},
            {"op": "add", "path": "/data", "value": data},
        ]

    cluster.create_namespace("mutated")
    with mutating(cluster, "mutated", "secrets", mutate):
        eventually(lambda: "data" in cluster.apply(SECRET.new("trial", "mutated"), dry_run=True)[0])
        cluster.apply(repository("https://127.0.0.1:1/shop.git", namespace="mutated"))
        cluster.wait_for(
            "Repository",
            "shop",
            "mutated",
            until=lambda obj: (
                "a mutating webhook changes url of Secret" in condition_of(obj, "Warning")["message"]
            ),
        )
        make_namespace(cluster, "after-mutated")
        assert len(writes_to(cluster, "secrets", "mutated")) == 1

    eventually(lambda: "data" not in cluster.apply(SECRET.new("trial", "mutated"), dry_run=True)[0])
    (secret,) = cluster.list("Secret", "mutated")
    cluster.patch("Secret", ref_of(secret).name, "mutated", patch={"data": {"url": None}})
    cluster.wait_for(
        "Repository", "shop", "mutated", until=lambda obj: "webhook" not in json.dumps(obj["status"])
    )


def test_a_secret_that_a_quota_refuses_names_the_quota(cluster):
    cluster.create_namespace("full")
    cluster.apply(RESOURCE_QUOTA.new("no-secrets", "full", spec={"hard": {"secrets": "0"}}))
    cluster.wait_for("ResourceQuota", "no-secrets", "full", until=lambda obj: obj["status"]["used"])
    cluster.apply(repository("https://127.0.0.1:1/shop.git", namespace="full"))

    cluster.wait_for(
        "Repository",
        "shop",
        "full",
        until=lambda obj: "exceeded quota: no-secrets" in condition_of(obj, "Stalled")["message"],
    )


def test_objects_with_a_copied_label_are_pruned_and_swell_no_inventory(cluster):
    team = make_namespace(cluster, "planted")
    labels = {marks.OWNER_LABEL: marks.owner_id(ref_of(team))}
    for number in range(40):
        policy = NETWORK_POLICY.new(
            f"p{number:02}", "planted", labels=labels, annotations={"bulk": "x" * 50_000}
        )
        policy["metadata"]["finalizers"] = ["example.com/hold"] if number >= 30 else []
        cluster.apply(policy)

    eventually(
        lambda: (
            [is_deleting(each) for each in cluster.list("NetworkPolicy", "planted")] == [False] + [True] * 10
        )
    )
    team = make_namespace(cluster, "planted", roles={"auditors": "view"})
    assert groups_bound_in(cluster, "planted") == {"auditors"}
    assert [entry["name"] for entry in team["status"]["inventory"] if entry["kind"] == "NetworkPolicy"] == [
        "argosy"
    ]


def test_no_endless_script_is_admitted_untried_and_another_tenants_is_judged_meanwhile(cluster):
    cluster.create_namespace("greedy")
    verdicts = []

    def submit(number):
        try:
            cluster.apply(
                health_check(f"c{number}", "greedy", lua=f"while true do end -- {number}"), dry_run=True
            )
            verdicts.append("admitted")
        except ApiError as refusal:
            verdicts.append(str(refusal))

    threads = [threading.Thread(target=submit, args=[number]) for number in range(24)]
    for thread in threads:
        thread.start()
    eventually(lambda: verdicts)
    with pytest.raises(ApiError, match="does not compile"):
        cluster.apply(health_check(lua="return {"), dry_run=True)
    assert len(verdicts) < 24
    for thread in threads:
        thread.join()

    assert "admitted" not in verdicts
    assert any("endless loop" in verdict for verdict in verdicts), json.dumps(verdicts)
