"""What only a scheduler or a kubelet reports. tests/e2e has the causes that a sandbox can produce."""

import pytest

from argosy.argocd.pod_failures import pod_failure
from argosy.core.apikinds import EVENT, POD
from argosy.core.snapshot import Snapshot
from argosy.core.world import Mode

EARLY, LATE = "2026-01-01T00:00:00Z", "2026-01-01T00:05:00Z"
CREATING = {"waiting": {"reason": "ContainerCreating"}}
NO_SECRET = 'MountVolume.SetUp failed for volume "tls" : secret "tls" not found'
NO_ROOM = "0/3 nodes are available: 3 Insufficient cpu."
QUOTA = 'Error creating: pods "web-5d9c-x7k2p" is forbidden: exceeded quota: argosy'
KILLED = {"terminated": {"exitCode": 137, "reason": "OOMKilled", "message": "password=hunter2"}}


def pod(phase="Pending", conditions=(), created=EARLY, **container):
    statuses = [{"name": "main", "ready": False, **container}] if container else []
    status = {"phase": phase, "conditions": list(conditions), "containerStatuses": statuses}
    obj = POD.new("web-5d9c-a", "shop", labels={"pod-template-hash": "5d9c"}, status=status)
    owner = {"kind": "ReplicaSet", "name": "web-5d9c", "controller": True}
    obj["metadata"] |= {"uid": "1", "creationTimestamp": created, "ownerReferences": [owner]}
    return obj


def event(reason, message, **involved):
    about = involved or {"kind": "Pod", "uid": "1"}
    return EVENT.new(
        reason, "shop", reason=reason, message=message, involvedObject=about, lastTimestamp=EARLY
    )


REFUSAL = event("FailedCreate", QUOTA, kind="ReplicaSet", name="web-5d9c")


@pytest.mark.parametrize(
    ("objects", "cause"),
    [
        ([pod(state=CREATING)], None),
        ([pod(state=CREATING), event("FailedMount", NO_SECRET)], NO_SECRET),
        ([pod(state=CREATING), event("FailedMount", NO_SECRET, kind="Pod", uid="2")], None),
        ([pod("Running", state={"running": {}}), event("FailedMount", NO_SECRET)], None),
        (
            [pod("Running"), event("Unhealthy", "Readiness probe failed:\n 503")],
            "Readiness probe failed: 503",
        ),
        ([pod("Running", [{"type": "Ready", "status": "True"}]), event("Unhealthy", "once")], None),
        (
            [pod(conditions=[{"type": "PodScheduled", "status": "False", "message": NO_ROOM}])],
            f"a Pod cannot be scheduled: {NO_ROOM}",
        ),
        *(
            (
                [pod("Running", state=state, lastState=KILLED)],
                "container main keeps exiting with code 137 (OOMKilled)",
            )
            for state in (
                {"waiting": {"reason": "CrashLoopBackOff", "message": "back-off 5m"}},
                {"running": {}},
            )
        ),
        ([pod("Failed", state=KILLED)], None),
        ([REFUSAL], "its Pods are refused: exceeded quota: argosy"),
        ([REFUSAL, pod(created=LATE, state=CREATING)], None),
    ],
)
def test_a_cause_is_told_only_while_it_holds(objects, cause):
    world = Snapshot(objects, mode=Mode.LIVE)

    assert pod_failure(world, "shop", "Deployment", "web") == cause
    assert pod_failure(world, "shop", "StatefulSet", "web") is None
