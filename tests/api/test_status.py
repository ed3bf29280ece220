import pytest

from argosy.api.discovery import ServedKind, kind_called
from argosy.api.status import summarize
from argosy.core.marks import API_VERSION, PAUSED
from argosy.core.objects import ApiKind
from argosy.kube.errors import KubeError

TEAM = ApiKind(API_VERSION, "XNamespace")


def resource(*holding, ready="False", reason="Because", observed=2, name="a", **metadata):
    conditions = [{"type": each, "status": "True", "message": each} for each in holding]
    conditions.append({"type": "Ready", "status": ready, "reason": reason, "message": "why"})
    obj = TEAM.new(name, status={"observedGeneration": observed, "conditions": conditions})
    obj["metadata"] |= {"generation": 2, **metadata}
    return obj


def failed_pause(**metadata):
    obj = resource("Stalled", **metadata)
    failure = {"type": "Paused", "status": "False", "reason": "PauseFailed", "message": "the edit is refused"}
    obj["status"]["conditions"].append(failure)
    return obj


@pytest.mark.parametrize(
    ("obj", "state", "reason"),
    [
        (resource(ready="True"), "Ready", "Because"),
        (resource(ready="True", observed=1), "Reconciling", "NotObserved"),
        (resource("Stalled", observed=1), "Reconciling", "NotObserved"),
        (resource() | {"status": None}, "Reconciling", "NotObserved"),
        (resource("Reconciling"), "Reconciling", "Because"),
        (resource("Stalled"), "Stalled", "Because"),
        (resource("Reconciling", deletionTimestamp="now"), "Deleting", "Because"),
        (resource("Paused", reason="Paused", annotations={PAUSED: "true"}), "Paused", "Paused"),
        (resource(ready="True", annotations={PAUSED: "true"}), "Paused", "Pausing"),
        (resource("Paused", reason="Paused"), "Reconciling", "NotObserved"),
        (failed_pause(annotations={PAUSED: "true"}), "Stalled", "PauseFailed"),
        (failed_pause(), "Reconciling", "NotObserved"),
    ],
)
def test_a_state_is_never_greener_than_what_the_operator_has_seen(obj, state, reason):
    status = summarize(obj)
    assert (status.state, status.reason) == (state, reason)


def test_problems_come_first():
    objects = [
        resource(ready="True", name="a"),
        resource("Warning", ready="True", name="b"),
        resource("Reconciling", name="c"),
        resource("Stalled", name="d"),
    ]
    statuses = sorted(map(summarize, objects), key=lambda status: status.urgency)
    assert [status.ref.name for status in statuses] == ["d", "c", "b", "a"]


KINDS = [
    ServedKind(TEAM, "xnamespaces", False, ("xns",)),
    ServedKind(ApiKind(API_VERSION, "Platform"), "platforms", False),
    ServedKind(ApiKind("example.com/v1", "Platform"), "platforms", False),
]


@pytest.mark.parametrize("word", ["XNamespace", "xnamespace", "xnamespaces", "xns", "xnamespaces.argosy.dev"])
def test_a_kind_is_called_as_for_kubectl(word):
    assert kind_called(word, KINDS).api_kind == TEAM


@pytest.mark.parametrize(
    ("word", "remedy"),
    [
        ("xnamspace", 'did you mean "XNamespace"'),
        ("platform", "platforms.argosy.dev or platforms.example.com"),
    ],
)
def test_an_unclear_kind_is_refused(word, remedy):
    with pytest.raises(KubeError, match=remedy):
        kind_called(word, KINDS)
