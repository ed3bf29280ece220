import pytest

from argosy.argocd.application_status import last_synced, state_of, trim
from argosy.core.apikinds import APPLICATION
from argosy.core.merging import deep_merge

NOW, LATER = (f"2026-01-01T00:00:0{second}Z" for second in (1, 2))
SOURCE = {"repoURL": "git://host/app", "path": ".", "helm": {"valuesObject": {"debug": False}}}
SPEC = {"source": SOURCE, "destination": {"namespace": "shop"}}
DONE = APPLICATION.new(
    "shop",
    "argocd",
    spec=SPEC,
    status={
        "sync": {"status": "Synced", "revision": "abc", "comparedTo": SPEC},
        "health": {"status": "Healthy"},
        "reconciledAt": NOW,
        "operationState": {"phase": "Succeeded", "finishedAt": NOW},
        "history": [{"id": 1}],
        "resources": [{"kind": "Pod", "name": "a", "health": {"status": "Healthy"}}],
    },
)
OUT_OF_SYNC = {"sync": {"status": "OutOfSync"}}
REFUSED = {"kind": "Service", "name": "web", "status": "SyncFailed", "message": "port is invalid"}
HOOK = {"kind": "Job", "name": "migrate", "hookPhase": "Failed", "message": "exit 1"}


def with_status(*changes):
    app = DONE
    for change in changes:
        app = deep_merge(app, {"status": change})
    return app


def failed(resource, phase="Failed", **result):
    result = {"revision": "abc", "source": SOURCE, "resources": [resource], **result}
    return {"operationState": {"phase": phase, "retryCount": 1, "syncResult": result}}


def condition(kind, message="why"):
    return {"conditions": [{"type": kind, "message": message}]}


@pytest.mark.parametrize(
    ("app", "done", "problem"),
    [
        (DONE, True, None),
        (with_status({"sync": {"comparedTo": {"source": {"directory": {"jsonnet": {}}}}}}), True, None),
        (with_status(condition("OrphanedResourceWarning")), True, None),
        (with_status(failed(REFUSED)), True, None),
        (DONE | {"status": None}, False, None),
        (DONE | {"operation": {"sync": {}}}, False, None),
        (with_status({"operationState": {"finishedAt": LATER}}), False, None),
        (
            with_status({"sync": {"comparedTo": {"source": {"helm": {"valuesObject": {"a": 0}}}}}}),
            False,
            None,
        ),
        (
            with_status({"sync": {"comparedTo": {"source": {"path": "old"}}}}, condition("SyncError")),
            False,
            None,
        ),
        (with_status(OUT_OF_SYNC, failed(REFUSED, revision="old")), False, None),
        (
            with_status(OUT_OF_SYNC, failed(REFUSED), condition("SyncError")),
            False,
            "Service web: port is invalid",
        ),
        (with_status(OUT_OF_SYNC, failed(REFUSED, "Running")), False, "Service web: port is invalid"),
        (with_status(failed(HOOK)), False, "Job migrate: exit 1"),
        (with_status({"sync": None}, condition("InvalidSpecError")), False, "why"),
        (with_status(condition("ComparisonError", "https://a:hunter2@host/x")), False, "https://***@host/x"),
        (
            with_status(
                {
                    "health": {"status": "Degraded"},
                    "resources": [
                        {"kind": "Pod", "name": "a", "health": {"status": "Degraded", "message": "crash"}}
                    ],
                }
            ),
            False,
            "Pod a: crash",
        ),
    ],
)
def test_whole_and_trimmed_applications_read_alike(app, done, problem):
    state = state_of(app)

    assert (state.done(), state.problem and state.problem.message) == (done, problem)
    assert state_of(trim(app)) == state == state_of(trim(trim(app)))


def test_old_status_is_no_evidence_for_a_new_spec_or_a_later_change():
    assert state_of(DONE, SPEC).done(since=NOW)
    assert not state_of(DONE).done(since=LATER)
    assert not state_of(DONE, deep_merge(SPEC, {"source": {"path": "new"}})).done()
    assert not state_of(None, SPEC).done()


def test_the_last_sync_outlasts_trimming():
    last = {"sources": [{"targetRevision": "v2", "path": "a"}, {"targetRevision": "main"}]}
    app = with_status({"history": [{"source": {"targetRevision": "v1"}}, last]})
    assert last_synced(trim(trim(app))) == [{"targetRevision": "v2"}, {"targetRevision": "main"}]


def test_what_no_planner_reads_does_not_change_the_trimmed_application():
    assert trim(with_status({"history": [], "resources": [], "summary": {"images": ["a"]}})) == trim(DONE)


@pytest.mark.parametrize(
    ("written", "compared", "current"),
    [(2**53 + 1, 2**53, True), (-(2**63) + 1, -9223372036854776000, True), (1.0, 1, True), (2, 1, False)],
)
def test_a_number_counts_as_argo_cd_has_rounded_it(written, compared, current):
    def spec(number):
        return deep_merge(SPEC, {"source": {"helm": {"valuesObject": {"ids": [number]}}}})

    app = with_status({"sync": {"comparedTo": spec(compared)}}) | {"spec": spec(written)}
    assert state_of(app).done() == state_of(trim(app), spec(written)).done() == current


@pytest.mark.parametrize(("namespace", "name"), [("shop", "web"), ("toys", "toys/web")])
def test_a_resource_outside_the_apps_namespace_is_named_with_its_own(namespace, name):
    resource = REFUSED | {
        "namespace": namespace,
        "health": {"status": "Degraded", "message": "port is invalid"},
    }
    degraded = with_status({"health": {"status": "Degraded"}, "resources": [resource]})

    for app in (degraded, with_status(OUT_OF_SYNC, failed(resource))):
        assert state_of(trim(app)).problem.message == f"Service {name}: port is invalid"
