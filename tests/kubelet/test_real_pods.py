"""From `helm install` to `helm uninstall` on a real kubelet. Each test builds on those before it."""

import json
import time
from pathlib import Path

import pytest
from cryptography import x509

from argosy.core.marks import FINALIZER, SYSTEM_NAMESPACE
from argosy.kube.errors import ApiError
from argosy.sandbox import programs
from argosy.sandbox.ports import LOOPBACK
from argosy.tenancy.repository.scaffold import Scaffold
from tests.kubelet.rig.dockerfile import OPERATOR_IMAGE
from tests.kubelet.rig.namespaces import NODE_ADDRESS
from tests.support.certificates import key_pair
from tests.support.cluster import run_program
from tests.support.eventually import TIMEOUT, eventually
from tests.support.instance_plans import secret, switched
from tests.support.instances import application, greeting, instance

CHART = Path(__file__).parents[2] / "charts" / "argosy"
RESTRICTED = {"pod-security.kubernetes.io/enforce": "restricted"}
PODS = {"argocd": 7, "edge": 5, "spoke": 1}

REPO_SERVER, REDIS = (f"argocd-{name}-external.argocd.svc" for name in ("repo-server", "redis"))
KEY_PAIR = key_pair("hub", [x509.DNSName(REPO_SERVER), x509.DNSName(REDIS)])
CA = {"name": "hub", "key": "ca.crt"}


def split_instance(repo_server):
    redis = {"address": f"rediss://{REDIS}:6380/2", "passwordSecretRef": {"name": "hub", "key": "password"}}
    locations = {
        "repoServer": {"address": f"{repo_server}:8081", "caSecretRef": CA},
        "redis": {**redis, "caSecretRef": CA},
    }
    return instance("spoke", **switched({"controller"}), locations=locations)


@pytest.fixture(scope="module")
def helm(cluster, tmp_path_factory):
    env = {"KUBECONFIG": str(cluster.kubeconfig), "HOME": str(tmp_path_factory.mktemp("helm"))}
    flags = [f"--namespace={SYSTEM_NAMESPACE}", f"--timeout={TIMEOUT}s"]
    return lambda *words: run_program(programs.program("helm"), *words, *flags, env=env)


@pytest.fixture(scope="module")
def repository(rig):
    return rig.repository("web", greeting("first"))


def assert_delivers(cluster, repository, namespace, text):
    revision = repository.commit(greeting(text))
    cluster.apply(application(namespace, repository.url.replace(LOOPBACK, NODE_ADDRESS)))
    cluster.refresh("web", namespace)
    cluster.wait_synced("web", namespace, revision=revision)
    assert cluster.get("ConfigMap", "greeting", namespace)["data"] == {"text": text}


def restarts(cluster, namespace):
    """By Pod. Init containers count too."""
    return {
        pod["metadata"]["uid"]: sum(
            container["restartCount"]
            for kind in ("initContainerStatuses", "containerStatuses")
            for container in pod["status"].get(kind, [])
        )
        for pod in cluster.list("Pod", namespace)
    }


def assert_admission_denies(cluster):
    with pytest.raises(ApiError, match=r'(?s)admission webhook "validate\.argosy\.dev" denied .*redis'):
        cluster.apply(instance("default", redis={"enabled": False}), dry_run=True)


def test_the_chart_runs_the_operator_as_two_pods_behind_its_webhook(cluster, helm):
    repository, tag = OPERATOR_IMAGE.split(":")
    cluster.create_namespace(SYSTEM_NAMESPACE, RESTRICTED)

    helm("install", "argosy", CHART, "--wait", f"--set=image.repository={repository},image.tag={tag}")

    cluster.wait_ready("Deployment", "argosy", SYSTEM_NAMESPACE)
    assert list(restarts(cluster, SYSTEM_NAMESPACE).values()) == [0, 0]
    assert_admission_denies(cluster)
    budget = ("PodDisruptionBudget", "argosy", SYSTEM_NAMESPACE)
    cluster.wait_for(*budget, until=lambda obj: obj["status"]["disruptionsAllowed"] == 1)


def test_the_operator_runs_as_the_dockerfiles_user_on_a_read_only_root(cluster):
    script = (
        "import json, os; from importlib.util import find_spec as has; print(json.dumps([os.getuid(), "
        "bool(os.statvfs('/').f_flag & os.ST_RDONLY), bool(has('rattler')), open('/proc/1/cmdline').read()]))"
    )
    inside = cluster.kubectl(
        "-n", SYSTEM_NAMESPACE, "exec", "deployment/argosy", "--", "python3", "-c", script
    )

    user, read_only, has_sandbox_extra, command = json.loads(inside.stdout)
    assert (user, read_only, has_sandbox_extra) == (65532, True, False)
    assert command.split("\0")[1:3] == ["/usr/local/bin/argosy", "operator"]


def test_a_full_and_a_core_instance_sync(cluster, repository):
    expose = {"expose": {"tlsSecretName": "serving", "allowFrom": [{"namespaceSelector": {}}]}}
    for namespace in PODS:
        cluster.create_namespace(namespace, RESTRICTED)
    cluster.apply(
        secret("serving", KEY_PAIR, "argocd"),
        instance("argocd", scope="Cluster", repoServer=expose, redis=expose, notifications={"enabled": True}),
        instance("edge", profile="core", applicationSet={"replicas": 2}),
    )

    for namespace in ("argocd", "edge"):
        cluster.wait_ready("ArgoCDInstance", "argocd", namespace)
        assert_delivers(cluster, repository, namespace, f"to {namespace}")


def test_two_application_set_controllers_elect_a_leader(cluster):
    [lease] = eventually(lambda: cluster.list("Lease", "edge"))

    assert lease["spec"]["holderIdentity"].startswith("argocd-applicationset-controller-")


def test_argocd_core_works(cluster, tmp_path):
    config = tmp_path / "kubeconfig"
    config.write_text(cluster.kubeconfig_text().replace("namespace: default", "namespace: edge"))
    env = {"KUBECONFIG": str(config), "HOME": str(tmp_path), "ARGOCD_CONFIG_DIR": str(tmp_path)}

    def argocd(*words):
        return run_program(programs.argocd(), "--core", *words, env=env).stdout

    assert "edge/web" in argocd("app", "list")
    assert "text: to edge" in argocd("app", "manifests", "web"), "this asks the repo server and redis"


def test_a_split_instance_verifies_the_host_name_of_its_repo_server(cluster, repository):
    password = cluster.secret("argocd-redis", "argocd")["auth"]
    cluster.apply(secret("hub", {"password": password, "ca.crt": KEY_PAIR["tls.crt"]}, "spoke"))
    cluster.apply(split_instance("argocd-repo-server.argocd.svc"))
    cluster.wait_ready("ArgoCDInstance", "argocd", "spoke")
    cluster.apply(application("spoke", repository.url.replace(LOOPBACK, NODE_ADDRESS)))

    refusal = f"certificate is valid for {REPO_SERVER}"
    cluster.wait_for("Application", "web", "spoke", until=lambda app: refusal in str(app["status"]))


def test_a_split_instance_syncs_over_verified_tls(cluster, repository):
    cluster.apply(split_instance(REPO_SERVER))
    cluster.wait_ready("ArgoCDInstance", "argocd", "spoke")

    assert_delivers(cluster, repository, "spoke", "through the hub")
    keys = 'REDISCLI_AUTH="$REDIS_PASSWORD" redis-cli -n 2 keys "*"'
    in_redis = ("-n", "argocd", "exec", "deployment/argocd-redis", "--", "sh", "-c", keys)
    eventually(lambda: "resources-tree|web" in cluster.kubectl(*in_redis).stdout)


def test_admission_never_fails_while_helm_rolls_the_operator(cluster, helm):
    before = restarts(cluster, SYSTEM_NAMESPACE)

    helm("upgrade", "argosy", CHART, "--reuse-values", "--set=podAnnotations.rolled=once")

    deadline = time.monotonic() + TIMEOUT
    while before.keys() & restarts(cluster, SYSTEM_NAMESPACE).keys():
        for _ in range(20):  # With no pause: a connection that is closed under a request fails only that one.
            assert_admission_denies(cluster)
        assert time.monotonic() < deadline, "the old Pods have not ended"
    assert list(before.values()) == list(restarts(cluster, SYSTEM_NAMESPACE).values()) == [0, 0]


def test_no_container_has_restarted(cluster):
    counts = {namespace: list(restarts(cluster, namespace).values()) for namespace in PODS}

    assert counts == {namespace: [0] * pods for namespace, pods in PODS.items()}


def test_helm_uninstall_leaves_all_running_and_installing_again_changes_nothing(cluster, helm, repository):
    before = [restarts(cluster, namespace) for namespace in PODS]
    refused = cluster.argosy("install", check=False)
    assert (refused.returncode, "helm upgrade" in refused.stderr) == (2, True)

    helm("uninstall", "argosy", "--wait")

    assert cluster.list("ValidatingWebhookConfiguration") == []
    assert [obj["metadata"].get("finalizers") for obj in cluster.list("ArgoCDInstance")] == [None] * 3
    eventually(lambda: not cluster.list("Pod", SYSTEM_NAMESPACE))
    assert_delivers(cluster, repository, "spoke", "without the operator")

    cluster.argosy("install", "--image", OPERATOR_IMAGE, "--wait")

    assert_admission_denies(cluster)
    eventually(
        lambda: all(obj["metadata"]["finalizers"] == [FINALIZER] for obj in cluster.list("ArgoCDInstance"))
    )
    assert [restarts(cluster, namespace) for namespace in PODS] == before


def test_bootstrap_waits_until_the_team_runs(rig, cluster):
    tenants = rig.repository("tenants")
    url = tenants.url.replace(LOOPBACK, NODE_ADDRESS)
    tenants.commit(Scaffold(url, "hub").files())

    cluster.argosy("install", "--bootstrap", url, "--cluster=hub", "--wait", f"--timeout={TIMEOUT}")

    assert cluster.get("ConfigMap", "hello", "example")["data"] == {"message": "Hello from git"}
