"""The Pod runner, on hand-written workloads. The instances' tests run whole Argo CDs on it."""

import socket

import psutil
import pytest

from argosy.core.apikinds import CONFIG_MAP, DEPLOYMENT, POD, SECRET, SERVICE, SERVICE_ACCOUNT
from argosy.core.objects import dig, encode_data
from tests.support.eventually import eventually

pytestmark = pytest.mark.sandbox(install=False, programs_off=["argocd-notifications"])

ARGOCD = "quay.io/argoproj/argocd:v3.4.3"


@pytest.fixture
def namespace(cluster, request):
    name = request.node.originalname.replace("_", "-")[:60].strip("-")
    cluster.create_namespace(name)
    cluster.wait_for(SERVICE_ACCOUNT, "default", name)
    yield name
    for workload in cluster.list(DEPLOYMENT, name) + cluster.list(POD, name):
        cluster.delete(workload["kind"], workload["metadata"]["name"], name, wait=False)


def pod(namespace, spec=None, **container):
    containers = [{"name": "main", "image": ARGOCD, **container}]
    return POD.new("trial", namespace, spec={"containers": containers, **(spec or {})})


def main_status(cluster, namespace, until):
    def status(obj):
        return obj["status"]["containerStatuses"][0]

    return status(cluster.wait_for(POD, "trial", namespace, until=lambda obj: until(status(obj))))


def waiting(cluster, namespace, reason):
    status = main_status(cluster, namespace, lambda status: status["state"]["waiting"]["reason"] == reason)
    return status["state"]["waiting"]["message"]


def process_of(status):
    return psutil.Process(int(status["containerID"].removeprefix("pid://")))


def redis(namespace, secret):
    container = {
        "name": "redis",
        "image": "redis:8-alpine",
        "args": ["--save", "", "--requirepass $(PASSWORD)"],
        "env": [{"name": "PASSWORD", "valueFrom": {"secretKeyRef": {"name": secret, "key": "auth"}}}],
        "ports": [{"name": "redis", "containerPort": 6379}],
    }
    labels = {"app": "redis"}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    return [
        SECRET.new(secret, namespace, data=encode_data({"auth": f"{secret}-password"})),
        DEPLOYMENT.new("redis", namespace, spec={"selector": {"matchLabels": labels}, "template": template}),
        SERVICE.new(
            "redis", namespace, spec={"selector": labels, "ports": [{"port": 80, "targetPort": "redis"}]}
        ),
    ]


def logs_in(address, password):
    with socket.create_connection(tuple(address.split(":"))) as connection:
        connection.sendall(f"AUTH {password}\r\n".encode())
        return connection.recv(100) == b"+OK\r\n"


def test_a_service_keeps_its_address_through_a_rollout(cluster, namespace):
    address = cluster.service_address("redis", namespace, 80)
    cluster.apply(redis(namespace, "first"))
    cluster.wait_ready(DEPLOYMENT, "redis", namespace)
    old = process_of(cluster.list(POD, namespace)[0]["status"]["containerStatuses"][0])
    assert logs_in(address, "first-password")
    assert {connection.laddr.ip for connection in old.net_connections()} == {"127.0.0.1"}

    cluster.apply(redis(namespace, "second"))
    cluster.wait_ready(DEPLOYMENT, "redis", namespace)

    eventually(lambda: not old.is_running())
    assert logs_in(address, "second-password")
    assert not logs_in(address, "first-password")


def test_a_pod_waits_for_its_secret(cluster, sandbox, namespace):
    command = ["sh", "-c", "echo got $WORD; exec sleep infinity"]
    cluster.apply(pod(namespace, command=command, envFrom=[{"secretRef": {"name": "late"}}]))
    assert waiting(cluster, namespace, "CreateContainerConfigError") == 'secret "late" not found'

    cluster.apply(SECRET.new("late", namespace, data=encode_data({"WORD": "it"})))

    eventually(lambda: sandbox.pod_log(namespace, "trial") == "got it\n")


def test_volumes_follow_their_source_also_after_a_restart_of_the_control_plane(cluster, sandbox, namespace):
    cluster.apply(
        CONFIG_MAP.new("files", namespace, data={"kept": "one", "dropped": "-"}),
        pod(
            namespace,
            {"volumes": [{"name": "files", "configMap": {"name": "files"}}]},
            command=["sh", "-c", "while sleep 0.2; do echo $(cat /etc/files/*); done"],
            volumeMounts=[{"name": "files", "mountPath": "/etc/files"}],
        ),
    )
    eventually(lambda: sandbox.pod_log(namespace, "trial").endswith("-one\n"))

    sandbox.restart_etcd()
    cluster.restart_api_server()
    cluster.apply(CONFIG_MAP.new("files", namespace, data={"kept": "two"}))

    eventually(lambda: sandbox.pod_log(namespace, "trial").endswith("\ntwo\n"))


def test_an_init_container_hands_a_program_to_a_sidecar_of_any_image(cluster, sandbox, namespace):
    mounts = [{"name": "shared", "mountPath": "/shared"}]
    copy = ["sh", "-c", "/bin/cp -n /usr/local/bin/argocd /shared/argocd"]
    spec = {
        "restartPolicy": "Never",
        "volumes": [{"name": "shared", "emptyDir": {}}],
        "initContainers": [{"name": "copy", "image": ARGOCD, "command": copy, "volumeMounts": mounts}],
    }
    command = ["/shared/argocd", "version", "--client", "--short"]
    cluster.apply(pod(namespace, spec, image="busybox", command=command, volumeMounts=mounts))

    cluster.wait_for(POD, "trial", namespace, until=lambda obj: dig(obj, "status", "phase") == "Succeeded")
    assert "argocd: v3.4.3" in sandbox.pod_log(namespace, "trial")


def test_a_pod_has_the_rights_of_its_service_account(cluster, namespace):
    cluster.apply(pod(namespace, command=["argocd", "admin", "redis-initial-password"]))

    message = waiting(cluster, namespace, "CrashLoopBackOff")

    assert f"system:serviceaccount:{namespace}:default" in message
    assert "forbidden" in message


def test_a_crash_shows_its_cause_and_is_counted(cluster, namespace):
    cluster.apply(pod(namespace, args=["/usr/local/bin/argocd-repo-server", "--no-such-flag"]))

    assert "unknown flag: --no-such-flag" in waiting(cluster, namespace, "CrashLoopBackOff")
    assert not main_status(cluster, namespace, lambda status: status["restartCount"])["ready"]


def test_a_failing_liveness_probe_restarts_the_container(cluster, namespace):
    probe = {"exec": {"command": ["false"]}, "periodSeconds": 1, "failureThreshold": 1}
    cluster.apply(pod(namespace, command=["sleep", "infinity"], livenessProbe=probe))

    status = main_status(cluster, namespace, lambda status: status["restartCount"])

    assert "liveness probe failed" in status["lastState"]["terminated"]["message"]


def test_dialling_a_missing_service_draws_an_event(cluster, namespace):
    cluster.apply(pod(namespace, args=["argocd-repo-server", "--redis", "typo.elsewhere.svc:6379"]))
    main_status(cluster, namespace, lambda status: status["ready"])

    socket.create_connection(tuple(cluster.service_address("typo", "elsewhere", 6379).split(":"))).close()

    [event] = eventually(lambda: cluster.list("Event", namespace))
    assert (event["type"], event["involvedObject"]["name"]) == ("Warning", "trial")
    assert "elsewhere/typo:6379" in event["message"]


def test_the_nearest_build_stands_in_for_a_version_and_an_event_says_so(sandbox, cluster, namespace):
    image, command = "quay.io/argoproj/argocd:v3.4.7", ["argocd", "version", "--client", "--short"]
    cluster.apply(pod(namespace, {"restartPolicy": "Never"}, image=image, args=command))

    cluster.wait_for(POD, "trial", namespace, until=lambda obj: dig(obj, "status", "phase") == "Succeeded")
    assert "argocd: v3.4.3" in sandbox.pod_log(namespace, "trial")
    [event] = cluster.list("Event", namespace)
    assert f"runs Argo CD 3.4.3 for {image}" in event["message"]


@pytest.mark.parametrize(
    ("container", "reason", "cause"),
    [
        ({"image": "nginx:1.27"}, "ErrImagePull", "cannot run nginx:1.27"),
        ({"image": "quay.io/argoproj/argocd:v2.0.0"}, "ErrImagePull", "argocd 2.12.3, 3.1.9"),
        ({"args": ["argocd-notifications"]}, "ProgramOff", "argocd-notifications is switched off"),
        ({"args": ["sh", "-c", "argocd-server"]}, "CreateContainerError", "the container's own command"),
    ],
)
def test_what_cannot_run_stays_pending_and_says_why(cluster, namespace, container, reason, cause):
    cluster.apply(pod(namespace, **container))

    assert cause in waiting(cluster, namespace, reason)
    assert cluster.get(POD, "trial", namespace)["status"]["phase"] == "Pending"


def test_the_audit_log_counts_writes_but_no_reads_or_dry_runs(cluster, namespace):
    cluster.apply(CONFIG_MAP.new("tried", namespace), dry_run=True)
    cluster.list(CONFIG_MAP, namespace)
    cluster.apply(CONFIG_MAP.new("made", namespace))

    def writes():
        return [(w.resource, w.name, w.code) for w in cluster.writes("admin") if w.namespace == namespace]

    eventually(lambda: ("configmaps", "made", 201) in writes())
    assert writes() == [("namespaces", namespace, 201), ("configmaps", "made", 201)]
